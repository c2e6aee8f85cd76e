//! The parts of expressions and statements. The matches are exhaustive, so a new kind in naga cannot be missed.

use naga::{AtomicFunction, Block, Expression, GatherMode, ImageQuery, RayPipelineFunction, RayQueryFunction};
use naga::{Function, SampleLevel, Span, Statement, SwitchCase};

use super::Value;

/// The expressions that `expression` is made from.
pub fn operands(expression: &Expression) -> Vec<Value> {
    operands_mut(&mut expression.clone()).into_iter().map(|value| *value).collect()
}

pub(super) fn operands_mut(expression: &mut Expression) -> Vec<&mut Value> {
    match expression {
        Expression::Literal(_)
        | Expression::Constant(_)
        | Expression::Override(_)
        | Expression::ZeroValue(_)
        | Expression::FunctionArgument(_)
        | Expression::GlobalVariable(_)
        | Expression::LocalVariable(_)
        | Expression::CallResult(_)
        | Expression::AtomicResult { .. }
        | Expression::WorkGroupUniformLoadResult { .. }
        | Expression::RayQueryProceedResult
        | Expression::SubgroupBallotResult
        | Expression::SubgroupOperationResult { .. } => Vec::new(),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::ArrayLength(only)
        | Expression::RayQueryVertexPositions { query: only, .. }
        | Expression::RayQueryGetIntersection { query: only, .. } => vec![only],
        Expression::Compose { components, .. } => components.iter_mut().collect(),
        Expression::Access { base, index } => vec![base, index],
        Expression::Binary { left, right, .. } => vec![left, right],
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => {
            [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect()
        }
        Expression::ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
            let level = match level {
                SampleLevel::Auto | SampleLevel::Zero => Vec::new(),
                SampleLevel::Exact(only) | SampleLevel::Bias(only) => vec![only],
                SampleLevel::Gradient { x, y } => vec![x, y],
            };
            let optional = array_index.iter_mut().chain(offset).chain(level).chain(depth_ref);
            [image, sampler, coordinate].into_iter().chain(optional).collect()
        }
        Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
            [image, coordinate].into_iter().chain(array_index).chain(sample).chain(level).collect()
        }
        Expression::ImageQuery { image, query: ImageQuery::Size { level: Some(level) } } => vec![image, level],
        Expression::ImageQuery { image, .. } => vec![image],
        Expression::CooperativeLoad { data, .. } => vec![&mut data.pointer, &mut data.stride],
        Expression::CooperativeMultiplyAdd { a, b, c } => vec![a, b, c],
    }
}

/// The expressions that a statement itself uses, apart from those in its blocks and in an `Emit`.
pub fn inputs(statement: &Statement) -> Vec<Value> {
    inputs_mut(&mut without_blocks(statement)).into_iter().map(|value| *value).collect()
}

pub(super) fn inputs_mut(statement: &mut Statement) -> Vec<&mut Value> {
    match statement {
        Statement::Emit(_)
        | Statement::Block(_)
        | Statement::Break
        | Statement::Continue
        | Statement::Kill
        | Statement::ControlBarrier(_)
        | Statement::MemoryBarrier(_) => Vec::new(),
        Statement::If { condition: only, .. }
        | Statement::Switch { selector: only, .. }
        | Statement::WorkGroupUniformLoad { pointer: only, .. }
        | Statement::SubgroupCollectiveOperation { argument: only, .. } => vec![only],
        Statement::Loop { break_if: optional, .. }
        | Statement::Return { value: optional }
        | Statement::SubgroupBallot { predicate: optional, .. } => optional.iter_mut().collect(),
        Statement::Store { pointer, value } => vec![pointer, value],
        Statement::ImageStore { image, coordinate, array_index, value }
        | Statement::ImageAtomic { image, coordinate, array_index, value, .. } => {
            [image, coordinate, value].into_iter().chain(array_index).collect()
        }
        Statement::Atomic { pointer, fun: AtomicFunction::Exchange { compare: Some(compare) }, value, .. } => {
            vec![pointer, compare, value]
        }
        Statement::Atomic { pointer, value, .. } => vec![pointer, value],
        Statement::Call { arguments, .. } => arguments.iter_mut().collect(),
        Statement::SubgroupGather { mode, argument, .. } => match mode {
            GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => vec![argument],
            GatherMode::Broadcast(lane)
            | GatherMode::Shuffle(lane)
            | GatherMode::ShuffleDown(lane)
            | GatherMode::ShuffleUp(lane)
            | GatherMode::ShuffleXor(lane)
            | GatherMode::QuadBroadcast(lane) => vec![argument, lane],
        },
        Statement::RayQuery { query, fun } => match fun {
            RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                vec![query, acceleration_structure, descriptor]
            }
            RayQueryFunction::GenerateIntersection { hit_t } => vec![query, hit_t],
            RayQueryFunction::Proceed { .. } | RayQueryFunction::ConfirmIntersection | RayQueryFunction::Terminate => {
                vec![query]
            }
        },
        Statement::RayPipelineFunction(RayPipelineFunction::TraceRay {
            acceleration_structure,
            descriptor,
            payload,
        }) => {
            vec![acceleration_structure, descriptor, payload]
        }
        Statement::CooperativeStore { target, data } => vec![target, &mut data.pointer, &mut data.stride],
    }
}

/// The expressions that a statement brings into scope: those of an `Emit`, or the result of a call or the like.
pub fn outputs(statement: &Statement) -> Vec<Value> {
    match statement {
        Statement::Emit(range) => range.clone().collect(),
        _ => result_mut(&mut without_blocks(statement)).map(|value| *value).into_iter().collect(),
    }
}

pub(super) fn result_mut(statement: &mut Statement) -> Option<&mut Value> {
    match statement {
        Statement::Call { result, .. } | Statement::Atomic { result, .. } => result.as_mut(),
        Statement::WorkGroupUniformLoad { result, .. }
        | Statement::SubgroupBallot { result, .. }
        | Statement::SubgroupGather { result, .. }
        | Statement::SubgroupCollectiveOperation { result, .. }
        | Statement::RayQuery { fun: RayQueryFunction::Proceed { result }, .. } => Some(result),
        _ => None,
    }
}

/// The blocks directly inside a statement, in the order of the source.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// A copy of the statement in which every block is empty.
pub(super) fn without_blocks(statement: &Statement) -> Statement {
    match *statement {
        Statement::Block(_) => Statement::Block(Block::new()),
        Statement::If { condition, .. } => Statement::If { condition, accept: Block::new(), reject: Block::new() },
        Statement::Switch { selector, ref cases } => {
            let cases = cases.iter().map(|case| SwitchCase { body: Block::new(), ..*case }).collect();
            Statement::Switch { selector, cases }
        }
        Statement::Loop { break_if, .. } => Statement::Loop { body: Block::new(), continuing: Block::new(), break_if },
        ref other => other.clone(),
    }
}

/// Visits each statement at any depth, before those inside it.
pub fn each_statement<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement, Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        for inner in blocks(statement) {
            each_statement(inner, visit);
        }
    }
}

pub fn each_statement_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement, Span)) {
    for (statement, span) in block.span_iter_mut() {
        visit(statement, span.map_or(Span::UNDEFINED, |span| *span));
        for inner in blocks_mut(statement) {
            each_statement_mut(inner, visit);
        }
    }
}

/// Every expression that the statements use at any depth, either themselves or in what they evaluate.
pub fn values_used<'a>(function: &Function, statements: impl IntoIterator<Item = &'a Statement>) -> Vec<Value> {
    let mut used = Vec::new();
    let mut waiting: Vec<_> = statements.into_iter().collect();
    while let Some(statement) = waiting.pop() {
        used.extend(inputs(statement));
        for output in outputs(statement) {
            used.extend(operands(&function.expressions[output]));
        }
        waiting.extend(blocks(statement).into_iter().flatten());
    }
    used
}
