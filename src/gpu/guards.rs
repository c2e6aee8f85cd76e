//! Spells out what WGSL defines, where naga's translation leaves it to the driver.
//!
//! Each function here takes an expression and returns the one to use in its place, after adding whatever that needs.

use naga::proc::IndexableLength;
use naga::{AddressSpace, BinaryOperator as Op, Expression, Literal, MathFunction, ScalarKind};
use naga::{TypeInner, UnaryOperator};

use super::substitute::{Builder, Rules};
use crate::shader::ir::Value;

/// What Vulkan needs. OpenGL needs more, and the other back ends have their own.
pub struct VulkanRules;

impl Rules for VulkanRules {
    fn expression(&mut self, out: &mut Builder, expression: Expression) -> Expression {
        let expression = mask_shift(out, expression);
        unordered_not_equal(out, expression)
    }
}

/// SPIR-V and GLSL leave a shift by the whole width or more undefined. WGSL uses the count's low bits.
pub fn mask_shift(out: &mut Builder, expression: Expression) -> Expression {
    let Expression::Binary { op: op @ (Op::ShiftLeft | Op::ShiftRight), left, right } = expression else {
        return expression;
    };
    let bits = 8 * u32::from(out.type_of(left).scalar_width().unwrap_or(4));
    if known_integer(out, right).is_some_and(|count| count < bits.into()) {
        return expression;
    }
    let mask = like(out, right, Literal::U32(bits - 1));
    Expression::Binary { op, left, right: binary(out, Op::And, right, mask) }
}

/// naga's SPIR-V makes `!=` false for a NaN. On every other back end it is the opposite of `==`.
pub fn unordered_not_equal(out: &mut Builder, expression: Expression) -> Expression {
    match expression {
        Expression::Binary { op: Op::NotEqual, left, right } if kind_of(out, left) == Some(ScalarKind::Float) => {
            Expression::Unary { op: UnaryOperator::LogicalNot, expr: binary(out, Op::Equal, left, right) }
        }
        other => other,
    }
}

/// In GLSL, dividing by zero and the remainder of a negative number are undefined.
pub fn define_division(out: &mut Builder, expression: Expression) -> Expression {
    let Expression::Binary { op: op @ (Op::Divide | Op::Modulo), left, right } = expression else { return expression };
    let Some(kind @ (ScalarKind::Sint | ScalarKind::Uint)) = kind_of(out, right) else { return expression };
    let is_safe = known_integer(out, right).is_some_and(|divisor| divisor != 0 && divisor != -1);
    let divisor = if is_safe { right } else { safe_divisor(out, kind, left, right) };
    if op == Op::Divide || kind == ScalarKind::Uint {
        return Expression::Binary { op, left, right: divisor };
    }
    let quotient = binary(out, Op::Divide, left, divisor);
    Expression::Binary { op: Op::Subtract, left, right: binary(out, Op::Multiply, quotient, divisor) }
}

/// 1 in the place of 0, and of a -1 whose quotient would overflow. It adds, since old GLSL cannot select among vectors
/// of integers.
fn safe_divisor(out: &mut Builder, kind: ScalarKind, dividend: Value, divisor: Value) -> Value {
    let one_if_equal = |out: &mut Builder, value: Value, literal: Literal| {
        let literal = like(out, value, literal);
        let is_equal = binary(out, Op::Equal, value, literal);
        convert(out, is_equal, kind)
    };
    let zero = if kind == ScalarKind::Sint { Literal::I32(0) } else { Literal::U32(0) };
    let is_zero = one_if_equal(out, divisor, zero);
    let nonzero = binary(out, Op::Add, divisor, is_zero);
    if kind == ScalarKind::Uint {
        return nonzero;
    }
    let is_lowest = one_if_equal(out, dividend, Literal::I32(i32::MIN));
    let is_minus_one = one_if_equal(out, divisor, Literal::I32(-1));
    let overflows = binary(out, Op::And, is_lowest, is_minus_one);
    let two_if_it_overflows = binary(out, Op::Add, overflows, overflows);
    binary(out, Op::Add, nonzero, two_if_it_overflows)
}

/// In GLSL, converting a float that is out of the integer's range is undefined.
pub fn saturate_conversion(out: &mut Builder, expression: Expression) -> Expression {
    let Expression::As { expr, kind: kind @ (ScalarKind::Sint | ScalarKind::Uint), convert: Some(width) } = expression
    else {
        return expression;
    };
    let Some(float) = out.type_of(expr).scalar().filter(|scalar| scalar.kind == ScalarKind::Float) else {
        return expression;
    };
    let (lowest, highest) = naga::proc::min_max_float_representable_by(float, naga::Scalar { kind, width });
    let lowest = like(out, expr, lowest);
    let highest = like(out, expr, highest);
    Expression::As { expr: clamp(out, expr, lowest, highest), kind, convert: Some(width) }
}

/// naga's GLSL takes `abs` of an unsigned number as if it were signed, and leaves the brackets off `pack4xU8`.
pub fn mend_bit_functions(out: &mut Builder, expression: Expression) -> Expression {
    match expression {
        Expression::Math { fun: MathFunction::Abs, arg, .. } if kind_of(out, arg) == Some(ScalarKind::Uint) => {
            Expression::As { expr: arg, kind: ScalarKind::Uint, convert: Some(4) }
        }
        Expression::Math { fun: MathFunction::Pack4xU8 | MathFunction::Pack4xU8Clamp, .. } => {
            Expression::As { expr: out.add(expression), kind: ScalarKind::Uint, convert: Some(4) }
        }
        other => other,
    }
}

/// Clamps an index into anything but a buffer, as the other back ends do. Drivers guard only buffers.
pub fn clamp_index(out: &mut Builder, expression: Expression) -> Expression {
    let Expression::Access { base, index } = expression else { return expression };
    if matches!(out.type_of(base).pointer_space(), Some(AddressSpace::Storage { .. } | AddressSpace::Uniform)) {
        return expression;
    }
    let Some(length) = fixed_length(out, base) else { return expression };
    let index = convert(out, index, ScalarKind::Uint);
    let last = out.add(Expression::Literal(Literal::U32(length - 1)));
    Expression::Access { base, index: min(out, index, last) }
}

/// Of an array, vector or matrix, or of one that is pointed to.
pub fn fixed_length(out: &mut Builder, value: Value) -> Option<u32> {
    let mut ty = out.type_of(value).clone();
    if let TypeInner::Pointer { base, .. } = ty {
        ty = out.module.types[base].inner.clone();
    }
    match ty {
        TypeInner::Array { size, .. } => match size.resolve(out.module.to_ctx()) {
            Ok(IndexableLength::Known(length)) => Some(length),
            _ => None,
        },
        TypeInner::Vector { size, .. }
        | TypeInner::ValuePointer { size: Some(size), .. }
        | TypeInner::Matrix { columns: size, .. } => Some(size as u32),
        _ => None,
    }
}

pub fn kind_of(out: &mut Builder, value: Value) -> Option<ScalarKind> {
    out.type_of(value).scalar_kind()
}

/// The value of a 32-bit constant, or of a vector that repeats one.
fn known_integer(out: &Builder, value: Value) -> Option<i64> {
    let mut expression = out.expression(value);
    if let Expression::Splat { value, .. } = *expression {
        expression = out.expression(value);
    }
    if let Expression::Constant(constant) = *expression {
        expression = &out.module.global_expressions[out.module.constants[constant].init];
    }
    match *expression {
        Expression::Literal(Literal::I32(number)) => Some(number.into()),
        Expression::Literal(Literal::U32(number)) => Some(number.into()),
        _ => None,
    }
}

/// `literal`, with as many lanes as `model` has.
pub fn like(out: &mut Builder, model: Value, literal: Literal) -> Value {
    let value = out.add(Expression::Literal(literal));
    match *out.type_of(model) {
        TypeInner::Vector { size, .. } => out.add(Expression::Splat { size, value }),
        _ => value,
    }
}

pub fn binary(out: &mut Builder, op: Op, left: Value, right: Value) -> Value {
    out.add(Expression::Binary { op, left, right })
}

/// To 32 bits.
pub fn convert(out: &mut Builder, value: Value, kind: ScalarKind) -> Value {
    out.add(Expression::As { expr: value, kind, convert: Some(4) })
}

pub fn min(out: &mut Builder, a: Value, b: Value) -> Value {
    out.add(Expression::Math { fun: MathFunction::Min, arg: a, arg1: Some(b), arg2: None, arg3: None })
}

pub fn max(out: &mut Builder, a: Value, b: Value) -> Value {
    out.add(Expression::Math { fun: MathFunction::Max, arg: a, arg1: Some(b), arg2: None, arg3: None })
}

pub fn clamp(out: &mut Builder, value: Value, low: Value, high: Value) -> Value {
    out.add(Expression::Math { fun: MathFunction::Clamp, arg: value, arg1: Some(low), arg2: Some(high), arg3: None })
}
