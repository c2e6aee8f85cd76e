//! The files that the editor has open, whose text stands in for what is on the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lsp_types::{DidChangeTextDocumentParams, Location, TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::positions::Lines;
use super::uris;
use crate::source::{Disk, FilePath, Files, Root, TextFile};
use crate::threads::lock;
use crate::workspace::analysis::{File, Place};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub file: Arc<File>,
    has_mark: bool,
}

impl Document {
    pub fn lines(&self) -> Lines<'_> {
        Lines::new(self.file.text(), self.has_mark)
    }

    fn set_text(&mut self, text: &str) {
        self.has_mark = text.starts_with(BYTE_ORDER_MARK);
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        self.file = Arc::new(self.file.with_text(with_plain_line_ends(text)));
    }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Clones share the texts.
#[derive(Clone, Default)]
pub struct Documents(Vec<Document>);

impl Documents {
    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.0.iter()
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.iter().find(|document| document.uri == *uri)
    }

    pub fn with_identity(&self, identity: &FilePath) -> Option<&Document> {
        self.iter().find(|document| document.file.identity() == identity)
    }

    pub fn open(&mut self, item: TextDocumentItem) -> Result<(), String> {
        let path = uris::file_path(&item.uri).ok_or_else(|| format!("`{}` is not a file", item.uri))?;
        let real = if path.root == Root::Disk { real_path(&path.path) } else { None };
        let identity = real.map_or(path.clone(), |real| FilePath::new(Root::Disk, real));
        let file = Arc::new(File::new(TextFile { path, identity, text: "".into() }));
        let mut document = Document { uri: item.uri, version: item.version, file, has_mark: false };
        document.set_text(&item.text);
        self.close(&document.uri);
        self.0.push(document);
        Ok(())
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) -> Result<(), String> {
        let uri = params.text_document.text_document_identifier.uri;
        let document = self.0.iter_mut().find(|document| document.uri == uri);
        let document = document.ok_or_else(|| format!("`{uri}` is not open"))?;
        document.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => {
                    document.set_text(&whole.text);
                }
                TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                    let lines = document.lines();
                    let start = lines.offset(part.range.start);
                    let end = lines.offset(part.range.end).max(start);
                    let mut text = document.file.text().to_owned();
                    text.replace_range(start..end, &with_plain_line_ends(&part.text));
                    document.file = Arc::new(document.file.with_text(text));
                }
            }
        }
        Ok(())
    }

    pub fn close(&mut self, uri: &Uri) {
        self.0.retain(|document| document.uri != *uri);
    }

    /// A file's URI, as the editor spells it if it has the file open.
    pub fn uri_of(&self, file: &TextFile) -> Option<Uri> {
        self.with_identity(&file.identity).map(|document| document.uri.clone()).or_else(|| uris::uri_of(file))
    }

    /// Editors hide the byte-order mark of a file that they read, so one counts only if they have sent it.
    pub fn lines_of<'a>(&self, file: &'a TextFile) -> Lines<'a> {
        Lines::new(&file.text, self.with_identity(&file.identity).is_some_and(|document| document.has_mark))
    }

    pub fn locations(&self, places: &[Place]) -> Vec<Location> {
        let mut locations = Vec::new();
        for in_one_file in places.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file)) {
            let file = &in_one_file[0].file;
            let Some(uri) = self.uri_of(file) else { continue };
            let lines = self.lines_of(file);
            let location = |place: &Place| Location { uri: uri.clone(), range: lines.range(place.range.clone()) };
            locations.extend(in_one_file.iter().map(location));
        }
        locations
    }
}

/// The path without links, also of a file that has not been saved yet.
fn real_path(path: &Path) -> Option<PathBuf> {
    Disk.canonical(path).or_else(|| Some(real_path(path.parent()?)?.join(path.file_name()?)))
}

/// The disk, with some documents in place of their files.
#[derive(Default)]
pub struct Overlay(pub Mutex<Documents>);

impl Files for Overlay {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>> {
        let identity = real_path(path).map(|real| FilePath::new(Root::Disk, real));
        match identity.and_then(|identity| lock(&self.0).with_identity(&identity).cloned()) {
            Some(document) => Ok(document.file.text().as_bytes().into()),
            None => Disk.read(path, limit),
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let mut names = Disk.list(folder);
        let real = real_path(folder);
        for path in lock(&self.0).iter().map(|document| &document.file.identity().path) {
            if path.parent() == real.as_deref()
                && let Some(name) = path.file_name().map(PathBuf::from)
                && !names.iter().flatten().any(|known| *known == name)
            {
                names.get_or_insert_default().push(name);
            }
        }
        names
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        real_path(path)
    }
}
