//! Any split of a scripted run, by saving and loading, by rewinding or by a harmless reload, equals the straight run.

use fastrand::Rng;
use passgraph::{Driver, Launch, Pipeline, Report, Script, Snapshot};

use crate::support::gpu;

const CASES: u64 = 60;
const TICKS: u32 = 30;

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

fn random_event(rng: &mut Rng, tick: u32, may_reset: bool) -> String {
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
        let tick = 3 * rng.u32(0..=TICKS / 3);
        events.push(random_event(rng, tick, may_reset));
    }
    format!("Script(version: 1, {start} events: [{}])", events.join(",\n"))
}

fn start(script: &str, snapshot: Option<Snapshot>) -> Driver {
    let loader = Pipeline::memory("p.ron", [("p.ron", PIPELINE), ("p.wgsl", SHADER)]);
    let mut launch = Launch::new(loader).script(Script::parse(script).unwrap()).record();
    if let Some(snapshot) = snapshot {
        launch = launch.snapshot(snapshot);
    }
    let mut driver = launch.start(gpu()).unwrap();
    let warnings = driver.take_warnings();
    assert!(warnings.iter().all(|warning| warning.contains("`cells` shrinks")), "{warnings:?}");
    driver
}

fn report(driver: &mut Driver) -> Report {
    driver.simulation().report().unwrap()
}

fn saved_and_loaded(driver: &mut Driver) -> Snapshot {
    Snapshot::from_bytes(&driver.simulation().snapshot().unwrap().to_bytes()).unwrap()
}

fn look_ahead_and_rewind(driver: &mut Driver, ticks: u32) {
    let tick = driver.ticks();
    driver.mark().unwrap();
    driver.step(ticks).unwrap();
    assert_eq!(driver.rewind(tick).unwrap(), [""; 0]);
}

#[test]
fn any_split_of_a_scripted_run_equals_the_straight_run() {
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        // A reset cuts a run off from its past, so those cases do not rewind.
        let may_reset = seed % 3 == 0;
        let script = random_script(&mut rng, may_reset);
        let mut straight = start(&script, None);
        straight.step(TICKS).unwrap();

        let mut split = start(&script, None);
        let mut left = TICKS;
        while left > 0 {
            let ticks = rng.u32(0..=left.min(9));
            split.step(ticks).unwrap();
            left -= ticks;
            match rng.u32(0..4) {
                0 => assert_eq!(split.simulation().reload().unwrap(), [""; 0]),
                1 if !may_reset => look_ahead_and_rewind(&mut split, rng.u32(0..12)),
                _ => split = start(&script, Some(saved_and_loaded(&mut split))),
            }
        }
        assert_eq!(report(&mut split), report(&mut straight), "seed {seed}:\n{script}");
    }
}

#[test]
fn a_recording_replays_from_its_start_and_from_any_snapshot_in_it() {
    for seed in 0..CASES / 2 {
        let mut rng = Rng::with_seed(seed);
        let script = random_script(&mut rng, seed % 2 == 0);
        let mut live = start(&script, None);
        let before = rng.u32(0..=TICKS);
        live.step(before).unwrap();
        live.mark().unwrap();
        let midway = saved_and_loaded(&mut live);
        live.step(TICKS - before).unwrap();
        let recording = live.recording().unwrap().to_string();

        let mut snapshots = vec![None];
        // A reset since the snapshot has begun the recording afresh, and forgotten the mark.
        if !live.marks().is_empty() {
            snapshots.push(Some(midway));
        }
        for snapshot in snapshots {
            let mut replay = start(&recording, snapshot);
            replay.step((live.ticks() - replay.ticks()) as u32).unwrap();
            assert_eq!(report(&mut replay), report(&mut live), "seed {seed}:\n{script}");
        }
    }
}

#[test]
fn a_rewind_plays_the_hosts_own_inputs_again() {
    let mut driver = start("Script(version: 1)", None);
    driver.mark().unwrap();
    driver.step(3).unwrap();
    driver.simulation().set_many([("gain", 4.into()), ("size", 7.into())]).unwrap();
    driver.step(3).unwrap();
    driver.mark().unwrap();
    let first = report(&mut driver);

    driver.rewind(0).unwrap();
    assert_eq!(driver.marks(), [0, 6]);
    assert_eq!(driver.simulation().get("gain").unwrap(), &1.into());
    driver.step(6).unwrap();
    assert_eq!(report(&mut driver), first);
    assert!(driver.rewind(5).unwrap_err().to_string().contains("no mark at tick 5"));
}

#[test]
fn setting_many_values_is_all_or_nothing() {
    let mut driver = start("Script(version: 1)", None);
    assert!(driver.simulation().set_many([("gain", 4.into()), ("size", (-1).into())]).is_err());
    assert_eq!(driver.simulation().get("gain").unwrap(), &1.into());
}
