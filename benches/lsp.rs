//! How long the language server takes to answer on the ant farm, from sending a request to having read the response.
//!
//! `cargo bench --bench lsp`

#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../tests/it/commands/lsp/client.rs"]
mod client;

use std::time::{Duration, Instant};

use client::{Client, position};

const PIPELINE: &str = "pipelines/ant_farm.ron";
const ROWS: &str = "materials/ant_farm.ron";
/// It has many imports.
const SHADER: &str = "shaders/ant_farm/ants/brain.wgsl";

/// A method, a file, and the place in it.
const REQUESTS: [(&str, &str, &str); 10] = [
    ("completion", SHADER, "return |"),
    ("completion", SHADER, " ant.|"),
    ("completion", PIPELINE, "Compute(|name"),
    ("completion", PIPELINE, "when: \"|"),
    ("completion", ROWS, " |density: 1.6"),
    ("hover", SHADER, " ant.|"),
    ("hover", PIPELINE, "width(|cells)"),
    ("definition", SHADER, " ant.|"),
    ("definition", PIPELINE, "width(|cells)"),
    ("references", PIPELINE, "\"|world_size\""),
];

const REQUEST_ROUNDS: usize = 21;
const CHECK_ROUNDS: usize = 5;

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let milliseconds = |index: usize| times[index].as_secs_f64() * 1000.0;
    println!("{what}: median {:.1} ms, longest {:.1} ms", milliseconds(times.len() / 2), milliseconds(times.len() - 1));
}

fn main() {
    // The project's own files are only read. Every edit stays unsaved.
    let mut client = Client::start(env!("CARGO_MANIFEST_DIR").as_ref());
    let started = Instant::now();
    client.open(SHADER);
    report("from opening a shader to its first diagnostics", vec![started.elapsed()]);
    client.open(PIPELINE);
    client.open(ROWS);

    // Each request comes straight after a change, so the file is outlined anew while a build goes on beside it.
    for (method, file, marked) in REQUESTS {
        let text = client.text(file);
        let place = position(&text, marked);
        let mut times = Vec::new();
        for round in 0..REQUEST_ROUNDS {
            let started = Instant::now();
            client.set_text(file, &format!("{text}// {round}\n"));
            let result = client.ask_at(method, file, place.clone());
            times.push(started.elapsed());
            let list = if method == "completion" { &result["items"] } else { &result };
            assert!(!list.is_null() && list.as_array().is_none_or(|list| !list.is_empty()), "{method} at {marked}");
        }
        report(&format!("{method} in {file} at `{marked}`"), times);
        client.set_text(file, &text);
        client.settle(file);
    }

    for file in [SHADER, PIPELINE, ROWS] {
        let text = client.text(file);
        let mut times = Vec::new();
        for round in 0..CHECK_ROUNDS {
            let started = Instant::now();
            client.set_text(file, &format!("{text}//{}\n", "-".repeat(round)));
            client.settle(file);
            times.push(started.elapsed());
        }
        report(&format!("from a change in {file} to its diagnostics"), times);
    }
}
