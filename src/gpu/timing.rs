//! GPU time for each step, and the device's own copy speed to compare it with.

use std::time::Instant;

use wgpu::BufferUsages;

use super::engine::Engine;
use super::kernels::{Compiled, compute};
use super::transfer::Download;
use super::{Gpu, memory};
use crate::error::{Error, Result};
use crate::model::{Model, Step};
use crate::plan::Recording;

const STAMPS_PER_SET: u32 = 1024;

/// Hands out pairs of timestamp queries.
#[derive(Default)]
pub(super) struct Stamps {
    sets: Vec<wgpu::QuerySet>,
    owners: Vec<Option<Step>>,
}

impl Stamps {
    pub fn next(&mut self, gpu: &Gpu, owner: Option<Step>) -> (wgpu::QuerySet, u32) {
        let first = 2 * self.owners.len() as u32 % STAMPS_PER_SET;
        self.owners.push(owner);
        if first == 0 {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS_PER_SET };
            self.sets.push(gpu.device.create_query_set(&descriptor));
        }
        (self.sets[self.sets.len() - 1].clone(), first)
    }
}

/// Timestamps on their way to the CPU.
pub struct Timings {
    download: Download,
    owners: Vec<Option<Step>>,
}

/// One wgpu pass, in milliseconds on the GPU's own clock.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub step: Option<Step>,
    pub start: f64,
    pub length: f64,
}

impl Timings {
    pub fn wait(self, engine: &mut Engine) -> Result<Vec<Interval>> {
        let period = f64::from(engine.gpu.queue.get_timestamp_period()) * 1e-6;
        let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&self.download.wait(engine)?.concat());
        // A pass may be stamped as begun while the one before it is still running.
        let mut previous_end = 0;
        let interval = |(&step, [start, end]): (_, [u64; 2])| {
            let start = start.max(std::mem::replace(&mut previous_end, end));
            Interval { step, start: start as f64 * period, length: end.saturating_sub(start) as f64 * period }
        };
        Ok(self.owners.iter().zip(stamps).map(interval).collect())
    }
}

impl Engine {
    pub fn can_time(&self) -> bool {
        self.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// Submits a prepared recording with each step in wgpu passes of its own, which is slower but can be timed.
    pub fn submit_timed(&mut self, model: &Model, recording: &Recording, what: String, ticks: u32) -> Result<Timings> {
        let (mut stamps, mut download) = (Stamps::default(), Download::default());
        self.submit_with(what, ticks, |engine, encoder| {
            engine.encode(model, recording, 0..recording.commands.len(), encoder, Some(&mut stamps));
            for (set, owners) in stamps.sets.iter().zip(stamps.owners.chunks(STAMPS_PER_SET as usize / 2)) {
                let size = 16 * owners.len();
                let resolved = memory::buffer(
                    &engine.gpu,
                    "stamps",
                    size as u64,
                    BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                );
                encoder.resolve_query_set(set, 0..2 * owners.len() as u32, &resolved, 0);
                download.add_buffer(&engine.gpu, encoder, &resolved, size);
            }
        })?;
        Ok(Timings { download, owners: stamps.owners })
    }
}

/// Gigabytes read plus written each second by a compute shader that copies one `vec4u` a thread.
pub fn copy_bandwidth(gpu: &Gpu) -> Result<f64> {
    const SHADER: &str = "
        @group(0) @binding(0) var<storage> source: array<vec4u>;
        @group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;
        @compute @workgroup_size(256)
        fn main(@builtin(global_invocation_id) id: vec3u) { let at = id.y * 1024u + id.x; copy[at] = source[at]; }";
    let software = gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
    let (side, copies) = if software { (1024, 4) } else { (4096, 40) };
    let bytes = (16 * side * side).min(gpu.device.limits().max_storage_buffer_binding_size >> 14 << 14);
    let (built, groups) = gpu.guarded("the copy benchmark", || {
        let storage = |read_only| (wgpu::ShaderStages::COMPUTE, super::internal::storage(read_only));
        let built =
            compute(gpu, "copy", wgpu::ShaderSource::Wgsl(SHADER.into()), &[storage(true), storage(false)], false);
        let buffers =
            [(); 2].map(|()| memory::buffer(gpu, "copy", bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST));
        // Some GPUs move zeros faster than real data.
        let noise: Vec<u32> = (0..bytes as u32 / 4).map(|at| (at ^ at >> 11).wrapping_mul(0x9e37_79b9)).collect();
        gpu.queue.write_buffer(&buffers[0], 0, bytemuck::cast_slice(&noise));
        let groups = [0, 1].map(|from| {
            let entries = [0, 1].map(|at| wgpu::BindGroupEntry {
                binding: at as u32,
                resource: buffers[from ^ at].as_entire_binding(),
            });
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &built.layout,
                entries: &entries,
            })
        });
        (built, groups)
    })?;
    let Compiled::Compute(pipeline) = &built.pipeline else {
        return Err(Error::Gpu("the copy benchmark did not build".into()));
    };
    let time = |_| {
        let start = Instant::now();
        let index = gpu.guarded("the copy benchmark", || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            for group in groups.iter().cycle().take(copies) {
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(4, (bytes / 16 / 1024) as u32, 1);
            }
            drop(pass);
            gpu.queue.submit([encoder.finish()])
        })?;
        gpu.wait(Some(index), "the copy benchmark").map(|()| start.elapsed().as_secs_f64())
    };
    // The first run warms up; the median of the other three counts.
    let mut seconds = (0..4).map(time).collect::<Result<Vec<_>>>()?.split_off(1);
    seconds.sort_by(f64::total_cmp);
    Ok(2.0 * bytes as f64 * copies as f64 / seconds[1] / 1e9)
}
