//! Which of a pass's uses need the second side of a double-buffered resource.

use crate::diagnostic::Problems;
use crate::model::{Model, Pass, Subresource, UseKind};

/// The indices of the uses that must see the old contents through other memory than the pass writes.
/// `parts` are the uses' views, worked out.
pub fn old_uses(model: &Model, pass: &Pass, parts: &[Subresource], problems: &mut Problems) -> Option<Vec<usize>> {
    let uses = &pass.uses;
    let overlap = |a: usize, b: usize| {
        let are_bound = uses[a].how != UseKind::Indirect && uses[b].how != UseKind::Indirect;
        a != b && uses[a].view.resource == uses[b].view.resource && are_bound && parts[a].overlaps(&parts[b])
    };
    let overlapping = |this: usize| (0..uses.len()).filter(move |&other| overlap(this, other));
    // A writable global cannot share memory with a read-only one, even if this entry point never writes it.
    let is_exclusive =
        |this: usize| uses[this].writes || (uses[this].writable && !overlapping(this).any(|other| uses[other].writes));
    let old: Vec<_> =
        (0..uses.len()).filter(|&this| !is_exclusive(this) && overlapping(this).any(is_exclusive)).collect();

    for (this, first) in uses.iter().enumerate() {
        for other in overlapping(this) {
            let second = &uses[other];
            let resource = &model.resources[first.view.resource];
            let share_memory = old.contains(&this) == old.contains(&other);
            let is_harmless =
                resource.texture.is_none() && first.writable && second.writable && !first.writes && !second.writes;
            let message = if first.how == UseKind::Transfer {
                format!("pass \"{}\" copies `{}` onto itself", pass.name, resource.name)
            } else if share_memory && (first.writable || second.writable) && !is_harmless {
                format!("pass \"{}\" has more than one writable use of `{}`", pass.name, resource.name)
            } else {
                continue;
            };
            let [here, there] = [first, second].map(|used| used.global.unwrap_or(used.view.span));
            return problems.error(pass.span, message).also(here, "here").also(there, "and here").none();
        }
    }
    Some(old)
}
