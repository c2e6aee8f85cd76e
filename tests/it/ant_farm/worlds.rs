//! Seeded and loaded worlds, the presets, and runs that repeat.

use std::fs;
use std::process::Command;

use super::farm::{Farm, Project, preset, quick_or_long, seeds, shipped, start};
use super::state::*;
use crate::support::{gpu, software_gpus};

#[test]
fn a_seed_makes_one_world_with_food_that_can_be_reached_from_home() {
    for (view, size) in [("Side", 32), ("Side", 101), ("Side", 512), ("Top", 32), ("Top", 101), ("Top", 512)] {
        let world = |seed| Farm::new(shipped(size).set("view", view), seed).cells();
        let worlds: Vec<_> = seeds(2, 12).map(world).collect();
        assert!(world(1) == worlds[0] && worlds[0] != worlds[1]);
        for (seed, cells) in (1..).zip(&worlds) {
            let steps = cells.steps_from(&cells.places_of(HOME));
            let reached = |&place: &Place| sides(place).iter().any(|&side| steps.get(side).flatten().is_some());
            assert!(cells.places_of(FOOD).iter().any(reached), "{view} view, size {size}, seed {seed}");
        }
    }
}

#[test]
fn the_pool_starts_with_four_ants_at_home() {
    let mut farm = Farm::new(shipped(64), 1);
    assert_eq!((farm.stat("active_ants"), farm.stat("budget")), (4.0, 512.0));
    let cells = farm.cells();
    let ants = farm.ants();
    assert!(ants.iter().all(|ant| sides(ant.place).iter().any(|&side| cells.material(side) == HOME)));
    assert!(ants.windows(2).all(|pair| pair[0].personality != pair[1].personality));
    assert_eq!(Farm::new(shipped(64).set("ant_budget", 7).set("ants_start_count", 50), 1).ants().len(), 7);
}

#[test]
fn totals_stay_exact() {
    for (view, size) in [("Side", 33), ("Side", 64), ("Side", 97), ("Top", 51)] {
        for seed in seeds(1, 6) {
            let mut farm = Farm::new(shipped(size).set("view", view).set("ants_start_count", 150), seed);
            let start = farm.amounts();
            let powder: u32 =
                start.iter().sum::<u32>() - [ROCK, FOOD, HOME].map(|id| start[id as usize]).iter().sum::<u32>();
            for _ in 0..quick_or_long(4, 8) {
                assert_eq!(farm.run(250).amounts(), start);
                assert_eq!(farm.stat("food_total"), f64::from(start[FOOD as usize]));
                assert_eq!(farm.stat("powder_total"), f64::from(powder));
            }
            assert!(farm.stat("delivered") > 0.0 && (view == "Top" || farm.stat("dug") > 0.0));
        }
    }
}

#[test]
fn every_adapter_gives_the_same_bits() {
    for (name, size) in [("colony", 97), ("arena", 64), ("sandbox", 120)] {
        let hashes = |gpu| {
            let pipeline = preset(name).set("world_size", size).set("ants_start_count", 200).set("brush", "lava");
            let mut sim = start(gpu, pipeline, 7).unwrap();
            sim.step(100).unwrap();
            for (point, buttons) in [([-3.5, 4.25], 1), ([50.0, 13.0], 1), ([50.0, 13.0], 0)] {
                sim.pointer(point, buttons).unwrap();
            }
            sim.step(200).unwrap();
            sim.report().unwrap().hashes
        };
        let expected = hashes(gpu());
        assert!(["cells", "scent", "ants", "stats"].iter().all(|resource| expected.contains_key(*resource)));
        for gpu in software_gpus() {
            assert_eq!(hashes(gpu), expected, "{name}");
        }
    }
}

#[test]
fn skipping_work_changes_no_bit() {
    let thorough = Project::new();
    thorough.replace("shaders/ant_farm/sand.wgsl", "SKIP_QUIET_BLOCKS: bool = true", "SKIP_QUIET_BLOCKS: bool = false");
    let thorough = thorough.pipeline(160).set("skip_resting", false);
    let pipelines = [thorough, shipped(160).set("tuned_for", "Software"), shipped(160).set("tuned_for", "Gpu")];
    let [thorough, software, gpu] = pipelines.map(|pipeline| {
        let mut farm = Farm::new(pipeline.set("ants_start_count", 20).set("brush_radius", 9), 3);
        for (x, material) in (10_u8..).step_by(31).zip(["water", "lava", "dirt", "snow", "smoke"]) {
            farm.sim.set("brush", material).unwrap();
            farm.run(40).sim.pointer([x.into(), 12.0], 1).unwrap();
            farm.sim.pointer([x.into(), 12.0], 0).unwrap();
        }
        // This undermines soil that has long been asleep.
        farm.run(40).sim.pointer([96.0, 100.0], 2).unwrap();
        farm.sim.pointer([96.0, 100.0], 0).unwrap();
        (farm.run(160).sim.report().unwrap().hashes, farm.sim.read::<f32>("activity").unwrap()[0])
    });
    assert!(software.0 == thorough.0 && gpu.0 == thorough.0);
    assert!(thorough.1 == 1.0 && software.1 < 0.7 && gpu.1 < 0.7, "tiles awake: {} and {}", software.1, gpu.1);
}

#[test]
fn sleep_changes_no_bit_when_passes_are_moved_or_repeated() {
    let project = Project::new();
    let file = "pipelines/ant_farm.ron";
    let sand = r#"Compute(name: "more sand", shader: "sand.wgsl", overwrites: true,
        workgroups: ("width(calm)", "height(calm) / 2", 1), when: "tick % 3 == 0"),"#;
    let census = r#"Compute(name: "census","#;
    project.replace(file, census, &format!("{sand} {census}"));
    project.replace(file, r#"name: "sand","#, r#"name: "sand", after: ["discretize"],"#);
    let [asleep, awake] = [true, false].map(|skip| {
        let mut farm = Farm::new(project.pipeline(128).set("ants_start_count", 60).set("skip_resting", skip), 4);
        farm.run(60).sim.pointer([40.0, 70.0], 2).unwrap();
        (farm.run(240).sim.report().unwrap().hashes, farm.sim.read::<f32>("activity").unwrap()[0])
    });
    assert!(asleep.0 == awake.0 && asleep.1 < awake.1, "tiles awake: {} and {}", asleep.1, awake.1);
}

#[test]
fn a_pass_that_knows_nothing_of_sleep_may_change_cells() {
    let project = Project::new();
    project.write(
        "shaders/ant_farm/rain.wgsl",
        "var<storage, read_write> cells: array<u32>;
        @compute @workgroup_size(1) fn rain() { cells[5 * 64 + 7] = 0x1001u; }",
    );
    let rain = r#"Compute(name: "rain", threads: 1, when: "tick == 30"),"#;
    project.replace("pipelines/ant_farm.ron", "tick: [", &format!("tick: [{rain}"));
    project.replace("pipelines/ant_farm.ron", "stats.powder_total == stats.powder_booked", "1");
    project.replace("pipelines/ant_farm.ron", "stats.unbalanced == 0", "1");
    let mut farm = Farm::empty(project.pipeline(64), 1);
    assert_eq!(farm.run(24).sim.read::<f32>("activity").unwrap()[0], 0.0);
    let grains = farm.run(200).cells().places_of(SAND);
    assert!(matches!(grains[..], [(_, 63)]) && farm.stat("powder_total") == 1.0, "{grains:?}");
}

#[test]
fn sorting_the_ants_changes_no_bit() {
    let [unsorted, sorted] = ["Software", "Gpu"].map(|tuning| {
        let pipeline = shipped(128).set("ant_budget", 70_000).set("ants_start_count", 9000).set("ants_start", "Spread");
        let mut farm = Farm::new(pipeline.set("tuned_for", tuning), 2);
        (farm.run(20).sim.report().unwrap().hashes, farm.sim.read::<u32>("order").unwrap())
    });
    assert!(sorted.0 == unsorted.0 && sorted.1 != unsorted.1);
}

#[test]
fn every_preset_is_at_work() {
    for name in ["colony", "arena", "double_bridge", "sandbox", "million"] {
        let mut farm = Farm::new(preset(name).set("world_size", 128).set("ant_budget", 128), 1);
        assert!(farm.ticks_until(100, 1000, |farm| farm.stat("delivered") >= 10.0).is_some(), "{name}");
    }
}

#[test]
fn a_world_is_empty_or_a_picture_when_it_is_not_seeded() {
    assert_eq!(Farm::new(shipped(32).set("seed_world", false), 1).cells().count(AIR), 32 * 32);

    // Transparent, the table's own colours, and one that is only near water's.
    let colors = [[0, 0, 0, 0], [0xe8, 0xa3, 0x3a, 255], [0x38, 0x88, 0xd0, 255], [0x7b, 0x71, 0x6a, 255]];
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("world.png");
    image::RgbaImage::from_fn(16, 16, |_, y| image::Rgba(colors[y as usize / 4])).save(&file).unwrap();
    let mut farm = Farm::new(shipped(32).set("seed_world", false).data("map", &file), 1);
    let bands = [AIR, HOME, farm.id("water"), ROCK];
    assert!(farm.cells().iter().all(|((_, y), cell)| cell == bands[y as usize / 8]));
    assert!(farm.ants().iter().all(|ant| ant.place.1 == 7), "the ants start on the picture's home");
}

#[test]
fn sprites_show_heading_and_cargo() {
    let mut farm = Farm::empty(shipped(32).set("view", "Top").set("ant_size", 12), 1);
    let mut picture = |ant: Ant| {
        farm.lay_out(&farm.blank(), &[ant]);
        let pixels = farm.sim.screenshot([128, 128]).unwrap();
        let red = |(_, pixel): &(usize, &[u8])| pixel[0] > 200 && pixel[1] < 120;
        pixels.chunks(4).enumerate().filter(red).map(|(index, _)| (index % 128, index / 128)).collect::<Vec<_>>()
    };
    let ant = Ant::forager((16, 16));
    assert_eq!(picture(ant), []);
    let east = picture(ant.carrying(FOOD));
    let south = picture(Ant { heading: 0x4000, ..ant.carrying(FOOD) });
    assert!(east.len() > 50 && east.iter().all(|&(x, _)| x > 76));
    assert!(south.len() > 50 && south.iter().all(|&(_, y)| y > 76));
}

/// The tests decode the state by their own reading of the manual, so this holds the pipeline's names against that.
#[test]
fn dumps_name_the_fields_of_cells_and_ants() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_passgraph"));
    command.args("run pipelines/ant_farm.ron --headless --ticks 40 --set world_size=32".split(' '));
    let dumps = ["cells.material", "cells.underground", "ants.body.x.cell", "ants.mind.x.level"];
    for dump in dumps {
        command.arg("--dump").arg(format!("{dump}={}.npy", folder.path().join(dump).display()));
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut farm = Farm::new(shipped(32), 0);
    let cells = farm.run(40).cells().values;
    let pool: Vec<_> = farm.sim.read("ants").unwrap().into_iter().map(Ant::unpack).collect();
    let expected: [Vec<u32>; 4] = [
        cells.iter().map(|cell| cell & 0xff).collect(),
        cells.iter().map(|cell| u32::from(cell & UNDERGROUND != 0)).collect(),
        pool.iter().map(|ant| ant.place.0 as u32).collect(),
        pool.iter().map(|ant| ant.level as u32).collect(),
    ];
    for (dump, numbers) in dumps.into_iter().zip(expected) {
        let file = fs::read(folder.path().join(format!("{dump}.npy"))).unwrap();
        assert!(numbers.iter().any(|&number| number != 0), "{dump}");
        assert!(file.ends_with(bytemuck::cast_slice(&numbers)), "{dump}");
    }
}
