//! What a run has come to.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::Simulation;
use crate::data::Contents;
use crate::error::Result;
use crate::layout::Scalar;
use crate::model::{LoopId, Model};
use crate::plan::{CONTROL_WORDS_PER_LOOP, LoopCount, Place};
use crate::syntax::pipeline::Stage;
use crate::syntax::value::Value;

/// The state after exactly [`Report::ticks`] ticks. It serialises to the line that `--json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// All ticks so far, those before a snapshot too.
    pub ticks: u64,
    /// Whether `until` ended the run on this tick. `None`, and left out of the JSON, if there is no `until`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until_reached: Option<bool>,
    /// The adapter's name.
    pub adapter: String,
    /// `vulkan`, `gl`, `metal` or `dx12`.
    pub backend: String,
    /// Each readback buffer that frames do not write, decoded by field name.
    pub readback: IndexMap<String, serde_json::Value>,
    /// A hash of each texture and buffer that lasts from tick to tick.
    pub hashes: IndexMap<String, String>,
    /// Each loop outside `frame`.
    pub loops: IndexMap<String, LoopReport>,
    /// The shaders' `seed`.
    pub seed: u32,
    /// Each uniform's value now.
    pub settings: IndexMap<String, serde_json::Value>,
}

/// How a `Loop` has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoopReport {
    /// Its rounds in the last run of its stage.
    pub rounds: u32,
    /// The runs in which it stopped at `max` with its field still set.
    pub hit_max: u32,
}

type Record = [u32; CONTROL_WORDS_PER_LOOP];

pub(super) fn hash(levels: &[Contents]) -> String {
    let mut hasher = XxHash3_64::new();
    for level in levels {
        std::hash::Hasher::write(&mut hasher, &level.bytes);
    }
    format!("{:016x}", std::hash::Hasher::finish(&hasher))
}

/// Each of the model's uniforms with its value, for a report.
pub(super) fn named_values<'a>(
    model: &Model,
    values: impl IntoIterator<Item = &'a Value>,
) -> IndexMap<String, serde_json::Value> {
    model.uniforms.iter().zip(values).map(|(uniform, value)| (uniform.name.clone(), json_of(value))).collect()
}

/// Whole numbers have no decimal point, so that readers take a size for an integer.
fn json_of(value: &Value) -> serde_json::Value {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Number(number) if Scalar::I64.holds(*number) => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json_of).collect(),
    }
}

impl Simulation {
    pub(crate) fn settings(&self) -> IndexMap<String, serde_json::Value> {
        named_values(self.model(), &self.values)
    }

    /// As [`Self::report`], but it never blocks.
    pub async fn report_async(&mut self) -> Result<Report> {
        let pipeline = self.pipeline.clone();
        let mut readback = IndexMap::new();
        let mut hashes = IndexMap::new();
        for &id in &pipeline.plan().state {
            let resource = &pipeline.model().resources[id];
            let levels = self.levels(id).await?;
            hashes.insert(resource.name.clone(), hash(&levels));
            if resource.readback {
                readback.insert(resource.name.clone(), levels[0].json());
            }
        }
        let loops = self.loops().await?;
        let info = self.engine.gpu.info();
        let backend = info.backend.to_str().into();
        Ok(Report {
            ticks: self.env.tick,
            until_reached: self.model().until.as_ref().map(|_| self.until_reached()),
            adapter: info.name,
            backend,
            readback,
            hashes,
            loops,
            seed: self.env.seed,
            settings: self.settings(),
        })
    }

    pub(crate) async fn loops(&mut self) -> Result<IndexMap<String, LoopReport>> {
        let control = self.engine.download(&[Place::Control]).await?.wait(&mut self.engine).await?;
        self.loops_of(&control[0])
    }

    /// Decodes [`Place::Control`], and fails if it holds a fault.
    pub(super) fn loops_of(&self, control: &[u8]) -> Result<IndexMap<String, LoopReport>> {
        let model = self.model();
        let records: Vec<Record> = bytemuck::pod_collect_to_vec(control);
        self.fail_on_faults(records[0])?;
        let report = |id: LoopId| {
            let [rounds, hit_max, counted, _] = records[id.0 + 1];
            let count = self.recorder.counts[id];
            let serial = self.recorder.serials[model.loops[id].stage as usize];
            let current = |rounds, counted| if counted == serial { rounds } else { 0 };
            (
                model.loops[id].name.clone(),
                LoopReport { rounds: current(rounds, counted) + current(count.rounds, count.serial), hit_max },
            )
        };
        // Where stages share a name, the last one in wins.
        let of = |stage| (0..model.loops.len()).map(LoopId).filter(move |&id| model.loops[id].stage == stage);
        Ok([Stage::Init, Stage::Input, Stage::Tick].into_iter().flat_map(of).map(report).collect())
    }

    pub(super) fn restore_loops(&mut self, loops: &IndexMap<String, LoopReport>) -> Result<()> {
        let mut records: Vec<Record> = vec![Record::default()];
        for (it, count) in self.pipeline.model().loops.iter().zip(&mut self.recorder.counts) {
            let saved = loops.get(&it.name).copied().unwrap_or_default();
            let serial = self.recorder.serials[it.stage as usize];
            *count = LoopCount::default();
            records.push([saved.rounds, saved.hit_max, serial, serial]);
        }
        self.engine.write(Place::Control, bytemuck::cast_slice(&records))
    }
}
