//! The phases that read and parse the shader of every pass. Between them, [`generate`](super::generate) adds its text.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::steps::Pending;
use crate::diagnostic::Problems;
use crate::model::PassId;
use crate::shader::generate::Outline;
use crate::shader::{Expansion, Loaded, Shader};
use crate::source::{FileId, Sources, TextFile};
use crate::threads::{DEEP_STACK, cores, in_parallel};

/// Later code may assume that each file here has had its imports followed, or has problems that say why not.
pub struct ShaderFiles {
    pub files: IndexMap<FileId, Arc<ShaderFile>>,
    /// A pass is missing if it names no shader, or one that cannot be read.
    pub by_pass: HashMap<PassId, FileId>,
    /// Likewise for the passes whose vertex stage has a file of its own.
    pub by_vertex_stage: HashMap<PassId, FileId>,
    pub has_unreadable: bool,
}

#[derive(Debug)]
pub struct ShaderFile {
    /// The file itself and then its imports, as they were when it was read.
    inputs: Vec<(FileId, TextFile)>,
    /// `None` if its imports have errors.
    pub text: Option<Arc<Expansion>>,
    pub problems: Problems,
    outline: OnceLock<Outline>,
    own_errors: OnceLock<Problems>,
}

impl ShaderFile {
    fn new(sources: &mut Sources, file: FileId) -> Self {
        let mut problems = Problems::default();
        let text = Expansion::of(sources, file, &mut problems).map(Arc::new);
        let imported = text.iter().flat_map(|text| &text.imported);
        let inputs = [&file].into_iter().chain(imported).map(|&id| (id, sources.file(id).clone())).collect();
        Self { inputs, text, problems, outline: OnceLock::new(), own_errors: OnceLock::new() }
    }

    /// Whether reading `file` now would give the same. It opens the imports that reading would, up to one that differs.
    fn is_current(&self, sources: &mut Sources, file: FileId) -> bool {
        let is_same =
            |(id, then): &(FileId, TextFile)| sources.text(&then.path) == Ok(*id) && sources.file(*id) == then;
        self.text.is_some() && self.inputs[0].0 == file && self.inputs.iter().all(is_same)
    }

    pub fn imports_pipeline(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.imports_pipeline)
    }

    /// In bytes, with its imports.
    pub fn length(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.wgsl.len())
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| self.text.as_deref().map(Outline::of).unwrap_or_default())
    }

    /// The errors that it has whatever is generated for it, if any.
    pub fn own_errors(&self) -> Option<&Problems> {
        let find = || self.text.as_ref().map_or_else(|| self.problems.clone(), Shader::errors_before_generating);
        Some(self.own_errors.get_or_init(find)).filter(|problems| problems.errors() > 0)
    }
}

/// The whole texts that are to be parsed.
#[derive(Default)]
pub struct Texts {
    /// Each with the problems of its imports. There is no text if it has errors.
    list: Vec<(Option<Arc<Expansion>>, Problems)>,
    by_pass: HashMap<PassId, usize>,
    by_vertex_stage: HashMap<PassId, usize>,
}

impl Texts {
    /// Says that the next text to be added has the vertex stages of these passes.
    pub fn expect_vertex_stages(&mut self, passes: &[PassId]) {
        self.by_vertex_stage.extend(passes.iter().map(|&pass| (pass, self.list.len())));
    }

    pub fn add(&mut self, text: Option<Arc<Expansion>>, problems: Problems, passes: &[PassId]) {
        self.by_pass.extend(passes.iter().map(|&pass| (pass, self.list.len())));
        self.list.push((text, problems));
    }
}

/// Later code may assume that each shader here is valid WGSL, or has problems that say why not. Those problems are not
/// reported yet, so that they can come in the order of the passes.
pub struct Shaders {
    /// In the order of the [`Texts`].
    pub loaded: Vec<Loaded>,
    /// A pass is missing if it names no shader, or one that cannot be read.
    pub by_pass: HashMap<PassId, usize>,
    /// Likewise for the passes whose vertex stage has a file of its own.
    pub by_vertex_stage: HashMap<PassId, usize>,
}

impl Shaders {
    pub fn valid(&self) -> impl Iterator<Item = &Arc<Shader>> {
        self.loaded.iter().filter_map(|loaded| loaded.shader.as_ref())
    }
}

/// The files in `earlier` are used again where neither they nor their imports have changed.
pub fn read(
    pending: &Pending,
    sources: &mut Sources,
    earlier: &[Arc<ShaderFile>],
    problems: &mut Problems,
) -> ShaderFiles {
    let mut opened = IndexMap::new();
    let mut by_pass = HashMap::new();
    let mut by_vertex_stage = HashMap::new();
    for pass in &pending.passes {
        for (name, files) in [(&pass.shader, &mut by_pass), (&pass.vertex_shader, &mut by_vertex_stage)] {
            let Some(name) = name else { continue };
            let path = sources.sibling(name.span.file, &name.value);
            // A file that cannot be read is reported once, at the first pass that names it.
            let file = opened.entry(path).or_insert_with_key(|path| problems.open(sources, path, Some(name.span)));
            if let Some(file) = *file {
                files.insert(pass.id, file);
            }
        }
    }
    let has_unreadable = opened.values().any(Option::is_none);
    let mut files = IndexMap::new();
    for file in opened.into_values().flatten() {
        let path = sources.file(file).path.clone();
        let known = earlier.iter().find(|known| known.inputs[0].1.path == path && known.is_current(sources, file));
        files.insert(file, known.cloned().unwrap_or_else(|| Arc::new(ShaderFile::new(sources, file))));
    }
    outline_in_parallel(&files);
    ShaderFiles { files, by_pass, by_vertex_stage, has_unreadable }
}

/// A shader that imports the pipeline is sure to need its outline.
fn outline_in_parallel(files: &IndexMap<FileId, Arc<ShaderFile>>) {
    let wanting: Vec<_> =
        files.values().filter(|file| file.imports_pipeline() && file.outline.get().is_none()).collect();
    let texts: Vec<_> = wanting.iter().filter_map(|file| file.text.as_deref()).collect();
    let outlines = in_parallel(&texts, cores(), DEEP_STACK, |text| Outline::of(text));
    for (file, outline) in wanting.into_iter().zip(outlines) {
        file.outline.get_or_init(|| outline);
    }
}

/// The shaders in `earlier` are used again where their text has not changed.
pub fn parse(texts: Texts, earlier: &[Arc<Shader>]) -> Shaders {
    let sound: Vec<_> = texts.list.iter().filter_map(|(text, _)| text.clone()).collect();
    let mut parsed = Shader::load_all(&sound, earlier).into_iter();
    let mut loaded = Vec::new();
    for (text, mut problems) in texts.list {
        let mut shader = None;
        if text.is_some()
            && let Some(mut parse) = parsed.next()
        {
            // Following the imports may have given warnings already.
            problems.append(&mut parse.problems);
            shader = parse.shader;
        }
        loaded.push(Loaded { shader, problems });
    }
    Shaders { loaded, by_pass: texts.by_pass, by_vertex_stage: texts.by_vertex_stage }
}
