//! Compiles passes to wgpu pipelines, and keeps them so that an edit rebuilds only what it changed.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use naga::ShaderStage;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use super::device::lock;
use super::{Gpu, internal};
use crate::diagnostic::Problems;
use crate::model::{Draw, Model, Pass, PassKind, Program};
use crate::shader::{fingerprint, with_workgroup_base};
use crate::syntax::pass::Blend;

/// How many pipelines that nothing uses are kept, for undoing an edit or starting a run again.
const SPARE_PIPELINES: usize = 64;

/// Least recently used first.
pub(super) type Cache = IndexMap<u64, Arc<Built>>;

#[derive(Debug)]
pub struct Built {
    pub(super) pipeline: Compiled,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) bindings: Vec<wgpu::BindingType>,
}

#[derive(Debug)]
pub(super) enum Compiled {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

/// Every pass's pipeline. Making it is the slow part of a reload, and needs no running state.
#[derive(Clone, Debug)]
pub struct Kernels {
    /// By pass.
    pub(super) passes: Vec<Option<Arc<Built>>>,
    /// How many were not in the cache.
    pub compiled: usize,
}

impl Kernels {
    pub fn compile(gpu: &Gpu, model: &Model, problems: &mut Problems) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = in_parallel(&model.passes, cores, |pass| Job::of(model, pass, false));
        let keys: HashSet<_> = jobs.iter().flatten().map(|job| job.key).collect();
        let compiled = keys.iter().filter(|&key| !lock(&gpu.cache).contains_key(key)).count();
        // OpenGL has one context, which threads would only queue for. And wgpu keeps a few hundred bytes for every
        // thread that has ever opened an error scope, so the usual small edit starts none.
        let threads = if gpu.is_gl() || compiled <= 2 { 1 } else { cores };
        let outcomes = in_parallel(&jobs, threads, |job| job.as_ref().map(|job| job.run(gpu)));
        let keep = |(pass, outcome): (&Pass, Option<Result<_, String>>)| {
            let report =
                |cause| _ = problems.error(pass.span, format!("this adapter cannot build \"{}\": {cause}", pass.name));
            outcome?.map_err(report).ok()
        };
        let passes = model.passes.iter().zip(outcomes).map(keep).collect();
        Self { passes, compiled }
    }
}

fn in_parallel<'a, T: Sync, R: Send>(items: &'a [T], threads: usize, work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    if threads == 1 {
        return items.iter().map(work).collect();
    }
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(threads).max(1));
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>())).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("wgpu's panics are caught")).collect()
    })
}

/// All that decides one pass's pipeline.
pub(super) struct Job<'a> {
    name: &'a str,
    program: &'a Program,
    entries: Vec<(wgpu::ShaderStages, wgpu::BindingType)>,
    state: Option<RenderState>,
    in_parts: bool,
    key: u64,
}

impl<'a> Job<'a> {
    /// `None` for a pass with no shader. `in_parts` gives the form for a dispatch that is split.
    pub fn of(model: &Model, pass: &'a Pass, in_parts: bool) -> Option<Self> {
        let program = pass.kind.program()?;
        let entries: Vec<_> = program.bindings.iter().map(|binding| (binding.visibility, binding.ty)).collect();
        let code: Vec<_> = program.code.iter().map(|code| code.key()).collect();
        let state =
            if let PassKind::Render(_, draw) = &pass.kind { Some(RenderState::of(model, pass, draw)) } else { None };
        let key = fingerprint(&(code, &entries, &state, in_parts));
        Some(Self { name: &pass.name, program, entries, state, in_parts, key })
    }

    pub fn run(&self, gpu: &Gpu) -> Result<Arc<Built>, String> {
        gpu.cached(self.key, || match &self.state {
            Some(state) => render(gpu, self.name, self.program, &self.entries, state),
            None => {
                let module = &self.program.code[0].module;
                let module = if self.in_parts { with_workgroup_base(module) } else { module.clone() };
                compute(gpu, self.name, wgpu::ShaderSource::Naga(Cow::Owned(module)), &self.entries, self.in_parts)
            }
        })
    }
}

impl Gpu {
    pub(super) fn cached(&self, key: u64, build: impl FnOnce() -> Built) -> Result<Arc<Built>, String> {
        let known = lock(&self.cache).get(&key).cloned();
        let built = known.map_or_else(|| self.scoped(build).map(Arc::new), Ok)?;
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

fn built(gpu: &Gpu, entries: &Entries, in_parts: bool, make: impl FnOnce(&wgpu::PipelineLayout) -> Compiled) -> Built {
    let (layout, part) = (group_layout(gpu, entries), in_parts.then(|| internal::parameters_layout(gpu)));
    let groups: Vec<_> = [&layout].into_iter().chain(&part).map(Some).collect();
    let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
    Built {
        pipeline: make(&gpu.device.create_pipeline_layout(&descriptor)),
        bindings: entries.iter().map(|it| it.1).collect(),
        layout,
    }
}

pub(super) fn module(gpu: &Gpu, source: wgpu::ShaderSource) -> wgpu::ShaderModule {
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

pub(super) fn compute(gpu: &Gpu, label: &str, source: wgpu::ShaderSource, entries: &Entries, in_parts: bool) -> Built {
    built(gpu, entries, in_parts, |layout| {
        Compiled::Compute(gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(layout),
            module: &module(gpu, source),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        }))
    })
}

#[derive(Default, Hash)]
pub(super) struct RenderState {
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
}

impl RenderState {
    fn of(model: &Model, pass: &Pass, draw: &Draw) -> Self {
        let format =
            |index: usize| model.resources[pass.uses[index].view.resource].texture.map(|texture| texture.format);
        let target =
            |(&index, &blend)| Some(wgpu::ColorTargetState { blend: blend_state(blend), ..format(index)?.into() });
        let depth = draw.depth.and_then(|depth| {
            Some(wgpu::DepthStencilState {
                format: format(depth.target)?,
                depth_write_enabled: Some(depth.write),
                depth_compare: Some(depth.compare),
                stencil: Default::default(),
                bias: Default::default(),
            })
        });
        Self { targets: draw.targets.iter().zip(&draw.blends).map(target).collect(), depth, primitive: draw.primitive }
    }

    /// With no `vertex`, the triangle that covers the target.
    pub fn build(
        &self,
        gpu: &Gpu,
        label: &str,
        stages: [Option<wgpu::ShaderModule>; 2],
        constants: &[(&str, f64)],
        entries: &Entries,
    ) -> Built {
        let [vertex, fragment] = stages;
        let vertex = vertex.unwrap_or_else(|| module(gpu, internal::SCREEN_SHADER));
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        built(gpu, entries, false, |layout| {
            Compiled::Render(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(label),
                layout: Some(layout),
                vertex: wgpu::VertexState {
                    module: &vertex,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: self.primitive,
                depth_stencil: self.depth.clone(),
                multisample: Default::default(),
                fragment: fragment.as_ref().map(|module| wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: options,
                    targets: &self.targets,
                }),
                multiview_mask: None,
                cache: None,
            }))
        })
    }
}

fn render(gpu: &Gpu, label: &str, program: &Program, entries: &Entries, state: &RenderState) -> Built {
    let stage = |stage| Some(module(gpu, wgpu::ShaderSource::Naga(Cow::Owned(program.stage(stage)?.module.clone()))));
    state.build(gpu, label, [ShaderStage::Vertex, ShaderStage::Fragment].map(stage), &[], entries)
}

fn blend_state(blend: Blend) -> Option<BlendState> {
    let (src_factor, dst_factor, operation) = match blend {
        Blend::Replace => return None,
        Blend::Alpha => return Some(BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => return Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => (BlendFactor::One, BlendFactor::One, BlendOperation::Add),
        Blend::Multiply => (BlendFactor::Dst, BlendFactor::Zero, BlendOperation::Add),
        Blend::Min => (BlendFactor::One, BlendFactor::One, BlendOperation::Min),
        Blend::Max => (BlendFactor::One, BlendFactor::One, BlendOperation::Max),
    };
    let component = BlendComponent { src_factor, dst_factor, operation };
    Some(BlendState { color: component, alpha: component })
}
