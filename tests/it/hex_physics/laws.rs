//! Types, spells and tuning as typed data. The CPU model reads them, and the GPU gets them as table rows and uniforms.

use std::fmt::Write;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub rest_distance: f32,
    pub repulsion: f32,
    pub attraction: f32,
    pub adhesion: f32,
    pub viscosity: f32,
    pub damping: f32,
    pub max_rounds: u32,
}

impl Tuning {
    pub const LIVELY: Self = Self {
        rest_distance: 1.125,
        repulsion: 1.0,
        attraction: 1.0,
        adhesion: 0.5,
        viscosity: 0.03125,
        damping: 1.0,
        max_rounds: 8,
    };
    /// Objects coast, so that a test's geometry is what the merge sees.
    pub const FORCELESS: Self = Self { repulsion: 0.0, attraction: 0.0, viscosity: 0.0, damping: 0.0, ..Self::LIVELY };
}

/// What a neighbour of type `with` does: adds heat, and perhaps changes the type.
#[derive(Clone, Copy)]
pub struct Touch {
    pub with: &'static str,
    pub heat: i64,
    pub becomes: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub layer: u32,
    pub stiffness: f64,
    pub cohesion: f64,
    pub drag: f64,
    pub is_metal: bool,
    /// The other type, and the result.
    pub merges: &'static [(&'static str, &'static str)],
    pub touches: &'static [Touch],
    pub timer_rate: i64,
    /// The limit, and the result.
    pub timer: Option<(u32, &'static str)>,
}

const PLAIN: Kind = Kind {
    name: "plain",
    layer: 0,
    stiffness: 0.75,
    cohesion: 0.25,
    drag: 0.001953125,
    is_metal: false,
    merges: &[],
    touches: &[],
    timer_rate: 0,
    timer: None,
};

/// Between them they use every kind of reaction, in every layer, and from each layer to the next.
pub const KINDS: [Kind; 9] = [
    PLAIN,
    Kind { name: "red", stiffness: 1.0, cohesion: 1.0, is_metal: true, merges: &[("blue", "purple")], ..PLAIN },
    Kind { name: "blue", stiffness: 0.5, drag: 0.0, ..PLAIN },
    Kind { name: "purple", cohesion: 0.0, drag: 0.0625, merges: &[("plain", "blue"), ("red", "plain")], ..PLAIN },
    Kind {
        name: "fuel",
        layer: 1,
        touches: &[Touch { with: "burning", heat: 4, becomes: None }, Touch { with: "damp", heat: -3, becomes: None }],
        timer_rate: -1,
        timer: Some((30, "burning")),
        ..PLAIN
    },
    Kind {
        name: "burning",
        layer: 1,
        touches: &[Touch { with: "damp", heat: 0, becomes: Some("fuel") }],
        timer_rate: 1,
        timer: Some((50, "fume")),
        ..PLAIN
    },
    Kind { name: "damp", layer: 1, is_metal: true, merges: &[("burning", "fume")], ..PLAIN },
    Kind { name: "fume", layer: 2, cohesion: 0.0, timer_rate: 1, timer: Some((90, "plain")), ..PLAIN },
    Kind { name: "gas", layer: 2, stiffness: 1.0, ..PLAIN },
];

pub fn types_file() -> String {
    let mut text = String::from("[\n");
    for kind in KINDS {
        let Kind { name, stiffness, cohesion, drag, timer_rate, .. } = kind;
        let layer = ["Ground", "Object", "Air"][kind.layer as usize];
        let tags = if kind.is_metal { "metal" } else { "" };
        let (limit, expires) = kind.timer.unwrap_or((0, name));
        let merges: Vec<_> =
            kind.merges.iter().map(|(with, to)| format!("(with: {with:?}, becomes: {to:?})")).collect();
        let touch =
            |t: &Touch| format!("(with: {:?}, heat: {}, becomes: {:?})", t.with, t.heat, t.becomes.unwrap_or(name));
        let touches: Vec<_> = kind.touches.iter().map(touch).collect();
        writeln!(
            text,
            "(name: {name:?}, layer: {layer}, color: \"#fff\", stiffness: {stiffness}, cohesion: {cohesion}, \
             drag: {drag}, tags: [{tags}], merges: [{}], touches: [{}], timer_rate: {timer_rate}, \
             timer_limit: {limit}, timer_becomes: {expires:?}),",
            merges.join(", "),
            touches.join(", "),
        )
        .unwrap();
    }
    text + "]"
}

#[derive(Clone, Copy)]
pub enum Shape {
    Circle,
    Rectangle { breadth: f64 },
    Cone { angle: f64 },
}

/// Forward, outward and swirl.
pub type Flow = [f64; 3];

#[derive(Clone, Copy)]
pub enum Effect {
    Force(Flow),
    Velocity(Flow),
    Change(&'static str),
}

#[derive(Clone, Copy)]
pub struct Spell {
    pub name: &'static str,
    pub shape: Shape,
    pub reach: f64,
    pub delay: u32,
    pub duration: u32,
    pub effect: Effect,
    pub only_metal: bool,
    pub only_ground: bool,
}

const STEP: f64 = 1.0 / 256.0;

const SHOVE: Spell = Spell {
    name: "shove",
    shape: Shape::Circle,
    reach: 5.0,
    delay: 0,
    duration: 1,
    effect: Effect::Force([8.0 * STEP, 0.0, 0.0]),
    only_metal: false,
    only_ground: false,
};

pub const SPELLS: [Spell; 9] = [
    SHOVE,
    Spell { name: "burst", delay: 3, duration: 4, effect: Effect::Force([0.0, 64.0 * STEP, 0.0]), ..SHOVE },
    Spell { name: "spin", reach: 9.0, duration: 40, effect: Effect::Force([0.0, -STEP, 2.0 * STEP]), ..SHOVE },
    Spell {
        name: "carry",
        duration: 10,
        effect: Effect::Velocity([16.0 * STEP, 0.0, 0.0]),
        only_ground: true,
        ..SHOVE
    },
    Spell { name: "hold", duration: 30, effect: Effect::Velocity([0.0; 3]), ..SHOVE },
    Spell { name: "dye disc", effect: Effect::Change("blue"), ..SHOVE },
    Spell { name: "dye metal", effect: Effect::Change("purple"), only_metal: true, ..SHOVE },
    Spell {
        name: "dye bar",
        shape: Shape::Rectangle { breadth: 4.0 },
        reach: 9.0,
        effect: Effect::Change("red"),
        ..SHOVE
    },
    Spell { name: "dye fan", shape: Shape::Cone { angle: 80.0 }, reach: 9.0, effect: Effect::Change("red"), ..SHOVE },
];

pub fn spells_file() -> String {
    let mut text = String::from("[\n");
    for spell in SPELLS {
        let Spell { name, reach, delay, duration, .. } = spell;
        let shape = match spell.shape {
            Shape::Circle => "Circle".into(),
            Shape::Rectangle { breadth } => format!("Rectangle, breadth: {breadth}"),
            Shape::Cone { angle } => format!("Cone, angle: {angle}"),
        };
        let flow = |[forward, outward, swirl]: Flow| format!("forward: {forward}, outward: {outward}, swirl: {swirl}");
        let effect = match spell.effect {
            Effect::Force(force) => format!("Force, {}", flow(force)),
            Effect::Velocity(velocity) => format!("Velocity, {}", flow(velocity)),
            Effect::Change(kind) => format!("Change, becomes: {kind:?}"),
        };
        let affects = if spell.only_metal { "metal" } else { "" };
        let layers = if spell.only_ground { "Ground" } else { "Ground, Object, Air" };
        writeln!(
            text,
            "(name: {name:?}, shape: {shape}, reach: {reach}, delay: {delay}, duration: {duration}, \
             effect: {effect}, affects: [{affects}], in_layers: [{layers}]),"
        )
        .unwrap();
    }
    text + "]"
}
