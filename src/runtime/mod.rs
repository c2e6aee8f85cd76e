//! The running pipeline, and the crate's public face.

mod access;
mod carry;
mod checks;
mod frame;
mod inputs;
mod launch;
mod pipeline;
mod player;
mod preset;
mod reload;
mod report;
mod snapshot;
mod snapshot_file;
mod trace;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use checks::Checks;
pub(crate) use checks::Readings;
use indexmap::IndexMap;
pub(crate) use launch::{Launch, Observer};
pub(crate) use pipeline::Prepared;
pub use pipeline::{Loader, Pipeline};
pub(crate) use player::Player;
pub use report::{LoopReport, Report};
pub use snapshot::Snapshot;
pub(crate) use trace::TraceLine;

use crate::error::Result;
use crate::gpu::{Engine, Gpu, Timings};
use crate::model::{Env, Gaze, Model};
use crate::plan::{Marks, Recorder};
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Script;
use crate::syntax::value::Value;

/// A submission stops taking more ticks at this many commands, or bytes of history.
const FULL_COMMANDS: usize = 2048;
const FULL_HISTORY: usize = 4 << 20;

/// A pipeline running on a [`Gpu`].
///
/// The same files, seed and inputs give the same bits, however the ticks are divided among calls.
pub struct Simulation {
    pipeline: Pipeline,
    engine: Engine,
    recorder: Recorder,
    env: Env,
    /// By uniform.
    values: Vec<Value>,
    checks: Checks,
    /// Whether a tick has run since it was built. The first one is submitted pass by pass.
    proven: bool,
    session: Session,
}

/// What belongs to whoever drives the simulation, and outlasts reloads and resets.
#[derive(Default)]
struct Session {
    gaze: Gaze,
    /// For each key that is down, the values to go back to.
    held: HashMap<String, IndexMap<String, Value>>,
    /// The inputs since the run began, if they are being recorded.
    log: Option<Script>,
    /// How often that recording has begun afresh.
    restarts: u64,
    trace: Option<Vec<TraceLine>>,
    /// Spent on ticks, not counting waits for the GPU.
    cpu_time: Duration,
    /// What the latest rebuilds lost of the state.
    losses: Vec<String>,
}

impl Simulation {
    /// Compiles the pipeline and runs its `init`.
    pub fn new(gpu: &Gpu, pipeline: Pipeline, seed: u32) -> Result<Self> {
        let mut simulation = Self::start(gpu, pipeline.prepare(gpu)?, seed, false)?;
        simulation.settle_checks(true)?;
        Ok(simulation)
    }

    /// A check that fails just after `init` is held back until the checks are next settled.
    pub(crate) fn start(gpu: &Gpu, prepared: Prepared, seed: u32, traced: bool) -> Result<Self> {
        let mut simulation = Self::bare(gpu, prepared, seed)?;
        simulation.session.trace = traced.then(Vec::new);
        simulation.fill()?;
        simulation.initialise()?;
        simulation.take_baseline()?;
        simulation.check_now();
        Ok(simulation)
    }

    /// With no memory yet.
    fn bare(gpu: &Gpu, Prepared { pipeline, kernels }: Prepared, seed: u32) -> Result<Self> {
        let (model, plan) = (pipeline.model(), pipeline.plan());
        let engine = Engine::new(gpu, model, plan, &model.env, kernels)?;
        Ok(Self {
            recorder: Recorder::new(model, plan, engine.bounds()),
            env: Env { seed, software: gpu.is_software(), ..model.env.clone() },
            values: model.values.clone(),
            checks: Checks::new(model),
            proven: false,
            session: Session::default(),
            engine,
            pipeline,
        })
    }

    /// Allocates what has no memory, and uploads the tables.
    fn fill(&mut self) -> Result<()> {
        let pipeline = self.pipeline.clone();
        let allocated =
            pipeline.reporting(|problems| self.engine.allocate(pipeline.model(), pipeline.plan(), problems));
        self.engine.gpu.health().and(allocated)?;
        self.upload_starts(crate::model::Role::Table)
    }

    fn initialise(&mut self) -> Result<()> {
        self.upload_starts(crate::model::Role::Kept)?;
        self.run_once(Stage::Init)
    }

    /// Runs `ticks` ticks, many in each submission.
    ///
    /// With no `checks` in the pipeline, it may return while the GPU is still at work. With some, it stops soon after
    /// one fails, and the error says at which tick that was.
    pub fn step(&mut self, ticks: u32) -> Result<()> {
        self.advance(ticks.into())?;
        self.settle_checks(true)
    }

    /// The number of ticks run so far.
    pub fn ticks(&self) -> u64 {
        self.env.tick
    }

    /// Starts again from `init`, with the uniforms as they are now.
    pub fn reset(&mut self, seed: u32) -> Result<()> {
        self.restart(self.loader().load()?.prepare(&self.engine.gpu)?, seed)
    }

    pub(crate) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    pub(crate) fn model(&self) -> &Model {
        self.pipeline.model()
    }

    pub(crate) fn env(&self) -> &Env {
        &self.env
    }

    pub(crate) fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// As [`Self::step`], but never waits for checks: a failure shows in a later call.
    pub(crate) fn advance(&mut self, ticks: u64) -> Result<()> {
        let (end, started, waited) = (self.env.tick.saturating_add(ticks), Instant::now(), self.engine.waited());
        while self.env.tick < end {
            let careful = !self.proven || self.engine.is_slow() || self.session.trace.is_some();
            let batch = if careful || self.checks.stale { 1 } else { u64::from(self.engine.batch()) };
            self.submit_ticks(batch.min(end - self.env.tick), |this, what, ticks| {
                this.submit(Stage::Tick, what, ticks, careful)
            })?;
            self.proven = true;
            self.settle_checks(false)?;
        }
        self.session.cpu_time += started.elapsed().saturating_sub(self.engine.waited() - waited);
        Ok(())
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        self.session.cpu_time
    }

    /// Runs one tick so that each step can be timed.
    pub(crate) fn timed_tick(&mut self) -> Result<Timings> {
        self.submit_ticks(1, |this, what, ticks| {
            this.engine.submit_timed(this.pipeline.model(), &this.recorder.recording, what, ticks)
        })
    }

    fn submit_ticks<T>(&mut self, most: u64, submit: impl FnOnce(&mut Self, String, u32) -> Result<T>) -> Result<T> {
        let (first, mut recorded) = (self.env.tick, Ok(()));
        self.recorder.recording.clear();
        while self.env.tick - first < most && recorded.is_ok() {
            recorded = self.record(Stage::Tick).map(|()| {
                self.env.tick += 1;
                self.remember_checked();
            });
            let recording = &self.recorder.recording;
            if recording.commands.len() >= FULL_COMMANDS || recording.history_bytes >= FULL_HISTORY {
                break;
            }
        }
        let ticks = (self.env.tick - first) as u32;
        let what = if ticks > 1 { format!("ticks {first} to {}", self.env.tick - 1) } else { format!("tick {first}") };
        self.engine.prepare(self.pipeline.model(), &self.recorder.recording)?;
        let submitted = submit(self, what, ticks)?;
        self.fetch_history(first, ticks)?;
        recorded.map(|()| submitted)
    }

    fn record(&mut self, stage: Stage) -> Result<()> {
        if self.session.trace.is_some() {
            self.recorder.marks = if stage == Stage::Frame { Marks::None } else { Marks::Outputs };
        }
        let pipeline = &self.pipeline;
        pipeline.reporting(|problems| {
            self.recorder.record(pipeline.model(), pipeline.plan(), stage, &mut self.env, problems)
        })
    }

    /// Runs a stage other than `tick`.
    fn run_once(&mut self, stage: Stage) -> Result<()> {
        self.recorder.recording.clear();
        self.record(stage)?;
        if self.recorder.recording.commands.is_empty() {
            return Ok(());
        }
        self.engine.prepare(self.pipeline.model(), &self.recorder.recording)?;
        self.submit(stage, format!("`{}`", stage.name()), 0, stage == Stage::Init)
    }

    fn submit(&mut self, stage: Stage, what: String, ticks: u32, stepwise: bool) -> Result<()> {
        let (model, recording) = (self.pipeline.model(), &self.recorder.recording);
        match (self.recorder.marks, stepwise) {
            (Marks::None, true) => self.engine.submit_stepwise(model, recording, &what, ticks),
            (Marks::None, false) => self.engine.submit(model, recording, 0..recording.commands.len(), what, ticks),
            _ => self.submit_traced(stage, &what, ticks),
        }
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("title", &self.model().title)
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}
