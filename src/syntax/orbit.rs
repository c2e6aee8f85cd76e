//! The orbit camera: `ui.orbit`, and how scripts and flags place it.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::expr::Term;
use super::node::{Node, Spanned};
use super::read::{Fields, Read};
use super::show::Up;
use super::value::Value;
use crate::diagnostic::{Problems, unknown};

#[derive(Clone, Debug, Default)]
pub struct OrbitDecl {
    pub target: Option<Spanned<Vec<Term>>>,
    pub yaw: Option<Term>,
    pub pitch: Option<Term>,
    pub distance: Option<Term>,
    pub fov: Option<Term>,
    pub near: Option<Term>,
    pub far: Option<Term>,
    pub up: Up,
}

impl Read for OrbitDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["target", "yaw", "pitch", "distance", "fov", "near", "far", "up"];
        let mut fields = Fields::named(node, "Orbit", &known, problems)?;
        let decl = Self {
            target: fields.optional("target"),
            yaw: fields.optional("yaw"),
            pitch: fields.optional("pitch"),
            distance: fields.optional("distance"),
            fov: fields.optional("fov"),
            near: fields.optional("near"),
            far: fields.optional("far"),
            up: fields.or_default("up"),
        };
        fields.finish(decl)
    }
}

/// Where a script or a flag puts the camera. What it leaves out stays as it is. Snapshots hold one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CameraPlace {
    pub yaw: Option<f64>,
    pub pitch: Option<f64>,
    pub distance: Option<f64>,
    pub target: Option<[f64; 3]>,
}

impl CameraPlace {
    pub const FIELDS: [&str; 4] = ["yaw", "pitch", "distance", "target"];

    pub fn set(&mut self, field: &str, value: &Value) -> Result<(), String> {
        let numbers = value.numbers().filter(|numbers| numbers.iter().all(|&number| (number as f32).is_finite()));
        let expected = |what: &str| Err(format!("the camera's `{field}` must be {what}, not {value}"));
        match (field, &numbers.unwrap_or_default()[..]) {
            ("yaw", &[degrees]) => self.yaw = Some(degrees),
            ("yaw", _) => return expected("a number of degrees"),
            ("pitch", &[degrees @ -90.0..=90.0]) => self.pitch = Some(degrees),
            ("pitch", _) => return expected("from -90 to 90 degrees"),
            ("distance", &[distance]) if distance as f32 > 0.0 => self.distance = Some(distance),
            ("distance", _) => return expected("above zero"),
            ("target", &[x, y, z]) => self.target = Some([x, y, z]),
            ("target", _) => return expected("three numbers"),
            _ => return Err(unknown("setting of the camera", field, Self::FIELDS)),
        }
        Ok(())
    }

    /// Reads those of [`Self::FIELDS`] that a record has.
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        let mut place = Self::default();
        for field in Self::FIELDS {
            if let Some(Spanned { value, span }) = fields.optional(field)
                && let Err(cause) = place.set(field, &value)
            {
                return fields.problems.error(span, cause).none();
            }
        }
        Some(place)
    }

    /// With what it leaves out taken from `earlier`.
    pub fn over(self, earlier: Self) -> Self {
        Self {
            yaw: self.yaw.or(earlier.yaw),
            pitch: self.pitch.or(earlier.pitch),
            distance: self.distance.or(earlier.distance),
            target: self.target.or(earlier.target),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// As fields of a record, each with a comma before it.
impl Display for CameraPlace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let values = [self.yaw, self.pitch, self.distance].map(|number| number.map(Value::from));
        for (field, value) in Self::FIELDS.iter().zip(values.into_iter().chain([self.target.map(Value::from)])) {
            if let Some(value) = value {
                write!(f, ", {field}: {value}")?;
            }
        }
        Ok(())
    }
}
