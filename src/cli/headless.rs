//! `run --headless`.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, abandon, complain, interrupted, is_closed_pipe, say};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::runtime::{Launch, Observer, Prepared, Simulation};
use crate::watch::{Build, Watcher};

/// How long to sleep at most while waiting for a tick to fall due or for an edit.
const NAP: Duration = Duration::from_millis(5);

struct Headless<'a> {
    run: &'a Run,
    launch: Launch,
    outputs: Outputs,
    watcher: Option<Watcher>,
    bar: ProgressBar,
}

pub fn run(run: &Run) -> Result<Status> {
    let mut launch = super::launch::launch(run)?;
    if run.ticks.or(launch.player.script.ticks).is_none() && !run.watch {
        return Err(Error::Input("a headless run needs --ticks N, or --watch to run until it is interrupted".into()));
    }
    let outputs = Outputs::open(run)?;
    // Mistakes in the files come first, since finding them needs no GPU.
    let loaded = match launch.loader.load_and_remember() {
        Err(error) if !run.watch => return Err(error),
        loaded => loaded,
    };
    let gpu = run.device.open()?;
    super::guard_deadline(&gpu);
    super::catch_interrupts();
    let watcher = run.watch.then(|| Watcher::start(gpu.clone(), launch.loader.clone()));
    let mut headless = Headless { run, launch, outputs, watcher, bar: ProgressBar::hidden() };
    let Some(prepared) = headless.first_good_build(&gpu, loaded.and_then(|pipeline| pipeline.prepare(&gpu)))? else {
        return Ok(Status::BadInput);
    };
    let mut simulation = headless.launch.start(&gpu, prepared, false).inspect_err(abandon_if_lost)?;
    for loss in simulation.take_losses() {
        say(format_args!("warning: in the snapshot, {loss}"));
    }
    headless.outputs.begin(&mut simulation).inspect_err(abandon_if_lost)?;
    let ticked = headless.tick(&mut simulation).inspect_err(abandon_if_lost);
    // However the run stopped, a check that failed before that is what ended it.
    let outcome = simulation.settle_checks().inspect_err(abandon_if_lost).and(ticked);
    headless.bar.finish_and_clear();
    // What was asked for is written even after a failed check, since that is when it is wanted most.
    let written = headless.outputs.end(&mut simulation).inspect_err(abandon_if_lost);
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            if let Err(also) = written
                && also.to_string() != error.to_string()
            {
                complain(&also);
            }
            Err(error)
        }
        _ => written.map(|()| Status::Success),
    }
}

fn abandon_if_lost(error: &Error) {
    if matches!(error, Error::Gpu(_)) {
        abandon(error);
    }
}

impl Headless<'_> {
    /// When watching, broken files are waited on; `None` if that is interrupted.
    fn first_good_build(&self, gpu: &Gpu, mut outcome: Result<Prepared>) -> Result<Option<Prepared>> {
        while let (Err(error @ Error::Invalid(_)), Some(watcher)) = (&outcome, &self.watcher) {
            complain(error);
            say("waiting for the files to be mended");
            outcome = loop {
                match watcher.poll() {
                    Some(build) => break build.outcome,
                    None if interrupted() => return Ok(None),
                    None => std::thread::sleep(NAP),
                }
            };
        }
        gpu.health()?;
        let prepared = outcome?;
        prepared.pipeline.warnings().iter().for_each(say);
        Ok(Some(prepared))
    }

    fn tick(&mut self, simulation: &mut Simulation) -> Result<()> {
        let scripted = self
            .launch
            .player
            .script
            .ticks
            .filter(|_| !self.run.watch)
            .map(|end| end.saturating_sub(simulation.ticks()));
        let total = self.run.ticks.or(scripted);
        self.bar = total.map_or_else(ProgressBar::new_spinner, ProgressBar::new);
        let template = if total.is_some() {
            "{wide_bar} {pos}/{len} ticks, {per_sec}, {eta} left"
        } else {
            "{spinner} {pos} ticks, {per_sec}"
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.outputs.share_terminal(self.bar.clone());
        self.watcher.iter().for_each(|watcher| watcher.follow(simulation.loader()));
        simulation.settle_checks()?;

        let (started, mut done, mut stuck) = (Instant::now(), 0, false);
        while done < total.unwrap_or(u64::MAX) && !interrupted() {
            if let Some(build) = self.watcher.as_ref().and_then(Watcher::poll) {
                simulation.settle_checks()?;
                stuck &= !self.reload(simulation, build)?;
            }
            let due = self.run.rate.map_or(u64::MAX, |rate| (started.elapsed().as_secs_f64() * rate) as u64);
            let limits =
                [due.min(total.unwrap_or(u64::MAX)).saturating_sub(done), self.outputs.due_in(simulation.ticks())];
            let (ticks, before) = (limits.into_iter().fold(simulation.stride(), u64::min), simulation.ticks());
            if ticks == 0 || stuck {
                std::thread::sleep(NAP);
                simulation.settle_checks()?;
                continue;
            }
            match self.launch.player.advance(simulation, ticks) {
                // An expression that fails only at some tick can be mended like any other mistake.
                Err(error @ Error::Invalid(_)) if self.watcher.is_some() => {
                    self.bar.suspend(|| complain(&error));
                    (stuck, done) = (true, done + simulation.ticks().saturating_sub(before));
                }
                outcome => done += outcome.map(|()| ticks)?,
            }
            simulation.take_losses().iter().for_each(|loss| self.bar.suspend(|| say(format_args!("warning: {loss}"))));
            self.outputs.observe(simulation)?;
            self.bar.set_position(done);
        }
        Ok(())
    }

    /// Says whether the build is now running.
    fn reload(&mut self, simulation: &mut Simulation, build: Build) -> Result<bool> {
        let tell = |message: String| self.bar.suspend(|| say(message));
        let adopted = build.outcome.and_then(|prepared| {
            let prepared = simulation.refresh(prepared)?;
            prepared.pipeline.warnings().iter().for_each(|warning| tell(warning.to_string()));
            let (foreseen, compiled) = (simulation.losses_to(&prepared.pipeline), prepared.kernels.compiled);
            foreseen.iter().for_each(|loss| tell(format!("warning: state is lost: {loss}")));
            simulation.adopt(prepared)?;
            simulation.take_losses().iter().skip(foreseen.len()).for_each(|loss| tell(format!("warning: {loss}")));
            Ok(compiled)
        });
        match adopted {
            Ok(compiled) => {
                let (tick, milliseconds) = (simulation.ticks(), build.noticed.elapsed().as_millis());
                tell(format!("reloaded at tick {tick} in {milliseconds} ms; pipelines compiled: {compiled}"));
                self.watcher.iter().for_each(|watcher| watcher.follow(simulation.loader()));
                Ok(true)
            }
            Err(error) => {
                simulation.engine().gpu.health()?;
                self.bar.suspend(|| complain(&error));
                tell("the last good pipeline is still running".into());
                Ok(false)
            }
        }
    }
}
