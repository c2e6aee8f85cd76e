//! Presets, checks, and what the viewer shows.

use indexmap::IndexMap;

use super::Model;
use super::env::{Env, ScreenView};
use super::expr::{External, Formula};
use super::keyboard::KeyState;
use super::orbit::{OrbitCamera, OrbitMove};
use super::resource::ResourceId;
use super::table::{Table, TableId};
use super::variable::{UniformId, ValueType};
use crate::layout::BitRange;
use crate::syntax::ui::Fit;
use crate::syntax::value::Value;

pub type Assignments = Vec<(UniformId, Value)>;

#[derive(Debug)]
pub struct Preset {
    pub name: String,
    pub values: Assignments,
}

#[derive(Debug)]
pub struct Check {
    pub name: String,
    pub test: Reading,
    pub hint: Option<String>,
}

/// An expression over uniforms and readback fields, with its text.
#[derive(Clone, Debug)]
pub struct Reading {
    pub text: String,
    pub formula: Formula,
}

#[derive(Debug, Default)]
pub struct Ui {
    pub camera: Option<Camera>,
    /// It is there if anything follows it.
    pub orbit: Option<OrbitCamera>,
    /// The uniforms that follow the width and the height of the picture.
    pub window_size: Option<[UniformId; 2]>,
    /// Whether anything reads the `keys` builtin, and `wheel`.
    pub reads_keys: bool,
    pub reads_wheel: bool,
    pub brush: Option<Brush>,
    pub overlay: Vec<Vec<Piece>>,
    pub keys: Vec<Key>,
    pub plots: Vec<Reading>,
    pub budget_ms: Option<f64>,
}

#[derive(Debug)]
pub struct Camera {
    pub world: [Formula; 2],
    pub fit: Fit,
    pub pan: bool,
    pub zoom: bool,
}

/// What the viewer must know of the `input` passes to offer its painting tools.
#[derive(Debug)]
pub struct Brush {
    /// A `U32` or an `F32` with a range, in the units of the camera's world.
    pub radius: UniformId,
    /// The `Row` that is painted with.
    pub row: Option<UniformId>,
    /// What is set along with `row`, when the user picks one.
    pub on_pick: Assignments,
    /// The farthest that a tool may move the pointer from one sample to the next.
    pub step: Option<Formula>,
    pub grid: Option<BrushGrid>,
    /// What that does, for the help.
    pub right_button: Option<String>,
}

/// A number in each element of a resource with two axes, which says what is at that place of the world.
#[derive(Clone, Copy, Debug)]
pub struct BrushGrid {
    pub resource: ResourceId,
    /// Of its word within an element, in bytes.
    pub offset: usize,
    pub bits: BitRange,
}

impl Brush {
    /// The table whose rows it paints with.
    pub fn table<'a>(&self, model: &'a Model) -> Option<&'a Table> {
        match model.uniforms[self.row?].variable.ty {
            ValueType::Row(table) => Some(&model.tables[table]),
            _ => None,
        }
    }

    /// The values that picking `row` sets, by the names of their uniforms.
    pub fn picking(&self, row: Value, model: &Model) -> IndexMap<String, Value> {
        let values = self.on_pick.iter().cloned().chain(self.row.map(|id| (id, row)));
        values.map(|(id, value)| (model.uniforms[id].name.clone(), value)).collect()
    }
}

/// Where the user has moved the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraPose {
    /// As a share of the world's size.
    pub center: [f64; 2],
    pub zoom: f64,
    pub orbit: OrbitMove,
}

impl Default for CameraPose {
    fn default() -> Self {
        Self { center: [0.5; 2], zoom: 1.0, orbit: OrbitMove::default() }
    }
}

impl Ui {
    pub fn bound_key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name.eq_ignore_ascii_case(name))
    }

    /// Whether the key is bound, or shows in the `keys` builtin.
    pub fn takes_key(&self, name: &str) -> bool {
        self.bound_key(name).is_some() || (self.reads_keys && KeyState::code(name).is_some())
    }

    pub fn world(&self, env: &Env) -> [f64; 2] {
        let side = |side: &Formula| Some(side.value(env)).filter(|len| len.is_finite() && *len > 0.0).unwrap_or(1.0);
        self.camera.as_ref().map_or([1.0; 2], |camera| camera.world.each_ref().map(side))
    }

    pub fn screen_view(&self, world: [f64; 2], screen: [u32; 2], pose: CameraPose) -> ScreenView {
        let [across, down] = [0, 1].map(|axis| world[axis] / f64::from(screen[axis]));
        let per_pixel = match self.camera.as_ref().map_or(Fit::Stretch, |camera| camera.fit) {
            Fit::Contain => [across.max(down); 2],
            Fit::Cover => [across.min(down); 2],
            Fit::Stretch => [across, down],
        };
        let center = [0, 1].map(|axis| pose.center[axis] * world[axis]);
        ScreenView { screen, center, extent: [0, 1].map(|axis| per_pixel[axis] * f64::from(screen[axis]) / pose.zoom) }
    }
}

#[derive(Debug)]
pub struct Key {
    /// One of [`key_names`].
    pub name: String,
    pub doc: String,
    pub set: Assignments,
    pub hold: Assignments,
    /// A uniform that it toggles or steps.
    pub step: Option<UniformId>,
}

pub fn key_names() -> impl Iterator<Item = String> {
    let named = "Up Down Left Right Enter Backspace Delete Shift Ctrl Alt".split(' ').map(String::from);
    ('A'..='Z').chain('0'..='9').chain("-=[];',./\\`".chars()).map(String::from).chain(named)
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    Value(Formula, Style),
}

#[derive(Clone, Copy, Debug)]
pub enum Style {
    Plain,
    Decimals(usize),
    /// With this many decimals.
    Percent(usize),
    Row(TableId),
    /// The name of this `Choice`'s option.
    Option(UniformId),
}

impl Piece {
    pub fn show(&self, env: &Env, model: &Model, external: &dyn Fn(&External) -> f64) -> String {
        let (value, style) = match self {
            Self::Text(text) => return text.clone(),
            Self::Value(formula, style) => (formula.expr.read_out(env, external), *style),
        };
        match style {
            _ if !value.is_finite() => "-".into(),
            Style::Plain if value.fract() == 0.0 => value.to_string(),
            Style::Plain => format!("{value:.3}"),
            Style::Decimals(decimals) => format!("{value:.decimals$}"),
            Style::Percent(decimals) => format!("{:.decimals$}%", value * 100.0),
            Style::Option(id) => model.uniforms[id].variable.options(Default::default())[value as usize].clone(),
            Style::Row(table) => model.tables[table]
                .rows
                .get(value as usize)
                .filter(|_| value >= 0.0)
                .map_or("-".into(), |row| row.name.clone()),
        }
    }
}
