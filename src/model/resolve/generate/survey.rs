//! What all passes together say about the names that their shaders ask for.

use std::collections::{HashMap, HashSet};

use super::calls::{function_name, over_target};
use super::element_types::ElementTypes;
use super::lookup::{Lookup, Meaning, look_up, look_up_name, rebound};
use super::params::{ValueKind, kind_of_terms};
use crate::model::ResourceId;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::shaders::ShaderFiles;
use crate::model::resolve::steps::PendingPass;
use crate::shader::generate::{Accessor, Outline, TypeName};
use crate::source::{FileId, Sources};
use crate::syntax::pass::{Body, Target};

#[derive(Default)]
pub struct Survey {
    /// Each way in which the files spell a buffer's element type. A shader can use one whose structs it declares.
    element_types: HashMap<ResourceId, Vec<TypeName>>,
    /// What a name means to some pass of a file. To another pass it may mean nothing, though the text that both
    /// share must still declare its accessors.
    meanings: HashMap<(FileId, String), Meaning>,
    /// The type of each `params.field` that some pass of a file `set`s.
    set_fields: HashMap<(FileId, String), ValueKind>,
}

impl Survey {
    /// `declared` has the types that `of` gives.
    pub fn of(
        known: &Known,
        sources: &Sources,
        files: &ShaderFiles,
        passes: &[PendingPass],
        declared: &ElementTypes,
    ) -> Self {
        let element_types = declared.typed.iter().map(|(buffer, ty, _)| (*buffer, vec![ty.clone()])).collect();
        let mut survey = Self { element_types, ..Self::default() };
        let has_calls = passes.iter().any(|pass| matches!(pass.body, Body::Map(_) | Body::Reduce(_)));
        if !has_calls && !files.files.values().any(|file| file.imports_pipeline()) {
            return survey;
        }
        let with_files = || passes.iter().filter_map(|pass| Some((pass, *files.by_pass.get(&pass.id)?)));
        let mut seen = HashSet::new();
        for (pass, file) in with_files() {
            let shader = &files.files[&file];
            // What a pass's own `bind` leaves alone is the same for all passes of one file in one scope.
            if seen.insert((file, pass.context.site.scope)) {
                survey.note_globals(known, shader.outline(), pass, shader.outline().buffer_names());
                survey.note_meanings(known, file, shader.outline(), pass);
            }
            let keys = pass.body.shader_use().into_iter().flat_map(|decl| decl.bind.good());
            survey.note_globals(known, shader.outline(), pass, keys.map(|(key, _)| key.value.as_str()));
            for (name, meaning) in rebound(known, shader, pass) {
                survey.meanings.entry((file, name)).or_insert(meaning);
            }
            if shader.imports_pipeline() {
                survey.note_set_fields(known, sources, file, pass);
            }
        }
        for (pass, file) in with_files() {
            survey.note_result(known, files.files[&file].outline(), pass);
        }
        survey
    }

    /// The spellings of a buffer's element type, that of its `of` first.
    pub fn element_types(&self, buffer: ResourceId) -> &[TypeName] {
        self.element_types.get(&buffer).map_or(&[], Vec::as_slice)
    }

    pub fn meaning(&self, file: FileId, name: &str) -> Option<Meaning> {
        self.meanings.get(&(file, name.into())).copied()
    }

    pub fn set_field(&self, file: FileId, field: &str) -> Option<ValueKind> {
        self.set_fields.get(&(file, field.into())).copied()
    }

    fn add_element_type(&mut self, buffer: ResourceId, ty: TypeName) {
        let known = self.element_types.entry(buffer).or_default();
        if !known.iter().any(|other| other.as_str() == ty.as_str()) {
            known.push(ty);
        }
    }

    fn note_globals<'n>(
        &mut self,
        known: &Known,
        outline: &Outline,
        pass: &PendingPass,
        globals: impl Iterator<Item = &'n str>,
    ) {
        for global in globals {
            let Some(ty) = outline.buffer_type(global) else { continue };
            let Lookup::Resource(meaning) = look_up_name(known, pass, global) else { continue };
            let element = if meaning.extent(&known.model).rank == 0 { Some(ty) } else { ty.runtime_array_element() };
            if let Some(element) = element {
                self.add_element_type(meaning.resource, outline.without_alias(&element));
            }
        }
    }

    fn note_meanings(&mut self, known: &Known, file: FileId, outline: &Outline, pass: &PendingPass) {
        for (name, _) in outline.wanted_functions().filter_map(|(function, _)| Accessor::parse(function)) {
            if let Lookup::Resource(meaning) = look_up_name(known, pass, name) {
                self.meanings.entry((file, name.into())).or_insert(meaning);
            }
        }
    }

    fn note_set_fields(&mut self, known: &Known, sources: &Sources, file: FileId, pass: &PendingPass) {
        for entry in &pass.context.set {
            let Some(field) = entry.key.value.strip_prefix("params.") else { continue };
            let kind = kind_of_terms(known, sources, &entry.terms, entry.site);
            let noted = self.set_fields.entry((file, field.into())).or_insert(kind);
            *noted = noted.widened(kind);
        }
    }

    /// What a `Map` returns is its buffer's element, and what a `Reduce` makes is its buffer's value.
    fn note_result(&mut self, known: &Known, outline: &Outline, pass: &PendingPass) -> Option<()> {
        let scope = pass.context.site.scope;
        let call = pass.body.call()?;
        let function = outline.function(&function_name(known, pass, call).value)?;
        let returned = outline.without_alias(function.result.as_ref()?);
        let (target, ty) = match &pass.body {
            Body::Reduce(decl) => {
                let (scalar, lanes) = decl.op.value.result(&returned)?;
                let into = super::calls::result_name(known, pass, decl);
                (Target::whole(&into.value, into.span), TypeName::numeric(scalar, lanes, returned.span))
            }
            _ => (over_target(known, pass, call)?.clone(), returned),
        };
        if let Lookup::Resource(meaning) = look_up(known, scope, &target) {
            self.add_element_type(meaning.resource, ty);
        }
        Some(())
    }
}
