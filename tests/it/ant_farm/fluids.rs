//! Liquids and gases, and what sinks through what.

use super::farm::{Farm, Project, mean, seeds, shipped, spread};
use super::state::*;

/// Gases that neither react nor expire.
const GASES: &str = r##"
    (name: "light", behavior: Gas, density: 0.05, color: "#fff"),
    (name: "heavy", behavior: Gas, density: 0.3, color: "#000"),
"##;

fn unevenness(columns: &[i32]) -> i32 {
    columns.iter().max().unwrap() - columns.iter().min().unwrap()
}

#[test]
fn water_levels_in_an_open_basin() {
    let mut times = Vec::new();
    for seed in seeds(1, 20) {
        let mut farm = Farm::without_ants(shipped(128).set("world_shape", "Wide"), seed);
        let water = farm.id("water");
        farm.lay_out(farm.blank().fill(0..32, 22..72, water), &[]);
        let level = |farm: &mut Farm| unevenness(&farm.cells().columns_of(water)) <= 1;
        let ticks = farm.ticks_until(50, 2000, level).expect("level within 2,000 ticks");
        assert!(level(farm.run(2000 - ticks)), "still level at tick 2,000");
        times.push(f64::from(ticks));
    }
    println!("ticks for water to level: {}", spread(&times));
}

#[test]
fn viscosity_slows_a_liquid() {
    let row =
        |name, viscosity| format!(r##"(name: "{name}", behavior: Liquid, viscosity: {viscosity}, color: "#00f"),"##);
    let project = Project::with_rows(&[row("thin", 0.0), row("thick", 0.5), row("stiff", 0.9)].concat());
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(project.pipeline(64), seed);
        let reach = ["thin", "thick", "stiff"].map(|name| {
            let id = farm.id(name);
            farm.lay_out(farm.blank().fill(0..8, 34..64, id), &[]);
            farm.run(100).cells().centre_of(id).0
        });
        assert!(reach[0] > 1.3 * reach[1] && reach[1] > 1.3 * reach[2], "{reach:?}");
    }
}

#[test]
fn oil_floats_and_sand_sinks() {
    for seed in seeds(1, 20) {
        let mut farm = Farm::without_ants(shipped(32), seed);
        let water = farm.id("water");
        let oil = farm.id("oil");
        farm.lay_out(farm.blank().fill(0..32, 8..16, SAND).fill(0..32, 16..24, water).fill(0..32, 24..32, oil), &[]);
        let cells = farm.run(1000).cells();
        for x in 0..32 {
            let mut layers: Vec<_> = (0..32).map(|y| cells.material((x, y))).collect();
            layers.dedup();
            assert_eq!(layers, [AIR, oil, water, SAND], "column {x}");
        }
    }
}

#[test]
fn gases_rise_or_sink_and_spread() {
    let project = Project::with_rows(GASES);
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(project.pipeline(64), seed);
        for (name, rises) in [("smoke", true), ("light", true), ("heavy", false)] {
            let id = farm.id(name);
            farm.lay_out(farm.blank().fill(28..36, 28..36, id), &[]);
            let cells = farm.run(120).cells();
            let climb = 31.5 - cells.centre_of(id).1;
            assert!(if rises { climb > 15.0 } else { climb < -15.0 }, "{name} climbed {climb}");
            assert!(cells.columns_of(id).iter().filter(|&&count| count > 0).count() > 16, "{name} spreads");
        }
    }
}

#[test]
fn a_wall_one_cell_thick_holds_liquid_and_gas() {
    let project = Project::with_rows(GASES);
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(project.pipeline(41), seed);
        // A square, and a diamond whose cells meet only at their corners.
        let shapes: [fn(i32, i32) -> i32; 2] = [|x, y| x.max(y), |x, y| x + y];
        for (shape, name) in
            shapes.iter().flat_map(|shape| ["water", "sand", "light", "heavy"].map(|name| (shape, name)))
        {
            let id = farm.id(name);
            let radius = 12 + seed as i32 % 2;
            let out = |(x, y): Place| shape((x - 20).abs(), (y - 20).abs()) - radius;
            let mut cells = farm.blank();
            for (place, _) in farm.blank().iter().filter(|&(place, _)| out(place) <= 0) {
                cells.set(place, if out(place) == 0 { ROCK } else { [id, AIR][(place.0 % 3 == 0) as usize] });
            }
            farm.lay_out(&cells, &[]);
            let after = farm.run(250).cells();
            assert!(after != cells);
            assert!(after.places_of(id).into_iter().all(|place| out(place) < 0), "{name} got out");
        }
    }
}

#[test]
fn nothing_drifts_left_or_right() {
    let project = Project::with_rows(GASES);
    for name in ["sand", "water", "light", "heavy"] {
        let mut drifts = Vec::new();
        for seed in seeds(2, 20) {
            let mut farm = Farm::without_ants(project.pipeline(64), seed);
            let id = farm.id(name);
            // An odd number of ticks, so that runs start on both offsets of the blocks.
            for _ in 0..6 {
                farm.lay_out(farm.blank().fill(22..42, 22..42, id), &[]);
                drifts.push(farm.run(121).cells().centre_of(id).0 - 31.5);
            }
        }
        let variance = mean(&drifts.iter().map(|drift| (drift - mean(&drifts)).powi(2)).collect::<Vec<_>>());
        let error = (variance / (drifts.len() - 1) as f64).sqrt();
        println!("drift of {name}: {}, standard error {error:.3}", spread(&drifts));
        assert!(mean(&drifts).abs() < (4.0 * error).min(0.5), "{name}: {drifts:?}");
    }
}

#[test]
fn from_the_top_nothing_falls() {
    let mut farm = Farm::without_ants(shipped(32).set("view", "Top"), 1);
    let mut cells = farm.blank();
    cells.fill(2..8, 2..8, SAND).fill(20..26, 2..8, farm.id("water"));
    farm.lay_out(&cells, &[]);
    assert!(farm.run(50).cells() == cells);
    farm.sim.key("V", true).unwrap();
    assert!(farm.run(100).cells().centre_of(SAND).1 > 24.0);
}
