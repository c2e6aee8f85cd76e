//! A run's whole state, away from any device.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::carry::{Outlines, RunState, losses};
use super::tuning::{lost_values, missed_resets};
use super::{Loader, Prepared, Simulation};
use crate::data::{Contents, Outline};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::layout::NamedBits;
use crate::model::{Pins, Tuned};

/// Everything needed to continue a run: on any adapter, and in an edited pipeline by the rules of a reload.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub(crate) header: Header,
    /// Each resource's mips, the largest first.
    pub(crate) resources: IndexMap<String, Vec<Contents>>,
    /// The readback buffers just after `init`.
    pub(crate) baseline: IndexMap<String, Contents>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub moment: RunState,
    pub preset: Option<String>,
    pub uniforms: IndexMap<String, Tuned>,
    pub tables: Pins,
    /// In a snapshot that the viewer saved, a hash that tells its pipeline from others of the same name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// By resource. They only let `diff` name what differs; a restored run goes by its own files.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub bit_fields: IndexMap<String, Vec<NamedBits>>,
}

impl Snapshot {
    /// The number of ticks that had run.
    pub fn ticks(&self) -> u64 {
        self.header.moment.ticks
    }

    pub(crate) fn bytes(&self) -> usize {
        self.resources.values().flatten().map(|level| level.bytes.len()).sum()
    }

    /// Makes `loader` build the pipeline with this run's values and row ids, where it does not say otherwise.
    pub(crate) fn configure(&self, loader: &mut Loader) {
        let settings = &mut loader.settings;
        settings.kept_preset = self.header.preset.clone();
        settings.tuned = self.header.uniforms.clone();
        settings.pins = self.header.tables.clone();
        settings.layouts = self.outlines().into_iter().map(|(name, outline)| (name, outline.layout)).collect();
    }

    fn outlines(&self) -> Outlines {
        self.resources.iter().map(|(name, levels)| (name.clone(), Outline::of(levels))).collect()
    }

    /// A warning for each file of `loader` whose contents the snapshot replaces.
    pub(crate) fn hidden_files(&self, loader: &Loader) -> Vec<String> {
        let hidden = loader.settings.data.iter().filter(|(name, _)| self.resources.contains_key(*name));
        let warning = |(name, path): (&String, &PathBuf)| {
            format!("`{name}` continues from the snapshot, so `{}` has no effect until a reset", path.display())
        };
        hidden.map(warning).collect()
    }
}

impl Simulation {
    /// As [`Self::snapshot`], but it never blocks.
    pub async fn snapshot_async(&mut self) -> Result<Snapshot> {
        // A run cannot go on from the middle of a tick, so one that a finding has stopped is saved from its start.
        self.swap_with_stage_start();
        let snapshot = self.snapshot_now().await;
        self.swap_with_stage_start();
        snapshot
    }

    async fn snapshot_now(&mut self) -> Result<Snapshot> {
        let pipeline = self.pipeline.clone();
        let mut uniforms = IndexMap::new();
        for (uniform, value) in pipeline.model().uniforms.iter().zip(&self.values) {
            uniforms.insert(uniform.name.clone(), Tuned { value: value.clone(), base: uniform.base.clone() });
        }
        let tables = self.loader().settings.pins;
        let mut bit_fields = IndexMap::new();
        for resource in pipeline.model().resources.iter().filter(|resource| !resource.bits.is_empty()) {
            bit_fields.insert(resource.name.clone(), resource.named_bits(&pipeline.model().tables));
        }
        let moment = self.moment().await?;
        let header = Header { moment, preset: self.preset(), uniforms, tables, origin: None, bit_fields };
        let mut resources = IndexMap::new();
        for &id in &pipeline.plan().state {
            resources.insert(pipeline.model().resources[id].name.clone(), self.levels(id).await?);
        }
        Ok(Snapshot { header, resources, baseline: self.baseline() })
    }

    /// As [`Self::restore`], but it never blocks.
    pub async fn restore_async(&mut self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let mut loader = self.loader();
        let gpu = self.engine.gpu.clone();
        snapshot.configure(&mut loader);
        let mut next = Self::resume(&gpu, loader.load()?.prepare(&gpu).await?, snapshot, false).await?;
        let losses = next.take_losses();
        self.replace(next);
        Ok(losses)
    }

    /// `prepared` comes from a loader that the snapshot has configured.
    pub(crate) async fn resume(gpu: &Gpu, prepared: Prepared, snapshot: &Snapshot, traced: bool) -> Result<Self> {
        let pipeline = prepared.pipeline.clone();
        let header = &snapshot.header;
        let mut simulation = Self::unallocated(gpu, prepared, header.moment.seed)?;
        simulation.session.losses = losses(&snapshot.outlines(), &pipeline);
        simulation.session.losses.extend(lost_values(&header.uniforms, header.preset.as_ref(), &pipeline));
        simulation.session.losses.extend(missed_resets(&header.uniforms, pipeline.model()));
        simulation.allocate().await?;
        // What only frames use is not saved, and may need `init` too.
        simulation.initialise().await?;
        let mut changed = Vec::new();
        for &id in &pipeline.plan().state {
            let resource = &pipeline.model().resources[id];
            let Some(levels) = snapshot.resources.get(&resource.name) else {
                changed.push(id);
                continue;
            };
            simulation.migrate(id, levels).await?;
            if !Outline::of(levels).matches(&resource.outline(simulation.env.shapes[id])) {
                changed.push(id);
            }
        }
        simulation.continue_from(&snapshot.header.moment, &snapshot.baseline, &changed).await?;
        simulation.session.trace = traced.then(Vec::new);
        Ok(simulation)
    }
}
