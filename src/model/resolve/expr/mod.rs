//! Resolves expressions. `names` does what is the same for all of them, and each place where one can stand says what
//! its names mean: a pipeline's file, a table's row, or a finished model.

mod computed;
mod constants;
mod in_model;
mod in_row;
mod in_scope;
mod logic;
mod matrices;
mod names;
mod tags;

pub use computed::{ComputedCache, computed_uniforms};
pub use in_model::resolve_reading;
pub use in_row::column_formula;
pub use in_scope::{length_of_view, round};

use super::scope::ScopeId;
use crate::syntax::pipeline::Stage;

/// Where an expression or a name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub scope: ScopeId,
    /// How many loops are around it.
    pub loops: usize,
    pub purpose: Purpose,
}

/// What an expression is for, which decides what it may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    TextureSize,
    BufferSize,
    /// It fills an override.
    Constant,
    Pass(Stage),
    Check,
    Overlay,
}

impl Purpose {
    /// The site in `scope` that is outside all loops.
    pub fn at_top(self, scope: ScopeId) -> Site {
        Site { scope, loops: 0, purpose: self }
    }

    pub fn describe(self) -> String {
        match self {
            Self::TextureSize | Self::BufferSize => "a size".into(),
            Self::Constant => "a constant".into(),
            Self::Pass(stage) => format!("`{}`", stage.name()),
            Self::Check => "a check".into(),
            Self::Overlay => "the overlay".into(),
        }
    }

    pub fn may_use_screen_size(self) -> bool {
        matches!(self, Self::TextureSize | Self::BufferSize | Self::Pass(Stage::Frame) | Self::Overlay)
    }

    fn may_read_buffers(self) -> bool {
        matches!(self, Self::Check | Self::Overlay)
    }

    /// Whether it is worked out once, when the model is built.
    fn is_structural(self) -> bool {
        matches!(self, Self::TextureSize | Self::BufferSize | Self::Constant)
    }
}
