use super::{LEFT, assert_close, cells, drag, read_halves, start};

const SIDE: i32 = 5;
const FILL: f64 = 0.8;
const EYE_DISTANCE: f64 = 2.0;
const FOCAL_LENGTH: f64 = 2.8;

/// How far along the ray it enters the box, if it does.
fn hit(eye: [f64; 3], ray: [f64; 3], low: [f64; 3], high: [f64; 3]) -> Option<f64> {
    let (mut enter, mut leave) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let [a, b] = [low, high].map(|corner| (corner[axis] - eye[axis]) / ray[axis]);
        (enter, leave) = (a.min(b).max(enter), a.max(b).min(leave));
    }
    (enter < leave).then_some(enter)
}

#[test]
fn each_pixel_shows_the_pillar_that_a_ray_caster_hits_first() {
    let mut sim = start("bloom", &[("side", SIDE.into())]);
    let mut random = fastrand::Rng::with_seed(1);
    // However it is shaded, a pillar's red over its green is its number.
    let pillar = |number| [1000.0 * number as f32, 1000.0, 0.0, 0.1 + 0.6 * random.f32()];
    let pillars: Vec<_> = (0..SIDE * SIDE).map(pillar).collect();
    sim.write("pillars", &pillars).unwrap();
    // Turns the yaw and the pitch, which start at 0.6, by 3 radians for each screen dragged.
    drag(&mut sim, [0.9, 0.5], [0.2, 0.55], LEFT);
    sim.screenshot([128, 72]).unwrap();

    let (yaw, pitch) = (0.6f64 + 3.0 * 0.7, 0.6f64 + 3.0 * 0.05);
    let back = [yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()];
    let right = [yaw.cos(), 0.0, -yaw.sin()];
    let up = [-yaw.sin() * pitch.sin(), pitch.cos(), -yaw.cos() * pitch.sin()];
    let eye = back.map(|part| EYE_DISTANCE * part);
    let (mut occluding, mut wrong) = (0, 0);
    for ((x, y), [red, green, blue, _]) in cells([128, 72]).zip(read_halves(&mut sim, "scene")) {
        let [across, above] = [f64::from(x) - 63.5, 35.5 - f64::from(y)].map(|pixels| pixels / 36.0 / FOCAL_LENGTH);
        let ray = [0, 1, 2].map(|axis| across * right[axis] + above * up[axis] - back[axis]);
        let hits = cells([SIDE, SIDE]).enumerate().filter_map(|(number, (column, row))| {
            let [x, z] = [column, row].map(|cell| f64::from(2 * cell + 1 - SIDE) / f64::from(SIDE));
            let (half, height) = (FILL / f64::from(SIDE), pillars[number][3].into());
            Some((hit(eye, ray, [x - half, 0.0, z - half], [x + half, height, z + half])?, number))
        });
        let hits: Vec<_> = hits.collect();
        occluding += u32::from(hits.len() > 1);
        let nearest = hits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, number)| number);
        let shown = (green > blue).then(|| (red / green).round() as usize);
        wrong += u32::from(shown != nearest);
    }
    assert!(occluding > 2000, "only {occluding} pixels need the depth test");
    // Vertices snap to a fraction of a pixel, so a pixel on an outline may fall on either side of it.
    assert!(wrong <= 20, "{wrong} pixels show the wrong pillar");
}

/// Along one axis: the total of the light, its mean position and its variance, in screen pixels.
fn moments(colors: &[[f64; 4]], side: i32) -> [f64; 3] {
    let scale = 256.0 / f64::from(side);
    // The lamp is red, and everything else has less red than green.
    let lamp = |(x, y)| {
        let [red, green, ..] = colors[(y * side + x) as usize];
        ((f64::from(x) + 0.5) * scale, (red - green).max(0.0) * scale * scale)
    };
    let [total, first, second] =
        [0, 1, 2].map(|power| cells([side, side]).map(lamp).map(|(x, light)| light * x.powi(power)).sum::<f64>());
    [total, first / total, second / total - (first / total).powi(2)]
}

#[test]
fn the_mip_chain_keeps_the_light_and_spreads_it_by_the_analytic_width() {
    for levels in [2, 4] {
        let mut sim = start("bloom", &[("side", 15.0), ("levels", levels.into()), ("spread", 0.5)]);
        let mut pillars = [[0f32; 4]; 225];
        pillars[112] = [4000.0, 0.0, 0.0, 0.1];
        sim.write("pillars", &pillars).unwrap();
        sim.screenshot([256, 256]).unwrap();
        let [light, center, variance] = moments(&read_halves(&mut sim, "scene"), 256);
        let [glow, glow_center, glow_variance] = moments(&read_halves(&mut sim, "glow"), 128);
        assert_close("the share of the light that is kept", glow / light, 1.0, 0.01);
        assert_close("the glow's centre", glow_center, center, 0.05);

        // Variances add. In the source's texels, shrinking adds 3/4 and enlarging 7/16.
        // The share of the light that gets down to a mip is 0.5^mip.
        let down_and_up = |mip: i32| 0.75 * 4f64.powi(mip) + 7.0 / 16.0 * 4f64.powi(mip + 1);
        let added = 0.75 + (1..levels).map(|mip| 0.5f64.powi(mip) * down_and_up(mip)).sum::<f64>();
        assert_close("the added variance", glow_variance - variance, added, 0.02 * added);
    }
}
