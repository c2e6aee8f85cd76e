//! A device, and every way in which it can fail.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::adapter;
use super::kernels::Cache;
use super::turns::Turns;
use crate::error::{Error, Result};
use crate::shader::OPTIONAL_FEATURES;
use crate::threads::lock;

/// A device to run pipelines on. Clones share it, and the pipelines compiled for it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(super) cache: Arc<Mutex<Cache>>,
    pub(super) turns: Turns,
    /// Why the device is of no more use.
    fault: Arc<OnceLock<String>>,
    /// The call that is waiting on the device: since when, and for what.
    waiting: Arc<Mutex<Option<(Instant, String)>>>,
    deadline: Duration,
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
        let (cache, fault, waiting) = Default::default();
        let turns = Turns::new(adapter.get_info().backend);
        Self { adapter, device, queue, cache, turns, fault, waiting, deadline: Duration::from_secs(60) }
    }

    /// How long to wait for one submission before giving up on the device; 60 seconds at first.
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
        let instance = adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        Self::on(adapter::choose(adapter::adapters(&instance), name)?)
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
        let (lost, failed) = (gpu.fault.clone(), gpu.fault.clone());
        gpu.device.set_device_lost_callback(move |reason, message| {
            lost.get_or_init(|| {
                format!("the GPU was lost ({})", if message.is_empty() { format!("{reason:?}") } else { message })
            });
        });
        gpu.device
            .on_uncaptured_error(Arc::new(move |error| _ = failed.get_or_init(|| format!("the GPU failed: {error}"))));
        Ok(gpu)
    }

    pub(crate) fn is_gl(&self) -> bool {
        self.adapter.get_info().backend == wgpu::Backend::Gl
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn health(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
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
            Some(wgpu::Error::OutOfMemory { .. }) => Err("out of GPU memory".into()),
            Some(error) => Err(error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
            None => outcome.map_err(|_| "the driver failed".into()),
        }
    }

    /// As [`Self::scoped`], for calls that may block on the device. `what` names the work for messages.
    pub(super) fn guarded<T>(&self, what: &str, work: impl FnOnce() -> T) -> Result<T> {
        let _turn = self.turns.take();
        self.health()?;
        *lock(&self.waiting) = Some((Instant::now(), what.into()));
        let outcome = self.scoped(work);
        *lock(&self.waiting) = None;
        if outcome.is_err() {
            // A device that was destroyed says so only when it is polled.
            _ = self.scoped(|| self.device.poll(wgpu::PollType::Poll));
        }
        let fault = self.fault.get().cloned();
        fault
            .map_or(outcome.map_err(|cause| format!("the GPU failed: {cause}")), Err)
            .map_err(|it| Error::Gpu(format!("{it} during {what}")))
    }

    /// Waits for a submission, or for all of them.
    pub(super) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>, what: &str) -> Result<()> {
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(self.deadline) };
        self.guarded(what, || self.device.poll(wait))?.map(drop).map_err(|_| self.give_up(what))
    }

    /// For a watchdog on another thread: some drivers block in calls that have no timeout.
    pub(crate) fn check_deadline(&self) -> Result<()> {
        let overdue = lock(&self.waiting).clone().filter(|(since, _)| since.elapsed() > self.deadline);
        overdue.map_or(Ok(()), |(_, what)| Err(self.give_up(&what)))
    }

    fn give_up(&self, what: &str) -> Error {
        // Dropping the device would wait for the work, so it is never dropped.
        std::mem::forget(self.clone());
        let message = || format!("{what} took longer than the deadline of {} s", self.deadline.as_secs_f64());
        Error::Gpu(self.fault.get_or_init(message).clone())
    }
}
