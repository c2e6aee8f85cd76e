//! The manual's tables say what the pipeline does.

use std::collections::BTreeMap;
use std::fs;

use super::harness::{PIPELINE, World};

/// The text from `start` up to the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("there is no `{start}`"));
    rest.split(end).next().unwrap()
}

/// The fields that rows of `table` may give, with their defaults as the manual would write them.
fn declared_defaults(table: &str) -> BTreeMap<String, String> {
    let pipeline = fs::read_to_string(PIPELINE).unwrap();
    let schema = between(&pipeline, &format!("\"{table}\": Table("), "\n        ),");
    let mut defaults = BTreeMap::new();
    // The table's own fields are those that start a line at this depth.
    for field in schema.split("\n                \"").skip(1) {
        let (name, declaration) = field.split_once("\": ").unwrap();
        let kind = declaration.split('(').next().unwrap();
        let default = match (kind, declaration.split_once("default: ")) {
            ("Computed" | "Packed", _) => continue,
            ("Rules", _) | ("Tags", None) => "none",
            (_, None) => "required",
            (_, Some((_, list))) if list.starts_with('[') => list.split_inclusive(']').next().unwrap(),
            (_, Some((_, value))) => value.split([',', ')']).next().unwrap(),
        };
        defaults.insert(name.into(), default.into());
    }
    defaults
}

/// The first two columns of the table in a section of the manual. A line may give several fields.
fn documented_defaults(heading: &str) -> BTreeMap<String, String> {
    let page = fs::read_to_string("docs/hex-physics.md").unwrap();
    let section = between(&page, &format!("\n## {heading}\n"), "\n## ");
    let mut defaults = BTreeMap::new();
    for line in between(section, "| Field | Default | Is |\n|---|---|---|\n", "\n\n").lines() {
        let line = line.replace('`', "");
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let names: Vec<_> = cells[1].split(", ").collect();
        for (name, default) in names.iter().zip(cells[2].splitn(names.len(), ", ")) {
            defaults.insert(name.to_string(), default.into());
        }
    }
    defaults
}

#[test]
fn the_manual_gives_every_field_with_its_default() {
    for (heading, table) in [("Types and reactions", "types"), ("Spells", "spells")] {
        let declared = declared_defaults(table);
        assert!(declared.contains_key("color"), "{declared:?}");
        assert_eq!(documented_defaults(heading), declared);
    }
}

#[test]
fn the_manual_gives_every_tag() {
    let pipeline = fs::read_to_string(PIPELINE).unwrap();
    let page = fs::read_to_string("docs/hex-physics.md").unwrap();
    let declared = between(&pipeline, "\"tags\": Tags(options: [", "]");
    assert_eq!(between(&page, "| `tags` | none | Any of `", "`"), declared.replace(',', ""));
}

/// The first column of the table under a header, as written in backticks.
fn documented_names(header: &str) -> Vec<String> {
    let page = fs::read_to_string("docs/hex-physics.md").unwrap();
    let mut names = Vec::new();
    for line in between(&page, header, "\n\n").lines() {
        let first_column = line.split('|').nth(1).unwrap_or_default();
        names.extend(first_column.split('`').skip(1).step_by(2).map(String::from));
    }
    names.sort();
    names
}

#[test]
fn the_manual_gives_every_preset_and_count() {
    let pipeline = fs::read_to_string(PIPELINE).unwrap();
    let entries = between(&pipeline, "presets: {", "\n    },").split("\n        \"").skip(1);
    let mut presets: Vec<_> = entries.map(|entry| entry.split('"').next().unwrap()).collect();
    presets.sort_unstable();
    assert_eq!(documented_names("| Preset | Shows | |\n"), presets);

    let report = serde_json::to_value(World::empty(16, 1, None).sim.report().unwrap()).unwrap();
    let mut counts: Vec<_> = report["readback"]["stats"].as_object().unwrap().keys().cloned().collect();
    counts.sort();
    assert_eq!(documented_names("| `stats` field | Is |\n"), counts);
}
