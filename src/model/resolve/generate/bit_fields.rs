//! Gives a shader the functions and constants of the `bit_fields` that it names.

use indexmap::IndexSet;

use super::declarations::Declarations;
use crate::diagnostic::Problems;
use crate::model::resolve::scope::{MAIN, Scopes};
use crate::model::resolve::shaders::ShaderFiles;
use crate::model::resolve::usage::Usage;
use crate::shader::generate::{Accessor, Generated};

impl Declarations<'_> {
    /// Returns every name that the bit fields offer to this shader. `None` if they have errors, or it misspells one.
    pub(super) fn declare_bit_fields(
        &self,
        generated: &mut Generated,
        problems: &mut Problems,
    ) -> Option<IndexSet<String>> {
        let mut offered = IndexSet::new();
        let mut prefixes = Vec::new();
        // The innermost file comes first, so its names hide those of the files that include it.
        for scope in self.known.scopes.lineage(self.pass.context.site.scope) {
            for (name, layout) in &scope.bit_layouts {
                prefixes.push(format!("{name}_"));
                for declaration in layout.value.as_ref()?.wgsl_declarations() {
                    let is_wanted =
                        self.outline.mentions(&declaration.name) && !self.outline.declares(&declaration.name);
                    if offered.insert(declaration.name.clone()) && is_wanted {
                        generated.add(declaration.origin, declaration.text.clone());
                    }
                }
            }
        }

        let errors_before = problems.errors();
        for (function, span) in self.outline.wanted_functions() {
            let looks_like_one = prefixes.iter().any(|prefix| function.starts_with(prefix));
            if looks_like_one && !offered.contains(function) && Accessor::parse(function).is_none() {
                let known = offered.iter().map(String::as_str).chain(self.outline.plain_function_names());
                problems.error(span, format!("`{function}` is not declared")).suggest_near(function, known);
            }
        }
        if problems.errors() == errors_before { Some(offered) } else { None }
    }
}

/// Notes which of the main file's `bit_fields` some shader names.
pub fn note_used_bit_layouts(scopes: &Scopes, files: &ShaderFiles, usage: &mut Usage) {
    let shaders: Vec<_> = files.files.values().filter(|shader| shader.imports_pipeline()).collect();
    for layout in scopes[MAIN].bit_layouts.values().filter_map(|layout| layout.value.as_ref()) {
        let is_named = |name: &str| shaders.iter().any(|shader| shader.outline().mentions(name));
        if layout.wgsl_declarations().iter().any(|declaration| is_named(&declaration.name)) {
            usage.bit_layouts.insert(layout.span);
        }
    }
}
