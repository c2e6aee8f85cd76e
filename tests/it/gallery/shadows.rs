use passgraph::{Pipeline, Simulation};

use super::{SEED, assert_close, cells};
use crate::support::software_gpus;

type Vector = [f64; 3];

const PIXELS: i32 = 128;
const HALF_SIDES: Vector = [0.8, 0.2, 0.4];
/// In degrees, after half a second.
const TURN: f64 = 30.0;

// From the pipeline and its shader. The light and the colour are those of the red channel, where sunlight is 1.
const PITCH: f64 = 25.0;
const FLOOR_HEIGHT: f64 = -0.85;
const FLOOR_FADES_AT: f64 = 1.6;
const FLOOR_COLOR: f64 = 0.55;
const SKYLIGHT: f64 = 0.12;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Model,
    Shadow,
    LitFloor,
}

/// A box whose faces share no vertices, so that each is flat.
fn box_obj() -> String {
    let mut text = String::new();
    for axis in 0..3 {
        for sign in [1.0, -1.0] {
            for [across, along] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
                let mut corner = HALF_SIDES;
                corner[axis] *= sign;
                corner[(axis + 1) % 3] *= across;
                corner[(axis + 2) % 3] *= along * sign;
                text.push_str(&format!("v {} {} {}\n", corner[0], corner[1], corner[2]));
            }
            text.push_str("f -4 -3 -2 -1\n");
        }
    }
    text
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn advance(point: Vector, distance: f64, way: Vector) -> Vector {
    [point[0] + distance * way[0], point[1] + distance * way[1], point[2] + distance * way[2]]
}

/// The angles are in degrees.
fn direction(azimuth: f64, elevation: f64) -> Vector {
    let (height, level) = elevation.to_radians().sin_cos();
    [level * azimuth.to_radians().sin(), height, level * azimuth.to_radians().cos()]
}

/// The normal of the face through which a ray enters the turned box, if it does.
fn face_hit(origin: Vector, ray: Vector) -> Option<Vector> {
    let axes = [direction(TURN + 90.0, 0.0), [0.0, 1.0, 0.0], direction(TURN, 0.0)];
    let mut enter = 0.0;
    let mut leave = f64::INFINITY;
    let mut normal = None;
    for (axis, half_side) in axes.into_iter().zip(HALF_SIDES) {
        let speed = dot(axis, ray);
        let middle = -dot(axis, origin) / speed;
        let reach = half_side / speed.abs();
        if middle - reach > enter {
            enter = middle - reach;
            normal = Some(axis.map(|lane| -speed.signum() * lane));
        }
        leave = leave.min(middle + reach);
    }
    if enter < leave { normal } else { None }
}

/// What a pixel shows, and how much light it has by Lambert's law. The backdrop and the floor's rim give `None`.
fn trace(x: i32, y: i32, to_sun: Vector) -> Option<(Part, f64)> {
    let back = direction(0.0, PITCH);
    let eye = advance([0.0, -0.2, 0.0], 3.2, back);
    let half_screen = f64::from(PIXELS) / 2.0;
    let slope = |pixel: i32| ((f64::from(pixel) + 0.5) / half_screen - 1.0) * 22.5f64.to_radians().tan();
    let ray = advance([slope(x), -back[1], -back[2]], -slope(y), direction(0.0, PITCH + 90.0));
    if let Some(normal) = face_hit(eye, ray) {
        return Some((Part::Model, dot(normal, to_sun).max(0.0) + SKYLIGHT * (0.7 + 0.3 * normal[1])));
    }

    let on_floor = advance(eye, (FLOOR_HEIGHT - eye[1]) / ray[1], ray);
    if ray[1] >= 0.0 || on_floor[0].hypot(on_floor[2]) > FLOOR_FADES_AT {
        return None;
    }
    match face_hit(on_floor, to_sun) {
        Some(_) => Some((Part::Shadow, FLOOR_COLOR * SKYLIGHT)),
        None => Some((Part::LitFloor, FLOOR_COLOR * (SKYLIGHT + to_sun[1]))),
    }
}

/// The sRGB level of light that is not close to black.
fn level(light: f64) -> f64 {
    255.0 * (1.055 * light.min(1.0).powf(1.0 / 2.4) - 0.055)
}

#[test]
fn a_box_is_lit_by_lamberts_law_and_its_shadow_falls_where_a_ray_tracer_puts_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("box.obj");
    std::fs::write(&path, box_obj()).unwrap();

    for (gpu, [azimuth, elevation]) in software_gpus().into_iter().zip([[-75.0f64, 45.0], [140.0, 65.0]]) {
        let file = Pipeline::file("pipelines/shadows.ron").data("model", &path);
        let white_box = file.set("paint", "#ffffff").set("gloss", 0.0).set("spin", 2.0 * TURN);
        let pipeline = white_box.set("azimuth", azimuth).set("elevation", elevation).load().unwrap();
        let mut sim = Simulation::new(gpu, pipeline, SEED).unwrap();
        sim.step(30).unwrap();
        let picture = sim.screenshot([PIXELS as u32; 2]).unwrap();

        let to_sun = direction(azimuth, elevation);
        let mut counts = [0; 3];
        for (index, (x, y)) in cells([PIXELS, PIXELS]).enumerate() {
            let Some((part, light)) = trace(x, y, to_sun) else { continue };
            // Outlines are smoothed, so a pixel beside one is a mixture.
            if cells([3, 3]).all(|(right, down)| trace(x + right - 1, y + down - 1, to_sun) == Some((part, light))) {
                assert_close(&format!("pixel ({x}, {y})"), picture[4 * index], level(light), 1.5);
                counts[part as usize] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 1000), "too few pixels of the model, shadow or floor: {counts:?}");
    }
}
