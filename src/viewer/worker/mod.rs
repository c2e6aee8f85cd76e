//! The simulation's thread: takes requests, applies reloads, runs the ticks that are due, and draws.

mod clock;
mod display;
mod files;
mod requests;
mod rewind;
#[cfg(test)]
mod split_tests;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use clock::Clock;
use display::Display;
use rewind::Ring;

use super::Options;
use super::link::{Back, Request, Run, Wishes};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::runtime::{Observer, Prepared, Simulation};
use crate::watch::Watcher;

const FRAME: Duration = Duration::from_micros(16_667);
/// The longest that a request waits between frames.
const NAP: Duration = Duration::from_millis(2);
const MOST_NOTICES: usize = 6;

struct Worker<'a> {
    options: Options,
    observer: &'a mut dyn Observer,
    back: Back,
    gpu: Gpu,
    watcher: Watcher,
    wishes: Wishes,
    clock: Clock,
    display: Display,
    ring: Ring,
    paused: bool,
    /// Single steps that are asked for.
    steps: u64,
    /// A reload that would lose state, until the user decides.
    waiting: Option<Prepared>,
    last_snapshot: Option<PathBuf>,
    /// A preset that has been written to the file, and becomes the chosen one when that reloads.
    saved_preset: Option<String>,
    /// The buttons and keys that are really down. A snapshot or a script may have others.
    buttons: u32,
    keys_down: HashSet<String>,
}

pub fn run(mut options: Options, gpu: Gpu, back: Back, observer: &mut dyn Observer) -> Result<()> {
    let first = options.launch.loader.load_and_remember().and_then(|pipeline| pipeline.prepare(&gpu));
    // A mistake in the arguments has no place in a file, so no edit could mend it.
    if let Err(error) = &first
        && !matches!(error, Error::Invalid(all) if all.iter().any(|it| !it.spans.is_empty() && it.severity == crate::Severity::Error))
    {
        return first.map(drop);
    }
    let watcher = Watcher::start(gpu.clone(), options.launch.loader.clone());
    let mut worker = Worker {
        last_snapshot: options.snapshot_file.take(),
        options,
        observer,
        back,
        gpu,
        watcher,
        wishes: Wishes::default(),
        clock: Clock::default(),
        display: Display::default(),
        ring: Ring::default(),
        paused: false,
        steps: 0,
        waiting: None,
        saved_preset: None,
        buttons: 0,
        keys_down: HashSet::new(),
    };
    let Some(mut simulation) = worker.start(first)? else { return Ok(()) };
    loop {
        match worker.turn(&mut simulation) {
            Ok(true) => {}
            Ok(false) => return worker.observer.end(&mut simulation),
            Err(error) => worker.recover(&mut simulation, error)?,
        }
    }
}

impl Worker<'_> {
    fn notice(&self, message: impl std::fmt::Display) {
        let message = message.to_string();
        (self.options.say)(&message);
        self.back.update(|status| {
            status.notices.push_back((Instant::now(), message));
            status.notices.drain(..status.notices.len().saturating_sub(MOST_NOTICES));
        });
    }

    fn problem(&mut self, error: &Error) {
        self.back.status.lock().faulted = false;
        let text = if matches!(error, Error::Invalid(_)) { error.to_string() } else { format!("error: {error}") };
        if self.back.status.lock().problem.as_ref() != Some(&text) {
            (self.options.say)(&text);
            self.back.update(|status| status.problem = Some(text));
        }
    }

    /// Waits for good files; `None` if the window is closed first.
    fn start(&mut self, first: Result<Prepared>) -> Result<Option<Simulation>> {
        let mut outcome = Some(first);
        loop {
            match outcome {
                Some(Ok(prepared)) => {
                    let is_scripted = !self.options.launch.player.events.is_empty();
                    let mut simulation = self.options.launch.start(&self.gpu, prepared, true)?;
                    if self.last_snapshot.is_some() && !is_scripted {
                        self.release_inputs(&mut simulation)?;
                    }
                    self.observer.begin(&mut simulation)?;
                    self.settle(&mut simulation);
                    self.notice(format_args!("running on {}", self.gpu.adapter.get_info().name));
                    return Ok(Some(simulation));
                }
                Some(Err(error)) => self.gpu.health().map(|()| self.problem(&error))?,
                None => {}
            }
            match self.back.requests.recv_timeout(FRAME) {
                Ok(request) => self.handle_without_simulation(request),
                Err(RecvTimeoutError::Timeout) if !(self.options.interrupted)() => {}
                Err(_) => return Ok(None),
            }
            outcome = self.watcher.poll().map(|build| build.outcome);
        }
    }

    /// After anything that put a good pipeline in place.
    fn settle(&mut self, simulation: &mut Simulation) {
        simulation.pipeline().warnings().iter().for_each(|warning| self.notice(warning));
        self.back.update(|status| status.problem = None);
        self.ring.take_soon();
        self.publish(simulation);
    }

    fn publish(&mut self, simulation: &mut Simulation) {
        simulation.take_losses().iter().for_each(|loss| self.notice(format_args!("state was lost: {loss}")));
        let run = Run {
            pipeline: simulation.pipeline().clone(),
            values: simulation.values().into(),
            preset: simulation.preset(),
            disabled: simulation.disabled(),
            ticks: simulation.ticks(),
            seed: simulation.env().seed,
            world: simulation.model().ui.world(simulation.env()),
        };
        self.back.update(|status| {
            if status.run.as_ref().is_none_or(|old| !old.pipeline.is(&run.pipeline)) {
                status.times.clear();
            }
            (status.run, status.paused, status.moments) = (Some(run), self.paused, self.ring.ticks());
            status.ticks_per_second = self.clock.ticks_per_second();
        });
    }

    /// One frame's worth of work. `false` means that it is time to stop.
    fn turn(&mut self, simulation: &mut Simulation) -> Result<bool> {
        let deadline = Instant::now() + FRAME;
        if let Some(build) = self.watcher.poll() {
            match build.outcome.and_then(|prepared| simulation.refresh(prepared)) {
                Ok(prepared) => self.offer(simulation, prepared)?,
                Err(error) => {
                    self.answer(simulation, false)?;
                    self.gpu.health().map(|()| self.problem(&error))?;
                }
            }
        }
        if self.ring.is_due(simulation) {
            self.ring.take(simulation, self.options.launch.recorded)?;
        }
        let ticked = self.tick(simulation)?;
        if self.show(simulation, ticked)? || ticked {
            self.publish(simulation);
        }
        loop {
            match self.next_request(deadline) {
                Ok(request) => self.handle(simulation, request)?,
                Err(RecvTimeoutError::Timeout) => {
                    return Ok(!(self.options.interrupted)() && self.options.ticks != Some(0));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(false),
            }
        }
    }

    /// Waits for a request until the frame is over. Flat out, it only looks for one.
    fn next_request(&self, frame_end: Instant) -> std::result::Result<Request, RecvTimeoutError> {
        let time_left = || frame_end.saturating_duration_since(Instant::now());
        if self.paused {
            return self.back.requests.recv_timeout(time_left());
        }
        // Windows rounds a channel's timeout up to 15.6 ms, but not a sleep, so frames are paced by short sleeps.
        loop {
            match self.back.requests.recv_timeout(Duration::ZERO) {
                Err(RecvTimeoutError::Timeout) if !self.clock.is_behind() && !time_left().is_zero() => {
                    std::thread::sleep(time_left().min(NAP));
                }
                outcome => return outcome,
            }
        }
    }

    /// Says whether any tick ran.
    fn tick(&mut self, simulation: &mut Simulation) -> Result<bool> {
        let rate = self.options.rate.unwrap_or(simulation.model().rate) * self.wishes.speed;
        // Ticks get at least as much time as drawing, where drawing is slow.
        let due = self.clock.due(if self.paused { 0.0 } else { rate }, FRAME.mul_f64(0.85).max(self.display.cost));
        let total = due.max(std::mem::take(&mut self.steps)).min(self.options.ticks.unwrap_or(u64::MAX));
        if total == 0 {
            return simulation.settle_checks().map(|()| false);
        }
        self.ring.forget_after(simulation.ticks());
        // Holding a button still keeps painting.
        if self.buttons != 0 && self.options.launch.player.events.is_empty() {
            simulation.pointer(simulation.env().input.pointer, self.buttons)?;
        }
        let started = Instant::now();
        let mut left = total;
        while left > 0 {
            let mut ticks = left.min(self.observer.due_in(simulation.ticks()));
            if self.wants_times(simulation) {
                self.options.launch.player.play_due_events(simulation)?;
                simulation.settle_checks()?;
                self.time_tick(simulation)?;
                simulation.settle_checks()?;
                self.options.launch.player.play_due_events(simulation)?;
                ticks = 1;
            } else {
                self.options.launch.player.advance(simulation, ticks)?;
            }
            left -= ticks;
            self.options.ticks = self.options.ticks.map(|left| left - ticks);
            self.observer.observe(simulation)?;
        }
        simulation.engine().finish()?;
        self.clock.ran(total, started.elapsed());
        simulation.settle_checks().map(|()| true)
    }

    /// Applies a reload, unless it would lose state, in which case the user is asked first.
    fn offer(&mut self, simulation: &mut Simulation, prepared: Prepared) -> Result<()> {
        let losses = simulation.losses_to(&prepared.pipeline);
        self.waiting = Some(prepared);
        if losses.is_empty() {
            return self.answer(simulation, true);
        }
        (self.options.say)(&format!("this edit would lose state: {}", losses.join("; ")));
        self.back.update(|status| (status.threatened, status.problem) = (losses, None));
        Ok(())
    }

    fn answer(&mut self, simulation: &mut Simulation, apply: bool) -> Result<()> {
        self.back.update(|status| status.threatened.clear());
        let Some(prepared) = self.waiting.take().filter(|_| apply) else { return Ok(()) };
        match simulation.refresh(prepared).and_then(|prepared| simulation.adopt(prepared)) {
            Ok(()) => {
                let saved = |name: &mut String| simulation.model().presets.iter().any(|it| it.name == *name);
                if let Some(name) = self.saved_preset.take_if(saved) {
                    simulation.choose_preset(Some(name))?;
                }
                self.back.update(|status| status.notices.retain(|(_, text)| !text.starts_with("warning")));
                self.notice(format_args!("reloaded at tick {}", simulation.ticks()));
                self.watcher.follow(simulation.loader());
                self.display.refresh();
                self.settle(simulation);
            }
            Err(error) => self.gpu.health().map(|()| self.problem(&error))?,
        }
        Ok(())
    }

    /// Pauses and shows what went wrong. Only a device that cannot be replaced ends the run.
    fn recover(&mut self, simulation: &mut Simulation, error: Error) -> Result<()> {
        self.paused = true;
        match &error {
            Error::Check(_) => {}
            Error::Gpu(_) => {
                self.gpu = (self.options.open_gpu)().map_err(|_| Error::Gpu(error.to_string()))?;
                let revived = self.ring.revive(&self.gpu, simulation, &mut self.options.launch.player)?;
                // Dropping the old one could wait for its device.
                std::mem::forget(std::mem::replace(simulation, revived));
                let sources = simulation.pipeline().loader().clone();
                self.watcher = Watcher::start(self.gpu.clone(), sources);
                (self.waiting, self.display.broken) = (None, self.display.drawing);
                self.notice(format_args!("back at tick {}, paused, on a new device", simulation.ticks()));
            }
            _ => self.display.broken = self.display.drawing,
        }
        (self.display.drawing, self.display.stale) = (false, true);
        self.problem(&error);
        self.back.update(|status| status.faulted = true);
        self.watcher.follow(simulation.loader());
        self.publish(simulation);
        std::thread::sleep(FRAME);
        Ok(())
    }
}
