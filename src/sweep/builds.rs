//! Builds the pipeline once for all the runs that differ only in values which fix no size or override.

use std::collections::VecDeque;

use super::Sweep;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::model::Assignments;
use crate::runtime::Prepared;
use crate::syntax::value::Value;

const MOST_KEPT: usize = 32;

/// What a run starts from.
pub struct Build {
    pub prepared: Prepared,
    /// Its varied uniforms.
    pub values: Assignments,
}

impl Build {
    pub fn bytes(&self) -> u64 {
        self.prepared.pipeline.gpu_bytes()
    }
}

pub struct Builds<'a> {
    sweep: &'a Sweep,
    gpu: &'a Gpu,
    /// The latest first.
    kept: VecDeque<Prepared>,
}

impl<'a> Builds<'a> {
    pub fn new(sweep: &'a Sweep, gpu: &'a Gpu) -> Self {
        Self { sweep, gpu, kept: VecDeque::new() }
    }

    /// `values` has one for each varied uniform.
    pub async fn for_values(&mut self, values: &[Value]) -> Result<Build> {
        let varied = || self.sweep.settings.vary.iter().map(|(name, _)| name).zip(values);
        let checked = varied().map(|(name, value)| self.sweep.pipeline.model().check_value(name, value));
        let values: Assignments = checked.collect::<std::result::Result<_, _>>().map_err(Error::Input)?;
        let serves = |prepared: &&Prepared| {
            let model = prepared.pipeline.model();
            values.iter().all(|(id, value)| !model.uniforms[*id].structural || model.values[*id] == *value)
        };
        if let Some(prepared) = self.kept.iter().find(serves) {
            return Ok(Build { prepared: prepared.clone(), values });
        }

        // The loader has the files as they were when the sweep began, whatever has been saved since.
        let earlier = self.kept.front().map_or(&self.sweep.pipeline, |prepared| &prepared.pipeline);
        let mut loader = self.sweep.pipeline.loader().clone().reusing(earlier);
        for (name, value) in varied() {
            loader = loader.set(name, value.clone());
        }
        let prepared = loader.load()?.prepare(self.gpu).await?;
        self.kept.push_front(prepared.clone());
        self.kept.truncate(MOST_KEPT);
        Ok(Build { prepared, values })
    }
}
