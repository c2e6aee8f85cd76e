//! Makes plainly written shaders fast, without changing what they compute.

mod cost;
mod dead_branches;
mod ranges;
mod sizes;
mod termination;

pub use cost::operations;
pub use dead_branches::drop_dead_branches;
pub use sizes::{FixedSizes, part_at};
pub use termination::unproven_loops;
