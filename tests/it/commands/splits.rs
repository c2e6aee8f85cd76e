//! A scripted run that is saved and loaded again equals the straight run. The library's own tests do this for random
//! scripts, and with rewinds and reloads too.

use serde_json::Value;

use super::process::{expect, report};
use crate::inline::Project;

fn project(script: &str) -> Project {
    let sections = r#"uniforms: {"gain": U32(default: 1)}, buffers: {"s": Buffer(readback: true)},
        tick: [Compute(name: "add", threads: 1)], input: [Compute(name: "click", threads: 1, when: "buttons == 1")],
        ui: (keys: {"Shift": Key(hold: {"gain": 100}), "Alt": Key(hold: {"gain": 1000})})"#;
    let shader = "struct S { total: u32, clicks: u32 }
        var<uniform> gain: u32;
        var<storage, read_write> s: S;
        @compute @workgroup_size(1) fn add() { s.total += gain; }
        @compute @workgroup_size(1) fn click() { s.clicks++; }";
    let project = Project::new(sections, shader);
    project.write("x.ron", format!("Script(version: 1, {script})"));
    project
}

/// The state after 20 ticks, which must be the same with a split after 10.
#[track_caller]
fn split_run(script: &str) -> Value {
    let project = project(script);
    let straight = report(&project, "run p.ron --headless --script x.ron --ticks 20");
    expect(&project, "run p.ron --headless --script x.ron --ticks 10 --save s", 0, "");
    let rest = expect(&project, "run p.ron --headless --script x.ron --ticks 10 --load s --json", 0, "");
    assert!(!rest.stderr.contains("warning"), "{}", rest.stderr);
    assert_eq!(rest.json()[0], straight);
    straight["readback"]["s"].clone()
}

#[test]
fn a_key_that_is_held_at_the_snapshot_is_released() {
    let state =
        split_run(r#"events: [Key(tick: 5, key: "Shift", down: true), Key(tick: 15, key: "Shift", down: false)]"#);
    assert_eq!(state["total"], 10 + 10 * 100);
}

#[test]
fn two_keys_that_hold_one_uniform_leave_it_as_it_was() {
    let state = split_run(
        r#"events: [Key(tick: 5, key: "Shift", down: true), Key(tick: 8, key: "Alt", down: true),
            Key(tick: 12, key: "Shift", down: false), Key(tick: 15, key: "Alt", down: false)]"#,
    );
    assert_eq!(state["total"], 10 + 3 * 100 + 7 * 1000);
}

#[test]
fn an_event_on_the_snapshots_tick_plays_once() {
    assert_eq!(split_run("events: [Pointer(tick: 10, at: (0, 0), buttons: [Left])]")["clicks"], 1);
}

#[test]
fn the_scripts_starting_values_do_not_undo_its_events() {
    assert_eq!(split_run(r#"set: {"gain": 2}, events: [Set(tick: 5, values: {"gain": 3})]"#)["total"], 5 * 2 + 15 * 3);
}

#[test]
fn another_script_plays_its_events_on_the_snapshots_tick() {
    let project = project("events: [Pointer(tick: 10, at: (0, 0), buttons: [Left])]");
    expect(&project, "run p.ron --headless --script x.ron --ticks 10 --save s", 0, "");
    project
        .write("y.ron", r#"(version: 1, set: {"gain": 5}, events: [Pointer(tick: 10, at: (1, 1), buttons: [Left])])"#);
    let live = report(&project, "run p.ron --headless --script y.ron --ticks 10 --load s --record again.ron");
    assert_eq!(live["readback"]["s"], serde_json::json!({"total": 60, "clicks": 2}));
    assert_eq!(report(&project, "run p.ron --headless --script again.ron --load s"), live);
}

#[test]
fn a_flag_of_the_first_run_still_wins_over_the_script_after_a_split() {
    let project = project(r#"set: {"gain": 2}"#);
    expect(&project, "run p.ron --headless --script x.ron --set gain=10 --ticks 2 --save s", 0, "");
    assert_eq!(
        report(&project, "run p.ron --headless --script x.ron --ticks 2 --load s")["readback"]["s"]["total"],
        40
    );
}

#[test]
fn a_flag_that_undoes_an_event_is_warned_of() {
    let project = project(r#"events: [Set(tick: 1, values: {"gain": 100})]"#);
    let run = "run p.ron --headless --script x.ron --set gain=10 --ticks 2";
    expect(&project, &format!("{run} --save s"), 0, "");
    expect(&project, &format!("{run} --load s"), 0, "`gain` was 100 at the snapshot");
}
