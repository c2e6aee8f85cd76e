//! The schedule: which passes run, in which memory, and as which commands. All of it is plain data.

mod command;
mod cubes;
mod debug;
mod diagram;
mod draws;
mod export;
mod fused;
mod loops;
mod passes;
mod pause;
mod ping_pong;
mod recorder;
mod reuse;
mod sharing;
mod slots;
#[cfg(test)]
mod tests;
mod transfer;

use std::collections::{HashMap, HashSet};

pub use command::*;
pub use cubes::check_cubes;
pub use debug::{CheckedDispatch, StageStart, pass_facts, use_of_binding, use_of_region};
pub use export::{GraphFormat, export};
pub use loops::{CONTROL_WORDS_PER_LOOP, LoopCount};
pub use recorder::{DeviceLimits, Probes, Recorder};
pub use slots::{Slot, SlotId};

use crate::diagnostic::Problems;
use crate::graph::{self, Dag, Order, flow};
use crate::ids::IdVec;
use crate::limits;
use crate::model::{Env, LoopId, Model, PassId, PassKind, ResourceId, Role, Step};
use crate::syntax::pipeline::Stage;

#[derive(Debug)]
pub struct Plan {
    /// By stage.
    pub dags: [Dag; 4],
    pub dead: HashSet<PassId>,
    order: Order,
    /// Whether each pass's dispatch can be worked out once and used again.
    reusable: IdVec<PassId, bool>,
    /// Whether some rounds of each loop may have a mistake that its first rounds lack.
    rounds_differ: IdVec<LoopId, bool>,
    /// The caches to zero after each pass.
    outdated: IdVec<PassId, Vec<ResourceId>>,
    pub slot_of: IdVec<ResourceId, SlotId>,
    pub slots: IdVec<SlotId, Slot>,
    /// The run's state: what lasts from tick to tick and does not depend on frames.
    pub state: Vec<ResourceId>,
}

impl Plan {
    pub fn new(model: &Model, problems: &mut Problems) -> Self {
        let dags = Stage::ALL.map(|stage| graph::dag(model, stage));
        let dead = dags.each_ref().map(|dag| graph::dead_passes(model, dag));
        graph::check(model, &dead, problems);
        check_cubes(model, &model.env, problems);
        let lifetimes = dags.each_ref().map(|dag| graph::lifetimes(model, dag));
        let (slot_of, slots) = slots::assign(model, &lifetimes);
        let mut plan = Self {
            dags,
            dead: dead.into_iter().flatten().collect(),
            order: Order::default(),
            reusable: model.passes.iter().map(|pass| reuse::is_reusable(model, pass)).collect(),
            rounds_differ: pause::loops_whose_rounds_differ(model),
            outdated: flow::outdated_caches(model),
            slot_of,
            slots,
            state: state(model),
        };
        for slot in plan.dry_run(model, problems) {
            plan.slots[slot].doubled = true;
        }
        plan.check_memory(model, problems);
        plan.order = plan.choose_order(model);
        plan
    }

    pub fn bytes(&self, model: &Model, env: &Env) -> u64 {
        self.slots.iter().map(|slot| slot.bytes(model, env)).fold(0, u64::saturating_add)
    }

    /// Records each stage once, which finds what is wrong only for these values. It returns the slots that need a
    /// second side.
    fn dry_run(&self, model: &Model, problems: &mut Problems) -> Vec<SlotId> {
        let mut recorder = Recorder::new(model, self, DeviceLimits::default());
        recorder.keep_dead = true;
        for stage in Stage::ALL {
            recorder.record(model, self, stage, &mut model.env.clone(), problems);
        }
        let mut doubled: Vec<_> = recorder.recording.places.iter().filter_map(Place::back_slot).collect();
        // A pass that is skipped at these values may run later.
        for pass in model.passes.iter().filter(|pass| pass.uses.iter().all(|used| used.view.is_whole())) {
            let whole = vec![Default::default(); pass.uses.len()];
            for index in ping_pong::old_uses(model, pass, &whole, problems).unwrap_or_default() {
                doubled.push(self.slot_of[pass.uses[index].view.resource]);
            }
        }
        doubled
    }

    fn choose_order(&self, model: &Model) -> Order {
        let mut order = Order::default();
        for (stage, dag) in Stage::ALL.into_iter().zip(&self.dags) {
            if dag.node_weights().any(|node| self.ends_compute_pass(model, node.step)) {
                let chains = self.hidden_dependencies(model, dag);
                order.add_stage(model, stage, dag, &chains, |step| self.ends_compute_pass(model, step));
            }
        }
        order
    }

    /// Lists of steps that depend on each other with no edge to show it: those whose transients share a slot, and
    /// those that use a cache or have it zeroed.
    fn hidden_dependencies(&self, model: &Model, dag: &Dag) -> Vec<Vec<Step>> {
        let mut has_hidden_writes: IdVec<SlotId, _> = vec![false; self.slots.len()].into();
        for (id, &slot) in self.slot_of.iter_enumerated() {
            has_hidden_writes[slot] |= self.slots[slot].resource != id || model.resources[id].role == Role::Cache;
        }
        let mut chains = HashMap::<SlotId, Vec<Step>>::new();
        for node in dag.node_weights() {
            let zeroed = if let Step::Pass(id) = node.step { &self.outdated[id][..] } else { &[] };
            for resource in node.accesses.iter().map(|access| access.resource).chain(zeroed.iter().copied()) {
                let slot = self.slot_of[resource];
                if has_hidden_writes[slot] {
                    chains.entry(slot).or_default().push(node.step);
                }
            }
        }
        chains.into_values().collect()
    }

    /// Whether the step is likely to record something other than dispatches. A wrong guess costs only time.
    fn ends_compute_pass(&self, model: &Model, step: Step) -> bool {
        let pass = match step {
            Step::Pass(id) if self.dead.contains(&id) => return false,
            Step::Pass(id) => &model.passes[id],
            Step::Loop(id) => return model.loops[id].steps.iter().any(|&step| self.ends_compute_pass(model, step)),
        };
        match pass.kind {
            PassKind::Render(..) => true,
            PassKind::Clear(_) | PassKind::Copy => {
                let mut written = pass.uses.iter().filter(|used| used.writes).map(|used| used.view.resource);
                written.any(|id| model.resources[id].texture.is_some() && !self.is_storage(id))
            }
            _ => false,
        }
    }

    /// Whether its `Clear`s and `Copy`s are dispatches, which neither split a pass nor escape a `while` loop.
    fn is_storage(&self, texture: ResourceId) -> bool {
        self.slots[self.slot_of[texture]].texture_usage.contains(wgpu::TextureUsages::STORAGE_BINDING)
    }

    fn check_memory(&self, model: &Model, problems: &mut Problems) {
        let total = self.bytes(model, &model.env);
        if total <= limits::GPU_BYTES || problems.errors() > 0 {
            return;
        }
        let Some(largest) = self.slots.iter().max_by_key(|slot| slot.bytes(model, &model.env)) else { return };
        let resource = &model.resources[largest.resource];
        let limit = limits::GPU_BYTES >> 20;
        let message = format!("the pipeline takes {} MiB of GPU memory, over the limit of {limit} MiB", total >> 20);
        problems.error(resource.span, message).here(format!("`{}` is the largest", resource.name));
    }
}

fn state(model: &Model) -> Vec<ResourceId> {
    let frame_writes = flow::touches(model, model.stage(Stage::Frame)).filter(|(_, access)| access.writes);
    let drawn: HashSet<_> = frame_writes.map(|(_, access)| access.resource).collect();
    let is_state = |id: &ResourceId| {
        let resource = &model.resources[*id];
        resource.role == Role::Kept && !resource.window_sized && !resource.is_depth() && !drawn.contains(id)
    };
    model.resource_ids().filter(is_state).collect()
}
