//! `passgraph library`: the sources of the shader library.

use super::{Status, print};
use crate::diagnostic::unknown;
use crate::error::{Error, Result};
use crate::source::{FilePath, Sources, library_files};

/// Prints one file, or with no name lists them all.
pub fn library(name: Option<&str>) -> Result<Status> {
    let mut sources = Sources::default();
    let files = library_files();
    let Some(name) = name else {
        for file in &files {
            let text = text_of(&mut sources, file).unwrap_or_default();
            print(format_args!("{:<32}{}", file.to_string(), first_sentence(&text)))?;
        }
        return Ok(Status::Success);
    };
    let name = name.strip_prefix("passgraph/").unwrap_or(name);
    for spelling in [name.to_owned(), format!("{name}.wgsl")] {
        let file = sources.beside(&files[0], &spelling);
        if let Some(text) = text_of(&mut sources, &file) {
            print(text.trim_end())?;
            return Ok(Status::Success);
        }
    }
    Err(Error::Input(unknown("library file", name, files.iter().map(FilePath::file_name))))
}

fn text_of(sources: &mut Sources, file: &FilePath) -> Option<String> {
    let id = sources.text(file).ok()?;
    Some(sources.file(id).text.to_string())
}

/// Of the comment that a file starts with.
fn first_sentence(text: &str) -> &str {
    let line = text.lines().next().unwrap_or_default().trim_start_matches(['/', ' ']);
    let sentence = line.split(". ").next().unwrap_or(line);
    let clause = sentence.split(": ").next().unwrap_or(sentence);
    clause.trim_end_matches(['.', ':'])
}
