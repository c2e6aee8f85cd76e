//! Diffusion, decay and deposits.

use super::farm::{Farm, quick_or_long, seeds, shipped, spread};
use super::state::*;

const CHANNELS: [&str; 3] = ["to_food", "repellent", "to_home"];

fn smelly(size: i32, seed: u32, diffusion: [f64; 3], decay: [f64; 3]) -> Farm {
    let mut farm = Farm::empty(shipped(size).set("view", "Top"), seed);
    for (channel, name) in CHANNELS.iter().enumerate() {
        farm.sim.set(&format!("{name}_diffusion"), diffusion[channel]).unwrap();
        farm.sim.set(&format!("{name}_decay"), decay[channel]).unwrap();
    }
    for pass in ["sand", "ants", "clear_presence", "discretize", "merge", "census", "stats"] {
        farm.sim.enable(pass, false).unwrap();
    }
    farm
}

#[test]
fn a_wall_one_cell_thick_holds_scent() {
    for seed in seeds(2, 6) {
        let mut farm = smelly(41, seed, [1.0; 3], [0.0; 3]);
        let shapes: [fn(i32, i32) -> i32; 2] = [|x, y| x.max(y), |x, y| x + y];
        for shape in shapes {
            let out = |(x, y): Place| shape((x - 20).abs(), (y - 20).abs()) - 8 - seed as i32 % 2;
            let mut cells = farm.blank();
            for (place, _) in farm.blank().iter().filter(|&(place, _)| out(place) == 0) {
                cells.set(place, ROCK);
            }
            farm.lay_out(&cells, &[]);
            farm.set_scent(Grid::filled(41, 41, [0; 4]).fill(18..23, 18..23, [60_000, 60_000, 60_000, 0]));
            let scent = farm.run(300).scent();
            assert!(
                scent.iter().all(|(place, levels)| levels[..3].iter().all(|&level| (level > 0) == (out(place) < 0)))
            );
            assert_eq!(scent.total(TO_HOME), 25 * 60_000, "diffusion alone loses nothing");
        }
    }
}

#[test]
fn each_scent_spreads_evenly_at_its_own_rate() {
    let mut farm = smelly(64, 1, [0.1, 0.4, 0.0], [0.0; 3]);
    farm.set_scent(Grid::filled(64, 64, [0; 4]).fill(30..34, 30..34, [60_000, 60_000, 60_000, 0]));
    let scent = farm.run(200).scent();
    let moment = |channel: usize, of: fn(f64, f64) -> f64| {
        let weighted =
            scent.iter().map(|((x, y), at)| of(f64::from(x) - 31.5, f64::from(y) - 31.5) * f64::from(at[channel]));
        weighted.sum::<f64>() / scent.total(channel) as f64
    };
    let [slow, fast, still] = [0, 1, 2].map(|channel| moment(channel, |x, _| x * x));
    assert!(still == 1.25 && slow > 4.0 && fast > 3.0 * slow, "{still} {slow} {fast}");
    assert!(moment(REPELLENT, |x, _| x).abs() < 0.01 && (moment(REPELLENT, |_, y| y * y) - fast).abs() < 0.01);
}

#[test]
fn faint_scent_fades_at_its_rate_and_ends_at_exactly_zero() {
    let decay = quick_or_long([0.003, 0.004, 0.005], [0.001, 0.002, 0.004]);
    let mut times = Vec::new();
    for seed in seeds(1, 6) {
        let mut farm = smelly(32, seed, [0.1; 3], decay);
        // Plain rounding would either leave 200 as it is or wipe it out in 200 ticks.
        farm.set_scent(&Grid::filled(32, 32, [200, 200, 200, 0]));
        let scent = farm.run(500).scent();
        for (channel, rate) in decay.into_iter().enumerate() {
            let found = scent.total(channel) as f64 / 1024.0;
            let expected = 200.0 * f64::powi(1.0 - rate, 500);
            assert!((found / expected - 1.0).abs() < 0.03, "{}: {found}, not {expected}", CHANNELS[channel]);
        }
        farm.set_scent(&Grid::filled(32, 32, [u16::MAX, u16::MAX, u16::MAX, 0]));
        let gone = farm.ticks_until(500, 30_000, |farm| farm.scent().values.iter().all(|&levels| levels == [0; 4]));
        times.push(f64::from(gone.expect("it vanishes")));
    }
    println!("ticks for full scent to vanish at a decay of {}: {}", decay[0], spread(&times));
}

#[test]
fn deposits_saturate_in_their_own_channel() {
    let mut farm = Farm::empty(shipped(32).set("view", "Top").set("ant_speed", 0.05), 1);
    let crowd = |ant: Ant| [Ant { store: u16::MAX, ..ant }; 200];
    farm.lay_out(&farm.blank(), &[crowd(Ant::forager((8, 8))), crowd(Ant::forager((24, 8)).carrying(FOOD))].concat());
    let scent = farm.run(1).scent();
    let store = farm.ants()[0].store;
    assert!((60_000..u16::MAX).contains(&store));
    assert_eq!((scent.get((8, 8)), scent.get((24, 8))), (Some([0, 0, store, 0]), Some([store, 0, 0, 0])));
}

#[test]
fn a_trail_is_strongest_near_its_source() {
    let mut farm = Farm::empty(shipped(96).set("view", "Top"), 1);
    let mut cells = farm.blank();
    cells.fill(0..96, 0..96, ROCK).fill(0..96, 46..51, AIR).fill(0..2, 46..51, HOME).fill(84..96, 46..51, FOOD);
    farm.lay_out(&cells, &[Ant::forager((2, 48)); 16]);
    let scent = farm.run(600).scent();
    let along = |channel: usize| -> [u32; 3] {
        [8, 34, 60].map(|start| {
            (start..start + 16)
                .flat_map(|x| (46..51).map(move |y| (x, y)))
                .map(|place| u32::from(scent.get(place).unwrap()[channel]))
                .sum()
        })
    };
    assert!(along(TO_FOOD).is_sorted_by(|a, b| a < b), "{:?}", along(TO_FOOD));
    assert!(along(TO_HOME).is_sorted_by(|a, b| a > b), "{:?}", along(TO_HOME));
}
