//! Where rows come from: files, folders and the library.

use passgraph::Severity::{Error, Warning};
use passgraph::{Loader, Pipeline};

use super::support::{assert_one, assert_quiet, messages, reading, seen};
use crate::inline::Project;

const FIELDS: &str = r#"fields: {"x": U32(default: 0), "y": U32(default: 0)}"#;

fn project(files: &str) -> Project {
    let project = Project::new(&format!(r#"tables: {{"t": Table(files: {files}, {FIELDS})}}"#), "");
    project.write("rows/a.ron", r#"[(name: "a")]"#);
    project
}

fn loader(project: &Project) -> Loader {
    Pipeline::file(project.path("p.ron"))
}

#[test]
fn a_mistyped_file_or_folder_gets_a_message() {
    let mistakes = [
        (r#"["rowz"]"#, Warning, "rowz`, so it adds no rows"),
        (r#"["rowz/"]"#, Warning, "rowz`, so it adds no rows"),
        (r#"["rows/a"]"#, Warning, "did you mean `a.ron`?"),
        (r#"["rows/a.ron/"]"#, Warning, "did you mean `a.ron`?"),
        (r#"["rows/b.ron"]"#, Error, "did you mean `a.ron`?"),
    ];
    for (files, severity, says) in mistakes {
        assert_one(loader(&project(files)), severity, "p.ron:1", says);
    }
}

#[test]
fn files_and_folders_are_told_apart_by_what_they_are() {
    let project = project(r#"["rows/a.ron", "rows", "plain", "v1.2", "empty/"]"#);
    project.write("plain", r#"[(name: "b")]"#);
    project.write("v1.2/C.RON", r#"(name: "c")"#);
    std::fs::create_dir(project.path("empty")).unwrap();
    assert_quiet(loader(&project));
    let simulation = project.start();
    assert_eq!(["a", "b", "c"].map(|name| simulation.row("t", name)), [Some(0), Some(1), Some(2)]);
}

#[test]
fn blank_files_and_what_editors_leave_in_a_folder_do_not_block_a_reload() {
    let project = project(r#"["rows/"]"#);
    let mut simulation = project.start();
    let blank = ["", " \r\n", "\u{feff}", "// later", "/* (name: \"x\") */\n// later\n", "#![enable(implicit_some)]\n"];
    for (index, text) in blank.iter().enumerate() {
        project.write(&format!("rows/blank{index}.ron"), text);
    }
    for name in [".a.ron.swp", ".#a.ron", "#a.ron#", "a.ron~", "._a.ron", "a.ron.bak", "a.ron.orig", "~$a.ron", "4913"]
    {
        project.write(&format!("rows/{name}"), [0, 159, 146, 150, 1]);
    }
    project.write("rows/z.ron", r#"[(name: "z")]"#);
    simulation.reload().unwrap();
    assert_eq!(simulation.row("t", "z"), Some(1));
    assert_quiet(loader(&project));
}

#[test]
fn a_file_in_a_folder_that_adds_nothing_is_a_warning() {
    for (name, says) in [("a (copy).ron", "is a copy of"), ("b.ron.txt", "take the `.txt` off")] {
        let project = project(r#"["rows/"]"#);
        project.write(&format!("rows/{name}"), project.read("rows/a.ron"));
        assert_one(loader(&project), Warning, "p.ron:1", says);
    }
}

fn with_library(files: &[(&str, &str)]) -> Loader {
    let library = ("library.ron", r#"[(name: "metal", x: 1, y: 2), (name: "gold", like: "metal")]"#);
    let table = format!(r#"library: ["library.ron"], files: ["mine/"], {FIELDS}"#);
    reading(&table, "t", "x: u32, y: u32", &[&[library], files].concat())
}

#[test]
fn a_users_row_replaces_the_librarys() {
    let files = [("mine/a.ron", r#"[(name: "tin", like: "metal"), (name: "metal", like: "gold", x: 7)]"#)];
    assert_eq!(seen::<2>(with_library(&files))[..4], [[7, 2], [1, 2], [7, 2], [0, 0]]);
    assert_one(with_library(&files), Warning, "a.ron:1", "`metal` replaces the library's row");

    let tweak = [("mine/a.ron", r#"[(name: "metal", like: "metal", y: 9)]"#)];
    assert_eq!(seen::<2>(with_library(&tweak))[..2], [[1, 9], [1, 2]]);
    assert_quiet(with_library(&tweak));
}

#[test]
fn two_of_a_users_rows_with_one_name_are_still_an_error() {
    let files = [("mine/a.ron", r#"[(name: "metal", like: "metal")]"#), ("mine/b.ron", r#"[(name: "metal", x: 3)]"#)];
    assert_one(with_library(&files), Error, "b.ron:1", "duplicate row `metal`");
}

#[test]
fn a_users_row_does_not_take_a_tag_from_the_librarys_rules() {
    let table = r#"library: ["library.ron"], files: ["mine.ron"], max: 3,
        fields: {"tags": Tags(options: [hot]), "rules": Rules(fields: {})}"#;
    let files = [
        ("library.ron", r#"[(name: "rust", rules: (with: "metal")), (name: "iron", tags: [metal])]"#),
        ("mine.ron", r#"[(name: "metal", rules: (with: "metal"))]"#),
    ];
    let found = seen::<1>(reading(table, "t.rules", "found: u32", &files)).concat();
    assert_eq!(found[..9], [0, 1, 0, 0, 0, 0, 0, 0, 1]);
}

/// Work that grew with the square of the rows would take this test many minutes.
#[test]
fn a_large_table_loads_or_is_refused_whatever_its_rows_refer_to() {
    const ROWS: usize = 10_000;
    let with = |fields: &dyn Fn(usize) -> String| {
        let rows: String = (0..ROWS).map(|id| format!("(name: \"row{id}\", {}),\n", fields(id))).collect();
        let table = r#"files: ["t.ron"], max: 65536, fields: {"to": Row()}"#;
        messages(reading(table, "t", "to: u32", &[("t.ron", &format!("[{rows}]"))]))
    };
    let chain = with(&|id| if id + 1 < ROWS { format!("like: \"row{}\"", id + 1) } else { "to: This".into() });
    assert!(chain.is_empty(), "{}", chain[0]);
    let unknown = with(&|id| format!("{}: \"raw{id}\"", ["to", "like"][id % 2]));
    assert_eq!(unknown[0].help, ["did you mean `row0`?"]);
    assert!(with(&|_| String::new())[0].message.contains("needs the field `to`"));
}
