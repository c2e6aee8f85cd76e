//! The values of some expressions after every tick, for plots. They come from the history that the checks read.

use super::{Readings, Simulation};
use crate::error::Result;
use crate::model::{Env, Reading};

/// The expressions' values after one tick, in their order.
pub(crate) struct Sample {
    /// The number of ticks that had run.
    pub ticks: u64,
    pub values: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Sampler {
    pub expressions: Vec<Reading>,
    samples: Vec<Sample>,
}

impl Sampler {
    /// Call this with the state after each tick.
    pub fn sample(&mut self, env: &Env, readings: &Readings) {
        if self.expressions.is_empty() {
            return;
        }
        let value = |reading: &Reading| reading.formula.expr.read_out(env, &|external| readings.get(external));
        self.samples.push(Sample { ticks: env.tick, values: self.expressions.iter().map(value).collect() });
    }
}

impl Simulation {
    /// Samples these after each tick from now on, until the pipeline is next rebuilt.
    pub(crate) async fn sample_each_tick(&mut self, expressions: &[Reading], ticks_per_second: f64) -> Result<()> {
        self.checks.readings.ticks_per_second = ticks_per_second;
        let current = self.checks.sampler.expressions.iter().map(|reading| &reading.text);
        if current.eq(expressions.iter().map(|reading| &reading.text)) {
            return Ok(());
        }
        // The histories that are on their way hold the bytes that were watched until now.
        self.settle_checks().await?;
        self.checks.sampler = Sampler { expressions: expressions.to_vec(), samples: Vec::new() };
        self.checks.watch(self.pipeline.model());
        Ok(())
    }

    /// The samples of the ticks that have been tested since the last call.
    pub(crate) fn take_samples(&mut self) -> Vec<Sample> {
        std::mem::take(&mut self.checks.sampler.samples)
    }
}
