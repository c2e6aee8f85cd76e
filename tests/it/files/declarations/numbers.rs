//! `fixed_point` and `F64`.

use super::Example;

fn fixed_point() -> Example {
    let sections = r#"
        uniforms: {
            "gain": F32(default: 0.3, range: (0, 2), fixed_point: 256),
            "wind": Vec2(default: (-1.5, 0.26), range: (-4, 4), fixed_point: 10),
            "LIMIT": F32(default: 2.5, fixed_point: 4),
        },
        tables: {"kinds": Table(files: ["kinds.ron"], fields: {
            "drag": F32(default: 0, fixed_point: 1000),
            "melts_at": F32(default: 0, fixed_point: (scale: 64, offset: 273)),
            "twice": Computed("2 * fixed(drag)"),
        })},
        buffers: {"seen": Buffer(count: 8)},
        tick: [Compute(name: "look", shader: "s.wgsl", threads: 1)]"#;
    let shader = "struct Fixed { gain: u32, wind: vec2i }
        struct Kind { drag: u32, melts_at: i32, twice: i32 }
        override LIMIT: i32;
        var<uniform> given: Fixed;
        var<uniform> gain: f32;
        var<storage> kinds: array<Kind>;
        var<storage, read_write> seen: array<i32>;
        @compute @workgroup_size(1) fn look() {
            let kind = kinds[0];
            var values = array(
                i32(given.gain), given.wind.x, given.wind.y, LIMIT,
                i32(kind.drag), kind.melts_at, kind.twice, i32(round(gain * 1000.0)),
            );
            for (var i = 0; i < 8; i++) { seen[i] = values[i]; }
        }";
    Example::new(sections, &[("s.wgsl", shader), ("kinds.ron", r#"[(name: "ice", drag: 0.0126, melts_at: -1.5)]"#)])
}

#[test]
fn an_integer_field_gets_the_fixed_point_form_and_a_float_field_the_value() {
    let mut simulation = fixed_point().run();
    assert_eq!(simulation.read::<i32>("seen").unwrap(), [77, -15, 3, 10, 13, 17376, 26, 300]);
    simulation.set("gain", 2).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(simulation.read::<i32>("seen").unwrap()[0], 512);
    assert_eq!(simulation.value("gain + fixed(gain)").unwrap(), 514.0);
    let refusal = simulation.set("LIMIT", 2e9).unwrap_err().to_string();
    assert!(refusal.contains("does not fit in 32 bits"), "{refusal}");
}

#[test]
fn mistakes_with_fixed_point_are_told() {
    fixed_point().assert_errors(&[
        ("fixed_point: 256", "fixed_point: 0", "must be above zero"),
        ("(scale: 64, offset", "(offset", "needs the field `scale`"),
        (", fixed_point: 256", "", "`gain` is a F32, but the shader declares it as u32"),
        ("drag: 0.0126", "drag: -1", "`drag` is -1000 for `ice`, which does not fit in u32"),
        ("drag: 0.0126", "drag: 1e9", "does not fit in 32 bits"),
        ("fixed(drag)", "fixed(3)", "takes one uniform or field that has `fixed_point`"),
    ]);
    let unsigned = fixed_point().with("given.wind.x, given.wind.y", "i32(given.wind.x), 0");
    unsigned.assert_errors(&[("wind: vec2i", "wind: vec2u", "declare it as vec2<i32> or vec2<f32>")]);
    fixed_point().assert_warnings(&[("drag: 0.0126", "drag: 0.0001", "its `fixed_point` rounds it to 0")]);
}

#[test]
fn an_f64_keeps_every_digit() {
    let sections = r#"
        uniforms: {"step": F64(default: 1.0000000001), "third": Computed("step / 3"), "TINY": F64(default: 1e-300)},
        tables: {"kinds": Table(files: ["kinds.ron"], fields: {"mass": F64()})},
        buffers: {"seen": Buffer(count: 4)},
        tick: [Compute(name: "look", shader: "s.wgsl", threads: 1)]"#;
    let shader = "diagnostic(off, passgraph.browser);
        struct Given { tick: u32, step: f64, third: f64 }
        struct Kind { mass: f64 }
        override TINY: f64;
        var<uniform> given: Given;
        var<storage> kinds: array<Kind>;
        var<storage, read_write> seen: array<f64>;
        @compute @workgroup_size(1) fn look() {
            seen[0] = given.step;
            seen[1] = given.third;
            seen[2] = TINY;
            seen[3] = kinds[0].mass;
        }";
    let example = Example::new(sections, &[("s.wgsl", shader), ("kinds.ron", r#"[(name: "speck", mass: 1e-100)]"#)]);
    let mut simulation = example.run();
    assert_eq!(simulation.read::<f64>("seen").unwrap(), [1.0000000001, 1.0000000001 / 3.0, 1e-300, 1e-100]);
    simulation.set("step", 1e200).unwrap();
    let saved = simulation.snapshot().unwrap();
    simulation.set("step", 0).unwrap();
    simulation.restore(&saved).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(simulation.read::<f64>("seen").unwrap()[0], 1e200);
    assert!(simulation.set("step", f64::NAN).is_err());
    example.assert_errors(&[("F64(default: 1.0", "F32(default: 1.0", "is a F32, but the shader declares it as f64")]);
}
