//! What is sure to happen in each iteration of a loop that is followed by another.

use std::collections::{HashMap, HashSet};

use naga::{BinaryOperator, Block, Expression, Function, Literal, Statement, UnaryOperator};

use crate::shader::ir::{self, Behavior, Value};

/// A comparison that must be true for the loop to go on.
#[derive(Clone, Copy)]
pub struct Test {
    pub left: Value,
    pub op: BinaryOperator,
    pub right: Value,
    /// How many of [`Iteration::statements`] come before the branch that leaves the loop.
    pub position: usize,
}

/// naga writes `a && b` as `if a { result = b; } else { result = false; }`, and `a || b` in the same way.
struct ShortCircuit {
    condition: Value,
    second: Value,
    /// The result if the second operand is skipped.
    otherwise: bool,
}

pub struct Iteration<'a> {
    function: &'a Function,
    /// Those that run exactly once, in their order.
    pub statements: Vec<&'a Statement>,
    /// The expressions that are evaluated anew, at the same point in each iteration.
    evaluated: HashSet<Value>,
    /// By the load of the result.
    short_circuits: HashMap<Value, ShortCircuit>,
    break_if: Option<Value>,
}

impl<'a> Iteration<'a> {
    pub fn of(function: &'a Function, body: &'a Block, continuing: &'a Block, break_if: Option<Value>) -> Self {
        let mut statements = Vec::new();
        add_until_continue(body, &mut statements);
        add_until_continue(continuing, &mut statements);
        let mut iteration = Self {
            function,
            statements: statements.clone(),
            evaluated: HashSet::new(),
            short_circuits: HashMap::new(),
            break_if,
        };
        iteration.note_values(&statements);
        iteration
    }

    /// Whether `value` is worked out in each iteration, and not once before the loop.
    pub fn evaluates(&self, value: Value) -> bool {
        self.evaluated.contains(&value)
    }

    pub fn tests(&self) -> Vec<Test> {
        let leaves = |branch: &Block| {
            let behavior = Behavior::of_block(branch);
            !behavior.next && !behavior.continues
        };
        let mut tests = Vec::new();
        for (position, statement) in self.statements.iter().enumerate() {
            let Statement::If { condition, accept, reject } = statement else { continue };
            if leaves(accept) {
                self.add_tests(*condition, false, position, &mut tests);
            } else if leaves(reject) {
                self.add_tests(*condition, true, position, &mut tests);
            }
        }
        if let Some(condition) = self.break_if {
            self.add_tests(condition, false, self.statements.len(), &mut tests);
        }
        tests
    }

    /// Adds the comparisons that follow from `condition` being `truth`.
    fn add_tests(&self, condition: Value, truth: bool, position: usize, tests: &mut Vec<Test>) {
        let mut seen = HashSet::new();
        let mut waiting = vec![(condition, truth)];
        while let Some((value, truth)) = waiting.pop() {
            if !seen.insert((value, truth)) {
                continue;
            }
            if let Some(circuit) = self.short_circuits.get(&value)
                && circuit.otherwise != truth
            {
                waiting.push((circuit.condition, true));
                waiting.push((circuit.second, truth));
            }
            match self.function.expressions[value] {
                Expression::Unary { op: UnaryOperator::LogicalNot, expr } => waiting.push((expr, !truth)),
                Expression::Binary { op, left, right } => match (op, truth) {
                    (BinaryOperator::And | BinaryOperator::LogicalAnd, true)
                    | (BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr, false) => {
                        waiting.push((left, truth));
                        waiting.push((right, truth));
                    }
                    _ => {
                        if let Some(op) = comparison(op, truth) {
                            tests.push(Test { left, op, right, position });
                            tests.push(Test { left: right, op: mirrored(op), right: left, position });
                        }
                    }
                },
                _ => {}
            }
        }
    }

    fn note_values(&mut self, statements: &[&Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            self.evaluated.extend(ir::outputs(statement));
            if let Some(next) = statements.get(index + 1) {
                self.note_short_circuit(statement, next);
            }
        }
    }

    fn note_short_circuit(&mut self, branch: &Statement, next: &Statement) -> Option<()> {
        let expressions = &self.function.expressions;
        let Statement::If { condition, accept, reject } = branch else { return None };
        let Statement::Emit(emitted) = next else { return None };
        let [.., Statement::Store { pointer: result, value: second }] = accept[..] else { return None };
        let [Statement::Store { pointer, value }] = reject[..] else { return None };
        let Expression::Literal(Literal::Bool(otherwise)) = expressions[value] else { return None };
        let variable = &expressions[result];
        let is_variable = |pointer: Value| expressions[pointer] == *variable;
        let is_one_variable = matches!(variable, Expression::LocalVariable(_)) && is_variable(pointer);
        if !is_one_variable || Behavior::of_block(accept) != Behavior::NEXT {
            return None;
        }
        let is_load =
            |value: &Value| matches!(expressions[*value], Expression::Load { pointer } if is_variable(pointer));
        let load = emitted.clone().find(is_load)?;
        self.short_circuits.insert(load, ShortCircuit { condition: *condition, second, otherwise });
        // The second operand becomes part of a test only where the loop cannot go on without evaluating it.
        self.note_values(&accept.iter().collect::<Vec<_>>());
        Some(())
    }
}

/// Adds statements up to the first that may `continue`, and returns whether there is one.
fn add_until_continue<'a>(block: &'a Block, statements: &mut Vec<&'a Statement>) -> bool {
    for statement in block {
        let may_continue = match statement {
            Statement::Block(inner) => add_until_continue(inner, statements),
            _ => {
                statements.push(statement);
                Behavior::of(statement).continues
            }
        };
        if may_continue {
            return true;
        }
    }
    false
}

/// The comparison that holds between two integers when `op` gives `truth`. Equality is of no use here.
fn comparison(op: BinaryOperator, truth: bool) -> Option<BinaryOperator> {
    use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    match (op, truth) {
        (Less, true) | (GreaterEqual, false) => Some(Less),
        (LessEqual, true) | (Greater, false) => Some(LessEqual),
        (Greater, true) | (LessEqual, false) => Some(Greater),
        (GreaterEqual, true) | (Less, false) => Some(GreaterEqual),
        (NotEqual, true) | (Equal, false) => Some(NotEqual),
        _ => None,
    }
}

/// The same comparison with its sides swapped.
fn mirrored(op: BinaryOperator) -> BinaryOperator {
    match op {
        BinaryOperator::Less => BinaryOperator::Greater,
        BinaryOperator::LessEqual => BinaryOperator::GreaterEqual,
        BinaryOperator::Greater => BinaryOperator::Less,
        BinaryOperator::GreaterEqual => BinaryOperator::LessEqual,
        other => other,
    }
}
