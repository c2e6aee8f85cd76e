//! Gives the passes of a finished model faster code. No integer result changes, and no float beyond rounding.

mod fusion;
mod sizes;
mod tiling;

pub use fusion::Fusion;
pub use tiling::{Stencil, WorkgroupLimits};

use super::Model;

/// The model must have no errors.
pub(super) fn optimise(model: &mut Model) {
    sizes::compile_in(model);
}
