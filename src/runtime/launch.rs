//! How a run begins, and who is told as it goes on. The window and headless runs share both.

use super::{Loader, Player, Prepared, Simulation, Snapshot};
use crate::error::Result;
use crate::gpu::Gpu;

pub struct Launch {
    pub loader: Loader,
    pub snapshot: Option<Snapshot>,
    pub player: Player,
    pub seed: u32,
    pub traced: bool,
    pub recorded: bool,
}

impl Launch {
    /// `prepared` comes from this launch's loader. Events that are due at once are played. A run that
    /// `rewinds` logs its inputs even if they are not being recorded.
    pub fn start(&mut self, gpu: &Gpu, prepared: Prepared, rewinds: bool) -> Result<Simulation> {
        self.player.check(&prepared.pipeline)?;
        let mut simulation = match &self.snapshot {
            Some(snapshot) => Simulation::resume(gpu, prepared, snapshot, self.traced)?,
            None => Simulation::start(gpu, prepared, self.seed, self.traced)?,
        };
        // What came before the snapshot is in it already.
        self.player.events.retain(|event| event.tick >= simulation.ticks());
        self.snapshot = None;
        if self.recorded || rewinds {
            simulation.begin_log();
        }
        self.player.advance(&mut simulation, 0)?;
        Ok(simulation)
    }
}

/// Takes reports and files from a run.
pub trait Observer: Send {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<()>;
    /// How many ticks may run after `tick` before it must be called.
    fn due_in(&self, tick: u64) -> u64;
    /// Called after any number of ticks up to [`Self::due_in`].
    fn observe(&mut self, simulation: &mut Simulation) -> Result<()>;
    fn end(&mut self, simulation: &mut Simulation) -> Result<()>;
}
