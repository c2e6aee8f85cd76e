//! Leaves out the counter that naga adds to every loop, for a module that has no need of it.
//!
//! A driver may treat a loop that never ends as code that is never reached, and so drop the bounds checks around it.
//! naga therefore makes each loop leave after 2⁶⁴ iterations. That stops no hang, and it keeps drivers from unrolling.

use std::borrow::Cow;

use super::Gpu;
use crate::shader::optimise::unproven_loops;

/// Keeps loop bounding unless every loop in `module` can be shown to end.
pub(super) fn shader_module(gpu: &Gpu, module: naga::Module) -> wgpu::ShaderModule {
    let force_loop_bounding = !unproven_loops(&module).is_empty();
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
    let descriptor = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
    // SAFETY: Every check but loop bounding stays on. For leaving that one out, wgpu asks that the shader have no
    // endless loop. It is left out only if `unproven_loops` has shown that each loop ends, for any contents of the
    // buffers and uniforms; `shader/optimise/termination` gives the argument. What it judged is the very module that
    // wgpu is given: all rewriting is done, and overrides count as unknown. wgpu still validates the module, and
    // compiles nothing if that fails.
    #[expect(unsafe_code, reason = "wgpu has no safe way to leave out loop bounding")]
    unsafe {
        gpu.device.create_shader_module_trusted(descriptor, checks)
    }
}
