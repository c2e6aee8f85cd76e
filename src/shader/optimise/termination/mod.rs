//! Shows that loops end, so that naga need not add a counter to each, which keeps drivers from unrolling them.
//!
//! A loop is shown to end if it has a *counter*: an integer in a variable of its own function, for which
//!
//! 1. one statement in the loop writes it, and runs exactly once in each iteration that is followed by another;
//! 2. each such iteration compares it with a bound, and leaves the loop unless the comparison holds; and
//! 3. from any value that passes the comparison, that statement moves it strictly one way, and cannot overflow.
//!
//! The values that are compared then only rise or only fall, and an integer type has finitely many. No other thread
//! can reach a function's variable, and a call that is given a pointer to it counts as a write. The bound and the step
//! may change meanwhile, since only their [`Range`]s are used. Each loop inside it is judged in its own right, and
//! WGSL has no recursion, so a module whose loops are all shown to end always ends.
//!
//! Whatever is not understood is not shown to end. That costs speed, and never safety.

mod iteration;
#[cfg(test)]
mod tests;

use iteration::{Iteration, Test};
use naga::{BinaryOperator, Block, Expression, Handle, LocalVariable, Module, Span, Statement};

use super::ranges::{Range, Ranges, places_written};
use crate::shader::ir::{self, Behavior, Place, Root, Step, Value};

/// The loops of a valid module that cannot be shown to end.
pub fn unproven_loops(module: &Module) -> Vec<Span> {
    let mut has_loops = false;
    for function in ir::functions(module) {
        ir::each_statement(&function.body, &mut |statement, _| {
            has_loops |= matches!(statement, Statement::Loop { .. });
        });
    }
    if !has_loops {
        return Vec::new();
    }
    let Some(functions) = Ranges::of_module(module) else { return vec![Span::UNDEFINED] };
    let mut unproven = Vec::new();
    for ranges in &functions {
        add_unproven_loops(ranges, &ranges.function.body, &mut unproven);
    }
    unproven
}

fn add_unproven_loops(ranges: &Ranges, block: &Block, unproven: &mut Vec<Span>) {
    for (index, (statement, span)) in block.span_iter().enumerate() {
        if matches!(statement, Statement::Loop { .. }) && most_iterations(ranges, block, index).is_none() {
            unproven.push(*span);
        }
        for inner in ir::blocks(statement) {
            add_unproven_loops(ranges, inner, unproven);
        }
    }
}

/// How often the loop at `index` in `block` can repeat, or `None` if it cannot be shown to end. The number is exact
/// enough for estimating costs, and no more is promised of it.
pub fn most_iterations(ranges: &Ranges, block: &Block, index: usize) -> Option<u64> {
    let Statement::Loop { body, continuing, break_if } = &block[index] else { return None };
    let behavior = Behavior::of_block(body);
    if !behavior.next && !behavior.continues {
        return Some(1);
    }
    let proof = Proof {
        ranges,
        iteration: Iteration::of(ranges.function, body, continuing, *break_if),
        blocks: [body, continuing],
        before: block[..index].last(),
    };
    let counts = proof.iteration.tests().into_iter().filter_map(|test| proof.iterations_by(test));
    counts.min().map(|count| u64::try_from(count.max(0)).unwrap_or(u64::MAX))
}

/// A variable of the function, or a fixed part of one.
#[derive(PartialEq)]
struct Counter {
    variable: Handle<LocalVariable>,
    path: Vec<Step>,
}

impl Counter {
    fn overlaps(&self, place: &Place) -> bool {
        let differ = |(own, other): (&Step, &Step)| matches!(other, Step::Fixed(_)) && own != other;
        place.root == Root::Local(self.variable) && !self.path.iter().zip(&place.path).any(differ)
    }
}

/// What one iteration does to the counter.
enum Update {
    Add(Range),
    /// By at least two.
    Multiply(Range),
    /// Makes a positive number smaller, and not negative: a shift, a division, or clearing its lowest bit.
    Shrink,
}

struct Proof<'a> {
    ranges: &'a Ranges<'a>,
    iteration: Iteration<'a>,
    blocks: [&'a Block; 2],
    /// The statement just before the loop.
    before: Option<&'a Statement>,
}

impl Proof<'_> {
    /// The most iterations that `test` allows, if its left side follows a counter.
    fn iterations_by(&self, test: Test) -> Option<i128> {
        let whole = self.ranges.possible(test.left)?;
        let bound = self.ranges.of(test.right)?;
        let load = self.without_offsets(test.left);
        let counter = self.loaded_counter(load)?;
        let (position, stored) = self.only_store(&counter)?;
        let update = self.update(&counter, stored)?;
        let start = self.start(&counter).unwrap_or(whole);

        let passing = match test.op {
            BinaryOperator::Less => Range { high: bound.high - 1, ..whole },
            BinaryOperator::LessEqual => Range { high: bound.high, ..whole },
            BinaryOperator::Greater => Range { low: bound.low + 1, ..whole },
            BinaryOperator::GreaterEqual => Range { low: bound.low, ..whole },
            BinaryOperator::NotEqual if bound == Range::exactly(whole.low) => Range { low: whole.low + 1, ..whole },
            BinaryOperator::NotEqual => {
                // Steps of one come to every value, if need be by wrapping round.
                let is_by_one = matches!(update, Update::Add(step) if step.is_exact() && step.low.abs() == 1);
                return (is_by_one && bound.is_exact()).then_some(whole.high - whole.low);
            }
            _ => return None,
        };
        match update {
            Update::Add(step) if step.low >= 1 && passing.high + step.high <= whole.high => {
                Some((passing.high - start.low) / step.low + 1)
            }
            Update::Add(step) if step.high <= -1 && passing.low + step.low >= whole.low => {
                Some((passing.low - start.high) / step.high + 1)
            }
            Update::Add(_) => None,
            // An offset or a cast keeps sums as they are, but nothing else.
            _ if load != test.left => None,
            Update::Shrink => (passing.low >= 1).then_some(self.ranges.bits(load)),
            Update::Multiply(factor) => {
                // Zero would stay zero. Once it is positive it stays so, if it is compared before it is multiplied.
                let stays_positive = start.low >= 1 && test.position < position;
                let fits = passing.high.checked_mul(factor.high)? <= whole.high;
                (stays_positive && fits).then_some(self.ranges.bits(load))
            }
        }
    }

    /// What is left of `value` without constant offsets and changes of sign, which move with it step for step.
    fn without_offsets(&self, mut value: Value) -> Value {
        let is_constant = |value: Value| self.ranges.of(value).is_some_and(Range::is_exact);
        loop {
            value = match self.ranges.function.expressions[value] {
                Expression::Binary { op: BinaryOperator::Add | BinaryOperator::Subtract, left, right }
                    if is_constant(right) =>
                {
                    left
                }
                Expression::As { expr, .. }
                    if self.ranges.of(expr).is_some() && self.ranges.bits(expr) == self.ranges.bits(value) =>
                {
                    expr
                }
                _ => return value,
            };
        }
    }

    /// The counter that `value` is, if it is loaded anew in each iteration.
    fn loaded_counter(&self, value: Value) -> Option<Counter> {
        let Expression::Load { pointer } = self.ranges.function.expressions[value] else { return None };
        if self.iteration.evaluates(value) { self.counter_at(pointer) } else { None }
    }

    fn counter_at(&self, pointer: Value) -> Option<Counter> {
        let Place { root: Root::Local(variable), path } = Place::of(self.ranges.function, pointer)? else {
            return None;
        };
        let is_fixed = path.iter().all(|step| matches!(step, Step::Fixed(_)));
        is_fixed.then_some(Counter { variable, path })
    }

    /// How many statements in `block` may write the counter.
    fn writes_in(&self, block: &Block, counter: &Counter) -> usize {
        let mut writes = 0;
        ir::each_statement(block, &mut |statement, _| {
            if places_written(self.ranges.function, statement).iter().any(|place| counter.overlaps(place)) {
                writes += 1;
            }
        });
        writes
    }

    /// The value that `statement` stores, if it is a store to exactly the counter.
    fn stored_by(&self, statement: &Statement, counter: &Counter) -> Option<Value> {
        let Statement::Store { pointer, value } = *statement else { return None };
        (self.counter_at(pointer)? == *counter).then_some(value)
    }

    /// The position and value of the store that each iteration makes, if nothing else in the loop writes the counter.
    fn only_store(&self, counter: &Counter) -> Option<(usize, Value)> {
        let writes: usize = self.blocks.iter().map(|block| self.writes_in(block, counter)).sum();
        if writes != 1 {
            return None;
        }
        let mut statements = self.iteration.statements.iter().enumerate();
        statements.find_map(|(position, statement)| Some((position, self.stored_by(statement, counter)?)))
    }

    fn update(&self, counter: &Counter, stored: Value) -> Option<Update> {
        let expressions = &self.ranges.function.expressions;
        let is_counter = |value: Value| self.loaded_counter(value).as_ref() == Some(counter);
        let Expression::Binary { op, left, right } = expressions[stored] else { return None };
        let other = match op {
            _ if is_counter(left) => right,
            BinaryOperator::Add | BinaryOperator::Multiply | BinaryOperator::And if is_counter(right) => left,
            _ => return None,
        };
        let by = self.ranges.of(other)?;
        let is_shift = by.low >= 1 && by.high < self.ranges.bits(stored);
        match op {
            BinaryOperator::Add => Some(Update::Add(by)),
            BinaryOperator::Subtract => Some(Update::Add(by.negated())),
            BinaryOperator::Multiply if by.low >= 2 => Some(Update::Multiply(by)),
            BinaryOperator::ShiftLeft if is_shift => {
                Some(Update::Multiply(Range { low: 1 << by.low, high: 1 << by.high }))
            }
            BinaryOperator::Divide if by.low >= 2 => Some(Update::Shrink),
            BinaryOperator::ShiftRight if is_shift => Some(Update::Shrink),
            BinaryOperator::And => {
                let Expression::Binary { op: BinaryOperator::Subtract, left, right } = expressions[other] else {
                    return None;
                };
                (is_counter(left) && self.ranges.of(right) == Some(Range::exactly(1))).then_some(Update::Shrink)
            }
            _ => None,
        }
    }

    /// What the counter holds when the loop first begins, if it is set just before or if only the loop changes it.
    fn start(&self, counter: &Counter) -> Option<Range> {
        if let Some(stored) = self.before.and_then(|statement| self.stored_by(statement, counter)) {
            return self.ranges.of(stored);
        }
        let is_only_writer = self.writes_in(&self.ranges.function.body, counter) == 1;
        if is_only_writer { self.ranges.initial(counter.variable) } else { None }
    }
}
