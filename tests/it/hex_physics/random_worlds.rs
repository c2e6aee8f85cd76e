//! The GPU against the CPU model, bit for bit after each of 200 ticks.

use fastrand::Rng;

use super::harness::{Crowd, Twins};
use super::laws::{SPELLS, Tuning};
use super::model::Events;

const TICKS: u32 = 200;

fn run(mut twins: Twins, crowd: Crowd, seed: u64) -> Events {
    twins.scatter(crowd, &mut Rng::with_seed(seed));
    twins.step(TICKS);
    twins.model.events
}

#[test]
fn a_sparse_world_matches() {
    // Two strips of tiles wide, and the last tile is narrow.
    let twins = Twins::with_tile_size(73, 1, Tuning::LIVELY, 8);
    let events = run(twins, Crowd { across: 16, speed: 0.8, heaviest: 20 }, 1);
    assert!(events.merges > 50, "{events:?}");
}

#[test]
fn a_dense_slow_world_matches() {
    let events = run(Twins::new(24, 1, Tuning::LIVELY), Crowd { across: 19, speed: 0.2, heaviest: 3 }, 2);
    assert!((1..180).contains(&events.merges), "it should merge, and stay dense: {events:?}");
}

#[test]
fn dense_fast_worlds_match() {
    for (seed, size, across) in [(3, 33, 27), (4, 17, 14), (5, 32, 25)] {
        let tuning = Tuning { damping: 0.0, ..Tuning::LIVELY };
        let events = run(Twins::new(size, 1, tuning), Crowd { across, speed: 1.0, heaviest: 4 }, seed);
        assert!(events.largest_group >= 3 && events.most_rounds >= 3 && events.speed_clamps > 0, "{events:?}");
    }
}

#[test]
fn a_world_whose_loop_is_cut_off_matches() {
    for max_rounds in [1, 2] {
        let twins = Twins::new(33, 1, Tuning { max_rounds, ..Tuning::FORCELESS });
        let events = run(twins, Crowd { across: 28, speed: 1.0, heaviest: 2 }, 6);
        assert!(events.cut_offs > 0, "{events:?}");
    }
}

#[test]
fn a_world_of_huge_masses_and_the_strongest_forces_matches() {
    let tuning =
        Tuning { rest_distance: 1.28125, repulsion: 2.0, attraction: 2.0, viscosity: 0.09375, ..Tuning::LIVELY };
    let crowd = Crowd { across: 16, speed: 1.0, heaviest: u32::MAX / 256 };
    let events = run(Twins::new(20, 1, tuning), crowd, 7);
    assert!(events.merged_mass > 1 << 32, "{events:?}");
}

#[test]
fn three_layers_with_reactions_and_spells_match() {
    let mut rng = Rng::with_seed(8);
    let mut twins = Twins::new(25, 3, Tuning::LIVELY);
    twins.scatter(Crowd { across: 17, speed: 0.4, heaviest: 6 }, &mut rng);
    for spell in SPELLS.iter().cycle().take(TICKS as usize / 8) {
        twins.step(8);
        // Some are cast outside the first copy of the world.
        let mut point = || [rng.f32() * 60.0 - 20.0, rng.f32() * 60.0 - 20.0];
        twins.cast(spell.name, point(), point());
    }
    let events = twins.model.events;
    assert!(events.layer_changes > 50 && events.landings > 10 && events.speed_clamps > 0, "{events:?}");
}
