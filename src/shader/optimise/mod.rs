//! Makes plainly written shaders fast, without changing what they compute.

mod ranges;
mod sizes;
mod termination;

pub use sizes::FixedSizes;
pub use termination::unproven_loops;
