//! The device's own copy speed, which a pass's time can be held against.

use wgpu::BufferUsages;

use super::kernels::{RawPipeline, compute};
use super::submissions::Submissions;
use super::{Gpu, memory};
use crate::error::{Error, Result};
use crate::platform::Instant;

pub(super) const SHADER: &str = "
    @group(0) @binding(0) var<storage> source: array<vec4u>;
    @group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;
    @compute @workgroup_size(256)
    fn main(@builtin(global_invocation_id) id: vec3u) { let at = id.y * 1024u + id.x; copy[at] = source[at]; }";

/// Gigabytes read plus written each second by a compute shader that copies one `vec4u` a thread.
pub async fn copy_bandwidth(gpu: &Gpu) -> Result<f64> {
    let (side, copies) = if gpu.is_software() { (1024, 4) } else { (4096, 40) };
    let bytes = (16 * side * side).min(gpu.device.limits().max_storage_buffer_binding_size >> 14 << 14);
    let (built, groups) = gpu.guarded("the copy benchmark", || {
        let storage = |read_only| (wgpu::ShaderStages::COMPUTE, super::internal::storage(read_only));
        let built = compute(
            gpu,
            "copy",
            &super::kernels::module(gpu, wgpu::ShaderSource::Wgsl(SHADER.into())),
            &[storage(true), storage(false)],
        );
        let buffers =
            [(); 2].map(|()| memory::buffer(gpu, "copy", bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST));
        // Some GPUs move zeros faster than real data.
        let noise: Vec<u32> = (0..bytes as u32 / 4).map(|at| (at ^ at >> 11).wrapping_mul(0x9e37_79b9)).collect();
        gpu.queue.write_buffer(&buffers[0], 0, bytemuck::cast_slice(&noise));
        let groups = [0, 1].map(|from| {
            gpu.context_lock
                .wrap(built.bind(gpu, [buffers[from].as_entire_binding(), buffers[1 - from].as_entire_binding()]))
        });
        (built, groups)
    })?;
    let RawPipeline::Compute(pipeline) = &*built.raw else {
        return Err(Error::Gpu("the copy benchmark did not build".into()));
    };
    let mut submissions = Submissions::new(gpu, 0)?;
    let mut seconds = Vec::new();
    for _ in 0..4 {
        let start = Instant::now();
        submissions.submit(gpu, "the copy benchmark".into(), 0, |encoder| {
            encoder.compute(None, |pass| {
                pass.set_pipeline(pipeline);
                for group in groups.iter().cycle().take(copies) {
                    pass.set_bind_group(0, &**group, &[]);
                    pass.dispatch_workgroups(4, (bytes / 16 / 1024) as u32, 1);
                }
            });
            Ok(())
        })?;
        submissions.wait_until(gpu, 0).await?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    // The first run warms up; the median of the other three counts.
    seconds.remove(0);
    seconds.sort_by(f64::total_cmp);
    Ok(2.0 * bytes as f64 * copies as f64 / seconds[1] / 1e9)
}
