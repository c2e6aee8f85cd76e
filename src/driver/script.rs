//! Scripts, as the public API has them.

use std::path::Path;

use twox_hash::XxHash3_64;

use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::{Pipeline, Snapshot};
use crate::source::{FilePath, Root, Sources};
use crate::syntax::node::Node;
use crate::syntax::read::Read;
use crate::syntax::script::{self, Event, Timed};

/// How messages name a script that came from a string.
const UNNAMED: &str = "script.ron";

/// Inputs by tick, to be played with [`Launch::script`](crate::Launch::script). Its `Display` is its RON.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub(super) contents: script::Script,
    /// Its text, for messages.
    sources: Sources,
}

/// How much of a script lies in the past of a snapshot.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Progress {
    /// The number of events that are not to be played.
    pub skipped: usize,
    /// Whether the snapshot's run seems not to have played them.
    pub is_foreign: bool,
}

impl Script {
    /// Reads a file. [`Error::Invalid`] lists every mistake in it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Sources::default(), &FilePath::new(Root::Disk, path))
    }

    /// Reads the text of a script.
    pub fn parse(text: &str) -> Result<Self> {
        let sources = Sources::in_memory([(UNNAMED.into(), text.as_bytes().into())]);
        Self::read(sources, &FilePath::new(Root::Memory, UNNAMED))
    }

    /// The number of ticks that have run when it is over, if it says so.
    pub fn ticks(&self) -> Option<u64> {
        self.contents.ticks
    }

    pub(super) fn recorded(log: &script::Script, ticks: u64) -> Self {
        Self { contents: script::Script { ticks: Some(ticks), ..log.clone() }, sources: Sources::default() }
    }

    fn read(mut sources: Sources, path: &FilePath) -> Result<Self> {
        let mut problems = Problems::default();
        // A failure is remembered, and reported by the next line.
        _ = sources.text_within(path, limits::SCRIPT_BYTES);
        let file = problems.open(&mut sources, path, None);
        let root = file.and_then(|file| Node::parse(&sources, file, &mut problems));
        match root.and_then(|root| script::Script::read(&root, &mut problems)) {
            Some(contents) if problems.errors() == 0 => Ok(Self { contents, sources }),
            _ => Err(Error::Invalid(problems.render(&sources))),
        }
    }

    /// Reports every event that does not fit the pipeline.
    pub(super) fn check(&self, pipeline: &Pipeline) -> Result<()> {
        let mut problems = Problems::default();
        for timed in &self.contents.events {
            for mistake in pipeline.mistakes_in(&timed.event) {
                problems.error(timed.span, mistake);
            }
        }
        if problems.errors() == 0 { Ok(()) } else { Err(Error::Invalid(problems.render(&self.sources))) }
    }

    pub(super) fn progress_at(&self, snapshot: &Snapshot) -> Progress {
        let events = &self.contents.events;
        let latest = &snapshot.header.moment.latest_events;
        let mut played = events.partition_point(|next| next.tick < latest.tick);
        // A recording that began with a reset opens with the passes that were off, which were no inputs of the run.
        let is_opening = |timed: &&Timed| {
            timed.tick == 0
                && matches!(timed.event, Event::Enable { on: false, .. })
                && !latest.events.contains(&timed.event)
        };
        let opening = events.iter().take_while(is_opening).count();
        played = played.max(opening);
        let mut recognised = false;
        // A person may have added inputs of their own between the script's.
        for event in &latest.events {
            if events.get(played).is_some_and(|next| next.tick == latest.tick && next.event == *event) {
                played += 1;
                recognised = true;
            }
        }
        let earlier = events.partition_point(|next| next.tick < snapshot.ticks());
        if recognised {
            Progress { skipped: played.max(earlier), is_foreign: false }
        } else {
            Progress { skipped: earlier, is_foreign: earlier > opening }
        }
    }

    /// Tells its `preset` and `set` from another script's; `None` if it has neither.
    pub(super) fn starting_values(&self) -> Option<u64> {
        let script::Script { preset, set, .. } = &self.contents;
        let text = format!("{} {}", preset.as_deref().unwrap_or_default(), script::map(set));
        (preset.is_some() || !set.is_empty()).then(|| XxHash3_64::oneshot(text.as_bytes()))
    }

    /// Whether any of the first `count` events changes a uniform.
    pub(super) fn changes_values_within(&self, count: usize) -> bool {
        self.contents.events[..count].iter().any(|timed| matches!(timed.event, Event::Set(_) | Event::Key { .. }))
    }
}

impl std::fmt::Display for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.contents.fmt(f)
    }
}
