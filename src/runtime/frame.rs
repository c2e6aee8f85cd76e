//! Drawing frames.

use indexmap::IndexMap;

use super::{LoopReport, Readings, Simulation};
use crate::error::{Error, Result};
use crate::gpu::{Memory, check_fit};
use crate::model::{CameraPose, SCREEN};
use crate::plan::{Place, SlotId};
use crate::syntax::pipeline::Stage;

/// A frame, with the readback buffers as they were then.
pub struct Frame {
    /// sRGB RGBA.
    pub pixels: Vec<u8>,
    pub readings: Readings,
    pub loops: IndexMap<String, LoopReport>,
}

impl Simulation {
    /// As [`Self::screenshot`], but it never blocks.
    pub(crate) async fn screenshot_async(&mut self, size: [u32; 2]) -> Result<Vec<u8>> {
        self.draw(size).await?;
        Ok(self.frame().await?.pixels)
    }

    /// As [`Self::render`], but it never blocks.
    pub async fn render_async(&mut self, view: &wgpu::TextureView, format: wgpu::TextureFormat) -> Result<()> {
        self.draw([view.texture().width(), view.texture().height()]).await?;
        self.engine.show(self.recorder.place(self.pipeline.plan(), SCREEN), view, format).await
    }

    pub(crate) fn look(&mut self, gaze: CameraPose) {
        self.session.gaze = gaze;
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

    /// What was last drawn.
    pub(crate) async fn frame(&mut self) -> Result<Frame> {
        let buffers = self.readback_buffers().into_iter().map(|id| self.place(id, 0));
        let others: Vec<_> = [Place::Control].into_iter().chain(buffers).collect();
        let download = self.engine.download_picture(self.recorder.place(self.pipeline.plan(), SCREEN), &others).await?;
        let mut items = download.wait(&mut self.engine).await?.into_iter();
        let (pixels, control) = (items.next().unwrap_or_default(), items.next().unwrap_or_default());
        Ok(Frame { pixels, loops: self.loops_of(&control)?, readings: self.readings_of(items) })
    }

    /// Sets the screen's size and the camera. Only what is sized from the screen is replaced.
    pub(crate) fn aim(&mut self, size: [u32; 2]) -> Result<()> {
        let (pipeline, limit) = (self.pipeline.clone(), self.engine.gpu.device.limits().max_texture_dimension_2d);
        let (model, plan) = (pipeline.model(), pipeline.plan());
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Input(format!(
                "the screen is {}×{}, but each side must be from 1 to {limit}",
                size[0], size[1]
            )));
        }
        if size != self.env.lens.screen {
            let mut env = self.env.clone();
            env.lens.screen = size;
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
        self.env.lens = model.ui.lens(model.ui.world(&self.env), size, self.session.gaze);
        Ok(())
    }
}
