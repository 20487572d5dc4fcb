//! A plot of each case's measured rate against its promised one.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use super::case::{Method, Outcome};

/// Lower rates are drawn at this edge.
const FLOOR: f64 = 1e-10;

pub fn draw(outcomes: &[Outcome], path: &Path) -> Result<()> {
    let area = SVGBackend::new(path, (640, 520)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("On or under the line, the promise is kept", ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(60)
        .build_cartesian_2d((FLOOR..1.0).log_scale(), (FLOOR..1.0).log_scale())?;
    let label = |rate: &f64| format!("{rate:.0e}");
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("promised false-positive rate")
        .y_desc("measured")
        .label_style(("sans-serif", 15))
        .max_light_lines(0);
    mesh.x_label_formatter(&label).y_label_formatter(&label).draw()?;
    chart.draw_series(LineSeries::new([(FLOOR, FLOOR), (1.0, 1.0)], BLACK))?;

    for (name, control, colour) in [
        ("seen's filters", false, RGBColor(0, 90, 180)),
        ("broken controls", true, RGBColor(210, 70, 0)),
    ] {
        let shown = outcomes.iter().filter(|case| {
            case.control == control && case.method != Method::Law && case.promised >= FLOOR
        });
        let dot = move |at| Circle::new(at, 3, colour.mix(0.7).filled());
        let dots = shown.map(|case| {
            Circle::new((case.promised, case.measured.max(FLOOR)), 3, colour.mix(0.7).filled())
        });
        chart.draw_series(dots)?.label(name).legend(dot);
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()?;
    Ok(area.present()?)
}
