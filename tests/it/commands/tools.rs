//! The commands around `run`, and the rules for arguments.

use serde_json::json;

use super::process::{Outcome, counter, expect, passgraph, report};

#[test]
fn reports_are_lines_of_json_at_exact_ticks() {
    let lines = expect(&counter(), "run p.ron --headless --ticks 25 --every 10 --json --set gain=3", 0, "").json();
    let seen: Vec<_> = lines.iter().map(|line| json!([line["ticks"], line["readback"]["count"]])).collect();
    assert_eq!(seen, [json!([10, 30]), json!([20, 60]), json!([25, 75])]);
    assert!(lines[0]["hashes"]["count"] != lines[1]["hashes"]["count"] && lines[0]["adapter"].is_string());
    assert_eq!(report(&counter(), "run p.ron --headless --ticks 0 --adapter gl")["backend"], "gl");
}

#[test]
fn bad_arguments_exit_2_and_a_missing_adapter_3() {
    let project = counter();
    let cases = [
        ("--set gian=1", 2, "did you mean `gain`?"),
        ("--set gain=-1", 2, "expected a whole number"),
        ("--set gain", 2, "needs an `=`"),
        ("--preset big", 2, "unknown preset `big`"),
        ("--dump cuont=a.npy", 2, "did you mean `count`?"),
        ("--dump count=a.txt", 2, "must end in .npy"),
        ("--dump count=a.png", 2, "use .npy"),
        ("--size 0x3", 2, "above zero"),
        ("--every 0", 2, "--every"),
        ("--load p.ron", 2, "not a passgraph snapshot"),
        ("--save p.ron", 2, "would overwrite"),
        ("--adapter abacus", 3, "no adapter matches `abacus`"),
    ];
    for (arguments, code, says) in cases {
        expect(&project, &format!("run p.ron --headless --ticks 1 {arguments}"), code, says);
    }
    expect(&project, "run p.ron --headless", 2, "needs --ticks");
    expect(&project, "run ant_fram --headless --ticks 1", 2, "did you mean `ant_farm`?");
    Outcome::of(passgraph(&project, "run p.ron").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
        .expect(2, "no display");
}

#[test]
fn check_needs_no_gpu_and_gives_spans() {
    let project = counter();
    let without_gpu = |arguments| Outcome::of(passgraph(&project, arguments).env("WGPU_BACKEND", "noop"));
    without_gpu("adapters").expect(3, "no usable GPU");
    without_gpu("check p.ron").expect(0, "p.ron: ok");
    project.edit("s.wgsl", "+= gain", "+= gian");
    let lines = without_gpu("check p.ron life --json").expect(2, "").json();
    let span = json!({"file": "s.wgsl", "line": 3, "column": 50, "end_line": 3, "end_column": 54, "label": "unknown identifier"});
    assert_eq!(
        (&lines[0]["ok"], &lines[0]["diagnostics"][0]["spans"][0], &lines[1]["ok"]),
        (&json!(false), &span, &json!(true))
    );
}

#[test]
fn names_stay_text_in_graphs() {
    let project = counter();
    project.edit(
        "p.ron",
        r#"Compute(name: "add", threads: 1)"#,
        r#"Compute(name: "a\"]; x --> <b>\n\\", threads: 1), Clear(name: "end", resource: "count", when: "tick == 5")"#,
    );
    expect(&project, "graph p.ron", 0, "end (Clear)  writes count@2");
    expect(&project, "graph p.ron --format dot", 0, r#"pass0 [label="a\"]; x --> <b> \\ (Compute)"];"#)
        .expect(0, "pass0 -> pass1");
    expect(&project, "graph p.ron --format mermaid", 0, r#"pass0["a#34;#93;#59; x --#62; #60;b#62; #92; (Compute)"]"#);
}

#[test]
fn every_builtin_is_sound_and_its_copy_is_the_same_pipeline() {
    let project = counter();
    let list = expect(&project, "list", 0, "ant_farm").stdout;
    for name in list.lines().map(|line| line.split(' ').next().unwrap()) {
        expect(&project, &format!("new copy_{name} --from {name}"), 0, "pipeline.ron");
        assert_eq!(expect(&project, &format!("check {name} copy_{name}/pipeline.ron"), 0, "").stderr, "");
        let [builtin, copy] =
            [name.into(), format!("copy_{name}")].map(|it| expect(&project, &format!("graph {it}"), 0, "").stdout);
        assert_eq!(builtin, copy);
    }
    assert!(project.path("copy_ant_farm/materials/ant_farm").is_dir());
    expect(&project, "new copy_life", 2, "not empty");
}

#[test]
fn bench_reports_its_figures() {
    let project = counter();
    let figures = report(&project, "bench p.ron --warmup 7 --ticks 20 --chrome-trace trace.json");
    assert_eq!(figures["readback"]["count"], 27);
    assert!(figures["ms_per_tick"].is_f64() && figures["copy_gb_per_s"].is_f64() && figures["passes"]["add"].is_f64());
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&project.read("trace.json")).unwrap()["traceEvents"][0]["name"],
        "add"
    );
}

#[test]
fn help_version_and_completions() {
    let project = counter();
    expect(&project, "--help", 0, "Examples:");
    expect(&project, "--version", 0, env!("CARGO_PKG_VERSION"));
    expect(&project, "completions bash", 0, "--headless");
}
