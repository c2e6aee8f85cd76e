//! Every back end gives the known answer, or refuses at a line with its cause.

mod buffers;
mod depth;
mod drawing;
mod expressions;
mod kinds;
mod texels;
mod textures;

use passgraph::{Error, Gpu, Loader, Simulation};

use crate::support::software_gpus;

/// Starts a pipeline, or returns the message with which it is refused.
fn start(gpu: &Gpu, loader: Loader) -> Result<Simulation, String> {
    match loader.load().and_then(|pipeline| Simulation::new(gpu, pipeline, 0)) {
        Ok(simulation) => Ok(simulation),
        Err(Error::Invalid(diagnostics)) => {
            let first = diagnostics.iter().find(|it| it.severity == passgraph::Severity::Error).unwrap();
            assert!(!first.spans.is_empty(), "refused at no line: {first}");
            Err(first.message.clone())
        }
        Err(other) => panic!("neither started nor refused: {other}"),
    }
}

/// What became of one cell of a matrix.
enum Outcome {
    Right,
    Refused(String),
    Wrong(String),
}

/// Runs every cell on both adapters. None may be wrong, a refusal must name one of `causes`, and at least `floor` must
/// run on each adapter.
fn run_matrix<Cell: std::fmt::Display>(
    cells: &[Cell],
    causes: &[&str],
    floor: usize,
    run: impl Fn(&Gpu, &Cell) -> Outcome,
) {
    let mut failures = Vec::new();
    for (adapter, gpu) in ["first", "second"].into_iter().zip(software_gpus()) {
        let mut ran = 0;
        for cell in cells {
            match run(gpu, cell) {
                Outcome::Right => ran += 1,
                Outcome::Refused(message) if causes.iter().any(|cause| message.contains(cause)) => {}
                Outcome::Refused(message) | Outcome::Wrong(message) => {
                    failures.push(format!("{adapter} adapter, {cell}: {message}"));
                }
            }
        }
        println!("{adapter} adapter: {ran} of {} cells ran", cells.len());
        if ran < floor {
            failures.push(format!("{adapter} adapter: only {ran} cells ran, of at least {floor}"));
        }
    }
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}
