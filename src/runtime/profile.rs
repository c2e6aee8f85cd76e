//! Measuring a simulation: GPU times, memory, and the copy speed to compare them with.

use super::Simulation;
use crate::error::Result;
pub use crate::gpu::Interval as PassTime;
use crate::gpu::copy_bandwidth;
use crate::syntax::pipeline::Stage;

impl Simulation {
    /// Whether passes can be timed. The adapter needs timestamps, and a traced run is never timed.
    pub(crate) fn can_time(&self) -> bool {
        self.engine.can_time() && self.session.trace.is_none()
    }

    /// Runs `count` ticks with each pass timed. They are submitted back to back, since an idle GPU slows its clock.
    pub(crate) async fn timed_ticks(&mut self, count: u64) -> Result<Vec<Vec<PassTime>>> {
        let mut submitted = Vec::new();
        for _ in 0..count {
            submitted.push(self.submit_timed_tick().await?);
        }
        let mut ticks = Vec::new();
        for pieces in submitted {
            let mut times = Vec::new();
            for timings in pieces {
                times.extend(timings.wait(&mut self.engine).await?);
            }
            ticks.push(times);
        }
        self.settle_checks().await?;
        Ok(ticks)
    }

    /// As [`Self::draw`], with each pass timed.
    pub(crate) async fn timed_draw(&mut self, size: [u32; 2]) -> Result<Vec<PassTime>> {
        self.aim(size)?;
        let mut times = Vec::new();
        loop {
            self.recorder.recording.clear();
            self.record(Stage::Frame)?;
            let model = self.pipeline.model();
            self.engine.upload(model, &self.recorder.recording)?;
            let timings = self.engine.submit_timed(model, &self.recorder.recording, "`frame`".into(), 0).await?;
            times.extend(timings.wait(&mut self.engine).await?);
            if !self.resume_if_paused().await? {
                return Ok(times);
            }
        }
    }

    /// Waits until the GPU has done all the work so far, and the checks have tested it.
    pub(crate) async fn finish(&mut self) -> Result<()> {
        self.engine.finish().await?;
        self.settle_checks().await
    }

    /// The bytes of all its textures and buffers.
    pub(crate) fn gpu_bytes(&self) -> u64 {
        self.pipeline.plan().bytes(self.model(), &self.env)
    }

    /// The gigabytes that its adapter reads and writes a second in a plain copy.
    pub(crate) async fn copy_speed(&self) -> Result<f64> {
        copy_bandwidth(&self.engine.gpu).await
    }
}
