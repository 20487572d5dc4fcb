//! The two statistical tests.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance of catching the excess that is reported as detectable.
const POWER: f64 = 0.99;

/// The mean of independent trials, whose spread includes that between filters.
pub struct Mean {
    pub value: f64,
    standard_error: f64,
    student: StudentsT,
}

impl Mean {
    /// Averages trials. `least_error` keeps those that agree by chance from claiming too much.
    pub fn of(values: &[f64], least_error: f64) -> Self {
        let len = values.len() as f64;
        let value = values.iter().sum::<f64>() / len;
        let variance = values.iter().map(|x| (x - value).powi(2)).sum::<f64>() / (len - 1.0);
        let student = StudentsT::new(0.0, 1.0, len - 1.0).expect("there are at least two trials");
        Self { value, standard_error: (variance / len).sqrt().max(least_error), student }
    }

    /// Returns how far above its expectation the mean lies with a chance of `false_alarm`.
    ///
    /// Rates are skewed to the right, where Student's test alarms less often than it says.
    pub fn tolerance(&self, false_alarm: f64) -> f64 {
        -self.student.inverse_cdf(false_alarm) * self.standard_error
    }

    /// Returns the smallest excess that would pass the tolerance 99 times in 100.
    pub fn detectable(&self, false_alarm: f64) -> f64 {
        self.tolerance(false_alarm) + self.student.inverse_cdf(POWER) * self.standard_error
    }
}

/// False positives, beside the number that the filters' bits predict.
#[derive(Clone, Copy, Default)]
pub struct Hits {
    pub found: u64,
    pub predicted: f64,
}

impl Hits {
    /// Returns whether so many hits are less likely than `false_alarm`, by Chernoff's bound.
    pub fn exceed_prediction(self, false_alarm: f64) -> bool {
        let (found, mean) = (self.found as f64, self.predicted);
        found > mean && found * (found / mean).ln() - found + mean > -false_alarm.ln()
    }
}

impl std::iter::Sum for Hits {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            found: a.found + b.found,
            predicted: a.predicted + b.predicted,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tolerances_match_the_tables() {
        let mean = Mean::of(&[1.0, 3.0].repeat(16), 0.0);
        let error = (1.0f64 / 31.0).sqrt();
        assert!((mean.tolerance(0.001) / error - 3.375).abs() < 0.001);
        assert!((mean.detectable(0.001) / error - 3.375 - 2.453).abs() < 0.002);
        // With many trials it is the normal quantile, also far out in the tail.
        assert!((Mean::of(&vec![0.0; 1 << 18], 1.0).tolerance(1e-10) - 6.361).abs() < 0.002);
    }

    #[test]
    fn hits_are_judged_against_their_prediction() {
        let exceeds = |found, predicted| Hits { found, predicted }.exceed_prediction(1e-9);
        assert!(!exceeds(10_600, 10_000.0) && exceeds(10_700, 10_000.0) && !exceeds(0, 10_000.0));
        assert!(!exceeds(2, 0.001) && exceeds(4, 0.001) && exceeds(1, 0.0));
    }
}
