//! A device, with what every pipeline on it shares.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::adapter;
use super::context_lock::ContextLock;
use super::deadline::Watchdog;
use super::errors::Fault;
use super::kernels::Cache;
use super::outbox::Outbox;
use super::waiting::Waiters;
use crate::error::{Error, Result};
use crate::shader::OPTIONAL_FEATURES;

/// What timing passes and checking vertex shaders need.
const OWN_FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::VERTEX_WRITABLE_STORAGE);
const DEFAULT_DEADLINE: Duration = Duration::from_secs(60);

/// A device to run pipelines on. Clones share it, and the pipelines compiled for it.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// `None` for a device of the host's.
    pub(super) instance: Option<wgpu::Instance>,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(super) backend: wgpu::Backend,
    pub(super) cache: Arc<Mutex<Cache>>,
    pub(super) context_lock: ContextLock,
    pub(super) fault: Arc<OnceLock<Fault>>,
    pub(super) waiters: Waiters,
    /// `None` unless submissions are shared.
    pub(super) outbox: Option<Arc<Mutex<Outbox>>>,
    pub(super) watchdog: Arc<Mutex<Watchdog>>,
    pub(super) deadline: Duration,
    /// Whether the back end may stop a pass and not say so.
    pub(super) counts_passes: bool,
    /// Whether shaders treat an index that is out of range as Metal does.
    #[cfg(test)]
    pub(super) clamps_everything: bool,
    /// Fuses every loop that can be, in the tiling that this number picks.
    #[cfg(test)]
    pub(crate) forced_tiling: Option<usize>,
}

impl Gpu {
    /// As [`Self::new`], but it never blocks.
    pub async fn new_async() -> Result<Self> {
        Self::open(None).await
    }

    /// Uses the host's device, whose features and limits then bound what pipelines can do.
    pub fn from_wgpu(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            context_lock: ContextLock::new(adapter.get_info().backend),
            backend: adapter.get_info().backend,
            counts_passes: adapter.get_info().backend == wgpu::Backend::Metal,
            instance: None,
            adapter,
            device,
            queue,
            cache: Arc::default(),
            fault: Arc::default(),
            waiters: Waiters::default(),
            outbox: None,
            watchdog: Arc::default(),
            deadline: DEFAULT_DEADLINE,
            #[cfg(test)]
            clamps_everything: false,
            #[cfg(test)]
            forced_tiling: None,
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

    /// Whether the device has been lost or given up, so that only a new one can run anything.
    pub fn is_lost(&self) -> bool {
        self.health().is_err()
    }

    /// The wgpu device, for making textures to [render](crate::Simulation::render) into.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue. Work submitted to it runs after the ticks and frames asked for so far.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// A new instance, and its adapters with the best first.
    pub(crate) async fn adapters_for(descriptor: wgpu::InstanceDescriptor) -> (wgpu::Instance, Vec<wgpu::Adapter>) {
        let instance = adapter::instance(descriptor);
        let adapters = adapter::adapters(&instance).await;
        (instance, adapters)
    }

    /// For making a window's surface on this device. It is `None` for a device of the host's.
    pub(crate) fn instance(&self) -> Option<&wgpu::Instance> {
        self.instance.as_ref()
    }

    pub(crate) fn info(&self) -> wgpu::AdapterInfo {
        self.adapter.get_info()
    }

    /// The adapters that can run pipelines, the default first.
    pub(crate) async fn available() -> Vec<wgpu::AdapterInfo> {
        let instance = adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        adapter::adapters(&instance).await.iter().map(wgpu::Adapter::get_info).collect()
    }

    /// Opens the best adapter, or the best that `name` matches.
    pub(crate) async fn open(name: Option<&str>) -> Result<Self> {
        let (instance, adapter) = adapter::find(name).await?;
        Ok(Self { instance: Some(instance), ..Self::on(adapter).await? })
    }

    pub(crate) async fn on(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & (OPTIONAL_FEATURES | OWN_FEATURES),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) =
            opened.map_err(|error| Error::Gpu(format!("cannot open {}: {error}", adapter.get_info().name)))?;
        let gpu = Self::from_wgpu(adapter, device, queue);
        gpu.catch_faults();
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
}
