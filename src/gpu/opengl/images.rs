//! Changes the ways in which a shader uses textures, to ones that naga's GLSL gets right.

use naga::{BinaryOperator as Op, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, ImageQuery, Literal};
use naga::{Module, SampleLevel, ScalarKind, Span, SwizzleComponent, Type, TypeInner, VectorSize};

use crate::gpu::guards::{binary, clamp, convert, like, max, min};
use crate::gpu::substitute::Builder;
use crate::shader::ir::{self, Value};

/// The layers of an array, or the depth of a 3D texture's first mip.
#[derive(Clone, Copy, Hash, PartialEq)]
pub struct Slices {
    pub count: u32,
    /// For a 3D texture with mips.
    pub chain: Option<MipChain>,
}

#[derive(Clone, Copy, Hash, PartialEq)]
pub struct MipChain {
    /// The greater of the first mip's width and height.
    pub longer_side: u32,
    pub mips: u32,
}

pub struct Images {
    /// The types that were 3D storage textures, and have become arrays.
    volumes: Vec<Handle<Type>>,
    /// The types that were depth textures, and have become textures of floats.
    depths: Vec<Handle<Type>>,
    /// By binding: the layers or depth, where the shader cannot get them from OpenGL.
    slices: Vec<Option<Slices>>,
    vec3u: Handle<Type>,
    /// The first thing met that cannot be changed.
    pub refusal: Option<String>,
}

pub fn compares_depth(module: &Module) -> bool {
    let mut expressions = ir::functions(module).flat_map(|function| function.expressions.iter());
    expressions.any(|(_, expression)| matches!(expression, Expression::ImageSample { depth_ref: Some(_), .. }))
}

impl Images {
    /// Changes the module's texture types. Every function must then be rewritten to match.
    pub fn retype(module: &mut Module, slices: &[Option<Slices>], depth_as_float: bool) -> Self {
        let vec3u = TypeInner::Vector { size: VectorSize::Tri, scalar: naga::Scalar::U32 };
        let vec3u = module.types.insert(Type { name: None, inner: vec3u }, Span::UNDEFINED);
        let mut images = Self { volumes: Vec::new(), depths: Vec::new(), slices: slices.into(), vec3u, refusal: None };
        let types: Vec<_> = module.types.iter().map(|(handle, _)| handle).collect();
        for handle in types {
            let inner = match module.types[handle].inner {
                TypeInner::Image { dim: ImageDimension::D3, class: class @ ImageClass::Storage { .. }, .. } => {
                    images.volumes.push(handle);
                    TypeInner::Image { dim: ImageDimension::D2, arrayed: true, class }
                }
                TypeInner::Image { dim, arrayed, class: ImageClass::Depth { multi } } if depth_as_float => {
                    images.depths.push(handle);
                    TypeInner::Image { dim, arrayed, class: ImageClass::Sampled { kind: ScalarKind::Float, multi } }
                }
                _ => continue,
            };
            // The name keeps it apart from an equal type that the module already has.
            module.types.replace(handle, Type { name: Some(format!("Retyped{}", handle.index())), inner });
        }
        images
    }

    pub fn expression(&mut self, out: &mut Builder, mut expression: Expression) -> Expression {
        match &mut expression {
            Expression::ImageQuery { image, query } => self.query(out, *image, *query).unwrap_or(expression),
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                let image = *image;
                self.address(out, image, coordinate, array_index);
                // naga's bounds check hands the level to a function that takes only an `int`.
                *level = level.map(|level| convert(out, level, ScalarKind::Sint));
                self.depth_from(out, image, expression)
            }
            Expression::ImageSample {
                image, gather, coordinate, array_index, level, depth_ref, clamp_to_edge, ..
            } => {
                let image = *image;
                if std::mem::take(clamp_to_edge) {
                    *coordinate = within_edges(out, image, *coordinate);
                }
                // The spare layer must not be what too large an index is clamped to.
                if let Some(index) = array_index
                    && let Some(Slices { count: layers, .. }) = self.slices_of(out, image)
                {
                    let is_signed = out.type_of(*index).scalar_kind() == Some(ScalarKind::Sint);
                    let last = if is_signed { Literal::I32(layers as i32 - 1) } else { Literal::U32(layers - 1) };
                    let last = out.add(Expression::Literal(last));
                    *index = min(out, *index, last);
                }
                if let SampleLevel::Exact(level) = level
                    && self.depths.contains(&type_of_image(out, image))
                {
                    *level = convert(out, *level, ScalarKind::Float);
                }
                if depth_ref.is_some() {
                    return expression;
                }
                let gathers = gather.is_some();
                self.refuse_plain_depth(out, image);
                if gathers { expression } else { self.depth_from(out, image, expression) }
            }
            _ => expression,
        }
    }

    /// Splits the coordinate of a texel in what was a 3D texture into a position and a layer.
    pub fn address(&self, out: &mut Builder, image: Value, coordinate: &mut Value, array_index: &mut Option<Value>) {
        if self.volumes.contains(&type_of_image(out, image)) {
            let pattern = SwizzleComponent::XYZW;
            *array_index = Some(out.add(Expression::AccessIndex { base: *coordinate, index: 2 }));
            *coordinate = out.add(Expression::Swizzle { size: VectorSize::Bi, vector: *coordinate, pattern });
        }
    }

    /// `None` if the query needs no change.
    fn query(&mut self, out: &mut Builder, image: Value, query: ImageQuery) -> Option<Expression> {
        let is_volume = self.volumes.contains(&type_of_image(out, image));
        if query != ImageQuery::NumLayers && !is_volume {
            return None;
        }
        let slices = self.slices_of(out, image)?;
        let mut count = out.add(Expression::Literal(Literal::U32(slices.count)));
        if !is_volume {
            return Some(Expression::As { expr: count, kind: ScalarKind::Uint, convert: Some(4) });
        }
        let sides = out.add(Expression::ImageQuery { image, query });
        if let Some(chain) = slices.chain {
            count = self.depth_of_mip(out, count, sides, chain);
        }
        Some(Expression::Compose { ty: self.vec3u, components: vec![sides, count] })
    }

    /// Which mip is bound may change from round to round, so it is worked out from the width and height, `sides`.
    fn depth_of_mip(&mut self, out: &mut Builder, first_depth: Value, sides: Value, chain: MipChain) -> Value {
        if chain.mips > chain.longer_side.ilog2() + 1 {
            let cause = "on OpenGL, `textureDimensions` cannot measure a 3D storage texture that has several mips of \
                width and height 1; pass the size in with `set`";
            self.refusal.get_or_insert(cause.into());
        }
        let [width, height] = [0, 1].map(|index| out.add(Expression::AccessIndex { base: sides, index }));
        let longer = max(out, width, height);
        let fun = naga::MathFunction::FirstLeadingBit;
        let halvings_left = out.add(Expression::Math { fun, arg: longer, arg1: None, arg2: None, arg3: None });
        let halvings = out.add(Expression::Literal(Literal::U32(chain.longer_side.ilog2())));
        let mip = binary(out, Op::Subtract, halvings, halvings_left);
        let depth = binary(out, Op::ShiftRight, first_depth, mip);
        let one = out.add(Expression::Literal(Literal::U32(1)));
        max(out, depth, one)
    }

    /// A depth is one number, where a texture of floats gives four.
    fn depth_from(&mut self, out: &mut Builder, image: Value, read: Expression) -> Expression {
        self.refuse_plain_depth(out, image);
        if self.depths.contains(&type_of_image(out, image)) {
            return Expression::AccessIndex { base: out.add(read), index: 0 };
        }
        read
    }

    fn refuse_plain_depth(&mut self, out: &mut Builder, image: Value) {
        if matches!(out.type_of(image), TypeInner::Image { class: ImageClass::Depth { .. }, .. }) {
            let cause = "on OpenGL, a pass that compares depths can read one only from a global that is declared \
                as `texture_2d<f32>`";
            self.refusal.get_or_insert(cause.into());
        }
    }

    /// A function's argument may be any global of its type, so those must agree.
    fn slices_of(&mut self, out: &Builder, image: Value) -> Option<Slices> {
        let ty = type_of_image(out, image);
        let mut counts = Vec::new();
        for (handle, global) in out.module.global_variables.iter() {
            let may_be_it = match *out.expression(image) {
                Expression::GlobalVariable(named) => named == handle,
                _ => global.ty == ty,
            };
            if may_be_it {
                counts.push(self.slices_of_global(global));
            }
        }
        counts.dedup();
        if counts.len() > 1 {
            let cause = "on OpenGL, a function that takes an array texture cannot count or sample its layers if the \
                pass has arrays of different lengths; use the global itself, or pass the count as an argument";
            self.refusal.get_or_insert(cause.into());
        }
        *counts.first()?
    }

    fn slices_of_global(&self, global: &GlobalVariable) -> Option<Slices> {
        *self.slices.get(global.binding?.binding as usize)?
    }
}

/// A texture is always a global or an argument.
fn type_of_image(out: &Builder, image: Value) -> Handle<Type> {
    match *out.expression(image) {
        Expression::GlobalVariable(global) => out.module.global_variables[global].ty,
        Expression::FunctionArgument(index) => out.argument(index).ty,
        _ => unreachable!("arrays of textures cannot be bound"),
    }
}

/// Keeps a coordinate half a texel from the edges, which naga's GLSL leaves out of `textureSampleBaseClampToEdge`.
fn within_edges(out: &mut Builder, image: Value, coordinate: Value) -> Value {
    let size = out.add(Expression::ImageQuery { image, query: ImageQuery::Size { level: None } });
    let size = convert(out, size, ScalarKind::Float);
    let half = like(out, size, Literal::F32(0.5));
    let one = like(out, size, Literal::F32(1.0));
    let low = binary(out, Op::Divide, half, size);
    let high = binary(out, Op::Subtract, one, low);
    clamp(out, coordinate, low, high)
}
