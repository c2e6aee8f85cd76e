//! Entries of a stage that do nothing. These are found while the stages are written out.

use crate::diagnostic::Problems;
use crate::model::resolve::scope::{ScopeId, Scopes};
use crate::syntax::pass::{Body, PassDecl, Passes};
use crate::syntax::pipeline::Stage;
use crate::syntax::read::Keyword;

/// `after` only ever moves a pass down, so one that is written far below the pass it names stays there. `needs` has,
/// for each entry of the list, the entries that its `after` names.
pub fn idle_after(passes: &Passes, needs: &[Vec<usize>], problems: &mut Problems) {
    let mut moves: Vec<bool> = Vec::new();
    for (index, (pass, needs)) in passes.list.iter().zip(needs).enumerate() {
        moves.push(needs.iter().any(|&need| need >= index || moves[need]));
        let Some(&last) = needs.iter().max() else { continue };
        if !moves[index] && last + 1 < index && needs.len() == pass.after.len() {
            let named = &passes.list[last].name.value;
            let message =
                format!("`after` has no effect: the pass is already below \"{named}\", and stays where it is");
            let problem = problems.warning(pass.after[0].span, message);
            problem.help(format!("passes run in the order written; to run just after \"{named}\", move it there"));
        }
    }
}

/// For a loop or an include that came to no passes in the `stage` of the file of `scope`.
pub fn empty_entry(decl: &PassDecl, scopes: &Scopes, scope: ScopeId, stage: Stage, problems: &mut Problems) {
    let name = &decl.name;
    match &decl.body {
        Some(Body::Loop { passes, .. }) if passes.list.is_empty() && !passes.incomplete => {
            problems.warning(name.span, format!("the loop \"{}\" has no passes", name.value));
        }
        Some(Body::Include { stage: chosen, .. }) => {
            let Some(&Some(child)) = scopes[scope].children.get(&name.value) else { return };
            let instance = &scopes[child];
            let stage = chosen.unwrap_or(stage);
            let has_passes = |stage: &Stage| !instance.decl.stages[*stage as usize].list.is_empty();
            // Any `Include` brings its file's resources and its `init`, which may be all that is wanted.
            let Some(other) = [Stage::Tick, Stage::Input, Stage::Frame].into_iter().find(has_passes) else {
                return;
            };
            if has_passes(&stage) || (stage == Stage::Init && instance.mentions > 1) {
                return;
            }
            let message = format!("\"{}\" runs nothing here: its file has no `{}` passes", name.value, stage.name());
            let problem = problems.warning(name.span, message);
            problem.help(format!("to run its `{}` passes here, add `stage: {}`", other.name(), other.keyword()));
        }
        _ => {}
    }
}
