//! A bounded ring of snapshots. With the log of inputs, any moment after one of them can be played again.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::gpu::Gpu;
use crate::runtime::{Player, Simulation, Snapshot};

const MOST_MOMENTS: usize = 120;
const MOST_BYTES: usize = 1 << 30;
const INTERVAL: Duration = Duration::from_secs(1);
/// Snapshots are spaced to take no more than one part in this many of the time.
const RESTRAINT: u32 = 25;

struct Moment {
    snapshot: Snapshot,
    /// How many of the log's events came before it.
    events: usize,
}

#[derive(Default)]
pub struct Ring {
    moments: VecDeque<Moment>,
    /// `None` means at once.
    next: Option<Instant>,
    /// The run that the moments are from.
    run: u64,
}

impl Ring {
    pub fn ticks(&self) -> Vec<u64> {
        self.moments.iter().map(|moment| moment.snapshot.ticks()).collect()
    }

    pub fn take_soon(&mut self) {
        self.next = None;
    }

    pub fn is_due(&self, simulation: &Simulation) -> bool {
        let has_moved_on = self.moments.back().is_none_or(|last| last.snapshot.ticks() < simulation.ticks());
        self.run != simulation.restarts() || (has_moved_on && self.next.is_none_or(|next| Instant::now() >= next))
    }

    /// Unless the whole log is wanted, it keeps only what came after the oldest moment.
    pub fn take(&mut self, simulation: &mut Simulation, keeps_whole_log: bool) -> Result<()> {
        if std::mem::replace(&mut self.run, simulation.restarts()) != self.run {
            self.moments.clear();
        }
        let (started, snapshot) = (Instant::now(), simulation.snapshot()?);
        self.next = Some(Instant::now() + INTERVAL.max(RESTRAINT * started.elapsed()));
        self.moments.push_back(Moment { snapshot, events: simulation.log().map_or(0, |log| log.events.len()) });
        let bytes = |moments: &VecDeque<Moment>| moments.iter().map(|moment| moment.snapshot.bytes()).sum::<usize>();
        while self.moments.len() > MOST_MOMENTS || (self.moments.len() > 1 && bytes(&self.moments) > MOST_BYTES) {
            self.moments.pop_front();
        }
        if let Some(log) = simulation.log().filter(|_| !keeps_whole_log) {
            let stale = log.events.drain(..self.moments[0].events).len();
            self.moments.iter_mut().for_each(|moment| moment.events -= stale);
        }
        Ok(())
    }

    /// Drops the moments of a future that is being replaced.
    pub fn forget_after(&mut self, tick: u64) {
        self.moments.retain(|moment| moment.snapshot.ticks() <= tick);
    }

    /// Goes back, or forward again. The inputs that came after that moment are queued to play again.
    pub fn rewind(&self, index: usize, simulation: &mut Simulation, player: &mut Player) -> Result<Vec<String>> {
        let Some(moment) = self.moments.get(index).filter(|_| self.run == simulation.restarts()) else {
            return Ok(Vec::new());
        };
        let losses = simulation.restore(&moment.snapshot)?;
        requeue(moment, simulation, player);
        Ok(losses)
    }

    /// The latest moment on another device; with none, the start.
    pub fn revive(&self, gpu: &Gpu, old: &mut Simulation, player: &mut Player) -> Result<Simulation> {
        let (mut loader, latest) = (old.loader(), self.moments.back().filter(|_| self.run == old.restarts()));
        latest.inspect(|moment| moment.snapshot.configure(&mut loader));
        let prepared = loader.load()?.prepare(gpu)?;
        let mut new = match latest {
            Some(moment) => Simulation::resume(gpu, prepared, &moment.snapshot, false)?,
            None => Simulation::start(gpu, prepared, old.env().seed, false)?,
        };
        new.take_over(old);
        latest.inspect(|moment| requeue(moment, &mut new, player));
        Ok(new)
    }
}

fn requeue(moment: &Moment, simulation: &mut Simulation, player: &mut Player) {
    if let Some(log) = simulation.log() {
        log.events.extend(player.events.drain(..));
        player.events = log.events.split_off(moment.events.min(log.events.len())).into();
    }
}
