//! `bit_fields`: their places, their accessors in shaders, and their names in expressions and messages.

use super::Example;
use crate::inline::words;

const SECTIONS: &str = r#"
    tables: {"kinds": Table(files: ["kinds.ron"], max: 200)},
    bit_fields: {
        "cell": {
            "kind": Row(table: "kinds"),
            "age": U32(bits: 4),
            "loose": Bool(),
            "marks": Tags(options: [wet, hot]),
            "speed": I32(bits: 6, at: 17, when: "state == 'InFlight'"),
            "strain": U32(bits: 12, at: 17, when: "state == 'Resting' && kind != 'air'"),
            "state": Choice(options: [Resting, InFlight, Bursting], at: 30),
        },
    },
    buffers: {"seen": Buffer(count: 8, readback: true, bit_fields: "cell")},
    tick: [Compute(name: "look", shader: "s.wgsl", threads: 1)]"#;

const KINDS: &str = r#"[(name: "air"), (name: "sand")]"#;

/// Sand of age 9, loose and hot, in flight at a speed of -3.
const CELL: u32 = 1 | 9 << 8 | 1 << 12 | 2 << 13 | 0b11_1101 << 17 | 1 << 30;

fn example(body: &str) -> Example {
    let shader = format!(
        "#import \"passgraph/pipeline.wgsl\"
        var<storage, read_write> seen: array<u32>;
        @compute @workgroup_size(1) fn look() {{ {body} }}"
    );
    Example::new(SECTIONS, &[("s.wgsl", &shader), ("kinds.ron", KINDS)])
}

fn stored() -> Example {
    example(&format!("seen[2] = {CELL}u;"))
}

#[test]
fn shaders_get_accessors_and_constants() {
    let body = "
        let packed = cell_pack(1u, 9u, true, CELL_MARKS_HOT, CELL_STATE_IN_FLIGHT);
        let cell = cell_with_speed(packed, -3);
        seen[0] = cell;
        seen[1] = cell_age(cell);
        seen[2] = u32(cell_speed(cell) + 100);
        seen[3] = u32(cell_loose(cell)) + 2u * u32(cell_loose(cell_with_loose(cell, false)));
        // What does not fit stays out of the neighbours.
        seen[4] = cell_with_age(0u, 0xffu);
        seen[5] = cell_with_age(0xffffffffu, 0u);
        seen[6] = CELL_STATE_MASK;
        seen[7] = CELL_SPEED_SHIFT + cell_state(cell);";
    let expected = [CELL, 9, 97, 1, 0xf00, 0xffff_f0ff, 0xc000_0000, 18];
    assert_eq!(words(&mut example(body).run(), "seen"), expected);
}

#[test]
fn a_shaders_own_function_keeps_its_name() {
    let own = "fn cell_age(word: u32) -> u32 { return 77u; }\n@compute";
    let example = example("seen[0] = cell_age(0u);").with("@compute", own);
    assert_eq!(words(&mut example.run(), "seen")[0], 77);
}

#[test]
fn expressions_read_bit_fields_of_a_readback_buffer() {
    let mut simulation = stored().run();
    for (expression, value) in [
        ("seen[2].age", 9.0),
        ("seen[2].speed", -3.0),
        ("seen[2].kind == 'sand' && seen[2].state == 'InFlight' && seen[2].loose", 1.0),
        ("has(seen[2].marks, 'hot') + 2 * has(seen[2].marks, 'wet')", 1.0),
        ("seen[1].age", 0.0),
    ] {
        assert_eq!(simulation.value(expression).unwrap(), value, "{expression}");
    }
    let refusal = simulation.value("seen[2].aeg").unwrap_err().to_string();
    assert!(refusal.contains("did you mean `age`?"), "{refusal}");
}

#[test]
fn a_failed_check_lists_the_fields_that_apply() {
    let example = stored().with("tick:", r#"checks: {"young": "seen[2].age < 5"}, tick:"#);
    let mut simulation = crate::inline::start_on(crate::support::gpu(), example.loader());
    let failure = simulation.step(1).and_then(|()| simulation.report()).unwrap_err().to_string();
    assert!(failure.contains("seen[2].age = 9") && failure.contains("seen[2].speed = -3"), "{failure}");
    assert!(!failure.contains("strain"), "{failure}");
}

#[test]
fn mistakes_in_bit_fields_are_told() {
    stored().assert_errors(&[
        ("U32(bits: 4)", "U32()", "needs the field `bits`"),
        ("U32(bits: 4)", "U32(bits: 0)", "needs at least `bits: 1`"),
        ("U32(bits: 4)", "U32(bits: 4294967295)", "a word ends at bit 31"),
        ("U32(bits: 4)", "F32(bits: 4)", "unknown bit field type `F32`"),
        ("at: 30", "at: 31", "`state` would take bits 31 to 32"),
        (r#"table: "kinds")"#, r#"table: "kinds", bits: 7)"#, "this may have 200 rows"),
        (r#"table: "kinds")"#, r#"table: "kind")"#, "did you mean `kinds`?"),
        ("Bool()", "Bool(at: 11)", "`loose` overlaps `age`"),
        ("'InFlight'", "'InFlihgt'", "did you mean `InFlight`?"),
        ("'air'", "'None'", "unknown row `None`"),
        (r#""loose""#, r#""is loose""#, "cannot be part of a name in WGSL"),
        (r#""loose""#, r#""with_age""#, "two things called `cell_with_age`"),
        (r#"bit_fields: "cell""#, r#"bit_fields: "cel""#, "did you mean `cell`?"),
        (r#"bit_fields: "cell""#, r#"bit_fields: {"x": "cell"}"#, "has no field `x`"),
        (r#""cell": {"#, r#""none": {}, "cell": {"#, "needs at least one field"),
    ]);
    let pairs = example("seen[0] = vec2u(1u);").with("array<u32>", "array<vec2u>");
    pairs.assert_errors(&[
        ("count: 8", "count: 4", "an element of `seen` is vec2<u32>"),
        (r#"bit_fields: "cell""#, r#"bit_fields: {"x": "cell", "r": "cell"}"#, "the same word as `x`"),
    ]);
    example("seen[0] = cell_age(1u);").assert_errors(&[("cell_age(", "cell_agee(", "did you mean `cell_age`?")]);
    stored().assert_warnings(&[(r#", bit_fields: "cell""#, "", "nothing uses the bit fields `cell`")]);
    let for_shaders_only = example("seen[0] = CELL_AGE_MASK;").with(r#", bit_fields: "cell""#, "");
    assert!(for_shaders_only.warnings().is_empty());
}
