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
    assert_eq!(project.read("count.json").trim(), "40");
}

#[test]
fn every_output_of_a_failed_run_holds_the_tick_that_failed() {
    let project = counter();
    project.edit("p.ron", "tick: [", r#"checks: {"small": "count < 100"}, tick: ["#);
    project.write("late.ron", r#"(version: 1, events: [Set(tick: 101, values: {"gain": 7})])"#);
    for more in ["", "--every 7", "--every 50", "--every 101", "--script late.ron", "--trace t", "--rate 2000"] {
        let outputs = "--json --save s --record r.ron --dump count=c.json";
        let last = expect(&project, &format!("run p.ron --headless --ticks 100000 {outputs} {more}"), 1, "").json();
        assert!(last.iter().all(|report| report["ticks"].as_u64() <= Some(100)), "{more}");
        assert_eq!(last.last().unwrap()["readback"]["count"], 100, "{more}");
        assert_eq!(project.read("c.json").trim(), "100", "{more}");
        assert_eq!(passgraph::Snapshot::load(project.path("s")).unwrap().ticks(), 100, "{more}");
        assert!(project.read("r.ron").contains("ticks: 100,") && !project.read("r.ron").contains("Set("), "{more}");
    }
    assert_eq!(project.read("t").lines().count(), 1 + 100);
    for every in [1, 30, 50] {
        expect(&project, &format!("run p.ron --headless --ticks 100000 --series s.csv --every {every}"), 1, "");
        assert!(project.read("s.csv").ends_with("\n100,100\n") && project.read("s.csv").matches("100,").count() == 1);
    }
}

#[test]
fn diff_tells_traces_of_unequal_length_apart() {
    let project = counter();
    expect(&project, "run p.ron --headless --ticks 10 --trace long", 0, "");
    expect(&project, "run p.ron --headless --ticks 5 --trace short --save five", 0, "");
    expect(&project, "diff long short", 1, "the same until short ends; long goes on with tick 5");

    let long = project.read("long");
    let without_start: Vec<_> = long.lines().take(1).chain(long.lines().skip(4)).collect();
    project.write("cut", without_start.join("\n"));
    expect(&project, "diff long cut", 1, "cut has nothing before tick 3; from there on they are the same");

    expect(&project, "run p.ron --headless --ticks 5 --load five --trace rest", 0, "");
    expect(&project, "diff rest long", 0, "no difference from tick 5 on");
    expect(&project, "run p.ron --headless --ticks 0 --load five --trace nothing", 0, "");
    expect(&project, "diff short nothing", 1, "no tick in common");
}

#[test]
fn diff_sees_state_that_is_in_no_resource() {
    let project = counter();
    project.write("off.ron", r#"(version: 1, events: [Enable(tick: 3, pass: "add", on: false)])"#);
    expect(&project, "run p.ron --headless --ticks 3 --save on", 0, "");
    expect(&project, "run p.ron --headless --ticks 3 --save off --script off.ron", 0, "");
    expect(&project, "diff on off", 1, "what is switched off is [] and [add]");
}
