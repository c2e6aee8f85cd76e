//! An `overwrites` that helps some of what a pass writes, but is wrong or idle for a part of it.

use crate::diagnostic::Problems;
use crate::model::{BindingSource, Model, Pass, Role, Use, UseKind};
use crate::syntax::resource::FlagOrNames;

/// Whether the promise saves zeroing or copying the resource that `written` is of.
pub fn saves_work(model: &Model, pass: &Pass, written: &Use) -> bool {
    let resource = written.view.resource;
    let is_read_apart = pass.uses.iter().any(|used| used.view.resource == resource && !used.writes);
    // A transient that the pass reads is zeroed or kept all the same.
    is_read_apart || (model.resources[resource].role == Role::Transient && !written.reads)
}

pub fn lint_overwrites(model: &Model, pass: &Pass, promise: &FlagOrNames, problems: &mut Problems) {
    let Some(program) = pass.kind.program() else { return };
    for (index, written) in pass.uses.iter().enumerate().filter(|(_, used)| used.overwrites) {
        let name = &model.resources[written.view.resource].name;
        if !saves_work(model, pass, written) {
            // An attachment that is cleared counts as overwritten without being named.
            if let FlagOrNames::Named(names) = promise
                && let Some(named) = names.iter().find(|named| named.value == *name)
            {
                let message = format!("`overwrites` has no effect on `{name}`, which the pass updates in place");
                problems.warning(named.span, message).help("leave it out of the list");
            }
            continue;
        }
        let binding = program.bindings.iter().find(|it| matches!(it.source, BindingSource::Use(used) if used == index));
        let early_read = binding.and_then(|binding| binding.early_read);
        if early_read.is_some() || (written.how == UseKind::Attachment && written.reads) {
            let message = format!("pass \"{}\" `overwrites` `{name}`, but reads what it is about to write", pass.name);
            let problem = problems.warning(pass.span, message).also(early_read, "this may get stale contents");
            problem.help("remove `overwrites`; or read the old contents through a read-only global, and do not blend");
        }
    }
}
