//! The values that expressions are worked out against.

use super::resource::Shape;
use crate::ids::IdVec;
use crate::layout::{Layout, Scalar};
use crate::model::{KeyState, OrbitView, ResourceId, UniformId};
use crate::syntax::orbit::CameraPlace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    TimeStep,
    DragPointer,
    DragStart,
    Drags,
    Wheel,
    Keys,
    CameraPosition,
    ViewMatrix,
    ProjectionMatrix,
    ViewProjection,
    InverseViewProjection,
}

impl Builtin {
    /// A name of the pipeline's that is one of these hides it, or is hidden, and gets a warning.
    const RESERVED: [(&str, Self); 12] = [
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

    /// These give way to anything of the pipeline's that has their name.
    const YIELDING: [(&str, Self); 11] = [
        ("time_step", Self::TimeStep),
        ("drag_pointer", Self::DragPointer),
        ("drag_start", Self::DragStart),
        ("drags", Self::Drags),
        ("wheel", Self::Wheel),
        ("keys", Self::Keys),
        ("camera_position", Self::CameraPosition),
        ("view_matrix", Self::ViewMatrix),
        ("projection_matrix", Self::ProjectionMatrix),
        ("view_projection", Self::ViewProjection),
        ("inverse_view_projection", Self::InverseViewProjection),
    ];

    /// With `round`, which loops supply.
    pub fn names() -> impl Iterator<Item = String> {
        Self::RESERVED.iter().chain(&Self::YIELDING).map(|(name, _)| *name).chain(["round"]).map(String::from)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::RESERVED.iter().chain(&Self::YIELDING).find(|(known, _)| *known == name).map(|(_, builtin)| *builtin)
    }

    /// Whether it is that of a builtin which does not give way.
    pub fn is_reserved(name: &str) -> bool {
        name == "round" || Self::RESERVED.iter().any(|(known, _)| *known == name)
    }

    /// Whether it depends on the window, which a repeatable run must not.
    pub fn is_display(self) -> bool {
        matches!(self, Self::ScreenSize | Self::CameraCenter | Self::CameraExtent) || self.follows_orbit()
    }

    /// Whether `ui.camera` changes its value.
    pub fn follows_camera(self) -> bool {
        let is_pointer = matches!(self, Self::Pointer | Self::LastPointer | Self::DragPointer | Self::DragStart);
        is_pointer || matches!(self, Self::CameraCenter | Self::CameraExtent)
    }

    /// Whether `ui.orbit` does.
    pub fn follows_orbit(self) -> bool {
        self == Self::CameraPosition || self.is_matrix()
    }

    pub fn follows_buttons(self) -> bool {
        matches!(self, Self::Buttons | Self::DragPointer | Self::DragStart | Self::Drags)
    }

    fn is_matrix(self) -> bool {
        matches!(self, Self::ViewMatrix | Self::ProjectionMatrix | Self::ViewProjection | Self::InverseViewProjection)
    }

    /// How many numbers it has.
    pub fn width(self) -> usize {
        self.shader_types()[0].size(0) / 4
    }

    /// The types that a shader may declare for it, the usual one first.
    pub fn shader_types(self) -> Vec<Layout> {
        let rows =
            |scalar, len| Layout::Array { item: Box::new(Layout::Vector(scalar, 4)), len: Some(len), stride: 16 };
        match self {
            Self::Time | Self::TimeStep | Self::Wheel => vec![Layout::Scalar(Scalar::F32)],
            Self::Keys => vec![rows(Scalar::U32, 2)],
            Self::CameraPosition => vec![Layout::Vector(Scalar::F32, 3)],
            _ if self.is_matrix() => vec![rows(Scalar::F32, 4)],
            Self::ScreenSize => vec![Layout::Vector(Scalar::F32, 2), Layout::Vector(Scalar::U32, 2)],
            _ if self.follows_camera() => vec![Layout::Vector(Scalar::F32, 2)],
            _ => vec![Layout::Scalar(Scalar::U32)],
        }
    }
}

/// The pointer's latest two samples, and what earlier inputs have left. Snapshots hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Input {
    pub pointer: [f32; 2],
    pub last_pointer: [f32; 2],
    pub buttons: u32,
    pub last_buttons: u32,
    pub sample_index: u32,
    #[serde(default)]
    pub drag: Drag,
    #[serde(default)]
    pub wheel: f32,
    #[serde(default)]
    pub keys: KeyState,
    #[serde(default, skip_serializing_if = "CameraPlace::is_empty")]
    pub camera: CameraPlace,
}

/// The latest time for which a button was held down.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Drag {
    pub start: [f32; 2],
    pub pointer: [f32; 2],
    /// How many have begun.
    pub count: u32,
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
    pub orbit_view: OrbitView,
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
            Builtin::TimeStep => 1.0 / self.rate,
            Builtin::DragPointer => self.input.drag.pointer[lane].into(),
            Builtin::DragStart => self.input.drag.start[lane].into(),
            Builtin::Drags => self.input.drag.count.into(),
            Builtin::Wheel => self.input.wheel.into(),
            Builtin::Keys => self.input.keys.0[lane].into(),
            Builtin::CameraPosition => self.orbit_view.position[lane],
            Builtin::ViewMatrix => self.orbit_view.view.to_cols_array()[lane],
            Builtin::ProjectionMatrix => self.orbit_view.projection.to_cols_array()[lane],
            Builtin::ViewProjection => self.orbit_view.view_projection.to_cols_array()[lane],
            Builtin::InverseViewProjection => self.orbit_view.inverse_view_projection.to_cols_array()[lane],
        }
    }
}
