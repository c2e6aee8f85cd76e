//! What a row's fields become in a shader, and the warnings about those that have no effect.

use passgraph::Loader;
use passgraph::Severity::{Error, Warning};

use super::support::{assert_one, assert_quiet, reading, seen, started};
use crate::inline::{loader_with, words};

fn table(schema: &str, shader_fields: &str, rows: &str) -> Loader {
    reading(&format!(r#"files: ["t.ron"], fields: {{{schema}}}"#), "t", shader_fields, &[("t.ron", rows)])
}

#[test]
fn has_tests_a_tag_wherever_its_bit_lies() {
    let rows = r#"[(name: "a", tags: [hot]), (name: "b", tags: [wet, cold]), (name: "c", tags: [cold, hot, wet])]"#;
    for options in ["hot, cold, wet", "wet, hot, cold", "cold, wet, hot"] {
        let schema = format!(r#""tags": Tags(options: [{options}]), "is_hot": Computed("has(tags, 'hot')")"#);
        assert_eq!(seen::<1>(table(&schema, "is_hot: u32", rows))[..3], [[1], [0], [1]]);
    }
    for (test, says) in [("has(tags, 'hto')", "did you mean `hot`?"), ("has(size, 'hot')", "not of the type `Tags`")] {
        let schema = format!(r#""size": U32(), "tags": Tags(options: [hot]), "is_hot": Computed("{test}")"#);
        assert_one(table(&schema, "is_hot: u32", "[]"), Error, "p.ron:1", says);
    }
}

#[test]
fn tags_that_are_like_another_tables_have_its_bits() {
    let with = |options: &str, tags: &str| {
        let sections = format!(
            r#"tables: {{"a": Table(files: [], fields: {{"tags": Tags(options: [{options}])}}),
                "b": Table(files: ["b.ron"], fields: {{"affects": Tags({tags})}})}},
            buffers: {{"seen": Buffer()}}, tick: [Compute(name: "copy", threads: 1)]"#
        );
        let shader = "struct B { affects: u32 }\nvar<storage> b: array<B>;\nvar<storage, read_write> seen: u32;
            @compute @workgroup_size(1) fn copy() { seen = b[0].affects; }";
        loader_with(&sections, shader, &[("b.ron", r#"[(name: "x", affects: [wet])]"#)])
    };
    for (options, bit) in [("hot, wet", 2), ("new, hot, wet", 4)] {
        assert_eq!(words(&mut started(with(options, r#"like: "a.tags""#)), "seen"), [bit]);
    }
    assert_one(with("wet", r#"like: "a.tag""#), Error, "p.ron:2", "did you mean `tags`?");
    assert_one(with("wet", r#"like: "a.tags", options: [wet]"#), Error, "p.ron:2", "either `options` or `like`");
    assert_one(with("", r#"like: "a.tags""#), Error, "p.ron:1", "at least one option");
}

#[test]
fn a_row_field_may_be_this_or_none() {
    let schema = r#""next": Row(default: This), "drops": Row(optional: true),
        "code": Computed(value: "next + 10 * (next == 'This') + 100 * (drops == 'None')", doc: "For the test")"#;
    let rows = r#"[(name: "a", next: "c", drops: "b"), (name: "b"), (name: "c", like: "a", drops: None, next: This)]"#;
    let elements = seen::<2>(table(schema, "drops: u32, code: u32", rows));
    assert_eq!(elements[..3], [[1, 2], [u32::MAX, 111], [u32::MAX, 112]]);
}

#[test]
fn a_shader_can_read_a_rows_name_and_whether_it_is_hidden() {
    let rows = r#"[(name: "sand", hidden: true, doc: "Piles up", group: "Soil"), (name: "abcdefgé", like: "sand")]"#;
    let elements = seen::<3>(table("", "name: array<u32, 2>, hidden: u32", rows));
    let word = u32::from_le_bytes;
    assert_eq!(elements[..2], [[word(*b"sand"), 0, 1], [word(*b"abcd"), word(*b"efg\0"), 0]]);
}

#[test]
fn a_schemas_own_fields_keep_the_names_of_built_in_ones() {
    let schema = r#""doc": U32(), "group": U32(), "hidden": U32(),
        "rules": Rules(fields: {"unless": U32(), "next": U32(), "sum": Computed("unless + next")})"#;
    let rows =
        r#"[(name: "a", doc: 1, group: 2, hidden: 3, rules: (with: "a", unless: 4, next: 5)), (name: "b", like: "a")]"#;
    assert_eq!(seen::<3>(table(schema, "doc: u32, group: u32, hidden: u32", rows))[..2], [[1, 2, 3]; 2]);
    let declaration = format!(r#"files: ["t.ron"], fields: {{{schema}}}"#);
    assert_eq!(seen::<2>(reading(&declaration, "t.rules", "next: u32, sum: u32", &[("t.ron", rows)]))[0], [5, 9]);
}

#[test]
fn a_key_steps_over_hidden_rows() {
    let sections = r#"tables: {"t": Table(files: ["t.ron"])}, uniforms: {"brush": Row(table: "t", default: "a", key: "B")},
        buffers: {"seen": Buffer()}, tick: [Compute(name: "copy", threads: 1)]"#;
    let shader = "var<uniform> brush: u32;\nvar<storage, read_write> seen: u32;
        @compute @workgroup_size(1) fn copy() { seen = brush; }";
    let rows = r#"[(name: "a"), (name: "b", hidden: true), (name: "c"), (name: "d", hidden: true)]"#;
    let mut simulation = started(loader_with(sections, shader, &[("t.ron", rows)]));
    for expected in [2, 0] {
        simulation.key("B", true).unwrap();
        simulation.key("B", false).unwrap();
        simulation.step(1).unwrap();
        assert_eq!(words(&mut simulation, "seen"), [expected]);
    }
}

#[test]
fn a_value_whose_needs_are_not_met_is_a_warning_at_its_line() {
    let schema = r#""becomes": Row(default: This, needs: "at > 0"),
        "at": U32(default: 0, needs: [Check(test: "becomes != 'This'", hint: "say what it becomes")])"#;
    let with = |row: &str| {
        let rows = format!("[(name: \"a\"), (name: \"b\", at: 5, becomes: \"a\"), (name: \"c\",\n{row})]");
        table(schema, "becomes: u32, at: u32", &rows)
    };
    assert_one(with(r#"becomes: "a""#), Warning, "t.ron:2", "help: it needs `at > 0`");
    assert_one(with("at: 3"), Warning, "t.ron:2", "help: say what it becomes");
    assert_quiet(with(r#"like: "b", at: 3"#));
    assert_quiet(with(r#"like: "b", at: 0"#));
}

#[test]
fn a_number_that_changes_on_its_way_to_the_shader_gets_a_message() {
    let cases = [
        ("round(x * 65536)", "u32", "0.000001", Warning, "`x` is so small that `y` rounds it to 0"),
        ("x", "f32", "1e-50", Warning, "which becomes 0 in f32"),
        ("x + 16777216", "f32", "1", Warning, "is 16777217 for `b`, which becomes 16777216 in f32"),
        ("x", "u32", "0.5", Error, "does not fit in u32"),
        ("x", "i32", "3e9", Error, "does not fit in i32"),
        ("1 / (x - 1)", "f32", "1", Error, "comes out as inf"),
    ];
    for (formula, scalar, value, severity, says) in cases {
        let schema = format!(r#""x": F32(default: 0), "y": Computed("{formula}")"#);
        let rows = format!("[(name: \"a\"),\n(name: \"b\", x: {value})]");
        assert_one(table(&schema, &format!("y: {scalar}"), &rows), severity, "t.ron:2", says);
    }
}

#[test]
fn values_that_no_shader_reads_are_a_warning() {
    let schema = r#""a": U32(default: 0), "b": U32(default: 0), "c": Computed("a"), "rules": Rules(fields: {})"#;
    assert_quiet(table(schema, "c: u32", r#"[(name: "x", a: 1, b: 0)]"#));
    assert_one(table(schema, "c: u32", r#"[(name: "x", b: 1)]"#), Warning, "p.ron:1", "no shader reads the field `b`");
    let with_rule = r#"[(name: "x", rules: (with: "x"))]"#;
    assert_one(table(schema, "c: u32", with_rule), Warning, "t.ron:1", "no shader reads `t.rules`");
}

#[test]
fn a_struct_too_large_to_fill_is_refused() {
    let loader = reading(
        r#"files: [], max: 1024, fields: {"rules": Rules(fields: {})}"#,
        "t.rules",
        "found: u32, _padding: array<u32, 4096>",
        &[],
    );
    assert_one(loader, Error, "s.wgsl:2", "over the limit of 2048 MiB");
}
