//! `run --headless`.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, abandon, interrupted, is_closed_pipe, report_error, say};
use crate::driver::Observer;
use crate::runtime::{Prepared, block_on};
use crate::watch::{Build, Watcher};
use crate::{Driver, Error, Gpu, Result};

/// How long to sleep at most while waiting for a tick to fall due or for an edit.
const IDLE_SLEEP: Duration = Duration::from_millis(5);

struct Headless {
    driver: Driver,
    outputs: Outputs,
    gpu: Gpu,
    watcher: Option<Watcher>,
    /// Ticks a second; `None` is flat out.
    rate: Option<f64>,
    /// How many ticks to run; `None` is until it is interrupted.
    total: Option<u64>,
    screen: [u32; 2],
    bar: ProgressBar,
}

pub fn run(run: &Run) -> Result<Status> {
    let launch = super::launch::launch(run, super::launch::loader(run))?;
    let script_end = if run.watch { None } else { launch.script_end() };
    let outputs = Outputs::open(run)?;
    // Mistakes in the files come first, since finding them needs no GPU.
    let mut loader = launch.loader();
    let loaded = match loader.load_and_remember() {
        Err(error) if !run.watch => return Err(error),
        loaded => loaded,
    };
    let has_until = loaded.as_ref().is_ok_and(|pipeline| pipeline.model().until.is_some());
    if run.ticks.is_none() && script_end.is_none() && !run.watch && !has_until {
        let message = "a headless run needs --ticks N or --until, or --watch to run until it is interrupted";
        return Err(Error::Input(message.into()));
    }
    let gpu = run.device.open()?;
    super::guard_deadline(&gpu);
    super::catch_interrupts();
    let watcher = run.watch.then(|| Watcher::start(gpu.clone(), loader));
    let first_build = loaded.and_then(|pipeline| block_on(pipeline.prepare(&gpu)));
    let Some(prepared) = wait_for_good_build(&gpu, first_build, watcher.as_ref())? else {
        return Ok(Status::BadInput);
    };
    let driver = block_on(launch.start_with(&gpu, prepared)).inspect_err(abandon_if_lost)?;
    let total = run.ticks.or(script_end.map(|end| end.saturating_sub(driver.ticks())));
    Headless { driver, outputs, gpu, watcher, rate: run.rate, total, screen: run.screen(), bar: ProgressBar::hidden() }
        .run()
}

fn abandon_if_lost(error: &Error) {
    if matches!(error, Error::Gpu(_)) {
        abandon(error);
    }
}

/// With a watcher, broken files are waited on; `None` if that is interrupted.
fn wait_for_good_build(gpu: &Gpu, mut build: Result<Prepared>, watcher: Option<&Watcher>) -> Result<Option<Prepared>> {
    while let Some(watcher) = watcher
        && let Err(error @ Error::Invalid(_)) = &build
    {
        report_error(error);
        say("waiting for the files to be mended");
        build = loop {
            match watcher.poll() {
                Some(next) => break next.outcome,
                None if interrupted() => return Ok(None),
                None => std::thread::sleep(IDLE_SLEEP),
            }
        };
    }
    gpu.health()?;
    let prepared = build?;
    for warning in prepared.pipeline.warnings() {
        say(warning);
    }
    Ok(Some(prepared))
}

fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {pos}/{len} ticks, {per_sec}, {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} {pos} ticks, {per_sec}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

impl Headless {
    fn run(mut self) -> Result<Status> {
        self.log_warnings();
        self.outputs.begin(&mut self.driver).inspect_err(abandon_if_lost)?;
        self.bar = progress_bar(self.total);
        self.outputs.share_terminal(self.bar.clone());
        let ticked = self.run_ticks().inspect_err(abandon_if_lost);
        // However the run stopped, a check that failed before that is what ended it.
        let outcome = self.settle_checks().inspect_err(abandon_if_lost).and(ticked);
        let outcome = outcome.and_then(|()| self.check_frame().inspect_err(abandon_if_lost));
        self.bar.finish_and_clear();
        let outcome = self.tell_of_until(outcome);
        self.log_warnings();
        // What was asked for is written even after a failed check, since that is when it is wanted most.
        let written = self.outputs.end(&mut self.driver).inspect_err(abandon_if_lost);
        match outcome {
            Err(error) if !is_closed_pipe(&error) => {
                if let Err(also) = written
                    && also.to_string() != error.to_string()
                {
                    report_error(&also);
                }
                Err(error)
            }
            _ => written.map(|()| Status::Success),
        }
    }

    /// Says how a run that has an `until` ended. Reaching it is a success.
    fn tell_of_until(&mut self, outcome: Result<()>) -> Result<()> {
        let ticks = self.driver.ticks();
        match (outcome, &self.driver.simulation().model().until) {
            (Err(reached @ Error::UntilReached { .. }), _) => say(reached),
            (Ok(()), Some(until)) => say(format_args!("`{}` has not come true in {ticks} ticks", until.text)),
            (outcome, _) => return outcome,
        }
        Ok(())
    }

    fn run_ticks(&mut self) -> Result<()> {
        self.update_watcher();
        self.settle_checks()?;
        let started = Instant::now();
        let total = self.total.unwrap_or(u64::MAX);
        let mut done = 0;
        let mut awaits_mending = false;
        while done < total && !interrupted() {
            if let Some(build) = self.watcher.as_ref().and_then(Watcher::poll)
                && self.reload(build)?
            {
                awaits_mending = false;
            }
            let due = self.rate.map_or(total, |rate| total.min((started.elapsed().as_secs_f64() * rate) as u64));
            let before = self.driver.ticks();
            let ticks =
                due.saturating_sub(done).min(self.driver.simulation().stride()).min(self.outputs.due_in(before));
            if ticks == 0 || awaits_mending {
                std::thread::sleep(IDLE_SLEEP);
                self.settle_checks()?;
                continue;
            }
            match block_on(self.driver.run(ticks, &mut self.outputs)) {
                Ok(()) => done += ticks,
                // An expression that fails only at some tick can be mended like any other mistake.
                Err(error @ Error::Invalid(_)) if self.watcher.is_some() => {
                    self.bar.suspend(|| report_error(&error));
                    awaits_mending = true;
                    done += self.driver.ticks().saturating_sub(before);
                }
                Err(error) => return Err(error),
            }
            self.log_warnings();
            self.bar.set_position(done);
        }
        Ok(())
    }

    /// A checked run draws one frame even if no output needs it, so that the passes of `frame` are checked too.
    fn check_frame(&mut self) -> Result<()> {
        let simulation = self.driver.simulation();
        if simulation.is_debugging() {
            block_on(simulation.draw(self.screen))?;
        }
        Ok(())
    }

    /// Says whether the build is now running.
    fn reload(&mut self, build: Build) -> Result<bool> {
        self.settle_checks()?;
        match block_on(self.driver.propose(build.outcome)).and_then(|_| block_on(self.driver.accept())) {
            Ok(compiled) => {
                for warning in self.driver.simulation().pipeline().clone().warnings() {
                    self.log(warning);
                }
                self.log_warnings();
                let tick = self.driver.ticks();
                let milliseconds = build.noticed.elapsed().as_millis();
                let compiled = compiled.unwrap_or(0);
                self.log(format_args!("reloaded at tick {tick} in {milliseconds} ms; pipelines compiled: {compiled}"));
                self.update_watcher();
                Ok(true)
            }
            Err(error) => {
                self.gpu.health()?;
                self.bar.suspend(|| report_error(&error));
                self.log("the last good pipeline is still running");
                Ok(false)
            }
        }
    }

    fn settle_checks(&mut self) -> Result<()> {
        block_on(self.driver.simulation().settle_checks())
    }

    fn update_watcher(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.follow(self.driver.loader());
        }
    }

    /// Also shows what shaders have printed.
    fn log_warnings(&mut self) {
        for print in self.driver.simulation().take_prints() {
            self.log(print);
        }
        for warning in self.driver.take_warnings() {
            self.log(format_args!("warning: {warning}"));
        }
    }

    fn log(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| say(message));
    }
}
