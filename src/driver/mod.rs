//! Drives a simulation for a front end: plays its script, records it, rewinds it and reloads it.
//!
//! The command line and the viewer decide when things happen. What happens is decided here, so that a run means the
//! same in both.

mod brush;
mod history;
mod launch;
mod player;
mod reload;
mod rewind;
mod script;
mod shapes;
mod user;

pub(crate) use brush::BrushAction;
pub(crate) use history::Change;
use history::History;
pub use launch::Launch;
use player::Player;
use rewind::Marks;
pub use script::Script;
use user::PhysicalInput;

use crate::error::Result;
use crate::runtime::{PassTime, Prepared, Simulation, allow_until};

/// A [`Simulation`] with its script, its recording and the moments that it can be rewound to. [`Launch`] makes one.
#[derive(Debug)]
pub struct Driver {
    simulation: Simulation,
    player: Player,
    marks: Marks,
    history: History,
    physical_input: PhysicalInput,
    /// Whether the whole recording is wanted, and not only the part that rewinding needs.
    keeps_recording: bool,
    /// A reload that waits for the user's consent.
    proposed: Option<Prepared>,
    warnings: Vec<String>,
}

/// Takes reports and files from a run.
pub(crate) trait Observer: Send {
    fn begin(&mut self, driver: &mut Driver) -> Result<()>;
    /// How many ticks may run after `tick` before it must be called.
    fn due_in(&self, tick: u64) -> u64;
    /// Called after any number of ticks up to [`Self::due_in`]. If anything is due, it settles the checks first.
    fn observe(&mut self, driver: &mut Driver) -> Result<()>;
    fn end(&mut self, driver: &mut Driver) -> Result<()>;
}

impl Driver {
    /// The simulation. Inputs that are given to it are recorded too.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// The number of ticks run so far.
    pub fn ticks(&self) -> u64 {
        self.simulation.ticks()
    }

    /// As [`Self::step`], but it never blocks.
    pub async fn step_async(&mut self, ticks: u32) -> Result<()> {
        allow_until(self.advance(ticks.into()).await)?;
        allow_until(self.simulation.settle_checks().await)
    }

    /// The inputs since the run began or was last reset, if it was launched with [`Launch::record`].
    pub fn recording(&self) -> Option<Script> {
        let log = if self.keeps_recording { self.simulation.log() } else { None };
        log.map(|log| Script::recorded(log, self.ticks()))
    }

    /// What was doubtful about the launch, and what state has been lost, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.extend(self.simulation.take_warnings());
        warnings
    }

    /// Runs `ticks` ticks, and stops for `observer` whenever it is due. The last ticks may still be untested.
    pub(crate) async fn run(&mut self, ticks: u64, observer: &mut dyn Observer) -> Result<()> {
        let mut left = ticks;
        while left > 0 {
            let ticks = left.min(observer.due_in(self.ticks()));
            self.advance(ticks).await?;
            observer.observe(self)?;
            left -= ticks;
        }
        Ok(())
    }

    /// Runs one tick, and returns the GPU time of each of its passes.
    pub(crate) async fn timed_tick(&mut self) -> Result<Vec<PassTime>> {
        self.marks.forget_after(self.ticks());
        self.play_due_events().await?;
        self.simulation.settle_checks().await?;
        let times = self.simulation.timed_ticks(1).await?.concat();
        self.play_due_events().await?;
        Ok(times)
    }

    /// Runs `ticks` ticks with the events that fall among them. The last ticks may still be untested.
    pub(crate) async fn advance(&mut self, ticks: u64) -> Result<()> {
        if ticks > 0 {
            self.marks.forget_after(self.ticks());
        }
        let mut left = ticks;
        loop {
            self.play_due_events().await?;
            let ticks = self.player.next_tick().map_or(left, |next| left.min(next - self.ticks()));
            if ticks == 0 {
                return Ok(());
            }
            self.simulation.advance(ticks).await?;
            left -= ticks;
        }
    }

    async fn play_due_events(&mut self) -> Result<()> {
        while self.player.next_tick().is_some_and(|next| next <= self.ticks()) {
            // If a check failed in an earlier tick, the run ends there and the event stays in its future.
            self.simulation.settle_checks().await?;
            if let Some(event) = self.player.pop() {
                self.simulation.apply(event).await?;
            }
        }
        Ok(())
    }
}
