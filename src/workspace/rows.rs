//! Changes to the rows of a table, in the text of its files.

use super::ron_edit::{self, Edit, Sequence, Snippet, items_of, name_of, range_of};
use super::{Grouping, Workspace};
use crate::error::{Error, Result};
use crate::model::Table;
use crate::runtime::Pipeline;
use crate::source::{FilePath, Span};
use crate::syntax::node::{Kind, Node};
use crate::syntax::value::Value;

/// Where new rows go in a table's folder.
const NEW_ROWS_FILE: &str = "my_rows.ron";

/// A row, or one of its rules.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordAddress {
    pub row: String,
    /// The name of a `Rules` field, and an index in it.
    pub rule: Option<(String, usize)>,
}

impl RecordAddress {
    pub fn row(name: &str) -> Self {
        Self { row: name.into(), rule: None }
    }

    /// `root` is the tree of the row's file.
    pub fn find<'a>(&self, root: &'a Node) -> Option<&'a Node> {
        let row = items_of(root).iter().find(|row| name_of(row) == Some(&self.row))?;
        match &self.rule {
            Some((field, index)) => rules_of(row, field).get(*index),
            None => Some(row),
        }
    }
}

/// The rules that a row itself writes in one of its `Rules` fields.
pub fn rules_of<'a>(row: &'a Node, field: &str) -> &'a [Node] {
    row.field(field).map_or(&[], items_of)
}

/// The file that defines a row.
pub fn file_of<'a>(pipeline: &'a Pipeline, table: &Table, row: &str) -> Option<&'a FilePath> {
    let span = table.rows[table.id(row)?].span?;
    Some(&pipeline.loader().sources.file(span.file).path)
}

/// The text of the row or rule that `span` is in, as the pipeline was loaded.
pub fn record_at(pipeline: &Pipeline, span: Span) -> Option<String> {
    let text = &pipeline.loader().sources.file(span.file).text;
    let root = ron_edit::parse(text)?;
    let holds_span = |node: &&Node| node.span.start <= span.start && span.end <= node.span.end;
    let row = items_of(&root).iter().find(holds_span)?;
    let Kind::Record(_, fields) = &row.kind else { return None };
    let mut rules =
        fields.iter().flat_map(|(_, value)| items_of(value)).filter(|node| matches!(node.kind, Kind::Record(..)));
    Some(text[range_of(rules.find(holds_span).unwrap_or(row))].into())
}

/// Gives a field a value, which is RON. With `None` the field is removed, so that it is inherited or has its default.
pub fn with_field(text: &str, root: &Node, record: &RecordAddress, field: &str, value: Option<&str>) -> Option<String> {
    let record = record.find(root)?;
    match value {
        Some(value) => ron_edit::set_field(text, record, field, value),
        None => ron_edit::remove_field(text, record, field),
    }
}

/// Adds a rule to a row. A row that writes any rules inherits none, so those in `inherited` are written out first.
pub fn with_rule(text: &str, root: &Node, row: &str, field: &str, inherited: &[String], rule: &str) -> Option<String> {
    let row = RecordAddress::row(row).find(root)?;
    match row.field(field) {
        Some(rules) => ron_edit::push_item(text, rules, &Snippet::new(rule)),
        None => {
            let rules: Vec<_> = inherited.iter().map(String::as_str).chain([rule]).collect();
            ron_edit::set_field(text, row, field, &format!("[{}]", rules.join(", ")))
        }
    }
}

pub fn without_rule(text: &str, root: &Node, row: &str, field: &str, index: usize) -> Option<String> {
    let rules = RecordAddress::row(row).find(root)?.field(field)?;
    let edit = match &rules.kind {
        Kind::List(items) if index < items.len() => Sequence::of(text, rules)?.remove(index),
        Kind::Record(..) if index == 0 => Edit { range: range_of(rules), text: "[]".into() },
        _ => return None,
    };
    Some(ron_edit::apply(text, vec![edit]))
}

/// The files and folders in a table's `files`, which are for its users' own rows.
pub fn user_files(pipeline: &Pipeline, table: &Table) -> Option<Vec<FilePath>> {
    let sources = &pipeline.loader().sources;
    let declaring = sources.file(table.span.file);
    let root = ron_edit::parse(&declaring.text)?;
    let Kind::Map(tables) = &root.field("tables")?.kind else { return None };
    let (_, declaration) = tables.iter().find(|(_, declaration)| table.span.start < declaration.span.end)?;
    let entries = items_of(declaration.field("files")?).iter().filter_map(Node::word);
    Some(entries.map(|entry| sources.beside(&declaring.path, entry)).collect())
}

/// Adds a copy of a row, under a new name, to the last of the table's `files`. Returns the file that it is in.
pub fn copy_row(
    workspace: &mut Workspace,
    pipeline: &Pipeline,
    table: &Table,
    original: &str,
    name: &str,
) -> Result<FilePath> {
    if table.live_id(name).is_some() {
        return Err(Error::Input(format!("`{}` has a row `{name}` already", table.name)));
    }
    let missing = || Error::Input(format!("the row `{original}` is not in its file any more"));
    let source = file_of(pipeline, table, original).ok_or_else(missing)?;
    let document = workspace.open(source)?;
    let root = document.tree().ok_or_else(missing)?;
    let row = RecordAddress::row(original).find(&root).ok_or_else(missing)?;
    let snippet = renamed(document.text(), row, name).ok_or_else(missing)?;

    let mut target = user_files(pipeline, table).and_then(|mut files| files.pop()).unwrap_or(source.clone());
    if target.path.extension().is_none() || pipeline.loader().sources.is_folder(&target) {
        target.path.push(NEW_ROWS_FILE);
    }
    if !workspace.exists(&target) {
        workspace.create(&target, "[\n]\n")?;
    }
    workspace.edit_ron(&target, Grouping::Alone, |text, root| ron_edit::push_item(text, root, &snippet))?;
    Ok(target)
}

fn renamed(text: &str, row: &Node, name: &str) -> Option<Snippet> {
    let old = row.field("name")?.span;
    let body = format!("{}{}{}", &text[row.span.start..old.start], Value::from(name), &text[old.end..row.span.end]);
    Some(Snippet::copied(body, text, row.span.start))
}
