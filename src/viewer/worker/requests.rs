//! What the simulation's thread does for each request.

use std::path::{Path, PathBuf};

use super::Worker;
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
        if let Request::Input(Event::Pointer { buttons, .. }) = request {
            self.buttons = buttons;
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
                self.take_over(simulation);
                simulation.apply(event)?;
            }
            Request::Preset(preset) => {
                self.take_over(simulation);
                simulation.choose_preset(preset)?;
            }
            Request::Reset { seed } => {
                self.take_over(simulation);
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
                simulation.snapshot()?.save(&path)?;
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
    fn take_over(&mut self, simulation: &Simulation) {
        self.options.launch.player.events.clear();
        self.ring.forget_after(simulation.ticks());
    }
}

/// What the files that it saves are named after: the pipeline's file, or for a `pipeline.ron` its folder.
fn stem(simulation: &Simulation) -> String {
    let main = simulation.pipeline().loader().main.identity();
    let named = if main.file_name() == "pipeline.ron" { main.path.parent() } else { Some(&*main.path) };
    named.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into()
}

fn newest_snapshot(simulation: &Simulation) -> Option<PathBuf> {
    let start = format!("{}-", stem(simulation));
    let is_ours = |name: &str| name.starts_with(&start) && name.ends_with(".snapshot");
    let ours = Path::new(".").read_dir().ok()?.flatten().filter(|file| is_ours(&file.file_name().to_string_lossy()));
    Some(ours.max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok())?.file_name().into())
}

/// A name in the working folder that no file has yet.
fn fresh_name(simulation: &Simulation, extension: &str) -> PathBuf {
    let stem = stem(simulation);
    let name = |copy: u32| {
        let suffix = if copy == 1 { String::new() } else { format!("-{copy}") };
        PathBuf::from(format!("{stem}-{}{suffix}.{extension}", simulation.ticks()))
    };
    (1..).map(name).find(|path| !path.exists()).unwrap_or_default()
}
