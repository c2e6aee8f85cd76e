//! `random.wgsl` and `noise.wgsl`.

use crate::inline::run;

const SAMPLES: usize = 1 << 16;

/// The four parts of a `vec4f` expression of `i` and its hash `h`, each for every `i` up to [`SAMPLES`].
fn sample(expression: &str) -> [Vec<f64>; 4] {
    let sections = format!(r#"buffers: {{"out": Buffer(count: {SAMPLES})}}, tick: [Compute(name: "go", over: "out")]"#);
    let shader = format!(
        r#"#import "passgraph/noise.wgsl"
        var<storage, read_write> out: array<vec4f>;
        @compute @workgroup_size(64) fn go(@builtin(global_invocation_id) id: vec3u) {{
            let i = id.x;
            let h = hash(i);
            out[i] = {expression};
        }}"#
    );
    let vectors: Vec<[f32; 4]> = run(&sections, &shader, 1).read("out").unwrap();
    [0, 1, 2, 3].map(|lane| vectors.iter().map(|vector| vector[lane].into()).collect())
}

fn mean_product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64
}

fn share_below(values: &[f64], bound: f64) -> f64 {
    values.iter().filter(|&&value| value < bound).count() as f64 / values.len() as f64
}

/// A share that was counted must be within four standard errors of the right one.
#[track_caller]
fn assert_share(found: f64, expected: f64) {
    let standard_error = (expected * (1.0 - expected) / SAMPLES as f64).sqrt();
    assert!((found - expected).abs() < 4.0 * standard_error, "{found}, not {expected}");
}

#[test]
fn normal_numbers_follow_the_bell_curve_and_are_independent() {
    let [x, y, z, _] = sample("vec4f(hash_normal3(h), 0)");
    for part in [&x, &y, &z] {
        for (bound, share) in [(-3.0, 0.00135), (-1.0, 0.15866), (0.0, 0.5), (0.5, 0.69146), (2.0, 0.97725)] {
            assert_share(share_below(part, bound), share);
        }
    }
    let squares = |values: &[f64]| -> Vec<f64> { values.iter().map(|value| value * value).collect() };
    for (a, b) in [(&x[..], &y[..]), (&x, &z), (&y, &z), (&x[1..], &x)] {
        assert!(mean_product(a, b).abs() < 0.016);
        assert!((mean_product(&squares(a), &squares(b)) - 1.0).abs() < 0.045);
    }
}

#[test]
fn the_least_and_the_greatest_hash_give_finite_numbers() {
    let [x, y, z, w] = sample("vec4f(hash_normal2(i), hash_normal2(~i))");
    assert!([x, y, z, w].concat().iter().all(|value| value.abs() < 6.8));
}

#[test]
fn directions_and_points_are_spread_evenly() {
    let [x, y, z, _] = sample("vec4f(hash_direction3(h), 0)");
    assert!((0..SAMPLES).all(|i| (x[i].hypot(y[i]).hypot(z[i]) - 1.0).abs() < 1e-3));
    // Archimedes: on a sphere, each coordinate is spread evenly.
    for part in [&x, &y, &z] {
        assert_share(share_below(part, -0.8), 0.1);
        assert_share(share_below(part, 0.2), 0.6);
    }
    let [farthest, ..] = sample("vec4f(length(hash_unit3(h)))");
    assert_share(share_below(&farthest, 1.0), std::f64::consts::PI / 6.0);
}

#[test]
fn noise_is_smooth_bounded_and_follows_its_seed() {
    // A line that crosses zero and hundreds of cells, in steps of under 0.01.
    let noises = |seed: u32| {
        let point = format!("((f32(i) - {}) * vec3f(0.007, 0.0043, -0.0031))", SAMPLES / 2);
        sample(&format!(
            "vec4f(gradient_noise2({point}.xy, {seed}), gradient_noise3({point}, {seed}),
                fractal_noise2({point}.xy, 3, {seed}), fractal_noise3({point}, 3, {seed}))"
        ))
    };
    for (noise, other) in noises(1).iter().zip(&noises(2)) {
        let variance = mean_product(noise, noise);
        assert!(noise.iter().all(|value| value.abs() <= 1.0) && variance > 0.01, "variance {variance}");
        assert!(noise.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.04));
        assert!((share_below(noise, 0.0) - 0.5).abs() < 0.08);
        assert!(mean_product(noise, other).abs() < 0.2 * variance);
        assert!(mean_product(&noise[400..], noise).abs() < 0.2 * variance);
    }
}
