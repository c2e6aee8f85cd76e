//! Any split of a scripted run, by saving and loading, by rewinding or by a harmless reload, equals the straight run.
//!
//! This drives the same `Launch`, `Player` and `Ring` as the command line and the window do.

use std::path::Path;

use fastrand::Rng;

use super::rewind::Ring;
use crate::runtime::{Launch, Player};
use crate::{Gpu, Pipeline, Report, Simulation, Snapshot};

const CASES: u64 = 60;
const TICKS: u64 = 30;

const PIPELINE: &str = r#"Pipeline(
    version: 1,
    defaults: (shader: "p.wgsl"),
    uniforms: {
        "gain": U32(default: 1),
        "tilt": F32(default: 0.1),
        "mode": Choice(options: [A, B, C], key: "M"),
        "size": U32(default: 4),
        "era": U32(default: 0, reset: true),
    },
    presets: {"loud": {"gain": 9}},
    buffers: {"state": Buffer(readback: true), "cells": Buffer(count: "size"), "again": Buffer()},
    init: [Compute(name: "stir", threads: 1)],
    tick: [
        Compute(name: "stir", threads: 1),
        Loop(name: "settle", max: 3, while: "again", passes: [Compute(name: "spread", threads: 1)]),
    ],
    input: [Compute(name: "touch", threads: 1)],
    checks: {"it is stirred": "state != 12345"},
    ui: (keys: {
        "Shift": Key(hold: {"gain": 100}),
        "Alt": Key(hold: {"gain": 7, "tilt": 0.7}),
        "G": Key(hold: {"size": 9}),
        "S": Key(set: {"gain": 3}),
    }),
)"#;

/// Every value and input goes into `state`, so that no difference is lost again.
const SHADER: &str = r#"#import "passgraph/hash.wgsl"
struct Params {
    gain: u32, tilt: f32, mode: u32, era: u32, tick: u32, seed: u32,
    pointer: vec2f, last_pointer: vec2f, buttons: u32, last_buttons: u32, sample_index: u32,
}
@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> state: u32;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;
@group(0) @binding(3) var<storage, read_write> again: u32;

fn mix_in(salt: u32) {
    state = hash4(state, salt, p.gain, bitcast<u32>(p.tilt));
    state = hash4(state, p.mode, p.era, p.tick + p.seed);
    state = hash4(state, p.buttons, p.last_buttons, p.sample_index);
    state = hash3(state, bitcast<u32>(p.pointer.x), bitcast<u32>(p.last_pointer.y));
}
@compute @workgroup_size(1) fn stir() { mix_in(1u); }
@compute @workgroup_size(1) fn touch() { mix_in(2u); }
@compute @workgroup_size(1) fn spread() {
    cells[state % arrayLength(&cells)] += state;
    state = hash2(state, cells[0]);
    again = state % 2u;
}"#;

fn random_event(rng: &mut Rng, tick: u64, may_reset: bool) -> String {
    let key = rng.choice(["Shift", "Alt", "G", "S", "M"]).unwrap();
    let pass = rng.choice(["stir", "settle", "touch"]).unwrap();
    match rng.u32(0..10) {
        0 | 1 => format!("Pointer(tick: {tick}, at: ({}, 0.5), buttons: [Left])", rng.u32(0..2)),
        2 => format!("Stroke(tick: {tick}, points: [({}, 0), (1, {})])", rng.f32(), rng.f32()),
        3..=5 => format!(r#"Key(tick: {tick}, key: "{key}", down: {})"#, rng.bool()),
        6 => format!(r#"Key(tick: {tick}, key: "{key}")"#),
        7 => format!(r#"Enable(tick: {tick}, pass: "{pass}", on: {})"#, rng.bool()),
        8 if may_reset => format!(r#"Set(tick: {tick}, values: {{"era": {}}})"#, rng.u32(0..3)),
        _ => format!(r#"Set(tick: {tick}, values: {{"tilt": {}, "size": {}}})"#, rng.f64(), rng.u32(2..6)),
    }
}

fn random_script(rng: &mut Rng, may_reset: bool) -> String {
    let start = rng.choice(["", r#"set: {"gain": 2, "tilt": 0.3},"#, r#"preset: "loud", seed: 5,"#]).unwrap();
    let mut events = Vec::new();
    for _ in 0..rng.u32(1..25) {
        // Events share a few ticks, so that splits often fall on one.
        let tick = 3 * rng.u64(0..=TICKS / 3);
        events.push(random_event(rng, tick, may_reset));
    }
    format!("Script(version: 1, {start} events: [{}])", events.join(",\n"))
}

struct Run {
    simulation: Simulation,
    player: Player,
}

impl Run {
    fn start(gpu: &Gpu, script: &Path, snapshot: Option<Snapshot>) -> Self {
        let loader = Pipeline::memory("p.ron", [("p.ron", PIPELINE), ("p.wgsl", SHADER)]);
        let (mut launch, warnings) = Launch::new(loader, snapshot, Player::load(script).unwrap(), None);
        assert_eq!(warnings, [""; 0]);
        let prepared = launch.loader.clone().load().unwrap().prepare(gpu).unwrap();
        let simulation = launch.start(gpu, prepared, true).unwrap();
        Self { simulation, player: launch.player }
    }

    fn advance(&mut self, ticks: u64) {
        self.player.advance(&mut self.simulation, ticks).unwrap();
        self.simulation.settle_checks().unwrap();
    }

    fn report(&mut self) -> Report {
        self.simulation.report().unwrap()
    }

    fn snapshot_through_a_file(&mut self, path: &Path) -> Snapshot {
        self.simulation.snapshot().unwrap().save(path).unwrap();
        Snapshot::load(path).unwrap()
    }

    fn look_ahead_and_rewind(&mut self, ticks: u64) {
        let mut ring = Ring::default();
        ring.take(&mut self.simulation, true).unwrap();
        self.advance(ticks);
        ring.rewind(0, &mut self.simulation, &mut self.player).unwrap();
    }
}

#[test]
fn any_split_of_a_scripted_run_equals_the_straight_run() {
    let gpu = Gpu::new().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script.ron");
    let snapshot = folder.path().join("snapshot");
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        // A reset cuts a run off from its past, so those cases do not rewind.
        let may_reset = seed % 3 == 0;
        let text = random_script(&mut rng, may_reset);
        std::fs::write(&script, &text).unwrap();
        let mut straight = Run::start(&gpu, &script, None);
        straight.advance(TICKS);

        let mut split = Run::start(&gpu, &script, None);
        let mut left = TICKS;
        while left > 0 {
            let ticks = rng.u64(0..=left.min(9));
            split.advance(ticks);
            left -= ticks;
            match rng.u32(0..4) {
                0 => assert_eq!(split.simulation.reload().unwrap(), [""; 0]),
                1 if !may_reset => split.look_ahead_and_rewind(rng.u64(0..12)),
                _ => split = Run::start(&gpu, &script, Some(split.snapshot_through_a_file(&snapshot))),
            }
        }
        split.advance(0);
        assert_eq!(split.report(), straight.report(), "seed {seed}:\n{text}");
    }
}

#[test]
fn a_recording_replays_from_its_start_and_from_any_snapshot_in_it() {
    let gpu = Gpu::new().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script.ron");
    let recording = folder.path().join("recording.ron");
    for seed in 0..CASES / 2 {
        let mut rng = Rng::with_seed(seed);
        let text = random_script(&mut rng, seed % 2 == 0);
        std::fs::write(&script, &text).unwrap();
        let mut live = Run::start(&gpu, &script, None);
        let before = rng.u64(0..=TICKS);
        live.advance(before);
        let midway = live.simulation.snapshot().unwrap();
        live.advance(TICKS - before);
        std::fs::write(&recording, live.simulation.log().unwrap().to_string()).unwrap();

        let mut starts = vec![None];
        if live.simulation.restarts() == 1 {
            starts.push(Some(midway));
        }
        for start in starts {
            let mut replay = Run::start(&gpu, &recording, start);
            replay.advance(live.simulation.ticks() - replay.simulation.ticks());
            assert_eq!(replay.report(), live.report(), "seed {seed}:\n{text}");
        }
    }
}
