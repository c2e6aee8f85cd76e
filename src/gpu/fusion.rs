//! Compiles the fused forms of loops, where this adapter gains by them.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::sync::Arc;

use indexmap::IndexMap;
use wgpu::{BindingType, BufferBindingType, ShaderStages};

use super::kernels::{CompileJob, GpuPipeline};
use super::{Gpu, internal};
use crate::model::{Fusion, LoopId, Model, PassId, Stencil, WorkgroupLimits};
use crate::shader::generate::Tiling;

/// What became of each loop that has a `Map` with `reach`.
#[derive(Clone, Debug, Default)]
pub struct FusedKernels {
    pub fusions: HashMap<LoopId, Arc<Fusion>>,
    /// Each completes the sentence "it is not fused, since".
    pub refusals: IndexMap<LoopId, String>,
    pub(super) pipelines: HashMap<PassId, Arc<GpuPipeline>>,
}

/// The two bindings that follow the pass's own.
pub(super) fn bindings(fusion: &Fusion) -> [(ShaderStages, BindingType); 2] {
    let job = BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: NonZeroU64::new(fusion.job_bytes() as u64),
    };
    [job, internal::storage(false)].map(|ty| (ShaderStages::COMPUTE, ty))
}

impl FusedKernels {
    /// A loop that cannot be fused still runs, a round at a time.
    pub(super) async fn compile(gpu: &Gpu, model: &Model) -> Self {
        let mut kernels = Self::default();
        for id in model.loops.keys() {
            if let Err(cause) = kernels.add(gpu, model, id).await {
                kernels.refusals.insert(id, cause);
            }
        }
        kernels
    }

    async fn add(&mut self, gpu: &Gpu, model: &Model, id: LoopId) -> Result<(), String> {
        let Some(fusable) = model.fusable(id).transpose()? else { return Ok(()) };
        let tiling = choose_tiling(gpu, &fusable.stencil)?;
        let fusion = Arc::new(fusable.fuse(tiling)?);
        let Some(job) = CompileJob::of(gpu, model, &model.passes[fusion.pass], false) else { return Ok(()) };
        let job = job.fused(fusion.clone());
        match gpu.checked(|| job.run(gpu)).await.flatten() {
            Ok(pipeline) => {
                self.pipelines.insert(fusion.pass, pipeline);
                self.fusions.insert(id, fusion);
                Ok(())
            }
            Err(cause) => {
                gpu.evict(job.key);
                Err(format!("this adapter cannot build its fused form: {cause}"))
            }
        }
    }
}

fn choose_tiling(gpu: &Gpu, stencil: &Stencil) -> Result<Tiling, &'static str> {
    let limits = gpu.device.limits();
    let limits = WorkgroupLimits {
        threads: limits.max_compute_invocations_per_workgroup,
        sides: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        bytes: limits.max_compute_workgroup_storage_size,
    };
    let tilings = stencil.tilings(&limits);
    if tilings.is_empty() {
        return Err("it has only one round, or no tile has room for its `reach` and its elements");
    }
    #[cfg(test)]
    if let Some(choice) = gpu.forced_tiling {
        return Ok(tilings[choice % tilings.len()]);
    }
    if gpu.is_software() {
        return Err("that is slower on a software adapter");
    }
    stencil.best_tiling(&limits).ok_or("that is unlikely to be faster")
}
