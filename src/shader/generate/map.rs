//! The entry point of a `Map`.

use super::{Callee, Extent, Generated, Grid, Link, Names, Subject, index_type};
use crate::syntax::resource::Edges;

const GROUP_AXES: [&str; 3] = ["groupx", "groupy", "groupz"];

/// What a `Map`'s entry point is made of, for making another that runs several steps.
#[derive(Clone, Debug, PartialEq)]
pub struct MapParts {
    pub(super) names: Names,
    pub(super) edges: Edges,
    /// An expression for the size of the grid.
    pub(super) size: String,
    pub(super) element: String,
    /// The function that returns an element's new value.
    pub forwarder: String,
    /// A statement that puts `value` at `cell`.
    pub(super) store: String,
}

impl Generated {
    /// Declares an entry point that calls `callee` for each element, and returns its name. With an `output`, what the
    /// function returns is stored there.
    pub fn add_map(&mut self, callee: &Callee, extent: Extent, output: Option<&Grid>) -> String {
        let origin = callee.span;
        let names = self.entry_names(&callee.name);
        self.add(origin, format!("\n// Calls `{}` for each element.", callee.name));
        let size = self.declare_size(&names, Subject::Over, extent, origin);
        let group: Vec<_> = GROUP_AXES[..extent.rank].iter().map(|axis| names.of(axis)).collect();
        for (axis, name) in group.iter().enumerate() {
            self.add_linked(origin, name, Link::Workgroup(axis), format!("override {name}: u32;"));
        }

        let element = output.map(|grid| self.declare_element(&names, grid));
        let forwarder = self.add_forwarder(&names, callee, extent.rank, element.as_deref());
        let entry = names.of("map");
        let id = ["id.x", "id.xy", "id"][extent.rank - 1];
        let mut lines = vec![
            format!("@compute @workgroup_size({})", group.join(", ")),
            format!("fn {entry}(@builtin(global_invocation_id) id: vec3u) {{"),
            format!("    let size = {size};"),
            format!("    let p = {}({id});", index_type(extent.rank, "i32")),
            format!("    if {} {{ return; }}", extent.is_outside()),
        ];
        match output.zip(element) {
            Some((grid, element)) => {
                let global = self.declare_output(&names, Subject::Over, grid, origin);
                lines.push("    let cell = p;".into());
                lines.push(format!("    let value = {forwarder}(p);"));
                let store = grid.store(&global);
                lines.push(format!("    {store}"));
                self.maps.insert(entry.clone(), MapParts { names, edges: grid.edges, size, element, forwarder, store });
            }
            None => lines.push(format!("    {forwarder}(p);")),
        }
        lines.push("}".into());
        self.add(origin, lines.join("\n"));
        entry
    }
}
