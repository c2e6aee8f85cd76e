//! Saving, conflicts, and the promise that a form or a drag changes only what it should.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use tempfile::TempDir;

use super::passes::{self, PassAddress};
use super::ron_edit::{items_of, parse};
use super::rows::{self, RecordAddress};
use super::templates::{NewPass, Template, add_pass};
use super::tokens::{Language, TokenKind, tokenize};
use super::{Grouping, Version, Workspace};
use crate::source::{FilePath, builtin_names};
use crate::syntax::node::{Kind, Node};
use crate::syntax::pipeline::Stage;
use crate::{Disk, Pipeline};

fn titled(title: &str) -> String {
    format!("(\n    version: 1,\n    title: \"{title}\",\n)\n")
}

struct Project {
    folder: TempDir,
    workspace: Workspace,
    main: FilePath,
}

impl Project {
    fn new(main: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("p.ron"), main).unwrap();
        let workspace = Workspace::new(Arc::new(Disk), Pipeline::file(folder.path().join("p.ron")));
        Self { main: workspace.main().clone(), folder, workspace }
    }

    fn type_in(&mut self, text: String) {
        self.workspace.open(&self.main).unwrap().set_text(text, Grouping::Alone);
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

fn load(workspace: &mut Workspace) -> Pipeline {
    workspace.apply();
    workspace.loader().clone().load().unwrap()
}

#[test]
fn unsaved_text_stands_in_for_the_disk_and_is_saved_in_the_files_own_form() {
    let as_windows_saves = |title| format!("\u{feff}{}", titled(title).replace('\n', "\r\n"));
    let mut project = Project::new(as_windows_saves("old"));
    project.type_in(titled("new"));
    assert_eq!(load(&mut project.workspace).model().title, "new");
    assert_eq!(project.read("p.ron"), as_windows_saves("old"));
    project.workspace.save_all().unwrap();
    assert_eq!(project.read("p.ron"), as_windows_saves("new"));
    assert_eq!(project.workspace.modified().count(), 0);
}

#[test]
fn a_file_changed_both_here_and_outside_loses_neither_version() {
    for (keep, kept, other) in [(Version::Mine, "mine", "theirs"), (Version::Theirs, "theirs", "mine")] {
        let mut project = Project::new(titled("old"));
        project.type_in(titled("mine"));
        std::fs::write(&project.main.path, titled("theirs")).unwrap();
        assert!(project.workspace.save_all().unwrap_err().to_string().contains("also changed outside"));
        assert_eq!(project.read("p.ron"), titled("theirs"));

        std::fs::write(project.folder.path().join(format!("p.ron.{other}")), "an earlier one").unwrap();
        project.workspace.resolve_conflict(&project.main, keep).unwrap();
        project.workspace.save_all().unwrap();
        assert_eq!(project.read("p.ron"), titled(kept));
        assert_eq!(project.read(format!("p.ron.{other}2")), titled(other));
        assert_eq!(project.read(format!("p.ron.{other}")), "an earlier one");
    }
}

#[test]
fn a_change_from_outside_to_a_file_with_no_edits_is_taken_and_can_be_undone() {
    let mut project = Project::new(titled("old"));
    project.workspace.open(&project.main).unwrap();
    std::fs::write(&project.main.path, titled("theirs")).unwrap();
    assert!(project.workspace.refresh());
    let document = project.workspace.open(&project.main).unwrap();
    assert!(document.text() == titled("theirs") && !document.is_modified());
    document.undo();
    assert!(document.text() == titled("old") && document.is_modified());
}

#[test]
fn edits_outlast_their_file_and_are_rescued() {
    let mut project = Project::new(titled("old"));
    project.type_in(titled("mine"));
    std::fs::remove_file(&project.main.path).unwrap();
    project.workspace.refresh();
    assert_eq!(load(&mut project.workspace).model().title, "mine");
    project.workspace.rescue();
    assert_eq!(project.read("p.ron.unsaved"), titled("mine"));
}

#[test]
fn a_builtin_is_edited_in_memory_and_saved_as_a_copy() {
    let mut workspace = Workspace::new(Arc::new(Disk), Pipeline::builtin("life"));
    let pipeline = load(&mut workspace);
    let new = NewPass { template: Template::Render, name: "dark corners".into(), resource: String::new() };
    add_pass(&mut workspace, &pipeline, &new).unwrap();
    assert!(workspace.save_all().is_err());
    let folder = TempDir::new().unwrap();
    let copy = Pipeline::file(workspace.save_copy(folder.path()).unwrap()).load().unwrap();
    assert!(copy.model().passes.iter().any(|pass| pass.name == "dark corners"));
    assert!(workspace.save_copy(folder.path()).unwrap_err().to_string().contains("is not empty"));
}

#[test]
fn a_builtin_with_a_mistake_is_saved_whole_and_a_new_file_stays_beside_the_pipeline() {
    for mistake in ["", "oops("] {
        let mut workspace = Workspace::new(Arc::new(Disk), Pipeline::builtin("hex_physics"));
        let main = workspace.main().clone();
        let document = workspace.open(&main).unwrap();
        document.set_text(format!("{mistake}{}", document.text()), Grouping::Alone);
        workspace.create(&workspace.beside_main("rain.wgsl"), "// Rain").unwrap();
        let folder = TempDir::new().unwrap();
        let copy = workspace.save_copy(folder.path()).unwrap();
        assert_eq!(std::fs::read_to_string(copy.with_file_name("rain.wgsl")).unwrap(), "// Rain");

        let text = std::fs::read_to_string(&copy).unwrap();
        std::fs::write(&copy, text.strip_prefix(mistake).unwrap()).unwrap();
        Pipeline::file(copy).load().unwrap();
    }
}

#[test]
fn each_template_loads_as_soon_as_it_is_added() {
    for name in builtin_names().iter().filter(|name| !["ant_farm", "hex_physics"].contains(&name.as_str())) {
        let mut workspace = Workspace::new(Arc::new(Disk), Pipeline::builtin(name));
        let pipeline = load(&mut workspace);
        let mut added = 0;
        for template in Template::ALL {
            let mut resources = template.resources(pipeline.model());
            resources.truncate(2);
            if template == Template::Render {
                resources.push(String::new());
            }
            for resource in resources {
                added += 1;
                add_pass(&mut workspace, &pipeline, &NewPass { template, name: format!("new {added}"), resource })
                    .unwrap();
            }
        }
        let edited = load(&mut workspace);
        for number in 1..=added {
            assert!(edited.model().passes.iter().any(|pass| pass.name == format!("new {number}")), "{name}");
        }
    }
}

/// Writes RON in random layouts, with numbered comments wherever they may go.
struct Writer {
    random: Rng,
    comments: usize,
    names: usize,
}

impl Writer {
    fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), comments: 0, names: 0 }
    }

    fn gap(&mut self) -> String {
        self.comments += 1;
        let comment = format!("é{} ], (\"", self.comments);
        match self.random.usize(..12) {
            0 => format!(" /* {comment} */ "),
            1 => format!(" // {comment}\n    "),
            2 => format!("\n    // {comment}\n    "),
            3 => format!("\n/* a\n// {comment} */\n\t"),
            4 => "\n\n  ".into(),
            5..=8 => "\n    ".into(),
            9 => String::new(),
            _ => " ".into(),
        }
    }

    fn sequence(&mut self, open: &str, items: Vec<String>, close: &str) -> String {
        let mut text = open.to_owned();
        let count = items.len();
        for (index, item) in items.into_iter().enumerate() {
            text += &(self.gap() + &item);
            if self.random.usize(..8) == 0 {
                text += &self.gap();
            }
            if index + 1 < count || self.random.bool() {
                text.push(',');
            }
        }
        text + &self.gap() + close
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("name: \"n{}\"", self.names)
    }

    fn passes(&mut self, depth: usize) -> String {
        let mut passes = Vec::new();
        for _ in 0..self.random.usize(..4) {
            let mut fields = vec![self.name(), "when: \"a,\n ) // b\"".into()];
            let is_loop = depth < 2 && self.random.usize(..3) == 0;
            if is_loop {
                fields.push(format!("passes: {}", self.passes(depth + 1)));
            }
            passes.push(self.sequence(if is_loop { "Loop(" } else { "Compute(" }, fields, ")"));
        }
        self.sequence("[", passes, "]")
    }

    fn rows(&mut self) -> String {
        let mut rows = Vec::new();
        for _ in 0..3 {
            let rules = (0..self.random.usize(..3)).map(|_| "(with: \"*\", a: 1)".to_owned()).collect();
            let rules = format!("rules: {}", self.sequence("[", rules, "]"));
            let mut fields = vec!["a: 1".into(), "b: Some((1, 2))".into(), rules];
            fields.retain(|_| self.random.usize(..4) > 0);
            fields.push(self.name());
            self.random.shuffle(&mut fields);
            rows.push(self.sequence("(", fields, ")"));
        }
        self.sequence("[", rows, "]")
    }
}

/// A tree in one plain spelling.
fn plain(node: &Node) -> String {
    let join = |parts: Vec<String>| parts.join(",");
    match &node.kind {
        Kind::Number(value) => value.to_string(),
        Kind::Text(text, _) => format!("<{text}>"),
        Kind::List(items) | Kind::Tuple(_, items) => format!("[{}]", join(items.iter().map(plain).collect())),
        Kind::Record(_, fields) => {
            format!(
                "({})",
                join(fields.iter().map(|(name, value)| format!("{}:{}", name.value, plain(value))).collect())
            )
        }
        other => panic!("the writer makes no {other:?}"),
    }
}

fn comments(text: &str) -> Vec<String> {
    let tokens = tokenize(text, Language::Ron).into_iter().filter(|token| token.kind == TokenKind::Comment);
    // A comment of several lines may be indented anew.
    let mut comments: Vec<_> = tokens.map(|token| text[token.range].replace([' ', '\t'], "")).collect();
    comments.sort();
    comments
}

/// Whether all the characters of `part` are in `whole`, in order.
fn is_kept_in(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|letter| rest.any(|other| other == letter))
}

fn list_at<'a>(root: &'a mut Node, address: &PassAddress) -> &'a mut Vec<Node> {
    let mut list = items_mut(field_mut(root, address.stage.name()));
    for &index in &address.loops {
        list = items_mut(field_mut(&mut list[index], "passes"));
    }
    list
}

fn fields_mut(record: &mut Node) -> &mut Vec<(crate::syntax::node::Name, Node)> {
    let Kind::Record(_, fields) = &mut record.kind else { panic!("not a record") };
    fields
}

fn field_mut<'a>(record: &'a mut Node, name: &str) -> &'a mut Node {
    &mut fields_mut(record).iter_mut().find(|(key, _)| key.value == name).unwrap().1
}

fn items_mut(list: &mut Node) -> &mut Vec<Node> {
    let Kind::List(items) = &mut list.kind else { panic!("not a list") };
    items
}

#[test]
fn dragging_adding_and_removing_a_pass_change_nothing_else() {
    let mut moves = 0;
    for seed in 0..1500 {
        let mut writer = Writer::new(seed);
        let stages = vec![format!("tick: {}", writer.passes(0)), format!("frame: {}", writer.passes(0))];
        let text = writer.sequence("Pipeline(", stages, ")\n");
        let root = parse(&text).unwrap();

        let added = passes::with_pass(&text, &root, Stage::Tick, "Clear(name: \"new\")").unwrap();
        let mut expected = root.clone();
        items_mut(field_mut(&mut expected, "tick")).push(parse("Clear(name: \"new\")").unwrap());
        assert_eq!(parse(&added).as_ref().map(plain), Some(plain(&expected)), "{text}\nbecame\n{added}");
        assert!(is_kept_in(&text, &added), "{text}\nbecame\n{added}");

        let listed: Vec<_> =
            [Stage::Tick, Stage::Frame].into_iter().flat_map(|stage| passes::list(&root, stage)).collect();
        let (Some(from), Some(near)) = (writer.random.choice(&listed), writer.random.choice(&listed)) else { continue };
        let from = &from.address;
        let removed = passes::without_pass(&text, &root, from).unwrap();
        let mut expected = root.clone();
        let pass = list_at(&mut expected, from).remove(from.index);
        assert_eq!(parse(&removed).as_ref().map(plain), Some(plain(&expected)), "{text}\nbecame\n{removed}");
        let lost = comments(&text).len() - comments(&removed).len();
        assert!(lost <= comments(&text[pass.span.start..pass.span.end]).len() + 1, "{text}\nbecame\n{removed}");
        assert!(is_kept_in(&removed, &text), "{text}\nbecame\n{removed}");

        let to = match writer.random.usize(..3) {
            0 if near.is_loop => near.address.first_inside(),
            1 => near.address.next(),
            _ => near.address.clone(),
        };
        if !from.can_move_to(&to) {
            continue;
        }
        let moved = passes::with_pass_moved(&text, &root, from, &to).unwrap();
        // The pass is left behind as a number, so that no index shifts, and that is then left out of the comparison.
        let mut expected = root.clone();
        list_at(&mut expected, from)[from.index].kind = Kind::Number(777.0);
        list_at(&mut expected, &to).insert(to.index, pass);
        let expected = plain(&expected).replace("[777,", "[").replace(",777", "").replace("[777]", "[]");
        assert_eq!(parse(&moved).as_ref().map(plain), Some(expected), "{text}\nbecame\n{moved}");
        assert_eq!(comments(&moved), comments(&text), "{text}\nbecame\n{moved}");
        moves += 1;
    }
    assert!(moves > 500, "only {moves} moves were tried");
}

#[test]
fn a_pass_that_has_its_own_lines_takes_them_along_with_its_comments() {
    let text = "(tick: [\n    A(name: \"a\"),\n\n    // Why b.\n    B(\n        name: \"b\",\n    ), // And so.\n])";
    let place = |index| PassAddress { stage: Stage::Tick, loops: Vec::new(), index };
    assert_eq!(
        passes::with_pass_moved(text, &parse(text).unwrap(), &place(1), &place(0)).unwrap(),
        "(tick: [\n    // Why b.\n    B(\n        name: \"b\",\n    ), // And so.\n    A(name: \"a\"),\n\n])"
    );
}

#[test]
fn a_form_changes_one_field_or_rule_and_nothing_else() {
    for seed in 0..1500 {
        let mut writer = Writer::new(seed);
        let text = writer.rows();
        let root = parse(&text).unwrap();
        let row = &items_of(&root)[1];
        let address = RecordAddress::row("n2");
        let field = ["a", "b"][writer.random.usize(..2)];
        let rule_count = rows::rules_of(row, "rules").len();

        let mut expected = root.clone();
        let expected_row = &mut items_mut(&mut expected)[1];
        let mut set = |name: &str, value: &str| {
            let mut new = parse(&format!("({name}: {value})")).unwrap();
            match row.field(name) {
                Some(_) => *field_mut(expected_row, name) = field_mut(&mut new, name).clone(),
                None => fields_mut(expected_row).append(fields_mut(&mut new)),
            }
        };
        let rules = |count: usize, last: &str| format!("[{}{last}]", "(with: \"*\", a: 1),".repeat(count));
        let mut removes = false;
        let edited = match writer.random.usize(..4) {
            0 if row.field(field).is_some() => {
                fields_mut(expected_row).retain(|(name, _)| name.value != field);
                removes = true;
                rows::with_field(&text, &root, &address, field, None)
            }
            1 if rule_count > 0 => {
                set("rules", &rules(rule_count - 1, ""));
                removes = true;
                rows::without_rule(&text, &root, "n2", "rules", writer.random.usize(..rule_count))
            }
            2 => {
                set("rules", &rules(rule_count, "(with: \"x\")"));
                rows::with_rule(&text, &root, "n2", "rules", &[], "(with: \"x\")")
            }
            _ => {
                set(field, "0.25");
                rows::with_field(&text, &root, &address, field, Some("0.25"))
            }
        };
        let edited = edited.unwrap();
        let change = format!("{text}\nbecame\n{edited}");
        assert_eq!(parse(&edited).as_ref().map(plain), Some(plain(&expected)), "{change}");
        assert!(edited.starts_with(&text[..row.span.start]) && edited.ends_with(&text[row.span.end..]), "{change}");
        if removes {
            assert!(is_kept_in(&edited, &text) && comments(&text).len() <= comments(&edited).len() + 1, "{change}");
        } else {
            assert_eq!(comments(&edited), comments(&text), "{change}");
        }
    }
}
