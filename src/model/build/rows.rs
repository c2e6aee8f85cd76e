//! A table's rows: reading their files, giving them ids, and inheritance.

use std::collections::{HashMap, HashSet};

use super::Builder;
use super::schema::Holder;
use super::scope::ScopeId;
use crate::diagnostic::all;
use crate::model::table::{Column, OTHER, Partner, Row, Rule, THIS};
use crate::model::{Outside, Table, TableId, ValueType};
use crate::source::Span;
use crate::syntax::node::{Kind, Name, Node, Spanned};
use crate::syntax::read::{Fields, Read, Unique};
use crate::syntax::value::Value;
use crate::syntax::variable::TableDecl;

type OtherFields = HashMap<String, Node>;

/// What one row or rule says, before inheritance and defaults.
#[derive(Clone, Default)]
struct Given {
    like: Option<Name>,
    values: Vec<Option<Value>>,
    rules: Vec<Option<Vec<Rule>>>,
}

impl Builder<'_> {
    /// Gives each row its id, and returns it with its text.
    pub fn read_rows(&mut self, scope: ScopeId, id: TableId, decl: &TableDecl) -> Vec<(usize, Node)> {
        let errors = self.problems.errors();
        let mut nodes = Vec::new();
        let mut opened = HashSet::new();
        for name in &decl.files {
            let path = self.scopes[scope].path.sibling(&name.value);
            let is_ron = |file: &crate::source::FilePath| crate::data::extension(&file.path) == "ron";
            let paths = match name.value.ends_with(['/', '\\']) || path.path.extension().is_none() {
                true => self.sources.folder(&path).into_iter().filter(is_ron).collect(),
                false => vec![path],
            };
            for path in paths.into_iter().filter(|path| opened.insert(path.clone())) {
                let file = self.problems.open(self.sources, &path, Some(name.span));
                match file.and_then(|file| Node::parse_long(self.sources, file, self.problems)) {
                    Some(Node { kind: Kind::List(rows), .. }) => nodes.extend(rows),
                    Some(row @ Node { kind: Kind::Record(..), .. }) => nodes.push(row),
                    Some(other) => drop(other.expected::<()>("a list of rows, `[(name: …), …]`", self.problems)),
                    None => {}
                }
            }
        }

        let table = &mut self.model.tables[id];
        let pinned = self.settings.pins.get(&table.name).into_iter().flatten().map(|row| &row.name);
        for name in pinned.chain(decl.first.iter().map(|name| &name.value)) {
            reserve(table, name);
        }
        let (mut seen, mut rows) = (Unique::default(), Vec::new());
        for node in nodes {
            let name = match node.field("name") {
                Some(name) => Name::read(name, self.problems),
                None if matches!(node.kind, Kind::Record(..)) => {
                    self.problems.error(node.span, "a row needs a `name`").none()
                }
                None => node.expected("a row, `(name: …)`", self.problems),
            };
            let Some(name) = name.filter(|name| seen.admit(name, "row", self.problems)) else { continue };
            if [THIS, OTHER, "*", ""].contains(&&*name.value) {
                self.problems.error(name.span, format!("a row cannot be called \"{}\"", name.value));
                continue;
            }
            let row = reserve(table, &name.value);
            table.rows[row].span = Some(name.span);
            rows.push((row, node));
        }
        if let Some(extra) = table.rows.get(table.max) {
            let message =
                format!("`{}` holds at most {} rows, and `{}` is one too many", table.name, table.max, extra.name);
            let problem =
                self.problems.error(extra.span.unwrap_or(table.span), message).also(table.span, "declared here");
            if table.rows.iter().any(|row| row.span.is_none()) {
                problem.help("rows that were removed keep their ids until the program is started again");
            }
        }
        for (row, name) in
            decl.first.iter().enumerate().filter(|_| errors == self.problems.errors()).collect::<Vec<_>>()
        {
            match table.live_id(&name.value) {
                None => {
                    _ = self
                        .problems
                        .error(name.span, format!("no file has the row `{}`", name.value))
                        .suggest(&name.value, table.live_names())
                }
                Some(id) if id != row => {
                    let message = format!("`{}` has id {id} in this run, and cannot become {row}", name.value);
                    self.problems.error(name.span, message).help("start the program again to change `first`");
                }
                Some(_) => {}
            }
        }
        rows
    }

    pub fn fill_rows(&mut self, id: TableId, nodes: &[(usize, Node)]) {
        let table = self.model.tables[id].clone();
        let (mut given, mut settled) = (vec![None; table.rows.len()], vec![false; table.rows.len()]);
        for (row, node) in nodes {
            given[*row] = self.given_row(id, &table, node);
        }
        for (row, _) in nodes {
            self.inherit(&table, *row, &mut given, &mut settled);
        }
        let pins = self.settings.pins.get(&table.name);
        for (index, (row, given)) in table.rows.iter().zip(given).enumerate() {
            let (values, rules) = match (row.span, given) {
                (Some(span), Some(mut given)) => {
                    let rules: Vec<_> = given.rules.into_iter().map(Option::unwrap_or_default).collect();
                    let counts = given.values.iter_mut().zip(&table.columns).filter(|(_, column)| column.counts_rules);
                    counts.zip(&rules).for_each(|((count, _), rules)| *count = Some((rules.len() as u32).into()));
                    (self.complete(&table.columns, given.values, &row.name, Some(span)), rules)
                }
                _ => {
                    let last = |column: &Column| {
                        let value = pins?.get(index)?.values.get(&column.name).filter(|_| !column.counts_rules)?;
                        let is_row = matches!((&column.variable.ty, value), (ValueType::Row(_), Value::Text(_)));
                        if is_row { Some(value.clone()) } else { column.variable.check(value, &self.model.tables).ok() }
                    };
                    let values = table.columns.iter().map(last).collect();
                    (self.complete(&table.columns, values, &row.name, None), Vec::new())
                }
            };
            let row = &mut self.model.tables[id].rows[index];
            (row.values, row.rules) = (values, rules);
        }
    }

    fn given_row(&mut self, id: TableId, table: &Table, node: &Node) -> Option<Given> {
        let sets: Vec<_> = table.rule_sets.iter().map(|set| &*set.name).collect();
        let (values, others) = self.given_values(id, &table.columns, node, Holder::Row, &sets)?;
        let like = others.get("like").and_then(|like| Name::read(like, self.problems));
        let rules = table.rule_sets.iter().map(|set| {
            let rules: Vec<Node> = Vec::read(others.get(&set.name)?, self.problems)?;
            Some(rules.iter().filter_map(|rule| self.rule(id, table, &set.columns, rule)).collect())
        });
        Some(Given { like, values, rules: rules.collect() })
    }

    /// The values for `columns`, and the other fields as written.
    fn given_values(
        &mut self,
        table: TableId,
        columns: &[Column],
        node: &Node,
        holder: Holder,
        sets: &[&str],
    ) -> Option<(Vec<Option<Value>>, OtherFields)> {
        let others = [holder.own_fields(), sets].concat();
        let written = columns
            .iter()
            .filter(|column| column.computed.is_none() && !column.counts_rules)
            .map(|column| &*column.name);
        let known: Vec<_> = others.iter().copied().chain(written).collect();
        let mut fields =
            Fields::new(node, if holder == Holder::Row { "a row" } else { "a rule" }, &known, self.problems)?;
        let others = others.iter().filter_map(|&name| Some((name.to_owned(), fields.optional(name)?))).collect();
        let given = |column: &Column| if column.counts_rules { None } else { fields.optional(&column.name) };
        let values: Vec<Option<Spanned<Value>>> = columns.iter().map(given).collect();
        let check = |(column, value): (&Column, Option<_>)| {
            Some(self.cell(table, column, &value?, holder).unwrap_or_else(|| column.variable.zero(&self.model.tables)))
        };
        Some((columns.iter().zip(values).map(check).collect(), others))
    }

    fn rule(&mut self, id: TableId, table: &Table, columns: &[Column], node: &Node) -> Option<Rule> {
        let (values, others) = self.given_values(id, columns, node, Holder::Rule, &[])?;
        let values = self.complete(columns, values, "the rule", Some(node.span));
        let with =
            others.get("with").or_else(|| self.problems.error(node.span, "a rule needs the field `with`").none())?;
        let tagged = table.columns.iter().filter(|column| matches!(column.variable.ty, ValueType::Tags(_)));
        let tags: Vec<_> = tagged.flat_map(|column| column.variable.options(&[])).collect();
        let partners =
            Vec::<Name>::read(with, self.problems)?.into_iter().map(|name| match table.live_id(&name.value) {
                Some(row) => Some(Partner::Row(row)),
                None if name.value == "*" => Some(Partner::Any),
                None if tags.contains(&&name.value) => Some(Partner::Tag(name.value)),
                None => self
                    .problems
                    .unknown(name.span, "row or tag", &name.value, table.live_names().chain(tags.clone()))
                    .none(),
            });
        Some(Rule { with: all(partners)?, values })
    }

    /// Fills the gaps of `row` and its ancestors, or drops them from `given` if their line is broken.
    fn inherit(&mut self, table: &Table, row: usize, given: &mut [Option<Given>], settled: &mut [bool]) {
        let mut line = indexmap::IndexSet::from([row]);
        let sound = loop {
            let child = line[line.len() - 1];
            let like = match &given[child] {
                Some(Given { like: Some(like), .. }) if !settled[child] => like,
                found => break found.is_some(),
            };
            let Some(parent) = table.live_id(&like.value) else {
                self.problems.unknown(like.span, "row", &like.value, table.live_names());
                break false;
            };
            if let (first, false) = line.insert_full(parent) {
                let ring: Vec<_> = line[first..].iter().chain([&parent]).map(|&row| &*table.rows[row].name).collect();
                self.problems.error(like.span, format!("inheritance cycle: {}", ring.join(" -> ")));
                break false;
            }
        };
        let mut parent = Given::default();
        for &row in line.iter().rev() {
            settled[row] = true;
            let Some(mut child) = given[row].take().filter(|_| sound) else { continue };
            child.values.iter_mut().zip(parent.values).for_each(|(own, inherited)| *own = own.take().or(inherited));
            child.rules.iter_mut().zip(parent.rules).for_each(|(own, inherited)| *own = own.take().or(inherited));
            given[row] = Some(child.clone());
            parent = child;
        }
    }

    /// Adds defaults and computed fields. With no `span` to blame, what is missing is zero.
    fn complete(
        &mut self,
        columns: &[Column],
        given: Vec<Option<Value>>,
        owner: &str,
        span: Option<Span>,
    ) -> Vec<Value> {
        let tables = &self.model.tables;
        let mut values: Vec<Value> = Vec::with_capacity(columns.len());
        for (column, given) in columns.iter().zip(given) {
            let earlier = |outside: &Outside| match *outside {
                Outside::Column(index, lane) => columns[index].variable.lanes(&values[index], tables)[lane],
                _ => f64::NAN,
            };
            let (name, computed) =
                (&column.name, column.computed.as_ref().map(|it| it.expr.eval(&self.model.env, &earlier)));
            let value = match computed {
                Some(value) if value.is_finite() => Ok(value.into()),
                Some(value) => Err(format!("`{name}` comes out as {value} for {owner}")),
                None => given.or(column.default.clone()).ok_or_else(|| format!("{owner} needs the field `{name}`")),
            };
            if let (Err(message), Some(span)) = (&value, span) {
                self.problems.error(span, message).also(column.span, "declared here");
            }
            values.push(value.unwrap_or_else(|_| column.variable.zero(tables)));
        }
        values
    }
}

/// The id of a name, which is the next one if it has none yet.
fn reserve(table: &mut Table, name: &str) -> usize {
    *table.ids.entry(name.into()).or_insert_with(|| {
        table.rows.push(Row { name: name.into(), ..Row::default() });
        table.rows.len() - 1
    })
}
