//! The tags that a table's rules can name: those that its schema lists, and those that its rows bring.

use indexmap::IndexSet;

use super::Reader;
use super::rows::Draft;
use crate::diagnostic::nearest;
use crate::model::Table;
use crate::model::table::{Row, TaggedRows};
use crate::syntax::node::Name;
use crate::syntax::value::Value;

#[derive(Default)]
pub struct Tags {
    pub known: IndexSet<String>,
    pub rows: TaggedRows,
    /// Those that some rule names.
    pub used: IndexSet<String>,
    /// Each place where a row writes a tag that its field does not list, with the index of the field.
    unlisted: Vec<(Name, usize)>,
}

impl Tags {
    pub fn new(table: &Table, drafts: &[Draft], rows: &[Row]) -> Self {
        let mut tags = Self::default();
        for (index, column) in table.columns.iter().enumerate().filter(|(_, column)| column.is_tags()) {
            let options = column.variable.options(Default::default());
            tags.known.extend(options.iter().map(|&option| option.clone()));
            for written in drafts.iter().filter_map(|draft| draft.written[index].as_ref()) {
                for tag in names(&written.value).filter(|tag| !options.contains(tag)) {
                    tags.known.insert(tag.clone());
                    tags.unlisted.push((Name { value: tag.clone(), span: written.span }, index));
                }
            }
            for (id, row) in rows.iter().enumerate() {
                for tag in names(&row.values[index]) {
                    tags.rows.entry(tag.clone()).or_default().insert(id);
                }
            }
        }
        tags
    }
}

fn names(value: &Value) -> impl Iterator<Item = &String> {
    let items = match value {
        Value::List(items) => items.as_slice(),
        _ => &[],
    };
    items.iter().filter_map(|item| match item {
        Value::Text(name) => Some(name),
        _ => None,
    })
}

impl Reader<'_> {
    /// A tag that the schema does not list has no bit, so it does nothing until a rule names it. If it is close to one
    /// that is listed, it is taken for a typo. Without `all_rules_read`, only typos are reported.
    pub(super) fn report_unused_tags(&mut self, tags: &Tags, all_rules_read: bool) {
        const HOW_TO_ADD: &str = "a new tag counts once a rule names it in `with` or `unless`";
        let unused = tags.unlisted.iter().filter(|(tag, _)| !tags.used.contains(&tag.value));
        for (tag, column) in unused {
            let options = self.table().columns[*column].variable.options(Default::default());
            if let Some(meant) = nearest(&tag.value, options) {
                let problem = self.problems.error(tag.span, format!("unknown tag `{}`", tag.value));
                problem.suggest(&tag.value, [meant]).help(HOW_TO_ADD);
            } else if all_rules_read {
                let problem = self.problems.warning(tag.span, format!("the tag `{}` has no effect", tag.value));
                problem.suggest_near(&tag.value, &tags.used);
                problem.help(HOW_TO_ADD);
            }
        }
    }
}
