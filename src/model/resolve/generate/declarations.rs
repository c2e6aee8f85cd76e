//! What `passgraph/pipeline.wgsl` declares for one shader.

use super::Survey;
use super::lookup::{Lookup, Meaning, look_up_name};
use crate::diagnostic::{Problems, all};
use crate::model::resolve::resolver::Known;
use crate::model::resolve::steps::PendingPass;
use crate::shader::generate::{Accessor, Generated, Grid, Outline, TypeName};
use crate::source::{FileId, Sources, Span};
use crate::syntax::pass::Body;

/// A shader, as one pass sees it.
pub struct Declarations<'a> {
    pub known: &'a Known,
    pub sources: &'a Sources,
    pub survey: &'a Survey,
    /// `None` for a `Show` that needs no shader.
    pub file: Option<FileId>,
    pub outline: &'a Outline,
    pub pass: &'a PendingPass,
}

impl Declarations<'_> {
    /// Declares all that the shader asks for. `None` if something has errors, here or elsewhere.
    pub fn declare(&self, generated: &mut Generated, problems: &mut Problems) -> Option<()> {
        self.declare_constants(generated);
        let params = self.declare_params(generated, problems);
        let bit_fields = self.declare_bit_fields(generated, problems)?;
        let mut accessors = Vec::new();
        for (function, span) in self.outline.wanted_functions() {
            if !bit_fields.contains(function)
                && let Some((name, accessor)) = Accessor::parse(function)
            {
                accessors.push(self.declare_accessor(name, accessor, span, generated, problems));
            }
        }
        all(accessors).and(params)
    }

    fn declare_accessor(
        &self,
        name: &str,
        accessor: Accessor,
        span: Span,
        generated: &mut Generated,
        problems: &mut Problems,
    ) -> Option<()> {
        let meaning = self.meaning(name, accessor, span, problems)?;
        match accessor {
            Accessor::Size => generated.add_size_accessor(name, meaning.extent(&self.known.model), span),
            Accessor::At => {
                let grid = self.grid(meaning, span, generated, problems)?;
                generated.add_reader(name, &grid, span);
            }
            Accessor::Set => {
                meaning.check_writable(&self.known.model, span, problems)?;
                let grid = self.grid(meaning, span, generated, problems)?;
                generated.add_writer(name, &grid, span);
            }
        }
        Some(())
    }

    fn meaning(&self, name: &str, accessor: Accessor, span: Span, problems: &mut Problems) -> Option<Meaning> {
        let function = accessor.function(name);
        let scope = self.pass.context.site.scope;
        let of_another_pass = self.file.and_then(|file| self.survey.meaning(file, name));
        match (look_up_name(self.known, self.pass, name), of_another_pass) {
            (Lookup::Resource(meaning), _) | (_, Some(meaning)) => Some(meaning),
            (Lookup::Broken, None) => {
                self.report_broken_bind(name, problems);
                None
            }
            (Lookup::Other, None) => {
                let problem =
                    problems.error(span, format!("there is no `{function}`: `{name}` is not a texture or a buffer"));
                problem.help("declare a global for a table or a sampler").none()
            }
            (Lookup::Nothing, None) => {
                let message = format!("`{function}` is not declared, and no texture or buffer is called `{name}`");
                let resources = self.known.scopes.resource_names(scope).map(|known| accessor.function(known));
                let functions = self.outline.plain_function_names().map(String::from);
                problems.error(span, message).suggest_near(&function, resources.chain(functions)).none()
            }
        }
    }

    /// A pass whose text cannot be made is never bound, so a `bind` that names nothing is reported here.
    fn report_broken_bind(&self, name: &str, problems: &mut Problems) {
        if let Some((_, Some(target))) = super::lookup::bind_entry(&self.known.scopes, self.pass, name) {
            let mut usage = Default::default();
            self.known.resolver(&mut usage, problems).check_bind_target(self.pass.context.site.scope, target);
        }
    }

    /// The resource, with an element type that means something in this shader.
    pub fn grid(
        &self,
        meaning: Meaning,
        used: Span,
        generated: &mut Generated,
        problems: &mut Problems,
    ) -> Option<Grid> {
        let model = &self.known.model;
        let element = match meaning.storage(model).texel_type(used) {
            Some(texel) => texel,
            None => self.element_type(meaning, used, generated, problems)?,
        };
        Some(meaning.grid(model, element))
    }

    fn element_type(
        &self,
        meaning: Meaning,
        used: Span,
        generated: &mut Generated,
        problems: &mut Problems,
    ) -> Option<TypeName> {
        let buffer = &self.known.model.resources[meaning.resource];
        let spellings = self.survey.element_types(meaning.resource);
        let is_declared = |ty: &&TypeName| ty.own_names().iter().all(|name| self.outline.declares(name));
        // A Show is generated when the layouts are known. It needs a shader's own struct only to call that shader.
        if matches!(self.pass.body, Body::Show(_))
            && (self.file.is_none() || !spellings.iter().any(|ty| is_declared(&ty)))
        {
            return super::show::type_from_layout(buffer, used, generated, problems);
        }
        if let Some(ty) = spellings.iter().find(is_declared) {
            return Some(ty.clone());
        }
        let Some(ty) = spellings.first() else {
            let problem = problems.error(used, format!("nothing says what the elements of `{}` are", buffer.name));
            problem.also(buffer.span, "declared here");
            return problem.help("give the buffer their type, as in `of: \"f32\"`").none();
        };
        let problem =
            problems.error(ty.span, format!("`{}` holds `{ty}`, which this shader does not declare", buffer.name));
        problem.also(used, "used in this shader").suggest_near(ty.as_str(), self.outline.declared_names());
        problem.help("write a WGSL type such as \"vec2f\"; or declare the struct, or import the file that does").none()
    }
}
