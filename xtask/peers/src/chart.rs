//! A chart of every ratio that has a goal: a line for each comparison, and a dot for each case.

use std::sync::Mutex;

use anyhow::Result;
use plotters::prelude::*;

const PATH: &str = "target/benchmarks.svg";

/// Each comparison's name, and each of its ratios with whether that met the goal.
type Lines = Vec<(String, Vec<(f64, bool)>)>;

static LINES: Mutex<Lines> = Mutex::new(Vec::new());

pub fn note(name: &str, ratio: f64, met: bool) {
    let mut lines = LINES.lock().expect("no panic");
    match lines.iter_mut().find(|line| line.0 == name) {
        Some(line) => line.1.push((ratio, met)),
        None => lines.push((name.into(), vec![(ratio, met)])),
    }
}

pub fn draw() -> Result<()> {
    let lines = LINES.lock().expect("no panic");
    if lines.is_empty() {
        return Ok(());
    }
    let area = SVGBackend::new(PATH, (900, 100 + 24 * lines.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("The rival's time ÷ ours (blue: goal met, orange: missed)", ("sans-serif", 20))
        .margin(14)
        .x_label_area_size(30)
        .y_label_area_size(360)
        .build_cartesian_2d((0.25..128.0).log_scale().base(2.0), lines.len() as i32..-1)?;
    let name = |y: &i32| lines.get(*y as usize).map_or(String::new(), |line| line.0.clone());
    let mut mesh = chart.configure_mesh();
    mesh.y_labels(lines.len() + 2)
        .y_label_formatter(&name)
        .x_label_formatter(&|ratio| format!("{ratio}×"));
    mesh.label_style(("sans-serif", 16)).max_light_lines(0).draw()?;
    chart.draw_series(LineSeries::new([(1.0, -1), (1.0, lines.len() as i32)], BLACK))?;
    for (y, (_, ratios)) in (0..).zip(lines.iter()) {
        let colour = |met| if met { RGBColor(0, 90, 180) } else { RGBColor(210, 70, 0) };
        chart.draw_series(
            ratios
                .iter()
                .map(|&(ratio, met)| Circle::new((ratio, y), 4, colour(met).mix(0.6).filled())),
        )?;
    }
    area.present()?;
    eprintln!("The chart is xtask/peers/{PATH}.");
    Ok(())
}
