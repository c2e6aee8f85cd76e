//! GPU time for each step.

use wgpu::BufferUsages;

use super::engine::Engine;
use super::transfer::Download;
use super::turns::Owned;
use super::{Gpu, memory};
use crate::error::Result;
use crate::model::{Model, Step};
use crate::plan::Recording;

const STAMPS_PER_SET: u32 = 1024;

/// Hands out pairs of timestamp queries.
#[derive(Default)]
pub(super) struct Stamps {
    sets: Vec<Owned<wgpu::QuerySet>>,
    owners: Vec<Option<Step>>,
}

impl Stamps {
    pub fn next(&mut self, gpu: &Gpu, owner: Option<Step>) -> (wgpu::QuerySet, u32) {
        let first = 2 * self.owners.len() as u32 % STAMPS_PER_SET;
        self.owners.push(owner);
        if first == 0 {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS_PER_SET };
            self.sets.push(gpu.turns.own(gpu.device.create_query_set(&descriptor)));
        }
        (wgpu::QuerySet::clone(&self.sets[self.sets.len() - 1]), first)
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
