//! A device, and every way in which it can fail.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::adapter;
use super::deadline::{Progress, Submission};
use super::kernels::Cache;
use super::turns::Turns;
use crate::error::{Error, Result};
use crate::shader::OPTIONAL_FEATURES;
use crate::threads::lock;

const DEFAULT_DEADLINE: Duration = Duration::from_secs(60);
const POLL_EVERY: Duration = Duration::from_millis(2);

/// Why a device is of no more use.
#[derive(Debug)]
pub(super) enum Fault {
    /// The message names the work that was running.
    Blamed(String),
    Unblamed(String),
}

/// A device to run pipelines on. Clones share it, and the pipelines compiled for it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(super) backend: wgpu::Backend,
    pub(super) cache: Arc<Mutex<Cache>>,
    pub(super) turns: Turns,
    pub(super) fault: Arc<OnceLock<Fault>>,
    progress: Arc<Mutex<Progress>>,
    deadline: Duration,
    /// Whether the back end may stop a pass and not say so.
    pub(super) needs_receipts: bool,
    /// Whether shaders treat an index that is out of range as Metal does.
    #[cfg(test)]
    pub(super) clamps_everything: bool,
}

impl Gpu {
    /// Opens the best adapter. wgpu's environment variables, such as `WGPU_BACKEND`, apply.
    pub fn new() -> Result<Self> {
        Self::open(None)
    }

    /// Opens the best adapter of a back end (`vulkan`, `gl`, `metal`, `dx12`), or whose name contains `name`.
    pub fn named(name: &str) -> Result<Self> {
        Self::open(Some(name))
    }

    /// Uses the host's device, whose features and limits then bound what pipelines can do.
    pub fn from_wgpu(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            turns: Turns::new(adapter.get_info().backend),
            backend: adapter.get_info().backend,
            needs_receipts: adapter.get_info().backend == wgpu::Backend::Metal,
            adapter,
            device,
            queue,
            cache: Arc::default(),
            fault: Arc::default(),
            progress: Arc::default(),
            deadline: DEFAULT_DEADLINE,
            #[cfg(test)]
            clamps_everything: false,
        }
    }

    /// How long one tick, or any other piece of work, may take before the device is given up; 60 seconds at first.
    ///
    /// A submission of many ticks may take that long for each. With a deadline under 60 seconds, each tick is a
    /// submission of its own, which finds a hang promptly but slows ticks that take only microseconds.
    #[must_use]
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// The wgpu device, for making textures to [render](crate::Simulation::render) into.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue. Work submitted to it runs after the ticks and frames asked for so far.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    pub(crate) fn open(name: Option<&str>) -> Result<Self> {
        Self::on(adapter::find(name)?)
    }

    pub(crate) fn on(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & (OPTIONAL_FEATURES | wgpu::Features::TIMESTAMP_QUERY),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (device, queue) =
            opened.map_err(|error| Error::Gpu(format!("cannot open {}: {error}", adapter.get_info().name)))?;
        let gpu = Self::from_wgpu(adapter, device, queue);
        let fault = gpu.fault.clone();
        gpu.device.set_device_lost_callback(move |reason, message| {
            let cause = if message.is_empty() { format!("{reason:?}") } else { message };
            _ = fault.set(Fault::Unblamed(format!("the GPU was lost ({cause})")));
        });
        let fault = gpu.fault.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            _ = fault.set(Fault::Unblamed(format!("the GPU failed: {}", cause_of(&error))));
        }));
        Ok(gpu)
    }

    pub(crate) fn is_gl(&self) -> bool {
        self.backend == wgpu::Backend::Gl
    }

    pub(super) fn is_metal(&self) -> bool {
        self.backend == wgpu::Backend::Metal
    }

    pub(super) fn has_short_deadline(&self) -> bool {
        self.deadline < DEFAULT_DEADLINE
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn health(&self) -> Result<()> {
        match self.fault.get() {
            Some(Fault::Blamed(message) | Fault::Unblamed(message)) => Err(Error::Gpu(message.clone())),
            None => Ok(()),
        }
    }

    /// Runs wgpu calls, and returns their errors instead of panicking or marking the device as failed.
    pub(super) fn scoped<T>(&self, work: impl FnOnce() -> T) -> std::result::Result<T, String> {
        let _turn = self.turns.take();
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        // wgpu panics on a few calls once the device is lost.
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match errors.first() {
            Some(error) => Err(cause_of(error)),
            None => outcome.map_err(|_| "the driver failed".into()),
        }
    }

    /// As [`Self::scoped`], for calls that may block on the device. `what` names the work for messages.
    pub(super) fn guarded<T>(&self, what: &str, work: impl FnOnce() -> T) -> Result<T> {
        let _turn = self.turns.take();
        self.health()?;
        lock(&self.progress).begin_call(what, Instant::now());
        let outcome = self.scoped(work);
        lock(&self.progress).end_call();
        if outcome.is_err() {
            // A device that was destroyed says so only when it is polled.
            _ = self.scoped(|| self.device.poll(wgpu::PollType::Poll));
        }
        match (self.fault.get(), outcome) {
            (Some(Fault::Blamed(fault)), _) => Err(Error::Gpu(fault.clone())),
            (Some(Fault::Unblamed(fault)), _) => Err(Error::Gpu(format!("{fault} during {what}"))),
            (None, Err(cause)) => Err(Error::Gpu(format!("the GPU failed: {cause} during {what}"))),
            (None, Ok(value)) => Ok(value),
        }
    }

    /// Holds a submission to the deadline, until it is marked as done.
    pub(super) fn watch(&self, submission: Arc<Submission>) {
        lock(&self.progress).add(submission);
    }

    /// Waits for a submission, or for all of them. `is_done` must turn true when a poll finds that it has finished.
    pub(super) fn wait(
        &self,
        submission_index: Option<wgpu::SubmissionIndex>,
        what: &str,
        is_done: impl Fn() -> bool,
    ) -> Result<()> {
        // wgpu may panic if a wait times out just as another thread sees the work finish. So there is one long wait,
        // and work that outlasts it is polled for.
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(self.deadline / 4) };
        self.guarded(what, || {
            if self.device.poll(wait).is_ok() {
                return;
            }
            while !is_done() && self.check_deadline().is_ok() && self.health().is_ok() {
                std::thread::sleep(POLL_EVERY);
                _ = self.device.poll(wgpu::PollType::Poll);
            }
        })
    }

    /// Fails if work has passed the deadline. A watchdog on another thread should call it every 50 ms, since some
    /// drivers block in calls that have no timeout.
    pub(crate) fn check_deadline(&self) -> Result<()> {
        let Some(message) = lock(&self.progress).look(Instant::now(), self.deadline) else { return Ok(()) };
        // Dropping the device would wait for the work, so it is never dropped.
        std::mem::forget(self.clone());
        _ = self.fault.set(Fault::Blamed(message));
        self.health()
    }
}

/// The innermost cause of an error, without the chain of wgpu's calls and labels that led to it.
fn cause_of(error: &wgpu::Error) -> String {
    if matches!(error, wgpu::Error::OutOfMemory { .. }) {
        return "out of GPU memory".into();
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
