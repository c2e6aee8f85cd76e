use image::{Rgba, RgbaImage};
use passgraph::{Pipeline, Simulation};

use super::{LEFT, SEED, assert_close, cells, drag, start};
use crate::support::gpu;

const SIZE: [i32; 2] = [37, 23];
const RADIUS: i32 = 3;
const AMOUNT: f64 = 1.5;
const SOBEL: [f64; 9] = [-1.0, 0.0, 1.0, -2.0, 0.0, 2.0, -1.0, 0.0, 1.0];

/// One channel in linear light, with the edge pixels repeated.
fn linear(picture: &RgbaImage, x: i32, y: i32, channel: usize) -> f64 {
    let level = f64::from(picture[(x.clamp(0, SIZE[0] - 1) as u32, y.clamp(0, SIZE[1] - 1) as u32)][channel]) / 255.0;
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

fn srgb(light: f64) -> f64 {
    255.0 * if light <= 0.0031308 { 12.92 * light.max(0.0) } else { 1.055 * light.min(1.0).powf(1.0 / 2.4) - 0.055 }
}

/// A whole square of samples, where the shader makes two passes.
fn blurred(picture: &RgbaImage, x: i32, y: i32, channel: usize) -> f64 {
    let sigma = f64::from(RADIUS) / 2.5;
    let offsets = || cells([2 * RADIUS + 1; 2]).map(|(dx, dy)| (dx - RADIUS, dy - RADIUS));
    let weight = |(dx, dy): (i32, i32)| (-f64::from(dx * dx + dy * dy) / (2.0 * sigma * sigma)).exp();
    let total: f64 = offsets().map(|(dx, dy)| weight((dx, dy)) * linear(picture, x + dx, y + dy, channel)).sum();
    total / offsets().map(weight).sum::<f64>()
}

fn sharpened(picture: &RgbaImage, x: i32, y: i32, channel: usize) -> f64 {
    (1.0 + AMOUNT) * linear(picture, x, y, channel) - AMOUNT * blurred(picture, x, y, channel)
}

fn edges(picture: &RgbaImage, x: i32, y: i32, channel: usize) -> f64 {
    let taps = || cells([3, 3]).zip(SOBEL);
    let across: f64 = taps().map(|((a, b), weight)| weight * linear(picture, x + a - 1, y + b - 1, channel)).sum();
    let down: f64 = taps().map(|((a, b), weight)| weight * linear(picture, x + b - 1, y + a - 1, channel)).sum();
    AMOUNT * across.hypot(down) / 8.0
}

fn painted(picture: &RgbaImage, x: i32, y: i32, channel: usize) -> f64 {
    let samples = |(left, top), channel| {
        cells([RADIUS + 1; 2]).map(move |(dx, dy)| linear(picture, left + dx, top + dy, channel))
    };
    let mean = |square, channel| samples(square, channel).sum::<f64>() / f64::from((RADIUS + 1).pow(2));
    let spread = |square| -> f64 {
        let means = [0, 1, 2].map(|channel| mean(square, channel));
        (0..3).flat_map(|channel| samples(square, channel).map(move |light| (light - means[channel]).powi(2))).sum()
    };
    let squares = cells([2, 2]).map(|(right, below)| (x + (right - 1) * RADIUS, y + (below - 1) * RADIUS));
    let (_, calmest) = squares.map(|square| (spread(square), square)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    mean(calmest, channel)
}

/// Filters a PNG of noise, given as a user's would be.
fn assert_matches(effect: &str, model: fn(&RgbaImage, i32, i32, usize) -> f64) {
    let mut random = fastrand::Rng::with_seed(1);
    let picture = RgbaImage::from_fn(SIZE[0] as u32, SIZE[1] as u32, |_, _| Rgba(random.u32(..).to_le_bytes()));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("noise.png");
    picture.save(&path).unwrap();

    let file = Pipeline::file("pipelines/image_filter.ron").data("picture", &path);
    let pipeline = file.set("effect", effect).set("radius", RADIUS).set("amount", AMOUNT).load().unwrap();
    let mut sim = Simulation::new(gpu(), pipeline, SEED).unwrap();
    sim.step(1).unwrap();
    let result = sim.read::<[u8; 4]>("result").unwrap();
    assert_eq!(result.len(), cells(SIZE).count());
    for ((x, y), pixel) in cells(SIZE).zip(result) {
        for (channel, &level) in pixel[..3].iter().enumerate() {
            // Allows for the half floats between the passes, and then for rounding to a level.
            let light = model(&picture, x, y, channel);
            let allowed = srgb(light - 2e-3) - 1.0..=srgb(light + 2e-3) + 1.0;
            assert!(allowed.contains(&level.into()), "{effect} at {x}, {y} is {level}, outside {allowed:?}");
        }
        assert_close("alpha", pixel[3], picture[(x as u32, y as u32)][3], 0.0);
    }
}

#[test]
fn blur_matches_a_cpu_model() {
    assert_matches("Blur", blurred);
}

#[test]
fn sharpen_matches_a_cpu_model() {
    assert_matches("Sharpen", sharpened);
}

#[test]
fn edges_match_a_cpu_model() {
    assert_matches("Edges", edges);
}

#[test]
fn paint_matches_a_cpu_model() {
    assert_matches("Paint", painted);
}

#[test]
fn the_screen_shows_the_picture_left_of_the_pointer_and_the_result_right_of_it() {
    let picture = image::open("shaders/image_filter/picture.png").unwrap().into_rgba8();
    let mut sim = start("image_filter", &[]);
    sim.step(1).unwrap();
    drag(&mut sim, [320.0, 10.0], [200.0, 10.0], LEFT);
    let screen = sim.screenshot(picture.dimensions().into()).unwrap();
    let result = sim.read::<u8>("result").unwrap();
    for (byte, &shown) in screen.iter().enumerate() {
        match byte / 4 % picture.width() as usize {
            ..199 => assert_close("the left side", shown, picture.as_raw()[byte], 1.0),
            201.. => assert_close("the right side", shown, result[byte], 1.0),
            _ => assert_eq!(shown, 255),
        }
    }
}
