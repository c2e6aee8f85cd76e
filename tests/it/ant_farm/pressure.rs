//! Connected vessels, floods, and what pressure must not do.

use super::farm::{Farm, seeds, shipped, spread};
use super::state::*;

#[test]
fn a_u_tube_levels_and_then_rests() {
    let mut times = Vec::new();
    for seed in seeds(1, 10) {
        let mut farm = Farm::without_ants(shipped(64), seed);
        let water = farm.id("water");
        // Legs 10 wide, joined by a pipe 4 high, with a head of 48 in the left one.
        let mut cells = Grid::filled(64, 64, ROCK);
        cells.fill(2..12, 0..58, AIR).fill(42..52, 0..58, AIR).fill(2..52, 58..62, water).fill(2..12, 10..58, water);
        farm.lay_out(&cells, &[]);
        let is_level = |farm: &mut Farm| {
            let cells = farm.cells();
            let depths = [2..12, 42..52].map(|leg| cells.count_within(water, leg, 0..58));
            depths.iter().all(|&depth| (230..=250).contains(&depth))
        };
        let ticks = farm.ticks_until(100, 4000, is_level).expect("level within 4,000 ticks");
        times.push(f64::from(ticks));
        let rested = farm.run(4000 - ticks).cells();
        assert!(is_level(&mut farm));
        assert!(farm.run(301).cells() == rested, "it rests");
        assert_eq!(farm.sim.read::<f32>("activity").unwrap()[0], 0.0, "and sleeps");
        assert_eq!(rested.count(water), cells.count(water));
    }
    println!("ticks for a U-tube to level: {}", spread(&times));
}

#[test]
fn pressure_pushes_nothing_through_a_wall_one_cell_thick() {
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(shipped(64), seed);
        let water = farm.id("water");
        // Deep under water lie a square of air, and a diamond whose cells meet only at their corners. A third chamber
        // has a hole in its floor.
        let radius = 6 + seed as i32 % 2;
        let square = |(x, y): Place| (x - 10).abs().max((y - 52).abs()) - radius;
        let diamond = |(x, y): Place| (x - 31).abs() + (y - 52).abs() - radius;
        let holed = |(x, y): Place| square((x - 42, y));
        let mut cells = farm.blank();
        cells.fill(0..64, 4..64, water);
        for (place, _) in farm.blank().iter() {
            let outside = square(place).min(diamond(place)).min(holed(place));
            if outside <= 0 {
                cells.set(place, if outside == 0 { ROCK } else { AIR });
            }
        }
        farm.lay_out(cells.fill(51..54, 52 + radius..53 + radius, AIR), &[]);
        let wet = farm.run(500).cells().places_of(water);
        assert!(wet.iter().all(|&place| square(place) > 0 && diamond(place) > 0));
        assert!(wet.iter().filter(|&&place| holed(place) < 0).count() > 20, "it does come in by a hole");
    }
}

#[test]
fn a_flood_rises_through_a_nest() {
    for seed in seeds(1, 6) {
        let mut farm = Farm::without_ants(shipped(48), seed);
        let water = farm.id("water");
        let mut cells = Grid::filled(48, 48, DIRT | UNDERGROUND);
        // A tank drains into the lowest gallery, from which a shaft leads up to a chamber and on to the sky.
        cells.fill(2..7, 16..46, UNDERGROUND).fill(2..34, 42..46, UNDERGROUND);
        cells.fill(30..34, 0..46, UNDERGROUND).fill(30..44, 28..32, UNDERGROUND).fill(0..20, 0..30, water);
        farm.lay_out(&cells, &[]);
        let flooded = |farm: &mut Farm| farm.cells().count_within(water, 34..44, 28..32) >= 36;
        assert!(farm.ticks_until(100, 4000, flooded).is_some(), "seed {seed}");
    }
}
