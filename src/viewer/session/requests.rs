//! What a running pipeline does for each request.

use std::path::PathBuf;

use super::runner::Runner;
use super::{Context, Host};
use crate::data::encode_rgba;
use crate::driver::Observer;
use crate::syntax::script::Event;
use crate::viewer::protocol::{Request, ViewSettings};
use crate::{Error, Result};

impl Runner {
    /// A request that cannot be met is only a notice, unless the device is at fault.
    pub(super) async fn handle(
        &mut self,
        request: Request,
        context: &mut Context<impl Host, impl Observer>,
    ) -> Result<()> {
        // These come many times a frame, and change nothing that the controls show.
        let is_frequent =
            matches!(request, Request::Input(Event::Pointer { .. } | Event::Wheel { .. }) | Request::View(_));
        // Going on from a failed check or a fault dismisses it. A mistake in the files stays until it is mended.
        let goes_on = matches!(request, Request::TogglePause | Request::Step | Request::Debug(_));
        let goes_back =
            matches!(request, Request::Reset { .. } | Request::Rewind { .. } | Request::Undo | Request::Redo);
        if goes_on || goes_back {
            context.status.update(|status| _ = status.problem.take_if(|problem| problem.paused_the_run));
        }
        let outcome = self.carry_out(request, context).await;
        self.display.invalidate();
        if !is_frequent {
            context.host.follow(self.driver.loader());
            self.display.refresh();
            self.publish(context);
        }
        match outcome {
            Err(error @ (Error::Input(_) | Error::Io { .. } | Error::Invalid(_))) => {
                context.device.gpu.health()?;
                context.status.notice(error);
                Ok(())
            }
            other => other,
        }
    }

    async fn carry_out(&mut self, request: Request, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        match request {
            Request::Input(event) => self.driver.user_input(event).await?,
            Request::Brush(action) => self.driver.use_brush(action).await?,
            Request::Undo => {
                let losses = self.driver.undo().await?;
                self.report_jump("undone", losses, context);
            }
            Request::Redo => {
                let losses = self.driver.redo().await?;
                self.report_jump("redone", losses, context);
            }
            Request::Debug(on) => {
                self.driver.simulation().set_debug_async(on).await?;
                context.status.notice(if on { "shaders are checked as they run" } else { "shaders run unchecked" });
            }
            Request::Preset(preset) => self.driver.choose_preset(preset).await?,
            Request::PresetAfterReload(name) => self.awaited_preset = Some(name),
            Request::Reset { seed } => self.driver.reset(seed).await?,
            Request::TogglePause => {
                context.paused = !context.paused;
                let state = if context.paused { "paused" } else { "running" };
                context.status.notice(format_args!("{state} at tick {}", self.driver.ticks()));
            }
            Request::Step => {
                context.paused = true;
                self.steps += 1;
            }
            Request::Rewind { tick } => {
                context.paused = true;
                for loss in self.driver.rewind_async(tick).await? {
                    context.status.notice(loss);
                }
                context.status.log(format_args!("rewound to tick {tick}"));
            }
            Request::Reload { apply } => {
                context.status.update(|status| status.pending_losses.clear());
                if apply {
                    self.accept(context).await?;
                } else {
                    self.driver.decline();
                }
            }
            Request::Screenshot => self.save_screenshot(context).await?,
            Request::SaveSnapshot => self.save_snapshot(context).await?,
            Request::LoadSnapshot(path) => self.load_snapshot(path, context).await?,
            Request::View(view) => self.change_view(view, &mut context.view),
            // These need no simulation, so the session has dealt with them.
            Request::Open { .. } | Request::Launch(_) | Request::FilesChanged => {}
        }
        Ok(())
    }

    fn report_jump(&self, what: &str, losses: Vec<String>, context: &Context<impl Host, impl Observer>) {
        for loss in losses {
            context.status.notice(loss);
        }
        context.status.notice(format_args!("{what}, at tick {}", self.driver.ticks()));
    }

    fn change_view(&mut self, new: ViewSettings, view: &mut ViewSettings) {
        if new.inspection != view.inspection || new.times_passes != view.times_passes {
            self.display.refresh();
        }
        *view = new;
    }

    async fn save_screenshot(&mut self, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        let simulation = self.driver.simulation();
        let size = context.view.screen;
        let png = encode_rgba(&simulation.screenshot_async(size).await?, size).map_err(Error::Input)?;
        let path = context.host.save_screenshot(simulation, &png)?;
        context.status.notice(format_args!("saved {}", path.display()));
        Ok(())
    }

    async fn save_snapshot(&mut self, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        let simulation = self.driver.simulation();
        let snapshot = simulation.snapshot_async().await?;
        let path = context.host.save_snapshot(simulation, snapshot)?;
        context.status.notice(format_args!("saved {}", path.display()));
        Ok(())
    }

    async fn load_snapshot(
        &mut self,
        path: Option<PathBuf>,
        context: &mut Context<impl Host, impl Observer>,
    ) -> Result<()> {
        let (snapshot, path) = context.host.load_snapshot(self.driver.simulation(), path)?;
        for loss in self.driver.load(&snapshot).await? {
            context.status.notice(format_args!("in the snapshot, {loss}"));
        }
        context.status.notice(format_args!("loaded {} at tick {}", path.display(), self.driver.ticks()));
        Ok(())
    }
}
