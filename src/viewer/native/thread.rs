//! The session's thread, which paces its frames.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::host::DiskHost;
use super::sharing::SharedQueue;
use super::window::CloseOnDrop;
use crate::driver::Observer;
use crate::runtime::block_on;
use crate::viewer::protocol::Request;
use crate::viewer::session::{FRAME, Session};
use crate::{Error, Gpu, Launch, Result};

/// The longest that a request waits between frames.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub struct SessionThread<O> {
    pub session: Session<DiskHost, O>,
    pub requests: Receiver<Request>,
    pub queue: Arc<SharedQueue>,
    pub open_gpu: Box<dyn Fn() -> Result<Gpu> + Send>,
    pub interrupted: fn() -> bool,
}

impl<O: Observer> SessionThread<O> {
    /// However it ends, the window closes.
    pub fn run(mut self, launch: Launch, _window: CloseOnDrop) -> Result<()> {
        block_on(self.session.open(launch))?;
        loop {
            match self.run_frame() {
                Ok(true) => {}
                Ok(false) => return block_on(self.session.finish()),
                Err(error) if self.session.is_launching() => return Err(error),
                Err(error) => self.recover(&error)?,
            }
        }
    }

    /// `false` means that it is time to stop.
    fn run_frame(&mut self) -> Result<bool> {
        let frame_end = Instant::now() + FRAME;
        block_on(self.session.maintain())?;
        self.queue.run_ticks(|| block_on(self.session.advance()))?;
        loop {
            match self.next_request(frame_end) {
                Ok(request) => block_on(self.session.handle(request))?,
                Err(RecvTimeoutError::Timeout) => return Ok(!(self.interrupted)() && !self.session.is_over()),
                Err(RecvTimeoutError::Disconnected) => return Ok(false),
            }
        }
    }

    /// Waits for a request until the frame is over. Flat out, it only looks for one.
    fn next_request(&self, frame_end: Instant) -> std::result::Result<Request, RecvTimeoutError> {
        let time_left = || frame_end.saturating_duration_since(Instant::now());
        if self.session.is_paused() {
            return self.requests.recv_timeout(time_left());
        }
        // Windows rounds a channel's timeout up to 15.6 ms, but not a sleep, so frames are paced by short sleeps.
        loop {
            match self.requests.recv_timeout(Duration::ZERO) {
                Err(RecvTimeoutError::Timeout) if !self.session.is_behind() && !time_left().is_zero() => {
                    std::thread::sleep(time_left().min(POLL_INTERVAL));
                }
                outcome => return outcome,
            }
        }
    }

    /// Only a device that cannot be replaced ends the run.
    fn recover(&mut self, error: &Error) -> Result<()> {
        let new_gpu = match error {
            Error::Gpu(cause) => Some((self.open_gpu)().map_err(|_| Error::Gpu(cause.clone()))?),
            _ => None,
        };
        block_on(self.session.recover(error, new_gpu))?;
        // An error that comes back in every frame must not keep a core busy.
        std::thread::sleep(FRAME);
        Ok(())
    }
}
