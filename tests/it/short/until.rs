use passgraph::Error;

use super::{loader, run};
use crate::commands::process::{Outcome, expect, passgraph, report};
use crate::inline::{Project, start_on, words};
use crate::support::gpu;

const COUNTER: &str =
    r#"buffers: {"count": Buffer(count: 1, of: "u32", readback: true)}, tick: [Map(name: "add", over: "count")]"#;
const SHADER: &str = "fn add(i: i32) -> u32 { return count_at(i) + 1; }";

#[test]
fn a_run_stops_on_exactly_the_first_tick_however_far_the_gpu_ran_ahead() {
    for last in [1, 2, 7, 700] {
        let mut sim = run(&format!("{COUNTER}, until: \"count[0] >= {last}\""), SHADER, 5000);
        assert_eq!((sim.ticks(), sim.until_reached()), (last.into(), true));
        assert_eq!(words(&mut sim, "count"), [last]);
        assert_eq!(sim.report().unwrap().until_reached, Some(true));
    }
}

#[test]
fn it_is_not_tested_after_init_and_stops_again_only_once_it_has_been_false() {
    let mut sim = start_on(gpu(), loader(COUNTER, SHADER).until("count[0] % 10 < 3"));
    assert!(!sim.until_reached());
    let mut stops = Vec::new();
    for _ in 0..3 {
        sim.step(100).unwrap();
        stops.push(sim.ticks());
        sim.reload().unwrap();
    }
    assert_eq!(stops, [1, 10, 20]);
    sim.step(4).unwrap();
    assert_eq!((sim.ticks(), sim.until_reached()), (24, false));
}

#[test]
fn a_check_that_fails_on_that_tick_or_before_wins() {
    for (limit, fails) in [(49, true), (50, true), (51, false)] {
        let sections = format!("{COUNTER}, until: \"count[0] == 50\", checks: {{\"low\": \"count[0] < {limit}\"}}");
        let mut sim = start_on(gpu(), loader(&sections, SHADER));
        assert_eq!(matches!(sim.step(1000), Err(Error::Check(_))), fails);
        assert_eq!(sim.ticks(), limit.min(50));
    }
}

#[test]
fn the_command_line_says_which_ended_the_run() {
    let shader = format!("#import \"passgraph/pipeline.wgsl\"\n{SHADER}");
    let project = Project::new(&format!("{COUNTER}, until: \"count[0] == 12\""), &shader);
    let ending = |arguments: &str| {
        let report = report(&project, &format!("run p.ron --headless {arguments}"));
        (report["ticks"].as_u64().unwrap(), report["until_reached"].as_bool())
    };
    assert_eq!(ending(""), (12, Some(true)));
    assert_eq!(ending("--ticks 12 --every 4 --series s.csv"), (12, Some(true)));
    assert!(project.read("s.csv").trim_end().ends_with("12,12"));
    assert_eq!(ending("--ticks 11"), (11, Some(false)));
    assert_eq!(ending("--ticks 99 --until count[0]>30"), (31, Some(true)));
    assert_eq!(ending("--ticks 20 --until false"), (20, None));
    assert_eq!(report(&project, "bench p.ron --warmup 5 --ticks 20")["readback"]["count"][0], 25);
    Outcome::of(passgraph(&project, "run p.ron --headless --until").arg("cuont[0] > 3"))
        .expect(2, "did you mean `count`?");
    expect(&project, "generated p.ron add", 0, "fn count_at(p: i32)");
    expect(&project, "generated p.ron sum", 2, "unknown pass `sum`");
}

#[test]
fn ending_on_a_value_that_is_not_measured_yet_is_a_warning() {
    let shader = "fn left(i: i32) -> f32 { return heat_at(i) + 1; }";
    let reduce = |when: &str| format!(r#"Reduce(name: "left", over: "heat", op: Max, when: "{when}")"#);
    let late = reduce("tick % 10 == 9");
    for (stages, until, is_warned) in [
        (format!("tick: [{late}]"), "left < 0.1", true),
        (
            format!(r#"tick: [Loop(name: "l", max: 1, when: "tick > 3", passes: [{}])]"#, reduce("true")),
            "left < 0.1",
            true,
        ),
        (format!("tick: [{late}]"), "tick >= 10 && left < 0.1", false),
        (format!("tick: [{late}]"), "left > 0.1", false),
        (format!("tick: [{}]", reduce("tick % 10 == 0")), "left < 0.1", false),
        (format!("init: [{}], tick: [{late}]", reduce("true")), "left < 0.1", false),
    ] {
        let sections = format!(r#"buffers: {{"heat": Buffer(count: 4, of: "f32")}}, {stages}"#);
        let pipeline = loader(&sections, shader).until(until).load().unwrap();
        let warnings: String = pipeline.warnings().iter().map(ToString::to_string).collect();
        assert_eq!(warnings.contains("nothing measures `left` in the first tick"), is_warned, "{stages}, {until}");
    }
}

#[test]
fn a_value_that_turns_nan_is_told_once() {
    let sections = r#"buffers: {"root": Buffer(count: 1, of: "f32", readback: true)},
        tick: [Map(name: "take", over: "root")], until: "root[0] > 9""#;
    let shader = "#import \"passgraph/pipeline.wgsl\"\nfn take(i: i32) -> f32 { return sqrt(4 - f32(params.tick)); }";
    let outcome =
        expect(&Project::new(sections, shader), "run p.ron --headless --ticks 900", 0, "is NaN after 6 ticks");
    assert_eq!(outcome.stderr.matches("is NaN").count(), 1);
}
