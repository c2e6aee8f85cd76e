//! `passgraph lsp`, over its streams and through Neovim.

mod client;
mod completion;
mod diagnostics;
mod navigation;
mod neovim;
mod protocol;

use client::{Client, position};
use serde_json::Value;

use crate::inline::Project;

const MAIN: &str = "pipelines/dish.ron";
const INCLUDED: &str = "pipelines/parts/tally.ron";
const SHORT: &str = "shaders/dish.wgsl";
const PLAIN: &str = "shaders/plain.wgsl";
const IMPORTED: &str = "shaders/common/motes.wgsl";
const ROWS: &str = "rows/kinds.ron";

const FILES: [(&str, &str); 6] = [
    (
        MAIN,
        r#"Pipeline(
    version: 1,
    uniforms: {
        "feed": F32(default: 0.25, range: (0, 1), doc: "How fast it is fed"),
        "side": U32(default: 32),
        "view": Choice(options: [Side, Top]),
        "brush": Row(table: "kinds", default: "sand"),
        "area": Computed("side * side"),
    },
    presets: {"small": {"side": 8, "view": Top}},
    consts: ["../shaders/common/motes.wgsl"],
    bit_fields: {"cell": {"state": Choice(options: [Fuel, Ash]), "age": U32(bits: 6, doc: "Ticks since it caught")}},
    tables: {"kinds": Table(files: ["../rows/"], fields: {
        "weight": F32(default: 1, doc: "Heavier sinks"),
        "phase": Choice(options: [Powder, Liquid], default: Powder),
        "meets": Rules(fields: {"becomes": Row(default: This)}),
    })},
    textures: {
        // Where it grows.
        "dish": Texture(format: Rg32Float, size: ("side", "side"), edges: Wrap),
    },
    buffers: {
        "motes": Buffer(count: "MOTES", readback: true),
        "cells": Buffer(count: "area", of: "u32", bit_fields: "cell"),
    },
    tick: [
        Map(name: "grow", shader: "../shaders/dish.wgsl", over: "dish", set: {"params.boost": 2.0}),
        Map(name: "older", shader: "../shaders/dish.wgsl", over: "cells", bind: {"old": "cells"}, when: "view == 'Side'"),
        Compute(name: "drift", shader: "../shaders/plain.wgsl", entry: "advance", over: "motes", bind: {"all": "motes"}),
        Include(name: "tally", file: "parts/tally.ron", bind: {"counted": "cells"}),
    ],
    checks: {"alive": "motes[0].mass >= 0"},
)
"#,
    ),
    (INCLUDED, r#"Pipeline(version: 1, tick: [Clear(name: "wipe", resource: "counted", when: "tick == 9")])"#),
    (
        SHORT,
        r#"#import "passgraph/pipeline.wgsl"
#import "passgraph/color.wgsl"

fn grow(p: vec2i) -> vec2f {
    let here = dish_at(p);
    return here + params.feed * params.boost * heat_map(here.x).xy;
}

fn older(i: i32) -> u32 { return cell_with_age(old_at(i), cell_age(old_at(i)) + 1); }
"#,
    ),
    (
        PLAIN,
        r#"#import "common/motes.wgsl"

struct Settings { feed: f32, brush: u32 }
struct Kind { weight: f32, phase: u32 }
@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> all: array<Mote>;
@group(0) @binding(2) var<storage> kinds: array<Kind>;

@compute @workgroup_size(4)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= MOTES { return; }
    let mote = heavier(all[id.x]);
    all[id.x].mass = mote.mass * settings.feed * kinds[settings.brush].weight + f32(kinds[0].phase);
}
"#,
    ),
    (
        IMPORTED,
        "const MOTES = 64u;

struct Mote {
    place: vec2f,
    mass: f32,  // In grams.
}

// Adds a gram.
fn heavier(mote: Mote) -> Mote { return Mote(mote.place, mote.mass + 1); }
",
    ),
    (
        ROWS,
        r#"[
    (name: "sand", weight: 2, doc: "It piles up"),
    (name: "water", like: "sand", phase: Liquid),
]
"#,
    ),
];

/// A small pipeline that has one of everything, in `folder` of a new project.
fn dish_in(folder: &str) -> Project {
    let project = Project::new("", "");
    // The search for pipelines ends at a repository's top, and so stays out of the other tests' folders.
    project.write(".git", "");
    for (file, text) in FILES {
        project.write(&format!("{folder}{file}"), text);
    }
    project
}

/// A server with some of that pipeline's files open.
fn opened(files: &[&str]) -> (Project, Client) {
    let project = dish_in("");
    let mut client = Client::start(&project.path(""));
    for file in files {
        client.open(file);
        assert_eq!(client.latest_diagnostics(file), Vec::<Value>::new());
    }
    (project, client)
}

/// Checks that a location starts at the [`position`] of `marked`.
#[track_caller]
fn assert_at(client: &Client, location: &Value, file: &str, marked: &str) {
    assert_eq!(location["uri"], client.uri(file), "{marked}: {location}");
    assert_eq!(location["range"]["start"], position(&client.text(file), marked), "{marked}");
}
