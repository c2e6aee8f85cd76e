//! The neighbour search, against a search of all pairs.

use passgraph::{Array, Gpu, Simulation};

use crate::inline::{loader, start_on};
use crate::support::{gpu, software_gpus};

const PARTICLES: usize = 700;

/// Each particle finds its neighbours' number, a sum of their indices, and the sums of the offsets and distances.
fn start(gpu: &Gpu, axes: usize) -> Simulation {
    let zeros = vec!["0"; axes].join(", ");
    let sections = format!(
        r#"uniforms: {{"neighbour_radius": F32(default: 1), "neighbour_period": Vec{axes}(default: ({zeros}))}},
        buffers: {{"places": Buffer(count: {PARTICLES}), "found": Buffer(count: {PARTICLES})}},
        tick: [
            Include(name: "near", file: "passgraph/neighbours{axes}d.ron", bind: {{"positions": "places"}}),
            Compute(name: "look", over: "found", bind: {{"neighbours": "near/grid"}}),
        ]"#
    );
    let shader = format!(
        r#"#import "passgraph/neighbours{axes}d.wgsl"
        var<storage, read_write> found: array<vec4f>;
        @compute @workgroup_size(64) fn look(@builtin(global_invocation_id) id: vec3u) {{
            if id.x >= arrayLength(&found) {{ return; }}
            found[id.x] = vec4f(0);
            var search = neighbours_of(id.x);
            while next_neighbour(&search) {{
                found[id.x] += vec4f(1, f32(search.index), search.offset.y, search.distance);
            }}
        }}"#
    );
    let simulation = start_on(gpu, loader(&sections, &shader));
    assert_eq!(simulation.pipeline().warnings().len(), 0);
    simulation
}

/// Coordinates are multiples of 1/64, so that offsets and their squares are exact.
fn random_places(axes: usize, half_width: i32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..PARTICLES * axes).map(|_| random.i32(-64 * half_width..64 * half_width) as f32 / 64.0).collect()
}

/// `period` has a length for each axis. Returns how many neighbours were found in all.
#[track_caller]
fn compare(simulation: &mut Simulation, places: &[f32], radius: f32, period: &[f32]) -> f32 {
    let axes = period.len();
    simulation.set("neighbour_radius", radius).unwrap();
    match *period {
        [x, y] => simulation.set("neighbour_period", [x, y]).unwrap(),
        _ => simulation.set("neighbour_period", [period[0], period[1], period[2]]).unwrap(),
    }
    simulation.write_array("places", Array::from_slice(&[PARTICLES, axes], places).unwrap()).unwrap();
    simulation.step(1).unwrap();
    let found: Vec<[f32; 4]> = simulation.read("found").unwrap();

    for (index, place) in places.chunks(axes).enumerate() {
        let mut expected = [0.0; 4];
        for (other_index, other) in places.chunks(axes).enumerate() {
            let along = |axis: usize| {
                let offset = other[axis] - place[axis];
                let wraps = period[axis] > 0.0;
                if wraps { offset - period[axis] * (offset / period[axis]).round_ties_even() } else { offset }
            };
            let distance = (0..axes).map(|axis| along(axis).powi(2)).sum::<f32>().sqrt();
            if other_index != index && distance < radius {
                for (sum, term) in expected.iter_mut().zip([1.0, other_index as f32, along(1), distance]) {
                    *sum += term;
                }
            }
        }
        let what = format!("particle {index}, radius {radius}, period {period:?}");
        assert_eq!(found[index][..3], expected[..3], "{what}");
        assert!((found[index][3] - expected[3]).abs() <= 1e-4 * expected[3], "{what}");
    }
    found.iter().map(|sums| sums[0]).sum()
}

#[test]
fn it_finds_what_a_search_of_all_pairs_finds() {
    for gpu in software_gpus() {
        for axes in [2, 3] {
            let mut simulation = start(gpu, axes);
            let places = random_places(axes, 4);
            // Open space; a box; one that the particles have left; one axis; and boxes of two cells and of one.
            for period in [[0.0; 3], [8.0; 3], [4.0; 3], [0.0, 8.0, 0.0], [2.0, 8.0, 8.0], [1.0, 2.0, 8.0]] {
                let pairs = compare(&mut simulation, &places, 0.9, &period[..axes]);
                assert!(pairs > PARTICLES as f32);
            }
        }
    }
}

#[test]
fn particles_that_coincide_are_neighbours_and_lost_ones_are_not() {
    let mut simulation = start(gpu(), 2);
    let mut places = random_places(2, 2000);
    places[..100].fill(-7.5);
    places[100..200].fill(f32::NAN);
    places[200..300].fill(f32::INFINITY);
    assert_eq!(compare(&mut simulation, &places, 0.9, &[0.0; 2]), 50.0 * 49.0);
    assert_eq!(compare(&mut simulation, &places, 0.0, &[0.0; 2]), 0.0);
}

#[test]
fn sums_over_neighbours_repeat_to_the_bit() {
    let mut simulation = start(gpu(), 3);
    let places = random_places(3, 2);
    compare(&mut simulation, &places, 0.9, &[0.0; 3]);
    let first = simulation.report().unwrap().hashes;
    for _ in 0..10 {
        simulation.step(1).unwrap();
        assert_eq!(simulation.report().unwrap().hashes, first);
    }
}
