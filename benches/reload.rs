//! The time from saving one of the ant farm's files until the first tick that uses it has run.
//!
//! `cargo bench --bench reload`

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

/// A shader, and a number in it with the text that leads up to it.
const SHADER_EDITS: [(&str, &str); 7] = [
    ("stats", "1.0 / f32(CERTAIN"),
    ("discretize", "ant.lost > 0u"),
    ("scent", "STALE_PER_DIAGONAL = 11u"),
    ("merge", "mark.level != 0u"),
    ("census", "best_door != 0u"),
    ("sand/motion", "SIFT_CHANCE = CERTAIN / 64u"),
    ("ants/brain", "STRONG_TRAIL = 36000u"),
];

struct Edit {
    file: String,
    /// The text that it adds to.
    place: &'static str,
    is_shader: bool,
}

fn edits() -> Vec<Edit> {
    let mut edits = vec![Edit { file: "materials/ant_farm.ron".into(), place: "density: 1.6", is_shader: false }];
    for (name, place) in SHADER_EDITS {
        edits.push(Edit { file: format!("shaders/ant_farm/{name}.wgsl"), place, is_shader: true });
    }
    edits
}

/// The median milliseconds for each of the [`edits`], which add numbers from `fresh` on.
fn reload_times(fresh: u32) -> Vec<u128> {
    let folder = tempfile::tempdir().unwrap();
    let passgraph = || Command::new(env!("CARGO_BIN_EXE_passgraph"));
    assert!(passgraph().args(["new", "--from", "ant_farm"]).arg(folder.path()).output().unwrap().status.success());
    let mut command = passgraph();
    command.args("run --preset colony --headless --watch --rate 1000 --series -".split(' ')).arg(folder.path());
    let mut run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);

    // Each row of the series starts with the number of ticks that have run.
    let rows = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
    let (sender, ticks) = mpsc::channel();
    std::thread::spawn(move || {
        for row in rows.skip(1) {
            let ticks: u64 = row.split(',').next().unwrap().parse().unwrap();
            _ = sender.send((ticks, Instant::now()));
        }
    });
    let time_of_tick_after = |tick: u64| ticks.iter().find(|&(ticks, _)| ticks > tick).expect("the run goes on").1;
    time_of_tick_after(0);

    let mut medians = Vec::new();
    for Edit { file, place, is_shader } in edits() {
        let path = folder.path().join(&file);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(place), "{file} has no `{place}`");
        let mut times = [1, 2, 3, 4, 5].map(|edit| {
            let added = if is_shader { format!(" + {}u", fresh + edit) } else { edit.to_string() };
            std::thread::sleep(Duration::from_millis(100));
            let saved = Instant::now();
            std::fs::write(&path, text.replacen(place, &format!("{place}{added}"), 1)).unwrap();
            let message = messages.next().unwrap();
            let tick = message.strip_prefix("reloaded at tick ").and_then(|rest| rest.split(' ').next()?.parse().ok());
            assert_eq!(message.ends_with("compiled: 0"), !is_shader, "{message}");
            (time_of_tick_after(tick.expect(&message)) - saved).as_millis()
        });
        medians.push(*times.select_nth_unstable(2).1);
    }
    run.kill().unwrap();
    run.wait().unwrap();
    medians
}

/// Drivers keep what they have compiled on disk. So the first run has numbers of its own, and the second, with the same
/// ones, shows the time without the driver's compiler.
fn main() {
    let fresh = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros() % 20_000;
    let first_run = reload_times(fresh);
    let second_run = reload_times(fresh);
    for (edit, (new, seen)) in edits().iter().zip(first_run.into_iter().zip(second_run)) {
        println!("{}: {new} ms, and {seen} ms for code that the driver has compiled before", edit.file);
    }
}
