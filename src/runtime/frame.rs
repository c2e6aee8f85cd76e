//! Drawing frames.

use super::Simulation;
use crate::error::{Error, Result};
use crate::gpu::{Memory, check_fit};
use crate::model::{CameraPose, SCREEN};
use crate::plan::SlotId;
use crate::syntax::pipeline::Stage;

impl Simulation {
    /// As [`Self::screenshot`], but it never blocks.
    pub(crate) async fn screenshot_async(&mut self, size: [u32; 2]) -> Result<Vec<u8>> {
        self.draw(size).await?;
        let download = self.engine.download_picture(self.recorder.place(self.pipeline.plan(), SCREEN)).await?;
        Ok(download.wait(&mut self.engine).await?.swap_remove(0))
    }

    /// As [`Self::render`], but it never blocks.
    pub async fn render_async(&mut self, view: &wgpu::TextureView, format: wgpu::TextureFormat) -> Result<()> {
        self.draw([view.texture().width(), view.texture().height()]).await?;
        self.engine.show(self.recorder.place(self.pipeline.plan(), SCREEN), view, format).await
    }

    pub(crate) fn set_camera(&mut self, camera: CameraPose) {
        self.session.camera = camera;
    }

    pub(crate) async fn draw(&mut self, size: [u32; 2]) -> Result<()> {
        self.add_default_view().await?;
        self.aim(size)?;
        self.run_once(Stage::Frame).await
    }

    /// A pipeline with no `frame` gets one when it is first drawn, so that a run that draws nothing compiles nothing
    /// for it.
    async fn add_default_view(&mut self) -> Result<()> {
        if self.pipeline.loader().settings.default_view || !self.model().stage(Stage::Frame).is_empty() {
            return Ok(());
        }
        let mut loader = self.loader();
        loader.settings.default_view = true;
        let prepared = loader.load()?.prepare(&self.engine.gpu).await?;
        self.adopt(prepared).await
    }

    /// Sets the screen's size and the camera. Only what is sized from the screen is replaced.
    pub(crate) fn aim(&mut self, size: [u32; 2]) -> Result<()> {
        let pipeline = self.pipeline.clone();
        let limit = self.engine.gpu.device.limits().max_texture_dimension_2d;
        let model = pipeline.model();
        let plan = pipeline.plan();
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Input(format!(
                "the screen is {}×{}, but each side must be from 1 to {limit}",
                size[0], size[1]
            )));
        }
        if size != self.env.screen_view.screen {
            let mut env = self.env.clone();
            env.screen_view.screen = size;
            pipeline.reporting(|problems| {
                for &id in model.size_order.iter().filter(|&&id| model.resources[id].window_sized) {
                    env.shapes[id] = model.resources[id].measure(&env, problems)?;
                }
                check_fit(&self.engine.gpu, model, plan, &env, problems);
                Some(())
            })?;
            for (index, slot) in plan.slots.iter().enumerate() {
                let memory = Memory::describe(model, &env, slot);
                if !memory.is_like(self.engine.memory(SlotId(index))) {
                    self.engine.set_memory(SlotId(index), memory);
                }
            }
            self.env = env;
        }
        self.env.screen_view = model.ui.screen_view(model.ui.world(&self.env), size, self.session.camera);
        if let Some(camera) = &model.ui.orbit {
            pipeline.reporting(|problems| camera.check(&self.env, problems))?;
            self.env.orbit_view = camera.orbit(&self.env).moved(self.session.camera.orbit).view(size);
        }
        Ok(())
    }
}
