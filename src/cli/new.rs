//! `new`: an editable copy of a built-in pipeline.

use std::path::{Path, PathBuf};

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
    let (main, mut sources) = (&pipeline.loader().main, pipeline.loader().sources.clone());
    let known: Vec<_> = sources.files().chain(sources.folders()).filter(|file| !file.is_library()).cloned().collect();
    for folder in sources.folders() {
        std::fs::create_dir_all(dir.join(&folder.path)).map_err(Error::io(dir))?;
    }
    for file in sources.files().filter(|file| !file.is_library()).cloned().collect::<Vec<_>>() {
        let (path, bytes) = match file == *main {
            true => (PathBuf::from("pipeline.ron"), repoint(&mut sources, main, &known).map(String::into_bytes)),
            false => (file.path.clone(), sources.data(&file).ok().map(|bytes| bytes.to_vec())),
        };
        let (path, bytes) = (dir.join(path), bytes.expect("the pipeline has just been loaded from this file"));
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .and_then(|_| std::fs::write(&path, bytes))
            .map_err(Error::io(&path))?;
    }
    print(format_args!(
        "Made a copy of {from}. Run it, and edit it while it runs:\n  passgraph run {}",
        dir.join("pipeline.ron").display()
    ))?;
    Ok(Status::Success)
}

/// The main file's text, with its paths made relative to the top folder, where it is going.
fn repoint(sources: &mut Sources, main: &FilePath, known: &[FilePath]) -> Option<String> {
    let file = sources.text(main).ok()?;
    let mut text = sources.file(file).text.to_string();
    let (mut open, mut edits) = (vec![Node::parse(sources, file, &mut Problems::default())?], Vec::new());
    while let Some(node) = open.pop() {
        match node.kind {
            Kind::Text(path, _) if known.contains(&sources.beside(main, &path)) => {
                let moved = sources.beside(main, &path).path.to_string_lossy().replace('\\', "/");
                edits.push((node.span, format!("\"{moved}{}\"", if path.ends_with('/') { "/" } else { "" })));
            }
            Kind::List(items) | Kind::Tuple(_, items) => open.extend(items),
            Kind::Map(pairs) => open.extend(pairs.into_iter().map(|(_, value)| value)),
            Kind::Record(_, fields) => open.extend(fields.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    edits.iter().for_each(|(span, path)| text.replace_range(span.start..span.end, path));
    Some(text)
}
