//! How colonies and their nests grow, and what limits them.

use super::nest::{each_seed, small_colony, timeless};
use super::quick_brood::with_quick_brood;
use crate::ant_farm::farm::{Farm, is_long_run, mean, preset, quick_or_long, spread};

/// The quick run asks only that their number doubles, and gives them more food and a smaller world for it.
#[test]
fn four_workers_become_25_in_a_small_world() {
    let ticks = quick_or_long(4000, 20_000);
    let workers = each_seed(1, 10, |seed| {
        let world = preset("founding").set("world_shape", "Square").set("ant_budget", 128);
        let pipeline = if is_long_run() {
            world.set("world_size", 128)
        } else {
            with_quick_brood(world.set("world_size", 96).set("food_supply", 6))
        };
        let mut farm = Farm::new(pipeline, seed);
        assert_eq!((farm.workers(), farm.ants().len()), (4, 5));
        farm.run(ticks).workers() as f64
    });
    println!("workers after {ticks} ticks: {}", spread(&workers));
    assert!(workers.iter().all(|&count| count >= quick_or_long(8.0, 25.0)), "{workers:?}");
}

/// The quick run starts from 100 workers in a small world, and asks for 110 and two chambers.
#[test]
fn a_colony_grows_in_chambers_that_it_dug_and_that_hold_stores_and_brood() {
    let least_workers = quick_or_long(110, 300);
    let least_chambers = quick_or_long(2, 5);
    let runs = each_seed(1, 10, |seed| {
        let head_start = with_quick_brood(small_colony(128, 100).set("food_supply", 8).set("fertility", 2));
        let pipeline = quick_or_long(head_start, preset("founding"));
        let mut farm = Farm::new(pipeline, seed);
        assert!(farm.hollows().is_empty(), "the soil is untouched");
        let has_grown = |farm: &mut Farm| {
            if farm.workers() < least_workers {
                return false;
            }
            let chambers = farm.chambers();
            chambers.len() >= least_chambers
                && chambers.iter().filter(|chamber| chamber.food >= 10).count() >= quick_or_long(1, 2)
                && chambers.iter().any(|chamber| chamber.brood >= 5)
        };
        let ticks = farm.ticks_until(quick_or_long(200, 1000), quick_or_long(12_000, 200_000), has_grown);
        let ticks = ticks.unwrap_or_else(|| panic!("seed {seed}: {} workers", farm.workers()));
        (f64::from(ticks), farm.chambers().len() as f64)
    });
    let (times, counts): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    println!("ticks to {least_workers} workers: {}; chambers by then: {}", spread(&times), spread(&counts));
}

/// The mean number of ants in the second half of 24,000 ticks, in which they live three times as fast as usual.
fn settled_population(food_supply: f64, seed: u32) -> f64 {
    let hurried = small_colony(128, 60).set("appetite", 3).set("ageing", 3).set("fertility", 2);
    let mut farm = Farm::new(hurried.set("food_supply", food_supply), seed);
    farm.run(12_000);
    let counts: Vec<f64> = (0..12).map(|_| farm.run(1000).ants().len() as f64).collect();
    mean(&counts)
}

/// The ants after 4,000 ticks, in which they eat eight times as much as usual. The quick run has only this.
fn population_in_a_hurry(food_supply: f64) -> usize {
    let hurried = small_colony(64, 20).set("appetite", 8).set("fertility", 4);
    Farm::new(with_quick_brood(hurried.set("food_supply", food_supply)), 1).run(4000).ants().len()
}

#[test]
fn the_population_follows_the_food_supply() {
    if !is_long_run() {
        let [poor, rich] = [0.5, 8.0].map(population_in_a_hurry);
        assert!(poor > 0 && rich > 2 * poor, "{poor} and {rich} ants");
        return;
    }
    let supplies = [1.0, 3.0];
    let [poor, rich] = supplies.map(|supply| {
        let ants = each_seed(1, 10, |seed| settled_population(supply, seed));
        println!("ants at a food supply of {supply}: {}", spread(&ants));
        mean(&ants)
    });
    assert!(poor > 0.0 && rich > 2.0 * poor, "{poor} and {rich} ants");
    let per_supply = [poor / supplies[0], rich / supplies[1]];
    let usual = mean(&per_supply);
    assert!(usual > 15.0 && per_supply.iter().all(|ants| (ants / usual - 1.0).abs() < 0.2), "{per_supply:?}");
}

/// The nest's volume once 2,000 ticks, or in the quick run 500, have added under 2% to it.
fn final_volume(workers: u32, seed: u32) -> f64 {
    let mut farm = Farm::new(timeless(small_colony(quick_or_long(96, 160), workers)), seed);
    let mut volume = 0.0;
    let has_levelled_off = |farm: &mut Farm| {
        let before = std::mem::replace(&mut volume, farm.hollows().len() as f64);
        volume < 1.02 * before
    };
    assert!(
        farm.ticks_until(quick_or_long(500, 2000), 30_000, has_levelled_off).is_some(),
        "{workers} workers never stop digging"
    );
    assert_eq!(farm.workers(), workers as usize);
    volume
}

#[test]
fn the_nest_levels_off_at_a_volume_in_proportion_to_its_workers() {
    let mut per_worker = Vec::new();
    for workers in [16, quick_or_long(32, 128)] {
        let volumes = each_seed(1, 10, |seed| final_volume(workers, seed));
        println!("cells dug by {workers} workers: {}", spread(&volumes));
        per_worker.extend(volumes.iter().map(|volume| volume / f64::from(workers)));
    }
    let usual = mean(&per_worker);
    assert!(usual > 8.0 && per_worker.iter().all(|cells| (cells / usual - 1.0).abs() < 0.25), "{per_worker:?}");
}
