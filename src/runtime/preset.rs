//! Saving the current values as a preset, in the pipeline's own file.

use super::Simulation;
use crate::data::write_atomically;
use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::source::{Root, encode_like};
use crate::syntax::edit::with_preset;
use crate::syntax::node::Node;

impl Simulation {
    /// The file is read afresh, so edits since the last good load are kept, as are its comments and encoding.
    pub(crate) fn save_preset(&self, name: &str) -> Result<()> {
        let (main, mut sources) = (&self.pipeline.loader().main, self.pipeline.loader().sources.forgotten());
        if main.root != Root::Disk {
            return Err(Error::Input("a built-in pipeline cannot be changed; make a copy with `passgraph new`".into()));
        }
        let changed =
            self.model().uniforms.iter().zip(&self.values).filter(|(uniform, value)| uniform.default != **value);
        let values = changed.map(|(uniform, value)| (uniform.name.clone(), value.clone())).collect();
        let mut problems = Problems::default();
        let edited = problems.open(&mut sources, main, None).and_then(|file| {
            let text =
                with_preset(&sources.file(file).text, &Node::parse(&sources, file, &mut problems)?, name, &values)?;
            Some(encode_like(&sources.data(main).ok()?, &text))
        });
        let bytes = edited.ok_or_else(|| Error::Input(format!("mend `{main}` before saving a preset in it")))?;
        write_atomically(&main.path, |file| file.write_all(&bytes))
    }
}
