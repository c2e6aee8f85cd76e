//! Copying a built-in pipeline into a folder, where it can be changed.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::Storage;
use super::ron_edit::shader_folder;
use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::runtime::Loader;
use crate::source::{Embedded, FilePath, Root, Sources};
use crate::syntax::node::{Kind, Node};
use crate::syntax::value::Value;

/// Writes all the files that `loader` reads, and `extra`, into an empty folder. Returns the path of the main file.
pub fn save_copy(loader: &Loader, extra: &[FilePath], storage: &dyn Storage, folder: &Path) -> Result<PathBuf> {
    if storage.list(folder).is_some_and(|files| !files.is_empty()) || !storage.subfolders(folder).is_empty() {
        return Err(Error::Input(format!("`{}` is not empty", folder.display())));
    }
    let mut loader = loader.clone().reread();
    let has_errors = match loader.load_and_remember() {
        Ok(_) => false,
        Err(Error::Invalid(_)) => true,
        Err(other) => return Err(other),
    };
    // A pipeline with mistakes may not have named all of its files, so those of the unedited one go along.
    let mut unedited = loader.clone().reread();
    if has_errors {
        unedited.sources = unedited.sources.with_embedded(Arc::new(Embedded));
        _ = unedited.load_and_remember();
    }
    let Loader { mut sources, main, .. } = loader;
    let is_copied = |path: &&FilePath| path.root == Root::Embedded && !path.is_library();
    let folders: Vec<_> = sources.folders().chain(unedited.sources.folders()).filter(is_copied).cloned().collect();
    let named: BTreeSet<_> = sources.files().chain(unedited.sources.files()).filter(is_copied).cloned().collect();
    let files: BTreeSet<_> = named.iter().chain(extra).filter(is_copied).cloned().collect();
    let copied: Vec<_> = folders.iter().chain(&files).cloned().collect();
    let stays_inside = |path: &FilePath| path.path.components().all(|part| matches!(part, Component::Normal(_)));
    if let Some(outside) = copied.iter().find(|path| !stays_inside(path)) {
        return Err(Error::Input(format!("`{outside}` would lie outside the copy")));
    }

    for path in &folders {
        storage.create_folder(&folder.join(&path.path))?;
    }
    // The paths in a main file that has mistakes cannot all be found and changed, so it keeps its place.
    let moved_text = if has_errors { None } else { with_paths_from_top(&mut sources, &main, &copied) };
    let new_main = if moved_text.is_some() { folder.join("pipeline.ron") } else { folder.join(&main.path) };
    for path in files.iter().filter(|path| **path != main) {
        // A new file that nothing names yet stays beside the main file.
        let is_loose = !named.contains(path) && path.parent() == main.parent();
        let target = if is_loose { new_main.with_file_name(path.file_name()) } else { folder.join(&path.path) };
        // A load also remembers the files that it looked for and did not find.
        if let Ok(bytes) = sources.data(path) {
            storage.write(&target, &bytes)?;
        }
    }
    match moved_text {
        Some(text) => storage.write(&new_main, text.as_bytes())?,
        None => storage.write(&new_main, &sources.data(&main).map_err(Error::Input)?)?,
    }
    Ok(new_main)
}

/// The main file's text, with its paths made relative to the top folder, where it is going.
fn with_paths_from_top(sources: &mut Sources, main: &FilePath, copied: &[FilePath]) -> Option<String> {
    let file = sources.text(main).ok()?;
    let root = Node::parse(sources, file, &mut Problems::default())?;
    let folder_span = shader_folder(&root).map(|folder| folder.span);
    // Shaders are named from that folder if there is one, so they move with it.
    let moves_by_itself = |field: &str| folder_span.is_none() || !["shader", "consts"].contains(&field);
    let mut unvisited = vec![root];
    let mut edits = Vec::new();
    while let Some(node) = unvisited.pop() {
        match node.kind {
            Kind::Text(path, _) if Some(node.span) == folder_span || copied.contains(&sources.beside(main, &path)) => {
                let moved = sources.beside(main, &path).path.to_string_lossy().replace('\\', "/");
                let slash = if path.ends_with('/') { "/" } else { "" };
                edits.push((node.span, Value::Text(moved + slash).to_string()));
            }
            Kind::List(items) | Kind::Tuple(_, items) => unvisited.extend(items),
            Kind::Map(pairs) => unvisited.extend(pairs.into_iter().map(|(_, value)| value)),
            Kind::Record(_, fields) => unvisited
                .extend(fields.into_iter().filter(|(name, _)| moves_by_itself(&name.value)).map(|(_, value)| value)),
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
