//! A run's whole state, away from any device.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::carry::{Moment, Outline, Outlines, losses, outlines};
use super::{Loader, Prepared, Simulation};
use crate::data::Contents;
use crate::error::Result;
use crate::gpu::Gpu;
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
    pub moment: Moment,
    pub preset: Option<String>,
    pub uniforms: IndexMap<String, Tuned>,
    pub tables: Pins,
    /// In a snapshot that the viewer saved, a hash that tells its pipeline from others of the same name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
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
        (settings.kept_preset, settings.tuned) = (self.header.preset.clone(), self.header.uniforms.clone());
        settings.pins = self.header.tables.clone();
        settings.layouts = self.outlines().into_iter().map(|(name, outline)| (name, outline.layout)).collect();
    }

    fn outlines(&self) -> Outlines {
        let outline = |levels: &[Contents]| Outline {
            layout: levels[0].layout.clone(),
            grid: levels[0].grid,
            mips: levels.len(),
        };
        self.resources.iter().map(|(name, levels)| (name.clone(), outline(levels))).collect()
    }
}

impl Simulation {
    /// Waits for the GPU, and reads the whole state back.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let (pipeline, settings) = (self.pipeline.clone(), self.loader().settings);
        let uniforms = pipeline.model().uniforms.iter().zip(self.values.clone());
        let uniforms = uniforms.map(|(it, value)| (it.name.clone(), Tuned { value, base: it.base.clone() })).collect();
        let header = Header {
            moment: self.moment()?,
            preset: settings.kept_preset,
            uniforms,
            tables: settings.pins,
            origin: None,
        };
        let state =
            pipeline.plan().state.iter().map(|&id| Ok((pipeline.model().resources[id].name.clone(), self.levels(id)?)));
        Ok(Snapshot { resources: state.collect::<Result<_>>()?, header, baseline: self.baseline() })
    }

    /// Continues from a snapshot, with the files as they were last loaded. On an error, nothing changes.
    ///
    /// The result says what in the snapshot has no place in this pipeline.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let (mut loader, gpu) = (self.loader(), self.engine.gpu.clone());
        snapshot.configure(&mut loader);
        let mut next = Self::resume(&gpu, loader.load()?.prepare(&gpu)?, snapshot, false)?;
        let losses = next.take_losses();
        self.replace(next);
        Ok(losses)
    }

    /// `prepared` comes from a loader that the snapshot has configured.
    pub(crate) fn resume(gpu: &Gpu, prepared: Prepared, snapshot: &Snapshot, traced: bool) -> Result<Self> {
        let (pipeline, saved) = (prepared.pipeline.clone(), snapshot.outlines());
        let mut simulation = Self::bare(gpu, prepared, snapshot.header.moment.seed)?;
        simulation.session.losses = losses(&saved, &pipeline);
        simulation.fill()?;
        // What only frames use is not saved, and may need `init` too.
        simulation.initialise()?;
        for &id in &pipeline.plan().state {
            let levels = snapshot.resources.get(&pipeline.model().resources[id].name);
            simulation.pour(id, levels.map_or(&[], Vec::as_slice))?;
        }
        let now = outlines(&pipeline);
        let mut changed = pipeline.plan().state.clone();
        changed.retain(|&id| {
            let name = &pipeline.model().resources[id].name;
            saved.get(name) != now.get(name)
        });
        simulation.continue_from(&snapshot.header.moment, &snapshot.baseline, &changed)?;
        simulation.session.trace = traced.then(Vec::new);
        Ok(simulation)
    }
}
