//! `fixed.wgsl` and `hex.wgsl` against 64-bit arithmetic, on both software adapters.

use std::fs;

use fastrand::Rng;
use passgraph::{Pipeline, Simulation};

use super::model::round_div;
use super::object::{cell_holding, length_squared, sub};
use crate::support::{copy_project, software_gpus};

type Words = [u32; 4];

/// Checks `body`, a WGSL function body from `x: vec4u` to a `vec4u`, against `expected` for each input.
fn compare(body: &str, inputs: &[Words], expected: impl Fn(Words) -> Words) {
    let project = copy_project();
    let shader = format!(
        "#import \"shaders/lib/fixed.wgsl\"
        #import \"shaders/lib/hex.wgsl\"
        var<storage, read_write> data: array<vec4u>;
        fn work(x: vec4u) -> vec4u {{ {body} }}
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x < arrayLength(&data) {{ data[id.x] = work(data[id.x]); }}
        }}"
    );
    let pipeline = format!(
        r#"Pipeline(version: 1, buffers: {{"data": Buffer(count: {})}},
            tick: [Compute(name: "work", shader: "work.wgsl", over: "data")])"#,
        inputs.len()
    );
    fs::write(project.path().join("work.wgsl"), shader).unwrap();
    fs::write(project.path().join("work.ron"), pipeline).unwrap();
    for gpu in software_gpus() {
        let pipeline = Pipeline::file(project.path().join("work.ron")).load().unwrap_or_else(|e| panic!("{e}"));
        let mut sim = Simulation::new(gpu, pipeline, 0).unwrap();
        sim.write("data", inputs).unwrap();
        sim.step(1).unwrap();
        for (input, output) in inputs.iter().zip(sim.read::<Words>("data").unwrap()) {
            assert_eq!(output, expected(*input), "for {input:?}");
        }
    }
}

fn signed(word: u32) -> i64 {
    i64::from(word as i32)
}

#[test]
fn the_integer_square_root_is_exact_around_every_square() {
    let inputs: Vec<Words> =
        (0..=0xffffu32).map(|n| [n * n, (n * n).wrapping_sub(1), n * n + n, n * n + 2 * n]).collect();
    let body = "return vec4u(integer_sqrt(x.x), integer_sqrt(x.y), integer_sqrt(x.z), integer_sqrt(x.w));";
    compare(body, &inputs, |x| x.map(u32::isqrt));
}

#[test]
fn shifts_and_divisions_round_both_signs_alike() {
    let mut rng = Rng::with_seed(1);
    let mut random =
        || [(rng.i32(..) >> rng.u32(..32)) as u32, (rng.u32(..) >> rng.u32(..32)).max(1), rng.u32(..31), 0];
    let inputs: Vec<Words> = (0..20_000).map(|_| random()).collect();
    let body = "return vec4u(vec4i(shift_toward_zero(i32(x.x), x.z), round_div(i32(x.x), x.y), 0, 0));";
    compare(body, &inputs, |[value, divisor, bits, _]| {
        [(signed(value) / (1 << bits)) as u32, round_div(signed(value), divisor.into()) as u32, 0, 0]
    });
}

#[test]
fn two_word_sums_products_and_quotients_are_exact() {
    let mut rng = Rng::with_seed(2);
    let mut random = || {
        let weight = rng.u32(..) >> rng.u32(..32);
        [(rng.i32(..) >> rng.u32(2..32)) as u32, weight, (rng.i32(..) >> 2) as u32, rng.u32(weight.max(1)..)]
    };
    let inputs: Vec<Words> = (0..20_000).map(|_| random()).collect();
    let body = "let sum = wide_add(wide_product(i32(x.x), x.y), wide_negate(wide_product(i32(x.z), x.y)));
        return vec4u(sum.low, sum.high, u32(wide_round_div(sum, x.w)), 0u);";
    compare(body, &inputs, |[a, weight, b, divisor]| {
        let sum = (signed(a) - signed(b)) * i64::from(weight);
        [sum as u32, (sum >> 32) as u32, round_div(sum, divisor.into()) as u32, 0]
    });
}

#[test]
fn every_point_is_in_one_cell_and_nearest_to_its_centre() {
    // With a pitch of 6, points fall on sides and on corners.
    let points =
        |pitch: u32| (-20..20).flat_map(move |q: i32| (-20..20).map(move |r: i32| [q as u32, r as u32, pitch, 0]));
    let inputs: Vec<Words> = [5, 6, 8].into_iter().flat_map(points).collect();
    let body = "let point = vec2i(x.xy);
        let pitch = i32(x.z);
        let nearest = hex_length_squared(hex_shortest(point, pitch));
        return vec4u(vec2u(hex_cell(point, pitch)), u32(hex_holds(point, pitch)), nearest);";
    compare(body, &inputs, |[q, r, pitch, _]| {
        let point = [signed(q), signed(r)];
        let pitch = i64::from(pitch);
        let cell = cell_holding(point, pitch);
        let centers = (-6..=6).flat_map(|q| (-6..=6).map(move |r| [q * pitch, r * pitch]));
        let nearest = centers.map(|center| length_squared(sub(point, center))).min().unwrap();
        [cell[0] as u32, cell[1] as u32, u32::from(cell == [0, 0]), nearest as u32]
    });
}
