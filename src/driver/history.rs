//! Undo and redo, for strokes and for whatever starts the run again.
//!
//! A world that keeps moving cannot have one stroke taken out of it, so undoing goes back to the moment before. The
//! recording and the marks go back with it, which leaves a recording that replays.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use indexmap::IndexMap;

use super::Driver;
use super::rewind::Marks;
use crate::error::{Error, Result};
use crate::runtime::Snapshot;
use crate::syntax::script::{Event, Script, Timed};
use crate::syntax::value::Value;

const MOST_STEPS: usize = 50;
const MOST_BYTES: usize = crate::platform::HISTORY_BYTES;

/// Something that can be undone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Stroke,
    /// The run was started again, or replaced by a snapshot's.
    Restart,
}

/// The run on one side of a change.
#[derive(Debug)]
pub(super) struct Moment {
    change: Change,
    snapshot: Snapshot,
    log: Option<Script>,
    marks: Marks,
}

#[derive(Debug, Default)]
pub(super) struct History {
    /// The oldest first.
    undo: VecDeque<Moment>,
    redo: Vec<Moment>,
}

impl History {
    /// Takes in the moment before a new change.
    pub fn push(&mut self, moment: Moment) {
        self.redo.clear();
        self.undo.push_back(moment);
        if self.undo.len() > MOST_STEPS {
            self.undo.pop_front();
        }
        // Being able to undo far counts for more than being able to rewind from there.
        while self.bytes() > MOST_BYTES {
            if let Some(oldest) = self.undo.iter_mut().find(|moment| moment.marks.snapshots().next().is_some()) {
                oldest.marks = Marks::default();
            } else if self.undo.len() > 1 {
                self.undo.pop_front();
            } else {
                break;
            }
        }
    }

    fn bytes(&self) -> usize {
        let mut counted = HashSet::new();
        let mut bytes = 0;
        for moment in &self.undo {
            bytes += moment.snapshot.bytes();
            bytes += moment.log.as_ref().map_or(0, |log| log.events.len() * size_of::<Timed>());
            for snapshot in moment.marks.snapshots() {
                if counted.insert(Arc::as_ptr(snapshot)) {
                    bytes += snapshot.bytes();
                }
            }
        }
        bytes
    }
}

impl Driver {
    pub(crate) fn next_undo(&self) -> Option<Change> {
        self.history.undo.back().map(|moment| moment.change)
    }

    pub(crate) fn next_redo(&self) -> Option<Change> {
        self.history.redo.last().map(|moment| moment.change)
    }

    /// Returns what of the earlier state has no place in the files as they now are.
    pub(crate) async fn undo(&mut self) -> Result<Vec<String>> {
        let earlier = self.history.undo.pop_back().ok_or_else(|| Error::Input("there is nothing to undo".into()))?;
        match self.exchange_for(&earlier).await {
            Ok(now) => self.history.redo.push(now),
            Err(error) => {
                self.history.undo.push_back(earlier);
                return Err(error);
            }
        }
        Ok(self.take_warnings())
    }

    /// As [`Self::undo`].
    pub(crate) async fn redo(&mut self) -> Result<Vec<String>> {
        let later = self.history.redo.pop().ok_or_else(|| Error::Input("there is nothing to redo".into()))?;
        match self.exchange_for(&later).await {
            Ok(now) => self.history.undo.push_back(now),
            Err(error) => {
                self.history.redo.push(later);
                return Err(error);
            }
        }
        Ok(self.take_warnings())
    }

    /// The run as it is now, to be kept before a `change`.
    pub(super) async fn moment(&mut self, change: Change) -> Result<Moment> {
        self.forget_marks_of_earlier_runs();
        let mut marks = self.marks.clone();
        marks.forget_after(self.ticks());
        let snapshot = self.simulation.snapshot_async().await?;
        Ok(Moment { change, snapshot, log: self.simulation.log().cloned(), marks })
    }

    /// Goes to `other`, and returns the moment that was left.
    async fn exchange_for(&mut self, other: &Moment) -> Result<Moment> {
        // A value that a key holds must not outlast the key.
        self.physical_input.forget_keys();
        self.begin_new_future().await?;
        self.release_inputs().await?;
        let now = self.moment(other.change).await?;
        let controls = self.controls();

        let losses = self.simulation.restore_async(&other.snapshot).await?;
        self.warnings.extend(losses);
        if let (Some(log), Some(other_log)) = (self.simulation.log_mut(), &other.log) {
            log.clone_from(other_log);
        }
        self.marks = other.marks.clone().for_log(self.simulation.log_serial());
        self.release_inputs().await?;
        if other.change == Change::Stroke {
            self.set_controls(controls).await?;
        }
        Ok(now)
    }

    /// The values of the uniforms that do not start the run again.
    fn controls(&self) -> IndexMap<String, Value> {
        let mut controls = IndexMap::new();
        for (uniform, value) in self.simulation.model().uniforms.iter().zip(self.simulation.values()) {
            if !uniform.reset {
                controls.insert(uniform.name.clone(), value.clone());
            }
        }
        controls
    }

    async fn set_controls(&mut self, mut values: IndexMap<String, Value>) -> Result<()> {
        let model = self.simulation.model();
        let current = self.controls();
        values.retain(|name, value| current.get(name) != Some(value) && model.check_value(name, value).is_ok());
        if values.is_empty() { Ok(()) } else { self.simulation.apply(Event::Set(values)).await }
    }
}
