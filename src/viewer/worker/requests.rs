//! What the simulation's thread does for each request.

use super::Worker;
use super::files::{fresh_name, newest_snapshot, origin};
use crate::data::{encode_rgba, write_atomically};
use crate::error::{Error, Result};
use crate::runtime::{Simulation, Snapshot};
use crate::syntax::script::Event;
use crate::viewer::link::Request;

impl Worker<'_> {
    pub(super) fn handle_without_simulation(&mut self, request: Request) {
        match request {
            Request::Wishes(wishes) => self.wishes = wishes,
            Request::TogglePause => self.paused = !self.paused,
            _ => {}
        }
        self.back.update(|status| (status.handled, status.paused) = (status.handled + 1, self.paused));
    }

    /// A request that cannot be met is only a notice, unless the device is at fault.
    pub(super) fn handle(&mut self, simulation: &mut Simulation, request: Request) -> Result<()> {
        let is_sample = matches!(request, Request::Input(Event::Pointer { .. }) | Request::Wishes(_));
        // Going on from a failed check or a fault dismisses it. A mistake in the files stays until it is mended.
        if matches!(request, Request::TogglePause | Request::Reset { .. } | Request::Rewind(_))
            && std::mem::take(&mut self.back.status.lock().faulted)
        {
            self.back.update(|status| status.problem = None);
        }
        match &request {
            Request::Input(Event::Pointer { buttons, .. }) => self.buttons = *buttons,
            Request::Input(Event::Key { key, down: true }) => _ = self.keys_down.insert(key.clone()),
            Request::Input(Event::Key { key, down: false }) => _ = self.keys_down.remove(key),
            _ => {}
        }
        let outcome = self.carry_out(simulation, request);
        self.display.stale = true;
        if !is_sample {
            self.watcher.follow(simulation.loader());
            self.display.refresh();
            self.publish(simulation);
        }
        self.back.status.lock().handled += 1;
        match outcome {
            Err(error @ (Error::Input(_) | Error::Io { .. } | Error::Invalid(_))) => {
                self.gpu.health().map(|()| self.notice(error))
            }
            other => other,
        }
    }

    fn carry_out(&mut self, simulation: &mut Simulation, request: Request) -> Result<()> {
        let player = &mut self.options.launch.player;
        match request {
            // While inputs are being played again, only moving the pointer does not disturb them. Anything else takes over.
            Request::Input(Event::Pointer { buttons: 0, .. }) if !player.events.is_empty() => {}
            Request::Input(event) => {
                self.take_over(simulation)?;
                simulation.apply(event)?;
            }
            Request::Preset(preset) => {
                self.take_over(simulation)?;
                simulation.choose_preset(preset)?;
            }
            Request::Reset { seed } => {
                self.take_over(simulation)?;
                simulation.reset(seed)?;
            }
            Request::SavePreset(name) => {
                simulation.save_preset(&name)?;
                self.notice(format_args!("saved the preset \"{name}\""));
                self.saved_preset = Some(name);
            }
            Request::TogglePause => {
                self.paused = !self.paused;
                self.notice(format_args!(
                    "{} at tick {}",
                    if self.paused { "paused" } else { "running" },
                    simulation.ticks()
                ));
            }
            Request::Step => (self.paused, self.steps) = (true, self.steps + 1),
            Request::Rewind(index) => {
                self.paused = true;
                self.ring.rewind(index, simulation, player)?.iter().for_each(|loss| self.notice(loss));
                (self.options.say)(&format!("rewound to tick {}", simulation.ticks()));
            }
            Request::Reload { apply } => self.answer(simulation, apply)?,
            Request::Screenshot => {
                let (path, size) = (fresh_name(simulation, "png"), self.wishes.screen);
                let bytes = encode_rgba(&simulation.screenshot(size)?, size).map_err(Error::Input)?;
                write_atomically(&path, |file| file.write_all(&bytes))?;
                self.notice(format_args!("saved {}", path.display()));
            }
            Request::SaveSnapshot => {
                let path = fresh_name(simulation, "snapshot");
                let mut snapshot = simulation.snapshot()?;
                snapshot.header.origin = Some(origin(simulation));
                snapshot.save(&path)?;
                self.notice(format_args!("saved {}", path.display()));
                self.last_snapshot = Some(path);
            }
            Request::LoadSnapshot(path) => {
                let path = path.or(self.last_snapshot.clone()).or_else(|| newest_snapshot(simulation));
                let path =
                    path.ok_or_else(|| Error::Input("no snapshot has been saved yet; drop one on the window".into()))?;
                let losses = simulation.restore(&Snapshot::load(&path)?)?;
                player.events.clear();
                simulation.begin_log();
                self.release_inputs(simulation)?;
                losses.iter().for_each(|loss| self.notice(format_args!("in the snapshot, {loss}")));
                self.notice(format_args!("loaded {} at tick {}", path.display(), simulation.ticks()));
                self.last_snapshot = Some(path);
            }
            Request::Wishes(wishes) => {
                if (&wishes.inspection, wishes.timed) != (&self.wishes.inspection, self.wishes.timed) {
                    self.display.refresh();
                }
                self.wishes = wishes;
            }
        }
        Ok(())
    }

    /// The user is making a new future.
    fn take_over(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.ring.forget_after(simulation.ticks());
        if self.options.launch.player.events.is_empty() {
            return Ok(());
        }
        // The inputs that are dropped may include the release of a key or button.
        self.options.launch.player.events.clear();
        self.release_inputs(simulation)
    }

    /// Lets go of the keys and buttons that are down in the simulation, but not under the user's hands.
    pub(super) fn release_inputs(&self, simulation: &mut Simulation) -> Result<()> {
        for key in simulation.keys_down() {
            let is_bound = simulation.model().ui.keys.iter().any(|bound| bound.name == key);
            if is_bound && !self.keys_down.contains(&key) {
                simulation.key(&key, false)?;
            }
        }
        let input = simulation.env().input;
        if input.buttons & !self.buttons != 0 {
            simulation.pointer(input.pointer, input.buttons & self.buttons)?;
        }
        Ok(())
    }
}
