//! What front ends may ask about adapters.

use super::{Gpu, adapter};

impl Gpu {
    /// The adapters that can run pipelines, the default first.
    pub(crate) fn available() -> Vec<wgpu::AdapterInfo> {
        let instance = adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        adapter::adapters(&instance).iter().map(wgpu::Adapter::get_info).collect()
    }

    pub(crate) fn info(&self) -> wgpu::AdapterInfo {
        self.adapter.get_info()
    }
}
