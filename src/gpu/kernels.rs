//! Compiles passes to wgpu pipelines, and keeps them so that an edit rebuilds only what it changed.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::context_lock::LockOnDrop;
use super::fusion::FusedKernels;
use super::guards::VulkanRules;
use super::opengl::Adaptation;
use super::render_state::RenderState;
use super::substitute::substitute;
use super::uniform_layout::StoredUniforms;
use super::{Gpu, internal, loop_bounding};
use crate::diagnostic::Problems;
use crate::ids::IdVec;
use crate::model::{Fusion, Model, Pass, PassId, PassKind, Program};
use crate::shader::debug::Instrumented;
use crate::shader::optimise::drop_dead_branches;
use crate::shader::{catch_translator_panic, fingerprint, with_workgroup_base};
use crate::threads::{USUAL_STACK, cores, in_parallel, lock};

/// How many pipelines that nothing uses are kept, for undoing an edit or starting a run again.
const SPARE_PIPELINES: usize = 64;

/// Least recently used first.
pub(super) type Cache = IndexMap<u64, Arc<GpuPipeline>>;

/// A wgpu pipeline, with the layout of its bind group.
#[derive(Debug)]
pub struct GpuPipeline {
    pub(super) raw: LockOnDrop<RawPipeline>,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) bindings: Vec<wgpu::BindingType>,
}

#[derive(Debug)]
pub(super) enum RawPipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

impl GpuPipeline {
    /// A bind group of `resources`, in the order of their binding numbers.
    pub(super) fn bind<const N: usize>(&self, gpu: &Gpu, resources: [wgpu::BindingResource; N]) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// Every pass's pipeline. Making it is the slow part of a reload, and needs no running state.
#[derive(Clone, Debug, Default)]
pub struct Kernels {
    pub(super) passes: IdVec<PassId, Option<Arc<GpuPipeline>>>,
    pub fused: FusedKernels,
    /// How many were not in the cache.
    pub compiled: usize,
    /// In a checked run, the checks that each pass's pipeline has.
    pub checked: Option<IdVec<PassId, Option<Arc<Instrumented>>>>,
    /// What has no checks in a checked run, and why.
    pub unchecked: Vec<String>,
}

impl Kernels {
    pub async fn compile(gpu: &Gpu, model: &Model, problems: &mut Problems) -> Self {
        if model.debug {
            return Self::compile_checked(gpu, model, problems).await;
        }
        let cores = cores();
        let jobs = in_parallel(&model.passes.raw, cores, USUAL_STACK, |pass| CompileJob::of(gpu, model, pass, false));
        let keys: HashSet<_> = jobs.iter().flatten().map(|job| job.key).collect();
        let compiled = keys.iter().filter(|&key| !lock(&gpu.cache).contains_key(key)).count();
        // OpenGL has one context, which threads would only queue for. And wgpu keeps a few hundred bytes for every
        // thread that has ever opened an error scope, so an edit to one entry point starts none.
        let threads = if gpu.is_gl() { 1 } else { cores.min(compiled) };
        let outcomes = in_parallel(&jobs, threads, USUAL_STACK, |job| {
            let job = job.as_ref()?;
            Some((job.key, gpu.checked(|| job.run(gpu))))
        });
        let mut passes = IdVec::new();
        for (pass, outcome) in model.passes.iter().zip(outcomes) {
            let Some((key, outcome)) = outcome else {
                passes.push(None);
                continue;
            };
            let outcome = outcome.await.flatten();
            if let Err(cause) = &outcome {
                // A browser reports the error only after the pipeline has been cached.
                gpu.evict(key);
                problems.error(pass.span, format!("this adapter cannot build \"{}\": {cause}", pass.name));
            }
            passes.push(outcome.ok());
        }
        let may_fuse = !model.unoptimised && problems.errors() == 0;
        let fused = if may_fuse { FusedKernels::compile(gpu, model).await } else { FusedKernels::default() };
        Self { passes, fused, compiled, checked: None, unchecked: Vec::new() }
    }
}

/// All that decides one pass's pipeline.
pub(super) struct CompileJob<'a> {
    name: &'a str,
    program: &'a Program,
    entries: Vec<(wgpu::ShaderStages, wgpu::BindingType)>,
    state: Option<RenderState>,
    stored_uniforms: StoredUniforms,
    /// On OpenGL.
    adaptation: Option<Adaptation>,
    is_split: bool,
    unoptimised: bool,
    instrumented: Option<Arc<Instrumented>>,
    fusion: Option<Arc<Fusion>>,
    pub key: u64,
}

impl<'a> CompileJob<'a> {
    /// `None` for a pass with no shader. `is_split` gives the form for a dispatch that is split.
    pub fn of(gpu: &Gpu, model: &Model, pass: &'a Pass, is_split: bool) -> Option<Self> {
        let program = pass.kind.program()?;
        let adaptation = gpu.is_gl().then(|| Adaptation::of(model, pass, program));
        let stored_uniforms = StoredUniforms::of(gpu.backend, program);
        let mut entries = Vec::new();
        for (number, binding) in (0..).zip(&program.bindings) {
            let ty = stored_uniforms.binding(number, binding.ty);
            entries.push((binding.visibility, adaptation.as_ref().map_or(ty, |adaptation| adaptation.binding(ty))));
        }
        let code: Vec<_> = program.code.iter().map(|code| code.key()).collect();
        let state =
            if let PassKind::Render(_, draw) = &pass.kind { Some(RenderState::of(model, pass, draw)) } else { None };
        let unoptimised = model.unoptimised;
        let key = fingerprint(&(code, &entries, &state, &adaptation, is_split, unoptimised));
        Some(Self {
            name: &pass.name,
            program,
            entries,
            state,
            stored_uniforms,
            adaptation,
            is_split,
            unoptimised,
            instrumented: None,
            fusion: None,
            key,
        })
    }

    /// The same pass, with the debugger's checks.
    pub fn with_checks(mut self, instrumented: Arc<Instrumented>) -> Self {
        self.entries.extend(super::debug::bindings(&instrumented));
        self.key = fingerprint(&(self.key, instrumented.key));
        Self { instrumented: Some(instrumented), ..self }
    }

    /// The same pass, several steps at a time.
    pub fn fused(mut self, fusion: Arc<Fusion>) -> Self {
        self.entries.extend(super::fusion::bindings(&fusion));
        self.key = fingerprint(&(self.key, fusion.code.key()));
        Self { fusion: Some(fusion), ..self }
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    pub fn is_cached(&self, gpu: &Gpu) -> bool {
        lock(&gpu.cache).contains_key(&self.key)
    }

    pub fn run(&self, gpu: &Gpu) -> Result<Arc<GpuPipeline>, String> {
        gpu.try_cached(self.key, || {
            let mut modules = self.modules(gpu)?;
            let Some(state) = &self.state else {
                let whole = modules.swap_remove(0);
                let code = if self.is_split { with_workgroup_base(&whole) } else { whole };
                let module = self.shader_module(gpu, code);
                // A fused pass fills all of its workgroup memory before it reads any.
                let options = wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: self.fusion.is_none(),
                    ..Default::default()
                };
                return Ok(compute_with(gpu, self.name, &module, &self.entries, self.is_split, options));
            };
            let mut stages = [None, None];
            for code in modules {
                let is_fragment = code.entry_points[0].stage == naga::ShaderStage::Fragment;
                stages[usize::from(is_fragment)] = Some(self.shader_module(gpu, code));
            }
            Ok(state.build(gpu, self.name, stages, &[], &self.entries))
        })
    }

    fn shader_module(&self, gpu: &Gpu, code: naga::Module) -> wgpu::ShaderModule {
        if self.unoptimised {
            module(gpu, wgpu::ShaderSource::Naga(Cow::Owned(code)))
        } else {
            loop_bounding::shader_module(gpu, code)
        }
    }

    /// Its stages, with the changes that the back end needs.
    fn modules(&self, gpu: &Gpu) -> Result<Vec<naga::Module>, String> {
        let mut modules: Vec<_> = match (&self.instrumented, &self.fusion) {
            (Some(instrumented), _) => instrumented.stages.iter().map(|stage| stage.module.clone()).collect(),
            (None, Some(fusion)) => vec![fusion.code.module.clone()],
            (None, None) => self.program.code.iter().map(|code| code.module.clone()).collect(),
        };
        for module in &mut modules {
            if !self.unoptimised {
                drop_dead_branches(module);
            }
            self.stored_uniforms.apply(module);
            if gpu.backend == wgpu::Backend::Vulkan {
                substitute(module, &mut VulkanRules);
            }
            if gpu.backend == wgpu::Backend::BrowserWebGpu {
                super::browser::spell_out_lengths(module);
            }
            #[cfg(test)]
            if gpu.clamps_everything {
                substitute(module, &mut super::like_metal::ClampEverything);
            }
        }
        if let Some(adaptation) = &self.adaptation {
            adaptation.apply(&mut modules)?;
        }
        Ok(modules)
    }
}

impl Gpu {
    /// As [`Self::scoped`], but a panic in naga is not taken for the driver's.
    fn compile<T>(&self, build: impl FnOnce() -> T) -> Result<T, String> {
        self.scoped(|| catch_translator_panic(build))?.map_err(|panic| panic.to_string())
    }

    pub(super) fn cached(&self, key: u64, build: impl FnOnce() -> GpuPipeline) -> Result<Arc<GpuPipeline>, String> {
        self.try_cached(key, || Ok(build()))
    }

    pub(super) fn evict(&self, key: u64) {
        let _context = self.context_lock.lock();
        lock(&self.cache).shift_remove(&key);
    }

    fn try_cached(
        &self,
        key: u64,
        build: impl FnOnce() -> Result<GpuPipeline, String>,
    ) -> Result<Arc<GpuPipeline>, String> {
        // Eviction needs the context lock, which must be taken before the one on the cache.
        let _context = self.context_lock.lock();
        let known = lock(&self.cache).get(&key).cloned();
        let built = known.map_or_else(|| self.compile(build)?.map(Arc::new), Ok)?;
        let mut cache = lock(&self.cache);
        cache.shift_remove(&key);
        cache.insert(key, built.clone());
        let mut spare = cache.values().filter(|it| Arc::strong_count(it) == 1).count();
        cache.retain(|_, it| {
            let evict = spare > SPARE_PIPELINES && Arc::strong_count(it) == 1;
            spare -= usize::from(evict);
            !evict
        });
        Ok(built)
    }
}

pub(super) type Entries = [(wgpu::ShaderStages, wgpu::BindingType)];

pub(super) fn group_layout(gpu: &Gpu, entries: &Entries) -> wgpu::BindGroupLayout {
    let entry =
        |(binding, &(visibility, ty)): (u32, _)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(entries).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub(super) fn with_layout(
    gpu: &Gpu,
    entries: &Entries,
    is_split: bool,
    make: impl FnOnce(&wgpu::PipelineLayout) -> RawPipeline,
) -> GpuPipeline {
    let layout = group_layout(gpu, entries);
    let split_layout = is_split.then(|| internal::parameters_layout(gpu));
    let groups: Vec<_> = [&layout].into_iter().chain(&split_layout).map(Some).collect();
    let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
    GpuPipeline {
        raw: gpu.context_lock.wrap(make(&gpu.device.create_pipeline_layout(&descriptor))),
        bindings: entries.iter().map(|it| it.1).collect(),
        layout,
    }
}

pub(super) fn module(gpu: &Gpu, source: wgpu::ShaderSource) -> wgpu::ShaderModule {
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

pub(super) fn compute(gpu: &Gpu, label: &str, module: &wgpu::ShaderModule, entries: &Entries) -> GpuPipeline {
    compute_with(gpu, label, module, entries, false, Default::default())
}

fn compute_with(
    gpu: &Gpu,
    label: &str,
    module: &wgpu::ShaderModule,
    entries: &Entries,
    is_split: bool,
    compilation_options: wgpu::PipelineCompilationOptions,
) -> GpuPipeline {
    with_layout(gpu, entries, is_split, |layout| {
        RawPipeline::Compute(gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(layout),
            module,
            entry_point: None,
            compilation_options,
            cache: None,
        }))
    })
}
