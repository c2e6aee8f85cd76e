//! Launches and promises that do not fit their shaders.

use super::warnings;
use crate::inline::loader;

/// The warnings for a pass with `launch`, whose shader has workgroups of `size`.
fn launch_warnings(launch: &str, size: &str, body: &str) -> Vec<String> {
    let sections = format!(
        r#"buffers: {{"grid": Buffer(count: (32, 32)), "row": Buffer(count: (32, 1)), "flat": Buffer(count: 1024),
            "cube": Buffer(count: (8, 8, 8)), "sum": Buffer()}},
        tick: [Compute(name: "go", {launch})]"#
    );
    let shader = format!(
        "var<storage, read_write> grid: array<u32>;
        var<storage, read_write> sum: atomic<u32>;
        struct Ids {{ @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u }}
        fn first(v: vec2i) -> i32 {{ return v.x; }}
        fn flatten(ids: Ids) -> u32 {{ return ids.id.y * 32 + ids.id.x; }}
        @compute @workgroup_size({size})
        fn go(ids: Ids, @builtin(local_invocation_index) thread: u32) {{ let id = ids.id; {body} }}"
    );
    warnings(loader(&sections, &shader), "`id.").into_iter().map(|warning| warning.message).collect()
}

#[test]
fn threads_that_cannot_tell_one_another_apart_are_warned_of() {
    let misfits = [
        (r#"over: "grid""#, "64", "grid[id.x] = 1;", "32 workgroups along y"),
        (r#"over: "grid""#, "64", "atomicAdd(&sum, grid[id.x]);", "32 workgroups along y"),
        (r#"over: "grid""#, "64", "let unused = id.y; grid[first(vec2i(id.xy))] = 1;", "32 workgroups along y"),
        (r#"over: "cube""#, "8, 8", "grid[id.y * 8 + id.x] = 1;", "8 workgroups along z"),
        (r#"over: "flat""#, "8, 8", "grid[id.x] += 1;", "8 threads of a workgroup along y"),
        (r#"over: "flat""#, "8, 8", "grid[id.y * 32 + id.x] = 1;", "only goes from 0 to 7"),
        ("threads: (64, 2)", "64", "grid[id.x] = 1;", "2 workgroups along y"),
        ("workgroups: 4", "64", "grid[thread] += 1;", "4 workgroups along x"),
        ("workgroups: (1, 1, 3)", "1", "grid[ids.group.x] = 1;", "3 workgroups along z"),
        ("threads: 100", "1", "grid[0] += 1;", "100 workgroups along x"),
    ];
    for (launch, size, body, says) in misfits {
        let found = launch_warnings(launch, size, body);
        assert!(found.len() == 1 && found[0].contains(says), "{launch}, {body}: {found:?}");
    }
}

#[test]
fn sound_launches_are_not_warned_of() {
    let sound = [
        (r#"over: "grid""#, "8, 8", "grid[flatten(ids)] = 1;"),
        (r#"over: "grid""#, "64", "if all(id.xy < vec2(32)) { grid[id.x] = 1; }"),
        (r#"over: "grid""#, "8, 8", "grid[(ids.group.y * 4 + ids.group.x) * 64 + thread] = 1;"),
        (r#"over: "grid""#, "8, 8", "atomicAdd(&sum, 1);"),
        (r#"over: "row""#, "64", "grid[id.x] = 1;"),
        (r#"over: "flat""#, "64", "grid[id.y * 65536 + id.x] = 1;"),
        (r#"over: "cube""#, "4, 4, 4", "var at = id; grid[dot(at, vec3(1, 8, 64))] = 1;"),
        ("workgroups: 4", "64", "grid[atomicAdd(&sum, 1)] = thread;"),
        ("threads: 64", "64", "grid[thread] = 1;"),
        ("threads: 1", "1", "grid[0] += 1;"),
    ];
    for (launch, size, body) in sound {
        assert_eq!(launch_warnings(launch, size, body), [""; 0], "{launch}, {body}");
    }
}

fn overwrites_warnings(promise: &str, body: &str) -> Vec<String> {
    let sections = format!(
        r#"buffers: {{"cells": Buffer(count: 4), "sum": Buffer()}},
        tick: [Compute(name: "go", over: "cells", bind: {{"next": "cells"}}, overwrites: {promise})]"#
    );
    let shader = format!(
        "struct Cell {{ heat: f32, age: f32 }}
        var<storage> cells: array<Cell>;
        var<storage, read_write> next: array<Cell>;
        var<storage, read_write> sum: f32;
        fn age(at: u32) {{ next[at].age += 1; }}
        @compute @workgroup_size(4) fn go(@builtin(local_invocation_index) at: u32) {{ let old = cells[at]; {body} }}"
    );
    warnings(loader(&sections, &shader), "`overwrites`").into_iter().map(|warning| warning.message).collect()
}

#[test]
fn overwrites_is_warned_of_where_it_is_wrong_or_idle() {
    let misfits = [
        ("true", "next[at].heat += old.heat;", "reads what it is about to write"),
        ("true", "next[at].heat = old.heat; age(at);", "reads what it is about to write"),
        (r#"["cells"]"#, "if at == 0 { next[at] = old; } else { age(at); }", "reads what it is about to write"),
        (r#"["cells", "sum"]"#, "next[at] = old; sum = 1;", "no effect on `sum`"),
    ];
    for (promise, body, says) in misfits {
        let found = overwrites_warnings(promise, body);
        assert!(found.len() == 1 && found[0].contains(says), "{body}: {found:?}");
    }
    assert_eq!(overwrites_warnings("true", "next[at] = old; age(at); sum += 1;"), [""; 0]);
}
