//! Hunger, age, floods and heat, and what becomes of the dead.

use super::nest::{Cause, Member, each_seed, small_colony, timeless};
use super::quick_brood::with_quick_brood;
use crate::ant_farm::farm::{Farm, Project, quick_or_long, seeds, spread};
use crate::ant_farm::state::*;

#[test]
fn with_no_food_a_colony_dies_out() {
    let times = each_seed(1, 10, |seed| {
        let mut farm = Farm::new(small_colony(64, 30).set("food_piles", 0).set("appetite", 8), seed);
        assert_eq!(farm.run(1000).ants().len(), 31);
        let ticks = farm.ticks_until(200, 6000, |farm| farm.ants().is_empty()).expect("they all starve");
        assert_eq!(farm.died_of(Cause::Hunger), 31);
        f64::from(1000 + ticks)
    });
    println!("ticks to starve, at 8 times the appetite: {}", spread(&times));
}

#[test]
fn the_old_die_and_are_carried_out() {
    for seed in seeds(1, 3) {
        let mut farm = Farm::new(timeless(small_colony(96, 60)), seed);
        farm.run(3000).sim.set("ageing", 8).unwrap();
        farm.ticks_until(50, 3000, |farm| farm.ants().len() <= 45).expect("the oldest die");
        farm.sim.set("ageing", 0).unwrap();
        let remains = farm.id("remains");
        let indoors = |farm: &mut Farm| {
            let cells = farm.cells();
            farm.hollows().into_iter().filter(|&place| cells.material(place) == remains).count()
        };
        let was_in_the_nest = |farm: &mut Farm| indoors(farm) > 0;
        assert!(farm.ticks_until(8, 200, was_in_the_nest).is_some(), "seed {seed}: none dies in the nest");

        let dead = 61 - farm.run(2000).ants().len();
        assert_eq!(farm.died_of(Cause::Age) as usize, dead);
        // A few may have rotted or been buried.
        let left = farm.amounts()[remains as usize] as usize;
        assert!((dead * 3 / 4..=dead).contains(&left), "seed {seed}: {left} of {dead} are left");
        assert!(indoors(&mut farm) <= dead / 10, "seed {seed}: {} of {dead} lie indoors", indoors(&mut farm));
    }
}

#[test]
fn a_flood_drowns_ants_and_the_survivors_recover() {
    let runs = each_seed(1, 10, |seed| {
        let pipeline = small_colony(quick_or_long(96, 128), 63)
            .set("ant_budget", 64)
            .set("room_per_ant", 9)
            .set("food_supply", 4)
            .set("fertility", 4);
        let mut farm = Farm::new(with_quick_brood(pipeline), seed);
        // While they dig, most of them are outdoors.
        let half_are_indoors = |farm: &mut Farm| {
            let hollows = farm.hollows();
            farm.ants().iter().filter(|ant| hollows.contains(&ant.place)).count() >= 32
        };
        farm.run(quick_or_long(1500, 3000)).ticks_until(200, 20_000, half_are_indoors).expect("the digging eases off");
        let before = farm.ants().len();
        let water = farm.id("water");
        let mut cells = farm.cells();
        for place in farm.hollows() {
            if cells.material(place) == AIR {
                cells.set(place, water | UNDERGROUND);
            }
        }
        let poured = cells.count(water);
        farm.replace_cells(&cells);

        // The young take the slots of the dead as they come free, so the count is watched for its lowest.
        let survivors = (0..20).map(|_| farm.run(50).ants().len()).min().unwrap();
        assert!(farm.died_of(Cause::Drowning) >= 3 && survivors < before, "seed {seed}: {survivors} of {before} live");
        let drowned = f64::from(farm.died_of(Cause::Drowning));
        let has_recovered = |farm: &mut Farm| farm.ants().len() >= before && farm.cells().count(water) < poured / 2;
        let ticks = farm.ticks_until(500, 40_000, has_recovered);
        let ticks = ticks.unwrap_or_else(|| panic!("seed {seed}: {} ants", farm.ants().len()));
        (drowned, f64::from(1000 + ticks))
    });
    let (drowned, times): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    println!("drowned of 64: {}; ticks to recover: {}", spread(&drowned), spread(&times));
}

#[test]
fn heat_kills_where_warmth_does_not() {
    let project = Project::with_rows(
        r#"(name: "warm floor", like: "rock", temperature: 40, holds_temperature: true),
        (name: "hot floor", like: "rock", temperature: 150, holds_temperature: true)"#,
    );
    let mut farm = Farm::empty(project.pipeline(32).set("life_cycle", true).set("ant_budget", 64), 1);
    for (floor, dead) in [("warm floor", 0), ("hot floor", 20)] {
        let mut cells = farm.blank();
        cells.fill(0..32, 28..32, farm.id(floor));
        farm.lay_out_colonies(&cells, &[Member { ant: Ant::digger((16, 27)), colony: 0, caste: 0 }; 20]);
        assert_eq!(farm.run(800).ants().len(), 20 - dead, "{floor}");
        assert_eq!(farm.died_of(Cause::Heat) as usize, dead);
    }
}

#[test]
fn a_colony_that_has_lost_its_queen_makes_another() {
    let mut farm = Farm::new(small_colony(64, 20), 1);
    let cells = farm.cells();
    let workers = farm.members().split_off(1);
    farm.lay_out_colonies(&cells, &workers);
    assert_eq!(farm.run(1000).workers(), 20);
    assert_eq!((farm.run(1000).workers(), farm.ants().len()), (19, 20));
    let egg = farm.id("egg");
    assert!(farm.ticks_until(200, 4000, |farm| farm.cells().count(egg) > 0).is_some());
}

#[test]
fn a_nest_that_is_sealed_with_rock_gets_a_new_way_out() {
    for seed in seeds(1, 3) {
        let mut farm = Farm::new(timeless(small_colony(96, 30)), seed);
        let hollows = farm.run(quick_or_long(1500, 3000)).hollows();
        let mut cells = farm.cells();
        let top = hollows.iter().map(|place| place.1).min().unwrap();
        for &place in hollows.iter().filter(|place| place.1 < top + 6) {
            cells.set(place, ROCK | UNDERGROUND);
        }
        farm.replace_cells(&cells);
        let open_share = |farm: &mut Farm| {
            let steps = farm.cells().steps_from(&[(48, 0)]);
            let reached = hollows.iter().filter(|&&place| steps.get(place).flatten().is_some()).count();
            reached as f64 / hollows.len() as f64
        };
        assert!(open_share(&mut farm) < 0.1);
        assert!(farm.ticks_until(200, 8000, |farm| open_share(farm) > 0.5).is_some(), "seed {seed}");
    }
}
