//! `passgraph sweep`.

use std::time::Duration;

use super::process::{Running, expect, passgraph, report};
use crate::inline::Project;

/// Each tick adds `gain` and the seed to every cell, so `total` is `size * ticks * (gain + seed)`.
fn project() -> Project {
    let sections = r#"uniforms: {"gain": U32(default: 1, range: (0, 1000)), "size": U32(default: 2)},
        buffers: {"cells": Buffer(count: "size", of: "u32")},
        tick: [Map(name: "add", over: "cells"), Reduce(name: "total", over: "cells", op: Sum)],
        checks: {"small": "gain != 13 || total < 100"}"#;
    let shader = "#import \"passgraph/pipeline.wgsl\"
        fn add(i: i32) -> u32 { return cells_at(i) + params.gain + params.seed; }
        fn total(i: i32) -> u32 { return cells_at(i); }";
    Project::new(sections, shader)
}

fn lines(project: &Project) -> Vec<String> {
    project.read("t.csv").lines().map(String::from).collect()
}

#[test]
fn each_combination_and_seed_is_a_row() {
    let project = project();
    let sweep =
        "sweep p.ron --vary gain=1:5:2 --vary size=2,3 --seeds 2 --ticks 10 --measure total total/size --out t.csv";
    expect(&project, sweep, 0, "");
    let mut expected = vec!["gain,size,seed,ticks,total,total/size,status".to_owned()];
    for gain in [1, 3, 5] {
        for size in [2, 3] {
            for seed in 0..2 {
                let each = 10 * (gain + seed);
                expected.push(format!("{gain},{size},{seed},10,{},{each},ok", size * each));
            }
        }
    }
    assert_eq!(lines(&project), expected);
}

#[test]
fn a_row_equals_that_run_made_by_itself() {
    let project = project();
    expect(
        &project,
        "sweep ising --set size=12 --vary T=1.5,3 --vary start=Random,Aligned --seeds 9 --ticks 7 --measure m --out t.csv",
        0,
        "",
    );
    let rows = lines(&project);
    assert_eq!(rows.len(), 37);
    for row in [&rows[2], &rows[18], &rows[25], &rows[36]] {
        let [temperature, start, seed, _, m, _] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let alone = format!(
            "run ising --headless --set size=12 --set T={temperature} --set start={start} --seed {seed} --ticks 7"
        );
        let alone = report(&project, &alone)["readback"]["m"].as_f64().unwrap();
        assert_eq!(m.parse::<f32>().unwrap(), alone as f32, "{row}");
    }
}

#[test]
fn until_ends_each_run_on_its_own_tick_and_averages_stop_there() {
    let project = project();
    expect(
        &project,
        "sweep p.ron --vary gain=1,10,50 --until total>=100 --ticks 40 --measure total --average-from 3 --out t.csv",
        1,
        "1 of 3 runs failed",
    );
    let early = "50,0,1,,\"it ended before tick 3, where averaging begins\"";
    assert_eq!(lines(&project)[1..], ["1,0,40,43,ok", "10,0,5,80,ok", early]);
}

#[test]
fn a_run_that_fails_is_a_row_that_says_why() {
    let project = project();
    expect(
        &project,
        "sweep p.ron --vary gain=13,0 --vary size=2,0 --ticks 9 --measure total/gain --out t.csv",
        1,
        "4 of 4 runs failed",
    );
    let rows = lines(&project);
    assert!(rows[1].starts_with("13,2,0,4,,\"check \"\"small\"\" failed in tick 3"), "{rows:#?}");
    assert!(rows[2].starts_with("13,0,0,0,,\"p.ron:2: a size of `cells` is 0"), "{rows:#?}");
    assert_eq!(rows[3], "0,2,0,9,NaN,`total/gain` is NaN");
}

#[test]
fn mistakes_are_refused_before_anything_runs() {
    let project = project();
    let cases = [
        ("--vary gian=1,2 --ticks 1 --measure total", "did you mean `gain`"),
        ("--vary gain=1,2000 --ticks 1 --measure total", "cannot set `gain`"),
        ("--vary gain=1,1.0 --ticks 1 --measure total", "twice"),
        ("--vary gain=1 --vary gain=2 --ticks 1 --measure total", "two columns would be called `gain`"),
        ("--vary gain=1 --set gain=2 --ticks 1 --measure total", "both set and varied"),
        ("--ticks 1 --measure totl", "cannot measure `totl`"),
        ("--measure total", "needs a number of ticks"),
        ("--ticks 5 --measure total --average-from 6", "ends before tick 6"),
        ("--ticks 1 --measure total --seeds 0", "at least one seed"),
        ("--ticks 1 --measure total --seeds 500001 --vary gain=1,2", "the limit of 1000000 runs"),
    ];
    for (flags, says) in cases {
        expect(&project, &format!("sweep p.ron {flags} --out t.csv"), 2, says);
        assert!(!project.path("t.csv").exists() && !project.path("t.csv.settings.json").exists());
    }
    let before = project.read("p.ron");
    expect(&project, "sweep p.ron --ticks 1 --measure total --out p.ron", 2, "says which sweep made it");
    assert_eq!(project.read("p.ron"), before);
}

const SMALL: &str = "sweep p.ron --vary gain=1,2,3 --ticks 2 --measure total --out t.csv";

#[test]
fn only_missing_rows_are_run_however_the_file_was_left() {
    let project = project();
    expect(&project, SMALL, 0, "");
    // 77 is no real result, so it shows that the row was kept.
    let header = "gain,seed,ticks,total,status";
    let leftovers = [
        format!("{header}\n2,0,2,77,ok\n3,0,2,1"),
        format!("{header}\n2,0,2,77,ok\n3,0,2,12,o"),
        format!("\u{feff}{header}\r\n2.0,0,2,77,ok"),
    ];
    for leftover in leftovers {
        project.write("t.csv", leftover);
        expect(&project, SMALL, 0, "1 of 3 runs are in `t.csv` already");
        assert_eq!(lines(&project), [header, "1,0,2,4,ok", "2,0,2,77,ok", "3,0,2,12,ok"]);
    }
    expect(&project, &format!("{SMALL} --adapter none"), 0, "3 of 3 runs");
}

#[test]
fn a_file_from_other_settings_is_refused_and_left_whole() {
    let project = project();
    expect(&project, SMALL, 0, "");
    let table = project.read("t.csv");
    expect(&project, &SMALL.replace("--ticks 2", "--ticks 3"), 2, "--ticks differs");
    expect(&project, &SMALL.replace("1,2,3", "1,2"), 2, "--vary differs");
    expect(&project, &format!("{SMALL} --set size=5"), 2, "--set differs");
    project.write("t.csv", format!("{table}9,0,2,36,ok\n"));
    expect(&project, SMALL, 2, "a row on line 5 that is no run of this sweep");
    project.write("t.csv", &table);
    project.edit("s.wgsl", "+ params.seed", "+ 2 * params.seed");
    expect(&project, SMALL, 2, "the pipeline's files differ");
    assert_eq!(project.read("t.csv"), table);
}

#[test]
fn a_sweep_goes_on_after_a_stop_and_after_a_kill() {
    let project = project();
    let sweep = "sweep p.ron --vary gain=20:59:1 --ticks 600 --measure total --out t.csv";
    let rows =
        || std::fs::read_to_string(project.path("t.csv")).map_or(0, |text| text.lines().count().saturating_sub(1));
    for signal in ["INT", "KILL"] {
        let before = rows();
        let running = Running::start(&mut passgraph(&project, sweep));
        while rows() == before {
            std::thread::sleep(Duration::from_millis(2));
        }
        running.signal("STOP");
        expect(&project, sweep, 2, "another sweep is writing `t.csv`");
        running.signal(signal);
        if signal == "INT" {
            running.signal("CONT");
            running.wait().expect(0, "the same command does the rest");
        } else {
            running.wait();
        }
    }
    expect(&project, sweep, 0, "runs are in `t.csv` already");
    let expected: Vec<_> = (20..60).map(|gain| format!("{gain},0,600,{},ok", 1200 * gain)).collect();
    assert_eq!(lines(&project)[1..], expected);
}
