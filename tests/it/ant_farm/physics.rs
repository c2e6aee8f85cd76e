//! Falling, gripping, burial, crowding, harm and claims.

use std::collections::HashSet;

use super::farm::{Farm, mean, seeds, shipped, spread};
use super::state::*;

#[test]
fn an_unsupported_ant_falls_straight_until_it_lands() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(64), seed);
        // In the open, along both edges, and through a cave that is too wide to brace in.
        let ants = [(0, 0), (63, 0), (10, 3), (40, 0)].map(Ant::forager);
        farm.lay_out(
            farm.blank().fill(25..55, 0..50, UNDERGROUND).fill(0..64, 50..51, ROCK).fill(25..55, 0..10, AIR),
            &ants,
        );
        for tick in 1..=40 {
            for (ant, start) in farm.run(1).ants().iter().zip(&ants) {
                assert_eq!(
                    (ant.place, ant.heading, ant.level),
                    ((start.place.0, start.place.1 + tick), 0, Level::Fall)
                );
            }
        }
        assert!(farm.run(60).ants().iter().all(|ant| (44..50).contains(&ant.place.1)));
    }
}

#[test]
fn ants_follow_walls_and_roofs_and_now_and_then_let_go() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(64).set("slip_chance", 0), seed);
        let mut island = farm.blank();
        island.fill(24..40, 10..26, ROCK);
        farm.lay_out(&island, &[Ant::forager((30, 9)); 20]);
        let visited: HashSet<_> = (0..100).flat_map(|_| farm.run(3).ants()).map(|ant| ant.place).collect();
        assert!(visited.iter().all(|&(x, y)| (23..=40).contains(&x) && (9..=26).contains(&y)));
        assert!([(23, 18), (40, 18), (32, 26)].iter().all(|place| visited.contains(place)));

        farm.sim.set("slip_chance", 0.002).unwrap();
        let all_down = farm.ticks_until(100, 12_000, |farm| farm.ants().iter().all(|ant| ant.place.1 == 63));
        assert!(all_down.is_some(), "none is stranded on the island");
    }
}

#[test]
fn a_buried_ant_is_pushed_out_or_digs_out_or_goes_home() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(64), seed);
        let mut cells = farm.blank();
        cells.fill(0..32, 20..64, DIRT).fill(32..64, 20..64, ROCK).fill(60..64, 18..20, HOME).set((50, 50), AIR);
        let ants = [(40, 20), (10, 30), (45, 40), (50, 50)]
            .map(|place| Ant::forager(place).carrying(FOOD).living_at((35, 19)));
        // This one remembers a place that has since been filled in.
        let homeless = Ant::forager((55, 55)).living_at((40, 60));
        farm.lay_out(&cells, &[&ants[..], &[homeless]].concat());
        assert_eq!(farm.run(1).ants()[0].place.1, 19);
        assert!(farm.run(100).ants()[1].place.1 < 20);
        assert!(farm.run(98).ants()[2..].iter().all(|ant| ant.level == Level::Buried && ant.place.1 >= 40));
        let freed = farm.run(1).ants();
        assert!(freed[2..4].iter().all(|ant| ant.place == (35, 19) && ant.cargo == FOOD));
        assert_eq!(freed[4].place, (60, 17));
    }
}

#[test]
fn no_ant_stays_inside_anything_beyond_200_ticks() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::new(shipped(64).set("ants_start_count", 100), seed);
        farm.run(100).sim.set("brush_radius", 12).unwrap();
        for (material, point) in [("rock", [32.0, 30.0]), ("sand", [16.0, 8.0]), ("dirt", [48.0, 8.0])] {
            farm.sim.set("brush", material).unwrap();
            farm.sim.pointer(point, 1).unwrap();
            farm.sim.pointer(point, 0).unwrap();
        }
        let mut inside = [0; 100];
        let mut longest = 0;
        for _ in 0..450 {
            let cells = farm.run(1).cells();
            for (ticks, ant) in inside.iter_mut().zip(farm.ants()) {
                *ticks = if cells.material(ant.place) == AIR { 0 } else { *ticks + 1 };
                longest = longest.max(*ticks);
            }
        }
        assert!((150..=200).contains(&longest), "{longest} ticks");
    }
}

/// The ticks that each ant takes to get `far` from `middle`.
fn escapes(farm: &mut Farm, middle: Place, far: f64) -> Vec<f64> {
    let mut times = vec![None; farm.ants().len()];
    for tick in (10..=3000).step_by(10) {
        for (time, ant) in times.iter_mut().zip(farm.run(10).ants()) {
            *time = time.or((distance(ant.place, middle) > far).then_some(f64::from(tick)));
        }
        if times.iter().all(Option::is_some) {
            break;
        }
    }
    times.into_iter().map(|time| time.expect("it gets away within 3,000 ticks")).collect()
}

#[test]
fn no_ant_is_trapped_in_a_corner() {
    let mut times = Vec::new();
    for (seed, view) in seeds(1, 10).flat_map(|seed| [(seed, "Top"), (seed, "Side")]) {
        let mut farm = Farm::empty(shipped(64).set("view", view), seed);
        for corner in [(0, 63), (63, 63)] {
            // Half of them are loaded, and believe that home lies beyond the corner.
            let drawn = Ant::forager(corner).carrying(FOOD).living_at((corner.0 * 3 - 63, 120));
            farm.lay_out(&farm.blank(), &[[Ant::forager(corner).living_at((32, 63)); 16], [drawn; 16]].concat());
            times.extend(escapes(&mut farm, corner, 20.0));
        }
    }
    println!("ticks to leave a corner: {}", spread(&times));
}

#[test]
fn no_ant_circles_for_ever_on_a_ring_of_scent() {
    let mut times = Vec::new();
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(96).set("view", "Top"), seed);
        for radius in [5, 16] {
            let ant = Ant { store: u16::MAX, ..Ant::forager((48 + radius, 48)) };
            farm.lay_out(&farm.blank(), &[[ant; 16], [ant.carrying(FOOD); 16]].concat());
            let mut ring = farm.scent();
            for (place, _) in
                farm.blank().iter().filter(|&(place, _)| (distance(place, (48, 48)) - f64::from(radius)).abs() < 2.0)
            {
                ring.set(place, [u16::MAX, 0, u16::MAX, 0]);
            }
            farm.set_scent(&ring);
            times.extend(escapes(&mut farm, (48, 48), f64::from(radius) + 12.0));
        }
    }
    println!("ticks to leave a mill: {}", spread(&times));
}

#[test]
fn ants_turn_away_from_a_crowd() {
    let crowding = |avoidance: f64| {
        let mut pairs = Vec::new();
        for seed in seeds(2, 10) {
            let pipeline = shipped(64).set("view", "Top").set("seed_world", false).set("crowd_avoidance", avoidance);
            let mut farm = Farm::new(pipeline.set("ants_start_count", 300), seed);
            for _ in 0..20 {
                let ants = farm.run(20).ants();
                let near = |a: &Ant| ants.iter().filter(|b| distance(a.place, b.place) < 3.0).count() - 1;
                pairs.push(ants.iter().map(near).sum::<usize>() as f64 / 300.0);
            }
        }
        mean(&pairs)
    };
    let without = crowding(0.0);
    let with = crowding(0.3);
    println!("other ants within 3 cells: {with:.2}, and {without:.2} with no crowd avoidance");
    assert!(with < 0.95 * without);
}

#[test]
fn ants_keep_away_from_harm_and_die_in_it() {
    let mut farm = Farm::empty(shipped(48).set("view", "Top"), 1);
    let mut cells = farm.blank();
    cells.fill(16..32, 16..32, farm.id("poison"));
    farm.lay_out(&cells, &[[Ant::forager((4, 4)); 40], [Ant::forager((24, 24)).carrying(FOOD); 40]].concat());
    let alive = farm.run(300).ants();
    assert!(alive.len() >= 36 && alive.iter().all(|ant| ant.cargo == AIR), "{} live", alive.len());
    assert_eq!(farm.stat("food_total"), 0.0);
    assert!(farm.scent().total(REPELLENT) > 0);
}

#[test]
fn two_ants_never_get_the_same_grain_or_fill_the_same_cell() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(32).set("view", "Top").set("ant_speed", 0.05), seed);
        // The grain is at a corner of a patch, so the ants stand in three different ones.
        let rivals: Vec<_> = sides((16, 16)).iter().cycle().take(400).map(|&place| Ant::forager(place)).collect();
        farm.lay_out(farm.blank().set((16, 16), FOOD), &rivals);
        assert_eq!(farm.run(1).ants().iter().filter(|ant| ant.cargo == FOOD).count(), 1);
        assert_eq!(farm.cells().count(FOOD), 0);

        farm.lay_out(&farm.blank(), &[Ant::forager((16, 16)).carrying(DIRT); 400]);
        assert_eq!(farm.run(1).ants().iter().filter(|ant| ant.cargo == DIRT).count(), 399);
        assert_eq!(farm.cells().get((16, 16)), Some(DIRT | LOOSE));
    }
}
