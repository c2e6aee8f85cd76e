//! Makes plainly written shaders fast, without changing what they compute.

mod dead_branches;
mod ranges;
mod sizes;
mod termination;

pub use dead_branches::drop_dead_branches;
pub use sizes::FixedSizes;
pub use termination::unproven_loops;
