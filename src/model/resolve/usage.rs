//! A record of what was looked up, where the model itself does not show it.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::keys::Keys;
use crate::model::{Builtin, ResourceId, UniformId};
use crate::source::Span;

/// Phases only ever add to this. It is read once they are all done, chiefly to warn of what nothing uses.
#[derive(Default)]
pub struct Usage {
    /// The uniforms that an expression names, or that a shader reads.
    pub uniforms: HashSet<UniformId>,
    /// The uniforms that a size or an override depends on.
    pub structural_uniforms: HashSet<UniformId>,
    /// The declarations of the `Computed` uniforms that something names.
    pub computed: HashSet<Span>,
    /// The declarations of the entries of `sizes` that something names.
    pub sizes: HashSet<Span>,
    /// The declarations of the WGSL `const`s that an expression names.
    pub consts: HashSet<Span>,
    /// The declarations of the entries of `bit_fields` that a resource or a table names.
    pub bit_layouts: HashSet<Span>,
    /// The resources that are bound, drawn to, copied, cleared, measured or read back.
    pub resources: HashSet<ResourceId>,
    /// The resources that an `x_at` or an `x_set` reaches.
    pub accessed: HashSet<ResourceId>,
    /// The keys of the `bind` entries that gave those functions, or an `x_size`, their resource.
    pub accessor_binds: HashSet<Span>,
    /// The expressions that filled an override.
    pub constants: HashSet<Span>,
    /// Whether an expression names a builtin that follows the camera.
    pub camera: bool,
    /// The builtins that an expression names, or that a shader reads.
    pub builtins: HashSet<Builtin>,
    /// Whether an override depends on `software_adapter`.
    pub software_adapter: bool,
    pub keys: Keys,
    pub references: References,
}

impl Usage {
    pub fn follows_orbit(&self) -> bool {
        self.builtins.iter().any(|builtin| builtin.follows_orbit())
    }
}

/// Each place that names something, with the place where that is declared.
#[derive(Default)]
pub struct References(IndexSet<Reference>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub used: Span,
    pub declared: Span,
}

impl References {
    pub fn add(&mut self, used: Span, declared: Span) {
        self.0.insert(Reference { used, declared });
    }

    pub fn into_list(self) -> Vec<Reference> {
        self.0.into_iter().collect()
    }
}
