//! Scripts, snapshots, traces and `diff`.

use super::process::{counter, expect, report};
use crate::inline::Project;

const SECTIONS: &str = r#"buffers: {"cells": Buffer(count: (4, 3)), "again": Buffer()},
    tick: [
        Compute(name: "warm", entry: "warm", over: "cells"),
        Loop(name: "settle", max: 4, while: "again", passes: [Compute(name: "age", entry: "age", over: "cells")]),
    ]"#;

const SHADER: &str = "struct Cell { heat: f32, age: u32 }
    struct U { tick: u32, round: u32 }
    var<uniform> u: U;
    var<storage, read_write> cells: array<Cell>;
    var<storage, read_write> again: u32;
    @compute @workgroup_size(1) fn warm(@builtin(global_invocation_id) id: vec3u) { cells[id.y * 4u + id.x].heat += 0.5; }
    @compute @workgroup_size(1) fn age(@builtin(global_invocation_id) id: vec3u) {
        cells[id.y * 4u + id.x].age += 1u;
        if u.round < 1u { again = 1u; }
    }";

#[test]
fn diff_finds_a_planted_fault() {
    let project = Project::new(SECTIONS, SHADER);
    let untraced = report(&project, "run p.ron --headless --ticks 30");
    assert_eq!(report(&project, "run p.ron --headless --ticks 30 --trace good.trace --save good.snapshot"), untraced);
    assert_eq!(project.read("good.trace").lines().count(), 1 + 30 * (1 + 2 * 2), "skipped rounds have no lines");
    expect(&project, "run p.ron --headless --ticks 10 --save early.snapshot", 0, "");
    assert_eq!(
        report(&project, "run p.ron --headless --ticks 20 --load early.snapshot --adapter gl --trace rest.trace")["hashes"],
        untraced["hashes"]
    );
    expect(&project, "diff good.trace rest.trace", 0, "no difference");

    project.edit("s.wgsl", "age += 1u", "age += 1u + u32(u.tick == 17u && u.round == 1u && id.x == 2u && id.y == 1u)");
    expect(&project, "run p.ron --headless --ticks 30 --trace bad.trace --save bad.snapshot", 0, "");
    expect(
        &project,
        "diff good.trace bad.trace",
        1,
        "first difference at tick 17, pass \"age\" of `tick`, resource `cells`",
    );
    expect(
        &project,
        "diff good.snapshot bad.snapshot",
        1,
        "`cells` first differs at cell (2, 1) in the field `age`: 60 and 61; 1 of 12",
    );
    expect(&project, "diff good.snapshot good.snapshot", 0, "no difference");
    expect(&project, "diff good.snapshot good.trace", 2, "one file is a snapshot");
}

#[test]
fn a_script_applies_at_its_ticks_and_its_recording_replays() {
    let project = counter();
    let script = r#"Script(version: 1, ticks: 20, set: {"gain": 2}, events: [
        Enable(tick: 15, pass: "add", on: false),
        Set(tick: 10, values: {"gain": 100}),
        Stroke(tick: 12, points: [(0.1, 2), (3, 4)]),
    ])"#;
    project.write("script.ron", script);
    let played = report(&project, "run p.ron --headless --script script.ron --record again.ron");
    assert_eq!(played["readback"]["count"], 10 * 2 + 5 * 100);
    assert!(project.read("again.ron").contains("Pointer(tick: 12, at: (0.1, 2), buttons: [Left])"));
    assert_eq!(report(&project, "run p.ron --headless --script again.ron"), played);

    project.write("script.ron", script.replace(r#""gain": 100"#, r#""gian": 100"#));
    expect(&project, "run p.ron --headless --script script.ron", 2, "script.ron:3:9").expect(2, "did you mean `gain`?");
}

#[test]
fn a_failed_check_exits_1_and_still_writes() {
    let project = counter();
    project.edit("p.ron", "tick: [", r#"checks: {"small": "count != 40 * gain"}, tick: ["#);
    let says = "check \"small\" failed in tick 39, with 40 ticks run: count != 40 * gain\n  count = 40\n  gain = 1";
    expect(&project, "run p.ron --headless --ticks 100 --dump count=count.json", 1, says);
    assert!(project.path("count.json").exists());
}
