//! Falling faster, collapsing, blasts, belts, fans and stickiness.

use super::farm::{Farm, mean, seeds, shipped, spread};
use super::lab::lab;
use super::powders::pile_angle;
use super::state::*;

#[test]
fn grains_speed_up_as_they_fall() {
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(shipped(128), seed);
        let mut cells = farm.blank();
        for x in (0..128).step_by(2) {
            cells.set((x, 0), SAND);
        }
        farm.lay_out(&cells, &[]);
        let depths = [0; 3].map(|_| farm.run(15).cells().centre_of(SAND).1);
        let drops = [depths[0], depths[1] - depths[0], depths[2] - depths[1]];
        assert!(drops[1] > drops[0] + 8.0 && drops[2] > drops[1] + 8.0, "{drops:?}");
    }
}

#[test]
fn a_column_of_sand_is_under_half_its_height_in_120_ticks() {
    for width in [8, 20] {
        let mut heights = Vec::new();
        let mut angles = Vec::new();
        for seed in seeds(3, 20) {
            let mut farm = Farm::without_ants(shipped(128).set("world_shape", "Wide"), seed);
            farm.lay_out(farm.blank().fill(64 - width / 2..64 + width / 2, 12..72, SAND), &[]);
            heights.push(f64::from(72 - farm.run(120).cells().top_of(SAND)));
            angles.push(pile_angle(&farm.run(200).cells().columns_of(SAND)));
        }
        println!("a column {width} wide and 60 high, after 120 ticks: {}", spread(&heights));
        println!("the angle of its pile, for 33°: {}", spread(&angles));
        assert!(heights.iter().all(|&height| height < 30.0), "{heights:?}");
        assert!(angles.iter().all(|angle| (angle - 33.0).abs() <= 3.0), "{angles:?}");
    }
}

const CHARGE: &str = r##"(name: "charge", color: "#f00", blast: 16, lifetime: 4)"##;

#[test]
fn a_blast_throws_sand_alike_to_both_sides_and_loses_none() {
    let mut thrown = Vec::new();
    let mut leanings = Vec::new();
    for seed in seeds(2, 10) {
        let mut farm = lab(CHARGE, 96, seed);
        // An odd number of ticks, so that blasts come on both offsets of the blocks.
        for _ in 0..3 {
            let mut cells = farm.blank();
            cells.fill(0..96, 72..96, SAND).fill(47..49, 78..80, farm.id("charge"));
            farm.lay_out(&cells, &[]);
            let after = farm.run(121).cells();
            let [left, right] = [0..48, 48..96].map(|half| after.count_within(SAND, half, 0..72) as f64);
            thrown.push(left + right);
            leanings.push(100.0 * (right - left) / (right + left));
            assert_eq!(after.count(SAND), cells.count(SAND));
            assert_eq!(farm.amounts(), farm.sim.read::<u32>("ledger").unwrap()[..256]);
        }
    }
    println!("grains thrown out of the crater: {}", spread(&thrown));
    println!("right less left, in % of them: {}", spread(&leanings));
    assert!(thrown.iter().all(|&grains| grains > 100.0), "{thrown:?}");
    assert!(mean(&leanings).abs() < 5.0 && leanings.iter().all(|leaning| leaning.abs() < 20.0), "{leanings:?}");
}

#[test]
fn a_blast_breaks_what_is_soft_and_spares_what_is_hard_or_sheltered() {
    let rows = format!(r##"{CHARGE}, (name: "soft", color: "#fff"), (name: "hard", color: "#888", hardness: 0.9)"##);
    for seed in seeds(2, 10) {
        let mut farm = lab(&rows, 64, seed);
        let [soft, hard] = ["soft", "hard"].map(|name| farm.id(name));
        let mut cells = farm.blank();
        cells.set((32, 40), farm.id("charge")).fill(26..39, 33..35, soft).fill(37..39, 38..44, hard);
        // A wall one cell thick, with something soft behind it, and something soft that is out of reach.
        cells.fill(27..28, 36..50, ROCK).fill(24..26, 38..44, soft).fill(30..34, 58..60, soft);
        farm.lay_out(&cells, &[]);
        let after = farm.run(150).cells();
        assert_eq!(after.count_within(soft, 28..39, 33..35), 0);
        assert_eq!(after.count_within(soft, 24..26, 38..44), 12);
        assert_eq!(after.count_within(soft, 30..34, 58..60), 8);
        assert_eq!(after.places_of(hard), cells.places_of(hard));
        assert_eq!(after.count(soft), cells.count(soft));
    }
}

#[test]
fn a_blast_sets_off_the_explosives_in_its_reach() {
    let mut farm = lab(&format!(r##"{CHARGE}, (name: "dud", color: "#800", blast: 16)"##), 96, 1);
    let dud = farm.id("dud");
    let mut cells = farm.blank();
    cells.set((4, 40), farm.id("charge"));
    for x in [16, 28, 40, 52, 80] {
        cells.set((x, 40), dud);
    }
    farm.lay_out(&cells, &[]);
    assert_eq!(farm.run(40).cells().places_of(dud), [(80, 40)]);
}

#[test]
fn a_belt_carries_at_its_speed() {
    let rows = r##"(name: "slow", color: "#888", push: (0.25, 0)), (name: "fast", color: "#888", push: (-1, 0))"##;
    for seed in seeds(1, 6) {
        let mut farm = lab(rows, 96, seed);
        for (name, speed) in [("slow", 0.25), ("fast", -1.0)] {
            let mut cells = farm.blank();
            for y in (5..96).step_by(3) {
                cells.fill(0..96, y..y + 1, farm.id(name)).set((48, y - 1), SAND);
            }
            farm.lay_out(&cells, &[]);
            let moved = farm.run(40).cells().centre_of(SAND).0 - 48.0;
            assert!((moved / (40.0 * speed) - 1.0).abs() < 0.2, "{name} carried it {moved} cells");
        }
    }
}

#[test]
fn a_fan_blows_on_what_it_does_not_touch() {
    for seed in seeds(2, 6) {
        let mut farm = Farm::without_ants(shipped(64), seed);
        let ash = farm.id("ash");
        let [still, blown] = ["rock", "fan_right"].map(|wall| {
            farm.lay_out(farm.blank().fill(0..1, 48..64, farm.id(wall)).fill(12..16, 60..64, ash), &[]);
            farm.run(150).cells().centre_of(ash).0 - 13.5
        });
        assert!(still.abs() < 2.0 && blown > 10.0, "{still} and {blown}");
    }
}

#[test]
fn the_stickier_a_liquid_the_more_of_it_hangs_from_a_roof() {
    let mut rows = String::new();
    for (n, stickiness) in [0.0, 0.4, 0.9, 1.0].iter().enumerate() {
        rows += &format!(r##"(name: "goo{n}", behavior: Liquid, color: "#0f0", stickiness: {stickiness}),"##);
    }
    for seed in seeds(2, 10) {
        let mut farm = lab(&rows, 48, seed);
        let hanging = [0, 1, 2, 3].map(|n| {
            let goo = farm.id(&format!("goo{n}"));
            farm.lay_out(farm.blank().fill(8..40, 4..5, ROCK).fill(14..34, 5..9, goo), &[]);
            farm.run(200).cells().count_within(goo, 0..48, 0..20)
        });
        assert!(hanging[0] == 0 && hanging[1] < 50 && hanging[2] > 70 && hanging[3] == 80, "{hanging:?}");
    }
}
