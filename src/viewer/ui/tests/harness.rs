//! The whole workbench on one thread and with no window, as a browser would run it. Widgets are found by their text.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use egui::{
    Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, TouchDeviceId, TouchId, TouchPhase, vec2,
};
use tempfile::TempDir;

use crate::runtime::block_on;
use crate::viewer::page::InlineHost;
use crate::viewer::protocol::{Request, RunStatus, SharedStatus};
use crate::viewer::session::{Limits, NoOutputs, Session};
use crate::viewer::ui::{Interface, new_context};
use crate::workspace::Workspace;
use crate::{Disk, Gpu, Launch, Loader, Pipeline, Result, Script, Value};

pub const SIZE: [f32; 2] = [1280.0, 720.0];

pub const PIPELINE: &str = r##"Pipeline(
    version: 1,
    title: "Sandbox",
    uniforms: {
        "tool": Choice(options: [Paint, Idle]),
        "brush": Row(table: "kinds", default: "sand"),
        "radius": U32(default: 0, range: (0, 8)),
        "start": U32(reset: true),
    },
    tables: {"kinds": Table(files: ["kinds.ron"], fields: {
        "color": Color(default: "#888"),
        "weight": F32(default: 1, range: (0, 10)),
        "rules": Rules(fields: {"chance": F32(default: 1, range: (0, 1))}),
    })},
    bit_fields: {"cell": {"kind": Row(table: "kinds")}},
    buffers: {
        "cells": Buffer(count: (16, 16), bit_fields: "cell"),
        "totals": Buffer(readback: true),
        "cursor": Buffer(readback: true),
    },
    defaults: (shader: "sand.wgsl", bind: {"rules": "kinds.rules"}),
    tick: [
        // Counts the ticks.
        Compute(name: "first", threads: 1),
        Compute(name: "second", threads: 1),
    ],
    input: [Compute(name: "paint", over: "cells", when: "buttons == 1 && tool == 'Paint'")],
    frame: [Compute(name: "look", threads: 1)],
    ui: (
        camera: (world: (16, 16), fit: Stretch),
        brush: (radius: "radius", row: "brush", on_pick: {"tool": Paint}, grid: "cells.kind"),
        overlay: ["Painted {cursor.painted}, weighing {cursor.weight}, and {totals.x} ticks"],
        plots: ["totals.x"],
    ),
)
"##;

pub const KINDS: &str = r##"[
    (name: "air"),
    // It is heavy.
    (name: "sand", color: "#ec8", weight: 2),
    (name: "water", color: "#38d"),
]
"##;

pub const SHADER: &str = "\
struct Params { pointer: vec2f, last_pointer: vec2f, brush: u32, radius: u32, start: u32 }
struct Kind { weight: f32 }
struct Rule { chance: f32 }
struct Cursor { kind: u32, painted: u32, weight: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: vec2u;
@group(0) @binding(3) var<storage, read_write> cursor: Cursor;
@group(0) @binding(4) var<storage> kinds: array<Kind>;
@group(0) @binding(5) var<storage> rules: array<Rule>;
@compute @workgroup_size(1) fn first() { totals.x += 1u; }
@compute @workgroup_size(1) fn second() { totals.y = totals.x + params.start + u32(rules[0].chance); }
@compute @workgroup_size(8, 8) fn paint(@builtin(global_invocation_id) id: vec3u) {
    let start = floor(params.last_pointer);
    let stroke = floor(params.pointer) - start;
    let along = saturate(dot(vec2f(id.xy) - start, stroke) / max(dot(stroke, stroke), 1.0));
    if distance(vec2f(id.xy), start + along * stroke) < f32(params.radius) + 0.5 { cells[id.y * 16u + id.x] = params.brush; }
}
@compute @workgroup_size(1) fn look() {
    let at = min(vec2u(params.pointer), vec2u(15u));
    cursor = Cursor(cells[at.y * 16u + at.x], 0u, 0.0);
    for (var i = 0; i < 256; i++) {
        if cells[i] != 0u { cursor.painted++; cursor.weight += kinds[cells[i]].weight; }
    }
}
";

/// A piece of text on the screen.
struct Text {
    text: String,
    rect: Rect,
    clip: Rect,
}

pub struct Workbench {
    folder: TempDir,
    pub interface: Interface,
    session: Session<InlineHost, NoOutputs>,
    requests: Receiver<Request>,
    pub status: SharedStatus,
    context: egui::Context,
    screen: Rect,
    time: f64,
    texts: Vec<Text>,
}

impl Workbench {
    /// The sandbox above, paused before its first tick.
    pub fn new(size: [f32; 2]) -> Self {
        Self::with_files(size, &[])
    }

    /// With `files` beside the sandbox's, or in their place.
    pub fn with_files(size: [f32; 2], files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in [("p.ron", PIPELINE), ("kinds.ron", KINDS), ("sand.wgsl", SHADER)].iter().chain(files) {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let loader = Pipeline::file(folder.path().join("p.ron"));
        Self::open(size, folder, loader)
    }

    /// Another pipeline, paused before its first tick.
    pub fn of(loader: Loader) -> Self {
        Self::open(SIZE, TempDir::new().unwrap(), loader)
    }

    fn open(size: [f32; 2], folder: TempDir, loader: Loader) -> Self {
        let workspace = Workspace::new(Arc::new(Disk), loader);
        let launch = Launch::new(workspace.loader().clone()).record();
        let status = SharedStatus::new(|message| println!("{message}"), || {});
        let (sender, requests) = mpsc::channel();
        let interface = Interface::new(workspace, status.clone(), sender, Some(folder.path().join("recent.json")));
        let mut session =
            Session::new(InlineHost::new(|_, _| {}), None, status.clone(), Gpu::new().unwrap(), Limits::default());
        block_on(session.handle(Request::TogglePause)).unwrap();
        block_on(session.open(launch)).unwrap();
        let screen = Rect::from_min_size(Pos2::ZERO, size.into());
        let context = new_context();
        let mut workbench =
            Self { folder, interface, session, requests, status, context, screen, time: 0.0, texts: Vec::new() };
        workbench.settle();
        workbench
    }

    fn frame(&mut self, events: Vec<Event>) {
        // Long enough for any animation to end, and for two clicks not to be a double one.
        self.time += 0.25;
        let input = RawInput { screen_rect: Some(self.screen), time: Some(self.time), events, ..RawInput::default() };
        let mut output = self.context.run_ui(input, |ui| self.interface.show(ui));
        output.textures_delta.clear();
        self.texts.clear();
        for clipped in output.shapes {
            collect_texts(&clipped.shape, clipped.clip_rect, &mut self.texts);
        }
        if let Err(error) = block_on(self.run_session()) {
            block_on(self.session.recover(&error, None)).unwrap();
        }
    }

    async fn run_session(&mut self) -> Result<()> {
        for request in self.requests.try_iter() {
            self.session.handle(request).await?;
        }
        self.session.maintain().await?;
        self.session.advance().await?;
        Ok(())
    }

    pub fn settle(&mut self) {
        for _ in 0..4 {
            self.frame(Vec::new());
        }
    }

    /// Runs frames until some text on the screen holds `part`.
    #[track_caller]
    pub fn wait_for(&mut self, part: &str) {
        for _ in 0..5000 {
            if self.shows(part) {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
            self.frame(Vec::new());
        }
        panic!("`{part}` is not among {:#?}", self.texts.iter().map(|text| &text.text).collect::<Vec<_>>());
    }

    pub fn shows(&self, part: &str) -> bool {
        self.texts.iter().any(|text| text.text.contains(part))
    }

    /// Where the topmost text that is exactly `label` is, or else the first that starts so.
    #[track_caller]
    pub fn find(&mut self, label: &str) -> Rect {
        self.wait_for(label);
        let exact = self.texts.iter().rfind(|text| text.text == label);
        exact.or(self.texts.iter().find(|text| text.text.starts_with(label))).unwrap().rect
    }

    /// The text that is cut off at a side of the window or of its panel.
    pub fn clipped_texts(&self) -> Vec<&str> {
        let is_cut = |text: &&Text| {
            let room = text.clip.intersect(self.screen).expand(1.0);
            room.y_range().contains(text.rect.center().y)
                && (text.rect.left() < room.left() || text.rect.right() > room.right())
        };
        self.texts.iter().filter(is_cut).map(|text| &*text.text).collect()
    }

    pub fn overlaps(&mut self, a: &str, b: &str) -> bool {
        self.find(a).intersects(self.find(b))
    }

    pub fn hover(&mut self, point: Pos2) {
        self.frame(vec![Event::PointerMoved(point)]);
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let mut events = vec![Event::PointerMoved(from), button(from, true)];
        if from != to {
            events.extend([Event::PointerMoved(from.lerp(to, 0.5)), Event::PointerMoved(to)]);
        }
        for event in events.into_iter().chain([button(to, false)]) {
            self.frame(vec![event]);
        }
        self.settle();
    }

    /// One frame in which a finger does something, as a browser tells it. Finger 0 is also the pointer.
    pub fn touch(&mut self, finger: u64, phase: TouchPhase, pos: Pos2) {
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        let mut events = match (finger, phase) {
            (0, TouchPhase::Start) => vec![button(true)],
            (0, TouchPhase::Move) => vec![Event::PointerMoved(pos)],
            (0, TouchPhase::End) => vec![button(false), Event::PointerGone],
            _ => Vec::new(),
        };
        events.push(Event::Touch { device_id: TouchDeviceId(0), id: TouchId(finger), phase, pos, force: None });
        self.frame(events);
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        let point = self.find(label).left_center() + vec2(3.0, 0.0);
        self.drag(point, point);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.frame(vec![event(true), event(false)]);
        self.settle();
    }

    pub fn command(&mut self, key: Key) {
        self.press(Modifiers::COMMAND, key);
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn type_text(&mut self, text: &str) {
        self.frame(vec![Event::Text(text.into())]);
        self.settle();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn on_disk(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A file's text, with any unsaved edits.
    pub fn text_of(&mut self, name: &str) -> String {
        let workspace = &mut self.interface.state.workspace;
        workspace.open(&workspace.beside_main(name)).unwrap().text().into()
    }

    pub fn read(&mut self, resource: &str) -> Vec<u32> {
        self.session.driver().simulation().read(resource).unwrap()
    }

    /// A resource after the recording has been written out, and played in a new run.
    pub fn replay(&mut self, resource: &str) -> Vec<u32> {
        let script = Script::parse(&self.session.driver().recording().unwrap().to_string()).unwrap();
        let gpu = self.status.lock().device.clone().unwrap().gpu;
        let mut driver = Launch::new(Pipeline::file(self.path("p.ron"))).script(script).start(&gpu).unwrap();
        driver.step(self.run().ticks as u32).unwrap();
        driver.simulation().read(resource).unwrap()
    }

    pub fn run(&self) -> RunStatus {
        self.status.lock().run.clone().unwrap()
    }

    pub fn value(&self, uniform: &str) -> Value {
        let run = self.run();
        let index = run.pipeline.model().uniforms.iter().position(|other| other.name == uniform).unwrap();
        run.values.into_iter().nth(index).unwrap()
    }

    /// The middle of one of the sandbox's cells, while only the controls are open.
    pub fn cell(&self, x: u8, y: u8) -> Pos2 {
        self.in_picture((f32::from(x) + 0.5) / 16.0, (f32::from(y) + 0.5) / 16.0)
    }

    /// A point of the picture, from (0, 0) to (1, 1), while only the controls are open.
    pub fn in_picture(&self, x: f32, y: f32) -> Pos2 {
        let size = egui::Vec2::from(self.interface.state.view.screen.map(|side| side as f32));
        self.screen.max - size + vec2(x, y) * size
    }
}

fn collect_texts(shape: &Shape, clip: Rect, texts: &mut Vec<Text>) {
    match shape {
        Shape::Text(text) if !text.galley.is_empty() => {
            texts.push(Text { text: text.galley.text().into(), rect: text.visual_bounding_rect(), clip });
        }
        Shape::Vec(shapes) => {
            for shape in shapes {
                collect_texts(shape, clip, texts);
            }
        }
        _ => {}
    }
}
