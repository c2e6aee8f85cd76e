//! `run --debug`: what it finds, what it lets pass, and where it leaves the run.

mod builtins;
mod planted;
mod printing;
mod sound;
mod stopping;

use passgraph::{Error, Finding, Gpu, Loader, Simulation};

/// The header of an entry point called `go`, with 8 threads to a workgroup.
const GO: &str = "@compute @workgroup_size(8)
    fn go(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32)";

/// Writes out `GO` on one line, so that the lines after it keep their numbers.
fn with_entry(shader: &str) -> String {
    shader.replace("GO", &GO.replace('\n', " "))
}

fn checked(sections: &str, shader: &str) -> Loader {
    crate::inline::loader(sections, &with_entry(shader)).debug(true)
}

/// Runs some ticks and draws a frame. Every pass must have been checked in full.
fn run_on(gpu: &Gpu, loader: Loader, ticks: u32) -> passgraph::Result<Simulation> {
    let mut simulation = Simulation::new(gpu, loader.load()?, 0)?;
    let ran = simulation.step(ticks).and_then(|()| simulation.screenshot([8, 8]));
    assert_eq!(simulation.take_debug_warnings(), [""; 0]);
    ran.map(|_| simulation)
}

#[track_caller]
fn finding<T>(outcome: passgraph::Result<T>) -> Finding {
    match outcome {
        Err(Error::Finding(finding)) => *finding,
        Err(other) => panic!("expected a finding, got {other}"),
        Ok(_) => panic!("expected a finding, but all went well"),
    }
}
