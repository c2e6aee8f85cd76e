//! Catching wgpu's errors, and remembering those that leave a device of no more use.
//!
//! A native back end reports an error during the call that caused it, and a browser some time later. Work that may
//! fail because of the user's files awaits the answer through [`Gpu::checked`]. All other work goes on at once, and a
//! late error in it marks the device as failed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use wgpu::ErrorFilter;

use super::Gpu;
use crate::error::{Error, Result};
use crate::platform::IS_BROWSER;

/// Why a device is of no more use.
#[derive(Debug)]
pub(super) enum Fault {
    /// The message names the work that was running.
    Blamed(String),
    Unblamed(String),
}

impl Gpu {
    /// Makes a loss of the device, or an error outside any scope, mark it as failed.
    pub(super) fn catch_faults(&self) {
        let fault = self.fault.clone();
        let waiters = self.waiters.clone();
        self.device.set_device_lost_callback(move |reason, message| {
            let cause = if message.is_empty() { format!("{reason:?}") } else { message };
            _ = fault.set(Fault::Unblamed(format!("the GPU was lost ({cause})")));
            waiters.wake_all();
        });
        let fault = self.fault.clone();
        let waiters = self.waiters.clone();
        self.device.on_uncaptured_error(std::sync::Arc::new(move |error| {
            _ = fault.set(Fault::Unblamed(format!("the GPU failed: {}", cause_of(&error))));
            waiters.wake_all();
        }));
    }

    /// Fails if the device is of no more use.
    pub(crate) fn health(&self) -> Result<()> {
        match self.fault.get() {
            Some(Fault::Blamed(message) | Fault::Unblamed(message)) => Err(Error::Gpu(message.clone())),
            None => Ok(()),
        }
    }

    /// Runs wgpu calls now. The future gives their result, or their error, which does not mark the device as failed.
    pub(super) fn checked<T, W: FnOnce() -> T>(
        &self,
        work: W,
    ) -> impl Future<Output = std::result::Result<T, String>> + use<T, W> {
        let _context = self.context_lock.lock();
        let validation = self.device.push_error_scope(ErrorFilter::Validation);
        let internal = self.device.push_error_scope(ErrorFilter::Internal);
        let out_of_memory = self.device.push_error_scope(ErrorFilter::OutOfMemory);
        // wgpu panics on a few calls once the device is lost.
        let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|_| "the driver failed".to_owned());
        let errors = [out_of_memory.pop(), internal.pop(), validation.pop()];
        async move {
            for error in errors {
                if let Some(error) = error.await {
                    return Err(cause_of(&error));
                }
            }
            outcome
        }
    }

    /// As [`Self::checked`], for the errors that are known at once. In a browser there are none: an error goes to an
    /// enclosing [`Self::checked`], or marks the device as failed.
    pub(super) fn scoped<T>(&self, work: impl FnOnce() -> T) -> std::result::Result<T, String> {
        if IS_BROWSER {
            return Ok(work());
        }
        match pin!(self.checked(work)).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => unreachable!("a native error scope is ready when it is popped"),
        }
    }

    /// As [`Self::scoped`], for calls in which a driver may block. They are held to the deadline, and `what` names
    /// them in messages.
    pub(super) fn guarded<T>(&self, what: &str, work: impl FnOnce() -> T) -> Result<T> {
        let _context = self.context_lock.lock();
        self.health()?;
        let timed_call = self.begin_timed_call(what);
        let outcome = self.scoped(work);
        drop(timed_call);
        if outcome.is_err() {
            // A device that was destroyed says so only when it is polled.
            _ = self.scoped(|| self.device.poll(wgpu::PollType::Poll));
        }
        self.health_during(what)?;
        outcome.map_err(|cause| Error::Gpu(format!("the GPU failed: {cause} during {what}")))
    }

    /// As [`Self::health`]. A fault that names no work is blamed on `what`.
    pub(super) fn health_during(&self, what: &str) -> Result<()> {
        match self.fault.get() {
            Some(Fault::Unblamed(fault)) => Err(Error::Gpu(format!("{fault} during {what}"))),
            _ => self.health(),
        }
    }
}

/// The innermost cause of an error, without the chain of wgpu's calls and labels that led to it.
fn cause_of(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => return "out of GPU memory".into(),
        // A browser gives only text, with no chain of causes.
        wgpu::Error::Validation { description, .. } if IS_BROWSER => return description.clone(),
        _ => {}
    }
    let mut cause: &dyn std::error::Error = error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    let text = cause.to_string();
    // wgpu quotes a shader compiler after one of these.
    let text = match text.split_once(") shader: ").or(text.split_once("Internal error: ")) {
        Some((_, quoted)) => format!("its shader compiler says: {quoted}"),
        None => text,
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
