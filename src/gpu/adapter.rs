//! Finding an adapter.

use wgpu::{Adapter, Backend, DeviceType, InstanceDescriptor, InstanceFlags};

use crate::error::{Error, Result};

/// Starts from `descriptor`, and honours wgpu's environment variables.
pub fn instance(descriptor: InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(InstanceDescriptor { flags: InstanceFlags::empty(), ..descriptor }.with_env())
}

/// The adapter to run pipelines on, with its instance. `wanted` is as for [`choose`].
pub(super) async fn find(wanted: Option<&str>) -> Result<(wgpu::Instance, Adapter)> {
    let descriptor = InstanceDescriptor::new_without_display_handle;
    let instance = instance(descriptor());
    let adapter = choose(adapters(&instance).await, wanted)?;
    if adapter.get_info().backend != Backend::Dx12 {
        return Ok((instance, adapter));
    }
    // The plan bounds indirect counts itself, and wgpu's validation of them triples the cost of a skipped round. But
    // Direct3D needs it to get the id builtins right. It is a flag of the instance, so that back end has its own.
    let mut direct3d = InstanceDescriptor { flags: InstanceFlags::VALIDATION_INDIRECT_CALL, ..descriptor() }.with_env();
    direct3d.backends = wgpu::Backends::DX12;
    let instance = wgpu::Instance::new(direct3d);
    let adapter = choose(adapters(&instance).await, wanted)?;
    Ok((instance, adapter))
}

/// The adapters that can run compute shaders, the best first.
pub async fn adapters(instance: &wgpu::Instance) -> Vec<Adapter> {
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|it| it.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    // NVIDIA's EGL may give a 3.3 context that claims compute shaders, and then cannot compile one.
    let is_old_gl = |info: wgpu::AdapterInfo| info.backend == Backend::Gl && info.driver_info.starts_with("3.");
    adapters.retain(|adapter| !is_old_gl(adapter.get_info()));
    let prefers_low_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            DeviceType::DiscreteGpu => u8::from(prefers_low_power),
            DeviceType::IntegratedGpu => u8::from(!prefers_low_power),
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (rank, info.backend == Backend::Gl)
    });
    adapters
}

/// `wanted` is a back end, or part of an adapter's name, in any letter case.
fn choose(adapters: Vec<Adapter>, wanted: Option<&str>) -> Result<Adapter> {
    let wanted = wanted.map(str::to_owned).or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
    let label = |adapter: &Adapter| format!("{} ({})", adapter.get_info().name, adapter.get_info().backend.to_str());
    let by_backend = adapters.iter().find(|it| it.get_info().backend.to_str().eq_ignore_ascii_case(&wanted));
    let found =
        by_backend.or_else(|| adapters.iter().find(|it| label(it).to_lowercase().contains(&wanted.to_lowercase())));
    found.cloned().ok_or_else(|| {
        Error::Gpu(match adapters.iter().map(label).collect::<Vec<_>>() {
            none if none.is_empty() => {
                "no usable GPU: install a Vulkan, Metal, Direct3D 12 or OpenGL 4.3 driver. On Linux, \
                Mesa's software Vulkan (mesa-vulkan-drivers) works without a GPU"
                    .into()
            }
            known => format!("no adapter matches `{wanted}`; there is {}", known.join(", ")),
        })
    })
}
