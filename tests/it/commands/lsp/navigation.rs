//! Hover, go to definition, and references.

use super::*;

/// A file and a place in it, and where the name there is declared.
const DEFINITIONS: [(&str, &str, &str, &str); 25] = [
    (SHORT, "params.fe|ed", MAIN, r#"|"feed": F32"#),
    (SHORT, "params.|boost", MAIN, r#"|"params.boost""#),
    (SHORT, "dish_at|(p)", MAIN, r#"|"dish": Texture"#),
    (SHORT, "|old_at", MAIN, r#"|"cells": Buffer"#),
    (SHORT, "|cell_age", MAIN, r#"|"age": U32"#),
    (SHORT, "return |here", SHORT, "let |here"),
    (SHORT, "dish_at(|p)", SHORT, "grow(|p"),
    (PLAIN, "common/mo|tes", IMPORTED, "|const"),
    (PLAIN, "|heavier", IMPORTED, "fn |heavier"),
    (PLAIN, "array<|Mote>", IMPORTED, "struct |Mote"),
    (PLAIN, "mote.|mass", IMPORTED, "|mass: f32"),
    (PLAIN, "settings.|feed", MAIN, r#"|"feed": F32"#),
    (PLAIN, "heavier(|all", PLAIN, "|all: array"),
    (PLAIN, "|all: array", MAIN, r#"|"motes": Buffer"#),
    (PLAIN, "|weight: f32", MAIN, r#"|"weight": F32"#),
    (MAIN, r#"over: "di|sh""#, MAIN, r#"|"dish": Texture"#),
    (MAIN, "side * si|de", MAIN, r#"|"side": U32"#),
    (MAIN, r#""adv|ance""#, PLAIN, "fn |advance"),
    (MAIN, r#"name: "gr|ow""#, SHORT, "fn |grow"),
    (MAIN, r#"{"a|ll""#, PLAIN, "|all: array"),
    (MAIN, r#""MO|TES""#, IMPORTED, "const |MOTES"),
    (MAIN, "parts/ta|lly", INCLUDED, "|Pipeline"),
    (MAIN, r#"default: "sa|nd""#, ROWS, r#"name: |"sand""#),
    (ROWS, r#"like: "|sand""#, ROWS, r#"name: |"sand""#),
    (ROWS, "|phase", MAIN, r#"|"phase": Choice"#),
];

#[track_caller]
fn check_definitions(client: &mut Client) {
    for (file, marked, target, declared) in DEFINITIONS {
        let locations = client.ask("definition", file, marked);
        assert_eq!(locations.as_array().map(Vec::len), Some(1), "{marked}: {locations}");
        assert_at(client, &locations[0], target, declared);
    }
}

#[test]
fn definitions_cross_files_and_languages() {
    let (_project, mut client) = opened(&[MAIN, SHORT, PLAIN, ROWS]);
    check_definitions(&mut client);
    let passes = client.ask("definition", PLAIN, "fn |advance");
    assert_at(&client, &passes[0], MAIN, r#"|"advance""#);
}

#[test]
fn definitions_hold_while_every_file_is_broken_and_has_moved() {
    let (_project, mut client) = opened(&[MAIN, SHORT, PLAIN, ROWS]);
    for file in [SHORT, PLAIN, ROWS, MAIN] {
        client.set_text(file, &format!("// Moved\n\n{}\n= oops", client.text(file)));
    }
    check_definitions(&mut client);
    client.settle(MAIN);
    assert_eq!(client.latest_diagnostics(MAIN).len(), 1);
    check_definitions(&mut client);
}

#[test]
fn a_library_function_leads_to_a_copy_of_its_file() {
    let (_project, mut client) = opened(&[SHORT]);
    let location = client.ask("definition", SHORT, "|heat_map")[0].clone();
    let copy = location["uri"].as_str().unwrap().strip_prefix(&client.uri("")).unwrap();
    assert_eq!(client.text(copy), std::fs::read_to_string("shaders/lib/color.wgsl").unwrap());
    assert_at(&client, &location, copy, "fn |heat_map");
    client.open(copy);
    assert!(client.ask("hover", copy, "fn |heat_map").to_string().contains("-> vec3f"));
}

#[test]
fn a_hover_gives_docs_types_and_sizes() {
    let (_project, mut client) = opened(&[MAIN, SHORT, PLAIN, ROWS]);
    for (file, marked, expected) in [
        (SHORT, "params.|feed", &["feed: F32", "How fast it is fed", "`f32`", "From 0 to 1", "0.25"][..]),
        (SHORT, "|dish_at", &["fn dish_at(p: vec2i) -> vec2f", "Rg32Float", "32 × 32 elements of 8 bytes: 8 KiB"]),
        (SHORT, "|cell_age", &["fn cell_age(word: u32) -> u32", "Ticks since it caught", "bits 1 to 6"]),
        (SHORT, "return |here", &["let here = dish_at(p)", "`vec2f`"]),
        (PLAIN, "|heavier", &["fn heavier(mote: Mote) -> Mote", "Adds a gram."]),
        (PLAIN, "mote.|mass", &["mass: f32", "In grams."]),
        (PLAIN, "heavier(|all", &["all: array<Mote>", "motes: Buffer<Mote>", "64 elements of 16 bytes: 1 KiB"]),
        (MAIN, r#"count: "|area""#, &["side * side", "1024"]),
        (MAIN, r#""|drift""#, &["Compute", "Writes `motes`", "fn advance"]),
        (MAIN, "|edges", &["What lies beyond it"]),
        (MAIN, "motes[0].|mass", &["In grams."]),
        (ROWS, r#"like: "|sand""#, &["row 0 of kinds", "It piles up", "weight: 2"]),
        (ROWS, "|weight", &["Heavier sinks"]),
    ] {
        let hover = client.ask("hover", file, marked);
        let text = hover["contents"]["value"].as_str().unwrap_or_default();
        for part in expected {
            assert!(text.contains(part), "{marked} has no `{part}`:\n{text}");
        }
    }
    client.edit(MAIN, "default: 32", "default: 64");
    assert!(client.ask("hover", SHORT, "|dish_at").to_string().contains("64 × 64"));
    assert!(client.ask("hover", MAIN, "// Where it |grows").is_null());
}

#[test]
fn references_are_found_in_both_languages() {
    let (_project, mut client) = opened(&[MAIN, PLAIN]);
    for (file, marked, expected) in [
        (MAIN, r#""|feed""#, &[(SHORT, "params.|feed"), (PLAIN, "{ |feed"), (PLAIN, "settings.|feed")][..]),
        (MAIN, r#""|dish""#, &[(SHORT, "|dish_at"), (MAIN, r#"over: |"dish""#)]),
        (PLAIN, "mote.|mass", &[(PLAIN, "].|mass"), (PLAIN, "mote.|mass"), (IMPORTED, "mote.|mass")]),
    ] {
        let mut found = Vec::new();
        for location in client.ask("references", file, marked).as_array().unwrap() {
            found.push(format!("{} {}", location["uri"].as_str().unwrap(), location["range"]["start"]));
        }
        let place =
            |(file, marked): &(&str, &str)| format!("{} {}", client.uri(file), position(&client.text(file), marked));
        let mut expected: Vec<_> = expected.iter().map(place).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{marked}");
    }
}
