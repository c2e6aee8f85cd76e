//! Tells a finger that paints from the first of two that move the camera.

use std::collections::BTreeSet;

use egui::{Event, Modifiers, PointerButton, Pos2, TouchId, TouchPhase, Ui};

/// The seconds that a finger at rest waits for a second one.
const WAIT: f64 = 0.3;
/// A finger that has moved this many points waits no longer.
const SLOP: f32 = 8.0;

/// A finger's press that has not been passed on yet.
struct HeldPress {
    event: Event,
    at: Pos2,
    since: f64,
}

#[derive(Default)]
pub struct Fingers {
    down: BTreeSet<TouchId>,
    held: Option<HeldPress>,
}

impl Fingers {
    /// This frame's events. A finger's press on the picture comes only once it has moved, lifted or rested alone.
    pub fn events(&mut self, ui: &Ui, is_on_picture: impl Fn(Pos2) -> bool) -> Vec<Event> {
        let now = ui.input(|input| input.time);
        let events = ui.input(|input| input.events.clone());
        let is_touched = events.iter().any(|event| matches!(event, Event::Touch { .. }));
        let mut passed = Vec::new();
        for event in events {
            match event {
                Event::Touch { id, phase: TouchPhase::Start, .. } => _ = self.down.insert(id),
                Event::Touch { id, phase: TouchPhase::End, .. } => _ = self.down.remove(&id),
                Event::Touch { id, phase: TouchPhase::Cancel, pos, .. } => {
                    // The system has taken the touch over, and will send no release.
                    self.down.remove(&id);
                    self.held = None;
                    let button = PointerButton::Primary;
                    passed.push(Event::PointerButton { pos, button, pressed: false, modifiers: Modifiers::NONE });
                }
                Event::PointerButton { pos, pressed: true, .. } if is_touched && is_on_picture(pos) => {
                    self.held = Some(HeldPress { event, at: pos, since: now });
                }
                Event::PointerMoved(pos) if self.held.as_ref().is_some_and(|held| held.at.distance(pos) < SLOP) => {}
                Event::PointerMoved(_) | Event::PointerButton { .. } => {
                    passed.extend(self.held.take().map(|held| held.event));
                    passed.push(event);
                }
                _ => {}
            }
            if self.down.len() > 1 {
                self.held = None;
            }
        }
        if let Some(held) = self.held.take_if(|held| now - held.since > WAIT) {
            passed.push(held.event);
        }
        if self.held.is_some() {
            ui.ctx().request_repaint();
        }
        passed
    }
}
