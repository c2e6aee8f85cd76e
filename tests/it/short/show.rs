use passgraph::Simulation;

use super::{run, run_on};
use crate::support::software_gpus;

/// Wide enough for a square picture to lie clear of the colour bar.
const SCREEN: [u32; 2] = [320, 100];
const BLACK: [u8; 3] = [0, 0, 0];
const WHITE: [u8; 3] = [255, 255, 255];
const VIRIDIS_LOW: [u8; 3] = [0x44, 0x01, 0x54];
const VIRIDIS_MIDDLE: [u8; 3] = [0x21, 0x91, 0x8c];
const VIRIDIS_HIGH: [u8; 3] = [0xfd, 0xe7, 0x25];

struct Picture(Vec<u8>);

impl Picture {
    fn of(sim: &mut Simulation) -> Self {
        Self(sim.screenshot(SCREEN).unwrap())
    }

    fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.0[4 * (y * SCREEN[0] + x) as usize..][..3].try_into().unwrap()
    }

    /// The point is in pixels of the square in the middle of the screen.
    #[track_caller]
    fn expect(&self, [x, y]: [u32; 2], color: [u8; 3]) {
        let found = self.pixel(110 + x, y);
        assert!(found.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 2), "({x}, {y}) is {found:?}, not {color:?}");
    }

    /// The label of the colour bar that stands at row `y`, read from the bright pixels of its glyphs.
    fn label(&self, y: u32) -> String {
        let glyphs = [
            (0x6999996, '0'),
            (0x2622227, '1'),
            (0x691248f, '2'),
            (0xf8e1196, '5'),
            (0x66, '.'),
            (0x7000, '-'),
            (0x69f87, 'e'),
        ];
        let glyph = |place: u32| {
            let left = SCREEN[0] - 27 - 5 * place;
            let pixels = (y - 3..=y + 3).flat_map(|row| (left..left + 4).map(move |column| (column, row)));
            let bits = pixels.fold(0, |bits, (column, row)| bits << 1 | u32::from(self.pixel(column, row)[2] > 200));
            glyphs.iter().find(|(known, _)| *known == bits).map(|(_, letter)| *letter)
        };
        let backwards: Vec<_> = (0..12).map_while(glyph).collect();
        backwards.into_iter().rev().collect()
    }
}

#[test]
fn with_no_frame_the_first_grid_is_shown_with_a_range_that_follows_it() {
    let sections = r#"
        uniforms: {"scale": F32(default: 1)},
        buffers: {"flat": Buffer(count: 2, of: "u32"), "cells": Buffer(count: (3, 3), of: "Cell")},
        tick: [Map(name: "fill", over: "cells"), Clear(name: "c", resource: "flat")]"#;
    let shader = "
        struct Cell { heat: f32, other: u32 }
        fn fill(p: vec2i) -> Cell {
            let nan = bitcast<f32>(0x7fc00000u + params.tick);
            return Cell(select(f32(p.x - 1) * params.scale, nan, all(p == vec2i(1, 2))), 9);
        }";
    for gpu in software_gpus() {
        let mut sim = run_on(gpu, sections, shader, 1);
        let before = sim.report().unwrap();
        for (scale, labels) in [(1.0, ["1.00", "-0.50"]), (200.0, ["200", "-100"]), (2e-5, ["2.00e-5", "-1.00e-5"])] {
            let picture = Picture::of(&mut sim);
            if scale == 1.0 {
                assert_eq!(sim.report().unwrap(), before);
            }
            sim.set("scale", scale).unwrap();
            sim.step(1).unwrap();
            for picture in [picture, Picture::of(&mut sim)] {
                picture.expect([15, 15], VIRIDIS_LOW);
                picture.expect([50, 15], VIRIDIS_MIDDLE);
                picture.expect([85, 85], VIRIDIS_HIGH);
                picture.expect([50, 85], [255, 0, 255]);
                assert_eq!(picture.pixel(100, 50), BLACK);
            }
            let picture = Picture::of(&mut sim);
            assert_eq!([picture.label(10), picture.label(70)], labels);
        }
    }
}

#[test]
fn a_volume_is_sliced_along_any_axis_and_expressions_use_fields_uniforms_and_functions() {
    let sections = r#"
        uniforms: {"axis": U32(), "at": U32(default: 3), "gain": F32(default: 0.5)},
        textures: {"smoke": Texture(format: R32Float, size: (4, 4, 4))},
        init: [Map(name: "mark", over: "smoke")],
        frame: [
            Show(name: "x", value: "smoke", slice: X("at"), colors: Gray, when: "axis == 0"),
            Show(name: "y", value: "doubled(smoke) * gain", slice: Y(0), colors: Gray, range: (0, 1), when: "axis == 1"),
            Show(name: "z", value: "vec2f(0, smoke_at(p - vec3i(0, 0, 1)))", colors: Gray, when: "axis == 2"),
        ]"#;
    let shader = "
        fn mark(p: vec3i) -> f32 { return f32(all(p == vec3i(3, 0, 1))); }
        fn doubled(value: f32) -> f32 { return 2 * value; }";
    let mut sim = run(sections, shader, 0);
    for (axis, marked) in [(0, [0, 1]), (1, [3, 1]), (2, [3, 0])] {
        sim.set("axis", axis).unwrap();
        let picture = Picture::of(&mut sim);
        for cell in (0..16).map(|index| [index % 4, index / 4]) {
            picture.expect(cell.map(|at| at * 25 + 12), if cell == marked { WHITE } else { BLACK });
        }
    }
}

#[test]
fn particles_lie_on_a_grid_or_in_a_box_and_near_ones_hide_far_ones() {
    let sections = r#"
        uniforms: {"view": U32()},
        buffers: {"map": Buffer(count: (10, 10), of: "u32"), "bodies": Buffer(count: 2, of: "Body")},
        init: [Map(name: "place", over: "bodies")],
        frame: [
            Show(name: "boxed", particles: "bodies.flat", value: "bodies.color", colors: Rgb, radius: 1, bounds: ((0, 0), (10, 10)), when: "view == 0"),
            Show(name: "deep", particles: "bodies.deep", value: "bodies.color", colors: Rgb, radius: 0.2, when: "view == 1"),
            Show(over: "map", colors: Gray, range: (0, 1), when: "view == 2"),
            Show(name: "on the map", particles: "bodies.flat", value: "bodies.color", colors: Rgb, radius: 1, when: "view == 2"),
        ],
        ui: (camera: (world: (10, 10)))"#;
    // The two `deep` positions lie on the line of sight, with the red one nearer.
    let shader = "
        struct Body { flat: vec2f, deep: vec3f, color: vec3f }
        fn place(i: i32) -> Body {
            let sight = vec3f(0.4698, 0.342, 0.8138) * f32(1 - 2 * i);
            return Body(select(vec2f(8, 5), vec2f(2, 2), i == 0), sight, vec3f(f32(1 - i), f32(i), 0));
        }";
    for gpu in software_gpus() {
        let mut sim = run_on(gpu, sections, shader, 0);
        let mut strongest_channels = |view: u32, points: [[u32; 2]; 2]| {
            sim.set("view", view).unwrap();
            let picture = Picture::of(&mut sim);
            points.map(|[x, y]| picture.pixel(110 + x, y).iter().position(|&level| level > 150))
        };
        assert_eq!(strongest_channels(0, [[25, 75], [75, 50]]), [Some(0), Some(1)]);
        assert_eq!(strongest_channels(1, [[50, 50], [10, 10]]), [Some(0), None]);
        assert_eq!(strongest_channels(2, [[20, 20], [80, 50]]), [Some(0), Some(1)]);
    }
}

#[test]
fn a_flat_buffer_is_a_curve_and_a_picture_is_itself() {
    let sections = r#"buffers: {"rod": Buffer(count: 4, of: "i32")}, init: [Map(name: "stair", over: "rod")]"#;
    let picture = Picture::of(&mut run(sections, "fn stair(i: i32) -> i32 { return min(i, 1); }", 0));
    picture.expect([60, 50], VIRIDIS_HIGH);
    picture.expect([60, 3], BLACK);
    assert_eq!(picture.pixel(10, 50), BLACK);

    let sections = r#"textures: {"my-photo": Texture(format: Rgba8Unorm, size: (2, 2))}, init: [Map(name: "paint", over: "my-photo")]"#;
    let picture = Picture::of(&mut run(sections, "fn paint(p: vec2i) -> vec4f { return vec4f(vec2f(p), 1, 1); }", 0));
    picture.expect([25, 75], [0, 255, 255]);
    assert_eq!(picture.pixel(307, 50), BLACK);
}
