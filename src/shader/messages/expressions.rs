//! Errors in expressions.

use naga::back::binary_operation_str;
use naga::valid::{ComposeError, ExpressionError};
use naga::{BinaryOperator, Expression, ImageClass, ImageDimension, ScalarKind, TypeInner, UnaryOperator};

use super::{Code, Message, conversion, declared_type};
use crate::shader::ir::Value;

/// `faulty` is the expression with the error, unless it is in a statement such as `textureStore`.
pub fn explain(error: &ExpressionError, code: &Code, faulty: Option<Value>) -> Option<Message> {
    let expression = faulty.map(|value| &code.function.expressions[value]);
    let must_be = |what: &str, value: &Value, wanted: &str| {
        Some(Message::new(format!("{what} must be {wanted}, but is {}", code.type_of(*value)?)))
    };
    Some(match error {
        ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. } => {
            binary(code, *op, *lhs_expr, *rhs_expr)?
        }
        ExpressionError::InvalidUnaryOperandType(op, operand) => unary(code, *op, *operand)?,
        ExpressionError::InvalidBaseType(base) => Message::new(format!("{} cannot be indexed", code.type_of(*base)?)),
        ExpressionError::InvalidIndexType(index) => must_be("an index", index, "i32 or u32")?.help("write `u32(…)`"),
        ExpressionError::DivideByZero => Message::new("this divides by zero")
            .help("naga, the shader translator, sees through a `let`; if the code is never reached, use a `var`"),
        ExpressionError::NegativeIndex(_) => Message::new("the index is negative"),
        ExpressionError::IndexOutOfBounds(base, index) => {
            Message::new(format!("the index {index} is past the end of {}", pointee(code, *base)?))
        }
        ExpressionError::InvalidArrayType(array) => Message::new(format!(
            "`arrayLength` takes a pointer to an array with no length, not {}",
            code.type_of(*array)?
        ))
        .help("write `arrayLength(&buffer)`; for an array of fixed length, use that number"),
        ExpressionError::InvalidSplatType(value) => must_be("the value that fills a vector", value, "a scalar")?,
        ExpressionError::InvalidSwizzleComponent(component, size) => {
            let name = ["x", "y", "z", "w"][*component as usize];
            Message::new(format!("a vector of {} has no component `{name}`", *size as u8))
        }
        ExpressionError::Compose(error) => {
            let Expression::Compose { ty, components } = expression? else { return None };
            let given: Option<Vec<_>> = components.iter().map(|component| code.type_of(*component)).collect();
            compose(error, &declared_type(code.module, *ty), Some(&given?.join(", ")))
        }
        ExpressionError::SelectValuesTypeMismatch { .. } => {
            let Expression::Select { accept, reject, .. } = expression? else { return None };
            let types = [code.type_of(*reject)?, code.type_of(*accept)?].join(" and ");
            Message::new(format!("the two values of `select` must have one type, but are {types}"))
        }
        ExpressionError::SelectConditionNotABool { .. } => {
            let Expression::Select { condition, .. } = expression? else { return None };
            must_be("the condition of `select`", condition, "a bool, or one for each component")?
                .help("the condition comes last: `select(if_false, if_true, condition)`")
        }
        ExpressionError::InvalidBooleanVector(value) => must_be("the argument", value, "a vector of bool")?,
        ExpressionError::InvalidCastArgument => {
            let Expression::As { expr, convert, .. } = expression? else { return None };
            let given = code.type_of(*expr)?;
            match convert {
                Some(_) => Message::new(format!("cannot convert {given} to {}", code.type_of(faulty?)?)),
                None => Message::new(format!("cannot bitcast {given}")),
            }
        }
        ExpressionError::InvalidImageCoordinateType(dimension, coordinate) => {
            let lanes = match dimension {
                ImageDimension::D1 => "scalar",
                ImageDimension::D2 => "vec2",
                ImageDimension::D3 | ImageDimension::Cube => "vec3",
            };
            let is_sample = matches!(expression, Some(Expression::ImageSample { .. }));
            let numbers = if is_sample { "f32" } else { "i32 or u32" };
            must_be("the coordinates", coordinate, &format!("a {lanes} of {numbers}"))?
        }
        ExpressionError::InvalidImageArrayIndexType(layer) => must_be("the layer", layer, "i32 or u32")?,
        ExpressionError::InvalidImageOtherIndexType(level) => must_be("the mip level", level, "i32 or u32")?,
        ExpressionError::InvalidSampleLevelExactType(level) => {
            must_be("the mip level", level, "f32, or an integer for a depth texture")?
        }
        ExpressionError::InvalidSampleLevelBiasType(bias) => must_be("the bias", bias, "f32")?,
        ExpressionError::InvalidDepthReference(depth) => must_be("the depth to compare with", depth, "f32")?,
        ExpressionError::InvalidImageClass(class) => match (class, expression) {
            (ImageClass::Storage { .. }, Some(Expression::ImageSample { .. })) => {
                Message::new("a storage texture cannot be sampled").help("declare it as `texture_2d<f32>`")
            }
            (_, Some(Expression::ImageSample { .. })) => {
                Message::new("a texture of integers cannot be sampled").help("use `textureLoad`")
            }
            (_, None) => Message::new("only a storage texture can be written")
                .help("declare it as `texture_storage_2d<format, write>`"),
            _ => Message::new("this function does not apply to this kind of texture"),
        },
        ExpressionError::ComparisonSamplingMismatch { .. } => {
            Message::new("the texture, the sampler and the function do not go together")
                .help("`textureSampleCompare` takes a depth texture and a `sampler_comparison`; the others a `sampler`")
        }
        ExpressionError::ShiftAmountTooLarge { .. } => {
            Message::new("the shift must be by fewer bits than the value has")
        }
        ExpressionError::InvalidArgumentType(_, index, argument) => {
            Message::new(format!("argument {} of this function cannot be {}", index + 1, code.type_of(*argument)?))
        }
        _ => return None,
    })
}

/// The type of a variable, or of a value.
pub fn pointee(code: &Code, value: Value) -> Option<String> {
    match code.inner(value)?.pointer_base_type() {
        Some(base) => Some(super::type_name(code.module, &base)),
        None => code.type_of(value),
    }
}

pub fn compose(error: &ComposeError, wanted: &str, given: Option<&str>) -> Message {
    let given = given.map(|given| format!(" from ({given})")).unwrap_or_default();
    let why = match error {
        ComposeError::ComponentCount { given, expected } => format!("it takes {expected} values, not {given}"),
        ComposeError::ComponentType { index } => format!("value {} has the wrong type", index + 1),
        ComposeError::Type(_) => "it has no constructor".into(),
    };
    Message::new(format!("cannot make {wanted}{given}: {why}"))
}

fn binary(code: &Code, op: BinaryOperator, left: Value, right: Value) -> Option<Message> {
    let left_name = code.type_of(left)?;
    let right_name = code.type_of(right)?;
    let message = Message::new(format!("there is no `{}` for {left_name} and {right_name}", binary_operation_str(op)));
    let left = code.inner(left)?;
    let right = code.inner(right)?;
    let is_float = |ty: &TypeInner| ty.scalar_kind() == Some(ScalarKind::Float);
    let help = match op {
        _ if left.pointer_space().or(right.pointer_space()).is_some() => Some("read a pointer's value with `*`".into()),
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => {
            Some("shift an integer by a u32, and a vector of integers by a vector of u32".into())
        }
        BinaryOperator::ExclusiveOr if is_float(left) => Some("for a power, write `pow(a, b)`".into()),
        BinaryOperator::ExclusiveOr if left.scalar_kind() == Some(ScalarKind::Bool) => Some("write `!=`".into()),
        _ if left.scalar() == right.scalar() => match (left, right) {
            (TypeInner::Vector { .. }, TypeInner::Scalar(_)) => Some(format!("write `{left_name}(…)` on the right")),
            (TypeInner::Scalar(_), TypeInner::Vector { .. }) => Some(format!("write `{right_name}(…)` on the left")),
            _ => None,
        },
        _ => {
            // The side that is not a float is converted, and keeps its number of components.
            let (kept, converted, side) = if is_float(right) { (right, left, "left") } else { (left, right, "right") };
            let wanted = match converted.vector_size_and_scalar() {
                Some((Some(size), _)) => kept.scalar()?.to_inner_vector(size),
                _ => kept.scalar()?.to_inner_scalar(),
            };
            let name = super::type_name(code.module, &naga::proc::TypeResolution::Value(wanted.clone()));
            conversion(converted, &wanted, &name).map(|help| format!("{help} on the {side}"))
        }
    };
    Some(Message { help, ..message })
}

fn unary(code: &Code, op: UnaryOperator, operand: Value) -> Option<Message> {
    let (symbol, help) = match op {
        UnaryOperator::Negate => ("-", "convert an unsigned number with `i32(…)` first; multiply a matrix by -1"),
        UnaryOperator::LogicalNot => ("!", "for a number, write `x == 0`, or `~x` to flip its bits"),
        UnaryOperator::BitwiseNot => ("~", "it takes an integer; for a bool, write `!`"),
    };
    Some(Message::new(format!("there is no `{symbol}` for {}", code.type_of(operand)?)).help(help))
}
