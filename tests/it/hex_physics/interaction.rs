//! The brush and the screen.

use super::harness::{Settings, World};
use super::object::{Object, axial, cartesian, is_close, total_mass};

#[test]
fn the_brush_fills_its_stroke_across_the_edge_without_overlap_and_erases_it() {
    let mut world = World::empty(32, 3, None);
    world.sim.set("brush_radius", 3.5).unwrap();
    world.paint("wood", [-4.0, 0.0], [4.0, 0.0]);
    let wood = world.objects();
    // A stadium of 94.5 d², on a lattice with 1.155 d² to a point, has about 82.
    assert!((76..88).contains(&wood.len()), "{}", wood.len());
    for object in &wood {
        let [x, y] = cartesian(world.grid.way([0, 0], object.place));
        assert!((x.abs() - 4.0).max(0.0).hypot(y) < 3.55, "({x}, {y}) is outside the stroke");
        assert_eq!((object.layer, object.kind, object.mass), (1, world.kind("wood"), 6));
    }

    world.step(5);
    world.paint("water", [0.0, -5.0], [0.0, 5.0]);
    world.paint("sand", [0.0, 0.0], [0.0, 0.0]);
    // Wood under the stroke has become water, and kept its mass.
    let water = world.kind("water");
    let converted = world.objects().iter().filter(|object| (object.kind, object.mass) == (water, 6)).count();
    assert!(converted > 30 && converted < wood.len() - 20, "{converted}");
    assert_eq!(world.count("wood"), wood.len() - converted);
    assert!(world.count("water") > converted + 20 && world.count("sand") > 20);
    assert_eq!(world.grid.pairs(&world.objects(), is_close), []);

    world.step(1);
    world.sim.set("brush_radius", 10.0).unwrap();
    world.sim.key("Shift", true).unwrap();
    world.paint("wood", [0.0, 0.0], [0.0, 0.0]);
    world.step(1);
    assert_eq!((world.objects(), world.stat("mass_placed")), (vec![], 0));
}

#[test]
fn the_brush_stops_before_the_total_mass_overflows() {
    for (mass, has_room) in [(u32::MAX - 100, false), (u32::MAX - 10_000, true)] {
        let mut world = World::empty(32, 1, None);
        world.put(&[world.object("stone", mass, 0.0, 0.0)]);
        world.step(1);
        world.paint("stone", [12.0, 12.0], [12.0, 12.0]);
        world.step(1);
        let objects = world.objects();
        assert_eq!((objects.len() > 1, total_mass(&objects)), (has_room, world.stat("mass")));
    }
}

const SCREEN: [u32; 2] = [256, 222];
/// The screen has the world's own shape, so this is the width of both in d.
const WIDTH: f64 = 16.0 * 0.866_025_4;

/// The middle of the pixels brighter than the background, in d, for the left half of the screen.
fn bright_center(pixels: &[u8]) -> [f64; 2] {
    let bright = (0u32..).zip(pixels.chunks(4)).filter(|(i, pixel)| i % SCREEN[0] < SCREEN[0] / 2 && pixel[0] > 60);
    let points: Vec<[u32; 2]> = bright.map(|(i, _)| [i % SCREEN[0], i / SCREEN[0]]).collect();
    let mean = |axis: usize| points.iter().map(|p| f64::from(p[axis]) + 0.5).sum::<f64>() / points.len() as f64;
    [0, 1].map(|axis| mean(axis) * WIDTH / f64::from(SCREEN[0]))
}

#[test]
fn the_screen_shows_an_object_at_its_exact_wrapped_position() {
    let mut world = World::empty(16, 1, None);
    // Left of the parallelogram, so that it is stored at the far end of its row.
    for [x, y] in [[2.0, 9.0], [2.17, 9.11]] {
        world.put(&[world.object("sand", 4, x, y)]);
        let [seen_x, seen_y] = bright_center(&world.sim.screenshot(SCREEN).unwrap());
        assert!((seen_x - x).hypot(seen_y - y) < 0.03, "({seen_x}, {seen_y}) is not ({x}, {y})");
    }
}

#[test]
fn the_grid_velocities_and_spells_are_drawn() {
    let mut world = World::new(16, 1, Settings { numbers: &[("fill", 0.0)], ..Settings::default() });
    world.put(&[Object { velocity: axial(2.4, 0.0), ..world.object("silt", 4, 4.0, 6.0) }]);
    let plain = world.sim.screenshot(SCREEN).unwrap();
    let changed = |world: &mut World| {
        let pixels = world.sim.screenshot(SCREEN).unwrap();
        pixels.chunks(4).zip(plain.chunks(4)).filter(|(a, b)| a != b).count()
    };
    for (switch, pixels) in [("show_grid", 8_000..20_000), ("show_velocities", 30..150)] {
        world.sim.set(switch, true).unwrap();
        let count = changed(&mut world);
        assert!(pixels.contains(&count), "{switch} changed {count} pixels");
        world.sim.set(switch, false).unwrap();
    }
    // A disc of radius 3 d has 9,650 pixels.
    world.cast("ignite", [7.0, 6.0], [7.0, 6.0]);
    let count = changed(&mut world);
    assert!((9_300..10_000).contains(&count), "the spell changed {count} pixels");
}
