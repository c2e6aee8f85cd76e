//! `Packed` fields of tables.

use super::Example;
use crate::inline::words;

fn example() -> Example {
    let sections = r#"
        bit_fields: {
            "bulk": {
                "sticky": Bool(),
                "behavior": Choice(options: [Solid, Powder, Gas], at: 4),
                "drift": I32(bits: 4, at: 8),
                "density": U32(bits: 16, at: 16),
            },
            "outcome": {"becomes": Row(table: "kinds"), "fierce": Bool()},
        },
        tables: {"kinds": Table(files: ["kinds.ron"], max: 2, fields: {
            "behavior": Choice(options: [Solid, Powder, Gas], default: Solid),
            "stickiness": F32(default: 0),
            "drift": I32(default: 0),
            "density": F32(default: 0, fixed_point: 1024),
            "bulk": Packed(set: {"sticky": "stickiness > 0"}),
            "meets": Rules(fields: {
                "becomes": Row(default: Other),
                "fierce": Bool(default: false),
                "word": Packed(bit_fields: "outcome"),
            }),
        })},
        buffers: {"seen": Buffer(count: 3)},
        tick: [Compute(name: "look", shader: "s.wgsl", threads: 1, bind: {"meets": "kinds.meets"})]"#;
    let shader = "struct Kind { bulk: u32 }
        struct Meeting { word: u32 }
        var<storage> kinds: array<Kind>;
        var<storage> meets: array<Meeting>;
        var<storage, read_write> seen: array<u32>;
        @compute @workgroup_size(1) fn look() {
            seen[0] = kinds[0].bulk;
            seen[1] = kinds[1].bulk;
            seen[2] = meets[1].word;
        }";
    let rows = r#"[
        (name: "rock", meets: [(with: "dust", fierce: true)]),
        (name: "dust", behavior: Gas, stickiness: 0.5, drift: -2, density: 40),
    ]"#;
    Example::new(sections, &[("s.wgsl", shader), ("kinds.ron", rows)])
}

#[test]
fn rows_and_rules_are_packed_by_the_names_of_their_fields() {
    let dust = 1 | 2 << 4 | 0b1110 << 8 | (40 * 1024) << 16;
    assert_eq!(words(&mut example().run(), "seen"), [0, dust, 0b11]);
}

#[test]
fn mistakes_in_packing_are_told() {
    example().assert_errors(&[
        ("density: 40", "density: 64", "`density` is 65536 for dust, which does not fit in `bulk`"),
        ("drift: -2", "drift: -9", "this takes whole numbers from -8 to 7"),
        ("stickiness > 0", "stickiness", "`sticky` is 0.5 for dust"),
        (r#"set: {"sticky": "stickiness > 0"}"#, "", "nothing fills the bit field `sticky`"),
        (r#"set: {"sticky""#, r#"set: {"stikcy""#, "did you mean `sticky`?"),
        ("[Solid, Powder, Gas], at", "[Powder, Solid, Gas], at", "does not have the type of the bit field"),
        (r#"bit_fields: "outcome""#, "", "the pipeline's `bit_fields` has no `word`"),
        ("Bool()", r#"Bool(when: "drift > 0")"#, "cannot fill a bit field that has a `when`"),
    ]);
}
