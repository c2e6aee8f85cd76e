//! Colour maps, and the direction from which particles are seen.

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

/// A matrix from the data's axes to the screen's right, down and away. 3D data is seen from above and to one side.
pub(super) fn turn(lanes: usize, up: Up) -> String {
    if lanes == 2 {
        return "mat3x3f(1, 0, 0, 0, -1, 0, 0, 0, 0)".into();
    }
    let (yaw_sin, yaw_cos) = 30_f64.to_radians().sin_cos();
    let (pitch_sin, pitch_cos) = 20_f64.to_radians().sin_cos();
    let across = [yaw_cos, yaw_sin * pitch_sin, -yaw_sin * pitch_cos];
    let upward = [0.0, -pitch_cos, -pitch_sin];
    let toward = [-yaw_sin, yaw_cos * pitch_sin, -yaw_cos * pitch_cos];
    let columns = match up {
        Up::Y => [across, upward, toward],
        Up::Z => [across, toward.map(|part| -part), upward],
    };
    let numbers: Vec<_> = columns.as_flattened().iter().map(|number| format!("{number:.6}")).collect();
    format!("mat3x3f({})", numbers.join(", "))
}
