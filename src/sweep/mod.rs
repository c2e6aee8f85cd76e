//! Many runs of one pipeline, over a grid of values and seeds.

mod builds;
mod run;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::Duration;

use builds::Builds;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use crate::error::{Error, Result};
use crate::gpu::{Gpu, block_on};
use crate::limits;
use crate::model::{Model, resolve_reading};
use crate::platform::Instant;
use crate::runtime::Pipeline;
use crate::syntax::value::Value;

/// So many runs go side by side as take about this long together. Longer ones go alone, so that a stop loses little.
const SIDE_BY_SIDE_TIME: Duration = Duration::from_millis(250);
const MOST_SIDE_BY_SIDE: usize = 32;
const MOST_BYTES_SIDE_BY_SIDE: u64 = 256 << 20;

/// What a [`Sweep`] runs and measures. Start from `default()`, and set the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepSettings {
    /// Uniforms, each with its values. Every combination is run.
    pub vary: Vec<(String, Vec<Value>)>,
    /// How many seeds each combination gets, from 0.
    pub seeds: u32,
    /// The most in a run. The pipeline's `until` may end it sooner, and this may then be left out.
    pub ticks: Option<u64>,
    /// Expressions over uniforms and readback fields, worked out at the end of each run.
    pub measure: Vec<String>,
    /// Makes each measure the mean of its values after every tick, from when this many have run.
    pub average_from: Option<u64>,
}

impl Default for SweepSettings {
    fn default() -> Self {
        Self { vary: Vec::new(), seeds: 1, ticks: None, measure: Vec::new(), average_from: None }
    }
}

/// The outcome of one run. It equals that of the same run made by itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRow {
    /// Its number. The first varied uniform changes slowest, and the seed fastest.
    pub run: usize,
    /// One for each varied uniform.
    pub values: Vec<Value>,
    /// The shaders' `seed`.
    pub seed: u32,
    /// How many ran.
    pub ticks: u64,
    /// One for each measure; or none, if the run did not come to its end.
    pub measures: Vec<f64>,
    /// What went wrong, on one line.
    pub failure: Option<String>,
}

/// A pipeline, with settings that have been checked against it.
///
/// ```
/// use passgraph::{Gpu, Pipeline, Sweep, SweepSettings};
///
/// let mut settings = SweepSettings::default();
/// settings.vary = vec![("density".into(), vec![0.0.into(), 0.4.into()])];
/// settings.ticks = Some(5);
/// settings.measure = vec!["census.alive".into()];
/// let sweep = Sweep::new(Pipeline::builtin("life").set("size", 16).load()?, settings)?;
/// let mut rows = Vec::new();
/// sweep.run(&Gpu::new()?, 0..sweep.runs(), || false, |row| Ok(rows.push(row)))?;
/// assert!(rows[0].measures[0] == 0.0 && rows[1].measures[0] > 0.0);
/// # Ok::<(), passgraph::Error>(())
/// ```
#[derive(Debug)]
pub struct Sweep {
    pipeline: Pipeline,
    settings: SweepSettings,
    runs: usize,
}

impl Sweep {
    /// It fails for what would be wrong in every run, such as an unknown name or a value out of range.
    pub fn new(pipeline: Pipeline, settings: SweepSettings) -> Result<Self> {
        let lengths = settings.vary.iter().map(|(_, values)| values.len());
        let runs = lengths.fold(settings.seeds as usize, usize::saturating_mul);
        let sweep = Self { pipeline, settings, runs };
        sweep.check().map_err(Error::Input)?;
        Ok(sweep)
    }

    fn check(&self) -> std::result::Result<(), String> {
        let model = self.pipeline.model();
        let settings = &self.settings;
        if self.runs > limits::SWEEP_RUNS {
            return Err(format!("the sweep has more than the limit of {} runs", limits::SWEEP_RUNS));
        }
        if settings.seeds == 0 {
            return Err("a sweep needs at least one seed".into());
        }
        for (name, values) in &settings.vary {
            if self.pipeline.loader().settings.values.contains_key(name) {
                return Err(format!("`{name}` is both set and varied"));
            }
            check_values(model, name, values)?;
        }
        if settings.measure.is_empty() && model.until.is_none() && model.checks.is_empty() {
            return Err("a sweep needs something to measure".into());
        }
        for text in &settings.measure {
            resolve_reading(model, text).map_err(|cause| format!("cannot measure `{text}`: {cause}"))?;
        }
        let mut seen = HashSet::new();
        if let Some(name) = self.columns().into_iter().find(|name| !seen.insert(name.clone())) {
            return Err(format!("two columns would be called `{name}`"));
        }
        match (settings.ticks, settings.average_from) {
            (None, _) if model.until.is_none() => Err("a sweep needs a number of ticks, or an `until`".into()),
            (_, Some(_)) if settings.measure.is_empty() => Err("there is no measure to average".into()),
            (Some(ticks), Some(from)) if from.max(1) > ticks => {
                Err(format!("a run of {ticks} ticks ends before tick {}, where averaging begins", from.max(1)))
            }
            _ => Ok(()),
        }
    }

    /// How many runs it has.
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// The headings of its table: each varied name, `seed`, `ticks`, each measure, and `status`.
    pub fn columns(&self) -> Vec<String> {
        let mut columns: Vec<_> = self.settings.vary.iter().map(|(name, _)| name.clone()).collect();
        columns.extend(["seed".into(), "ticks".into()]);
        columns.extend(self.settings.measure.iter().cloned());
        columns.push("status".into());
        columns
    }

    /// A row with nothing measured yet.
    pub(crate) fn blank_row(&self, run: usize) -> SweepRow {
        let seeds = self.settings.seeds as usize;
        let mut rest = run / seeds;
        let mut values = Vec::new();
        for (_, choices) in self.settings.vary.iter().rev() {
            values.insert(0, choices[rest % choices.len()].clone());
            rest /= choices.len();
        }
        SweepRow { run, values, seed: (run % seeds) as u32, ticks: 0, measures: Vec::new(), failure: None }
    }

    /// Makes the runs of these numbers, and hands each row to `on_row` as it finishes, which may be out of order.
    ///
    /// `should_stop` is asked often. Once it is true, the runs that are under way are given up. A run that fails is a
    /// row; only a failure of the GPU or of `on_row` is an error.
    pub fn run(
        &self,
        gpu: &Gpu,
        runs: impl IntoIterator<Item = usize>,
        should_stop: impl FnMut() -> bool,
        on_row: impl FnMut(SweepRow) -> Result<()>,
    ) -> Result<()> {
        block_on(self.run_on(&gpu.sharing_submissions(), runs.into_iter(), should_stop, on_row))
    }

    async fn run_on(
        &self,
        gpu: &Gpu,
        mut runs: impl Iterator<Item = usize>,
        should_stop: impl FnMut() -> bool,
        mut on_row: impl FnMut(SweepRow) -> Result<()>,
    ) -> Result<()> {
        let has_stopped = Cell::new(false);
        let should_stop = RefCell::new(should_stop);
        let stops = || {
            has_stopped.set(has_stopped.get() || should_stop.borrow_mut()());
            has_stopped.get()
        };
        let mut builds = Builds::new(self, gpu);
        let mut under_way = FuturesUnordered::new();
        let mut side_by_side = 1;
        let mut outcome = Ok(());
        // A run is never dropped halfway, since the deadline would go on counting for what it had left in the outbox.
        loop {
            while under_way.len() < side_by_side
                && !stops()
                && let Some(run) = runs.next()
            {
                if run >= self.runs {
                    outcome = Err(Error::Input(format!("the sweep has {} runs, so none is number {run}", self.runs)));
                    has_stopped.set(true);
                    break;
                }
                let row = self.blank_row(run);
                let build = builds.for_values(&row.values).await;
                let fitting = build.as_ref().map_or(1, |build| MOST_BYTES_SIDE_BY_SIDE / build.bytes().max(1));
                side_by_side = side_by_side.min(fitting.max(1) as usize);
                let company = side_by_side;
                let started = Instant::now();
                let stops = &stops;
                under_way.push(async move {
                    let row = run::run(gpu, &self.settings, build, row, stops).await;
                    (row, started.elapsed() / company as u32)
                });
            }
            let Some((finished, own_time)) = under_way.next().await else { return outcome };
            let affordable = SIDE_BY_SIDE_TIME.div_duration_f64(own_time) as usize;
            side_by_side = affordable.clamp(1, MOST_SIDE_BY_SIDE.min(2 * side_by_side));
            outcome = outcome.and_then(|()| finished?.map_or(Ok(()), &mut on_row));
            has_stopped.set(has_stopped.get() || outcome.is_err());
        }
    }
}

fn check_values(model: &Model, name: &str, values: &[Value]) -> std::result::Result<(), String> {
    if values.is_empty() {
        return Err(format!("`{name}` is given no values"));
    }
    let mut seen = HashSet::new();
    for value in values {
        let (_, checked) = model.check_value(name, value)?;
        if !seen.insert(checked.to_string()) {
            return Err(format!("`{name}` is given the value {value} twice"));
        }
    }
    Ok(())
}
