//! Presets, checks, and what the viewer shows.

use super::Model;
use super::env::{Env, ScreenView};
use super::expr::{External, Formula};
use super::table::TableId;
use super::variable::UniformId;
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

/// Where the user has moved the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraPose {
    /// As a share of the world's size.
    pub center: [f64; 2],
    pub zoom: f64,
}

impl Default for CameraPose {
    fn default() -> Self {
        Self { center: [0.5; 2], zoom: 1.0 }
    }
}

impl Ui {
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
