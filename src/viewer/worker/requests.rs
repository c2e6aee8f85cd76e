//! What the simulation's thread does for each request.

use std::path::PathBuf;

use super::Worker;
use super::files::{fresh_name, newest_snapshot, origin};
use crate::data::{encode_rgba, write_atomically};
use crate::runtime::block_on;
use crate::syntax::script::Event;
use crate::viewer::link::Request;
use crate::{Error, Result, Snapshot};

impl Worker<'_> {
    /// A request that cannot be met is only a notice, unless the device is at fault.
    pub(super) fn handle(&mut self, request: Request) -> Result<()> {
        let is_sample = matches!(request, Request::Input(Event::Pointer { .. }) | Request::Wishes(_));
        // Going on from a failed check or a fault dismisses it. A mistake in the files stays until it is mended.
        if matches!(request, Request::TogglePause | Request::Reset { .. } | Request::Rewind { .. })
            && std::mem::take(&mut self.user.back.status.lock().faulted)
        {
            self.user.back.update(|status| status.problem = None);
        }
        let outcome = self.carry_out(request);
        self.display.stale = true;
        if !is_sample {
            self.watcher.follow(self.driver.loader());
            self.display.refresh();
            self.publish();
        }
        self.user.back.status.lock().handled += 1;
        match outcome {
            Err(error @ (Error::Input(_) | Error::Io { .. } | Error::Invalid(_))) => {
                self.gpu.health()?;
                self.user.notice(error);
                Ok(())
            }
            other => other,
        }
    }

    fn carry_out(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Input(event) => block_on(self.driver.user_input(event))?,
            Request::Preset(preset) => block_on(self.driver.choose_preset(preset))?,
            Request::Reset { seed } => block_on(self.driver.reset(seed))?,
            Request::SavePreset { name, replace } => {
                self.driver.simulation().save_preset(&name, replace)?;
                self.user.notice(format_args!("saved the preset \"{name}\""));
                self.saved_preset = Some(name);
            }
            Request::TogglePause => {
                self.paused = !self.paused;
                let state = if self.paused { "paused" } else { "running" };
                self.user.notice(format_args!("{state} at tick {}", self.driver.ticks()));
            }
            Request::Step => {
                self.paused = true;
                self.steps += 1;
            }
            Request::Rewind { tick } => {
                self.paused = true;
                for loss in self.driver.rewind(tick)? {
                    self.user.notice(loss);
                }
                (self.user.say)(&format!("rewound to tick {tick}"));
            }
            Request::Reload { apply } => {
                self.user.back.update(|status| status.threatened.clear());
                if apply {
                    self.accept()?;
                } else {
                    self.driver.decline();
                }
            }
            Request::Screenshot => self.save_screenshot()?,
            Request::SaveSnapshot => self.save_snapshot()?,
            Request::LoadSnapshot(path) => self.load_snapshot(path)?,
            Request::Wishes(wishes) => {
                if wishes.inspection != self.wishes.inspection || wishes.timed != self.wishes.timed {
                    self.display.refresh();
                }
                self.wishes = wishes;
            }
        }
        Ok(())
    }

    fn save_screenshot(&mut self) -> Result<()> {
        let simulation = self.driver.simulation();
        let path = fresh_name(simulation, "png");
        let size = self.wishes.screen;
        let bytes = encode_rgba(&simulation.screenshot(size)?, size).map_err(Error::Input)?;
        write_atomically(&path, |file| file.write_all(&bytes))?;
        self.user.notice(format_args!("saved {}", path.display()));
        Ok(())
    }

    fn save_snapshot(&mut self) -> Result<()> {
        let simulation = self.driver.simulation();
        let path = fresh_name(simulation, "snapshot");
        let mut snapshot = simulation.snapshot()?;
        snapshot.header.origin = Some(origin(simulation));
        snapshot.save(&path)?;
        self.user.notice(format_args!("saved {}", path.display()));
        self.last_snapshot = Some(path);
        Ok(())
    }

    /// `None` is the last one that was saved or loaded.
    fn load_snapshot(&mut self, path: Option<PathBuf>) -> Result<()> {
        let path = path.or(self.last_snapshot.clone()).or_else(|| newest_snapshot(self.driver.simulation()));
        let path = path.ok_or_else(|| Error::Input("no snapshot has been saved yet; drop one on the window".into()))?;
        for loss in block_on(self.driver.load(&Snapshot::load(&path)?))? {
            self.user.notice(format_args!("in the snapshot, {loss}"));
        }
        self.user.notice(format_args!("loaded {} at tick {}", path.display(), self.driver.ticks()));
        self.last_snapshot = Some(path);
        Ok(())
    }
}
