//! What only an adapter can tell about a pipeline, reported like any other mistake, before anything is allocated.

use wgpu::{BindingType, BufferBindingType, ShaderStages, StorageTextureAccess, TextureFormat, TextureSampleType};
use wgpu::{TextureFormatFeatureFlags as Flags, TextureUsages, TextureViewDimension};

use super::{Gpu, opengl};
use crate::diagnostic::Problems;
use crate::model::{Binding, BindingSource, Env, Model, Pass, PassKind, Program, Resource};
use crate::plan::{Plan, Slot, check_cubes};
use crate::source::Span;

struct Fit<'a> {
    gpu: &'a Gpu,
    model: &'a Model,
    env: &'a Env,
    limits: wgpu::Limits,
    problems: &'a mut Problems,
}

pub fn check_fit(gpu: &Gpu, model: &Model, plan: &Plan, env: &Env, problems: &mut Problems) {
    let mut fit = Fit { gpu, model, env, limits: gpu.device.limits(), problems };
    for slot in &plan.slots {
        fit.slot(slot);
    }
    for pass in &model.passes {
        if let Some(program) = pass.kind.program() {
            fit.code(pass, program);
            fit.counts(pass, program);
            for binding in &program.bindings {
                fit.binding(pass, binding);
            }
        }
        fit.targets(pass);
    }
    check_cubes(model, env, problems);
    if gpu.is_gl() {
        opengl::check_fit(model, env, problems);
    }
}

impl Fit<'_> {
    fn refuse(&mut self, span: Span, what: String) {
        let info = self.gpu.adapter.get_info();
        self.problems.error(span, what).help(format!("the adapter is {} ({})", info.name, info.backend.to_str()));
    }

    fn at_most(&mut self, span: Span, what: std::fmt::Arguments, value: impl Into<u64>, limit: impl Into<u64>) {
        let value = value.into();
        let limit = limit.into();
        if value > limit {
            self.refuse(span, format!("{what} is {value}, over this adapter's limit of {limit}"));
        }
    }

    /// The same rule as wgpu's own.
    fn features(&self, format: TextureFormat) -> wgpu::TextureFormatFeatures {
        let features = self.gpu.device.features();
        let is_downlevel = !self
            .gpu
            .adapter
            .get_downlevel_capabilities()
            .flags
            .contains(wgpu::DownlevelFlags::WEBGPU_TEXTURE_FORMAT_SUPPORT);
        match features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) || is_downlevel {
            true => self.gpu.adapter.get_texture_format_features(format),
            false => format.guaranteed_format_features(features),
        }
    }

    fn slot(&mut self, slot: &Slot) {
        let resource = &self.model.resources[slot.resource];
        let shape = self.env.shapes[slot.resource];
        let Resource { name, span, .. } = resource;
        let Some(texture) = resource.texture else {
            let limit = self.limits.max_buffer_size.min(self.limits.max_storage_buffer_binding_size);
            return self.at_most(*span, format_args!("the size of `{name}` in bytes"), resource.bytes(shape), limit);
        };
        let (side, depth) = match texture.dimension {
            TextureViewDimension::D3 => (self.limits.max_texture_dimension_3d, self.limits.max_texture_dimension_3d),
            _ => (self.limits.max_texture_dimension_2d, self.limits.max_texture_array_layers),
        };
        self.at_most(*span, format_args!("a side of `{name}`"), shape.size[0].max(shape.size[1]), side);
        self.at_most(*span, format_args!("the depth or layer count of `{name}`"), shape.size[2], depth);
        let format = texture.format;
        let lacking = slot.texture_usage - self.features(format).allowed_usages;
        if !self.gpu.device.features().contains(format.required_features()) {
            self.refuse(*span, format!("this adapter has no {format:?} textures"));
        } else if !lacking.is_empty() {
            let usage = if lacking.contains(TextureUsages::STORAGE_BINDING) {
                "write from a compute shader"
            } else {
                "render to or clear; try another format, or a Compute pass"
            };
            self.refuse(*span, format!("`{name}` has the format {format:?}, which this adapter cannot {usage}"));
        }
    }

    fn code(&mut self, pass: &Pass, program: &Program) {
        let downlevel = self.gpu.adapter.get_downlevel_capabilities().flags;
        let capabilities = wgpu_naga_bridge::features_to_naga_capabilities(self.gpu.device.features(), downlevel);
        for code in &program.code {
            code.check_capabilities(capabilities, self.problems);
        }
        if let Some(vertex) = program.stage(naga::ShaderStage::Vertex) {
            let what = format_args!("the number of @locations between the stages of \"{}\"", pass.name);
            self.at_most(
                vertex.span,
                what,
                output_locations(&vertex.module),
                self.limits.max_inter_stage_shader_variables,
            );
        }
        let Some(code) = program.stage(naga::ShaderStage::Compute) else { return };
        let size = code.entry().workgroup_size;
        let limits = self.limits.clone();
        let name = &pass.name;
        let sides = [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ];
        for (side, limit) in size.into_iter().zip(sides) {
            self.at_most(code.span, format_args!("a side of the workgroup of \"{name}\""), side, limit);
        }
        let threads = size.iter().fold(1u64, |threads, &side| threads.saturating_mul(side.into()));
        self.at_most(
            code.span,
            format_args!("the workgroup size of \"{name}\""),
            threads,
            limits.max_compute_invocations_per_workgroup,
        );
        self.at_most(
            code.span,
            format_args!("the workgroup memory of \"{name}\""),
            code.workgroup_bytes(),
            limits.max_compute_workgroup_storage_size,
        );
    }

    fn counts(&mut self, pass: &Pass, program: &Program) {
        let limits = self.limits.clone();
        let kind = |binding: &Binding| match binding.ty {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => (
                "uniform buffers",
                limits.max_uniform_buffers_per_shader_stage.min(limits.max_dynamic_uniform_buffers_per_pipeline_layout),
            ),
            BindingType::Buffer { .. } => ("storage buffers", limits.max_storage_buffers_per_shader_stage),
            BindingType::Texture { .. } => ("sampled textures", limits.max_sampled_textures_per_shader_stage),
            BindingType::StorageTexture { .. } => ("storage textures", limits.max_storage_textures_per_shader_stage),
            _ => ("samplers", limits.max_samplers_per_shader_stage),
        };
        for stage in [ShaderStages::COMPUTE, ShaderStages::VERTEX, ShaderStages::FRAGMENT] {
            let kinds: Vec<_> =
                program.bindings.iter().filter(|binding| binding.visibility.contains(stage)).map(kind).collect();
            for (what, limit) in &kinds {
                let count = kinds.iter().filter(|(other, _)| other == what).count() as u64;
                self.at_most(pass.span, format_args!("the number of {what} in \"{}\"", pass.name), count, *limit);
            }
        }
    }

    fn binding(&mut self, pass: &Pass, binding: &Binding) {
        let name = &binding.name;
        let span = binding.span;
        if let BindingType::Buffer { ty: BufferBindingType::Uniform, min_binding_size: Some(size), .. } = binding.ty {
            self.at_most(
                span,
                format_args!("the size of the uniform `{name}`"),
                size.get(),
                self.limits.max_uniform_buffer_binding_size,
            );
        }
        let BindingSource::Use(index) = binding.source else { return };
        let resource = &self.model.resources[pass.uses[index].view.resource];
        let Some(texture) = resource.texture else { return };
        let (needed, verb) = match binding.ty {
            BindingType::Texture { sample_type: TextureSampleType::Float { filterable: true }, .. } => {
                (Flags::FILTERABLE, "filter")
            }
            BindingType::StorageTexture { access, .. } => match access {
                StorageTextureAccess::WriteOnly => (Flags::STORAGE_WRITE_ONLY, "write"),
                StorageTextureAccess::ReadOnly => (Flags::STORAGE_READ_ONLY, "use `read` access on"),
                StorageTextureAccess::ReadWrite => (Flags::STORAGE_READ_WRITE, "use `read_write` access on"),
                StorageTextureAccess::Atomic => (Flags::STORAGE_ATOMIC, "use atomics on"),
            },
            _ => return,
        };
        if !self.features(texture.format).flags.contains(needed) {
            self.refuse(
                span,
                format!("this adapter cannot {verb} `{}`, a {:?} texture", resource.name, texture.format),
            );
        }
    }

    fn targets(&mut self, pass: &Pass) {
        let PassKind::Render(_, draw) = &pass.kind else { return };
        let downlevel = self.gpu.adapter.get_downlevel_capabilities().flags;
        let clamps_bias = draw.depth.as_ref().is_some_and(|depth| depth.bias.clamp != 0.0);
        if clamps_bias && !downlevel.contains(wgpu::DownlevelFlags::DEPTH_BIAS_CLAMP) {
            self.refuse(pass.span, "this adapter has no `bias_clamp`".into());
        }
        let masks_differ = draw.write_masks.windows(2).any(|pair| pair[0] != pair[1]);
        if (masks_differ || draw.blends.windows(2).any(|pair| pair[0] != pair[1]))
            && !downlevel.contains(wgpu::DownlevelFlags::INDEPENDENT_BLEND)
        {
            self.refuse(pass.span, "this adapter cannot blend targets in different ways".into());
        }
        let what = format_args!("the number of targets of \"{}\"", pass.name);
        self.at_most(pass.span, what, draw.targets.len() as u64, self.limits.max_color_attachments);
        let mut bytes = 0u32;
        for (&index, blend) in draw.targets.iter().zip(&draw.blends) {
            let view = &pass.uses[index].view;
            let Some(format) = self.model.resources[view.resource].texture.map(|texture| texture.format) else {
                continue;
            };
            bytes = bytes.next_multiple_of(format.target_component_alignment().unwrap_or(1))
                + format.target_pixel_byte_cost().unwrap_or(0);
            if blend.0.is_some() && !self.features(format).flags.contains(Flags::BLENDABLE) {
                self.refuse(view.span, format!("this adapter cannot blend into a {format:?} texture"));
            }
        }
        let limit = self.limits.max_color_attachment_bytes_per_sample;
        self.at_most(
            pass.span,
            format_args!("the size in bytes of a pixel of all targets of \"{}\"", pass.name),
            bytes,
            limit,
        );
    }
}

/// One more than the highest `@location` that the module's entry point returns.
fn output_locations(module: &naga::Module) -> u32 {
    let Some(result) = &module.entry_points[0].function.result else { return 0 };
    let naga::TypeInner::Struct { members, .. } = &module.types[result.ty].inner else { return 0 };
    let end = |member: &naga::StructMember| match member.binding {
        Some(naga::Binding::Location { location, .. }) => location.saturating_add(1),
        _ => 0,
    };
    members.iter().map(end).max().unwrap_or(0)
}
