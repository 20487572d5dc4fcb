//! Timing, and the tables that show it.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// How long one call takes, in seconds.
pub fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

/// The least of several measurements: at least three, and more until a twentieth of a second is up.
pub fn least(mut measure: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    let rounds =
        (0..).take_while(|&round| round < 3 || start.elapsed() < Duration::from_millis(50));
    rounds.map(|_| measure()).fold(f64::INFINITY, f64::min)
}

/// The best time of `work` in nanoseconds for each of its `items`.
pub fn nanoseconds_each<T>(items: usize, mut work: impl FnMut() -> T) -> f64 {
    least(|| seconds(&mut work).0) * 1e9 / items as f64
}

/// A Markdown table, printed row by row.
pub struct Table {
    /// The title up to its first comma or colon, for the chart.
    topic: String,
}

impl Table {
    pub fn new(title: &str, columns: &[&str]) -> Self {
        println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
        Self { topic: title.split([',', ':']).next().unwrap_or(title).into() }
    }

    pub fn row(&self, cells: &[String]) {
        println!("| {} |", cells.join(" | "));
    }

    /// How many times better we are. A missed goal is in bold.
    pub fn ratio(&self, rival: &str, ratio: f64, goal: Option<f64>) -> String {
        let Some(goal) = goal.filter(|_| ratio.is_finite()) else { return format!("{ratio:.2}") };
        let rival = rival.split([',', '(']).next().unwrap_or(rival).replace('`', "");
        crate::chart::note(&format!("{}: {}", self.topic, rival.trim()), ratio, ratio >= goal);
        if ratio < goal {
            format!("**{ratio:.2}** ({goal})")
        } else {
            format!("{ratio:.2} ({goal})")
        }
    }

    /// A speed that has a goal of its own, and no rival. A miss is in bold.
    pub fn figure_with_goal(&self, speed: f64, goal: Option<f64>) -> String {
        match goal {
            Some(goal) if speed < goal => format!("**{}** ({goal})", figure(speed)),
            Some(goal) => format!("{} ({goal})", figure(speed)),
            None => figure(speed),
        }
    }

    /// A row of a name, our cost, a rival's name and cost, and their ratio.
    pub fn versus(&self, case: &str, ours: f64, rival: &str, theirs: f64, goal: Option<f64>) {
        self.row(&[
            case.into(),
            figure(ours),
            rival.into(),
            figure(theirs),
            self.ratio(rival, theirs / ours, goal),
        ]);
    }
}

/// The columns for [`Table::versus`].
pub const VERSUS: &[&str] = &["case", "seen", "rival", "rival's", "ratio (goal)"];

/// Three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}
