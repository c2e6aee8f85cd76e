//! Most passes make the same dispatch in every tick and round of a recording, but for a few values. Those are worked
//! out once.

use std::sync::Arc;

use super::command::{Call, DispatchKey, Dispatched};
use super::recorder::StageRecorder;
use crate::model::{BindingSource, DispatchSize, Formula, Model, Pass, PassId, PassKind, Program, Role, View};
use crate::plan::Side;

/// Whether its places and workgroups depend only on which side each of its resources is on.
pub fn is_reusable(model: &Model, pass: &Pass) -> bool {
    let fixed = |formulas: &[Formula]| !formulas.iter().any(|formula| formula.expr.varies());
    let fixed_view = |view: &View| fixed(view.mip.as_slice()) && fixed(view.layer.as_slice());
    let fixed_size = match &pass.kind {
        PassKind::Compute(_, DispatchSize::Over(view)) => fixed_view(view),
        PassKind::Compute(_, DispatchSize::Threads(axes) | DispatchSize::Workgroups(axes)) => fixed(axes),
        _ => false,
    };
    // A transient is zeroed at its first use in each tick.
    let lasts = |view: &View| model.resources[view.resource].role != Role::Transient;
    let fixed_uses = pass.uses.iter().all(|used| fixed_view(&used.view) && lasts(&used.view));
    fixed_size && fixed_uses && pass.uses.len() <= u64::BITS as usize
}

impl StageRecorder<'_> {
    /// `None` for a pass that is not reusable.
    pub fn dispatch_key(&self, pass: PassId) -> Option<DispatchKey> {
        if !self.plan.reusable[pass] || self.recorder.is_debugging() {
            return None;
        }
        let mut sides = 0;
        for used in &self.model.passes[pass].uses {
            let (_, side) = self.slot(used.view.resource);
            sides = sides << 1 | u64::from(side == Side::Back);
        }
        Some(DispatchKey { pass, sides })
    }

    pub fn known_dispatch(&self, key: DispatchKey) -> Option<Arc<Dispatched>> {
        self.recorder.recording.dispatched.get(&key).cloned()
    }

    /// A uniform block is shared with the first dispatch, unless something in it varies.
    pub fn dispatch_again(&mut self, program: &Program, first: &Dispatched) -> Option<()> {
        let blocks = program.bindings.iter().filter_map(|binding| match &binding.source {
            BindingSource::Values { size, slots } => Some((*size, slots)),
            _ => None,
        });
        let first_offset = self.recorder.recording.offsets.len();
        for ((size, scalars), offset) in blocks.zip(first.call.offsets.clone()) {
            let from = self.recorder.recording.offsets[offset];
            if scalars.iter().any(|scalar| scalar.varies) {
                let start = self.block(size);
                self.recorder.recording.values.copy_within(from as usize..from as usize + size, start);
                self.write_values(start, scalars.iter().filter(|scalar| scalar.varies))?;
            } else {
                self.recorder.recording.offsets.push(from);
            }
        }
        let offsets = first_offset..self.recorder.recording.offsets.len();
        self.dispatch(Call { offsets, repeated: true, ..first.call.clone() }, first.groups);
        Some(())
    }
}
