//! Finds work that the system stopped.
//!
//! wgpu takes a Metal command buffer that failed, as one does that the GPU's watchdog kills, for one that finished.
//! Each pass is a command buffer of its own, so there every compute pass ends by adding one to a counter, and the
//! counter comes back with each submission.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::context_lock::LockOnDrop;
use super::errors::Fault;
use super::kernels::{GpuPipeline, RawPipeline};
use super::{Gpu, internal, memory};
use crate::plan::Internal;

pub struct PassCounter {
    kernel: Arc<GpuPipeline>,
    counter: LockOnDrop<wgpu::Buffer>,
    group: LockOnDrop<wgpu::BindGroup>,
    /// What the counter will hold once all that is encoded has run.
    expected: u32,
}

impl PassCounter {
    pub fn new(gpu: &Gpu) -> Result<Self, String> {
        let kernel = internal::compile(gpu, Internal::Count)?;
        let counter = memory::buffer(gpu, "pass counter", 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let group = gpu.context_lock.wrap(kernel.bind(gpu, [counter.as_entire_binding()]));
        Ok(Self { kernel, counter, group, expected: 0 })
    }

    /// Adds the last dispatch of a pass.
    pub fn count(&mut self, pass: &mut wgpu::ComputePass) {
        self.expected = self.expected.wrapping_add(1);
        #[cfg(test)]
        if super::like_metal::STOPS_NEXT_PASS.take() {
            return;
        }
        let RawPipeline::Compute(pipeline) = &*self.kernel.raw else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*self.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// Probes the device as failed if, after `encoder`, some pass has not run to its end.
    pub fn check(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, what: &str) {
        let staging = memory::buffer(gpu, "pass counter", 4, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(&self.counter, 0, &staging, 0, 4);
        let expected = self.expected.to_le_bytes();
        let fault = gpu.fault.clone();
        let what = what.to_owned();
        let arrived = staging.clone();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |_| {
            if arrived.get_mapped_range(..).is_ok_and(|counter| *counter != expected) {
                let message = format!("the system stopped {what}, as it does when GPU work takes too long");
                _ = fault.set(Fault::Blamed(message));
            }
        });
    }
}
