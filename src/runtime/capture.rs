//! Keeps what a resource held just after a pass, for `--dump RESOURCE@PASS`.
//!
//! The end of a run is not always known beforehand, so the resource is copied on the GPU each time that the pass runs.

use super::Simulation;
use crate::data::Contents;
use crate::diagnostic::unknown;
use crate::error::{Error, Result};
use crate::gpu::Engine;
use crate::model::{PassId, ResourceId, Step};
use crate::plan::Place;
use crate::syntax::pipeline::Stage;

/// The latest copy of a resource.
pub(super) struct Capture {
    pass: PassId,
    resource: ResourceId,
    engine: Engine,
    place: Place,
}

impl Simulation {
    /// Begins to keep a resource after a pass, also through reloads.
    pub(crate) fn capture_after(&mut self, resource: &str, pass: &str) -> Result<ResourceId> {
        let (_, id) = self.find_capture(resource, pass)?;
        self.session.captures.push((resource.into(), pass.into()));
        Ok(id)
    }

    /// Where stages share a name, it means the pass of `tick`.
    fn find_capture(&self, resource: &str, pass: &str) -> Result<(PassId, ResourceId)> {
        let model = self.model();
        let id = model.resource(resource).map_err(Error::Input)?;
        if !self.can_read(id) {
            return Err(Error::Input(format!("this adapter cannot read back the depth texture `{resource}`")));
        }
        let stages = [Stage::Tick, Stage::Input, Stage::Init, Stage::Frame];
        let passes = || stages.into_iter().flat_map(|stage| model.leaves(model.stage(stage)));
        let Some(found) = passes().find(|&it| model.passes[it].name == pass) else {
            return Err(Error::Input(unknown("pass", pass, passes().map(|it| &model.passes[it].name))));
        };
        // Transients share memory, so after any other pass this one may hold another's contents.
        let is_used = model.passes[found].uses.iter().any(|used| used.view.resource == id);
        if self.readable(resource).is_err() && !is_used {
            return Err(Error::Input(format!("`{resource}` is transient, and pass \"{pass}\" does not use it")));
        }
        Ok((found, id))
    }

    /// What a run of `stage` is to capture. `init` and `frame` can be run on a copy at any time, and need nothing kept.
    pub(super) fn captures_in(&self, stage: Stage) -> Vec<(PassId, ResourceId)> {
        let mut captures = Vec::new();
        for (resource, pass) in &self.session.captures {
            if let Ok(capture) = self.find_capture(resource, pass)
                && matches!(stage, Stage::Tick | Stage::Input)
                && self.model().passes[capture.0].stage == stage
            {
                captures.push(capture);
            }
        }
        captures
    }

    /// Called just after `step` has run, with where a resource then is.
    pub(super) async fn capture(&mut self, step: Step, resource: ResourceId, place: Place) -> Result<()> {
        let Step::Pass(pass) = step else { return Ok(()) };
        if !self.recorder.captures.contains(&(pass, resource)) {
            return Ok(());
        }
        let earlier = self.captures.iter().position(|it| it.pass == pass && it.resource == resource);
        let mut engine = match earlier {
            Some(index) => self.captures.swap_remove(index).engine,
            None => {
                let kernels = self.engine.kernels().clone();
                Engine::new(&self.engine.gpu, self.model(), self.pipeline.plan(), &self.env, kernels)?
            }
        };
        engine.copy_from(&mut self.engine, &[[place; 2]]).await?;
        self.captures.push(Capture { pass, resource, engine, place });
        Ok(())
    }

    /// The resource's largest mip, as it was just after the pass last ran.
    pub(crate) async fn captured(&mut self, resource: &str, pass: &str, screen: [u32; 2]) -> Result<Contents> {
        let (pass_id, id) = self.find_capture(resource, pass)?;
        let has_not_run = || Error::Input(format!("cannot dump `{resource}` after pass \"{pass}\", which has not run"));
        let stage = self.model().passes[pass_id].stage;
        if stage == Stage::Frame {
            self.aim(screen)?;
        }
        if matches!(stage, Stage::Init | Stage::Frame) {
            return Ok(self.peek(id, pass_id).await?.ok_or_else(has_not_run)?.swap_remove(0));
        }
        let capture = self.captures.iter_mut().find(|it| it.pass == pass_id && it.resource == id);
        let Capture { engine, place, .. } = capture.ok_or_else(has_not_run)?;
        let bytes = engine.download(&[*place]).await?.wait(engine).await?.swap_remove(0);
        Ok(self.model().resources[id].holding(self.env.shapes[id], 0, bytes))
    }
}
