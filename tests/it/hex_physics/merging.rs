//! Constructed merges. Each has its answer worked out here, and is compared with the model too.

use super::harness::Twins;
use super::laws::Tuning;
use super::object::{Object, PITCH, Vector, cartesian, is_close, length_squared, total_mass};

const SIZE: i64 = 32;
const MIDDLE: i64 = 16 * PITCH;

fn twins(max_rounds: u32) -> Twins {
    Twins::new(SIZE as u32, 1, Tuning { max_rounds, ..Tuning::FORCELESS })
}

fn at(twins: &Twins, kind: &str, mass: u32, place: Vector) -> Object {
    Object { place: twins.world.grid.wrap(place), mass, kind: twins.world.kind(kind), ..Object::default() }
}

/// Along the q axis, on which d is 9,459.3.
fn row(twins: &Twins, members: &[(u32, i64)]) -> Vec<Object> {
    members.iter().map(|&(mass, q)| at(twins, "plain", mass, [MIDDLE + q, MIDDLE])).collect()
}

#[test]
fn a_group_of_three_merges_in_one_round_and_folds_from_the_heaviest() {
    let mut twins = twins(8);
    twins.put(&[
        Object { velocity: [160, 0], ..at(&twins, "red", 5, [MIDDLE, MIDDLE]) },
        Object { velocity: [0, 320], ..at(&twins, "blue", 3, [MIDDLE + 9000, MIDDLE]) },
        Object { velocity: [-480, 0], ..at(&twins, "plain", 2, [MIDDLE, MIDDLE - 9000]) },
    ]);
    // Red and blue give purple, and purple and plain give blue. The other order would give purple.
    let place = [MIDDLE + (5 * 10 + 3 * 9000 - 2 * 30) / 10, MIDDLE + (3 * 20 - 2 * 9000) / 10];
    assert_eq!(twins.step(1), [Object { velocity: [-16, 96], ..at(&twins, "blue", 10, place) }]);
    assert_eq!(twins.model.events.rounds, 2);
}

/// Each is closer than d to the next and no other, and picks it.
const CHAIN: [(u32, i64); 4] = [(1, 0), (20, 8000), (400, 15000), (401, 19000)];

fn chain(twins: &Twins) -> Vec<Object> {
    row(twins, &CHAIN.map(|(mass, q)| (mass, q + 3000)))
}

#[test]
fn a_chain_takes_three_rounds_of_merging() {
    let mut twins = twins(8);
    // The second and third merges exist only because the one before moved a centroid.
    let objects = [
        at(&twins, "plain", 1, [MIDDLE - 4704, MIDDLE]),
        at(&twins, "plain", 3, [MIDDLE + 4704, MIDDLE]),
        at(&twins, "plain", 12, [MIDDLE - 4800, MIDDLE + 9600]),
        at(&twins, "plain", 16, [MIDDLE + 4900, MIDDLE + 9600]),
    ];
    assert_eq!(twins.world.grid.pairs(&objects, is_close).len(), 1);
    twins.put(&objects);
    assert_eq!(twins.step(1), [at(&twins, "plain", 32, [MIDDLE + 944, MIDDLE + 8400])]);
    assert_eq!(twins.model.events.rounds, 4);
}

#[test]
fn an_object_whose_pick_picked_another_waits_for_a_later_round() {
    let mut twins = twins(8);
    twins.put(&chain(&twins));
    let masses: Vec<u32> = twins.step(1).iter().map(|object| object.mass).collect();
    assert_eq!(masses, [1, 821]);
    assert_eq!(twins.model.events.rounds, 3);
}

#[test]
fn a_loop_cut_off_loses_nothing_and_later_ticks_finish() {
    let mut twins = twins(1);
    twins.put(&chain(&twins));
    assert_eq!(total_mass(&twins.step(1)), 822);
    assert_eq!((twins.world.stat("objects"), twins.world.stat("unresolved")), (3, 2));
    assert_eq!(total_mass(&twins.step(2)), 822);
    assert_eq!((twins.world.stat("objects"), twins.world.stat("unresolved")), (2, 0));
    assert_eq!(twins.world.sim.report().unwrap().loops["overlap"].hit_max, 2);
}

#[test]
fn objects_merge_across_each_wrapped_edge() {
    let mut twins = twins(8);
    twins.put(&[
        at(&twins, "plain", 1, [1000, MIDDLE]),
        at(&twins, "plain", 3, [-7000, MIDDLE]),
        at(&twins, "plain", 3, [MIDDLE, 1000]),
        at(&twins, "plain", 1, [MIDDLE, -7000]),
    ]);
    assert_eq!(twins.step(1), [at(&twins, "plain", 4, [MIDDLE, -1000]), at(&twins, "plain", 4, [-5000, MIDDLE])]);
}

#[test]
fn objects_in_all_four_corners_merge() {
    let mut twins = twins(8);
    let corners = [(4, [-7000, -1000]), (2, [-1000, -7000]), (1, [-1000, -1000]), (1, [-7000, -7000])];
    let objects = corners.map(|(mass, place)| at(&twins, "plain", mass, place));
    let last = SIZE as usize - 1;
    let mut cells = objects.map(|object| twins.world.grid.index(&object));
    cells.sort_unstable();
    assert_eq!(cells, [0, last, last * (last + 1), last * (last + 2)]);
    twins.put(&objects);
    assert_eq!(twins.step(1), [at(&twins, "plain", 8, [-4750, -3250])]);
}

#[test]
fn equal_masses_go_to_the_higher_cell_index() {
    let mut twins = twins(8);
    // In the last row, the middle object is close to two equal ends.
    let mut objects = vec![
        at(&twins, "plain", 7, [MIDDLE, 4 * PITCH]),
        at(&twins, "blue", 7, [MIDDLE + 9000, 4 * PITCH]),
        at(&twins, "plain", 7, [-9000, 8 * PITCH]),
        at(&twins, "blue", 7, [0, 8 * PITCH]),
    ];
    objects.extend(row(&twins, &[(9, -9000), (1, 0), (9, 9000)]));
    twins.put(&objects);
    let mut expected =
        vec![at(&twins, "blue", 14, [MIDDLE + 4500, 4 * PITCH]), at(&twins, "plain", 14, [-4500, 8 * PITCH])];
    expected.extend(row(&twins, &[(9, -9000), (10, 8100)]));
    assert_eq!(twins.step(1), expected);
}

#[test]
fn the_merge_distance_is_exact() {
    // No way between two positions is exactly d long. These are the nearest on each side.
    let near_d = (0..5500).flat_map(|r| {
        let q = ((4.0 * (PITCH * PITCH) as f64 / 3.0 - 0.75 * (r * r) as f64).sqrt() - r as f64 / 2.0) as i64;
        [[q, r], [q + 1, r]]
    });
    let (inside, outside): (Vec<Vector>, Vec<Vector>) = near_d.partition(|way| is_close(*way));
    let inside = inside.into_iter().max_by_key(|way| length_squared(*way)).unwrap();
    let outside = outside.into_iter().min_by_key(|way| length_squared(*way)).unwrap();

    let mut twins = twins(8);
    let apart = [[MIDDLE, MIDDLE], [MIDDLE + outside[0], MIDDLE + outside[1]]];
    twins.put(&[[0, 0], inside, apart[0], apart[1]].map(|place| at(&twins, "plain", 1, place)));
    let masses: Vec<u32> = twins.step(1).iter().map(|object| object.mass).collect();
    assert_eq!(masses, [2, 1, 1]);
}

#[test]
fn a_landing_that_would_round_out_of_its_cell_takes_the_heaviest_place() {
    let mut twins = twins(8);
    // Both end on the side 2q + r = -PITCH, which their cell holds. The centroid would round to one unit beyond it.
    twins.put(&[
        Object { velocity: [1600, 0], ..at(&twins, "plain", 2, [MIDDLE - 4196, MIDDLE]) },
        at(&twins, "plain", 1, [MIDDLE - 4098, MIDDLE + 4]),
    ]);
    let merged = twins.step(1);
    assert_eq!(twins.model.events.landings_rounded_out, 1);
    assert_eq!(merged, [Object { velocity: [1067, 0], ..at(&twins, "plain", 3, [MIDDLE - 4096, MIDDLE]) }]);
}

#[test]
fn masses_that_fill_a_word_merge_exactly() {
    let mut twins = twins(8);
    twins.put(&row(&twins, &[(u32::MAX / 3 * 2, 0), (u32::MAX / 3, 9000)]));
    assert_eq!(twins.step(1), row(&twins, &[(u32::MAX, 3000)]));
}

#[test]
fn a_soft_hit_bounces_and_a_hard_hit_merges() {
    let mut twins = Twins::new(SIZE as u32, 1, Tuning::LIVELY);
    let pair = |speed: i64, r: i64| {
        [1, -1].map(|side| Object { velocity: [side * speed, 0], ..at(&twins, "plain", 4, [MIDDLE - side * 7000, r]) })
    };
    twins.put(&[pair(3000, 4 * PITCH), pair(12000, MIDDLE)].concat());
    let objects = twins.step(40);
    let [left, right, merged] = objects[..] else { panic!("one pair should merge: {objects:?}") };
    assert!(left.velocity[0] < 0 && right.velocity[0] > 0, "{left:?} {right:?}");
    assert_eq!(merged, at(&twins, "plain", 8, [MIDDLE, MIDDLE]));
}

#[test]
fn the_strongest_cohesion_pulls_a_pair_to_the_rest_distance_and_no_further() {
    let mut twins = Twins::new(SIZE as u32, 1, Tuning::LIVELY);
    twins.put(&[0.0, 1.31].map(|x| twins.world.object("red", 4, 9.0 + x, 9.0)));
    let [a, b] = twins.step(400)[..] else { panic!("they merged") };
    let [distance, _] = cartesian(twins.world.grid.way(a.place, b.place));
    assert!((distance - 1.125).abs() < 0.002, "{distance}");
}
