//! `new`: an editable copy of a built-in pipeline.

use std::path::Path;

use super::{Status, print};
use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::runtime::Pipeline;
use crate::source::{FilePath, Sources};
use crate::syntax::node::{Kind, Node};

pub fn new(dir: &Path, from: &str) -> Result<Status> {
    let pipeline = Pipeline::builtin(&from.replace('-', "_")).load()?;
    if dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Input(format!("`{}` is not empty", dir.display())));
    }
    let main = &pipeline.loader().main;
    let mut sources = pipeline.loader().sources.clone();
    for folder in sources.folders() {
        std::fs::create_dir_all(dir.join(&folder.path)).map_err(Error::io(dir))?;
    }
    let files: Vec<_> = sources.files().filter(|file| !file.is_library()).cloned().collect();
    for file in files {
        if file == *main {
            let text = with_paths_from_top(&mut sources, main).expect("the pipeline has just been loaded from it");
            write(&dir.join("pipeline.ron"), text.as_bytes())?;
        } else {
            write(&dir.join(&file.path), &sources.data(&file).map_err(Error::Input)?)?;
        }
    }
    print(format_args!(
        "Made a copy of {from}. Run it, and edit it while it runs:\n  passgraph run {}",
        dir.join("pipeline.ron").display()
    ))?;
    Ok(Status::Success)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(Error::io(path))?;
    }
    std::fs::write(path, bytes).map_err(Error::io(path))
}

/// The main file's text, with its paths made relative to the top folder, where it is going.
fn with_paths_from_top(sources: &mut Sources, main: &FilePath) -> Option<String> {
    let file = sources.text(main).ok()?;
    let copied: Vec<_> = sources.files().chain(sources.folders()).filter(|file| !file.is_library()).collect();
    let mut unvisited = vec![Node::parse(sources, file, &mut Problems::default())?];
    let mut edits = Vec::new();
    while let Some(node) = unvisited.pop() {
        match node.kind {
            Kind::Text(path, _) if copied.contains(&&sources.beside(main, &path)) => {
                let moved = sources.beside(main, &path).path.to_string_lossy().replace('\\', "/");
                let slash = if path.ends_with('/') { "/" } else { "" };
                edits.push((node.span, format!("\"{moved}{slash}\"")));
            }
            Kind::List(items) | Kind::Tuple(_, items) => unvisited.extend(items),
            Kind::Map(pairs) => unvisited.extend(pairs.into_iter().map(|(_, value)| value)),
            Kind::Record(_, fields) => unvisited.extend(fields.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    // Edits are made from the end, so that the spans before them stay right.
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut text = sources.file(file).text.to_string();
    for (span, path) in edits {
        text.replace_range(span.start..span.end, &path);
    }
    Some(text)
}
