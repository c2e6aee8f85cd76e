//! Some of the runs of a sweep.

use std::time::{Duration, Instant};

use passgraph::{SweepRow, SweepSettings, Value};
use pyo3::prelude::*;

use crate::device::device;
use crate::errors::OrRaise;
use crate::pipeline::{Pipeline, named_values};

/// Looking for Ctrl-C takes the GIL, so it is not done more often than this.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// The attributes of the Python class of this name.
#[derive(FromPyObject)]
struct Settings {
    vary: String,
    seeds: u32,
    ticks: Option<u64>,
    measure: Vec<String>,
    average_from: Option<u64>,
}

/// It becomes a dict.
#[derive(IntoPyObject)]
struct Outcome {
    run: usize,
    ticks: u64,
    measures: Vec<f64>,
    failure: Option<String>,
}

#[pyclass(frozen, module = "passgraph._native")]
pub struct Sweep(passgraph::Sweep);

#[pymethods]
impl Sweep {
    #[new]
    fn new(pipeline: &Pipeline, given: Settings) -> PyResult<Self> {
        let mut settings = SweepSettings::default();
        for (name, values) in named_values(&given.vary).or_raise()? {
            settings.vary.push((name, if let Value::List(values) = values { values } else { vec![values] }));
        }
        settings.seeds = given.seeds;
        settings.ticks = given.ticks;
        settings.measure = given.measure;
        settings.average_from = given.average_from;
        passgraph::Sweep::new(pipeline.0.clone(), settings).or_raise().map(Self)
    }

    fn runs(&self) -> usize {
        self.0.runs()
    }

    fn columns(&self) -> Vec<String> {
        self.0.columns()
    }

    /// Makes the runs from `start` up to `end`.
    fn run(&self, py: Python<'_>, start: usize, end: usize, adapter: Option<String>) -> PyResult<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        let mut interruption = Ok(());
        let mut last_look = Instant::now();
        let should_stop = || {
            if last_look.elapsed() > SIGNAL_INTERVAL {
                last_look = Instant::now();
                interruption = Python::attach(|py| py.check_signals());
            }
            interruption.is_err()
        };
        let on_row = |SweepRow { run, ticks, measures, failure, .. }| {
            outcomes.push(Outcome { run, ticks, measures, failure });
            Ok(())
        };
        let ran = py.detach(|| self.0.run(&device(adapter)?, start..end, should_stop, on_row));
        interruption?;
        ran.or_raise()?;
        Ok(outcomes)
    }
}
