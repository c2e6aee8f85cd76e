//! The cost of checking, against naga's own, and how it grows with each part of a pipeline. It needs no GPU but for the
//! ticks.
//!
//! `cargo bench --bench scaling`

use std::path::Path;
use std::time::Instant;

use passgraph::{Gpu, Loader, Pipeline, Simulation};

#[path = "common/growth.rs"]
mod growth;
#[path = "common/imports.rs"]
mod imports;

/// The median of nine runs, in milliseconds.
fn time(mut work: impl FnMut()) -> f64 {
    let mut times = [0; 9].map(|_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    });
    times.sort_by(f64::total_cmp);
    times[4]
}

fn synthetic(passes: usize, rows: usize) -> Loader {
    let pass = |at| format!(r#"Compute(name: "{at}", shader: "add.wgsl", threads: 1),"#);
    let main = format!(
        r#"(version: 1, tables: {{"rows": Table(files: ["rows.ron"], max: {rows}, fields: {{"worth": U32()}})}},
        buffers: {{"total": Buffer()}}, tick: [{}])"#,
        (0..passes).map(pass).collect::<String>()
    );
    let rows = format!("[{}]", (0..rows).map(|at| format!("(name: \"r{at}\", worth: {at}),\n")).collect::<String>());
    let shader = "struct Row { worth: u32 } @group(0) @binding(0) var<storage> rows: array<Row>;
        @group(0) @binding(1) var<storage, read_write> total: u32;
        @compute @workgroup_size(1) fn add() { total += rows[total % arrayLength(&rows)].worth + 1u; }";
    Pipeline::memory("main.ron", [("main.ron", &*main), ("rows.ron", &*rows), ("add.wgsl", shader)])
}

fn main() {
    let mut shaders = Vec::new();
    for entry in Path::new("shaders/ant_farm").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            // Each of these but one has a pass of its own name.
            let pass = path.file_stem().unwrap().to_str().unwrap().replace("glow", "gather_glow");
            shaders.push(imports::plain_wgsl(&path, &pass));
        }
    }
    let naga = time(|| {
        for shader in &shaders {
            imports::analyse(shader);
        }
    });
    let check = time(|| _ = Pipeline::file("pipelines/ant_farm.ron").load().unwrap());
    println!("ant farm: check {check:.1} ms, naga alone {naga:.1} ms ({:.2}×)", check / naga);

    for family in growth::FAMILIES {
        let [small, large] = [1_000, 10_000].map(|size| {
            let loader = family.loader(size);
            time(|| assert_eq!(loader.clone().load().is_ok(), family.is_valid))
        });
        println!("{}, 1,000 to 10,000: check {small:.1} to {large:.1} ms ({:.1}×)", family.name, large / small);
    }

    let gpu = Gpu::new().unwrap();
    for (what, sizes) in [("passes", [(100, 10), (1000, 10)]), ("rows", [(1, 1000), (1, 10_000)])] {
        let [[check, tick], [more_check, more_tick]] = sizes.map(|(passes, rows)| {
            let loader = synthetic(passes, rows);
            let mut simulation = Simulation::new(&gpu, loader.clone().load().unwrap(), 0).unwrap();
            let ticks = time(|| _ = simulation.step(20).and_then(|()| simulation.read::<u32>("total")).unwrap());
            [time(|| _ = loader.clone().load().unwrap()), ticks / 20.0]
        });
        let check_ratio = more_check / check;
        let tick_ratio = more_tick / tick;
        println!(
            "ten times the {what}: check {check:.1} to {more_check:.1} ms ({check_ratio:.1}×), tick {tick:.3} to {more_tick:.3} ms ({tick_ratio:.1}×)"
        );
    }
}
