//! Most passes make the same dispatch in every tick and round of a recording, but for a few values. Those are worked
//! out once.

use std::sync::Arc;

use super::command::{Call, DispatchKey, Dispatched};
use super::recorder::StageRecorder;
use crate::model::{Bound, Formula, Launch, Model, Pass, PassId, PassKind, Program, ResourceId, Role, View};
use crate::plan::Side;

/// Whether its places and workgroups depend only on which side each of its resources is on.
pub fn is_reusable(model: &Model, pass: &Pass) -> bool {
    let fixed = |formulas: &[Formula]| !formulas.iter().any(|it| it.expr.varies());
    let fixed_view = |view: &View| fixed(view.mip.as_slice()) && fixed(view.layer.as_slice());
    let fixed_launch = match &pass.kind {
        PassKind::Compute(_, Launch::Over(view)) => fixed_view(view),
        PassKind::Compute(_, Launch::Threads(axes) | Launch::Workgroups(axes)) => fixed(axes),
        _ => false,
    };
    // A transient is zeroed at its first use in each tick.
    let lasts = |view: &View| model.resources[view.resource].role != Role::Transient;
    let fixed_uses = pass.uses.iter().all(|it| fixed_view(&it.view) && lasts(&it.view));
    fixed_launch && fixed_uses && pass.uses.len() <= u64::BITS as usize
}

impl StageRecorder<'_> {
    /// `None` for a pass that is not reusable.
    pub fn dispatch_key(&self, pass: PassId) -> Option<DispatchKey> {
        let uses = self.plan.reusable[pass].then(|| &self.model.passes[pass].uses)?;
        let is_back = |resource: ResourceId| self.slot(resource).1 == Side::Back;
        let sides = uses.iter().fold(0, |sides, it| sides << 1 | u64::from(is_back(it.view.resource)));
        Some(DispatchKey { pass, sides })
    }

    pub fn known_dispatch(&self, key: DispatchKey) -> Option<Arc<Dispatched>> {
        self.recorder.recording.dispatched.get(&key).cloned()
    }

    /// A uniform block is shared with the first dispatch, unless something in it varies.
    pub fn dispatch_again(&mut self, program: &Program, first: &Dispatched) -> Option<()> {
        let blocks = program.bindings.iter().filter_map(|binding| match &binding.source {
            Bound::Values { size, slots } => Some((*size, slots)),
            _ => None,
        });
        let first_offset = self.recorder.recording.offsets.len();
        for ((size, slots), offset) in blocks.zip(first.call.offsets.clone()) {
            let from = self.recorder.recording.offsets[offset];
            if slots.iter().any(|slot| slot.varies) {
                let start = self.block(size);
                self.recorder.recording.values.copy_within(from as usize..from as usize + size, start);
                self.fill(start, slots.iter().filter(|slot| slot.varies))?;
            } else {
                self.recorder.recording.offsets.push(from);
            }
        }
        let offsets = first_offset..self.recorder.recording.offsets.len();
        self.dispatch(Call { offsets, repeated: true, ..first.call.clone() }, first.groups);
        Some(())
    }
}
