//! When the window draws on the simulation's device, and when on one of its own.
//!
//! On one device the picture never leaves the GPU, but the window's frames wait in the same queue as the ticks. So the
//! two take turns: the session waits for each frame's ticks before it gives up its turn, and the window submits only in
//! its own. If the window's turn does not come in time, nothing of it is stuck behind the ticks, and it moves to a
//! device of its own. It comes back once ticks have been quick for a while.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{FairMutex, FairMutexGuard, Mutex};

use crate::Result;
use crate::viewer::protocol::{Device, DeviceId};

/// The longest that the window waits for its turn.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// Ticks that take no longer than this leave the window a good frame rate.
const QUICK_TICK: Duration = Duration::from_millis(25);
/// How long ticks must have been quick for the window to come back. It doubles each time that the window leaves, so
/// that it does not keep moving when ticks are slow only now and then.
const FIRST_RETURN_DELAY: Duration = Duration::from_secs(2);

/// What the window and the session's thread know of each other's use of the queue.
#[derive(Default)]
pub struct SharedQueue {
    turn: FairMutex<()>,
    /// Since when every tick has been quick.
    quick_since: Mutex<Option<Instant>>,
}

impl SharedQueue {
    /// Calls `advance` in the session's turn. It returns how long each tick took, if any ran.
    pub fn run_ticks(&self, advance: impl FnOnce() -> Result<Option<Duration>>) -> Result<()> {
        let _turn = self.turn.lock();
        match advance()? {
            Some(tick_time) if tick_time > QUICK_TICK => *self.quick_since.lock() = None,
            Some(_) => _ = self.quick_since.lock().get_or_insert_with(Instant::now),
            None => {}
        }
        Ok(())
    }

    /// `None` if the session has not finished its ticks in time.
    pub fn window_turn(&self) -> Option<FairMutexGuard<'_, ()>> {
        self.turn.try_lock_for(LONGEST_WAIT)
    }
}

pub struct SharingPolicy {
    /// What the user has asked for.
    wanted: Option<bool>,
    pub queue: Arc<SharedQueue>,
    /// `None` until the window has first had to leave.
    return_delay: Option<Duration>,
    /// A device that cannot draw in the window.
    unfit: Option<DeviceId>,
}

impl SharingPolicy {
    pub fn new(wanted: Option<bool>, queue: Arc<SharedQueue>) -> Self {
        Self { wanted, queue, return_delay: None, unfit: None }
    }

    /// Whether the window should move to this device of the session's now.
    pub fn should_share(&self, device: &Device) -> bool {
        // A software adapter's pictures are in memory anyway, and OpenGL's one context cannot serve two threads.
        let is_suitable = self.wanted.unwrap_or(!device.gpu.is_software()) && !device.gpu.is_gl();
        is_suitable && self.unfit != Some(device.id) && device.gpu.health().is_ok() && self.has_waited(Instant::now())
    }

    fn has_waited(&self, now: Instant) -> bool {
        let Some(delay) = self.return_delay else { return true };
        self.queue.quick_since.lock().is_some_and(|since| now.saturating_duration_since(since) >= delay)
    }

    /// Takes in that the window has left the session's device, since its turn did not come.
    pub fn note_stall(&mut self) {
        *self.queue.quick_since.lock() = None;
        self.return_delay = Some(self.return_delay.map_or(FIRST_RETURN_DELAY, |delay| delay.saturating_mul(2)));
    }

    pub fn note_unfit(&mut self, device: DeviceId) {
        self.unfit = Some(device);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_comes_back_after_quick_ticks_and_later_each_time() {
        let mut policy = SharingPolicy::new(None, Arc::default());
        let queue = policy.queue.clone();
        let tick = |milliseconds| queue.run_ticks(|| Ok(Some(Duration::from_millis(milliseconds)))).unwrap();
        let quick_for = |seconds| queue.quick_since.lock().unwrap() + Duration::from_secs(seconds);
        assert!(policy.has_waited(Instant::now()));

        policy.note_stall();
        tick(1);
        tick(500);
        assert!(!policy.has_waited(Instant::now() + Duration::from_secs(1000)), "a pause after slow ticks is no proof");
        tick(1);
        assert!(!policy.has_waited(quick_for(1)) && policy.has_waited(quick_for(2)));

        policy.note_stall();
        tick(1);
        assert!(!policy.has_waited(quick_for(3)) && policy.has_waited(quick_for(4)));
    }
}
