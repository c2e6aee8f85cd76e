//! Going back to the tick on which a check failed.
//!
//! The GPU runs ahead of the checks, so a failure is seen some ticks late. A copy of the state is therefore kept on the
//! GPU, and after a failure the ticks from that copy to the failure are run again. Where a copy would cost too much,
//! each tick is tested before the next is submitted.

use super::Simulation;
use crate::error::Result;
use crate::gpu::Engine;
use crate::graph::flow;
use crate::ids::IdVec;
use crate::model::{LoopId, ResourceId};
use crate::plan::{LoopCount, Place};
use crate::syntax::pipeline::Stage;

/// For fewer ticks than this, waiting after each is cheaper than copying the state.
pub const FEWEST_TICKS_AHEAD: u64 = 4;
/// The copy is renewed after this many submissions, which bounds the time that going back takes.
const SUBMISSIONS_PER_COPY: u32 = 256;
/// A larger state is not copied. Its ticks are slow enough that waiting after each costs little.
const MOST_BYTES: u64 = 2 << 30;

#[derive(Default)]
pub(super) enum Checkpoint {
    #[default]
    NotMade,
    /// The state is too large, or there was no memory for a copy.
    Unavailable,
    Made(Box<StateCopy>),
}

pub(super) struct StateCopy {
    /// Holds the copies, each at the front side of its resource's slot.
    engine: Engine,
    /// The part of the state that ticks write.
    resources: Vec<ResourceId>,
    /// `None` once something other than a tick has changed the run.
    position: Option<Position>,
}

/// Where the run stood when it was copied.
struct Position {
    tick: u64,
    loop_counts: IdVec<LoopId, LoopCount>,
    serials: [u32; 4],
    submissions_since: u32,
}

impl Checkpoint {
    /// Must be called when anything but a tick changes the run, since only ticks are run again.
    pub fn invalidate(&mut self) {
        if let Self::Made(copy) = self {
            copy.position = None;
        }
    }

    fn position(&mut self) -> Option<&mut Position> {
        match self {
            Self::Made(copy) => copy.position.as_mut(),
            _ => None,
        }
    }
}

impl Simulation {
    /// Says whether the next submission may run before earlier ticks have been tested, and if so makes sure that
    /// there is a checkpoint to go back to. `ticks_left` are wanted in all.
    pub(super) async fn prepare_to_run_ahead(&mut self, ticks_left: u64) -> Result<bool> {
        if self.model().tests().next().is_none() {
            return Ok(true);
        }
        if let Some(position) = self.checkpoint.position()
            && position.submissions_since < SUBMISSIONS_PER_COPY
        {
            position.submissions_since += 1;
            return Ok(true);
        }
        self.settle_checks().await?;
        // A copy also serves to find the pass that breaks a check, so one is made whenever that is seldom.
        let is_seldom = self.checkpoint.position().is_some() || !self.has_ticked;
        if ticks_left < FEWEST_TICKS_AHEAD && !is_seldom && !self.is_debugging() {
            return Ok(false);
        }
        self.checkpoint = match self.take_checkpoint().await {
            Ok(checkpoint) => checkpoint,
            Err(error) if self.engine.gpu.health().is_err() => return Err(error),
            Err(_) => Checkpoint::Unavailable,
        };
        Ok(self.checkpoint.position().is_some())
    }

    async fn take_checkpoint(&mut self) -> Result<Checkpoint> {
        let mut copy = match std::mem::take(&mut self.checkpoint) {
            Checkpoint::Unavailable => return Ok(Checkpoint::Unavailable),
            Checkpoint::Made(copy) => copy,
            Checkpoint::NotMade => {
                let resources = self.written_by_ticks();
                let bytes = resources.iter().map(|&id| self.model().resources[id].bytes(self.env.shapes[id]));
                if bytes.sum::<u64>() > MOST_BYTES {
                    return Ok(Checkpoint::Unavailable);
                }
                let kernels = self.engine.kernels().clone();
                let engine = Engine::new(&self.engine.gpu, self.model(), self.pipeline.plan(), &self.env, kernels)?;
                Box::new(StateCopy { engine, resources, position: None })
            }
        };
        let pairs = self.live_and_copied_places(&copy);
        copy.engine.copy_from(&mut self.engine, &pairs).await?;
        copy.position = Some(Position {
            tick: self.env.tick,
            loop_counts: self.recorder.counts.clone(),
            serials: self.recorder.serials,
            submissions_since: 0,
        });
        Ok(Checkpoint::Made(copy))
    }

    /// Takes the run back to when `tick` ticks had run. With no checkpoint, it stays where it is.
    pub(super) async fn go_back_to(&mut self, tick: u64) -> Result<()> {
        let Checkpoint::Made(copy) = &self.checkpoint else { return Ok(()) };
        let pairs: Vec<_> =
            self.live_and_copied_places(copy).into_iter().map(|[live, copied]| [copied, live]).collect();
        let Checkpoint::Made(copy) = &mut self.checkpoint else { return Ok(()) };
        let Some(position) = copy.position.take() else { return Ok(()) };
        self.engine.copy_from(&mut copy.engine, &pairs).await?;
        self.env.tick = position.tick;
        self.recorder.counts = position.loop_counts;
        self.recorder.serials = position.serials;
        // The caches describe a later state.
        self.recorder.caches_are_stale = true;
        while self.env.tick < tick {
            // It is boxed because running a batch may settle the checks, which leads back here.
            Box::pin(self.run_batch((tick - self.env.tick).min(self.engine.batch().into()))).await?;
            self.checks.skip_untested();
        }
        Ok(())
    }

    /// A simulation of its own, as this one was when `tick` ticks had run. `None` if no checkpoint is that old.
    pub(super) async fn copy_at(&mut self, tick: u64) -> Result<Option<Self>> {
        let Some(&mut Position { tick: copied_at, .. }) = self.checkpoint.position() else { return Ok(None) };
        if copied_at > tick {
            return Ok(None);
        }
        let mut twin = self.duplicate().await?;
        let Checkpoint::Made(copy) = &mut self.checkpoint else { return Ok(None) };
        let pairs: Vec<_> = twin.live_and_copied_places(copy).into_iter().map(|[own, copied]| [copied, own]).collect();
        twin.engine.copy_from(&mut copy.engine, &pairs).await?;
        twin.env.tick = copied_at;
        while twin.env.tick < tick {
            twin.run_batch((tick - twin.env.tick).min(twin.engine.batch().into())).await?;
            twin.checks.skip_untested();
        }
        Ok(Some(twin))
    }

    fn written_by_ticks(&self) -> Vec<ResourceId> {
        let mut is_written: IdVec<ResourceId, _> = vec![false; self.model().resources.len()].into();
        for (_, access) in flow::touches(self.model(), self.model().stage(Stage::Tick)) {
            is_written[access.resource] |= access.writes;
        }
        self.pipeline.plan().state.iter().copied().filter(|&id| is_written[id]).collect()
    }

    fn live_and_copied_places(&self, copy: &StateCopy) -> Vec<[Place; 2]> {
        let mut pairs = vec![[Place::Control, Place::Control]];
        for &id in &copy.resources {
            let copied = Place::Slot(self.pipeline.plan().slot_of[id], Default::default(), Default::default());
            pairs.push([self.place(id, 0), copied]);
        }
        pairs
    }
}
