//! Rewinding. With a snapshot and the inputs since, any later moment can be played again.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Driver, Player};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::runtime::{Simulation, Snapshot};

const MOST_MARKS: usize = 120;
const MOST_BYTES: usize = crate::platform::HISTORY_BYTES;

/// A moment that the run can go back to.
#[derive(Clone, Debug)]
struct Mark {
    snapshot: Arc<Snapshot>,
    /// How many of the recorded inputs came before it.
    events: usize,
}

/// The latest marks, the oldest first.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    list: VecDeque<Mark>,
    /// The [`Simulation::log_serial`] of the recording that they belong to.
    log_serial: u64,
}

impl Marks {
    /// Drops the marks of a future that is being replaced.
    pub fn forget_after(&mut self, tick: u64) {
        self.list.retain(|mark| mark.snapshot.ticks() <= tick);
    }

    pub fn snapshots(&self) -> impl Iterator<Item = &Arc<Snapshot>> {
        self.list.iter().map(|mark| &mark.snapshot)
    }

    /// The same marks, for when their recording has been put back under this serial.
    pub fn for_log(self, log_serial: u64) -> Self {
        Self { log_serial, ..self }
    }

    fn push(&mut self, mark: Mark) {
        self.list.retain(|earlier| earlier.snapshot.ticks() < mark.snapshot.ticks());
        self.list.push_back(mark);
        while self.list.len() > MOST_MARKS || (self.list.len() > 1 && self.bytes() > MOST_BYTES) {
            self.list.pop_front();
        }
    }

    fn bytes(&self) -> usize {
        self.snapshots().map(|snapshot| snapshot.bytes()).sum()
    }
}

impl Driver {
    /// As [`Self::mark`], but it never blocks.
    pub async fn mark_async(&mut self) -> Result<()> {
        if self.simulation.log().is_none() {
            self.simulation.begin_log();
        }
        self.forget_marks_of_earlier_runs();
        let snapshot = Arc::new(self.simulation.snapshot_async().await?);
        let Some(log) = self.simulation.log_mut() else { return Ok(()) };
        self.marks.push(Mark { snapshot, events: log.events.len() });
        if !self.keeps_recording {
            let unneeded = self.marks.list[0].events;
            log.events.drain(..unneeded);
            for mark in &mut self.marks.list {
                mark.events -= unneeded;
            }
        }
        Ok(())
    }

    /// The ticks that can be rewound to, in order. A reset forgets them.
    pub fn marks(&self) -> Vec<u64> {
        if self.marks.log_serial != self.simulation.log_serial() {
            return Vec::new();
        }
        self.marks.list.iter().map(|mark| mark.snapshot.ticks()).collect()
    }

    /// As [`Self::rewind`], but it never blocks.
    pub async fn rewind_async(&mut self, tick: u64) -> Result<Vec<String>> {
        self.forget_marks_of_earlier_runs();
        let Some(mark) = self.marks.list.iter().find(|mark| mark.snapshot.ticks() == tick) else {
            return Err(Error::Input(format!("there is no mark at tick {tick} to rewind to")));
        };
        let losses = self.simulation.restore_async(&mark.snapshot).await?;
        self.replay_from(mark.events);
        Ok(losses)
    }

    /// After the device has been lost, goes on with another from the latest mark; with none, from the start.
    pub(crate) async fn move_to(&mut self, gpu: &Gpu) -> Result<()> {
        self.forget_marks_of_earlier_runs();
        self.proposed = None;
        let mut loader = self.simulation.loader();
        let mut revived = match self.marks.list.back() {
            Some(mark) => {
                mark.snapshot.configure(&mut loader);
                Simulation::resume(gpu, loader.load()?.prepare(gpu).await?, &mark.snapshot, false).await?
            }
            None => Simulation::start(gpu, loader.load()?.prepare(gpu).await?, self.simulation.seed(), false).await?,
        };
        revived.take_over(&mut self.simulation);
        // Dropping the old one could wait for its device.
        std::mem::forget(std::mem::replace(&mut self.simulation, revived));
        self.replay_from(self.marks.list.back().map_or(0, |mark| mark.events));
        Ok(())
    }

    pub(super) fn forget_marks_of_earlier_runs(&mut self) {
        if self.marks.log_serial != self.simulation.log_serial() {
            self.marks = Marks { list: VecDeque::new(), log_serial: self.simulation.log_serial() };
        }
    }

    /// Cuts the recording after its first `events` inputs, and queues the rest to be played again.
    fn replay_from(&mut self, events: usize) {
        let Some(log) = self.simulation.log_mut() else { return };
        // Going forward again, some of those inputs are in the queue.
        log.events.extend(self.player.stop());
        self.player = Player::new(log.events.split_off(events.min(log.events.len())));
    }
}
