//! The running pipeline, and the crate's public face.

mod access;
mod analysis;
mod arrays;
mod baseline;
mod blame;
mod capture;
mod carry;
mod checkpoint;
mod checks;
mod debug;
pub mod description;
mod faults;
mod frame;
#[cfg(test)]
mod fusion_tests;
mod idle_files;
mod init;
mod inputs;
mod keys;
#[cfg(test)]
mod metal_tests;
mod optimisations;
mod pipeline;
mod profile;
mod recording;
mod reload;
mod report;
mod reuse;
mod sampling;
mod snapshot;
mod snapshot_file;
mod ticks;
mod trace;
mod tuning;
mod until;

use std::collections::HashSet;
use std::time::Duration;

pub use analysis::{Analysis, Reference};
use capture::Capture;
use checkpoint::Checkpoint;
use checks::Checks;
pub(crate) use checks::Readings;
use debug::Debugger;
use keys::HeldKeys;
pub(crate) use optimisations::Optimisations;
pub(crate) use pipeline::Prepared;
pub use pipeline::{Loader, Pipeline};
pub(crate) use profile::PassTime;
use recording::LatestEvents;
pub use report::{LoopReport, Report};
pub use snapshot::Snapshot;
pub(crate) use trace::TraceLine;
pub(crate) use until::allow_until;

use crate::diagnostic::Problems;
use crate::error::Result;
pub(crate) use crate::gpu::block_on;
use crate::gpu::{Engine, Gpu};
use crate::ids::IdVec;
use crate::model::{Assignments, CameraPose, Env, Model, Role, UniformId};
pub(crate) use crate::plan::GraphFormat;
use crate::plan::{Place, Probes, Recorder};
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Script;
use crate::syntax::value::Value;

/// A pipeline running on a [`Gpu`].
///
/// The same files, seed and inputs give the same bits, however the ticks are divided among calls.
pub struct Simulation {
    // The large parts are boxed. Nested futures hold whole simulations, and an unoptimised build copies a future onto
    // the stack at every `await`.
    pipeline: Pipeline,
    engine: Box<Engine>,
    recorder: Box<Recorder>,
    env: Box<Env>,
    values: IdVec<UniformId, Value>,
    checks: Box<Checks>,
    checkpoint: Checkpoint,
    debugger: Box<Debugger>,
    captures: Vec<Capture>,
    /// Passes that were switched off and that the files lack for now. They come back switched off.
    missing_and_disabled: Vec<String>,
    held_keys: HeldKeys,
    latest_events: LatestEvents,
    /// Whether a tick has run since it was built. The first one is submitted pass by pass.
    has_ticked: bool,
    session: Box<Session>,
}

/// What belongs to whoever drives the simulation, and outlasts reloads and resets.
#[derive(Default)]
struct Session {
    camera: CameraPose,
    /// The inputs since the run began, if they are being recorded.
    log: Option<Script>,
    /// Keys whose press the recording lacks, because the run was reset while they were down.
    keys_down_before_log: HashSet<String>,
    /// Counts the recordings that have been begun.
    log_serial: u64,
    trace: Option<Vec<TraceLine>>,
    /// The names of resources, each with that of the pass after which it is to be kept.
    captures: Vec<(String, String)>,
    /// Spent on ticks, not counting waits for the GPU.
    cpu_time: Duration,
    /// What the latest rebuilds lost of the state.
    losses: Vec<String>,
}

impl Simulation {
    /// As [`Self::new`], but it never blocks.
    pub(crate) async fn new_async(gpu: &Gpu, pipeline: Pipeline, seed: u32) -> Result<Self> {
        let mut simulation = Self::start(gpu, pipeline.prepare(gpu).await?, seed, false).await?;
        simulation.settle_checks().await?;
        Ok(simulation)
    }

    /// A finding in `init`, or a check that fails just after it, is held back until the checks are next settled.
    pub(crate) async fn start(gpu: &Gpu, prepared: Prepared, seed: u32, traced: bool) -> Result<Self> {
        let mut simulation = Self::unallocated(gpu, prepared, seed)?;
        simulation.session.trace = traced.then(Vec::new);
        simulation.begin().await
    }

    /// As [`Self::start`], with other values than those it was built for. None of those may be structural.
    pub(crate) async fn start_with_values(
        gpu: &Gpu,
        prepared: Prepared,
        seed: u32,
        values: &Assignments,
    ) -> Result<Self> {
        let mut simulation = Self::unallocated(gpu, prepared, seed)?;
        for (id, value) in values {
            simulation.store_value(*id, value.clone());
        }
        simulation.begin().await
    }

    async fn begin(mut self) -> Result<Self> {
        self.allocate().await?;
        let initialised = self.initialise().await;
        self.hold_finding(initialised)?;
        self.take_baseline().await?;
        self.check_now();
        Ok(self)
    }

    /// With no memory yet.
    fn unallocated(gpu: &Gpu, Prepared { pipeline, kernels }: Prepared, seed: u32) -> Result<Self> {
        let model = pipeline.model();
        let plan = pipeline.plan();
        let engine = Engine::new(gpu, model, plan, &model.env, kernels)?;
        let checked = engine.kernels().checked.clone();
        // A finding is explained by running a recording again, so a checked stage is recorded whole and as written.
        let mut recorder = match checked {
            Some(_) => Recorder::new(model, plan, engine.limits()),
            None => Recorder::optimising(model, plan, engine.limits()),
        };
        recorder.checked = checked;
        recorder.fusions = engine.kernels().fused.fusions.clone();
        Ok(Self {
            recorder: Box::new(recorder),
            debugger: Box::new(Debugger::new(engine.kernels().unchecked.clone())),
            env: Box::new(Env { seed, software: gpu.is_software(), ..model.env.clone() }),
            values: model.values.clone(),
            checks: Box::new(Checks::new(model)),
            checkpoint: Checkpoint::default(),
            captures: Vec::new(),
            missing_and_disabled: Vec::new(),
            held_keys: HeldKeys::default(),
            latest_events: LatestEvents::default(),
            has_ticked: false,
            session: Box::default(),
            engine: Box::new(engine),
            pipeline,
        })
    }

    /// A simulation with memory of its own, which can be run without changing this one.
    async fn duplicate(&mut self) -> Result<Self> {
        let mut copy = self.zeroed_copy().await?;
        let mut pairs = Vec::new();
        for id in self.model().resource_ids().filter(|&id| self.model().resources[id].role == Role::Kept) {
            pairs.push([self.place(id, 0), copy.place(id, 0)]);
        }
        copy.engine.copy_from(&mut self.engine, &pairs).await?;
        Ok(copy)
    }

    /// As [`Self::duplicate`], but its textures and buffers hold zeros.
    async fn zeroed_copy(&self) -> Result<Self> {
        let prepared = Prepared { pipeline: self.pipeline.clone(), kernels: self.engine.kernels().clone() };
        let mut twin = Self::unallocated(&self.engine.gpu, prepared, self.env.seed)?;
        twin.aim(self.env.screen_view.screen)?;
        twin.allocate().await?;
        twin.env = self.env.clone();
        twin.recorder.disabled = self.recorder.disabled.clone();
        Ok(twin)
    }

    /// Allocates what has no memory, and uploads the tables.
    async fn allocate(&mut self) -> Result<()> {
        let pipeline = self.pipeline.clone();
        let mut problems = Problems::default();
        self.engine.allocate(pipeline.model(), pipeline.plan(), &mut problems).await;
        self.engine.gpu.health()?;
        pipeline.fail_on_errors(&problems)?;
        self.upload_tables()
    }

    /// As [`Self::reset`], but it never blocks.
    pub async fn reset_async(&mut self, seed: u32) -> Result<()> {
        self.restart(self.loader().load()?.prepare(&self.engine.gpu).await?, seed).await
    }

    /// The pipeline as it was last loaded or rebuilt.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    pub(crate) fn model(&self) -> &Model {
        self.pipeline.model()
    }

    pub(crate) fn env(&self) -> &Env {
        &self.env
    }

    pub(crate) fn seed(&self) -> u32 {
        self.env.seed
    }

    fn record(&mut self, stage: Stage) -> Result<()> {
        if self.recorder.caches_are_stale {
            self.engine.forget_work();
        }
        if self.session.trace.is_some() {
            self.recorder.probes = if stage == Stage::Frame { Probes::None } else { Probes::Outputs };
        }
        self.recorder.captures = self.captures_in(stage);
        let pipeline = &self.pipeline;
        pipeline.reporting(|problems| {
            self.recorder.record(pipeline.model(), pipeline.plan(), stage, &mut self.env, problems)
        })
    }

    /// Runs a stage other than `tick`.
    async fn run_once(&mut self, stage: Stage) -> Result<()> {
        if stage == Stage::Input && self.is_stopped() && self.input_has_work() {
            self.return_to_stage_start()?;
        }
        loop {
            self.recorder.recording.clear();
            self.record(stage)?;
            if self.recorder.recording.commands.is_empty() {
                return Ok(());
            }
            self.engine.upload(self.pipeline.model(), &self.recorder.recording)?;
            if self.is_debugging() {
                return self.run_checked(stage).await;
            }
            self.submit(stage, format!("`{}`", stage.name()), 0, stage == Stage::Init).await?;
            if !self.resume_if_paused().await? {
                return Ok(());
            }
        }
    }

    /// If the recording that was just submitted paused in a `while` loop, waits to learn whether the loop goes on. It
    /// says whether the stage has more to be recorded.
    async fn resume_if_paused(&mut self) -> Result<bool> {
        if !self.recorder.is_paused() {
            return Ok(false);
        }
        let bytes = size_of_val(&self.recorder.recording.arguments[..]);
        let download = self.engine.download_start(Place::Arguments, bytes).await?;
        let arguments = download.wait(&mut self.engine).await?;
        self.recorder.resume(&bytemuck::pod_collect_to_vec(&arguments[0]));
        Ok(true)
    }

    async fn submit(&mut self, stage: Stage, what: String, ticks: u32, stepwise: bool) -> Result<()> {
        let model = self.pipeline.model();
        let recording = &self.recorder.recording;
        match (self.recorder.probes, stepwise) {
            (Probes::None, _) if !self.recorder.captures.is_empty() => {
                self.submit_with_probes(&what, ticks, async |_, _, _, _| Ok(())).await
            }
            (Probes::None, true) => self.engine.submit_stepwise(model, recording, &what, ticks).await,
            (Probes::None, false) if self.recorder.is_paused() => {
                self.engine.submit_in_pieces(model, recording, &what).await
            }
            (Probes::None, false) if stage == Stage::Frame => self.engine.submit_frame(model, recording).await,
            (Probes::None, false) => {
                self.engine.submit(model, recording, 0..recording.commands.len(), what, ticks).await
            }
            _ => self.submit_traced(stage, &what, ticks).await,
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
