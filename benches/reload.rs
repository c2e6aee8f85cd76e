//! The time from saving one of the ant farm's shaders until the running simulation has taken it up.
//!
//! `cargo bench --bench reload`

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

/// A file, and a number in it with the text that leads up to it.
const EDITS: [(&str, &str); 7] = [
    ("stats", "1.0 / f32(CERTAIN"),
    ("discretize", "ant.lost > 0u"),
    ("scent", "STALE_PER_DIAGONAL = 11u"),
    ("merge", "mark.level != 0u"),
    ("census", "best_door != 0u"),
    ("sand/motion", "SIFT_CHANCE = CERTAIN / 64u"),
    ("ants/brain", "STRONG_TRAIL = 36000u"),
];

/// The median milliseconds for each of [`EDITS`], which adds numbers from `fresh` on.
fn reload_times(fresh: u32) -> [u128; EDITS.len()] {
    let (folder, passgraph) = (tempfile::tempdir().unwrap(), || Command::new(env!("CARGO_BIN_EXE_passgraph")));
    assert!(passgraph().args(["new", "--from", "ant_farm"]).arg(folder.path()).output().unwrap().status.success());
    let mut command = passgraph();
    command.args("run --preset colony --headless --watch --rate 1000 --json --every 100".split(' ')).arg(folder.path());
    let mut run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut reports = BufReader::new(run.stdout.take().unwrap()).lines();
    reports.next().expect("a first report").unwrap();
    std::thread::spawn(|| reports.count());
    let mut messages = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);

    let times = EDITS.map(|(name, number)| {
        let path = folder.path().join(format!("shaders/ant_farm/{name}.wgsl"));
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(number), "{name} has no `{number}`");
        let mut times = [1, 2, 3, 4, 5].map(|edit| {
            std::thread::sleep(Duration::from_millis(100));
            let saved = Instant::now();
            std::fs::write(&path, text.replace(number, &format!("{number} + {}u", fresh + edit))).unwrap();
            let message = messages.next().unwrap();
            assert!(message.starts_with("reloaded") && !message.ends_with("compiled: 0"), "{message}");
            saved.elapsed().as_millis()
        });
        *times.select_nth_unstable(2).1
    });
    run.kill().and_then(|()| run.wait()).unwrap();
    times
}

/// Drivers keep what they have compiled on disk. So the first run has numbers of its own, and the second, with the same
/// ones, shows the time without the driver's compiler.
fn main() {
    let fresh = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros() % 20_000;
    for ((name, _), (new, seen)) in EDITS.iter().zip(reload_times(fresh).into_iter().zip(reload_times(fresh))) {
        println!("{name}: {new} ms, and {seen} ms for code that the driver has compiled before");
    }
}
