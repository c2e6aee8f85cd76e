//! Which of a pass's uses need the second side of a double-buffered resource.

use crate::diagnostic::Problems;
use crate::model::{How, Model, Part, Pass};

/// The indices of the uses that must see the old contents through other memory than the pass writes.
/// `parts` are the uses' views, worked out.
pub fn old_uses(model: &Model, pass: &Pass, parts: &[Part], problems: &mut Problems) -> Option<Vec<usize>> {
    let uses = &pass.uses;
    let overlapping = |this: usize| {
        let bound = move |index: usize| uses[index].how != How::Indirect;
        let same = move |other: usize| uses[other].view.resource == uses[this].view.resource;
        (0..uses.len())
            .filter(move |&it| it != this && same(it) && bound(it) && bound(this) && parts[it].overlaps(&parts[this]))
    };
    // A writable global cannot share memory with a read-only one, even if this entry point never writes it.
    let holds =
        |this: usize| uses[this].writes || (uses[this].writable && !overlapping(this).any(|it| uses[it].writes));
    let old: Vec<_> = (0..uses.len()).filter(|&this| !holds(this) && overlapping(this).any(holds)).collect();

    for (this, other) in (0..uses.len()).flat_map(|this| overlapping(this).map(move |other| (this, other))) {
        let (a, b) = (&uses[this], &uses[other]);
        let resource = &model.resources[a.view.resource];
        let harmless = resource.texture.is_none() && a.writable && b.writable && !a.writes && !b.writes;
        let clash = match a.how {
            How::Transfer => true,
            _ => old.contains(&this) == old.contains(&other) && (a.writable || b.writable) && !harmless,
        };
        if clash {
            let message = match a.how {
                How::Transfer => format!("pass \"{}\" copies `{}` onto itself", pass.name, resource.name),
                _ => format!("pass \"{}\" has more than one writable use of `{}`", pass.name, resource.name),
            };
            let [first, second] = [a, b].map(|it| it.global.unwrap_or(it.view.span));
            return problems.error(pass.span, message).also(first, "here").also(second, "and here").none();
        }
    }
    Some(old)
}
