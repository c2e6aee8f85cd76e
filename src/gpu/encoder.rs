//! The one way in which work reaches the queue.

use super::context_lock::LockOnDrop;
use super::image::{Band, Level, extent};
use super::outbox::Receipt;
use super::pass_counter::PassCounter;
use super::{Gpu, memory, opengl};

/// The most wgpu passes in one submission. On Metal each pass takes two command buffers, a copy between passes takes a
/// third, and the device is lost once 4,096 wait to be submitted. This leaves room for other threads.
pub const MOST_PASSES: usize = 400;

/// Why one of the runtime's own pipelines or textures could not be made.
pub type EncodeResult = Result<(), String>;

/// A command encoder that submits what it holds whenever that reaches [`MOST_PASSES`].
pub struct Encoder<'a> {
    pub gpu: &'a Gpu,
    raw: wgpu::CommandEncoder,
    passes: usize,
    pass_counter: Option<&'a mut PassCounter>,
    scratch: Option<LockOnDrop<wgpu::Buffer>>,
}

impl<'a> Encoder<'a> {
    pub fn new(gpu: &'a Gpu, pass_counter: Option<&'a mut PassCounter>) -> Self {
        Self {
            gpu,
            raw: gpu.device.create_command_encoder(&Default::default()),
            passes: 0,
            pass_counter,
            scratch: None,
        }
    }

    /// For commands that are not passes.
    pub fn transfers(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.raw
    }

    pub fn compute(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        record: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        self.count_pass();
        let mut pass = self.raw.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        record(&mut pass);
        if let Some(counter) = &mut self.pass_counter {
            counter.count(&mut pass);
        }
    }

    pub fn render(&mut self, descriptor: &wgpu::RenderPassDescriptor) -> wgpu::RenderPass<'_> {
        self.count_pass();
        self.raw.begin_render_pass(descriptor)
    }

    /// Submits the rest. `what` names the work for messages, and `done` is called once the GPU has finished it.
    pub fn submit(mut self, what: &str, done: impl FnOnce() + Send + 'static) -> Receipt {
        if self.pass_counter.is_some() {
            self.compute(None, |_| {});
        }
        if let Some(counter) = &self.pass_counter {
            counter.check(self.gpu, &mut self.raw, what);
        }
        self.raw.on_submitted_work_done(done);
        self.gpu.submit(self.raw.finish())
    }

    fn count_pass(&mut self) {
        if self.passes == MOST_PASSES {
            let next = self.gpu.device.create_command_encoder(&Default::default());
            self.gpu.queue.submit([std::mem::replace(&mut self.raw, next).finish()]);
            self.passes = 0;
        }
        self.passes += 1;
        #[cfg(test)]
        super::like_metal::note_passes(self.passes);
    }

    /// A buffer of at least `bytes`, which the next caller may overwrite.
    pub fn scratch(&mut self, bytes: u64) -> LockOnDrop<wgpu::Buffer> {
        self.scratch.take_if(|buffer| buffer.size() < bytes);
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        self.scratch.get_or_insert_with(|| memory::buffer(self.gpu, "scratch", bytes, usage)).clone()
    }

    /// Copies `slices` layers, or all of a 3D texture's depth, between levels of one format, width and height.
    pub fn copy_texture(&mut self, from: Level, to: Level, slices: u32) -> EncodeResult {
        if self.gpu.is_gl() && !opengl::copies_directly(from, to) {
            return opengl::copy_texture(self, from, to, slices);
        }
        let [width, height, _] = from.size();
        // wgpu panics if the layers of one copy need more than two barriers, so each layer is a copy of its own.
        let slices_per_copy = if from.image.is_volume() { slices } else { 1 };
        for slice in (0..slices).step_by(slices_per_copy as usize) {
            let size = extent([width, height, slices_per_copy]);
            self.raw.copy_texture_to_texture(from.at(0, slice), to.at(0, slice), size);
        }
        Ok(())
    }

    /// Copies a band to the start of `buffer`.
    pub fn read_band(&mut self, from: Level, band: Band, buffer: &wgpu::Buffer) -> EncodeResult {
        if self.gpu.is_gl() && !opengl::reads_directly(from.image.texture.format) {
            return opengl::read_band(self, from, band, buffer);
        }
        self.raw.copy_texture_to_buffer(from.at(band.first_row, band.first_slice), band.within(buffer), band.extent());
        Ok(())
    }
}
