//! Checks indices, texels, `reach` and integer divisors.

use naga::{BinaryOperator as Op, Expression, ImageDimension, ImageQuery, Literal, Scalar, ScalarKind, TypeInner};

use super::emit::Emitter;
use super::function::Checker;
use super::{Access, Check, Reach, Rule, Target, ValueType};
use crate::shader::ir::{self, Place, Root, Step, Value};

/// A part of a variable, whose indices have been checked. The values are of the new function, but for those in `path`.
pub(super) struct CheckedPlace {
    pub root: Root,
    pub path: Vec<Step>,
    /// The path as messages give it.
    pub path_text: String,
    pub ty: ValueType,
    pub is_inside: Value,
    /// The index into the outermost array, as a `u32`.
    pub element: Option<Value>,
}

/// A texel that has been checked. The values are of the new function.
pub(super) struct CheckedTexel {
    /// x, y, the depth or layer, and the mip; and the same for the texture's size.
    pub at: Value,
    pub size: Value,
    pub is_inside: Value,
}

impl Checker<'_> {
    /// Checks each index on the way to what a pointer points to. That is done where the pointer is used and not where
    /// it is formed, since a shader may form one first and then decide whether to use it.
    pub fn check_place(&mut self, out: &mut Emitter, pointer: Value, access: Access) -> Option<CheckedPlace> {
        let Place { root, path } = Place::of(self.function, pointer)?;
        let mut pointers = vec![pointer];
        for _ in &path {
            pointers.insert(0, ir::operands(&self.function.expressions[pointers[0]])[0]);
        }
        let TypeInner::Pointer { base, .. } = *self.type_inner(pointers[0]) else { return None };
        let mut ty = ValueType::of(self.context.module, &self.context.module.types[base].inner)?;
        let mut path_text = String::new();
        let mut is_inside = out.bool(true);
        let mut element = None;
        for (depth, &step) in path.iter().enumerate() {
            if !matches!(ty, ValueType::Struct { .. }) {
                let index = self.index_of(out, step);
                if matches!(ty, ValueType::Array { .. }) {
                    element.get_or_insert(index);
                }
                // naga has checked a constant index into an array of fixed length.
                if step.fixed().is_none() || ty.part_count().is_none() {
                    let array = out.builder.value(pointers[depth]);
                    let length = match ty.part_count() {
                        Some(length) => out.u32(length),
                        None => out.add(Expression::ArrayLength(array)),
                    };
                    let is_signed = matches!(step, Step::Computed(index) if self.is_signed(index));
                    let check = Check::Index { target: self.target(root, &path_text), access, is_signed };
                    let site = self.site_of_index(out, pointers[depth + 1], check, root);
                    let is_in_range = out.evaluate("check_index", &[site, index, length]);
                    is_inside = out.binary(Op::LogicalAnd, is_inside, is_in_range);
                }
            }
            // The element is given apart, even if its index is a constant.
            let is_element = matches!(ty, ValueType::Array { .. }) && !path_text.contains('[');
            path_text += &ty.part_name(if is_element { None } else { step.fixed() });
            ty = ty.part(step.fixed().unwrap_or(0));
        }
        Some(CheckedPlace { root, path, path_text, ty, is_inside, element })
    }

    /// The indexing expression is the better place, if it lies within the load or store.
    fn site_of_index(&mut self, out: &mut Emitter, indexing: Value, check: Check, root: Root) -> Value {
        let whole = out.span;
        let own = self.function.expressions.get_span(indexing);
        if contains(whole, own) {
            out.span = own;
        }
        let site = self.site(out, check, Some(root));
        out.span = whole;
        site
    }

    /// A step's index as a `u32` of the new function.
    pub fn index_of(&self, out: &mut Emitter, step: Step) -> Value {
        match step {
            Step::Fixed(index) => out.u32(index),
            Step::Computed(index) => self.unsigned(out, index),
        }
    }

    fn is_signed(&self, value: Value) -> bool {
        self.type_inner(value).scalar_kind() == Some(ScalarKind::Sint)
    }

    fn unsigned(&self, out: &mut Emitter, old: Value) -> Value {
        let value = out.builder.value(old);
        if self.type_inner(old).scalar() == Some(Scalar::U32) { value } else { out.convert(value, Scalar::U32) }
    }

    /// For an array, vector or matrix that is a value and not a variable.
    pub fn check_value_index(&mut self, out: &mut Emitter, base: Value, index: Value) {
        let Some(length) = self.type_of(base).and_then(|ty| ty.part_count()) else { return };
        let source = self.context.text.source(out.span);
        let name = source.rsplit_once('[').map_or(source, |(name, _)| name).trim();
        let target = Target::Named(name.into());
        let site =
            self.site(out, Check::Index { target, access: Access::Read, is_signed: self.is_signed(index) }, None);
        let index = self.unsigned(out, index);
        let length = out.u32(length);
        out.call("check_index", &[site, index, length]);
    }

    pub fn check_texel(
        &mut self,
        out: &mut Emitter,
        old_image: Value,
        coordinate: Value,
        layer: Option<Value>,
        level: Option<Value>,
        access: Access,
    ) -> Option<CheckedTexel> {
        let TypeInner::Image { dim, .. } = *self.type_inner(old_image) else { return None };
        let root = self.texture_root(old_image)?;
        let mut axes = if dim == ImageDimension::D3 { 3 } else { 2 };
        let image = out.builder.value(old_image);
        let unsigned_coordinate = self.unsigned(out, coordinate);
        let mut at = out.lanes(unsigned_coordinate, axes);
        // Every texture has a first mip, and OpenGL ES cannot count them.
        let level = level.filter(|&level| self.constant(level) != Some(0));
        let mip = level.map(|level| self.unsigned(out, level));
        let sides = out.add(Expression::ImageQuery { image, query: ImageQuery::Size { level: mip } });
        let mut size = out.lanes(sides, axes);
        if let Some(layer) = layer {
            axes += 1;
            at.push(self.unsigned(out, layer));
            size.push(out.add(Expression::ImageQuery { image, query: ImageQuery::NumLayers }));
        }
        if let Some(mip) = mip {
            at.resize_with(3, || out.u32(0));
            size.resize_with(3, || out.u32(1));
            at.push(mip);
            size.push(out.add(Expression::ImageQuery { image, query: ImageQuery::NumLevels }));
        }
        let check = Check::Texel { target: self.target(root, ""), access, is_signed: self.is_signed(coordinate), axes };
        let site = self.site(out, check, Some(root));
        let at = out.four_words(&at, 0);
        let size = out.four_words(&size, 1);
        Some(CheckedTexel { at, size, is_inside: out.evaluate("check_texel", &[site, at, size]) })
    }

    /// A texture is a global or an argument. An argument that is always the same global counts as that.
    pub fn texture_root(&self, image: Value) -> Option<Root> {
        let root = Place::of(self.function, image)?.root;
        let module = self.context.module;
        let mut candidates = module.global_variables.iter().filter(|(_, global)| {
            matches!(root, Root::Argument(position) if self.function.arguments[position as usize].ty == global.ty)
        });
        match (candidates.next(), candidates.next()) {
            (Some((only, _)), None) => Some(Root::Global(only)),
            _ => Some(root),
        }
    }

    /// The binding of a variable, with the promise that limits reads of it.
    fn reach_of(&self, root: Root) -> Option<(u32, &Reach)> {
        let Target::Bound { binding, .. } = self.target(root, "") else { return None };
        let reach = self.context.facts.reach.as_ref()?;
        reach.bindings.contains(&binding).then_some((binding, reach))
    }

    pub fn check_element_reach(&mut self, out: &mut Emitter, place: &CheckedPlace) {
        if let Some(element) = place.element
            && self.reach_of(place.root).is_some()
        {
            let at = out.evaluate("grid_place", &[element]);
            self.check_reach(out, place.root, at);
        }
    }

    pub fn check_texel_reach(&mut self, out: &mut Emitter, image: Value, texel: &CheckedTexel) {
        if let Some(root) = self.texture_root(image) {
            self.check_reach(out, root, texel.at);
        }
    }

    fn check_reach(&mut self, out: &mut Emitter, root: Root, at: Value) {
        let Some((binding, reach)) = self.reach_of(root) else { return };
        let distance = out.u32(reach.distance);
        let wraps = out.bool(reach.wraps);
        let site = self.site(out, Check::Reach { binding }, Some(root));
        out.call("check_reach", &[site, at, distance, wraps]);
    }

    pub fn check_division(&mut self, out: &mut Emitter, old_left: Value, old_right: Value) {
        let (Some(left_type), Some(right_type)) = (self.type_of(old_left), self.type_of(old_right)) else { return };
        let Some((scalar, lanes)) = right_type.lanes() else { return };
        let Some(zero) = Literal::zero(scalar) else { return };
        if scalar.kind == ScalarKind::Float || self.constant(old_right).is_some_and(|divisor| divisor != 0) {
            return;
        }
        let left = out.builder.value(old_left);
        let right = out.builder.value(old_right);
        let zero = out.add(Expression::Literal(zero));
        let mut fails = out.bool(false);
        for lane in out.lanes(right, lanes) {
            let is_zero = out.binary(Op::Equal, lane, zero);
            fails = out.binary(Op::LogicalOr, fails, is_zero);
        }
        let dividend = out.pack(left, &left_type);
        let divisor = out.pack(right, &right_type);
        let site = self.site(out, Check::Division { left: left_type, right: right_type }, None);
        let rule = out.u32(Rule::Division.bit());
        out.call("check", &[site, rule, fails, dividend, divisor]);
    }

    /// The value of a 32-bit integer constant, or of a vector that repeats one.
    fn constant(&self, value: Value) -> Option<i64> {
        let module = self.context.module;
        let mut expression = &self.function.expressions[value];
        if let Expression::Splat { value, .. } = *expression {
            expression = &self.function.expressions[value];
        }
        if let Expression::Constant(constant) = *expression {
            expression = &module.global_expressions[module.constants[constant].init];
        }
        match *expression {
            Expression::Literal(Literal::I32(number)) => Some(number.into()),
            Expression::Literal(Literal::U32(number)) => Some(number.into()),
            _ => None,
        }
    }
}

fn contains(outer: naga::Span, inner: naga::Span) -> bool {
    match (outer.to_range(), inner.to_range()) {
        (Some(outer), Some(inner)) => outer.start <= inner.start && inner.end <= outer.end,
        _ => false,
    }
}
