//! Spells against plain floating-point geometry.

use super::harness::Twins;
use super::laws::Tuning;
use super::object::{Object, VELOCITY_SCALE, cartesian};

const ORIGIN: [f32; 2] = [0.0, 0.0];

/// In d a tick.
fn velocity(object: &Object) -> [f64; 2] {
    cartesian(object.velocity).map(|v| v / VELOCITY_SCALE as f64)
}

#[track_caller]
fn assert_velocity(object: &Object, expected: [f64; 2]) {
    let [x, y] = velocity(object);
    let error = (x - expected[0]).hypot(y - expected[1]);
    assert!(error <= 0.01 * expected[0].hypot(expected[1]), "{:?} is not {expected:?}", [x, y]);
}

fn lone_object(mass: u32, x: f64, y: f64) -> Twins {
    let mut twins = Twins::new(32, 1, Tuning::FORCELESS);
    twins.put(&[twins.world.object("plain", mass, x, y)]);
    twins
}

#[test]
fn each_shape_covers_what_it_says_across_the_wrapped_corner() {
    // How far inside a point is, from its distances along and across the aim.
    type Depth = fn(f64, f64) -> f64;
    let shapes: [(&str, Depth); 3] = [
        ("dye disc", |along, across| 5.0 - along.hypot(across)),
        ("dye bar", |along, across| along.min(9.0 - along).min(2.0 - across.abs())),
        ("dye fan", |along, across| {
            let (sin, cos) = 40f64.to_radians().sin_cos();
            (9.0 - along.hypot(across)).min(along * sin - across.abs() * cos)
        }),
    ];
    for (spell, depth) in shapes {
        let mut twins = Twins::new(40, 1, Tuning::FORCELESS);
        let points = (-9..=9).flat_map(|i| (-9..=9).map(move |j| [f64::from(i) * 1.05, f64::from(j) * 1.05]));
        twins.put(&points.map(|[x, y]| twins.world.object("plain", 1, x, y)).collect::<Vec<_>>());
        twins.cast(spell, ORIGIN, [-3.0, 4.0]);
        let mut dyed = 0;
        for object in twins.step(1) {
            let [x, y] = cartesian(twins.world.grid.way([0, 0], object.place));
            let inside = depth(-0.6 * x + 0.8 * y, 0.8 * x + 0.6 * y);
            let changed = object.kind != twins.world.kind("plain");
            assert!(inside.abs() < 0.04 || changed == (inside > 0.0), "{spell} at ({x}, {y})");
            dyed += u32::from(changed);
        }
        assert!(dyed > 25, "{spell} changed {dyed}");
    }
}

#[test]
fn a_directional_force_is_divided_by_mass() {
    let mut twins = lone_object(4, 1.0, 1.0);
    twins.cast("shove", ORIGIN, [3.0, -4.0]);
    assert_velocity(&twins.step(3)[0], [0.6 / 32.0 / 4.0, -0.8 / 32.0 / 4.0]);
}

#[test]
fn a_radial_force_waits_for_its_delay_and_lasts_for_its_duration() {
    let mut twins = lone_object(50, 0.0, -3.0);
    twins.cast("burst", ORIGIN, ORIGIN);
    for pushes in [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 4.0, 4.0, 4.0] {
        assert_velocity(&twins.step(1)[0], [0.0, -pushes * 0.25 / 50.0]);
    }
}

#[test]
fn a_swirl_turns_clockwise_on_the_screen() {
    let mut twins = lone_object(1, 4.0, 0.0);
    twins.cast("spin", ORIGIN, ORIGIN);
    assert_velocity(&twins.step(1)[0], [-1.0 / 256.0, 2.0 / 256.0]);
}

#[test]
fn overlapping_spells_apply_in_casting_order() {
    let mut twins = lone_object(1, 1.0, 1.0);
    let east = [9.0, 0.0];
    let south = [0.0, 9.0];
    twins.cast("shove", ORIGIN, south);
    twins.cast("carry", ORIGIN, east);
    assert_velocity(&twins.step(1)[0], [1.0 / 16.0, 0.0]);
    twins.cast("shove", ORIGIN, south);
    assert_velocity(&twins.step(1)[0], [1.0 / 16.0, 1.0 / 32.0]);

    // Red is a metal, and plain is not.
    for (spells, result) in
        [(["dye metal", "dye bar"], "red"), (["dye disc", "dye metal"], "blue"), (["dye bar", "dye metal"], "purple")]
    {
        for spell in spells {
            twins.cast(spell, ORIGIN, east);
        }
        assert_eq!(twins.step(1)[0].kind, twins.world.kind(result));
    }
}

#[test]
fn a_spell_beyond_the_64th_is_not_cast_until_one_ends() {
    let mut twins = lone_object(100, 1.0, 1.0);
    let world = &mut twins.world;
    for (casts, pushes) in [(70, 64.0), (1, 65.0)] {
        for _ in 0..casts {
            world.cast("shove", ORIGIN, ORIGIN);
        }
        world.step(3);
        assert_velocity(&world.objects()[0], [pushes / 32.0 / 100.0, 0.0]);
    }
}
