//! What stands, what falls and what floats.

use super::farm::{Farm, seeds, shipped, spread};
use super::lab::lab;
use super::state::*;

const PLANK: &str = r##"(name: "plank", color: "#a70", density: 0.6, span: 12)"##;

#[test]
fn a_beam_reaches_out_exactly_as_far_as_its_span() {
    for seed in seeds(2, 6) {
        let mut farm = lab(PLANK, 48, seed);
        let plank = farm.id("plank");
        farm.lay_out(farm.blank().fill(4..5, 10..48, ROCK).fill(5..35, 10..13, plank), &[]);
        let after = farm.run(200).cells();
        assert_eq!(after.count_within(plank, 5..17, 10..13), 12 * 3);
        assert_eq!(after.count_within(plank, 12..40, 43..48), 18 * 3, "the rest lies below where it was");
    }
}

#[test]
fn an_island_of_soil_falls_when_it_is_cut_loose_and_tunnels_stand() {
    let mut times = Vec::new();
    for seed in seeds(1, 10) {
        let mut farm = Farm::without_ants(shipped(64), seed);
        let clay = farm.id("clay");
        // A gallery 56 wide, and above it a cave in which a lump hangs from the roof by a neck.
        let mut cells = Grid::filled(64, 64, DIRT | UNDERGROUND);
        cells.fill(0..64, 0..4, AIR).fill(4..60, 54..58, UNDERGROUND).fill(14..50, 10..44, UNDERGROUND);
        cells.fill(30..34, 10..14, DIRT | UNDERGROUND).fill(22..42, 14..24, clay | UNDERGROUND);
        farm.lay_out(&cells, &[]);
        let mut standing = farm.run(400).cells();
        assert_eq!(standing.materials(), cells.materials());

        farm.lay_out(standing.fill(30..34, 10..14, UNDERGROUND), &[]);
        let has_fallen = |farm: &mut Farm| farm.cells().top_of(clay) > 30;
        times.push(f64::from(farm.ticks_until(20, 600, has_fallen).expect("it falls")));
        assert_eq!(farm.run(100).cells().count_within(AIR, 4..60, 54..58), 56 * 4);
    }
    println!("ticks for an island of soil to fall: {}", spread(&times));
}

#[test]
fn without_cave_ins_an_island_of_soil_stays() {
    let mut farm = Farm::without_ants(shipped(32).set("cave_ins", false), 1);
    farm.lay_out(farm.blank().fill(8..24, 8..16, DIRT), &[]);
    assert_eq!(farm.run(400).cells().count_within(DIRT, 8..24, 8..16), 128);
}

#[test]
fn a_beam_falls_when_its_legs_burn() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::without_ants(shipped(48), seed);
        let [iron, wood] = ["iron", "wood"].map(|name| farm.id(name));
        let mut cells = farm.blank();
        cells.fill(8..40, 20..22, iron).fill(10..12, 22..48, wood).fill(36..38, 22..48, wood);
        farm.lay_out(&cells, &[]);
        let mut standing = farm.run(200).cells();
        assert_eq!(standing.materials(), cells.materials());
        farm.lay_out(standing.fill(12..36, 47..48, farm.id("ember")), &[]);
        assert!(farm.ticks_until(100, 3000, |farm| farm.cells().centre_of(iron).1 > 40.0).is_some());
        assert_eq!(farm.cells().count(iron), 64);
    }
}

#[test]
fn a_light_solid_floats_and_a_heavy_one_sinks() {
    for seed in seeds(1, 10) {
        let mut farm = lab(&format!(r#"{PLANK}, (name: "anchor", like: "plank", density: 3)"#), 32, seed);
        let [plank, anchor, water] = ["plank", "anchor", "water"].map(|name| farm.id(name));
        let mut cells = farm.blank();
        farm.lay_out(cells.fill(0..32, 12..32, water).fill(4..12, 24..27, plank).fill(20..28, 14..17, anchor), &[]);
        let after = farm.run(400).cells();
        assert_eq!(after.count_within(plank, 0..32, 7..16), 24);
        assert_eq!(after.count_within(anchor, 0..32, 28..32), 24);
    }
}
