//! What a browser's WebGPU promises is enough for the ant farm.

use passgraph::{Error, Gpu, wgpu};

use super::farm::{preset, start};

fn gpu_with(required_limits: wgpu::Limits) -> Gpu {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter");
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::from_wgpu(adapter, device, queue)
}

/// Tuned for a GPU it has its largest workgroups. Every pass is compiled, also one that `when` skips.
#[test]
fn every_pass_fits_the_default_limits_of_webgpu() {
    let mut sim = start(&gpu_with(wgpu::Limits::default()), preset("rivals").set("tuned_for", "Gpu"), 1).unwrap();
    sim.step(2).unwrap();
    assert_eq!(sim.value("stats.active_ants").unwrap(), 80.0);
}

/// A checked run needs a storage buffer of its own.
#[test]
fn only_sand_and_merge_need_all_eight_storage_buffers() {
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 7, ..Default::default() };
    let Err(Error::Invalid(refusals)) = start(&gpu_with(limits), preset("rivals"), 1) else {
        panic!("no pass is refused");
    };
    let passes: Vec<_> = refusals.iter().filter_map(|refusal| refusal.message.split('"').nth(1)).collect();
    assert_eq!(passes, ["sand", "merge"], "{refusals:?}");
}
