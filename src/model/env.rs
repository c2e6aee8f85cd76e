//! The values that expressions are worked out against.

use super::resource::Shape;
use crate::ids::IdVec;
use crate::layout::{Layout, Scalar};
use crate::model::{ResourceId, UniformId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Tick,
    Seed,
    Time,
    Pointer,
    LastPointer,
    Buttons,
    LastButtons,
    SampleIndex,
    ScreenSize,
    CameraCenter,
    CameraExtent,
    SoftwareAdapter,
}

impl Builtin {
    const ALL: [(&str, Self); 12] = [
        ("tick", Self::Tick),
        ("seed", Self::Seed),
        ("time", Self::Time),
        ("pointer", Self::Pointer),
        ("last_pointer", Self::LastPointer),
        ("buttons", Self::Buttons),
        ("last_buttons", Self::LastButtons),
        ("sample_index", Self::SampleIndex),
        ("screen_size", Self::ScreenSize),
        ("camera_center", Self::CameraCenter),
        ("camera_extent", Self::CameraExtent),
        ("software_adapter", Self::SoftwareAdapter),
    ];

    /// With `round`, which loops supply.
    pub fn names() -> impl Iterator<Item = String> {
        Self::ALL.iter().map(|(name, _)| *name).chain(["round"]).map(String::from)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, builtin)| *builtin)
    }

    /// Whether it depends on the window, which a repeatable run must not.
    pub fn is_display(self) -> bool {
        matches!(self, Self::ScreenSize | Self::CameraCenter | Self::CameraExtent)
    }

    /// Whether `ui.camera` changes its value.
    pub fn follows_camera(self) -> bool {
        matches!(self, Self::Pointer | Self::LastPointer | Self::CameraCenter | Self::CameraExtent)
    }

    /// The types that a shader may declare for it, the usual one first.
    pub fn shader_types(self) -> Vec<Layout> {
        match self {
            Self::Time => vec![Layout::Scalar(Scalar::F32)],
            Self::ScreenSize => vec![Layout::Vector(Scalar::F32, 2), Layout::Vector(Scalar::U32, 2)],
            Self::Pointer | Self::LastPointer | Self::CameraCenter | Self::CameraExtent => {
                vec![Layout::Vector(Scalar::F32, 2)]
            }
            _ => vec![Layout::Scalar(Scalar::U32)],
        }
    }
}

/// The pointer's latest two samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Input {
    pub pointer: [f32; 2],
    pub last_pointer: [f32; 2],
    pub buttons: u32,
    pub last_buttons: u32,
    pub sample_index: u32,
}

/// What the screen shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenView {
    pub screen: [u32; 2],
    pub center: [f64; 2],
    pub extent: [f64; 2],
}

impl Default for ScreenView {
    fn default() -> Self {
        Self { screen: [1280, 720], center: [0.5; 2], extent: [1.0; 2] }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Env {
    /// Each uniform's lanes.
    pub uniforms: IdVec<UniformId, Vec<f64>>,
    /// By resource.
    pub shapes: IdVec<ResourceId, Shape>,
    pub tick: u64,
    pub seed: u32,
    pub rate: f64,
    /// The round of each loop that is running, outermost first.
    pub rounds: Vec<u32>,
    pub input: Input,
    pub screen_view: ScreenView,
    pub software: bool,
}

impl Env {
    pub(super) fn builtin(&self, builtin: Builtin, lane: usize) -> f64 {
        match builtin {
            Builtin::Tick => f64::from(self.tick as u32),
            Builtin::Seed => self.seed.into(),
            Builtin::Time => self.tick as f64 / self.rate,
            Builtin::Pointer => self.input.pointer[lane].into(),
            Builtin::LastPointer => self.input.last_pointer[lane].into(),
            Builtin::Buttons => self.input.buttons.into(),
            Builtin::LastButtons => self.input.last_buttons.into(),
            Builtin::SampleIndex => self.input.sample_index.into(),
            Builtin::ScreenSize => self.screen_view.screen[lane].into(),
            Builtin::CameraCenter => self.screen_view.center[lane],
            Builtin::CameraExtent => self.screen_view.extent[lane],
            Builtin::SoftwareAdapter => self.software.into(),
        }
    }
}
