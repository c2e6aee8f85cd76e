//! Start files and the `init` stage.
//!
//! Files are uploaded before `init`. One that the user gave must also outlast the passes that would have made the
//! resource's contents, so it is put back after each pass that writes the resource without reading it.

use super::Simulation;
use crate::data::StartData;
use crate::error::Result;
use crate::model::{Model, Pass, ResourceId, Step};
use crate::plan::{Place, Probes};
use crate::syntax::pipeline::Stage;

/// Whether what the pass leaves in the resource owes nothing to what was there.
pub(super) fn writes_blindly(pass: &Pass, resource: ResourceId) -> bool {
    let uses = || pass.uses.iter().filter(|used| used.view.resource == resource);
    uses().any(|used| used.writes) && !uses().any(|used| used.reads)
}

/// Whether the resource's file must be put back after this step.
fn hides_given_file(model: &Model, step: Step, resource: ResourceId) -> bool {
    let Step::Pass(pass) = step else { return false };
    let pass = &model.passes[pass];
    let Some(file) = &model.resources[resource].file else { return false };
    // A pipeline that names a file of its own means its `init` to draw on top of that, and so on top of the user's.
    let replaces = pass.uses.iter().any(|used| used.view.resource == resource && used.replaces_resource());
    let hides = writes_blindly(pass, resource) && (replaces || !file.is_expected);
    file.is_given() && pass.stage == Stage::Init && hides
}

/// Whether `init` must stop after its passes to put a file back.
pub(super) fn init_hides_a_given_file(model: &Model) -> bool {
    model.leaves(model.stage(Stage::Init)).into_iter().any(|pass| {
        model.passes[pass].uses.iter().any(|used| hides_given_file(model, Step::Pass(pass), used.view.resource))
    })
}

impl Simulation {
    pub(super) async fn initialise(&mut self) -> Result<()> {
        self.upload_files()?;
        if !init_hides_a_given_file(self.model()) {
            return self.run_once(Stage::Init).await;
        }
        if self.session.trace.is_some() {
            self.run_once(Stage::Init).await?;
        } else {
            self.recorder.recording.clear();
            self.recorder.probes = Probes::Outputs;
            self.record(Stage::Init)?;
            self.recorder.probes = Probes::None;
            self.engine.upload(self.pipeline.model(), &self.recorder.recording)?;
            if self.is_debugging() {
                self.run_checked(Stage::Init).await?;
            } else {
                self.submit_with_probes("`init`", 0, async |_, _, _, _| Ok(())).await?;
            }
        }
        // A cache that such a pass wrote describes the contents that the file replaced.
        self.recorder.caches_are_stale = true;
        Ok(())
    }

    pub(super) fn upload_files(&mut self) -> Result<()> {
        let pipeline = self.pipeline.clone();
        for id in pipeline.model().resource_ids() {
            let Some(file) = &pipeline.model().resources[id].file else { continue };
            for (mip, level) in (0..).zip(&file.data.levels) {
                self.engine.write(self.place(id, mip), &level.bytes)?;
            }
        }
        Ok(())
    }

    /// Called just after `step` has written a resource, whose mips are at `places`.
    pub(super) async fn restore_given_file(&mut self, step: Step, id: ResourceId, places: &[Place]) -> Result<()> {
        let pipeline = self.pipeline.clone();
        let Some(file) = &pipeline.model().resources[id].file else { return Ok(()) };
        if !hides_given_file(pipeline.model(), step, id) {
            return Ok(());
        }
        self.upload_start_data(id, &file.data, places).await
    }

    /// Writes `data` over a resource, whose mips are at `places`. Fields that it leaves out stay as they are.
    pub(super) async fn upload_start_data(&mut self, id: ResourceId, data: &StartData, places: &[Place]) -> Result<()> {
        for (mip, &place) in places.iter().enumerate() {
            if data.is_complete() {
                self.engine.write(place, &data.levels[mip].bytes)?;
            } else {
                let mut contents = self.contents_at(id, place).await?;
                data.overlay(mip, &mut contents);
                self.engine.write(place, &contents.bytes)?;
            }
        }
        Ok(())
    }
}
