//! What a person does to a run: their inputs, and how those take over from a script or a replay.

use std::collections::HashSet;

use super::Driver;
use super::history::{Change, Moment};
use crate::error::Result;
use crate::runtime::Snapshot;
use crate::syntax::script::Event;

/// The buttons and keys that are really down. A snapshot or a script may have others.
#[derive(Debug, Default)]
pub struct PhysicalInput {
    buttons: u32,
    keys: HashSet<String>,
}

impl PhysicalInput {
    /// Counts every key as released, until it is pressed again.
    pub fn forget_keys(&mut self) {
        self.keys.clear();
    }
}

impl Driver {
    /// While inputs are being played, moving the pointer is ignored. Any other input ends the playing.
    pub(crate) async fn user_input(&mut self, event: Event) -> Result<()> {
        let begins_stroke = self.physical_input.buttons == 0 && matches!(event, Event::Pointer { buttons: 1.., .. });
        match &event {
            Event::Pointer { buttons, .. } => self.physical_input.buttons = *buttons,
            Event::Key { key, down: true } => _ = self.physical_input.keys.insert(key.clone()),
            Event::Key { key, down: false } => _ = self.physical_input.keys.remove(key),
            Event::Set(_) | Event::Enable { .. } | Event::Wheel { .. } | Event::Camera(_) => {}
        }
        if self.player.is_playing() && matches!(event, Event::Pointer { buttons: 0, .. }) {
            return Ok(());
        }
        self.begin_new_future().await?;
        if self.may_restart(&event) {
            let before = self.moment(Change::Restart).await?;
            let log_serial = self.simulation.log_serial();
            self.simulation.apply(event).await?;
            self.keep_if_restarted(before, log_serial);
            return Ok(());
        }
        let model = self.simulation.model();
        if begins_stroke && model.takes_buttons() {
            let before = self.moment(Change::Stroke).await?;
            self.history.push(before);
        }
        self.simulation.apply(event).await
    }

    /// Whether inputs of a script or a rewound run are still to come.
    pub(crate) fn is_playing(&self) -> bool {
        self.player.is_playing()
    }

    /// Whether it sets a uniform that has `reset`.
    fn may_restart(&self, event: &Event) -> bool {
        let model = self.simulation.model();
        let mut uniforms = Vec::new();
        match event {
            Event::Set(values) => uniforms.extend(values.keys().filter_map(|name| model.uniform(name).ok())),
            Event::Key { key: name, .. } => {
                for key in model.ui.keys.iter().filter(|key| key.name == *name) {
                    uniforms.extend(key.set.iter().chain(&key.hold).map(|(id, _)| *id).chain(key.step));
                }
            }
            Event::Pointer { .. } | Event::Enable { .. } | Event::Wheel { .. } | Event::Camera(_) => {}
        }
        uniforms.into_iter().any(|id| model.uniforms[id].reset)
    }

    /// `log_serial` is that of the moment `before`.
    fn keep_if_restarted(&mut self, before: Moment, log_serial: u64) {
        if self.simulation.log_serial() != log_serial {
            self.history.push(before);
        }
    }

    /// Samples the pointer again if a button is down, so that holding it still keeps painting.
    pub(crate) async fn repeat_pointer(&mut self) -> Result<()> {
        if self.physical_input.buttons == 0 || self.player.is_playing() {
            return Ok(());
        }
        self.simulation.pointer_async(self.simulation.env().input.pointer, self.physical_input.buttons).await
    }

    /// `None` gives every uniform its default.
    pub(crate) async fn choose_preset(&mut self, preset: Option<String>) -> Result<()> {
        self.begin_new_future().await?;
        let before = self.moment(Change::Restart).await?;
        let log_serial = self.simulation.log_serial();
        self.simulation.choose_preset(preset).await?;
        self.keep_if_restarted(before, log_serial);
        Ok(())
    }

    pub(crate) async fn reset(&mut self, seed: u32) -> Result<()> {
        self.begin_new_future().await?;
        let before = self.moment(Change::Restart).await?;
        self.simulation.reset_async(seed).await?;
        self.history.push(before);
        Ok(())
    }

    /// Leaves this run for the one in a snapshot. The result says what in it has no place in the pipeline.
    pub(crate) async fn load(&mut self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let before = self.moment(Change::Restart).await?;
        let losses = self.simulation.restore_async(snapshot).await?;
        self.history.push(before);
        self.player.stop();
        self.simulation.begin_log();
        self.release_inputs().await?;
        Ok(losses)
    }

    /// Lets go of the keys and buttons that are down in the simulation, but not under the user's hands.
    pub(crate) async fn release_inputs(&mut self) -> Result<()> {
        for key in self.simulation.keys_down() {
            if !self.physical_input.keys.contains(&key) {
                self.simulation.key_async(&key, false).await?;
            }
        }
        let input = self.simulation.env().input;
        if input.buttons & !self.physical_input.buttons != 0 {
            self.simulation.pointer_async(input.pointer, input.buttons & self.physical_input.buttons).await?;
        }
        Ok(())
    }

    pub(super) async fn begin_new_future(&mut self) -> Result<()> {
        self.marks.forget_after(self.ticks());
        if self.player.is_playing() {
            // The inputs that are dropped may include the release of a key or button.
            self.player.stop();
            self.release_inputs().await?;
        }
        Ok(())
    }
}
