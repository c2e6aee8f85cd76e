//! Looking at resources between passes: for traces, and for the inspector.

use serde::{Deserialize, Serialize};

use super::Simulation;
use super::init::init_hides_a_given_file;
use super::report::hash;
use crate::data::Contents;
use crate::error::Result;
use crate::model::{PassId, ResourceId, Step, Subresource};
use crate::plan::{Action, Place, Probes};
use crate::syntax::pipeline::Stage;

/// One output of one pass. A pass in a loop has a line for each round that ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceLine {
    /// The value of the `tick` builtin.
    pub tick: u64,
    pub stage: String,
    pub pass: String,
    pub resource: String,
    pub hash: String,
}

impl Simulation {
    /// The lines since the last call.
    pub(crate) fn take_trace(&mut self) -> Vec<TraceLine> {
        self.session.trace.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) async fn submit_traced(&mut self, stage: Stage, what: &str, ticks: u32) -> Result<()> {
        let tick = self.env.tick - u64::from(ticks);
        self.submit_with_probes(what, ticks, async |this, step, id, places| {
            // A capture may ask for what the pass does not write.
            if !Probes::outputs(this.model(), step).contains(&id) {
                return Ok(());
            }
            let Some(levels) = this.levels_at(id, places).await? else { return Ok(()) };
            let pass = this.model().step_name(step).into();
            let resource = this.model().resources[id].name.clone();
            let line = TraceLine { tick, stage: stage.name().into(), pass, resource, hash: hash(&levels) };
            this.session.trace.get_or_insert_default().push(line);
            Ok(())
        })
        .await
    }

    /// `None` if this adapter cannot read the resource back.
    async fn levels_at(&mut self, id: ResourceId, places: &[Place]) -> Result<Option<Vec<Contents>>> {
        if !self.can_read(id) {
            return Ok(None);
        }
        let mut levels = Vec::new();
        for &place in places {
            levels.push(self.contents_at(id, place).await?);
        }
        Ok(Some(levels))
    }

    /// Submits the recording piece by piece, and shows `visit` the places of each marked resource's mips.
    pub(super) async fn submit_with_probes(
        &mut self,
        what: &str,
        ticks: u32,
        mut visit: impl AsyncFnMut(&mut Self, Step, ResourceId, &[Place]) -> Result<()>,
    ) -> Result<()> {
        let pipeline = self.pipeline.clone();
        let end = self.recorder.recording.commands.len();
        let mut start = 0;
        for index in 0..end {
            let command = &self.recorder.recording.commands[index];
            let (Some(step), &Action::Probe { resource, place: Place::Slot(slot, side, _), gate }) =
                (command.owner, &command.action)
            else {
                continue;
            };
            let what = format!("pass \"{}\" in {what}", pipeline.model().step_name(step));
            self.engine.submit(pipeline.model(), &self.recorder.recording, start..index, what, 0).await?;
            start = index;
            if let Some(gate) = gate {
                let arguments =
                    self.engine.download_start(Place::Arguments, 16 * gate + 4).await?.wait(&mut self.engine).await?;
                if arguments[0].ends_with(&[0; 4]) {
                    continue;
                }
            }
            let place = |mip| Place::Slot(slot, side, Subresource { mip: Some(mip), layer: None });
            let places: Vec<_> = (0..self.env.shapes[resource].mips).map(place).collect();
            self.restore_given_file(step, resource, &places).await?;
            self.capture(step, resource, Place::Slot(slot, side, Default::default())).await?;
            visit(self, step, resource, &places).await?;
        }
        self.engine.submit(pipeline.model(), &self.recorder.recording, start..end, what.into(), ticks).await
    }

    /// A resource's mips as they would be just after `pass` (its last round, in a loop) if its stage ran now; `None` if
    /// the pass would not run. The stage runs on a copy of the state, so looking changes nothing.
    pub(crate) async fn peek(&mut self, resource: ResourceId, pass: PassId) -> Result<Option<Vec<Contents>>> {
        let stage = self.model().passes[pass].stage;
        let mut copy = if stage == Stage::Init { self.zeroed_copy().await? } else { self.duplicate().await? };
        if stage == Stage::Init {
            copy.env.tick = 0;
            copy.upload_files()?;
        }
        let restores_files = stage == Stage::Init && init_hides_a_given_file(self.model());
        copy.recorder.probes = if restores_files { Probes::Outputs } else { Probes::After(pass, resource) };
        copy.record(stage)?;
        copy.engine.upload(copy.pipeline.model(), &copy.recorder.recording)?;
        let mut seen = None;
        copy.submit_with_probes("the inspector", 0, async |copy, step, id, places| {
            if step == Step::Pass(pass) && id == resource {
                seen = copy.levels_at(id, places).await?;
            }
            Ok(())
        })
        .await?;
        Ok(seen)
    }
}
