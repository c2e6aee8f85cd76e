//! Scripts: inputs by tick, as `--record` writes them and as people do.

use std::fmt::{self, Display};

use indexmap::IndexMap;

use super::node::{Name, Node, Spanned};
use super::orbit::CameraPlace;
use super::pipeline::{VERSION, check_version};
use super::read::{Entries, Fields, Read, keywords, kind_of};
use super::value::Value;
use crate::diagnostic::Problems;
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// The tick of the snapshot that a recording began at; 0 if it began with the run.
    pub from: u64,
    /// The number of ticks run when the script is over.
    pub ticks: Option<u64>,
    pub seed: Option<u32>,
    pub preset: Option<String>,
    pub set: IndexMap<String, Value>,
    /// Each table's row names, by id.
    pub rows: IndexMap<String, Vec<String>>,
    /// In the order of their ticks.
    pub events: Vec<Timed>,
}

#[derive(Clone, Debug)]
pub struct Timed {
    /// It happens once this many ticks have run.
    pub tick: u64,
    pub event: Event,
    pub span: Option<Span>,
}

/// Snapshots hold some of these, so the names of the variants and fields are part of their format.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Event {
    Pointer { at: [f32; 2], buttons: u32 },
    Key { key: String, down: bool },
    Set(IndexMap<String, Value>),
    Enable { pass: String, on: bool },
    Wheel { steps: f32 },
    Camera(CameraPlace),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Button {
    Left = 1,
    Right = 2,
}
keywords!(Button, "button": Left Right);

impl Read for u64 {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let value = f64::read(node, problems)?;
        if value as u64 as f64 == value {
            Some(value as u64)
        } else {
            node.expected("a whole number of ticks", problems)
        }
    }
}

fn by_name<T: Clone>(entries: Entries<T>) -> IndexMap<String, T> {
    entries.good().map(|(name, value)| (name.value.clone(), value.clone())).collect()
}

impl Read for Script {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        check_version(node, problems)?;
        let mut it = Fields::named(
            node,
            "Script",
            &["version", "from", "ticks", "seed", "preset", "set", "rows", "events"],
            problems,
        )?;
        it.required::<u32>("version");
        let mut events: Vec<_> = it.or_default::<Vec<Gesture>>("events").into_iter().flat_map(|it| it.0).collect();
        events.sort_by_key(|event| event.tick);
        let ticks = it.optional("ticks");
        let seed = it.optional("seed");
        let preset = it.optional("preset");
        Some(Self {
            from: it.or_default("from"),
            ticks,
            seed,
            preset,
            set: by_name(it.or_default("set")),
            rows: by_name(it.or_default("rows")),
            events,
        })
    }
}

/// One entry of `events`, which may stand for several.
struct Gesture(Vec<Timed>);

impl Read for Gesture {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let kind = kind_of(node, "event", &["Pointer", "Stroke", "Key", "Set", "Enable", "Wheel", "Camera"], problems)?;
        let known: &[_] = match kind {
            "Pointer" => &["tick", "at", "buttons"],
            "Stroke" => &["tick", "points", "buttons"],
            "Key" => &["tick", "key", "down"],
            "Set" => &["tick", "values"],
            "Wheel" => &["tick", "steps"],
            "Camera" => &["tick", "yaw", "pitch", "distance", "target"],
            _ => &["tick", "pass", "on"],
        };
        let mut it = Fields::new(node, kind, known, problems)?;
        let tick = it.required("tick");
        let buttons =
            it.optional::<Vec<Button>>("buttons").map(|all| all.iter().fold(0, |bits, &one| bits | one as u32));
        let pointer = |at: &[f64; 2], buttons| Event::Pointer { at: at.map(|it| it as f32), buttons };
        let events = match kind {
            "Pointer" => vec![pointer(&it.required("at")?, buttons.unwrap_or(0))],
            "Stroke" => {
                let Spanned::<Vec<[f64; 2]>> { value: points, span } = it.required("points")?;
                let (Some(first), Some(last)) = (points.first(), points.last()) else {
                    return it.problems.error(span, "a stroke needs at least one point").none();
                };
                let pressed = points.iter().map(|point| pointer(point, buttons.unwrap_or(Button::Left as u32)));
                [pointer(first, 0)].into_iter().chain(pressed).chain([pointer(last, 0)]).collect()
            }
            "Key" => {
                let (key, down): (Name, _) = (it.required("key")?, it.optional("down"));
                let moves = down.map_or(vec![true, false], |down| vec![down]);
                moves.into_iter().map(|down| Event::Key { key: key.value.clone(), down }).collect()
            }
            "Set" => vec![Event::Set(by_name(it.required("values")?))],
            "Wheel" => vec![Event::Wheel { steps: it.required("steps")? }],
            "Camera" => vec![Event::Camera(CameraPlace::read(&mut it)?)],
            _ => vec![Event::Enable { pass: it.required("pass")?, on: it.required("on")? }],
        };
        let tick = tick?;
        it.finish(Self(events.into_iter().map(|event| Timed { tick, event, span: Some(node.span) }).collect()))
    }
}

/// `{"name": value, …}`.
pub fn map<'a, V: Display>(entries: impl IntoIterator<Item = (&'a String, V)>) -> String {
    let entries: Vec<_> =
        entries.into_iter().map(|(name, value)| format!("{}: {value}", Value::from(&**name))).collect();
    format!("{{{}}}", entries.join(", "))
}

impl Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |text: &String| Value::from(&**text);
        writeln!(f, "Script(\n    version: {VERSION},")?;
        (self.from > 0).then(|| writeln!(f, "    from: {},", self.from)).transpose()?;
        if let Some(ticks) = &self.ticks {
            writeln!(f, "    ticks: {ticks},")?;
        }
        if let Some(seed) = &self.seed {
            writeln!(f, "    seed: {seed},")?;
        }
        if let Some(preset) = &self.preset {
            writeln!(f, "    preset: {},", text(preset))?;
        }
        let rows = self.rows.iter().map(|(table, rows)| (table, Value::List(rows.iter().map(text).collect())));
        writeln!(f, "    set: {},\n    rows: {},\n    events: [", map(&self.set), map(rows))?;
        for Timed { tick, event, .. } in &self.events {
            write!(f, "        ")?;
            match event {
                Event::Pointer { at: [x, y], buttons } => {
                    let down: Vec<_> =
                        [Button::Left, Button::Right].into_iter().filter(|&it| buttons & it as u32 != 0).collect();
                    writeln!(f, "Pointer(tick: {tick}, at: ({x}, {y}), buttons: {down:?}),")
                }
                Event::Key { key, down } => writeln!(f, "Key(tick: {tick}, key: {}, down: {down}),", text(key)),
                Event::Set(values) => writeln!(f, "Set(tick: {tick}, values: {}),", map(values)),
                Event::Wheel { steps } => writeln!(f, "Wheel(tick: {tick}, steps: {steps}),"),
                Event::Camera(place) => writeln!(f, "Camera(tick: {tick}{place}),"),
                Event::Enable { pass, on } => writeln!(f, "Enable(tick: {tick}, pass: {}, on: {on}),", text(pass)),
            }?;
        }
        writeln!(f, "    ],\n)")
    }
}
