//! Compiles passes with the debugger's checks, as far as the adapter allows.

use std::num::NonZeroU64;
use std::sync::Arc;

use wgpu::{BindingType, BufferBindingType, ShaderStages};

use super::engine::Engine;
use super::kernels::{CompileJob, Entries, GpuPipeline, Kernels};
use super::{Gpu, internal};
use crate::diagnostic::Problems;
use crate::ids::IdVec;
use crate::model::{Model, Pass, PassId};
use crate::plan::{Kernel, pass_facts};
use crate::shader::catch_translator_panic;
use crate::shader::debug::memory::Parameters;
use crate::shader::debug::{Instrumented, Variant};
use crate::threads::{DEEP_STACK, cores, in_parallel};

/// A pass's pipeline with its checks.
#[derive(Clone, Debug)]
pub struct CheckedKernel {
    pub instrumented: Arc<Instrumented>,
    pipeline: Arc<GpuPipeline>,
    was_cached: bool,
}

/// The debugger's two bindings, which follow the pass's own.
pub(super) fn bindings(instrumented: &Instrumented) -> [(ShaderStages, BindingType); 2] {
    let parameters = BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: NonZeroU64::new(Parameters::bytes(instrumented.regions.len()) as u64),
    };
    [parameters, internal::storage(false)].map(|ty| (instrumented.checked_stages, ty))
}

/// Says which limit leaves no room for the debugger's buffer among a pass's `entries`, which include it.
fn check_room(gpu: &Gpu, entries: &Entries) -> Result<(), String> {
    let limit = gpu.device.limits().max_storage_buffers_per_shader_stage;
    for stage in [ShaderStages::COMPUTE, ShaderStages::VERTEX, ShaderStages::FRAGMENT] {
        let is_storage = |(stages, ty): &&(ShaderStages, BindingType)| {
            stages.contains(stage) && matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. })
        };
        if entries.iter().filter(is_storage).count() > limit as usize {
            return Err(format!(
                "it binds all {limit} storage buffers that this adapter allows, and the checks need one"
            ));
        }
    }
    Ok(())
}

fn can_check_vertices(gpu: &Gpu) -> bool {
    gpu.device.features().contains(wgpu::Features::VERTEX_WRITABLE_STORAGE)
}

/// `None` for a pass with no shader. The error says why the pass cannot be checked.
fn compile(gpu: &Gpu, model: &Model, pass: &Pass, variant: Variant) -> Option<Result<CheckedKernel, String>> {
    let program = pass.kind.program()?;
    let job = CompileJob::of(gpu, model, pass, false)?;
    let mut facts = pass_facts(model, pass, program);
    facts.workgroup_bytes = gpu.device.limits().max_compute_workgroup_storage_size;
    facts.checks_vertices = can_check_vertices(gpu);
    let build = || {
        let instrument = || Instrumented::new(&program.code, &facts, variant);
        let instrumented = Arc::new(catch_translator_panic(instrument).map_err(|panic| panic.to_string())??);
        let job = job.with_checks(instrumented.clone());
        check_room(gpu, job.entries())?;
        let was_cached = job.is_cached(gpu);
        Ok(CheckedKernel { pipeline: job.run(gpu)?, instrumented, was_cached })
    };
    Some(build())
}

impl Kernels {
    /// A pass that cannot be checked on this adapter runs as it is, and [`Self::unchecked`] says why.
    pub(super) async fn compile_checked(gpu: &Gpu, model: &Model, problems: &mut Problems) -> Self {
        let threads = if gpu.is_gl() { 1 } else { cores() };
        let outcomes = in_parallel(&model.passes.raw, threads, DEEP_STACK, |pass| {
            gpu.checked(|| compile(gpu, model, pass, Variant::Find))
        });
        let mut kernels = Self::default();
        let mut checked = IdVec::new();
        for (pass, outcome) in model.passes.iter().zip(outcomes) {
            let name = &pass.name;
            let kernel = match outcome.await.and_then(Option::transpose) {
                Ok(kernel) => kernel,
                Err(cause) => {
                    kernels.unchecked.push(format!("pass \"{name}\" is not checked: {cause}"));
                    None
                }
            };
            let has_vertex_shader = pass.kind.program().is_some_and(|it| it.stage(naga::ShaderStage::Vertex).is_some());
            if kernel.is_some() && has_vertex_shader && !can_check_vertices(gpu) {
                kernels.unchecked.push(format!(
                    "the vertex shader of pass \"{name}\" is not checked: on this adapter it cannot write to a buffer"
                ));
            }
            let pipeline = match &kernel {
                Some(kernel) => Some(kernel.pipeline.clone()),
                None => plain_pipeline(gpu, model, pass, problems).await,
            };
            kernels.compiled += usize::from(kernel.as_ref().is_some_and(|kernel| !kernel.was_cached));
            kernels.passes.push(pipeline);
            checked.push(kernel.map(|kernel| kernel.instrumented));
        }
        kernels.checked = Some(checked);
        kernels
    }
}

async fn plain_pipeline(gpu: &Gpu, model: &Model, pass: &Pass, problems: &mut Problems) -> Option<Arc<GpuPipeline>> {
    let job = CompileJob::of(gpu, model, pass, false)?;
    match gpu.checked(|| job.run(gpu)).await.flatten() {
        Ok(pipeline) => Some(pipeline),
        Err(cause) => problems.error(pass.span, format!("this adapter cannot build \"{}\": {cause}", pass.name)).none(),
    }
}

impl Engine {
    /// What compiles the form of a pass for a dispatch that is split, with the checks that the whole one has.
    pub(super) fn split_job<'a>(&self, model: &'a Model, pass: PassId) -> Option<CompileJob<'a>> {
        let job = CompileJob::of(&self.gpu, model, &model.passes[pass], true)?;
        Some(match self.kernels.checked.as_ref().and_then(|checked| checked[pass].clone()) {
            Some(instrumented) => job.with_checks(instrumented),
            None => job,
        })
    }

    /// Compiles a pass that is checked in another variant.
    pub async fn compile_variant(&self, model: &Model, pass: PassId, variant: Variant) -> Option<CheckedKernel> {
        let outcome = self.gpu.checked(|| compile(&self.gpu, model, &model.passes[pass], variant)).await;
        outcome.ok()??.ok()
    }

    /// Makes a checked pass run as `kernel` from the next upload on, and returns what it ran as before.
    pub fn replace_checked_kernel(&mut self, pass: PassId, kernel: CheckedKernel) -> Option<CheckedKernel> {
        self.bound_kernels.remove(&Kernel::Pass(pass));
        self.bound_kernels.remove(&Kernel::SplitPass(pass));
        let instrumented = self.kernels.checked.as_mut()?[pass].replace(kernel.instrumented)?;
        let pipeline = self.kernels.passes[pass].replace(kernel.pipeline)?;
        Some(CheckedKernel { instrumented, pipeline, was_cached: true })
    }
}
