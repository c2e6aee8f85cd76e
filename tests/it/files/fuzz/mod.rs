//! Seeded mutation of pipelines, tables, expressions, imports and snapshots. Whatever passes `check` is also run,
//! and each test asserts what share of its cases got that far.
//!
//! `PASSGRAPH_FUZZ_SECONDS=600` goes on for that long from a seed of the clock's. A failure prints its seed, and
//! `PASSGRAPH_FUZZ_SEED` starts from one.

mod edits;

use std::io::{Read, Write};
use std::time::{Instant, SystemTime};

use fastrand::Rng;
use passgraph::{Error, Pipeline, Simulation, Snapshot};

use crate::support::gpu;

const FILES: [&str; 3] = ["everything.ron", "everything_kinds.ron", "everything.wgsl"];

/// What a word of each kind may become.
const NUMBERS: &str = "0 1 2 3 5 6 -1 0.5 64 65537 1e99 4294967295 4294967296 0x10 18446744073709551615 NaN";
const FORMATS: &str = "R32Uint R32Float R8Unorm Rg16Float Rgba8Snorm Rgba8UnormSrgb Bgra8Unorm Rgba32Float Rgba16Uint \
    Rgb10a2Uint Rg11b10Ufloat Rgb9e5Ufloat R16Unorm Depth16Unorm Depth24Plus Depth32Float";
const NOISE: [&str; 20] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    ",",
    ".",
    "\\",
    "/*",
    "//",
    "\n",
    "é",
    "\u{feff}",
    "\0",
    "None",
    "\n#import \"",
    "\n#import \"everything.wgsl\"\n",
];

/// `case` returns `Some` if it ran on the GPU to its end. At least `floor_percent` of the cases must.
fn each_seed(usual_count: u64, floor_percent: u64, case: impl Fn(&mut Rng) -> Option<()>) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let seconds = setting("PASSGRAPH_FUZZ_SECONDS");
    let clock = seconds.map(|_| SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64);
    let first = setting("PASSGRAPH_FUZZ_SEED").or(clock).unwrap_or(0);
    let started = Instant::now();
    let mut count = 0;
    let mut ran = 0;
    while count < usual_count || seconds.is_some_and(|seconds| started.elapsed().as_secs() < seconds) {
        let seed = first + count;
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&mut Rng::with_seed(seed))));
        let Ok(outcome) = outcome else { panic!("seed {seed} failed") };
        count += 1;
        ran += u64::from(outcome.is_some());
    }
    println!("{ran} of {count} cases ran on the GPU");
    assert!(100 * ran >= floor_percent * count, "only {ran} of {count} cases ran on the GPU");
}

/// Changes a few words or a line at random, which seldom leaves the text valid.
fn mutate(rng: &mut Rng, text: &str) -> String {
    let kind = |letter: char| u8::from(letter.is_alphanumeric() || letter == '_');
    let letters: Vec<char> = text.chars().collect();
    let mut words: Vec<String> = letters.chunk_by(|&a, &b| kind(a) & kind(b) == 1).map(String::from_iter).collect();
    let is_word = |word: &String| word.starts_with(char::is_alphanumeric);
    let pick = |rng: &mut Rng, list: &str| rng.choice(list.split_whitespace().collect::<Vec<_>>()).unwrap().to_owned();
    for _ in 0..rng.usize(1..=3) {
        let at = (0..8).map(|_| rng.usize(..words.len())).find(|&at| is_word(&words[at])).unwrap_or(0);
        // Most changes keep the kind of word, so that many files get past the parser.
        let like = |other: &&String| {
            let quoted = |index: usize| words[index.saturating_sub(1)] == "\"";
            is_word(other) && quoted(at) == quoted(words.element_offset(other).unwrap())
        };
        words[at] = match rng.u8(..10) {
            0 => format!("{}{}", words[at], rng.choice(NOISE).unwrap()),
            1 => String::new(),
            _ if words[at].starts_with(|it: char| it.is_ascii_digit()) => pick(rng, NUMBERS),
            _ if FORMATS.split_whitespace().any(|format| format == words[at]) => pick(rng, FORMATS),
            _ => rng.choice(words.iter().filter(like).collect::<Vec<_>>()).cloned().unwrap_or_default(),
        };
    }
    let mut lines: Vec<String> = words.concat().split_inclusive('\n').map(String::from).collect();
    if rng.u8(..3) == 0 {
        lines = text.split_inclusive('\n').map(String::from).collect();
        let a = rng.usize(..lines.len());
        let b = rng.usize(..lines.len());
        if rng.bool() { lines.swap(a, b) } else { lines[a].clear() }
    }
    lines.concat()
}

/// Mistakes in files and failed checks are fair outcomes. An error of wgpu's, or a caught panic, is not.
fn judge<T>(outcome: passgraph::Result<T>) -> Option<T> {
    let error = match outcome {
        Ok(value) => return Some(value),
        Err(error) => error,
    };
    let text = error.to_string();
    let unforeseen = ["an internal error", "cannot build", "cannot allocate"].iter().any(|sign| text.contains(sign));
    assert!(!unforeseen && !matches!(error, Error::Gpu(_)), "{text}");
    None
}

fn exercise(simulation: &mut Simulation) -> Option<()> {
    judge(simulation.step(3))?;
    judge(simulation.pointer([1.0, 2.0], 1))?;
    judge(simulation.screenshot([9, 7]))?;
    judge(simulation.report()).map(drop)
}

fn fixtures() -> [String; 3] {
    FILES.map(|name| std::fs::read_to_string(format!("tests/fixtures/{name}")).unwrap())
}

fn load(texts: &[String; 3]) -> Option<Pipeline> {
    judge(Pipeline::memory(FILES[0], FILES.into_iter().zip(texts)).load())
}

#[test]
fn mutated_files_never_panic_or_reach_a_wgpu_error() {
    let originals = fixtures();
    each_seed(800, 8, |rng| {
        let mut texts = originals.clone();
        let chosen = rng.choice([0, 0, 0, 0, 1, 2]).unwrap();
        texts[chosen] = mutate(rng, &texts[chosen]);
        let pipeline = load(&texts)?;
        // Sizes this large are fair, but would only make the test slow.
        if ["65537", "4294967295"].iter().any(|large| texts[chosen].contains(large)) {
            return None;
        }
        exercise(&mut judge(Simulation::new(gpu(), pipeline, 0))?)
    });
}

#[test]
fn edited_pipelines_run_and_carry_their_state_over() {
    let originals = fixtures();
    let earlier = Snapshot::load("tests/fixtures/version_1.snapshot").unwrap();
    each_seed(100, 90, |rng| {
        let mut texts = originals.clone();
        texts[0] = edits::edit(rng, &texts[0]);
        let mut simulation = judge(Simulation::new(gpu(), load(&texts)?, 0))?;
        exercise(&mut simulation)?;
        let own = judge(simulation.snapshot())?;
        judge(simulation.restore(if rng.bool() { &own } else { &earlier }))?;
        judge(simulation.step(1))
    });
}

/// A snapshot file around an index and data, with a checksum that matches, so that the readers behind it are reached.
fn seal(start: &[u8], index: &str, data: &[u8]) -> Vec<u8> {
    let mut body = flate2::write::DeflateEncoder::new(start.to_vec(), flate2::Compression::fast());
    body.write_all(&[&(index.len() as u32).to_le_bytes(), index.as_bytes(), data].concat()).unwrap();
    let mut file = body.finish().unwrap();
    file.extend(twox_hash::XxHash3_64::oneshot(&file).to_le_bytes());
    file
}

#[test]
fn mutated_snapshots_never_panic_or_reach_a_wgpu_error() {
    let file = std::fs::read("tests/fixtures/version_1.snapshot").unwrap();
    let mut body = Vec::new();
    flate2::read::DeflateDecoder::new(&file[16..]).read_to_end(&mut body).unwrap();
    let (index, data) = body[4..].split_at(u32::from_le_bytes(body[..4].try_into().unwrap()) as usize);
    let index = str::from_utf8(index).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mutated");
    let pipeline = Pipeline::file("tests/fixtures/everything.ron").load().unwrap();
    each_seed(400, 15, |rng| {
        let data = [data, &[0; 4096][..rng.usize(..4096)]].concat();
        std::fs::write(&path, seal(&file[..16], &mutate(rng, index), &data)).unwrap();
        let snapshot = judge(Snapshot::load(&path))?;
        let mut simulation = Simulation::new(gpu(), pipeline.clone(), 0).unwrap();
        judge(simulation.restore(&snapshot))?;
        exercise(&mut simulation)
    });
}
