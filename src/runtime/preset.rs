//! Saving the current values as a preset, in the pipeline's own file.

use indexmap::IndexMap;

use super::Simulation;
use crate::data::write_atomically;
use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::source::{Root, encode_like};
use crate::syntax::edit::{has_preset, with_preset};
use crate::syntax::node::Node;

impl Simulation {
    /// Writes the values that differ from the defaults as a preset. One of that name is an error unless `replace`.
    ///
    /// The file is read afresh, so edits since the last good load are kept, as are its comments and encoding.
    pub(crate) fn save_preset(&self, name: &str, replace: bool) -> Result<()> {
        let main = &self.pipeline.loader().main;
        if main.root != Root::Disk {
            return Err(Error::Input("a built-in pipeline cannot be changed; make a copy with `passgraph new`".into()));
        }
        let broken = || Error::Input(format!("mend `{main}` before saving a preset in it"));
        let mut sources = self.pipeline.loader().sources.forgotten();
        let mut problems = Problems::default();
        let file = problems.open(&mut sources, main, None).ok_or_else(broken)?;
        let root = Node::parse(&sources, file, &mut problems).ok_or_else(broken)?;
        if has_preset(&root, name) && !replace {
            return Err(Error::Input(format!("`{main}` already has a preset called \"{name}\"")));
        }
        let mut values = IndexMap::new();
        for (uniform, value) in self.model().uniforms.iter().zip(&self.values) {
            if uniform.default != *value {
                values.insert(uniform.name.clone(), value.clone());
            }
        }
        let text = with_preset(&sources.file(file).text, &root, name, &values).ok_or_else(broken)?;
        let bytes = encode_like(&sources.data(main).map_err(Error::Input)?, &text);
        write_atomically(&main.path, |file| file.write_all(&bytes))
    }
}
