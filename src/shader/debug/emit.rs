//! Writes the expressions and calls that checks are made of.

use std::collections::HashMap;

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Literal, Module, Scalar, ScalarKind, Span};
use naga::{Statement, Type, TypeInner, VectorSize};

use super::ValueType;
use crate::shader::ir::{self, FunctionBuilder, Value};

/// The functions of `checks.wgsl` and `races.wgsl`, and the types that their arguments need.
pub(super) struct Helpers {
    functions: HashMap<String, Helper>,
    pub u32: Handle<Type>,
    pub vec3u: Handle<Type>,
    pub vec4u: Handle<Type>,
    pub vec4f: Handle<Type>,
}

struct Helper {
    handle: Handle<Function>,
    has_result: bool,
}

impl Helpers {
    /// `module` must have no functions yet, since a function can only call those before it.
    pub fn link(module: &mut Module, source: &str) -> Self {
        ir::link(module, naga::front::wgsl::parse_str(source).expect("the checks are valid WGSL"));
        let mut functions = HashMap::new();
        for (handle, function) in module.functions.iter() {
            let helper = Helper { handle, has_result: function.result.is_some() };
            functions.insert(function.name.clone().unwrap_or_default(), helper);
        }
        let mut add = |inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
        Self {
            functions,
            u32: add(TypeInner::Scalar(Scalar::U32)),
            vec3u: add(TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 }),
            vec4u: add(TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 }),
            vec4f: add(TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 }),
        }
    }
}

/// A new function, at the point that it has reached. All values here are of the new function.
pub(super) struct Emitter<'a, 'old> {
    pub builder: &'a mut FunctionBuilder<'old>,
    pub helpers: &'a Helpers,
    /// The code that is being checked.
    pub span: Span,
}

impl Emitter<'_, '_> {
    pub fn add(&mut self, expression: Expression) -> Value {
        self.builder.add(expression, self.span)
    }

    pub fn u32(&mut self, number: u32) -> Value {
        self.add(Expression::Literal(Literal::U32(number)))
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.add(Expression::Literal(Literal::Bool(truth)))
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn not(&mut self, expr: Value) -> Value {
        self.add(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr })
    }

    pub fn convert(&mut self, expr: Value, to: Scalar) -> Value {
        self.add(Expression::As { expr, kind: to.kind, convert: Some(to.width) })
    }

    /// A lane, element or field.
    pub fn part(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    /// The lanes of a vector, or a scalar alone.
    pub fn lanes(&mut self, value: Value, count: u32) -> Vec<Value> {
        if count == 1 { vec![value] } else { (0..count).map(|lane| self.part(value, lane)).collect() }
    }

    /// A `vec4u` of the first four words, with `filler` for those that are missing.
    pub fn four_words(&mut self, words: &[Value], filler: u32) -> Value {
        let components = (0..4).map(|lane| words.get(lane).copied().unwrap_or_else(|| self.u32(filler))).collect();
        self.add(Expression::Compose { ty: self.helpers.vec4u, components })
    }

    /// The first four words of a value, as [`ValueType::show`] takes them.
    pub fn pack(&mut self, value: Value, ty: &ValueType) -> Value {
        let words = self.words(value, ty, 4);
        self.four_words(&words, 0)
    }

    /// The bits of a value, without its padding. There are at most `most` words.
    pub fn words(&mut self, value: Value, ty: &ValueType, most: usize) -> Vec<Value> {
        let mut words = Vec::new();
        if let ValueType::Scalar(scalar) | ValueType::Atomic(scalar) = ty {
            words = self.scalar_words(value, *scalar);
        }
        for index in 0..ty.part_count().unwrap_or(0) {
            if words.len() >= most {
                break;
            }
            let part = self.part(value, index);
            words.extend(self.words(part, &ty.part(index), most - words.len()));
        }
        words.truncate(most);
        words
    }

    fn scalar_words(&mut self, value: Value, scalar: Scalar) -> Vec<Value> {
        if scalar.kind == ScalarKind::Bool {
            return vec![self.convert(value, Scalar::U32)];
        }
        let mut bits = value;
        if scalar.width < 4 {
            bits = self.convert(value, Scalar { width: 4, ..scalar });
        }
        if scalar.kind != ScalarKind::Uint {
            bits = self.add(Expression::As { expr: bits, kind: ScalarKind::Uint, convert: None });
        }
        if scalar.width <= 4 {
            return vec![bits];
        }
        let shift = self.u32(32);
        let high = self.binary(Op::ShiftRight, bits, shift);
        vec![self.convert(bits, Scalar::U32), self.convert(high, Scalar::U32)]
    }

    /// Calls a helper, and drops its result if it has one.
    pub fn call(&mut self, name: &str, arguments: &[Value]) {
        let helper = &self.helpers.functions[name];
        self.call_function(helper.handle, arguments.to_vec(), helper.has_result);
    }

    /// Calls a helper for its result.
    pub fn evaluate(&mut self, name: &str, arguments: &[Value]) -> Value {
        let function = self.helpers.functions[name].handle;
        self.call_function(function, arguments.to_vec(), true).expect("a result was asked for")
    }

    pub fn call_function(
        &mut self,
        function: Handle<Function>,
        arguments: Vec<Value>,
        has_result: bool,
    ) -> Option<Value> {
        // The call brings its result into scope, so no `Emit` may.
        let expressions = &mut self.builder.new.expressions;
        let result = has_result.then(|| expressions.append(Expression::CallResult(function), self.span));
        self.builder.push(Statement::Call { function, arguments, result }, self.span);
        result
    }

    /// Writes a loop that runs `body` with each index below `count`, which is at least 1.
    pub fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Emitter, Value)) {
        let span = self.span;
        let helpers = self.helpers;
        let pointer = self.builder.add_local("index", helpers.u32, span);
        let zero = self.u32(0);
        self.builder.push(Statement::Store { pointer, value: zero }, span);
        let body = self.builder.nested(|builder| {
            let mut out = Emitter { builder, helpers, span };
            let index = out.add(Expression::Load { pointer });
            body(&mut out, index);
            let one = out.u32(1);
            let next = out.binary(Op::Add, index, one);
            out.builder.push(Statement::Store { pointer, value: next }, span);
            let count = out.u32(count);
            let condition = out.binary(Op::Equal, next, count);
            let accept = Block::from_vec(vec![Statement::Break]);
            out.builder.push(Statement::If { condition, accept, reject: Block::new() }, span);
        });
        self.builder.push(Statement::Loop { body, continuing: Block::new(), break_if: None }, span);
    }
}
