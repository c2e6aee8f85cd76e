//! Conduction, convection and changes of state.

use std::f64::consts::PI;

use super::farm::{Farm, seeds, shipped, spread};
use super::lab::{DEGREE, heat, lab, temperature_at};
use super::state::*;

const ROD_LENGTH: i32 = 60;

/// The diffusion equation's answer for an insulated rod whose first half starts at 1 and whose second starts at 0.
fn exact_rod(cell: i32, diffusivity: f64, ticks: f64) -> f64 {
    let length = f64::from(ROD_LENGTH);
    let mut level = 0.5;
    for mode in 1..400 {
        let wave = f64::from(mode) * PI / length;
        let weight = 2.0 * (wave * length / 2.0).sin() / (wave * length);
        level += weight * (wave * (f64::from(cell) + 0.5)).cos() * (-diffusivity * wave * wave * ticks).exp();
    }
    level
}

#[test]
fn heat_along_a_rod_follows_the_diffusion_equation() {
    let rods = [(1.0, 1.0), (0.1, 1.0), (0.5, 4.0), (0.2, 0.5)];
    let mut rows = String::new();
    for (n, (conductivity, capacity)) in rods.iter().enumerate() {
        rows += &format!(
            r##"(name: "cool{n}", color: "#888", conductivity: {conductivity}, heat_capacity: {capacity}),
                (name: "warm{n}", like: "cool{n}", temperature: 220),"##
        );
    }
    let mut profile_errors = Vec::new();
    let mut flow_errors = Vec::new();
    for seed in seeds(2, 6) {
        let mut farm = lab(&rows, 64, seed);
        // The rods lie flat for odd seeds, and stand upright for even ones.
        let place = |rod: usize, along: i32| {
            let across = 4 + 5 * rod as i32;
            if seed % 2 == 1 { (along + 1, across) } else { (across, along + 1) }
        };
        let mut cells = Grid::filled(64, 64, farm.id("ceramic"));
        for rod in 0..rods.len() {
            for along in 0..ROD_LENGTH {
                let half = if along < ROD_LENGTH / 2 { "warm" } else { "cool" };
                cells.set(place(rod, along), farm.id(&format!("{half}{rod}")));
            }
        }
        farm.lay_out(&cells, &[]);
        for ticks in [200.0, 400.0, 600.0] {
            let gained = heat(farm.run(200));
            for (rod, (conductivity, capacity)) in rods.iter().enumerate() {
                let mut worst = 0.0_f64;
                let mut passed = 0.0;
                let mut expected = 0.0;
                for along in 0..ROD_LENGTH {
                    let change = f64::from(gained.get(place(rod, along)).unwrap()) / DEGREE / capacity / 200.0;
                    let exact = exact_rod(along, conductivity / (2.0 * capacity), ticks);
                    if along < ROD_LENGTH / 2 {
                        worst = worst.max((1.0 + change - exact).abs());
                    } else {
                        worst = worst.max((change - exact).abs());
                        passed += change;
                        expected += exact;
                    }
                }
                profile_errors.push(100.0 * worst);
                flow_errors.push(100.0 * (passed / expected - 1.0).abs());
            }
        }
    }
    println!("worst error along a rod, in % of the step: {}", spread(&profile_errors));
    println!("error in the heat that has passed the middle, in %: {}", spread(&flow_errors));
    assert!(profile_errors.iter().chain(&flow_errors).all(|&error| error < 5.0), "{profile_errors:?} {flow_errors:?}");
}

#[test]
fn heat_is_exactly_conserved_while_everything_moves() {
    let rows = r##"
        (name: "shot", behavior: Powder, density: 7, color: "#888", temperature: 90, conductivity: 0.9, heat_capacity: 0.4),
        (name: "chill", behavior: Gas, density: 0.2, color: "#88f", temperature: 5),
    "##;
    for seed in seeds(2, 10) {
        let mut farm = lab(rows, 47, seed);
        let ids = ["air", "air", "air", "air", "sand", "water", "oil", "shot", "chill"].map(|name| farm.id(name));
        let mut random = fastrand::Rng::with_seed(seed.into());
        let mut cells = farm.blank();
        cells.values.fill_with(|| ids[random.usize(..ids.len())]);
        cells.fill(10..14, 46..47, farm.id("fan")).fill(20..40, 20..21, farm.id("belt_left"));
        farm.lay_out(&cells, &[]);
        for _ in 0..5 {
            let gained = heat(farm.run(41)).values;
            assert_eq!(gained.iter().map(|&heat| i64::from(heat)).sum::<i64>(), 0);
            assert!(gained.iter().filter(|&&heat| f64::from(heat) > DEGREE).count() > 500, "heat has flowed");
        }
    }
}

#[test]
fn heat_is_exactly_conserved_through_changes_of_state() {
    let rows = r##"
        (name: "hot_block", color: "#f00", temperature: 900, conductivity: 1, heat_capacity: 8),
        (name: "cold_block", like: "hot_block", temperature: -200),
    "##;
    for seed in seeds(2, 10) {
        let mut farm = lab(rows, 32, seed);
        let [ice, water, steam] = ["ice", "water", "steam"].map(|name| farm.id(name));
        // What each holds when it is made, counted from ice at 0 °C with the shipped capacities and latent heats.
        let made_with = [(ice, -20 * 2), (water, 120 + 20 * 4), (steam, 120 + 100 * 4 + 500 + 10 * 2)];
        let total = |farm: &mut Farm| {
            let cells = farm.cells();
            let made: i64 = made_with.iter().map(|&(id, held)| cells.count(id) as i64 * held).sum();
            made * DEGREE as i64 + heat(farm).values.iter().map(|&gained| i64::from(gained)).sum::<i64>()
        };
        let mut cells = farm.blank();
        cells.fill(0..32, 20..29, water).fill(15..17, 0..32, farm.id("ceramic"));
        cells.fill(0..15, 29..32, farm.id("hot_block")).fill(17..32, 29..32, farm.id("cold_block"));
        farm.lay_out(&cells, &[]);
        let before = total(&mut farm);
        for _ in 0..4 {
            assert_eq!(total(farm.run(100)), before);
        }
        assert!(farm.cells().count(ice) > 20 && farm.cells().count(steam) > 20);
    }
}

#[test]
fn water_boils_and_freezes_at_its_stated_temperatures() {
    let cases = [
        ("water", 99, "water"),
        ("water", 101, "steam"),
        ("steam", 101, "steam"),
        ("steam", 99, "water"),
        ("water", 1, "water"),
        ("water", -1, "ice"),
        ("ice", -1, "ice"),
        ("ice", 1, "water"),
    ];
    let mut rows = String::new();
    for (n, (_, temperature, _)) in cases.iter().enumerate() {
        rows += &format!(
            r##"(name: "bath{n}", color: "#888", temperature: {temperature}, holds_temperature: true, conductivity: 1),"##
        );
    }
    for seed in seeds(1, 6) {
        let mut farm = lab(&rows, 32, seed);
        let mut cells = Grid::filled(32, 32, farm.id("ceramic"));
        let middle = |n: usize| (4 * n as i32 + 1, 5 + seed as i32);
        for (n, (start, _, _)) in cases.iter().enumerate() {
            let (x, y) = middle(n);
            cells.fill(x - 1..x + 2, y - 1..y + 2, farm.id(&format!("bath{n}"))).set((x, y), farm.id(start));
        }
        farm.lay_out(&cells, &[]);
        farm.run(120);
        assert_eq!(temperature_at(&mut farm, middle(1)), 100.0, "water waits at 100 °C for its latent heat");
        assert_eq!(farm.cells().material(middle(1)), farm.id("water"));
        let after = farm.run(2000).cells();
        for (n, (start, temperature, end)) in cases.iter().enumerate() {
            assert_eq!(after.material(middle(n)), farm.id(end), "{start} at {temperature} °C");
        }
    }
}

#[test]
fn an_ice_cube_melts_in_a_warm_tank_and_cools_it() {
    let mut times = Vec::new();
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(shipped(32), seed);
        let [ice, water] = ["ice", "water"].map(|name| farm.id(name));
        farm.lay_out(farm.blank().fill(0..32, 10..32, water).fill(12..20, 16..24, ice), &[]);
        let ticks = farm.ticks_until(50, 3000, |farm| farm.cells().count(ice) == 0).expect("it melts");
        times.push(f64::from(ticks));
        assert_eq!(farm.cells().count(water), 32 * 22);
        // Each cell of ice takes 240 to become water at 20 °C.
        let lost = -heat(&mut farm).values.iter().map(|&gained| f64::from(gained)).sum::<f64>() / DEGREE;
        assert_eq!(lost, 64.0 * 240.0);
    }
    println!("ticks for an ice cube to melt: {}", spread(&times));
}

#[test]
fn warm_water_rises() {
    let rows = r##"(name: "plate", color: "#f00", temperature: 80, holds_temperature: true, conductivity: 1)"##;
    let mut farm = lab(rows, 32, 1);
    let mut warmed = |plate: i32| {
        let mut cells = Grid::filled(32, 32, farm.id("water"));
        farm.lay_out(cells.fill(0..32, plate..plate + 1, farm.id("plate")), &[]);
        heat(farm.run(200)).values.iter().map(|&gained| f64::from(gained)).sum::<f64>()
    };
    assert!(warmed(31) > 2.0 * warmed(0));
}

#[test]
fn fresh_air_carries_heat_off_and_lets_the_world_sleep() {
    let rows = r##"(name: "ingot", color: "#f00", temperature: 500, conductivity: 0.1, heat_capacity: 0.1)"##;
    let mut farm = lab(rows, 32, 1);
    farm.sim.set("fresh_air", 0.5).unwrap();
    farm.lay_out(farm.blank().set((16, 16), farm.id("ingot")), &[]);
    farm.run(400);
    assert!(temperature_at(&mut farm, (16, 16)) < 21.0);
    assert_eq!(farm.sim.read::<f32>("activity").unwrap()[0], 0.0);
}
