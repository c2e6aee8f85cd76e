//! Which rules a shader sees for a pair, and the warnings about those that it never will.

use passgraph::Loader;
use passgraph::Severity::{Error, Warning};

use super::support::{assert_one, assert_quiet, reading, seen};

const MAX: usize = 4;
const SCHEMA: &str = r#"files: ["t.ron"], max: 4, fields: {
    "tags": Tags(options: [wet, metal]),
    "rules": Rules(
        fields: {
            "mark": U32(default: 0),
            "side": Choice(options: [Any, Above], default: Any),
            "becomes": Row(default: This),
            "packed": Computed("becomes + 100 * (becomes == 'Other')"),
        },
        falls_through: "side != 'Any'",
        needs: Check(test: "mark > 0", hint: "give it a mark"),
    ),
}"#;
const WALKING: &str = "found: u32, next: u32, mark: u32, packed: u32";

/// Air, water, mud, and fire with `rules` from line 3 on.
fn with_rules(fields: &str, rules: &str) -> Loader {
    let rows = format!(
        "[(name: \"air\"), (name: \"water\", tags: [wet]), (name: \"mud\", tags: [wet]),
        (name: \"fire\", rules: [\n{rules}\n])]"
    );
    reading(SCHEMA, "t.rules", fields, &[("t.ron", &rows)])
}

/// For each other row, the marks of fire's rules as a shader walks them.
fn marks(rules: &str) -> [Vec<u32>; MAX] {
    let elements = seen::<4>(with_rules(WALKING, rules));
    std::array::from_fn(|other| {
        let mut marks = Vec::new();
        let mut at = 3 * MAX + other;
        while let [1, next, mark, _] = elements[at] {
            marks.push(mark);
            if next == 0 {
                break;
            }
            at = next as usize;
        }
        marks
    })
}

#[test]
fn a_shader_walks_a_pairs_rules_in_order_of_precedence() {
    let rules = r#"(with: "*", unless: "fire", mark: 1), (with: "wet", mark: 2), (with: "wet", mark: 3),
        (with: "mud", side: Above, mark: 4)"#;
    assert_eq!(marks(rules), [vec![1], vec![2, 3], vec![4, 2, 3], vec![]]);
    assert_quiet(with_rules(WALKING, rules));
}

#[test]
fn a_named_rule_that_does_nothing_is_an_exemption() {
    let rules = r#"(with: "wet", mark: 1), (with: "mud", mark: 0)"#;
    assert_eq!(marks(rules), [vec![], vec![1], vec![0], vec![]]);
    assert_quiet(with_rules(WALKING, rules));
}

#[test]
fn without_next_a_shader_sees_the_first_rule_and_is_told_of_the_rest() {
    let loader = || with_rules("mark: u32", "(with: \"wet\", mark: 1),\n(with: \"wet\", mark: 2)");
    assert_eq!(seen::<1>(loader())[3 * MAX..4 * MAX + 1], [[0], [1], [1], [0], [0]]);
    assert_one(loader(), Warning, "t.ron:4", "only the first rule for a pair");
}

#[test]
fn a_rules_computed_field_sees_the_ids_of_each_pair() {
    let rules =
        r#"(with: "wet", mark: 1, becomes: Other), (with: "air", mark: 1), (with: "fire", mark: 1, becomes: "mud")"#;
    let packed: Vec<_> = seen::<4>(with_rules(WALKING, rules))[3 * MAX..4 * MAX].iter().map(|rule| rule[3]).collect();
    assert_eq!(packed, [3, 101, 102, 2]);
}

#[test]
fn a_rule_that_can_do_nothing_is_a_warning_at_its_line() {
    let idle = [
        (r#"(with: "metal", mark: 1)"#, "no row has the tag `metal`"),
        (r#"(with: [], mark: 1)"#, "`with` is empty"),
        (r#"(with: "air", unless: "*", mark: 1)"#, "`unless` leaves out every row"),
        (r#"(with: "air", unless: "wet", mark: 1)"#, "`unless` has no effect"),
        (r#"(with: "wet", mark: 1)"#, "another rule hides it"),
        (r#"(with: "mud", mark: 1)"#, "another rule hides it"),
        (r#"(with: "air")"#, "help: give it a mark"),
    ];
    for (rule, says) in idle {
        let rules = format!("(with: [\"water\", \"mud\"], mark: 9),\n{rule}");
        assert_one(with_rules(WALKING, &rules), Warning, "t.ron:4", says);
    }
}

#[test]
fn too_many_rules_for_a_pair_are_refused_only_where_they_are_walked() {
    let rules = |count: usize| "(with: \"air\", mark: 1),\n".repeat(count);
    assert_eq!(marks(&rules(64))[0].len(), 64);
    assert_one(with_rules(WALKING, &rules(65)), Error, "t.ron:67", "more than 64 rules for `air`");
    with_rules("mark: u32", &rules(65)).load().unwrap();
}

fn with_rows(rows: &str) -> Loader {
    reading(SCHEMA, "t.rules", "mark: u32", &[("t.ron", rows)])
}

#[test]
fn a_new_tag_needs_no_edit_of_the_schema() {
    let rows = r#"[(name: "a", rules: [(with: "*", unless: "magic", mark: 1), (with: "sticky", mark: 2)]),
        (name: "b", tags: [sticky]), (name: "c", like: "b"), (name: "d", tags: magic)]"#;
    assert_eq!(seen::<1>(with_rows(rows))[..MAX], [[1], [2], [2], [0]]);
    assert_quiet(with_rows(rows));
}

#[test]
fn a_mistyped_tag_gets_a_message() {
    let rows = |row: &str| format!("[(name: \"a\", tags: [sticky], rules: (with: \"sticky\", mark: 1)),\n{row}]");
    let mistakes = [
        (r#"(name: "b", tags: [stiky])"#, Warning, "did you mean `sticky`?"),
        (r#"(name: "b", tags: [unheard_of])"#, Warning, "the tag `unheard_of` has no effect"),
        (r#"(name: "b", tags: [metl])"#, Error, "did you mean `metal`?"),
        (r#"(name: "b", rules: (with: "stiky", mark: 1))"#, Error, "did you mean `sticky`?"),
        (r#"(name: "b", rules: (with: "*", unless: "stiky", mark: 1))"#, Error, "did you mean `sticky`?"),
        (r#"(name: "wet", rules: (with: "wet", mark: 1)), (name: "c", tags: wet)"#, Warning, "both a row and a tag"),
    ];
    for (row, severity, says) in mistakes {
        assert_one(with_rows(&rows(row)), severity, "t.ron:2", says);
    }
}
