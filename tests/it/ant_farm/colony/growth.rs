//! How colonies and their nests grow, and what limits them.

use super::nest::{each_seed, is_long_run, small_colony, timeless};
use crate::ant_farm::farm::{Farm, mean, preset, spread};

#[test]
fn four_workers_become_25_in_a_small_world() {
    let workers = each_seed(1, 10, |seed| {
        let pipeline = preset("founding").set("world_size", 128).set("world_shape", "Square");
        let mut farm = Farm::new(pipeline.set("ant_budget", 128), seed);
        assert_eq!((farm.workers(), farm.ants().len()), (4, 5));
        farm.run(20_000).workers() as f64
    });
    println!("workers after 20,000 ticks at 128²: {}", spread(&workers));
    assert!(workers.iter().all(|&count| count >= 25.0), "{workers:?}");
}

/// The quick run starts from 100 workers in a small world, and asks for 125 and three chambers.
#[test]
fn a_colony_grows_in_chambers_that_it_dug_and_that_hold_stores_and_brood() {
    let (least_workers, least_chambers) = if is_long_run() { (300, 5) } else { (125, 3) };
    let runs = each_seed(1, 10, |seed| {
        let pipeline = if is_long_run() { preset("founding") } else { small_colony(160, 100).set("food_supply", 6) };
        let mut farm = Farm::new(pipeline, seed);
        assert!(farm.hollows().is_empty(), "the soil is untouched");
        let has_grown = |farm: &mut Farm| {
            if farm.workers() < least_workers {
                return false;
            }
            let chambers = farm.chambers();
            chambers.len() >= least_chambers
                && chambers.iter().filter(|chamber| chamber.food >= 10).count() >= 2
                && chambers.iter().any(|chamber| chamber.brood >= 5)
        };
        let ticks = farm.ticks_until(1000, if is_long_run() { 200_000 } else { 30_000 }, has_grown);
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

/// One seed's population swings too widely to show a proportion, so the quick run asks only that it follows the food.
#[test]
fn the_population_follows_the_food_supply() {
    let supplies = [1.0, 3.0];
    let [poor, rich] = supplies.map(|supply| {
        let ants = each_seed(1, 10, |seed| settled_population(supply, seed));
        println!("ants at a food supply of {supply}: {}", spread(&ants));
        mean(&ants)
    });
    assert!(poor > 0.0 && rich > 2.0 * poor, "{poor} and {rich} ants");
    if is_long_run() {
        let per_supply = [poor / supplies[0], rich / supplies[1]];
        let usual = mean(&per_supply);
        assert!(usual > 15.0 && per_supply.iter().all(|ants| (ants / usual - 1.0).abs() < 0.2), "{per_supply:?}");
    }
}

/// The nest's volume once 2,000 ticks have added under 2% to it.
fn final_volume(workers: u32, seed: u32) -> f64 {
    let mut farm = Farm::new(timeless(small_colony(160, workers)), seed);
    let mut volume = 0.0;
    let has_levelled_off = |farm: &mut Farm| {
        let before = std::mem::replace(&mut volume, farm.hollows().len() as f64);
        volume < 1.02 * before
    };
    assert!(farm.ticks_until(2000, 30_000, has_levelled_off).is_some(), "{workers} workers never stop digging");
    assert_eq!(farm.workers(), workers as usize);
    volume
}

#[test]
fn the_nest_levels_off_at_a_volume_in_proportion_to_its_workers() {
    let mut per_worker = Vec::new();
    for workers in [16, 128] {
        let volumes = each_seed(1, 10, |seed| final_volume(workers, seed));
        println!("cells dug by {workers} workers: {}", spread(&volumes));
        per_worker.extend(volumes.iter().map(|volume| volume / f64::from(workers)));
    }
    let usual = mean(&per_worker);
    assert!(usual > 8.0 && per_worker.iter().all(|cells| (cells / usual - 1.0).abs() < 0.25), "{per_worker:?}");
}
