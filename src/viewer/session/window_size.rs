//! Keeps the uniforms of `ui.window_size` at the size of the picture. Each change is an input like any other.

use std::time::Duration;

use super::runner::Runner;
use super::{Context, Host};
use crate::Result;
use crate::driver::Observer;
use crate::platform::Instant;
use crate::syntax::script::Event;
use crate::viewer::protocol::Request;

/// A change rebuilds the pipeline, so it waits until the window has been still for this long.
const SETTLING_TIME: Duration = Duration::from_millis(250);

pub struct WindowFollower {
    /// Whether the run keeps the size that it began with, until the window changes.
    keeps_first_size: bool,
    size: Option<[u32; 2]>,
    due: Option<Instant>,
}

impl WindowFollower {
    pub fn new(keeps_first_size: bool) -> Self {
        Self { keeps_first_size, size: None, due: None }
    }

    /// Says whether it is time to hand the size on.
    fn observe(&mut self, size: [u32; 2]) -> bool {
        match self.size.replace(size) {
            None => return !self.keeps_first_size,
            Some(before) if before != size => self.due = Some(Instant::now() + SETTLING_TIME),
            Some(_) => {}
        }
        self.due.take_if(|due| Instant::now() >= *due).is_some()
    }
}

impl Runner {
    pub(super) async fn follow_window(&mut self, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        let size = context.view.screen;
        let is_playing = self.driver.is_playing();
        let model = self.driver.simulation().model();
        let Some(uniforms) = model.ui.window_size else { return Ok(()) };
        // An input would end a script.
        if size.contains(&0) || !self.window.observe(size) || is_playing {
            return Ok(());
        }
        let values = uniforms.iter().zip(size).map(|(&id, length)| (model.uniforms[id].name.clone(), length.into()));
        let event = Event::Set(values.collect());
        self.handle(Request::Input(event), context).await
    }
}
