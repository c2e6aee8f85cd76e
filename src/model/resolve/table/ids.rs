//! Gives a table's rows their ids.

use std::collections::HashMap;

use super::files::RowFiles;
use super::{Origin, RowSource};
use crate::diagnostic::Problems;
use crate::model::table::{NO_ROW, OTHER, Row, THIS};
use crate::model::{PinnedRow, Table};
use crate::syntax::node::{Kind, Name, Node};
use crate::syntax::read::{Read, Unique};
use crate::syntax::table::TableDecl;

/// Reads the table's files and gives each row a name and an id. The ids go first to the rows in `pins`, then to those
/// in `first`, then to the library's, and then to the rest.
pub(super) fn find_rows(
    table: &mut Table,
    decl: &TableDecl,
    pins: &[PinnedRow],
    mut files: RowFiles,
) -> Vec<RowSource> {
    let errors_before = files.problems.errors();
    let library_rows = files.read(&decl.library);
    let own_rows = files.read(&decl.files);
    let problems = files.problems;

    for pinned in pins {
        reserve(table, &pinned.name);
    }
    let mut first_names = Unique::default();
    for name in &decl.first {
        first_names.admit(name, "row", problems);
        reserve(table, &name.value);
    }

    let mut sources = name_rows(table, library_rows, Origin::Library, problems);
    let own_sources = name_rows(table, own_rows, Origin::Files, problems);
    mark_replaced(&mut sources, &own_sources, problems);
    sources.extend(own_sources);

    check_room(table, problems);
    // A file with errors may well hold the rows that seem to be missing.
    if problems.errors() == errors_before {
        check_first(table, &decl.first, problems);
    }
    sources
}

/// The id of a name, which is the next one if it has none yet.
fn reserve(table: &mut Table, name: &str) -> usize {
    *table.ids.entry(name.into()).or_insert_with(|| {
        table.rows.push(Row { name: name.into(), ..Row::default() });
        table.rows.len() - 1
    })
}

fn name_rows(table: &mut Table, nodes: Vec<Node>, origin: Origin, problems: &mut Problems) -> Vec<RowSource> {
    let mut seen = Unique::default();
    let mut sources = Vec::new();
    for node in nodes {
        let Some(name) = row_name(&node, problems) else { continue };
        if seen.admit(&name, "row", problems) {
            let id = reserve(table, &name.value);
            table.rows[id].span = Some(name.span);
            sources.push(RowSource { name, id, origin, replaced: false, node });
        }
    }
    sources
}

fn row_name(node: &Node, problems: &mut Problems) -> Option<Name> {
    if !matches!(node.kind, Kind::Record(..)) {
        return node.expected("a row, `(name: …)`", problems);
    }
    let Some(name) = node.field("name") else {
        return problems.error(node.span, "a row needs a `name`").none();
    };
    let name = Name::read(name, problems)?;
    if [THIS, OTHER, NO_ROW, "*"].contains(&name.value.as_str()) {
        return problems.error(name.span, format!("a row cannot be called \"{}\"", name.value)).none();
    }
    Some(name)
}

fn mark_replaced(library: &mut [RowSource], own: &[RowSource], problems: &mut Problems) {
    let own: HashMap<usize, &RowSource> = own.iter().map(|source| (source.id, source)).collect();
    for original in library {
        let Some(replacement) = own.get(&original.id) else { continue };
        original.replaced = true;
        let name = &original.name.value;
        // A row that is `like` its own name is plainly meant to replace the library's.
        if replacement.node.field("like").and_then(Node::word) != Some(name) {
            problems
                .warning(replacement.name.span, format!("`{name}` replaces the library's row of that name"))
                .also(original.name.span, "the library's row")
                .help(format!("rename it to keep both, or add `like: \"{name}\"` to change only some fields"));
        }
    }
}

fn check_room(table: &Table, problems: &mut Problems) {
    let Some(extra) = table.rows.get(table.max) else { return };
    let message = format!("`{}` holds at most {} rows, and `{}` is one too many", table.name, table.max, extra.name);
    let problem = problems.error(extra.span.unwrap_or(table.span), message).also(table.span, "declared here");
    if table.rows.iter().any(|row| row.span.is_none()) {
        problem.help("rows that were removed keep their ids until the program is started again");
    }
}

fn check_first(table: &Table, first: &[Name], problems: &mut Problems) {
    for (wanted, name) in first.iter().enumerate() {
        match table.live_id(&name.value) {
            None => {
                let problem = problems.error(name.span, format!("no file has the row `{}`", name.value));
                problem.suggest(&name.value, table.live_names());
            }
            Some(id) if id != wanted => {
                let message = format!("`{}` has id {id} in this run, and cannot become {wanted}", name.value);
                problems.error(name.span, message).help("start the program again to change `first`");
            }
            Some(_) => {}
        }
    }
}
