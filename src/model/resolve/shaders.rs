//! The phase that loads the shader of every pass.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::steps::Pending;
use crate::diagnostic::Problems;
use crate::model::PassId;
use crate::shader::{Loaded, Shader};
use crate::source::{FileId, Sources};

/// Later code may assume that each shader here is valid WGSL, or has problems that say why not. Those problems are not
/// reported yet, so that they can come in the order of the passes.
pub struct Shaders {
    pub files: IndexMap<FileId, Loaded>,
    /// A pass is missing if it names no shader, or one that cannot be read.
    pub by_pass: HashMap<PassId, FileId>,
}

impl Shaders {
    pub fn valid(&self) -> impl Iterator<Item = &Arc<Shader>> {
        self.files.values().filter_map(|loaded| loaded.shader.as_ref())
    }
}

/// The shaders in `earlier` are used again where their text has not changed.
pub fn load(pending: &Pending, sources: &mut Sources, earlier: &[Arc<Shader>], problems: &mut Problems) -> Shaders {
    let mut opened = IndexMap::new();
    let mut by_pass = HashMap::new();
    for pass in &pending.passes {
        let Some(name) = &pass.shader else { continue };
        let path = sources.sibling(name.span.file, &name.value);
        // A file that cannot be read is reported once, at the first pass that names it.
        let file = opened.entry(path).or_insert_with_key(|path| problems.open(sources, path, Some(name.span)));
        if let Some(file) = *file {
            by_pass.insert(pass.id, file);
        }
    }
    let files: Vec<FileId> = opened.into_values().flatten().collect();
    let loaded = Shader::load_all(sources, &files, earlier);
    Shaders { files: files.into_iter().zip(loaded).collect(), by_pass }
}
