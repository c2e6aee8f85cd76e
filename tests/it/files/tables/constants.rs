//! Overrides that are filled by name, where a name could mean two things.

use passgraph::Loader;
use passgraph::Severity::{Error, Warning};

use super::support::{assert_one, assert_quiet, started};
use crate::inline::{loader_with, words};

const SECTIONS: &str = r#"
uniforms: {"kind": Choice(options: [Up, Down], reset: true)},
tables: {
    "a": Table(files: ["r.ron"], fields: {"tags": Tags(options: [hot, cold, wet])}),
    "b": Table(files: ["r.ron"], fields: {
        "tags": Tags(options: [cold, hot, wet]),
        "rules": Rules(fields: {"kind": Choice(options: [Down, Across, Up])}),
    }),
},
buffers: {"seen": Buffer()}, tick: [Compute(name: "copy", threads: 1, when: "kind == 'Up'")]"#;

const ROWS: &str = r#"[(name: "count"), (name: "old tree"), (name: "old_tree"), (name: "Fire"), (name: "fire")]"#;

fn with(sections: &str, name: &str, default: &str) -> Loader {
    let shader = format!(
        "override {name}: u32{default};\nvar<storage, read_write> seen: u32;
        @compute @workgroup_size(1) fn copy() {{ seen = {name}; }}"
    );
    loader_with(sections, &shader, &[("r.ron", ROWS)])
}

fn value(loader: Loader) -> u32 {
    words(&mut started(loader), "seen")[0]
}

#[test]
fn an_ambiguous_name_is_a_warning_that_gives_the_qualified_names() {
    let cases = [
        ("TAGS_HOT", [("A_TAGS_HOT", 1), ("B_TAGS_HOT", 2)]),
        ("KIND_UP", [("UNIFORM_KIND_UP", 0), ("B_RULES_KIND_UP", 2)]),
        ("A_COUNT", [("TABLE_A_COUNT", 5), ("A_ROW_COUNT", 0)]),
    ];
    for (name, meanings @ [(first, first_value), (second, second_value)]) in cases {
        let says = format!("write `{first}` for {first_value}, or `{second}` for {second_value}");
        assert_one(with(SECTIONS, name, ""), Warning, "s.wgsl:1", &says);
        assert_eq!(value(with(SECTIONS, name, "")), first_value);
        for (qualified, expected) in meanings {
            assert_quiet(with(SECTIONS, qualified, ""));
            assert_eq!(value(with(SECTIONS, qualified, "")), expected);
        }
    }
    assert_one(with(SECTIONS, "A_FIRE", ""), Warning, "s.wgsl:1", "names that differ in more than letter case");
    assert_one(with(SECTIONS, "A_OLDTREE", ""), Warning, "s.wgsl:1", "names that differ in more than letter case");
}

#[test]
fn a_name_with_one_value_or_one_exact_spelling_is_not_ambiguous() {
    for (name, expected) in [("TAGS_WET", 4), ("a_old_tree", 2)] {
        assert_quiet(with(SECTIONS, name, ""));
        assert_eq!(value(with(SECTIONS, name, "")), expected);
    }
}

#[test]
fn a_qualified_name_leaves_a_shaders_own_default_alone() {
    assert_eq!(value(with(SECTIONS, "B_TAGS_HOT", " = 77")), 77);
    assert_one(with(SECTIONS, "B_TAGS_HOT", " = 77"), Warning, "s.wgsl:1", "keeps its own default");
}

#[test]
fn a_table_with_errors_causes_none_about_its_names() {
    let broken = SECTIONS.replace("[hot, cold, wet]", "[]");
    assert_one(with(&broken, "A_FIRE", ""), Error, "p.ron:4", "at least one option");
}
