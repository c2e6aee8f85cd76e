//! The `params` struct, and the uniforms that are constants.

use super::{Generated, TypeName};
use crate::source::Span;

/// A field of `params`. Its type's place is where the shader first reads it.
pub struct Param {
    pub name: String,
    pub ty: TypeName,
}

impl Generated {
    /// The fields are filled by name, as those of any `var<uniform>` are.
    pub fn add_params(&mut self, fields: &[Param]) {
        self.add_uniform_struct("params", &format!("{}Params", self.prefix), fields);
    }

    pub fn add_constant(&mut self, name: &str, literal: &str, origin: Span) {
        if self.shared.insert(name.into()) {
            self.add(origin, format!("const {name} = {literal};"));
        }
    }

    /// WGSL has no empty struct, so with no fields nothing is declared.
    pub(super) fn add_uniform_struct(&mut self, global: &str, struct_name: &str, fields: &[Param]) {
        let Some(origin) = fields.first().map(|first| first.ty.span) else { return };
        self.add(origin, format!("struct {struct_name} {{"));
        for Param { name, ty } in fields {
            self.add(ty.span, format!("    {name}: {ty},"));
        }
        self.add(origin, format!("}}\nvar<uniform> {global}: {struct_name};"));
    }
}
