//! The phases that generate WGSL. They turn each `Map`, `Reduce` and `Show` into `Compute` and `Render` passes, so
//! that later phases know only those, and they give each shader what it asks of `passgraph/pipeline.wgsl`.

mod additions;
mod bit_fields;
mod calls;
mod declarations;
mod element_types;
mod lookup;
mod params;
mod show;
mod survey;
mod wiring;

use std::collections::HashSet;

use additions::Additions;
pub use bit_fields::note_used_bit_layouts;
pub use calls::fold_workgroups;
use declarations::Declarations;
pub use element_types::element_types;
use indexmap::IndexMap;
use lookup::Meaning;
pub use show::{Context as ShowContext, add_default_show, lower_shows};
pub use survey::Survey;
pub use wiring::{Job, Wiring};

use super::budget::Budget;
use super::resolver::Known;
use super::scope::ScopeId;
use super::shaders::{ShaderFile, ShaderFiles, Texts};
use super::steps::PendingPass;
use crate::diagnostic::Problems;
use crate::model::PassId;
use crate::shader::generate::Generated;
use crate::source::{FileId, Sources};
use crate::syntax::pass::Body;

/// Later code may assume that no pass in `passes` is a `Map`, a `Reduce` or a `Show`, and that each has the text that
/// it needs. The passes with errors are left out.
#[derive(Default)]
pub struct Lowered {
    pub passes: Vec<PendingPass>,
    /// These wait for [`lower_shows`], since they need the buffers' types.
    pub shows: Vec<PendingPass>,
    pub texts: Texts,
    pub additions: Additions,
}

/// Passes share one text, and so one parse, if the names that their file asks for mean the same to all of them.
#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    file: FileId,
    /// `None` if the file asks for nothing.
    scope: Option<ScopeId>,
    /// The names that the pass's own `bind` changes.
    rebound: Vec<(String, Meaning)>,
}

#[derive(Default)]
struct Group {
    /// `None` until something is generated.
    generated: Option<Generated>,
    /// Whether the declarations have errors, so that the text cannot be parsed.
    is_broken: bool,
    passes: Vec<PassId>,
    /// The passes that take only their vertex stage from it.
    vertex_stages: Vec<PassId>,
}

struct Lowerer<'a> {
    known: &'a Known,
    files: &'a ShaderFiles,
    survey: &'a Survey,
    problems: &'a mut Problems,
    groups: IndexMap<GroupKey, Group>,
    seen_files: HashSet<FileId>,
    lowered: Lowered,
}

pub fn lower(
    known: &Known,
    sources: &Sources,
    files: &ShaderFiles,
    survey: &Survey,
    passes: Vec<PendingPass>,
    budget: &mut Budget,
    problems: &mut Problems,
) -> Lowered {
    let lowered = Lowered { additions: Additions::after(known), ..Lowered::default() };
    let mut lowerer =
        Lowerer { known, files, survey, problems, groups: IndexMap::new(), seen_files: HashSet::new(), lowered };
    for pass in passes {
        if let Body::Show(_) = pass.body {
            lowerer.lowered.shows.push(pass);
            continue;
        }
        if let Some(&file) = files.by_vertex_stage.get(&pass.id)
            && let Some(group) = lowerer.group_of(sources, file, &pass, budget)
        {
            lowerer.groups[group].vertex_stages.push(pass.id);
        }
        let Some(&file) = files.by_pass.get(&pass.id) else {
            lowerer.lower_without_shader(pass);
            continue;
        };
        match lowerer.group_of(sources, file, &pass, budget) {
            Some(group) => lowerer.lower_pass(pass, group),
            None => lowerer.lowered.additions.dropped.push(pass.context),
        }
    }
    lowerer.finish()
}

impl Lowerer<'_> {
    /// The index of the group that has `file` as this pass sees it. `None` once the pipeline is too large.
    fn group_of(&mut self, sources: &Sources, file: FileId, pass: &PendingPass, budget: &mut Budget) -> Option<usize> {
        let key = self.group_key(file, pass);
        if let Some(group) = self.groups.get_index_of(&key) {
            return Some(group);
        }
        // A file's text is parsed once more for each further group.
        let bytes = if self.seen_files.insert(file) { 0 } else { self.files.files[&file].length() };
        budget.bytes.spend(bytes, self.known.model.passes[pass.id].span, self.problems)?;
        let group = self.new_group(sources, file, pass);
        Some(self.groups.insert_full(key, group).0)
    }

    fn group_key(&self, file: FileId, pass: &PendingPass) -> GroupKey {
        let shader = &self.files.files[&file];
        if !shader.imports_pipeline() {
            return GroupKey { file, scope: None, rebound: Vec::new() };
        }
        GroupKey { file, scope: Some(pass.context.site.scope), rebound: lookup::rebound(self.known, shader, pass) }
    }

    fn new_group(&mut self, sources: &Sources, file: FileId, pass: &PendingPass) -> Group {
        let shader = &self.files.files[&file];
        if !shader.imports_pipeline() {
            return Group::default();
        }
        let outline = shader.outline();
        let mut generated = Generated::new(outline);
        let mut mistakes = Problems::default();
        let declarations =
            Declarations { known: self.known, sources, survey: self.survey, file: Some(file), outline, pass };
        let is_broken = declarations.declare(&mut generated, &mut mistakes).is_none();
        report(shader, mistakes, self.problems);
        Group { generated: Some(generated), is_broken, ..Group::default() }
    }

    /// Binding reports a `Compute` or a `Render` that has no shader.
    fn lower_without_shader(&mut self, pass: PendingPass) {
        if !matches!(pass.body, Body::Map(_) | Body::Reduce(_)) {
            return self.lowered.passes.push(pass);
        }
        if pass.shader.is_none() {
            self.problems.error(self.known.model.passes[pass.id].span, "the pass needs a `shader`");
        }
        self.lowered.additions.dropped.push(pass.context);
    }

    fn lower_pass(&mut self, pass: PendingPass, group: usize) {
        let Some((key, group)) = self.groups.get_index_mut(group) else { return };
        if !matches!(pass.body, Body::Map(_) | Body::Reduce(_)) {
            group.passes.push(pass.id);
            return self.lowered.passes.push(pass);
        }
        let shader = &self.files.files[&key.file];
        let mut mistakes = Problems::default();
        let mut caller = calls::Caller {
            known: self.known,
            survey: self.survey,
            shader,
            generated: group.generated.get_or_insert_with(|| Generated::new(shader.outline())),
            additions: &mut self.lowered.additions,
            pass: &pass,
            problems: &mut mistakes,
        };
        match caller.lower() {
            Some(passes) => {
                group.passes.extend(passes.iter().map(|pass| pass.id));
                self.lowered.passes.extend(passes);
            }
            None => self.lowered.additions.dropped.push(pass.context),
        }
        report(shader, mistakes, self.problems);
    }

    fn finish(mut self) -> Lowered {
        for (key, group) in self.groups {
            let shader = &self.files.files[&key.file];
            let text = match (&shader.text, &group.generated) {
                _ if group.is_broken => None,
                (Some(text), Some(generated)) => Some(text.with(generated).into()),
                (text, _) => text.clone(),
            };
            self.lowered.texts.expect_vertex_stages(&group.vertex_stages);
            self.lowered.texts.add(text, shader.problems.clone(), &group.passes);
        }
        self.lowered
    }
}

/// Passes on mistakes that were found from a shader's outline. The outline of a shader with a missing brace, say, is
/// wrong, so such an error is reported in their place.
fn report(shader: &ShaderFile, mut mistakes: Problems, problems: &mut Problems) {
    if mistakes.errors() > 0
        && let Some(own) = shader.own_errors()
    {
        mistakes = own.clone();
    }
    problems.append(&mut mistakes);
}
