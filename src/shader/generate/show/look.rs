//! Colour maps, and which way is up.

use crate::syntax::show::{Colors, Up};

impl Colors {
    /// Evenly spaced sRGB colours, as `0xrrggbb`.
    pub(super) fn stops(self) -> &'static [u32] {
        match self {
            Self::Viridis => {
                &[0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725]
            }
            Self::Heat => &[0x000005, 0x54126e, 0xbd3854, 0xf78f0d, 0xfcfca6],
            Self::Diverging => &[0x2659bf, 0xf5f5f5, 0xb81a26],
            Self::Gray | Self::Rgb => &[0x000000, 0xffffff],
        }
    }
}

/// A matrix that turns the data upright, for a camera whose y points up. With no `up`, the first row is at the top.
pub(super) fn turn(up: Option<Up>) -> &'static str {
    match up {
        None => "mat3x3f(1, 0, 0, 0, -1, 0, 0, 0, -1)",
        Some(Up::Y) => "mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1)",
        Some(Up::Z) => "mat3x3f(1, 0, 0, 0, 0, -1, 0, 1, 0)",
    }
}
