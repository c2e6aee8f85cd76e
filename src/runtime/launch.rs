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
    /// Starts as `script` says, or continues from `snapshot`. `loader` and `seed` win over both.
    ///
    /// It also returns warnings about how those fit together.
    pub fn new(
        mut loader: Loader,
        snapshot: Option<Snapshot>,
        mut player: Player,
        seed: Option<u32>,
    ) -> (Self, Vec<String>) {
        let mut warnings = Vec::new();
        let from = player.script.from;
        if snapshot.as_ref().map_or(0, Snapshot::ticks) < from {
            warnings.push(format!(
                "the script began at a snapshot of tick {from}; give that with --load, or the run may differ"
            ));
        }
        if let (Some(end), Some(last)) = (player.script.ticks, player.events.back())
            && last.tick > end
        {
            warnings.push(format!("the script ends at tick {end}, before its event at tick {}", last.tick));
        }
        if let Some(snapshot) = &snapshot {
            snapshot.configure(&mut loader);
            warnings.extend(snapshot.hidden_files(&loader));
            warnings.extend(player.skip_to(snapshot));
        }
        player.configure(&mut loader);
        let seed = seed.or(player.script.seed).unwrap_or(0);
        (Self { loader, snapshot, player, seed, traced: false, recorded: false }, warnings)
    }

    /// `prepared` comes from this launch's loader. Events that are due at once are played. A run that
    /// `rewinds` logs its inputs even if they are not being recorded.
    pub fn start(&mut self, gpu: &Gpu, prepared: Prepared, rewinds: bool) -> Result<Simulation> {
        self.player.check(&prepared.pipeline)?;
        let mut simulation = match &self.snapshot {
            Some(snapshot) => Simulation::resume(gpu, prepared, snapshot, self.traced)?,
            None => Simulation::start(gpu, prepared, self.seed, self.traced)?,
        };
        self.snapshot = None;
        if self.recorded || rewinds {
            simulation.begin_log();
        }
        if !simulation.has_failed() {
            self.player.play_due_events(&mut simulation)?;
        }
        Ok(simulation)
    }
}

/// Takes reports and files from a run.
pub trait Observer: Send {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<()>;
    /// How many ticks may run after `tick` before it must be called.
    fn due_in(&self, tick: u64) -> u64;
    /// Called after any number of ticks up to [`Self::due_in`]. If anything is due, it settles the checks first.
    fn observe(&mut self, simulation: &mut Simulation) -> Result<()>;
    fn end(&mut self, simulation: &mut Simulation) -> Result<()>;
}
