//! For tests: makes any adapter behave as Metal does, and counts what Metal bounds.

use std::cell::Cell;

use naga::{BinaryOperator as Op, Expression, ImageClass, ImageQuery, Literal, ScalarKind, TypeInner};

use super::Gpu;
pub use super::encoder::MOST_PASSES;
use super::guards::{binary, convert, fixed_length, like, min};
use super::substitute::{Builder, Rules};
use crate::shader::ir::Value;

thread_local! {
    /// The passes that this thread has encoded: in all, and the most in one submission.
    pub static PASSES: Cell<[usize; 2]> = const { Cell::new([0; 2]) };
    /// Whether the next compute pass is to end before it is counted, as one does that the system stops.
    pub static STOPS_NEXT_PASS: Cell<bool> = const { Cell::new(false) };
}

pub fn note_passes(in_submission: usize) {
    let [all, most] = PASSES.get();
    PASSES.set([all + 1, most.max(in_submission)]);
}

pub fn with_pass_counter() -> Gpu {
    let mut gpu = Gpu::new().unwrap();
    gpu.counts_passes = true;
    gpu
}

pub fn with_clamping() -> Gpu {
    let mut gpu = Gpu::new().unwrap();
    gpu.clamps_everything = true;
    gpu
}

/// Does to a shader what naga does for Metal.
pub struct ClampEverything;

impl Rules for ClampEverything {
    fn expression(&mut self, out: &mut Builder, mut expression: Expression) -> Expression {
        match &mut expression {
            Expression::Access { base, index } => {
                let length = match fixed_length(out, *base) {
                    Some(length) => Expression::Literal(Literal::U32(length)),
                    None => Expression::ArrayLength(*base),
                };
                *index = below(out, *index, length);
            }
            Expression::ImageLoad { image, coordinate, level, .. } => {
                let is_storage =
                    matches!(out.type_of(*image), TypeInner::Image { class: ImageClass::Storage { .. }, .. });
                let query = ImageQuery::Size { level: if is_storage { None } else { *level } };
                *coordinate = below(out, *coordinate, Expression::ImageQuery { image: *image, query });
            }
            _ => {}
        }
        expression
    }
}

fn below(out: &mut Builder, index: Value, length: Expression) -> Value {
    let length = out.add(length);
    let one = like(out, length, Literal::U32(1));
    let last = binary(out, Op::Subtract, length, one);
    let kind = out.type_of(index).scalar_kind().unwrap();
    let unsigned = convert(out, index, ScalarKind::Uint);
    let clamped = min(out, unsigned, last);
    convert(out, clamped, kind)
}
