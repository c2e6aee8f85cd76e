//! The simulation's thread: takes requests, applies reloads, runs the ticks that are due, and draws.

mod clock;
mod display;
mod files;
mod requests;
mod start;

use std::path::PathBuf;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use clock::Clock;
use display::Display;
pub use start::run;

use super::Options;
use super::link::{Back, Request, Run, Wishes};
use crate::driver::Observer;
use crate::runtime::{Prepared, block_on};
use crate::watch::Watcher;
use crate::{Driver, Error, Gpu, Result};

const FRAME: Duration = Duration::from_micros(16_667);
/// The longest that a request waits between frames.
const NAP: Duration = Duration::from_millis(2);
const MOST_NOTICES: usize = 6;
/// The time between the moments that can be rewound to.
const MARK_INTERVAL: Duration = Duration::from_secs(1);
/// Marks are spaced further, if need be, so that making them takes at most one part in this many of the time.
const MARK_SPACING: u32 = 25;

/// How the worker talks to the user: in the window, and on the terminal.
struct Messenger {
    back: Back,
    say: fn(&str),
}

impl Messenger {
    fn notice(&self, message: impl std::fmt::Display) {
        let message = message.to_string();
        (self.say)(&message);
        self.back.update(|status| {
            status.notices.push_back((Instant::now(), message));
            status.notices.drain(..status.notices.len().saturating_sub(MOST_NOTICES));
        });
    }

    /// Shows an error until it is mended or dismissed.
    fn problem(&self, error: &Error) {
        self.back.status.lock().faulted = false;
        let text = if matches!(error, Error::Invalid(_)) { error.to_string() } else { format!("error: {error}") };
        if self.back.status.lock().problem.as_ref() != Some(&text) {
            (self.say)(&text);
            self.back.update(|status| status.problem = Some(text));
        }
    }
}

struct Worker<'a> {
    options: Options,
    driver: Driver,
    observer: &'a mut dyn Observer,
    user: Messenger,
    gpu: Gpu,
    watcher: Watcher,
    wishes: Wishes,
    clock: Clock,
    display: Display,
    /// When the next moment to rewind to is marked.
    next_mark: Instant,
    paused: bool,
    /// Single steps that are asked for.
    steps: u64,
    last_snapshot: Option<PathBuf>,
    /// A preset that has been written to the file, and becomes the chosen one when that reloads.
    saved_preset: Option<String>,
}

impl Worker<'_> {
    fn run(mut self) -> Result<()> {
        self.observer.begin(&mut self.driver)?;
        self.show_new_pipeline();
        self.user.notice(format_args!("running on {}", self.gpu.info().name));
        loop {
            match self.run_frame() {
                Ok(true) => {}
                Ok(false) => return self.observer.end(&mut self.driver),
                Err(error) => self.recover(error)?,
            }
        }
    }

    fn show_new_pipeline(&mut self) {
        for warning in self.driver.simulation().pipeline().warnings() {
            self.user.notice(warning);
        }
        self.user.back.update(|status| status.problem = None);
        self.next_mark = Instant::now();
        self.publish();
    }

    /// Tells the interface how the run stands.
    fn publish(&mut self) {
        for warning in self.driver.take_warnings() {
            self.user.notice(warning);
        }
        let simulation = self.driver.simulation();
        let run = Run {
            pipeline: simulation.pipeline().clone(),
            values: simulation.values().into(),
            preset: simulation.preset(),
            disabled: simulation.disabled(),
            ticks: simulation.ticks(),
            seed: simulation.seed(),
            world: simulation.model().ui.world(simulation.env()),
        };
        self.user.back.update(|status| {
            if status.run.as_ref().is_none_or(|old| !old.pipeline.is(&run.pipeline)) {
                status.times.clear();
            }
            status.run = Some(run);
            status.paused = self.paused;
            status.moments = self.driver.marks();
            status.ticks_per_second = self.clock.ticks_per_second();
        });
    }

    /// One frame's worth of work. `false` means that it is time to stop.
    fn run_frame(&mut self) -> Result<bool> {
        let frame_end = Instant::now() + FRAME;
        if let Some(build) = self.watcher.poll() {
            self.propose(build.outcome)?;
        }
        self.mark_if_due()?;
        let ticked = self.run_due_ticks()?;
        if self.show(ticked)? || ticked {
            self.publish();
        }
        loop {
            match self.next_request(frame_end) {
                Ok(request) => self.handle(request)?,
                Err(RecvTimeoutError::Timeout) => {
                    return Ok(!(self.options.interrupted)() && self.options.ticks != Some(0));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(false),
            }
        }
    }

    /// Waits for a request until the frame is over. Flat out, it only looks for one.
    fn next_request(&self, frame_end: Instant) -> std::result::Result<Request, RecvTimeoutError> {
        let requests = &self.user.back.requests;
        let time_left = || frame_end.saturating_duration_since(Instant::now());
        if self.paused {
            return requests.recv_timeout(time_left());
        }
        // Windows rounds a channel's timeout up to 15.6 ms, but not a sleep, so frames are paced by short sleeps.
        loop {
            match requests.recv_timeout(Duration::ZERO) {
                Err(RecvTimeoutError::Timeout) if !self.clock.is_behind() && !time_left().is_zero() => {
                    std::thread::sleep(time_left().min(NAP));
                }
                outcome => return outcome,
            }
        }
    }

    fn mark_if_due(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.driver.marks().last().is_none_or(|&last| last < self.driver.ticks() && started >= self.next_mark) {
            self.driver.mark()?;
            self.next_mark = Instant::now() + MARK_INTERVAL.max(MARK_SPACING * started.elapsed());
        }
        Ok(())
    }

    /// Says whether any tick ran.
    fn run_due_ticks(&mut self) -> Result<bool> {
        let rate = self.options.rate.unwrap_or(self.driver.simulation().model().rate) * self.wishes.speed;
        // Ticks get at least as much time as drawing, where drawing is slow.
        let due = self.clock.due(if self.paused { 0.0 } else { rate }, FRAME.mul_f64(0.85).max(self.display.cost));
        let ticks = due.max(std::mem::take(&mut self.steps)).min(self.options.ticks.unwrap_or(u64::MAX));
        if ticks == 0 {
            block_on(self.driver.simulation().settle_checks())?;
            return Ok(false);
        }
        block_on(self.driver.repeat_pointer())?;
        let started = Instant::now();
        let before = self.driver.ticks();
        let outcome = self.run_ticks(ticks);
        let ran = if outcome.is_ok() { ticks } else { self.driver.ticks().saturating_sub(before) };
        self.options.ticks = self.options.ticks.map(|left| left.saturating_sub(ran));
        outcome?;
        self.clock.ran(ticks, started.elapsed());
        Ok(true)
    }

    fn run_ticks(&mut self, mut ticks: u64) -> Result<()> {
        if self.wants_tick_times() {
            self.time_tick()?;
            self.observer.observe(&mut self.driver)?;
            ticks -= 1;
        }
        block_on(self.driver.run(ticks, self.observer))?;
        block_on(self.driver.simulation().finish())
    }

    /// Applies a reload, unless it would lose state, in which case the user is asked first.
    fn propose(&mut self, build: Result<Prepared>) -> Result<()> {
        self.user.back.update(|status| status.threatened.clear());
        match block_on(self.driver.propose(build)) {
            Ok(losses) if losses.is_empty() => self.accept(),
            Ok(losses) => {
                (self.user.say)(&format!("this edit would lose state: {}", losses.join("; ")));
                self.user.back.update(|status| {
                    status.threatened = losses;
                    status.problem = None;
                });
                Ok(())
            }
            Err(error) => self.refuse_reload(&error),
        }
    }

    fn accept(&mut self) -> Result<()> {
        match block_on(self.driver.accept()) {
            Ok(Some(_)) => {}
            Ok(None) => return Ok(()),
            Err(error) => return self.refuse_reload(&error),
        }
        let simulation = self.driver.simulation();
        let is_loaded = |name: &mut String| simulation.model().presets.iter().any(|preset| preset.name == *name);
        if let Some(name) = self.saved_preset.take_if(is_loaded) {
            block_on(simulation.choose_preset(Some(name)))?;
        }
        self.user.back.update(|status| status.notices.retain(|(_, text)| !text.starts_with("warning")));
        self.user.notice(format_args!("reloaded at tick {}", self.driver.ticks()));
        self.watcher.follow(self.driver.loader());
        self.display.refresh();
        self.show_new_pipeline();
        Ok(())
    }

    /// Shows why a reload failed, unless the device is at fault.
    fn refuse_reload(&self, error: &Error) -> Result<()> {
        self.gpu.health()?;
        self.user.problem(error);
        Ok(())
    }

    /// Pauses and shows what went wrong. Only a device that cannot be replaced ends the run.
    fn recover(&mut self, error: Error) -> Result<()> {
        self.paused = true;
        if let Error::UntilReached { .. } = error {
            self.user.notice(format_args!("paused: {error}"));
            self.display.stale = true;
            self.publish();
            return Ok(());
        }
        if matches!(error, Error::Gpu(_)) {
            self.gpu = (self.options.open_gpu)().map_err(|_| Error::Gpu(error.to_string()))?;
            block_on(self.driver.move_to(&self.gpu))?;
            self.watcher = Watcher::start(self.gpu.clone(), self.driver.simulation().pipeline().loader().clone());
            self.user.notice(format_args!("back at tick {}, paused, on a new device", self.driver.ticks()));
        }
        if !matches!(error, Error::Check(_)) {
            self.display.broken = self.display.drawing;
        }
        self.display.drawing = false;
        self.display.stale = true;
        self.user.problem(&error);
        self.user.back.update(|status| status.faulted = true);
        self.watcher.follow(self.driver.loader());
        self.publish();
        std::thread::sleep(FRAME);
        Ok(())
    }
}
