//! Piles, falling and cohesion.

use super::farm::{Farm, Project, mean, quick_or_long, seeds, shipped, spread};
use super::state::*;

/// The mean of the two flanks' slopes in degrees, each a least-squares line between 15% and 85% of the pile's height.
pub fn pile_angle(heights: &[i32]) -> f64 {
    let top = *heights.iter().max().unwrap();
    let peak = heights.iter().position(|&height| height == top).unwrap();
    let flank = |columns: &[i32]| {
        let middle = |&(_, &height): &(i32, &i32)| (15 * top..=85 * top).contains(&(100 * height));
        let (xs, ys): (Vec<_>, Vec<_>) =
            (0..).zip(columns).filter(middle).map(|(x, &height)| (f64::from(x), f64::from(height))).unzip();
        let mean_x = mean(&xs);
        let mean_y = mean(&ys);
        let covariance: f64 = xs.iter().zip(&ys).map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
        let variance: f64 = xs.iter().map(|x| (x - mean_x).powi(2)).sum();
        (covariance / variance).abs().atan().to_degrees()
    };
    (flank(&heights[..peak]) + flank(&heights[peak..])) / 2.0
}

#[test]
fn piles_settle_at_their_angle_and_stay() {
    for angle in [25, 35, 45, 60] {
        let project = Project::with_rows(&format!(
            r##"(name: "grit", behavior: Powder, angle_of_repose: {angle}, color: "#888")"##
        ));
        let mut measured = Vec::new();
        for seed in seeds(1, 10) {
            let mut farm = Farm::without_ants(project.pipeline(96), seed);
            let grit = farm.id("grit");
            farm.lay_out(farm.blank().fill(44..52, 6..96, grit), &[]);
            let mut last = farm.cells();
            let still = |farm: &mut Farm| {
                let now = farm.cells();
                std::mem::replace(&mut last, now.clone()) == now
            };
            farm.ticks_until(100, 4000, still).expect("the pile settles");
            let settled = farm.cells();
            assert!(farm.run(quick_or_long(400, 2000)).cells() == settled, "the {angle}° pile crept");
            assert_eq!(settled.count(grit), 8 * 90);
            measured.push(pile_angle(&settled.columns_of(grit)));
        }
        println!("pile asked for {angle}°: {}", spread(&measured));
        assert!(measured.iter().all(|found| (found - f64::from(angle)).abs() <= 3.0), "{angle}°: {measured:?}");
    }
}

#[test]
fn falling_sand_has_no_bands() {
    let mut shares = Vec::new();
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(shipped(128), seed);
        farm.lay_out(farm.blank().fill(0..128, 0..16, SAND), &[]);
        farm.run(50);
        for _ in 0..4 {
            let grains = farm.run(1).cells().places_of(SAND);
            assert!(
                grains.iter().filter(|(_, y)| (16..120).contains(y)).count() > grains.len() / 2,
                "it is in the air"
            );
            shares.push(grains.iter().filter(|(_, y)| y % 2 == 0).count() as f64 / grains.len() as f64);
        }
    }
    println!("share of falling grains in even rows: {}", spread(&shares));
    assert!(shares.iter().all(|share| (share - 0.5).abs() < 0.05), "{shares:?}");
}

#[test]
fn no_grain_is_lost_in_a_crush_or_along_an_edge() {
    for size in [32, 33, 47] {
        for seed in seeds(1, 6) {
            let mut farm = Farm::without_ants(shipped(size), seed);
            let inert = ["air", "air", "air", "sand", "dirt", "gravel", "food", "water", "oil", "honey", "rock"];
            let ids = inert.map(|name| farm.id(name));
            let mut random = fastrand::Rng::with_seed(seed.into());
            let mut cells = farm.blank();
            cells.values.fill_with(|| ids[random.usize(..ids.len())]);
            farm.lay_out(&cells, &[]);
            let before = farm.amounts();
            for _ in 0..3 {
                assert_eq!(farm.run(67).amounts(), before);
            }
            assert!(farm.cells() != cells);
            assert_eq!(farm.cells().places_of(ROCK), cells.places_of(ROCK));
        }
    }
}

#[test]
fn food_does_not_hang_in_the_air() {
    for seed in seeds(2, 10) {
        let mut farm = Farm::new(shipped(64).set("ants_start_count", 60).set("forager_share", 1), seed);
        assert!(farm.run(400).stat("delivered") > 0.0);
        farm.sim.enable("ants", false).unwrap();
        let cells = farm.run(100).cells();
        assert!(cells.places_of(FOOD).iter().all(|&(x, y)| cells.material((x, y + 1)) != AIR));
    }
    let mut farm = Farm::without_ants(shipped(33), 1);
    farm.lay_out(farm.blank().fill(0..33, 0..2, FOOD), &[]);
    assert!(farm.run(300).cells().places_of(FOOD).iter().all(|&(_, y)| y > 26));
}

#[test]
fn packed_dirt_holds_a_roof_that_sand_and_loose_dirt_do_not() {
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(shipped(48), seed);
        let mut still_open = |roof: u32| {
            let mut cells = farm.blank();
            farm.lay_out(cells.fill(0..48, 20..48, roof | UNDERGROUND).fill(4..44, 36..40, UNDERGROUND), &[]);
            farm.run(400).cells().places_of(AIR).iter().filter(|&&(_, y)| y >= 36).count()
        };
        assert_eq!([DIRT, DIRT | LOOSE, SAND].map(&mut still_open), [160, 0, 0]);
    }
}

#[test]
fn more_cohesion_holds_more() {
    let row = |name, cohesion| format!(r##"(name: "{name}", behavior: Powder, cohesion: {cohesion}, color: "#888"),"##);
    let project = Project::with_rows(&[row("weak", 0.2), row("fair", 0.5), row("strong", 0.9)].concat());
    let mut farm = Farm::without_ants(project.pipeline(48), 1);
    let hanging = ["weak", "fair", "strong"].map(|name| {
        // A ceiling from wall to wall, with a spike hanging from it.
        let id = farm.id(name);
        farm.lay_out(farm.blank().fill(0..48, 0..6, id).fill(20..23, 6..16, id), &[]);
        farm.run(600).cells().places_of(id).iter().filter(|&&(_, y)| y < 16).count()
    });
    assert!(hanging[0] < 48 && (48 * 6..48 * 6 + 10).contains(&hanging[1]) && hanging[2] == 48 * 6 + 30, "{hanging:?}");
}

#[test]
fn poured_dirt_packs_under_its_own_weight() {
    let mut farm = Farm::without_ants(shipped(32), 1);
    farm.lay_out(farm.blank().fill(0..32, 10..22, DIRT | LOOSE), &[]);
    let cells = farm.run(1200).cells();
    assert!((0..32).all(|x| (24..32).all(|y| cells.get((x, y)) == Some(DIRT | UNDERGROUND))));
}
