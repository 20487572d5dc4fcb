//! A case: a claim about a mean, and the trials that test it.

use rayon::prelude::*;
use serde::Serialize;

use super::statistics::{Hits, Mean};
use hashkit::Seed;

const FIRST_TRIALS: usize = 32;
/// The trials double until they can detect the goal, so a case is judged up to this many times.
const LOOKS: usize = 14;
/// A case aims to detect a rate that exceeds the promise by this share of it.
const DETECTION_GOAL: f64 = 0.05;
/// Promises from here up must reach that aim. Lower ones report how far they got.
const GOAL_BINDS_FROM: f64 = 1e-3;
/// Each look tests the mean from both sides, and both counts of hits.
pub const TESTS_PER_CASE: usize = 4 * LOOKS;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The rate is the share of absent keys that pass.
    Sampled,
    /// The rate is computed from each filter's bits, and that is checked by sampling.
    Bits,
    /// The value is no rate, but a mean that must be within 1% of what theory says.
    Law,
}

#[derive(Default)]
pub struct Trial {
    pub value: f64,
    pub probes: u64,
    pub false_negatives: u64,
    /// The false positives at capacity, and after overfilling until the rate can be sampled.
    pub hits: [Hits; 2],
}

pub struct Case {
    pub name: String,
    pub method: Method,
    pub promised: f64,
    /// A control is broken on purpose, and must be caught.
    pub control: bool,
    /// The spread that trials cannot show because they share one filter, as a share of the promise.
    pub hidden_spread: f64,
    pub most_trials: usize,
    /// Runs the trial of this number, given the case's seed.
    pub trial: Box<dyn Fn(usize, Seed) -> Trial + Send + Sync>,
}

#[derive(Serialize)]
pub struct Outcome {
    pub name: String,
    pub method: Method,
    pub control: bool,
    pub promised: f64,
    pub measured: f64,
    /// The least excess that the case would catch, as a share of the promise.
    pub detectable_excess: f64,
    pub trials: usize,
    pub probes: u64,
    /// What the case found to be broken, if anything.
    pub fault: Option<&'static str>,
    pub passed: bool,
}

impl Case {
    /// Runs trials until the case is decided. Each test may fail by chance at `false_alarm`.
    pub fn run(self, seed: Seed, false_alarm: f64) -> Outcome {
        let seed = seed.derive(&self.name);
        let mut trials = Vec::new();
        loop {
            let numbers = trials.len()..(2 * trials.len()).max(FIRST_TRIALS);
            trials.par_extend(numbers.into_par_iter().map(|number| (self.trial)(number, seed)));
            let mut outcome = self.judge(&trials, false_alarm);
            let weak = outcome.detectable_excess > DETECTION_GOAL;
            if outcome.fault.is_none() && weak {
                if trials.len() < self.most_trials.min(FIRST_TRIALS << (LOOKS - 1)) {
                    continue;
                }
                if self.promised >= GOAL_BINDS_FROM {
                    (outcome.fault, outcome.passed) = (Some("too few trials to tell"), false);
                }
            }
            return outcome;
        }
    }

    fn judge(&self, trials: &[Trial], false_alarm: f64) -> Outcome {
        let Self { method, control, promised, .. } = *self;
        let probes: u64 = trials.iter().map(|trial| trial.probes).sum();
        let sampling_error = match method {
            Method::Sampled => (promised * (1.0 - promised) / probes as f64).sqrt(),
            _ => 0.0,
        };
        let values = Vec::from_iter(trials.iter().map(|trial| trial.value));
        let mean = Mean::of(&values, sampling_error.hypot(self.hidden_spread * promised));
        let (excess, allowed) = match method {
            Method::Law => ((mean.value - promised).abs(), 0.01 * promised),
            _ => (mean.value - promised, 0.0),
        };
        let hits_exceed = |i: usize| {
            trials.iter().map(|trial| trial.hits[i]).sum::<Hits>().exceed_prediction(false_alarm)
        };

        let fault = if trials.iter().any(|trial| trial.false_negatives > 0) {
            Some("false negatives")
        } else if excess.is_nan() || excess > allowed + mean.tolerance(false_alarm) {
            Some("promise broken")
        } else if hits_exceed(0) || hits_exceed(1) {
            Some("more keys pass than the bits predict")
        } else {
            None
        };
        Outcome {
            name: self.name.clone(),
            method,
            control,
            promised,
            measured: mean.value,
            detectable_excess: (allowed + mean.detectable(false_alarm)) / promised,
            trials: trials.len(),
            probes,
            fault,
            passed: fault.is_some() == control,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(trial: fn(usize) -> Trial) -> Option<&'static str> {
        let trial = Box::new(move |number, _| trial(number));
        let case = Case {
            name: String::new(),
            method: Method::Bits,
            promised: 0.01,
            control: false,
            hidden_spread: 0.0,
            most_trials: 64,
            trial,
        };
        case.run(Seed::DEFAULT, 1e-9).fault
    }

    #[test]
    fn each_kind_of_fault_is_reported() {
        assert_eq!(fault(|_| Trial { value: 0.009, ..Trial::default() }), None);
        assert_eq!(fault(|_| Trial { value: 0.0101, ..Trial::default() }), Some("promise broken"));
        assert_eq!(
            fault(|n| Trial { false_negatives: (n == 7).into(), ..Trial::default() }),
            Some("false negatives")
        );
        assert_eq!(
            fault(|n| Trial { value: 0.02 * (n % 2) as f64, ..Trial::default() }),
            Some("too few trials to tell")
        );
        let too_many = |_| Trial {
            hits: [Hits::default(), Hits { found: 9, predicted: 1.0 }],
            ..Trial::default()
        };
        assert_eq!(fault(too_many), Some("more keys pass than the bits predict"));
    }
}
