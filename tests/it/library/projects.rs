//! The archives and the changes that the site takes from strangers.

use std::io::{Cursor, Read, Write};

use passgraph::Pipeline;
use passgraph::page::{Changes, Project};
use zip::write::SimpleFileOptions;

use crate::commands::process::{counter, expect, report};

const RON: &[u8] = b"// A comment.\nPipeline(version: 1)";

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn unzip(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        files.push((entry.name().unwrap().to_string(), bytes));
    }
    files
}

#[track_caller]
fn refusal(files: &[(&str, &[u8])]) -> String {
    Project::from_archive(&zip_of(files)).unwrap_err().to_string()
}

#[test]
fn an_archive_opens_as_people_make_it() {
    type Files<'a> = &'a [(&'a str, &'a [u8])];
    let cases: [(Files, &str); 3] = [
        (
            &[("__MACOSX/._a", b"x"), ("sim/.git/HEAD", b"x"), ("sim/rows.ron", b"[]"), ("sim/waves.ron", RON)],
            "sim/waves.ron",
        ),
        (&[("other.ron", RON), ("./pipeline.ron", RON)], "pipeline/pipeline.ron"),
        (&[("sim\\parts\\a.wgsl", b""), ("sim\\pipeline.ron", RON)], "sim/pipeline.ron"),
    ];
    for (files, main) in cases {
        let again = unzip(&Project::from_archive(&zip_of(files)).unwrap().archive(&Changes::default()).unwrap());
        assert_eq!((again.len(), &*again[0].0), (2, main));
    }
}

#[test]
fn nothing_unpacks_outside_the_project() {
    for name in ["../a.wgsl", "/etc/a", "sim/../../a", "..\\a", "C:/a", "a\nb"] {
        assert!(refusal(&[("pipeline.ron", RON), (name, b"")]).contains("outside the project"), "{name}");
        let changes = serde_json::json!({"edits": {name: ""}}).to_string();
        assert!(Changes::from_json(&changes).unwrap_err().to_string().contains("outside the project"), "{name}");
    }
    let library = Changes::from_json(r#"{"edits": {"shaders/lib/hash.wgsl": ""}}"#).unwrap();
    assert!(Project::builtin("life").unwrap().archive(&library).unwrap_err().to_string().contains("the library"));
    assert!(refusal(&[("a.wgsl", b"")]).contains("no pipeline.ron"));
    let whole = zip_of(&[("pipeline.ron", RON)]);
    for length in 0..whole.len() {
        assert!(Project::from_archive(&whole[..length]).is_err());
    }
}

#[test]
fn an_archive_that_is_too_large_is_refused() {
    assert!(refusal(&[("pipeline.ron", RON), ("zeros", &vec![0; 64 << 20])]).contains("limit of 64 MiB"));
    let names: Vec<_> = (0..4097).map(|number| format!("{number}.ron")).collect();
    assert!(refusal(&names.iter().map(|name| (&**name, RON)).collect::<Vec<_>>()).contains("limit of 4096 files"));
}

#[test]
fn an_edited_builtin_is_archived_with_its_edits() {
    let text = std::fs::read_to_string("pipelines/life.ron").unwrap().replace("\"Life\"", "\"Mine\"");
    let changes = Changes::from_json(&serde_json::json!({"edits": {"pipelines/life.ron": text}}).to_string()).unwrap();
    let files = unzip(&Project::builtin("life").unwrap().archive(&changes).unwrap());
    assert_eq!(Pipeline::memory("life/pipeline.ron", files).load().unwrap().describe().title, "Mine");
}

#[test]
fn pack_takes_the_files_that_a_pipeline_reads_and_no_others() {
    let project = counter();
    project.write("sims/a.ron", project.read("p.ron").replace("s.wgsl", "../s.wgsl"));
    expect(&project, "pack sims/a.ron mine.zip", 0, "");
    let files = unzip(&std::fs::read(project.path("mine.zip")).unwrap());
    assert_eq!(files.iter().map(|(name, _)| &**name).collect::<Vec<_>>(), ["mine/sims/a.ron", "mine/s.wgsl"]);
    for (name, bytes) in files {
        project.write(&name, bytes);
    }
    assert_eq!(report(&project, "run mine/sims/a.ron --headless --ticks 3")["readback"]["count"], 3);

    project.write("far.ron", project.read("p.ron").replace("s.wgsl", project.path("s.wgsl").to_str().unwrap()));
    expect(&project, "pack far.ron far.zip", 2, "cannot read");
    expect(&project, "pack p.ron s.wgsl", 2, "must end in .zip");
}
