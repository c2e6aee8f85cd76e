//! Records a loop of one `Map` several rounds to a dispatch.

use std::sync::Arc;

use super::command::{Call, Kernel, Place};
use super::recorder::StageRecorder;
use crate::model::{Fusion, LoopId, Step};

impl StageRecorder<'_> {
    /// `None` if the loop is to be recorded round by round, as it must be for anything to look between its rounds.
    pub fn fusion_of(&self, id: LoopId) -> Option<Arc<Fusion>> {
        let fusion = self.recorder.fusions.get(&id)?;
        let fits = self.fused_workgroups(fusion)?.iter().all(|&count| count <= self.limits().workgroups);
        (fits && !self.recorder.has_probes() && self.should_run(Step::Pass(fusion.pass))).then(|| fusion.clone())
    }

    fn fused_workgroups(&self, fusion: &Fusion) -> Option<[u32; 3]> {
        let over = self.model.passes[fusion.pass].map.as_ref()?.over;
        Some(fusion.tiling.workgroups(self.env.shapes[over].size))
    }

    pub fn fused_rounds(&mut self, fusion: &Fusion, rounds: u32) -> Option<()> {
        self.owner = Some(Step::Pass(fusion.pass));
        for first in (0..rounds).step_by(fusion.tiling.steps as usize) {
            let steps = fusion.tiling.steps.min(rounds - first);
            // A round and its pass count as they do when not fused, so that every adapter has the same limit.
            self.count_more_work(2 * steps as usize)?;
            self.env.rounds.push(first);
            let outcome = if steps == 1 { self.pass(fusion.pass) } else { self.fused_pass(fusion, first, steps) };
            self.env.rounds.pop();
            outcome?;
        }
        Some(())
    }

    fn fused_pass(&mut self, fusion: &Fusion, first_round: u32, steps: u32) -> Option<()> {
        let pass = &self.model.passes[fusion.pass];
        let parts = self.parts(pass)?;
        let placed = self.place_uses(pass, &parts)?;
        let own = self.call(fusion.pass, pass.kind.program()?, &placed.places)?;

        let job = self.block(fusion.job_bytes());
        self.patch(job, &[steps, fusion.pass.0 as u32]);
        for step in 0..steps {
            *self.env.rounds.last_mut()? = first_round + step;
            self.write_values(job + Fusion::JOB_PART_BYTES * (1 + step as usize), &fusion.round_values)?;
        }
        let more_places = self.places([Place::Values, Place::Control]);
        let call = Call {
            kernel: Kernel::FusedPass(fusion.pass),
            places: own.places.start..more_places.end,
            offsets: own.offsets.start..own.offsets.end + 1,
            repeated: false,
        };
        self.dispatch(call, self.fused_workgroups(fusion)?);
        self.finish_pass(fusion.pass, &placed.swaps);
        Some(())
    }
}
