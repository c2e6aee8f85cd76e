//! The inputs that a run has had: all of them for `--record` and rewinding, and the latest for snapshots.

use serde::{Deserialize, Serialize};

use super::Simulation;
use crate::syntax::script::{Event, Script, Timed};

/// The inputs of the last tick that had any. From these, a run that is loaded from a snapshot can tell how far
/// through its script it had come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LatestEvents {
    pub tick: u64,
    pub events: Vec<Event>,
    /// A hash of the `preset` and `set` of the script that the run was last launched with, if it had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub starting_values: Option<u64>,
}

impl LatestEvents {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.starting_values.is_none()
    }

    pub fn push(&mut self, tick: u64, event: Event) {
        if tick != self.tick {
            self.events.clear();
            self.tick = tick;
        }
        self.events.push(event);
    }
}

impl Simulation {
    pub(crate) fn note_starting_values(&mut self, hash: u64) {
        self.latest_events.starting_values = Some(hash);
    }

    /// Starts a recording of a run that has just been started or loaded.
    ///
    /// It begins with the inputs that a snapshot already holds of its own tick. A replay from that snapshot skips
    /// those, and so cannot mistake a later input for one of them.
    pub(crate) fn begin_log(&mut self) {
        let mut events = Vec::new();
        if self.latest_events.tick == self.env.tick {
            events.clone_from(&self.latest_events.events);
        }
        self.session.keys_down_before_log.clear();
        self.begin_log_with(events);
    }

    /// Starts the recording again after a reset, which keeps passes switched off and keys held.
    pub(super) fn restart_log(&mut self) {
        let switched_off = self.disabled().into_iter().map(|pass| Event::Enable { pass, on: false });
        self.session.keys_down_before_log = self.held_keys.names().cloned().collect();
        self.begin_log_with(switched_off.collect());
    }

    fn begin_log_with(&mut self, events: Vec<Event>) {
        let settings = self.loader().settings;
        let tick = self.env.tick;
        let mut log = Script {
            from: tick,
            seed: Some(self.env.seed),
            preset: self.preset(),
            set: self.tuned().into_iter().map(|(name, tuned)| (name, tuned.value)).collect(),
            events: events.into_iter().map(|event| Timed { tick, event, span: None }).collect(),
            ..Script::default()
        };
        for (table, rows) in settings.pins {
            log.rows.insert(table, rows.into_iter().map(|row| row.name).collect());
        }
        self.session.log = Some(log);
        self.session.log_serial += 1;
    }

    pub(super) fn add_to_log(&mut self, event: Event) {
        if let Some(log) = &mut self.session.log {
            log.events.push(Timed { tick: self.env.tick, event, span: None });
        }
    }

    /// Changes whenever the log begins afresh, which cuts the run off from its past.
    pub(crate) fn log_serial(&self) -> u64 {
        self.session.log_serial
    }

    /// The inputs since [`Self::begin_log`], or since the run last started again.
    pub(crate) fn log(&self) -> Option<&Script> {
        self.session.log.as_ref()
    }

    pub(crate) fn log_mut(&mut self) -> Option<&mut Script> {
        self.session.log.as_mut()
    }
}
