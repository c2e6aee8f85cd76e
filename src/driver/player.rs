//! The inputs that are still to be played.

use std::collections::VecDeque;

use crate::syntax::script::{Event, Timed};

/// Holds what is left of a script, and after a rewind also the recorded inputs that are to happen again.
#[derive(Debug, Default)]
pub struct Player {
    events: VecDeque<Timed>,
}

impl Player {
    pub fn new(events: impl IntoIterator<Item = Timed>) -> Self {
        Self { events: events.into_iter().collect() }
    }

    pub fn is_playing(&self) -> bool {
        !self.events.is_empty()
    }

    /// The tick of the next event.
    pub fn next_tick(&self) -> Option<u64> {
        self.events.front().map(|next| next.tick)
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.events.pop_front().map(|next| next.event)
    }

    /// Removes all the events, and returns them.
    pub fn stop(&mut self) -> VecDeque<Timed> {
        std::mem::take(&mut self.events)
    }
}
