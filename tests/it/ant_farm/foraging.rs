//! Trails, repellent and the double bridge.

use std::collections::HashSet;

use super::farm::{Farm, is_long_run, mean, preset, quick_or_long, seeds, shipped, spread};
use super::state::*;

/// Nothing moves in these worlds but ants, so this only saves time. Without `sand` to tell it where to look, `flight`
/// would go through every cell.
fn hold_cells_still(farm: &mut Farm) {
    for pass in ["sand", "flight"] {
        farm.sim.enable(pass, false).unwrap();
    }
}

/// A world 128 by 72, seen from the top, with 48 ants round a home at (`home_x`, 36).
fn meadow(seed: u32, home_x: i32, food: impl Fn(&mut Cells)) -> Farm {
    let mut farm = Farm::empty(shipped(128).set("view", "Top").set("world_shape", "Wide"), seed);
    hold_cells_still(&mut farm);
    let mut cells = farm.blank();
    food(cells.fill(home_x - 2..home_x + 3, 34..39, HOME));
    let ant = |n: u16| Ant {
        heading: n * 1365,
        personality: u32::from(n).wrapping_mul(0x9e37_79b9),
        ..Ant::forager((home_x + [-3, 3][usize::from(n % 2)], 36))
    };
    farm.lay_out(&cells, &(0..48).map(ant).collect::<Vec<_>>());
    farm
}

#[test]
fn scent_at_least_doubles_the_food_brought_home() {
    let delivered = |seed, strength: f64| {
        let pipeline = shipped(160).set("view", "Top").set("food_piles", 2).set("ants_start_count", 40);
        let mut farm = Farm::new(pipeline.set("trail_strength", strength).set("repellent_strength", strength), seed);
        hold_cells_still(&mut farm);
        farm.run(1500).stat("delivered")
    };
    let (with, without): (Vec<_>, Vec<_>) =
        seeds(1, 20).map(|seed| (delivered(seed, 1.0), delivered(seed, 0.0))).unzip();
    let ratios: Vec<_> = with.iter().zip(&without).map(|(with, without)| with / without).collect();
    println!("delivered with scent {}, without {}, ratio {}", spread(&with), spread(&without), spread(&ratios));
    assert!(mean(&without) > 0.0 && mean(&with) >= 2.0 * mean(&without));
}

/// Lets the colony finish a source in the west, and only then puts another in the east.
fn after_the_first_source(seed: u32, repellent: f64) -> Farm {
    let mut farm = meadow(seed, 64, |cells| {
        cells.fill(14..24, 31..41, FOOD);
    });
    farm.sim.set("repellent_strength", repellent).unwrap();
    farm.ticks_until(20, 4000, |farm| farm.stat("food_left") == 0.0).expect("the first source runs out");
    farm.sim.set("brush", "food").unwrap();
    farm.sim.set("brush_radius", 9).unwrap();
    farm.sim.pointer([112.0, 36.0], 1).unwrap();
    farm.sim.pointer([112.0, 36.0], 0).unwrap();
    farm
}

/// The ticks until three quarters of the ants have carried food from the new source, and until 150 grains of it are home.
fn ticks_to_move_on(seed: u32, repellent: f64) -> (f64, f64) {
    let mut farm = after_the_first_source(seed, repellent);
    let mut recruited = HashSet::new();
    let mut moved = None;
    let mut fed = None;
    for tick in (20..=8000).step_by(20) {
        let ants = farm.run(20).ants();
        recruited.extend((0..ants.len()).filter(|&slot| ants[slot].cargo == FOOD && ants[slot].place.0 > 80));
        moved = moved.or((4 * recruited.len() >= 3 * ants.len()).then_some(tick));
        fed = fed.or((farm.stat("delivered") >= 250.0).then_some(tick));
        if let (Some(moved), Some(fed)) = (moved, fed) {
            return (moved.into(), fed.into());
        }
    }
    panic!("seed {seed}: the colony never moves to the second source");
}

#[test]
fn the_colony_moves_on_sooner_with_repellent() {
    let [(moved, fed), (moved_without, fed_without)]: [(Vec<_>, Vec<_>); 2] =
        [1.0, 0.0].map(|repellent| seeds(2, 20).map(|seed| ticks_to_move_on(seed, repellent)).unzip());
    let sooner = moved.iter().zip(&moved_without).filter(|(with, without)| with < without).count();
    println!("ticks to move on: {}, without repellent {}; sooner in {sooner}", spread(&moved), spread(&moved_without));
    println!("ticks to bring 150 grains home: {}, without repellent {}", spread(&fed), spread(&fed_without));
    assert!(1.5 * mean(&moved) < mean(&moved_without) && 1.5 * mean(&fed) < mean(&fed_without));
}

#[test]
fn the_trail_to_a_spent_source_fades_to_exactly_zero() {
    let mut times = Vec::new();
    for seed in seeds(1, 10) {
        let mut farm = after_the_first_source(seed, 1.0);
        if !is_long_run() {
            farm.sim.set("to_food_decay", 0.006).unwrap();
        }
        let in_the_west =
            |farm: &mut Farm| farm.scent().iter().filter(|(place, at)| place.0 < 40 && at[TO_FOOD] > 0).count();
        assert!(in_the_west(&mut farm) > 100);
        times.push(f64::from(
            farm.ticks_until(100, quick_or_long(7000, 20_000), |farm| in_the_west(farm) == 0).expect("it fades"),
        ));
    }
    println!("ticks for a spent trail to vanish: {}", spread(&times));
}

/// The share of crossings of the middle column that go by the upper branch in the second half of `ticks`, and the two
/// branches' lengths.
fn bridge(seed: u32, ratio: f64, ticks: u32) -> (f64, [f64; 2]) {
    let pipeline =
        preset("double_bridge").set("world_size", 160).set("ants_start_count", 48).set("bridge_ratio", ratio);
    let mut farm = Farm::new(pipeline.set("ant_budget", 48), seed);
    hold_cells_still(&mut farm);
    let cells = farm.cells();
    let middle = cells.width / 2;
    let axis = cells.centre_of(HOME).1.round() as i32;
    // The branches run between the two open cells on the axis that are nearest to the middle.
    let fork = (1..middle).find(|reach| cells.material((middle - reach, axis)) == AIR).unwrap();
    let steps = cells.steps_from(&[(middle - fork, axis)]);
    let length = |rows: std::ops::Range<i32>| {
        f64::from(2 * rows.filter_map(|y| steps.get((middle, y)).flatten()).min().unwrap())
    };

    let mut last = farm.run(ticks / 2).ants();
    let mut crossings = [0.0; 2];
    for _ in 0..ticks / 20 {
        let ants = farm.run(10).ants();
        for (ant, _) in ants.iter().zip(&last).filter(|(now, then)| (now.place.0 < middle) != (then.place.0 < middle)) {
            crossings[usize::from(ant.place.1 > axis)] += 1.0;
        }
        last = ants;
    }
    assert!(crossings[0] + crossings[1] >= 40.0 && farm.stat("food_left") > 0.0, "there is traffic: {crossings:?}");
    (crossings[0] / (crossings[0] + crossings[1]), [length(0..axis), length(axis..cells.height)])
}

#[test]
fn most_traffic_takes_the_short_bridge() {
    let mut shares = Vec::new();
    for seed in seeds(3, 20) {
        let (upper_share, [upper, lower]) = bridge(seed, 2.0, 1200);
        let ratio = upper.max(lower) / upper.min(lower);
        assert!((1.9..2.1).contains(&ratio), "the branches are {upper} and {lower} steps");
        shares.push(if upper < lower { upper_share } else { 1.0 - upper_share });
    }
    let won = shares.iter().filter(|&&share| share > 0.5).count();
    println!("share of traffic on the short bridge: {}; most in {won}", spread(&shares));
    assert!(won * 20 >= shares.len() * 16, "{shares:?}");
}

#[test]
fn neither_of_two_equal_bridges_is_favoured() {
    let runs: Vec<_> = seeds(48, 96).map(|seed| bridge(seed, 1.0, 800)).collect();
    assert!(runs.iter().all(|(_, [upper, lower])| upper == lower));
    let shares: Vec<_> = runs.iter().map(|run| run.0).collect();
    let won = shares.iter().filter(|&&share| share > 0.5).count();
    println!("share of traffic on the upper of two equal bridges: {}; most in {won}", spread(&shares));
    // A fair coin is within 2.6 standard deviations 99 times in 100.
    let runs = shares.len() as f64;
    let allowed = 1.3 * runs.sqrt();
    assert!((won as f64 - runs / 2.0).abs() <= allowed, "{shares:?}");
    // There are enough runs that a bridge which won four in five would be caught 95 times in 100.
    assert!(0.8 * runs - 1.65 * (0.8 * 0.2 * runs).sqrt() > runs / 2.0 + allowed);
}
