//! Checks that no NaN or infinity is stored, and traces one back to the operation that made it.
//!
//! To trace, each float gets a companion: the position in the log of the operation that made it a NaN or an infinity.
//! An operation passes on that of its operand. Variables, arguments and results share one companion between them,
//! which is wrong only while they hold two such values from different operations.

use naga::{AddressSpace, BinaryOperator as Op, Binding, BuiltIn, Expression, ImageClass, Literal, Scalar, TypeInner};
use wgpu::TextureFormat;

use super::bounds::{CheckedPlace, CheckedTexel};
use super::emit::Emitter;
use super::function::Checker;
use super::{Check, Rule, Target, ValueType, Variant};
use crate::shader::ir::{self, Root, Value};

/// The bits of the least `f32` magnitude that is not finite, and of the least that is not as a 16-bit float.
const INFINITY: u32 = f32::INFINITY.to_bits();
const HALF_OVERFLOW: u32 = 65_520f32.to_bits();
/// 2 to the power of -900, which brings any finite `f64` within the range of an `f32`.
const F64_SCALE: f64 = f64::from_bits((1023 - 900) << 52);
/// The floats of a longer array are checked in a loop.
const MOST_UNROLLED: u32 = 4;

/// Where a value is stored.
struct Destination {
    target: Target,
    root: Option<Root>,
    /// The element or the texel, in the new function.
    at: Vec<Value>,
    /// For a texture.
    format: Option<TextureFormat>,
}

impl Checker<'_> {
    pub fn check_stored_value(&mut self, out: &mut Emitter, place: &CheckedPlace, value: Value) {
        // An infinity is a usual start for a minimum, so only what outlasts the dispatch is checked.
        let target @ Target::Bound { .. } = self.target(place.root, &place.path_text) else {
            self.share_origin(out, place.root, value);
            return self.carry_origin(out, value);
        };
        let at = place.element.into_iter().collect();
        self.check_stored(out, value, Destination { target, root: Some(place.root), at, format: None });
    }

    pub fn check_stored_texel(&mut self, out: &mut Emitter, image: Value, texel: &CheckedTexel, value: Value) {
        let TypeInner::Image { class: ImageClass::Storage { format, .. }, .. } = *self.type_inner(image) else {
            return;
        };
        let Some(root) = self.texture_root(image) else { return };
        let format = Some(wgpu_naga_bridge::map_storage_format_from_naga(format));
        let at = out.lanes(texel.at, 3);
        self.check_stored(out, value, Destination { target: self.target(root, ""), root: Some(root), at, format });
    }

    fn check_stored(&mut self, out: &mut Emitter, old: Value, destination: Destination) {
        let Some(ty) = self.type_of(old) else { return };
        let origin = self.origin(out, old);
        let value = out.builder.value(old);
        self.check_finite(out, value, &ty, origin, &destination, "");
    }

    /// Checks what a vertex or fragment shader returns.
    pub fn check_outputs(&mut self, out: &mut Emitter, old: Value) {
        let (Some(result), Some(ty)) = (&self.function.result, self.type_of(old)) else { return };
        let origin = self.origin(out, old);
        let value = out.builder.value(old);
        let TypeInner::Struct { members, .. } = &self.context.module.types[result.ty].inner else {
            let destination = self.output(result.binding.as_ref(), None);
            return self.check_finite(out, value, &ty, origin, &destination, "");
        };
        for (index, member) in (0..).zip(members) {
            let field = out.part(value, index);
            let destination = self.output(member.binding.as_ref(), member.name.as_deref());
            self.check_finite(out, field, &ty.part(index), origin, &destination, "");
        }
    }

    fn output(&self, binding: Option<&Binding>, name: Option<&str>) -> Destination {
        let is_fragment = self.context.module.entry_points[0].stage == naga::ShaderStage::Fragment;
        let mut format = None;
        let target = match (binding, name) {
            (Some(&Binding::Location { location, .. }), _) if is_fragment => {
                format = self.context.facts.targets.get(location as usize).copied();
                Target::Attachment(location)
            }
            (_, Some(name)) => Target::Named(name.into()),
            (Some(Binding::BuiltIn(BuiltIn::FragDepth)), None) => Target::Named("frag_depth".into()),
            (_, None) => Target::Named("position".into()),
        };
        Destination { target, root: None, at: Vec::new(), format }
    }

    /// Adds a site for each scalar or vector in a value of the new function. `path` leads to it from the destination.
    fn check_finite(
        &mut self,
        out: &mut Emitter,
        value: Value,
        ty: &ValueType,
        origin: Value,
        destination: &Destination,
        path: &str,
    ) {
        if !ty.has_floats() {
            return;
        }
        let Some((scalar, lanes)) = ty.lanes() else {
            let count = ty.part_count().unwrap_or(0);
            if matches!(ty, ValueType::Array { .. }) && count > MOST_UNROLLED {
                return out.repeat(count, |out, index| {
                    let element = out.add(Expression::Access { base: value, index });
                    let path = format!("{path}{}", ty.part_name(None));
                    self.check_finite(out, element, &ty.part(0), origin, destination, &path);
                });
            }
            for index in 0..count {
                let part = out.part(value, index);
                let path = format!("{path}{}", ty.part_name(Some(index)));
                self.check_finite(out, part, &ty.part(index), origin, destination, &path);
            }
            return;
        };

        let channels = destination.format.map_or(lanes, |format| lanes.min(format.components().into()));
        let is_half = matches!(
            destination.format,
            Some(TextureFormat::R16Float | TextureFormat::Rg16Float | TextureFormat::Rgba16Float)
        );
        let kept = out.lanes(value, lanes)[..channels as usize].to_vec();
        let fails = any_not_finite(out, &kept, scalar, if is_half { HALF_OVERFLOW } else { INFINITY });
        let words = out.pack(value, ty);
        let mut place = destination.at.clone();
        place.resize_with(3, || out.u32(0));
        place.push(origin);
        let place = out.four_words(&place, 0);

        let mut target = destination.target.clone();
        if let Target::Bound { path: whole, .. } | Target::Named(whole) = &mut target {
            whole.push_str(path);
        }
        let ty = if channels == 1 { ValueType::Scalar(scalar) } else { ValueType::Vector(scalar, channels) };
        let check = Check::NotFinite { target, ty, has_element: !destination.at.is_empty() };
        let site = self.site(out, check, destination.root);
        let rule = out.u32(Rule::NotFinite.bit());
        out.call("check", &[site, rule, fails, words, place]);
    }

    fn traces(&self) -> bool {
        self.context.variant == Variant::TraceFloats
    }

    /// The companion of a value, which means something only if that has a NaN or an infinity in it.
    fn origin(&self, out: &mut Emitter, old: Value) -> Value {
        match (self.origins.get(&old), &self.function.expressions[old]) {
            (Some(&origin), _) => origin,
            (None, Expression::FunctionArgument(_)) if self.traces() => out.evaluate("last_origin", &[]),
            (None, _) => out.u32(0),
        }
    }

    /// Notes that a value goes into a variable, an argument or a result.
    pub fn carry_origin(&mut self, out: &mut Emitter, old: Value) {
        if self.traces()
            && let Some(is_bad) = self.has_not_finite(out, old)
        {
            let origin = self.origin(out, old);
            out.call("carry_origin", &[is_bad, origin]);
        }
    }

    /// Logs a value that goes into workgroup memory, where another thread may take it.
    fn share_origin(&mut self, out: &mut Emitter, root: Root, old: Value) {
        if self.traces()
            && let Root::Global(global) = root
            && self.context.module.global_variables[global].space == AddressSpace::WorkGroup
            && let Some(is_bad) = self.has_not_finite(out, old)
        {
            let origin = self.origin(out, old);
            let site = self.site(out, Check::Shared, None);
            out.call("share_origin", &[site, is_bad, origin]);
        }
    }

    /// Gives a companion to an expression that has just been evaluated.
    pub fn trace_float(&mut self, out: &mut Emitter, old: Value) {
        if !self.traces() || ir::is_spelt_out(self.function, old) {
            return;
        }
        let Some(is_bad) = self.has_not_finite(out, old) else { return };
        let expression = &self.function.expressions[old];
        let is_carried = match *expression {
            Expression::Load { pointer } => !matches!(
                self.type_inner(pointer).pointer_space(),
                Some(AddressSpace::Storage { .. } | AddressSpace::Uniform | AddressSpace::WorkGroup)
            ),
            Expression::CallResult(_) => true,
            _ => false,
        };
        if is_carried {
            self.origins.insert(old, out.evaluate("last_origin", &[]));
            return;
        }

        let is_load = matches!(
            expression,
            Expression::Load { .. } | Expression::ImageLoad { .. } | Expression::ImageSample { .. }
        );
        let is_workgroup_load = matches!(
            *expression,
            Expression::Load { pointer } if self.type_inner(pointer).pointer_space() == Some(AddressSpace::WorkGroup)
        );
        let mut operands = if is_load { Vec::new() } else { ir::operands(expression) };
        let mut is_made_here = is_bad;
        let mut inherited = out.u32(0);
        for &operand in operands.iter().rev() {
            let Some(is_bad_already) = self.has_not_finite(out, operand) else { continue };
            let accept = self.origin(out, operand);
            inherited = out.add(Expression::Select { condition: is_bad_already, accept, reject: inherited });
            let was_finite = out.not(is_bad_already);
            is_made_here = out.binary(Op::LogicalAnd, is_made_here, was_finite);
        }

        operands.truncate(2);
        let mut types = Vec::new();
        let mut values = [out.four_words(&[], 0); 3];
        for (position, &shown) in operands.iter().enumerate().chain([(2, &old)]) {
            let Some(ty) = self.type_of(shown) else { return };
            let value = out.builder.value(shown);
            values[position] = out.pack(value, &ty);
            types.push(ty);
        }
        let Some(result) = types.pop() else { return };
        let site = self.site(out, Check::Operation { operands: types, result, is_workgroup_load }, None);
        let origin = out.evaluate("trace", &[site, is_made_here, inherited, values[0], values[1], values[2]]);
        self.origins.insert(old, origin);
    }

    /// `None` for a value with no floats.
    fn has_not_finite(&self, out: &mut Emitter, old: Value) -> Option<Value> {
        let ty = self.type_of(old).filter(ValueType::has_floats)?;
        let value = out.builder.value(old);
        Some(has_not_finite(out, value, &ty))
    }
}

/// Whether any float in a value of the new function is a NaN or an infinity. A long array is taken to have one.
fn has_not_finite(out: &mut Emitter, value: Value, ty: &ValueType) -> Value {
    if let Some((scalar, lanes)) = ty.lanes() {
        let lanes = out.lanes(value, lanes);
        return any_not_finite(out, &lanes, scalar, INFINITY);
    }
    let count = ty.part_count().unwrap_or(0);
    if matches!(ty, ValueType::Array { .. }) && count > 8 * MOST_UNROLLED {
        return out.bool(true);
    }
    let mut any = out.bool(false);
    for index in (0..count).filter(|&index| ty.part(index).has_floats()) {
        let part = out.part(value, index);
        let in_part = has_not_finite(out, part, &ty.part(index));
        any = out.binary(Op::LogicalOr, any, in_part);
    }
    any
}

/// For at most four floats.
fn any_not_finite(out: &mut Emitter, floats: &[Value], scalar: Scalar, limit: u32) -> Value {
    let mut components = Vec::new();
    for &float in floats {
        components.push(match scalar {
            Scalar::F32 => float,
            Scalar::F64 => {
                let scale = out.add(Expression::Literal(Literal::F64(F64_SCALE)));
                let scaled = out.binary(Op::Multiply, float, scale);
                out.convert(scaled, Scalar::F32)
            }
            _ => out.convert(float, Scalar::F32),
        });
    }
    components.resize_with(4, || out.add(Expression::Literal(Literal::F32(0.0))));
    let vector = out.add(Expression::Compose { ty: out.helpers.vec4f, components });
    let limit = out.u32(limit);
    out.evaluate("is_not_finite", &[vector, limit])
}
