//! The shipped materials and scenes, and what users stored with the first release.

use std::fs;

use passgraph::Snapshot;

use super::farm::{Farm, Project, preset, seeds, shipped, start};
use super::state::*;
use crate::support::{gpu, software_gpus};

/// The text of each shipped row, from its name on.
fn shipped_rows() -> Vec<String> {
    let mut text = fs::read_to_string("materials/ant_farm.ron").unwrap();
    for file in fs::read_dir("materials/ant_farm/library").unwrap() {
        text += &fs::read_to_string(file.unwrap().path()).unwrap();
    }
    text.split("name: \"").skip(1).map(str::to_owned).collect()
}

fn name_of(row: &str) -> &str {
    row.split('"').next().unwrap()
}

#[test]
fn at_least_eighty_materials_are_in_the_palette_with_a_doc_and_a_group() {
    let farm = Farm::empty(shipped(32), 1);
    let rows = shipped_rows();
    for row in &rows {
        assert!(farm.sim.row("materials", name_of(row)).is_some(), "the pipeline does not list {}", name_of(row));
        assert!(row.contains("doc: \"") && (row.contains("group: \"") || row.contains("like: \"")), "{row}");
    }
    assert!(rows.iter().filter(|row| !row.contains("hidden: true")).count() >= 80);
}

#[test]
fn the_newer_materials_act_on_each_other() {
    let mut farm = Farm::without_ants(shipped(32), 1);
    for (upper, lower, product) in [
        ("water", "cement", "concrete"),
        ("water", "heater", "steam"),
        ("water", "cooler", "ice"),
        ("liquid_nitrogen", "water", "ice"),
        ("brine", "heater", "salt"),
        ("brine", "iron", "rust"),
        ("lye", "acid", "brine"),
        ("soda", "acid", "foam"),
        ("acid", "iron", "hydrogen"),
        ("sodium", "water", "lye"),
        ("lead", "heater", "molten_lead"),
        ("iron", "furnace", "molten_iron"),
        ("thermite", "ember", "molten_iron"),
        ("molten_gold", "cooler", "gold"),
        ("clay", "furnace", "brick"),
        ("lamp", "battery", "lit_lamp"),
        ("corn", "heater", "popcorn"),
        ("sugar", "heater", "caramel"),
        ("yeast", "honey", "alcohol"),
        ("acorn", "loam", "wood"),
        ("sprout", "loam", "vine"),
        ("firework", "ember", "glitter"),
    ] {
        farm.lay_out(farm.blank().fill(0..32, 22..26, farm.id(upper)).fill(0..32, 26..32, farm.id(lower)), &[]);
        let made = farm.id(product);
        let found = farm.ticks_until(10, 900, |farm| farm.cells().count(made) >= 5);
        assert!(found.is_some(), "{upper} on {lower} makes no {product}");
    }
}

#[test]
fn a_pulse_runs_along_a_wire_once() {
    let mut farm = Farm::without_ants(shipped(64), 1);
    let [wire, spark, tnt] = ["wire", "spark", "tnt"].map(|name| farm.id(name));
    let mut cells = farm.blank();
    cells.fill(2..50, 4..6, wire).fill(48..50, 4..56, wire).set((2, 4), spark).set((48, 56), tnt);
    farm.lay_out(&cells, &[]);
    assert_eq!(farm.run(60).cells().count(tnt), 1);
    let after = farm.run(120).cells();
    assert_eq!([after.count(tnt), after.count(spark)], [0, 0]);
}

/// Blocks of every shipped material, with air between them.
fn jumble(farm: &Farm, seed: u32) -> Cells {
    let ids: Vec<_> = shipped_rows().iter().map(|row| farm.id(name_of(row))).collect();
    let mut random = fastrand::Rng::with_seed(seed.into());
    let mut cells = farm.blank();
    for id in ids {
        let x = random.i32(0..60);
        let y = random.i32(0..60);
        cells.fill(x..x + 4, y..y + 4, id);
    }
    cells
}

#[test]
fn every_material_together_gives_the_same_bits_on_every_adapter_asleep_or_awake() {
    let thorough = Project::new();
    thorough.replace("shaders/ant_farm/sand.wgsl", "SKIP_QUIET_BLOCKS: bool = true", "SKIP_QUIET_BLOCKS: bool = false");
    for seed in seeds(1, 6) {
        // The jumble is in a corner, so that other tiles sleep until something is thrown into them.
        let cells = jumble(&Farm::empty(shipped(129), seed), seed);
        let hashes = |gpu, pipeline: passgraph::Loader| {
            let pipeline = pipeline.set("seed_world", false).set("ants_start_count", 0).set("fresh_air", 0.1);
            let mut sim = start(gpu, pipeline, seed).unwrap();
            sim.write("cells", &cells.values).unwrap();
            let ledger = sim.read::<u32>("ledger").unwrap();
            sim.write("ledger", &vec![0_u32; ledger.len()]).unwrap();
            sim.step(200).unwrap();
            sim.report().unwrap().hashes
        };
        let expected = hashes(gpu(), thorough.pipeline(129).set("skip_resting", false));
        assert!(expected.contains_key("heat") && expected.contains_key("blasts"));
        for gpu in software_gpus() {
            assert_eq!(hashes(gpu, shipped(129)), expected, "seed {seed}");
        }
    }
}

#[test]
fn each_scene_does_what_it_is_there_to_show() {
    for (name, product, ticks) in
        [("volcano", "lava", 100), ("machine", "lit_lamp", 400), ("demolition", "glitter", 600), ("flood", "home", 10)]
    {
        let mut farm = Farm::new(preset(name).set("ants_start_count", 0), 1);
        let made = farm.id(product);
        assert!(farm.ticks_until(10, ticks, |farm| farm.cells().count(made) >= 10).is_some(), "{name}");
    }
}

#[test]
fn every_jar_in_the_sandbox_has_its_own_material_and_label() {
    let mut farm = Farm::new(preset("large_sandbox").set("ants_start_count", 0), 1);
    let cells = farm.cells();
    let mut middles = Vec::new();
    for row in shipped_rows().iter().filter(|row| !row.contains("hidden: true")) {
        let id = farm.id(name_of(row));
        let places = cells.places_of(id);
        let inside = places.iter().find(|&&(x, y)| y < 180 && cells.material((x + 10, y + 10)) == id);
        if id > HOME && id != farm.id("ceramic") {
            let (x, y) = inside.unwrap_or_else(|| panic!("no jar of {}", name_of(row)));
            middles.push((x + 5, y + 5));
        }
    }
    let pixels = farm.sim.screenshot([1280, 720]).unwrap();
    let mut labels = std::collections::HashSet::new();
    for (x, y) in &middles {
        let mut ink = Vec::new();
        for row in 2 * y + 16..2 * y + 34 {
            ink.extend((2 * x - 26..2 * x + 28).map(|column| pixels[(row * 1280 + column) as usize * 4 + 1] < 120));
        }
        assert!(ink.iter().filter(|&&dark| dark).count() > 15, "the jar at ({x}, {y}) has no label");
        labels.insert(ink);
    }
    assert_eq!(labels.len(), middles.len());
}

#[test]
fn a_picture_is_the_world_even_if_seed_world_is_left_on() {
    let folder = tempfile::tempdir().unwrap();
    for side in [1, 8] {
        let file = folder.path().join("world.png");
        image::RgbaImage::from_pixel(side, side, image::Rgba([0x7b, 0x71, 0x6a, 255])).save(&file).unwrap();
        assert_eq!(Farm::new(shipped(32).data("map", &file), 1).cells().count(ROCK), 32 * 32);
    }
}

/// The first release made these from its own materials and `rows.ron`, in which two names have since been shipped.
const RELEASED: &str = "tests/fixtures/ant_farm_1";

fn with_released_rows() -> Project {
    let project = Project::new();
    project.write("materials/ant_farm/rows.ron", &fs::read_to_string(format!("{RELEASED}/rows.ron")).unwrap());
    project
}

/// A snapshot names its preset, so another size there would resize the world that was saved.
#[test]
fn the_first_releases_presets_keep_their_sizes() {
    for (name, width, height) in
        [("colony", 640, 360), ("arena", 640, 360), ("double_bridge", 256, 144), ("sandbox", 480, 270)]
    {
        assert_eq!(Farm::new(preset(name), 1).cells().values.len(), width * height, "{name}");
    }
}

#[test]
fn a_snapshot_of_the_first_release_loads_whole_and_runs_on() {
    let mut farm = Farm::new(with_released_rows().pipeline(64), 1);
    let snapshot = Snapshot::load(format!("{RELEASED}/farm.snapshot")).unwrap();
    assert_eq!(farm.sim.restore(&snapshot).unwrap(), [""; 0]);
    let report: serde_json::Value =
        serde_json::from_str(&fs::read_to_string(format!("{RELEASED}/report.json")).unwrap()).unwrap();
    let now = serde_json::to_value(farm.sim.report().unwrap().hashes).unwrap();
    for resource in ["cells", "scent", "ants", "presence"] {
        assert_eq!(now[resource], report["hashes"][resource], "{resource}");
    }
    let [slime, lava] = ["slime", "lava"].map(|name| farm.id(name));
    let cells = farm.cells();
    assert!(cells.count(slime) > 20);
    assert_eq!(super::lab::temperature_at(&mut farm, cells.places_of(lava)[0]), 1200.0);
    assert!(farm.run(100).cells() != cells);
}

#[test]
fn a_row_file_of_the_first_release_keeps_its_meaning() {
    let mut farm = Farm::without_ants(with_released_rows().pipeline(32), 1);
    // Its slime is not sticky, its iron is a powder, and its brand is hot only by its tag.
    let [slime, iron, brand, ice] = ["slime", "iron", "brand", "ice"].map(|name| farm.id(name));
    let mut cells = farm.blank();
    cells.fill(2..6, 0..2, slime).fill(12..16, 0..2, iron).fill(24..28, 10..11, brand).fill(24..28, 9..10, ice);
    farm.lay_out(&cells, &[]);
    let after = farm.run(100).cells();
    assert!(after.top_of(slime) > 24 && after.top_of(iron) > 24 && after.count(ice) == 0);
}
