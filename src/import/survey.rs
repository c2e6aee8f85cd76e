//! What a program's entry points really use, so that its pipeline declares nothing else.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::metadata::Metadata;
use super::preprocessor::Program;
use super::{File, PRELUDE_FILE, SCREEN_SIZE, SHADER_FILE, prelude};
use crate::diagnostic::Problems;
use crate::model::ScreenView;
use crate::shader::{Expansion, GlobalKind, Shader};
use crate::source::{FilePath, Root, Sources};

#[derive(Default)]
pub struct Survey {
    /// Each with the fields that are read, if it is a uniform and that is known.
    globals: HashMap<String, Option<HashSet<String>>>,
    /// The buffers whose types do not end in an array of any length.
    fixed_buffers: HashSet<String>,
}

impl Survey {
    /// A program with errors is taken to use all that it names, so that it runs once they are mended.
    pub fn of(program: &Program, metadata: &Metadata) -> Self {
        let sizes = SCREEN_SIZE.iter().zip(ScreenView::default().screen);
        let constants: String = sizes.map(|(name, length)| format!("const {name} = {length};")).collect();
        let prelude = prelude::write(program, metadata, &constants);
        Self::of_valid(program, &prelude).unwrap_or_else(|| Self {
            globals: prelude::words_of(&prelude).chain(program.storage.clone()).map(|name| (name, None)).collect(),
            fixed_buffers: program.storage.iter().filter(|name| !is_plainly_unsized(program, name)).cloned().collect(),
        })
    }

    fn of_valid(program: &Program, prelude: &str) -> Option<Self> {
        let files = program.files.iter().cloned().chain([File::text(PRELUDE_FILE, prelude.into())]);
        let mut sources = Sources::in_memory(files.map(|file| (file.path.into(), file.bytes.into())));
        let problems = &mut Problems::default();
        let main = sources.text(&FilePath::new(Root::Memory, SHADER_FILE)).ok()?;
        let text = Arc::new(Expansion::of(&mut sources, main, problems)?);
        let shader = Shader::load_all(&[text], &[]).pop()?.shader?;
        let mut survey = Self::default();
        for entry in &program.entries {
            for global in &shader.entry(&entry.name, problems)?.globals {
                let known = survey.globals.entry(global.name.clone()).or_insert(Some(HashSet::new()));
                match (known.as_mut(), &global.kind) {
                    (Some(fields), GlobalKind::Uniform { used: Some(used), .. }) => fields.extend(used.iter().cloned()),
                    _ => *known = None,
                }
            }
        }
        let is_fixed = |name: &&String| shader.storage_layout(name).is_some_and(|layout| layout.tail().is_none());
        survey.fixed_buffers = program.storage.iter().filter(is_fixed).cloned().collect();
        Some(survey)
    }

    pub fn uses(&self, global: &str) -> bool {
        self.globals.contains_key(global)
    }

    pub fn reads(&self, global: &str, field: &str) -> bool {
        self.globals.get(global).is_some_and(|fields| fields.as_ref().is_none_or(|fields| fields.contains(field)))
    }

    pub fn has_fixed_size(&self, buffer: &str) -> bool {
        self.fixed_buffers.contains(buffer)
    }
}

/// Whether the buffer is declared as an array with no length.
fn is_plainly_unsized(program: &Program, buffer: &str) -> bool {
    let declaration =
        program.text.split_once(&format!("read_write> {buffer}: ")).and_then(|(_, rest)| rest.split_once(';'));
    declaration.is_some_and(|(ty, _)| ty.starts_with("array") && !ty.contains(','))
}
