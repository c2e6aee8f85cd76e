//! `run --debug`, `--dump` after a pass, `diff --tolerance`, and the pass that breaks a check.

use serde_json::json;

use super::process::expect;
use crate::inline::Project;

const SECTIONS: &str = r#"uniforms: {"rate": F32(default: 1), "leak_at": U32(default: 1000)},
    buffers: {"heat": Buffer(count: (2, 2)), "moved": Buffer(count: 4, transient: true), "total": Buffer(readback: true)},
    tick: [
        Compute(name: "warm", over: "heat"),
        Compute(name: "spread", over: "heat"),
        Compute(name: "cool", over: "heat"),
        Compute(name: "sum", threads: 1),
    ],
    checks: {"is warm": Check(test: "total >= 0", hint: "Cool less")}"#;

const SHADER: &str = "#import \"passgraph/debug.wgsl\"
    struct Params { tick: u32, leak_at: u32, rate: f32 }
    var<uniform> params: Params;
    var<storage, read_write> heat: array<f32>;
    var<storage, read_write> moved: array<f32>;
    var<storage, read_write> total: f32;
    @compute @workgroup_size(2, 2) fn warm(@builtin(local_invocation_index) i: u32) {
        heat[i] += 3 * params.rate;
        moved[i] = heat[i];
        if i == 3u { print(heat[i]); }
    }
    @compute @workgroup_size(2, 2) fn spread(@builtin(local_invocation_index) i: u32) {
        heat[i] = moved[i + params.tick / 5u] - select(0.0, 100.0, params.tick == params.leak_at);
    }
    @compute @workgroup_size(2, 2) fn cool(@builtin(local_invocation_index) i: u32) { heat[i] -= 1; }
    @compute @workgroup_size(1) fn sum() { total = heat[0] + heat[1]; }";

fn numbers(project: &Project, file: &str) -> Vec<f32> {
    let text = project.read(file);
    text.split(['[', ']', ',', '\n']).filter_map(|number| number.trim().parse().ok()).collect()
}

#[test]
fn a_finding_exits_with_1_and_leaves_the_outputs_from_before_its_pass() {
    let project = Project::new(SECTIONS, SHADER);
    let run = "run p.ron --headless --ticks 9 --json --every 5 --dump heat=heat.json --trace t --save s";
    assert!(!expect(&project, run, 0, "").stderr.contains("heat[i] ="), "nothing is printed without --debug");

    let says = "error: in tick 5, pass \"spread\" reads index 4 of `moved`, which has 4 elements\n";
    let outcome = expect(&project, &format!("{run} --debug"), 1, says);
    assert!(outcome.stderr.contains("s.wgsl:10: tick 5, pass \"warm\", thread (1, 1, 0): heat[i] = 13.0\n"));
    assert_eq!(numbers(&project, "heat.json"), [13.0; 4]);
    assert!(project.read("t").lines().last().unwrap().starts_with(r#"{"tick":5,"stage":"tick","pass":"warm""#));
    let reports = outcome.json();
    assert_eq!(reports.iter().map(|report| report.get("finding").is_some()).collect::<Vec<_>>(), [false, true]);
    let finding = &reports[1]["finding"];
    let expected = json!({"kind": "bounds", "tick": 5, "pass": "spread", "thread": [1, 1, 0], "resource": "moved",
        "index": [4], "size": [4]});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&finding[key], value, "{key}");
    }
    assert_eq!((&finding["spans"][0]["line"], &finding["spans"][0]["column"]), (&json!(13), &json!(11)));
    expect(&project, "run p.ron --headless --ticks 1 --debug --load s --dump heat=again.json", 1, says);
    assert_eq!(numbers(&project, "again.json"), [13.0; 4]);
}

#[test]
fn a_dump_can_be_taken_after_a_pass() {
    let project = Project::new(SECTIONS, SHADER);
    let dumps = "--dump heat@warm=a.json --dump heat=b.json --dump moved@spread=c.json --dump heat@sum=d{tick}.json";
    expect(&project, &format!("run p.ron --headless --ticks 4 --every 3 {dumps}"), 0, "");
    let files = ["a.json", "b.json", "c.json", "d000003.json"];
    assert_eq!(files.map(|file| numbers(&project, file)), [[9.0; 4], [8.0; 4], [9.0; 4], [6.0; 4]]);
    expect(&project, "run p.ron --headless --ticks 1 --dump heat@wram=a.json", 2, "did you mean `warm`");
    expect(&project, "run p.ron --headless --ticks 1 --dump moved@cool=a.json", 2, "does not use it");
    expect(&project, "run p.ron --headless --ticks 0 --dump heat@warm=a.json", 2, "which has not run");
}

#[test]
fn a_failed_check_names_the_pass_that_broke_it() {
    let project = Project::new(SECTIONS, &SHADER.replace(" + params.tick / 5u", ""));
    for (tick, flags) in [(0, ""), (2, "--every 1 --json"), (30, ""), (30, "--debug")] {
        let run = format!("run p.ron --headless --ticks 40 --set leak_at={tick} --dump heat=heat.json {flags}");
        expect(&project, &run, 1, "\nnote: pass \"spread\" broke it\nhelp: Cool less");
        assert_eq!(numbers(&project, "heat.json"), [2.0 * (tick + 1) as f32 - 100.0; 4]);
    }
}

#[test]
fn diff_takes_a_tolerance_and_gives_the_largest_difference() {
    let project = Project::new(SECTIONS, SHADER);
    expect(&project, "run p.ron --headless --ticks 2 --save a --trace t", 0, "");
    project.edit("s.wgsl", "heat[i] -= 1;", "heat[i] -= 1 + f32(i) / 64;");
    expect(&project, "run p.ron --headless --ticks 2 --save b", 0, "");
    let largest = "0.09375 at cell (1, 1): 4.0 and 3.90625";
    expect(&project, "diff a b", 1, &format!("3 of 4 cells differ; the largest difference is {largest}"));
    expect(&project, "diff a b --tolerance 0.05", 1, "`heat` differs by more than 0.05 in 2 of 4 cells");
    expect(
        &project,
        "diff a b --tolerance 0.1",
        0,
        &format!("no difference over 0.1; the largest is in `heat`, {largest}"),
    );
    expect(&project, "diff a b --tolerance -1", 2, "not negative");
    expect(&project, "diff t t --tolerance 1", 2, "a trace has only hashes");
}

#[test]
fn the_manuals_example_gives_the_message_that_it_shows() {
    let page = std::fs::read_to_string("docs/debugging.md").unwrap();
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    let project = Project::new("", "");
    project.write("rod.ron", blocks[0]);
    project.write("rod.wgsl", blocks[1]);
    expect(&project, blocks[2].strip_prefix("passgraph ").unwrap(), 1, blocks[3]);
}
