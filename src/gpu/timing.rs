//! GPU time for each step.

use wgpu::BufferUsages;

use super::context_lock::LockOnDrop;
use super::engine::Engine;
use super::transfer::Download;
use super::{Gpu, memory};
use crate::error::Result;
use crate::model::{Model, Step};
use crate::plan::Recording;

const STAMPS_PER_SET: u32 = 1024;

/// Hands out pairs of timestamp queries.
#[derive(Default)]
pub(super) struct TimestampQueries {
    sets: Vec<LockOnDrop<wgpu::QuerySet>>,
    owners: Vec<Option<Step>>,
}

/// The queries for the start and the end of one interval.
pub(super) struct TimestampPair {
    set: wgpu::QuerySet,
    start: u32,
}

impl TimestampQueries {
    pub fn next(&mut self, gpu: &Gpu, owner: Option<Step>) -> TimestampPair {
        let start = 2 * self.owners.len() as u32 % STAMPS_PER_SET;
        self.owners.push(owner);
        if start == 0 {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS_PER_SET };
            self.sets.push(gpu.context_lock.wrap(gpu.device.create_query_set(&descriptor)));
        }
        TimestampPair { set: wgpu::QuerySet::clone(&self.sets[self.sets.len() - 1]), start }
    }
}

impl TimestampPair {
    pub fn around_render(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: Some(self.start),
            end_of_pass_write_index: Some(self.start + 1),
        }
    }

    pub fn around_compute(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        self.for_compute(Some(self.start), self.start + 1)
    }

    pub fn start_after_compute(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        self.for_compute(None, self.start)
    }

    pub fn end_after_compute(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        self.for_compute(None, self.start + 1)
    }

    fn for_compute(&self, beginning: Option<u32>, end: u32) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: beginning,
            end_of_pass_write_index: Some(end),
        }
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
    pub async fn wait(self, engine: &mut Engine) -> Result<Vec<Interval>> {
        let period = f64::from(engine.gpu.queue.get_timestamp_period()) * 1e-6;
        let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&self.download.wait(engine).await?.concat());
        let interval = |(&step, [start, end]): (_, [u64; 2])| Interval {
            step,
            start: start as f64 * period,
            length: (end - start) as f64 * period,
        };
        Ok(self.owners.iter().zip(in_sequence(stamps)).map(interval).collect())
    }
}

/// Makes intervals follow one another. A pass may be stamped as begun while the one before it is still running, and
/// Metal leaves a zero for a stage that had nothing to do.
fn in_sequence(mut stamps: Vec<[u64; 2]>) -> Vec<[u64; 2]> {
    let mut previous_end = stamps.iter().flatten().copied().find(|&stamp| stamp != 0).unwrap_or(0);
    for [start, end] in &mut stamps {
        *start = previous_end.max(*start);
        *end = (*start).max(*end);
        previous_end = *end;
    }
    stamps
}

impl Engine {
    pub fn can_time(&self) -> bool {
        self.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// Submits a prepared recording with each step in wgpu passes of its own, which is slower but can be timed.
    pub async fn submit_timed(
        &mut self,
        model: &Model,
        recording: &Recording,
        what: String,
        ticks: u32,
    ) -> Result<Timings> {
        let mut stamps = TimestampQueries::default();
        self.submit_with(what, ticks, |engine, encoder| {
            engine.encode(model, recording, 0..recording.commands.len(), encoder, Some(&mut stamps))
        })
        .await?;
        // Metal gives zeros for the stamps of work that had not finished when they were resolved.
        if self.gpu.is_metal() {
            self.finish().await?;
        }
        let download = self
            .read_back(&[], |engine, download, encoder| {
                for (set, owners) in stamps.sets.iter().zip(stamps.owners.chunks(STAMPS_PER_SET as usize / 2)) {
                    let bytes = 16 * owners.len();
                    let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
                    let resolved = memory::buffer(&engine.gpu, "stamps", bytes as u64, usage);
                    encoder.transfers().resolve_query_set(set, 0..2 * owners.len() as u32, &resolved, 0);
                    download.add_buffer(encoder, &resolved, bytes);
                }
                Ok(())
            })
            .await?;
        Ok(Timings { download, owners: stamps.owners })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_or_early_stamp_adds_no_time() {
        let stamps = vec![[0, 0], [100, 110], [105, 120], [125, 0], [0, 130]];
        assert_eq!(super::in_sequence(stamps), [[100, 100], [100, 110], [110, 120], [125, 125], [125, 130]]);
    }
}
