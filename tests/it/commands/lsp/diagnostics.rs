//! Mistakes are told where they are, and taken back when they are mended.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_one(client: &mut Client, file: &str, marked: &str, says: &str) {
    let diagnostic = client.diagnostics(file, 1).remove(0);
    assert!(diagnostic["message"].as_str().unwrap().contains(says), "{diagnostic}");
    assert_eq!(diagnostic["range"]["start"], position(&client.text(file), marked), "{diagnostic}");
}

#[test]
fn a_mistake_in_the_unsaved_text_of_any_one_file_is_found() {
    for (file, from, to, marked, says) in [
        (MAIN, "edges: Wrap", "edgs: Wrap", "|edgs", "did you mean `edges`?"),
        (INCLUDED, "tick == 9", "tock == 9", "|tock", "`tock`"),
        (SHORT, "params.feed", "params.fede", "params.|fede", "did you mean `feed`?"),
        (IMPORTED, "mote.mass + 1", "mote.mas + 1", "mote.|mas ", "`mas`"),
        (ROWS, "weight: 2", "wieght: 2", "|wieght", "did you mean `weight`?"),
    ] {
        let (_project, mut client) = opened(&[file]);
        client.edit(file, from, to);
        assert_one(&mut client, file, marked, says);
        client.edit(file, to, from);
        client.diagnostics(file, 0);
    }
}

#[test]
fn a_mistake_is_told_in_a_file_that_is_not_open() {
    let (project, mut client) = opened(&[IMPORTED]);
    client.edit(IMPORTED, "fn heavier", "fn weightier");
    assert_one(&mut client, PLAIN, "|heavier", "`heavier`");

    // Closing it drops its unsaved text.
    client.open(ROWS);
    client.close(IMPORTED);
    client.diagnostics(PLAIN, 0);

    // Another program's changes count too.
    project.edit(PLAIN, "feed: f32", "feed: vec2f");
    project.edit(PLAIN, "settings.feed", "settings.feed.x");
    assert_one(&mut client, PLAIN, "{ |feed", "declare it as f32");
    let related = &client.latest_diagnostics(PLAIN)[0]["relatedInformation"][0];
    assert_at(&client, &related["location"], MAIN, r#"|"feed": F32"#);

    client.close(ROWS);
    client.diagnostics(PLAIN, 0);
}

#[test]
fn files_that_have_never_been_saved_count() {
    let (_project, mut client) = opened(&[]);
    client.set_text("rows/new.ron", r#"[(name: "mud", like: "snad")]"#);
    assert_one(&mut client, "rows/new.ron", r#"|"snad""#, "did you mean `sand`?");
    client.set_text("shaders/lone.wgsl", "fn f() { let a = ; }");
    assert_one(&mut client, "shaders/lone.wgsl", "= |;", "expected");
}

#[test]
fn a_shared_shader_is_checked_in_each_pipeline_and_the_workspace_is_searched() {
    let project = dish_in("");
    let far = "far/away/down/other.ron";
    project.write(far, project.read(MAIN).replace("../", "../../../").replace("parts/", "../../../pipelines/parts/"));
    project.edit(far, "bits: 6", "bits: 60");
    let mut client = Client::spawn(&project.path(""));
    client.request("initialize", json!({"rootUri": client.uri(""), "capabilities": {}}));
    client.open(PLAIN);
    assert!(client.latest_diagnostics(far)[0]["message"].as_str().unwrap().contains("a word ends at bit 31"));
    client.edit(PLAIN, "heavier(", "heavy(");
    assert_one(&mut client, PLAIN, "|heavy", "`heavy`");
    assert_eq!(client.ask("definition", PLAIN, "settings.|feed").as_array().unwrap().len(), 2);
}

#[test]
fn positions_hold_with_wide_characters_crlf_a_mark_and_odd_paths() {
    let folder = "mes fourmis é #1 100%/";
    let project = dish_in(folder);
    let as_saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let main = project.read(&format!("{folder}{MAIN}")).replace(r#""feed": F32"#, r#"/* 🐜é */ "feed": F32"#);
    project.write(&format!("{folder}{MAIN}"), as_saved(main));
    let mut client = Client::start(&project.path(folder));

    // This editor sends the mark, and so counts it as a column.
    let first_line = "/* 🐜é */ fn fed() -> f32 { return params.feed; }\n";
    client.set_text(SHORT, &as_saved(format!("{first_line}{}", client.text(SHORT))));
    client.settle(SHORT);
    let declared = client.ask("definition", SHORT, "return params.|feed");
    assert_at(&client, &declared[0], MAIN, r#"|"feed": F32"#);
    let hover = client.ask("hover", SHORT, "return params.|feed");
    assert_eq!(hover["range"]["end"], position(&client.text(SHORT), "return params.feed|"));

    client.edit(SHORT, "params.feed;", "params.fede;");
    assert_one(&mut client, SHORT, "params.|fede", "`fede`");
    client.edit(SHORT, "params.fede;", "params.feed;");
    client.edit(SHORT, "* params.boost", "* /* 🐜 */ params.bost");
    assert_one(&mut client, SHORT, "params.|bost", "`bost`");
}

#[test]
fn the_ant_farm_is_found_from_one_of_its_shaders() {
    let project = crate::support::copy_project();
    std::fs::write(project.path().join(".git"), "").unwrap();
    let mut client = Client::start(project.path());
    let file = "shaders/ant_farm/common/heat.wgsl";
    client.open(file);
    assert_eq!(client.latest_diagnostics(file), Vec::<Value>::new());
    let declared = client.ask("definition", file, "|heat: array");
    assert_eq!(declared[0]["uri"], client.uri("pipelines/ant_farm.ron"), "{declared}");
}
