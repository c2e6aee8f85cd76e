//! Every snippet in the manual works.

use std::path::{Path, PathBuf};

use super::process::{Running, counter, expect, passgraph, report};
use crate::inline::Project;

struct Snippet {
    page: PathBuf,
    language: String,
    text: String,
}

impl Snippet {
    /// The file that its first line, a comment, says that it is.
    fn file(&self) -> Option<&str> {
        let first = self.text.lines().next()?;
        first
            .strip_prefix("// ")
            .or(first.strip_prefix("# "))
            .filter(|name| name.ends_with(&format!(".{}", self.language)))
    }

    /// Each command's arguments.
    fn commands(&self) -> Vec<String> {
        let lines = self.text.replace("\\\n", "");
        let words = lines.lines().filter_map(|line| line.split(" #").next()?.strip_prefix("passgraph "));
        words.map(|arguments| arguments.trim().to_owned()).collect()
    }
}

fn pages() -> Vec<PathBuf> {
    let docs = Path::new("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.is_file()).chain(["README.md".into()]).collect()
}

fn snippets(page: &Path) -> Vec<Snippet> {
    let snippet = |block: &str| {
        let (language, text) = block.split_once('\n').unwrap();
        Snippet { page: page.into(), language: language.into(), text: text.into() }
    };
    std::fs::read_to_string(page).unwrap().split("```").skip(1).step_by(2).map(snippet).collect()
}

/// The hunks of one listing are all for one file, and make one save.
fn apply(project: &Project, diff: &str) {
    let file = &diff.lines().next().unwrap()["--- ".len()..];
    let mut text = project.read(file);
    for lines in diff.split(&format!("--- {file}\n")).skip(1) {
        let without = |sign: char| {
            lines
                .lines()
                .filter(|line| !line.starts_with(sign))
                .map(|line| format!("{}\n", &line[1..]))
                .collect::<String>()
        };
        assert!(text.contains(&without('+')), "{lines}");
        text = text.replace(&without('+'), &without('-'));
    }
    project.write(file, text);
}

#[test]
fn the_tour_of_live_editing_works_word_for_word() {
    let project = counter();
    let mut running = None::<Running>;
    let mut heard = Vec::new();
    for snippet in snippets("docs/live-editing.md".as_ref()) {
        for command in snippet.commands() {
            match command.starts_with("run") {
                true => {
                    _ = running
                        .insert(Running::start(&mut passgraph(
                            &project,
                            &format!("{command} --headless --watch --rate 5 --json --every 1"),
                        )))
                        .line()
                }
                false => _ = expect(&project, &command, 0, ""),
            }
        }
        match (&*snippet.language, snippet.file()) {
            ("diff", _) => apply(&project, &snippet.text),
            (_, Some(file)) => project.write(file, &snippet.text),
            _ => {}
        }
        if matches!(&*snippet.language, "diff" | "ron") {
            let running = running.as_ref().unwrap();
            let typo = snippet.text.lines().last().unwrap().contains("nieghbors");
            heard.extend(running.says(if typo { "the last good pipeline is still running" } else { "reloaded" }));
            let zeroes_last =
                snippet.text.trim_end().ends_with("+        Clear(name: \"reset census\", resource: \"census\"),");
            running.reports(|it| (it["readback"]["census"]["alive"] == 0) == zeroes_last);
        }
    }
    assert_eq!(heard.iter().filter(|line| line.starts_with("reloaded")).count(), 5, "{heard:#?}");
    assert!(heard.contains(&"help: did you mean `neighbors`?".into()));
    expect(&project, "check my_farm --set brush=sherbet", 0, "ok");
}

#[test]
fn the_tutorial_builds_a_simulation_from_an_empty_folder() {
    let project = counter();
    let steps = snippets("docs/tutorial.md".as_ref());
    let mut running = None;
    for snippet in &steps {
        if let Some(file) = snippet.file() {
            project.write(file, &snippet.text);
        } else if snippet.commands() == ["run tank"] {
            let watching = "run tank --headless --watch --rate 5 --json --every 1";
            running.insert(Running::start(&mut passgraph(&project, watching))).line();
        } else if snippet.language == "diff" {
            apply(&project, &snippet.text);
            let has_typo = project.read("tank/tank.wgsl").contains("dampnig");
            running.as_ref().unwrap().says(if has_typo { "help: did you mean `damping`?" } else { "reloaded" });
        }
    }
    drop(running);
    assert_eq!(expect(&project, "check tank", 0, "ok").stderr, "");
    let last = steps.last().unwrap().commands().concat().replace('"', "");
    let report = expect(&project, &last, 0, "").json().remove(0);
    assert_eq!(report["until_reached"], true);
    assert!(report["ticks"].as_u64().unwrap() > 10 && project.path("water.npy").exists());
}

#[test]
fn commands_use_flags_that_exist() {
    let commands: Vec<_> = pages().iter().flat_map(|page| snippets(page)).flat_map(|it| it.commands()).collect();
    assert!(commands.len() > 10);
    // Arguments are read in order, so a wrong one is refused before the help is reached.
    for command in commands {
        expect(&counter(), &format!("{command} --help"), 0, "Usage");
    }
}

#[test]
fn every_file_in_the_manual_is_sound() {
    let project = counter();
    for name in ["ant_farm", "hex_physics"] {
        expect(&project, &format!("new {name} --from {name}"), 0, "");
    }
    project.write("life.wgsl", std::fs::read("tests/fixtures/life.wgsl").unwrap());
    let all: Vec<_> = pages()
        .iter()
        .filter(|page| !page.ends_with("live-editing.md") && !page.ends_with("tutorial.md"))
        .flat_map(|page| snippets(page))
        .collect();
    for (file, text) in all.iter().filter_map(|it| Some((it.file()?, &it.text))) {
        project.write(file, text);
    }
    let table_rows = all.iter().find(|it| it.page.ends_with("tables.md") && it.text.starts_with('[')).unwrap();
    project.write("materials.ron", &table_rows.text);

    for snippet @ Snippet { page, text, .. } in all.iter().filter(|it| it.language == "ron") {
        let simulation = if page.ends_with("hex-physics.md") { "hex_physics" } else { "ant_farm" };
        let check = |text: String| {
            project.write("snippet.ron", text);
            expect(&project, "check snippet.ron", 0, "ok");
        };
        match text.split(['(', ':', '\n']).next().unwrap() {
            _ if snippet.file().is_some() => {
                _ = report(&project, &format!("run {} --headless --ticks 9", snippet.file().unwrap()))
            }
            "Pipeline" => check(text.replace(r#""size": U32"#, r#""tint": Vec3(), "size": U32"#)),
            "tables" => check(format!("(version: 1, {text})")),
            "Include" => check(format!(
                r#"(version: 1, buffers: {{"counts": Buffer(count: 9), "starts": Buffer(count: 9)}}, tick: [{text}])"#
            )),
            "ui" => {
                let declared = r#"uniforms: {"size": U32(), "tool": Choice(options: [Paint, Ants]), "erase": Bool(),
                        "brush": Row(table: "materials"), "brush_radius": U32(range: (0, 9))},
                    bit_fields: {"cell": {"material": Row(table: "materials")}},
                    buffers: {"stats": Buffer(readback: true), "cursor": Buffer(readback: true),
                        "cells": Buffer(count: (8, 8), of: "u32", bit_fields: "cell")},
                    tick: [Compute(name: "a", shader: "ui.wgsl", threads: 1)],
                    tables: {"materials": Table(files: ["ui_rows.ron"])}"#;
                project.write("ui_rows.ron", r#"[(name: "air")]"#);
                let shader = "struct S { alive: u32, material: u32 }\nvar<storage> stats: S;\nvar<storage, read_write> cursor: S;
                    @compute @workgroup_size(1) fn a() { cursor = stats; }";
                project.write("ui.wgsl", crate::inline::wgsl(shader));
                check(format!("(version: 1, {declared}, {text})"));
            }
            "Script" => {
                project.write("script.ron", text);
                report(
                    &project,
                    &format!("run {simulation} --headless --set world_size=64 --ticks 100 --script script.ron"),
                );
            }
            _ if std::ptr::eq(snippet, table_rows) => {}
            _ => {
                let rows = if text.starts_with('[') { text.clone() } else { format!("[{text}]") };
                let spells = "hex_physics/materials/hex_physics/spells.ron";
                match (simulation, text.contains("reach:")) {
                    ("ant_farm", _) => project.write("ant_farm/materials/ant_farm/manual.ron", rows),
                    (_, true) => project.write(spells, project.read(spells).replacen("\n[", &format!("\n[{text}"), 1)),
                    (_, false) => project.write(
                        "hex_physics/materials/hex_physics.ron",
                        project.read("hex_physics/materials/hex_physics.ron").replacen("\n[", &format!("\n[{text}"), 1),
                    ),
                }
                let name = text.split('"').nth(1).unwrap();
                let uniform = if text.contains("reach:") { "spell" } else { "brush" };
                expect(&project, &format!("check {simulation} --set {uniform}={name}"), 0, "ok");
            }
        }
    }
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        for link in
            std::fs::read_to_string(&page).unwrap().split("](").skip(1).map(|rest| rest.split(')').next().unwrap())
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || {
                let slug =
                    |line: &str| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-").replace('\'', "");
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                link.starts_with("http") || (target.exists() && (anchor.is_empty() || has_anchor())),
                "{page:?}: {link}"
            );
        }
    }
}

/// The product's code in a file or a folder. Folders of unit tests are left out.
fn rust_in(path: &Path) -> String {
    match path.read_dir() {
        Ok(_) if path.ends_with("tests") => String::new(),
        Ok(entries) => entries.map(|entry| rust_in(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

#[test]
fn each_layer_uses_only_those_above_it() {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let first_column = page.lines().filter_map(|line| line.strip_prefix("| `")?.split(" |").next());
    let layers: Vec<_> = first_column.flat_map(|cell| cell.split('`').step_by(2)).filter(|it| !it.is_empty()).collect();
    assert_eq!(layers.len() + ["lib", "main"].len(), Path::new("src").read_dir().unwrap().count(), "{layers:?}");
    for (depth, layer) in layers.iter().enumerate() {
        let text = rust_in(&Path::new("src").join(layer));
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
            let used = rest.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
            // The names at the crate's root are the public API.
            let used =
                if rest.starts_with(|letter: char| letter == '{' || letter.is_uppercase()) { "driver" } else { used };
            assert!(layers[..=depth].contains(&used), "`{layer}` uses `{used}`");
        }
    }
}

/// Whether any line of code under `src/{folder}` has `name` as a whole word or path.
fn names(folder: &str, name: &str) -> bool {
    let text = rust_in(&Path::new("src").join(folder));
    assert!(!text.is_empty(), "there is no {folder}");
    let starts_word = |before: &str| !before.ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    let mut code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.any(|line| line.match_indices(name).any(|(at, _)| starts_word(&line[..at])))
}

#[test]
fn the_front_ends_reach_into_neither_plan_nor_gpu() {
    assert!(names("runtime", "plan::") && names("runtime", "gpu::"));
    for front_end in ["cli", "lsp", "viewer", "watch", "workspace"] {
        for inner in ["plan::", "gpu::", "crate::plan", "crate::gpu"] {
            assert!(!names(front_end, inner), "`{front_end}` uses `{inner}`");
        }
    }
}

#[test]
fn only_the_viewers_native_shell_knows_of_windows_threads_or_the_disk() {
    assert!(names("viewer/native", "winit") && names("viewer/native", "block_on"));
    for part in ["ui", "session", "protocol", "painter", "page"] {
        for name in
            ["winit", "std::thread", "std::fs", "time::Instant", "block_on", "pollster", "new(Disk", "&Disk", "Watcher"]
        {
            assert!(!names(&format!("viewer/{part}"), name), "`viewer/{part}` uses `{name}`");
        }
    }
}
