//! Every built-in runs clean, with the same state as without the checks.

use passgraph::{Loader, Pipeline, Simulation};

use crate::support::gpu;

/// With `is_exact`, the pipeline's state has only integers. Floats may be rounded differently around the checks.
fn runs_clean(loader: Loader, is_exact: bool, quick_ticks: u32) {
    let ticks = if std::env::var_os("PASSGRAPH_LONG").is_some() { 2_000 } else { quick_ticks };
    let run = |debug: bool| {
        let mut simulation = Simulation::new(gpu(), loader.clone().debug(debug).load().unwrap(), 1).unwrap();
        simulation.step(ticks / 2).unwrap();
        for (at, buttons) in [([1.0, 1.0], 1), ([-3.0, 20.0], 1), ([9.0, 9.0], 2), ([9.0, 9.0], 0)] {
            simulation.pointer(at, buttons).unwrap();
            simulation.step(ticks / 8).unwrap();
        }
        simulation.screenshot([50, 30]).unwrap();
        assert_eq!(simulation.take_debug_warnings(), [""; 0]);
        simulation.report().unwrap().hashes
    };
    let hashes = run(true);
    if is_exact {
        assert_eq!(hashes, run(false));
    }
}

#[test]
fn the_gallery_runs_clean() {
    let mut count = 0;
    for file in std::fs::read_dir("pipelines").unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        if let Some(name) = name.strip_suffix(".ron")
            && !["ant_farm", "hex_physics"].contains(&name)
        {
            // Two of them take many costly steps in a tick, which is slow on a CPU.
            let loader = match name {
                "granular" => Pipeline::builtin(name).set("population", 100),
                "cavity" => Pipeline::builtin(name).set("n", 37),
                _ => Pipeline::builtin(name),
            };
            runs_clean(loader, name == "life", 8);
            count += 1;
        }
    }
    assert!(count >= 8);
}

#[test]
fn hexagonal_physics_runs_clean() {
    runs_clean(Pipeline::builtin("hex_physics").set("world_size", 32), true, 8);
}

#[test]
fn the_ants_run_clean() {
    // A colony's slower passes take some tens of ticks to come round.
    for preset in ["colony", "demolition"] {
        runs_clean(
            Pipeline::builtin("ant_farm").preset(preset).set("world_size", 96).set("ant_budget", 256),
            true,
            128,
        );
    }
}
