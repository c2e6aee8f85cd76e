//! What each step reads and writes.

use crate::ids::IdVec;
use crate::model::{Model, PassId, ResourceId, Step};
use crate::source::Span;

/// One step's use of one resource.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub resource: ResourceId,
    pub reads: bool,
    pub writes: bool,
    /// Whether nothing of the earlier contents is left.
    pub replaces: bool,
    pub span: Span,
}

/// One access for each resource that the step uses. A `while` loop zeroes and reads its field; its passes have their
/// own accesses.
pub fn accesses(model: &Model, step: Step) -> Vec<Access> {
    let pass = match step {
        Step::Pass(id) => &model.passes[id],
        Step::Loop(id) => {
            let Some(flag) = model.loops[id].flag else { return Vec::new() };
            return vec![Access { resource: flag.buffer, reads: true, writes: true, replaces: false, span: flag.span }];
        }
    };
    let mut accesses: Vec<Access> = Vec::new();
    for used in &pass.uses {
        let resource = used.view.resource;
        let access = match accesses.iter().position(|access| access.resource == resource) {
            Some(index) => &mut accesses[index],
            None => {
                let span = used.global.unwrap_or(used.view.span);
                accesses.push_mut(Access { resource, reads: false, writes: false, replaces: false, span })
            }
        };
        access.reads |= used.reads;
        access.writes |= used.writes;
        access.replaces |= used.writes && used.replaces_resource();
    }
    accesses
}

/// The steps under `steps` in the file's order, each loop after one round of its body.
pub fn sequence(model: &Model, steps: &[Step]) -> Vec<Step> {
    let mut all = Vec::new();
    for &step in steps {
        if let Step::Loop(id) = step {
            all.extend(sequence(model, &model.loops[id].steps));
        }
        all.push(step);
    }
    all
}

/// Every access of the [`sequence`] of `steps`, with the step that makes it.
pub fn touches<'a>(model: &'a Model, steps: &[Step]) -> impl Iterator<Item = (Step, Access)> + use<'a> {
    let accesses_of = |step| accesses(model, step).into_iter().map(move |access| (step, access));
    sequence(model, steps).into_iter().flat_map(accesses_of)
}

/// The caches that each pass leaves out of date: it writes something that they watch, and does not write them.
pub fn outdated_caches(model: &Model) -> IdVec<PassId, Vec<ResourceId>> {
    let mut watchers: IdVec<ResourceId, _> = vec![Vec::new(); model.resources.len()].into();
    for cache in model.resource_ids() {
        for &watched in &model.resources[cache].watches {
            watchers[watched].push(cache);
        }
    }
    let mut outdated = IdVec::new();
    for pass in &model.passes {
        let written: Vec<_> = pass.uses.iter().filter(|used| used.writes).map(|used| used.view.resource).collect();
        let watching = written.iter().flat_map(|&resource| &watchers[resource]);
        let mut caches: Vec<_> = watching.copied().filter(|cache| !written.contains(cache)).collect();
        caches.sort();
        caches.dedup();
        outdated.push(caches);
    }
    outdated
}
