//! Bounds on the integers that a valid module computes, which hold whatever its buffers and uniforms contain.

use std::collections::HashMap;

use naga::front::Typifier;
use naga::{Arena, BinaryOperator, Expression, Function, Handle, Literal, LocalVariable, MathFunction, Module};
use naga::{ScalarKind, Statement, TypeInner, UnaryOperator};

use crate::shader::ir::{self, Place, Root, Value};

/// From `low` to `high`, with both. The range of a vector holds all of its components.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn exactly(value: impl Into<i128>) -> Self {
        let value = value.into();
        Self { low: value, high: value }
    }

    pub fn is_exact(self) -> bool {
        self.low == self.high
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// All that a scalar or a vector of integers can hold.
    fn of_type(ty: &TypeInner) -> Option<Self> {
        let (TypeInner::Scalar(scalar) | TypeInner::Vector { scalar, .. }) = *ty else { return None };
        let count = 1 << (8 * scalar.width);
        match scalar.kind {
            ScalarKind::Uint => Some(Self { low: 0, high: count - 1 }),
            ScalarKind::Sint => Some(Self { low: -count / 2, high: count / 2 - 1 }),
            _ => None,
        }
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The results of an operation that only rises or only falls with each operand, so that the corners bound them.
    fn combine(self, other: Self, operation: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        union_of(corners.map(|(left, right)| operation(left, right).map(Self::exactly)))
    }
}

/// `None` if there are no ranges, or if one of them is unknown.
fn union_of(ranges: impl IntoIterator<Item = Option<Range>>) -> Option<Range> {
    ranges.into_iter().reduce(|all, next| Some(all?.union(next?)))?
}

/// The ranges of one function's expressions.
pub struct Ranges<'a> {
    module: &'a Module,
    pub function: &'a Function,
    types: Typifier,
    /// By expression. `None` is for what is not an integer.
    values: Vec<Option<Range>>,
}

impl<'a> Ranges<'a> {
    /// For each function, in the order of [`ir::functions`]. `None` if the module is not valid.
    pub fn of_module(module: &'a Module) -> Option<Vec<Self>> {
        // First each function learns what those that it calls return, for any arguments.
        let mut functions = Vec::new();
        let mut results = Vec::new();
        for function in ir::functions(module) {
            let types = ir::expression_types(module, function)?;
            let mut ranges = Self { module, function, types, values: Vec::new() };
            ranges.evaluate(&[], &results);
            results.push(ranges.result());
            functions.push(ranges);
        }

        // Then, from the entry point down, each learns what it is called with.
        let mut calls: Vec<Vec<Vec<Option<Range>>>> = vec![Vec::new(); functions.len()];
        for (index, ranges) in functions.iter_mut().enumerate().rev() {
            let function = ranges.function;
            let argument = |position: usize| union_of(calls[index].iter().map(|call| call[position]));
            let arguments: Vec<_> = (0..function.arguments.len()).map(argument).collect();
            ranges.evaluate(&arguments, &results);
            ir::each_statement(&function.body, &mut |statement, _| {
                if let Statement::Call { function: callee, arguments, .. } = statement {
                    calls[callee.index()].push(arguments.iter().map(|argument| ranges.of(*argument)).collect());
                }
            });
        }
        Some(functions)
    }

    /// `None` if it is not an integer or a vector of them.
    pub fn of(&self, value: Value) -> Option<Range> {
        self.values.get(value.index()).copied().flatten()
    }

    pub fn type_of(&self, value: Value) -> &TypeInner {
        self.types.get(value, &self.module.types)
    }

    /// All that the type of `value` can hold.
    pub fn possible(&self, value: Value) -> Option<Range> {
        Range::of_type(self.type_of(value))
    }

    /// The number of bits in each of its components.
    pub fn bits(&self, value: Value) -> i128 {
        8 * i128::from(self.type_of(value).scalar_width().unwrap_or(0))
    }

    /// What a variable holds when its function begins.
    pub fn initial(&self, local: Handle<LocalVariable>) -> Option<Range> {
        match self.function.local_variables[local].init {
            Some(value) => self.of(value),
            None => Some(Range::exactly(0)),
        }
    }

    fn result(&self) -> Option<Range> {
        let mut returned = Vec::new();
        ir::each_statement(&self.function.body, &mut |statement, _| {
            if let Statement::Return { value: Some(value) } = statement {
                returned.push(self.of(*value));
            }
        });
        union_of(returned)
    }

    /// `results` are by function.
    fn evaluate(&mut self, arguments: &[Option<Range>], results: &[Option<Range>]) {
        let stores = stores_by_variable(self.function);
        self.values.clear();
        for (value, expression) in self.function.expressions.iter() {
            let Some(whole) = self.possible(value) else {
                self.values.push(None);
                continue;
            };
            let found = match *expression {
                Expression::FunctionArgument(index) => arguments.get(index as usize).copied().flatten(),
                Expression::CallResult(callee) => results[callee.index()],
                Expression::Load { pointer } => self.loaded(pointer, &stores),
                _ => self.computed(value, expression),
            };
            // A result that may not fit wraps round, and may then be anything.
            self.values.push(Some(found.filter(|found| whole.contains(*found)).unwrap_or(whole)));
        }
    }

    /// A variable holds what it began with or something that was stored to it. A stored value that comes later in the
    /// function has no range yet, so a variable that is made from itself is unknown.
    fn loaded(&self, pointer: Value, stores: &Stores) -> Option<Range> {
        let place = Place::of(self.function, pointer)?;
        let Root::Local(local) = place.root else { return None };
        if place.path.iter().any(|step| matches!(step, ir::Step::Computed(_))) {
            return None;
        }
        let mut range = self.initial(local)?;
        for stored in stores.get(&local).into_iter().flatten() {
            range = range.union(self.of((*stored)?)?);
        }
        Some(range)
    }

    /// The range of the result before it is made to fit its type.
    fn computed(&self, value: Value, expression: &Expression) -> Option<Range> {
        match *expression {
            Expression::Literal(_) | Expression::ZeroValue(_) | Expression::Constant(_) => {
                constant(self.module, &self.function.expressions, value)
            }
            Expression::Splat { value: whole, .. }
            | Expression::Swizzle { vector: whole, .. }
            | Expression::AccessIndex { base: whole, .. }
            | Expression::As { expr: whole, .. } => self.of(whole),
            Expression::Compose { ref components, .. } => union_of(components.iter().map(|part| self.of(*part))),
            Expression::Select { accept, reject, .. } => union_of([self.of(accept), self.of(reject)]),
            Expression::Unary { op: UnaryOperator::Negate, expr } => Some(self.of(expr)?.negated()),
            Expression::Binary { op, left, right } => binary(op, self.of(left)?, self.of(right)?, self.bits(left)),
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let least = |left: Range, right: Range| left.combine(right, |a, b| Some(a.min(b)));
                let most = |left: Range, right: Range| left.combine(right, |a, b| Some(a.max(b)));
                match fun {
                    MathFunction::Min => least(self.of(arg)?, self.of(arg1?)?),
                    MathFunction::Max => most(self.of(arg)?, self.of(arg1?)?),
                    MathFunction::Clamp => least(most(self.of(arg)?, self.of(arg1?)?)?, self.of(arg2?)?),
                    MathFunction::CountOneBits => Some(Range { low: 0, high: self.bits(arg) }),
                    _ => None,
                }
            }
            // Every back end gives a buffer's size as a `u32` of bytes, and no element is smaller than two.
            Expression::ArrayLength(_) => Some(Range { low: 0, high: i128::from(u32::MAX / 2) }),
            _ => None,
        }
    }
}

fn binary(op: BinaryOperator, left: Range, right: Range, bits: i128) -> Option<Range> {
    let is_shift_in_range = right.low >= 0 && right.high < bits;
    match op {
        BinaryOperator::Add => left.combine(right, i128::checked_add),
        BinaryOperator::Subtract => left.combine(right, i128::checked_sub),
        BinaryOperator::Multiply => left.combine(right, i128::checked_mul),
        BinaryOperator::Divide if right.low > 0 => left.combine(right, i128::checked_div),
        BinaryOperator::Modulo if left.low >= 0 && right.low > 0 => Some(Range { low: 0, high: right.high - 1 }),
        BinaryOperator::And => {
            let masks = [left, right].into_iter().filter(|side| side.low >= 0);
            Some(Range { low: 0, high: masks.map(|side| side.high).min()? })
        }
        BinaryOperator::ShiftRight if is_shift_in_range => left.combine(right, |value, by| Some(value >> by)),
        BinaryOperator::ShiftLeft if is_shift_in_range => left.combine(right, |value, by| value.checked_mul(1 << by)),
        _ => None,
    }
}

/// The range of a value that is written out in full.
fn constant(module: &Module, expressions: &Arena<Expression>, value: Value) -> Option<Range> {
    match expressions[value] {
        Expression::Literal(Literal::U32(number)) => Some(Range::exactly(number)),
        Expression::Literal(Literal::I32(number)) => Some(Range::exactly(number)),
        Expression::Literal(Literal::U64(number)) => Some(Range::exactly(number)),
        Expression::Literal(Literal::I64(number)) => Some(Range::exactly(number)),
        Expression::ZeroValue(_) => Some(Range::exactly(0)),
        Expression::Constant(named) => constant(module, &module.global_expressions, module.constants[named].init),
        Expression::Splat { value, .. } => constant(module, expressions, value),
        Expression::Compose { ref components, .. } => {
            union_of(components.iter().map(|part| constant(module, expressions, *part)))
        }
        _ => None,
    }
}

/// The values that are stored to each variable or to a part of it. `None` stands for one that cannot be seen.
type Stores = HashMap<Handle<LocalVariable>, Vec<Option<Value>>>;

fn stores_by_variable(function: &Function) -> Stores {
    let mut stores = Stores::new();
    ir::each_statement(&function.body, &mut |statement, _| {
        let stored = match *statement {
            Statement::Store { value, .. } => Some(value),
            _ => None,
        };
        for place in places_written(function, statement) {
            if let Root::Local(local) = place.root {
                stores.entry(local).or_default().push(stored);
            }
        }
    });
    stores
}

/// What a statement itself may write. That is whatever it is given a pointer to, since a call may store through one.
pub fn places_written(function: &Function, statement: &Statement) -> Vec<Place> {
    ir::inputs(statement).into_iter().filter_map(|input| Place::of(function, input)).collect()
}
