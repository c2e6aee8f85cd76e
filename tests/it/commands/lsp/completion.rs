//! What is offered, in text that is half written.

use super::*;

/// The labels that are offered if `from` is replaced by `typed`, which has a `|` for the cursor. It is asked for at
/// once, and again when the broken text has been checked; the answers must agree.
#[track_caller]
fn offered(client: &mut Client, file: &str, from: &str, typed: &str) -> Vec<String> {
    let sound = client.text(file);
    let (before, after) = sound.split_once(from).unwrap_or_else(|| panic!("{file} has no `{from}`"));
    let cursor = format!("{before}{typed}");
    client.set_text(file, &format!("{}{after}", cursor.replace('|', "")));
    let labels = |client: &mut Client| {
        let list = client.ask("completion", file, &cursor);
        list["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
    };
    let at_once: Vec<String> = labels(client);
    client.settle(file);
    assert_eq!(labels(client), at_once, "{typed}");
    client.set_text(file, &sound);
    client.settle(file);
    at_once
}

#[test]
fn a_pipeline_is_offered_its_fields_and_names() {
    let (_project, mut client) = opened(&[MAIN]);
    for (from, typed, expected) in [
        ("edges: Wrap", "f|", &["file", "bit_fields"][..]),
        ("Wrap", "|", &["Clamp", "Wrap", "Zero"]),
        ("Include(", "Red| Include(", &["Reduce"]),
        (r#"over: "dish""#, r#"over: "|"#, &["cells", "dish", "motes", "screen"]),
        (r#""advance""#, r#""|""#, &["advance"]),
        (r#"name: "grow""#, r#"name: "gro|""#, &["grow"]),
        (r#"{"all": "motes"}"#, r#"{"|"#, &["all", "kinds", "settings"]),
        (r#"bind: {"all""#, r#"set: {"settings.|"}, bind: {"all""#, &["brush", "feed"]),
        ("side * side", "side * fe|", &["feed"]),
        (r#""MOTES""#, r#""MOTE|""#, &["MOTES", "motes"]),
        ("'Side'", "'|", &["Side", "Top"]),
        ("motes[0].mass", "motes[0].|", &["mass", "place"]),
        (r#""view": Top"#, r#""brush": "|"#, &["sand", "water"]),
        ("shaders/plain.wgsl", "shaders/|", &["dish.wgsl", "plain.wgsl"]),
        ("How fast it", "How fe| it", &[]),
    ] {
        assert_eq!(offered(&mut client, MAIN, from, typed), expected, "{typed}");
    }
}

#[test]
fn a_shader_is_offered_what_is_generated_and_imported() {
    let (_project, mut client) = opened(&[SHORT, PLAIN]);
    for (file, from, typed, expected) in [
        (SHORT, "dish_at(p);", "dish_|", &["dish_at", "dish_set", "dish_size"][..]),
        (SHORT, "dish_at(p);", "old_|", &["old_at", "old_set", "old_size"]),
        (SHORT, "dish_at(p);", "cell_w|", &["cell_with_age", "cell_with_state"]),
        (SHORT, "dish_at(p);", "CELL_STATE_A|", &["CELL_STATE_ASH"]),
        (SHORT, "dish_at(p);", "dish_at(p).|", &["x", "y"]),
        (SHORT, "dish_at(p);", "heat_m|", &["heat_map"]),
        (SHORT, "params.feed", "params.eed|", &["feed", "seed"]),
        (SHORT, "params.feed", "params.bo|", &["boost"]),
        (PLAIN, "mote.mass", "mote.|", &["mass", "place"]),
        (PLAIN, "settings.feed", "settings.|", &["brush", "feed"]),
        (PLAIN, "brush: u32", "wei|", &["weight"]),
        (PLAIN, "kinds: array<Kind>;", "di|", &["dish"]),
        // It does not import what declares those.
        (PLAIN, "mote.mass", "dish_|", &[]),
    ] {
        assert_eq!(offered(&mut client, file, from, typed), expected, "{typed}");
    }
}

#[test]
fn a_row_is_offered_its_tables_fields_and_rows() {
    let (_project, mut client) = opened(&[ROWS]);
    for (from, typed, expected) in [
        ("phase: Liquid", "|", &["doc", "group", "hidden", "meets", "phase", "weight"][..]),
        ("Liquid", "|", &["Liquid", "Powder"]),
        ("phase: Liquid", "meets: [(|", &["becomes", "unless", "with"]),
        ("phase: Liquid", "meets: [(with: \"sand\", becomes: \"|", &["sand", "water"]),
    ] {
        assert_eq!(offered(&mut client, ROWS, from, typed), expected, "{typed}");
    }
}

#[test]
fn an_offer_replaces_the_typed_word_and_says_what_it_is() {
    let (_project, mut client) = opened(&[SHORT, MAIN]);
    let item = &client.ask("completion", SHORT, "dish_a|t")["items"][0];
    assert_eq!(item["detail"], "fn dish_at(p: vec2i) -> vec2f");
    assert!(item["documentation"]["value"].as_str().unwrap().contains("Where it grows."));
    assert_eq!(item["textEdit"]["range"]["start"], position(&client.text(SHORT), "|dish_at"));

    assert_eq!(client.ask("completion", MAIN, "edg|es:")["items"][0]["textEdit"]["newText"], "edges");
    client.edit(MAIN, "edges: Wrap", "edg");
    assert_eq!(client.ask("completion", MAIN, "edg|)")["items"][0]["textEdit"]["newText"], "edges: ");
}

#[test]
fn names_follow_the_text_of_a_pipeline_that_has_never_been_sound() {
    let project = dish_in("");
    project.edit(MAIN, "version: 1,", "version: 1 = ,");
    let mut client = Client::start(&project.path(""));
    client.open(SHORT);
    assert_eq!(offered(&mut client, SHORT, "params.feed", "params.fe|"), ["feed"]);
    client.edit(MAIN, r#""feed": F32"#, r#""fertility": F32"#);
    assert_eq!(offered(&mut client, SHORT, "params.feed", "params.fe|"), ["fertility"]);
}
