//! One text file that is open for editing, with its history.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::{Version, ron_edit};
use crate::error::{Error, Result};
use crate::platform::Instant;
use crate::source::{FilePath, decode, encode_like};
use crate::syntax::node::Node;

const MOST_UNDO_STEPS: usize = 200;
/// Continuous changes with no longer pause than this between them are undone together.
const UNDO_PAUSE: Duration = Duration::from_millis(700);

/// How a change goes into the undo history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    /// It is a step of its own.
    Alone,
    /// It is one of many, as from typing or a slider.
    Continuous,
}

/// A file as it was read.
#[derive(Clone)]
struct StoredFile {
    bytes: Arc<[u8]>,
    text: String,
}

impl StoredFile {
    fn decode(path: &FilePath, bytes: Arc<[u8]>) -> Result<Self> {
        let text = decode(&bytes).map_err(|cause| Error::Input(format!("cannot edit `{path}`: {cause}")))?;
        Ok(Self { bytes, text })
    }
}

pub struct Document {
    path: FilePath,
    /// Its lines end in `\n`, whatever the file's do.
    text: String,
    /// The version that the edits started from. `None` if there is no such file.
    base: Option<StoredFile>,
    /// A version that another program has saved while there were unsaved edits.
    conflict: Option<StoredFile>,
    undo: VecDeque<String>,
    redo: Vec<String>,
    /// When the last change was made, if the next may join it.
    last_continuous_change: Option<Instant>,
    tree: OnceCell<Option<Rc<Node>>>,
}

impl Document {
    pub(super) fn new(path: FilePath, text: &str) -> Self {
        Self {
            path,
            text: text.into(),
            base: None,
            conflict: None,
            undo: VecDeque::new(),
            redo: Vec::new(),
            last_continuous_change: None,
            tree: OnceCell::new(),
        }
    }

    pub(super) fn stored(path: FilePath, bytes: Arc<[u8]>) -> Result<Self> {
        let file = StoredFile::decode(&path, bytes)?;
        let mut document = Self::new(path, &file.text);
        document.base = Some(file);
        Ok(document)
    }

    pub fn path(&self) -> &FilePath {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `None` if the text is not valid RON.
    pub fn tree(&self) -> Option<Rc<Node>> {
        self.tree.get_or_init(|| ron_edit::parse(&self.text).map(Rc::new)).clone()
    }

    /// What saving would write: the text, with the file's own encoding and line ends.
    pub fn bytes(&self) -> Arc<[u8]> {
        encode_like(self.base.as_ref().map_or(&[], |base| &base.bytes), &self.text).into()
    }

    pub fn is_modified(&self) -> bool {
        self.base.as_ref().is_none_or(|base| base.text != self.text)
    }

    /// What another program has saved meanwhile.
    pub fn conflict(&self) -> Option<Arc<[u8]>> {
        self.conflict.as_ref().map(|theirs| theirs.bytes.clone())
    }

    pub fn set_text(&mut self, text: String, grouping: Grouping) {
        if text == self.text {
            return;
        }
        let is_continuous = grouping == Grouping::Continuous;
        let joins_last = is_continuous && self.last_continuous_change.is_some_and(|last| last.elapsed() < UNDO_PAUSE);
        let before = self.replace_text(text);
        if !joins_last {
            self.undo.push_back(before);
        }
        if self.undo.len() > MOST_UNDO_STEPS {
            self.undo.pop_front();
        }
        self.redo.clear();
        self.last_continuous_change = is_continuous.then(Instant::now);
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(text) = self.undo.pop_back() {
            let undone = self.replace_text(text);
            self.redo.push(undone);
        }
    }

    pub fn redo(&mut self) {
        if let Some(text) = self.redo.pop() {
            let before = self.replace_text(text);
            self.undo.push_back(before);
        }
    }

    fn replace_text(&mut self, text: String) -> String {
        self.tree = OnceCell::new();
        self.last_continuous_change = None;
        std::mem::replace(&mut self.text, text)
    }

    /// Takes in the file as it is now stored, or that it is gone. Says whether that is news.
    pub(super) fn take_in(&mut self, bytes: Option<Arc<[u8]>>) -> Result<bool> {
        let last_seen = self.conflict.as_ref().or(self.base.as_ref()).map(|file| &file.bytes);
        if last_seen == bytes.as_ref() {
            return Ok(false);
        }
        let Some(bytes) = bytes else {
            self.base = None;
            self.conflict = None;
            return Ok(true);
        };
        let theirs = StoredFile::decode(&self.path, bytes)?;
        if !self.is_modified() {
            self.set_text(theirs.text.clone(), Grouping::Alone);
        }
        let is_as_before = self.base.as_ref().is_some_and(|base| base.text == theirs.text);
        if theirs.text == self.text || is_as_before {
            self.base = Some(theirs);
            self.conflict = None;
        } else {
            self.conflict = Some(theirs);
        }
        Ok(true)
    }

    pub(super) fn resolve_conflict(&mut self, keep: Version) {
        let Some(theirs) = self.conflict.take() else { return };
        if keep == Version::Theirs {
            self.set_text(theirs.text.clone(), Grouping::Alone);
        }
        self.base = Some(theirs);
    }

    pub(super) fn mark_saved(&mut self) {
        self.base = Some(StoredFile { bytes: self.bytes(), text: self.text.clone() });
    }
}
