//! Turns a compute.toys program into a pipeline.
//!
//! The program keeps its lines, with its directives carried out. What the site would declare for it goes into a second
//! shader file, and how the site would run it into the RON.

mod arithmetic;
mod metadata;
mod pipeline;
mod prelude;
mod preprocessor;
mod survey;

use std::path::Path;

use metadata::{Metadata, Picture};
use survey::Survey;

use crate::diagnostic::Problems;
use crate::source::{FilePath, Root, Sources};
use crate::{Error, Result};

pub const PIPELINE_FILE: &str = "pipeline.ron";
const SHADER_FILE: &str = "main.wgsl";
const PRELUDE_FILE: &str = "prelude.wgsl";
/// The uniforms that hold the size of the picture.
const SCREEN_SIZE: [&str; 2] = ["SCREEN_WIDTH", "SCREEN_HEIGHT"];

pub struct Imported {
    pub files: Vec<File>,
    /// The pictures that it needs, and that are not beside the program.
    pub missing_pictures: Vec<Picture>,
}

#[derive(Clone)]
pub struct File {
    /// From the pipeline's folder.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    fn text(path: &str, text: String) -> Self {
        Self { path: path.into(), bytes: text.into() }
    }
}

/// Includes and pictures are looked for beside the program, in `include/` and `textures/`.
pub fn import(program: &Path) -> Result<Imported> {
    let mut sources = Sources::default();
    let mut problems = Problems::default();
    let path = FilePath::new(Root::Disk, program);
    let metadata = Metadata::read(&mut sources, &path)?;
    let file = problems.open(&mut sources, &path, None);
    let Some(program) = file.and_then(|file| preprocessor::run(&mut sources, file, &mut problems)) else {
        return Err(Error::Invalid(problems.render(&sources)));
    };
    if program.entries.is_empty() {
        return Err(Error::Input(format!(
            "`{path}` has no `@compute @workgroup_size(…) fn`, so there is nothing to run"
        )));
    }
    let survey = Survey::of(&program, &metadata);
    let mut imported = Imported { files: program.files.clone(), missing_pictures: Vec::new() };
    imported.files.push(File::text(PRELUDE_FILE, prelude::write(&program, &metadata, prelude::IMPORT_OF_SIZES)));
    imported.files.push(File::text(PIPELINE_FILE, pipeline::write(&program, &metadata, &survey)));
    for (global, picture) in prelude::CHANNELS.iter().zip(metadata.pictures) {
        let Some(picture) = picture else { continue };
        if !survey.uses(global) || imported.missing_pictures.contains(&picture) {
            continue;
        }
        match sources.data(&sources.beside(&path, &picture.path)) {
            Ok(bytes) => imported.files.push(File { path: picture.path, bytes: bytes.to_vec() }),
            Err(_) => imported.missing_pictures.push(picture),
        }
    }
    Ok(imported)
}
