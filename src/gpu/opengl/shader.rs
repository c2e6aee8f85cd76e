//! Changes a pass's shaders and bindings so that OpenGL runs them as WGSL says.

use std::collections::HashMap;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AtomicFunction, BinaryOperator, Expression, Handle, Module, Statement, TypeInner};
use wgpu::{BindingType, TextureSampleType, TextureViewDimension};

use super::images::{self, Images, MipChain, Slices};
use super::provoking_vertex::{has_flat_outputs, rotate_triangles};
use crate::gpu::guards;
use crate::gpu::substitute::{Builder, Rules, substitute};
use crate::model::{Binding, BindingSource, DrawCounts, Env, Model, Pass, PassKind, Program, Shape};

/// What the changes depend on, besides the code itself.
#[derive(Hash)]
pub struct Adaptation {
    /// By binding: what [`slices_to_tell`] says.
    slices: Vec<Option<Slices>>,
    /// GLSL can only compare with a depth texture, so a pass that never compares declares them as floats.
    depth_as_float: bool,
    rotates_triangles: bool,
}

/// The layers or depth of a bound texture, if the shader cannot get them from OpenGL. That is so where there may be a
/// spare layer, and for any storage texture, whose layers naga's GLSL cannot count.
pub fn slices_to_tell(env: &Env, pass: &Pass, binding: &Binding) -> Option<Slices> {
    let BindingSource::Use(index) = binding.source else { return None };
    let id = pass.uses[index].view.resource;
    let Shape { size: [width, height, slices], mips } = env.shapes[id];
    let is_told = match binding.ty {
        BindingType::Texture { view_dimension: TextureViewDimension::D2Array, .. } => {
            slices == 1 || slices.is_multiple_of(6)
        }
        BindingType::StorageTexture { view_dimension, .. } => view_dimension != TextureViewDimension::D2,
        _ => false,
    };
    let is_volume = matches!(binding.ty, BindingType::StorageTexture { view_dimension: TextureViewDimension::D3, .. });
    let chain = (is_volume && mips > 1).then_some(MipChain { longer_side: width.max(height), mips });
    is_told.then_some(Slices { count: slices, chain })
}

impl Adaptation {
    pub fn of(model: &Model, pass: &Pass, program: &Program) -> Self {
        let is_triangle_list = matches!(&pass.kind, PassKind::Render(_, draw)
            if draw.primitive.topology == wgpu::PrimitiveTopology::TriangleList && matches!(draw.counts, DrawCounts::Direct(_))
                && draw.geometry.shortest(wgpu::VertexStepMode::Vertex).is_none());
        let vertex = program.stage(naga::ShaderStage::Vertex);
        Self {
            slices: program.bindings.iter().map(|binding| slices_to_tell(&model.env, pass, binding)).collect(),
            depth_as_float: !program.code.iter().any(|code| images::compares_depth(&code.module)),
            rotates_triangles: is_triangle_list && vertex.is_some_and(|code| has_flat_outputs(&code.module)),
        }
    }

    /// The type of a binding, to match the changed code.
    pub fn binding(&self, mut binding: BindingType) -> BindingType {
        match &mut binding {
            BindingType::StorageTexture { view_dimension, .. } => {
                *view_dimension = super::storage_dimension(*view_dimension);
            }
            BindingType::Texture { sample_type: sample_type @ TextureSampleType::Depth, .. } if self.depth_as_float => {
                *sample_type = TextureSampleType::Float { filterable: false };
            }
            _ => {}
        }
        binding
    }

    /// Changes the modules of all of a pass's stages, or says why OpenGL cannot run them.
    pub fn apply(&self, modules: &mut [Module]) -> Result<(), String> {
        check_samplers(modules)?;
        for module in modules {
            check_declarations(module)?;
            if self.rotates_triangles && module.entry_points[0].stage == naga::ShaderStage::Vertex {
                rotate_triangles(module);
            }
            let mut rules = GlslRules { images: Images::retype(module, &self.slices, self.depth_as_float) };
            substitute(module, &mut rules);
            if let Some(cause) = rules.images.refusal {
                return Err(cause);
            }
        }
        Ok(())
    }
}

struct GlslRules {
    images: Images,
}

impl Rules for GlslRules {
    fn expression(&mut self, out: &mut Builder, mut expression: Expression) -> Expression {
        let guards = [
            guards::mask_shift,
            guards::define_division,
            guards::saturate_conversion,
            guards::mend_bit_functions,
            guards::clamp_index,
        ];
        for guard in guards {
            expression = guard(out, expression);
        }
        self.images.expression(out, expression)
    }

    fn statement(&mut self, out: &mut Builder, mut statement: Statement) -> Statement {
        match &mut statement {
            // naga writes a minus in front of the operand, which may begin with one.
            Statement::Atomic { fun: fun @ AtomicFunction::Subtract, value, .. } => {
                let is_signed = guards::kind_of(out, *value) == Some(naga::ScalarKind::Sint);
                let zero =
                    out.add(Expression::Literal(if is_signed { naga::Literal::I32(0) } else { naga::Literal::U32(0) }));
                *value = guards::binary(out, BinaryOperator::Subtract, zero, *value);
                *fun = AtomicFunction::Add;
            }
            Statement::ImageStore { image, coordinate, array_index, .. } => {
                self.images.address(out, *image, coordinate, array_index);
            }
            _ => {}
        }
        statement
    }
}

/// Refuses what naga would turn into GLSL that does not compile.
fn check_declarations(module: &Module) -> Result<(), String> {
    let entry = &module.entry_points[0].function;
    let mut ports: Vec<_> = entry.arguments.iter().map(|argument| (argument.ty, &argument.binding)).collect();
    ports.extend(entry.result.iter().map(|result| (result.ty, &result.binding)));
    while let Some((ty, binding)) = ports.pop() {
        match (binding, &module.types[ty].inner) {
            (Some(naga::Binding::BuiltIn(naga::BuiltIn::SampleMask)), _) => {
                return Err("on OpenGL there is no `sample_mask`; use `discard`".into());
            }
            (Some(naga::Binding::Location { sampling: Some(naga::Sampling::First), .. }), _) => {
                return Err("on OpenGL there is no `@interpolate(flat, first)`; write `@interpolate(flat)`".into());
            }
            (_, TypeInner::Struct { members, .. }) => ports.extend(members.iter().map(|it| (it.ty, &it.binding))),
            _ => {}
        }
    }
    Ok(())
}

/// OpenGL ties a sampler to a texture for all the stages of a pass.
fn check_samplers(modules: &[Module]) -> Result<(), String> {
    let mut sampler_of = HashMap::new();
    for module in modules {
        let Ok(info) = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module) else { continue };
        let name = |global: Handle<_>| module.global_variables[global].name.as_deref().unwrap_or_default();
        for pair in &info.get_entry_point(0).sampling_set {
            let texture = name(pair.image);
            if *sampler_of.entry(texture).or_insert(name(pair.sampler)) != name(pair.sampler) {
                return Err(format!(
                    "on OpenGL, `{texture}` can be sampled with only one sampler; bind the texture to a second global"
                ));
            }
        }
    }
    Ok(())
}
