//! Reads a row's rules, and warns of those that can never apply.

use std::collections::HashSet;
use std::sync::Arc;

use super::rows::Draft;
use super::schema::Holder;
use super::tags::Tags;
use super::values::{Written, declares, field_names, read_written};
use super::{Origin, Reader};
use crate::model::TableId;
use crate::model::table::{Record, RowSet, Rule, RuleList, RuleSet, RuleUse};
use crate::source::Span;
use crate::syntax::node::{Name, Node};
use crate::syntax::read::Fields;

/// A rule that never comes first for a pair, so that only a shader that follows `next` reaches it.
pub struct LaterRule {
    pub table: TableId,
    pub set: usize,
    pub span: Span,
    /// A rule that comes before it.
    pub first: Span,
}

/// What is known of the whole table by the time that its rules are read.
pub struct RuleContext<'a> {
    pub tags: Tags,
    /// The ids whose names the library has.
    pub library_rows: HashSet<usize>,
    /// A row with errors may have lost its tags, which would make sound rules look idle.
    pub rows_are_sound: bool,
    pub later_rules: &'a mut Vec<LaterRule>,
}

impl Reader<'_> {
    /// The rules that a row writes itself, by rule set.
    pub(super) fn rule_lists(&mut self, draft: &Draft, context: &mut RuleContext) -> Vec<Arc<RuleList>> {
        let table = self.table();
        let mut lists = Vec::new();
        for (set_index, (set, node)) in table.rule_sets.iter().zip(&draft.rules).enumerate() {
            let errors = self.problems.errors();
            // A lone rule stands for a list of one.
            let nodes = node.map_or(&[][..], |node| node.items().unwrap_or(std::slice::from_ref(node)));
            let (rules, written): (Vec<_>, Vec<_>) =
                nodes.iter().filter_map(|node| self.rule(set, node, draft.source.origin, context)).unzip();
            let (list, uses) = RuleList::new(rules, &context.tags.rows, table.rows.len());
            if context.rows_are_sound && errors == self.problems.errors() && !draft.source.replaced {
                for ((rule, written), used) in list.rules.iter().zip(&written).zip(&uses) {
                    self.warn_of_idle_rule(set, &list, rule, written, used);
                    if let (false, Some(first)) = (used.leads, used.follows) {
                        let first = list.rules[first].span;
                        context.later_rules.push(LaterRule { table: self.id, set: set_index, span: rule.span, first });
                    }
                }
            }
            lists.push(Arc::new(list));
        }
        lists
    }

    fn rule(
        &mut self,
        set: &RuleSet,
        node: &Node,
        origin: Origin,
        context: &mut RuleContext,
    ) -> Option<(Rule, Written)> {
        let columns = &set.columns;
        let known = field_names(&["with", "unless"], columns);
        let mut fields = Fields::new(node, "a rule", &known, self.problems)?;
        let with: Option<Vec<Name>> = fields.required("with");
        let unless: Vec<Name> = if declares(columns, "unless") { Vec::new() } else { fields.or_default("unless") };
        let mut written = read_written(&mut fields, columns);
        self.check_all(columns, &mut written, Holder::Rule);

        let given = written.iter().map(|given| Some(given.as_ref()?.value.clone())).collect();
        let values = self.with_defaults(columns, given, "the rule", Some(node.span));
        let mut record = Record::new(columns, values.iter().map(Some), self.tables);
        record.compute(columns, self.env);
        // What is computed from `This` or `Other` is NaN for now, and is checked for each pair when it is packed.
        let waits_for_pair = record.is_relative(columns);
        for column in columns.iter().filter(|column| column.formula().is_some()) {
            let value = record.lanes(column)[0];
            if value.is_infinite() || (value.is_nan() && !waits_for_pair) {
                self.report_not_finite(column, columns, &record, "the rule", node.span);
                return None;
            }
        }

        let rule = Rule {
            span: node.span,
            with: self.row_set(&with?, origin, context),
            unless: self.row_set(&unless, origin, context),
            falls_through: set.falls_through.as_ref().is_some_and(|test| record.satisfies(test, columns, self.env)),
            record,
        };
        Some((rule, written))
    }

    fn row_set(&mut self, names: &[Name], origin: Origin, context: &mut RuleContext) -> RowSet {
        let table = self.table();
        let tags = &mut context.tags;
        let mut set = RowSet::default();
        for name in names {
            let is_tag = tags.known.contains(&name.value);
            // A row's name comes before a tag's, but a user's row never takes a tag away from the library's rules.
            let keeps_tag = |row: usize| is_tag && origin == Origin::Library && !context.library_rows.contains(&row);
            match table.live_id(&name.value) {
                Some(row) if !keeps_tag(row) => {
                    set.rows.insert(row);
                    self.refer_to_row(self.id, &name.value, name.span);
                    let mut tagged = tags.rows.get(&name.value).into_iter().flatten();
                    if tagged.any(|&other| other != row) {
                        let message = format!("`{}` is both a row and a tag, and here means only the row", name.value);
                        self.problems.warning(name.span, message).help("rename one of them");
                    }
                }
                _ if name.value == "*" => set.any = true,
                _ if is_tag => {
                    set.tags.insert(name.value.clone());
                    tags.used.insert(name.value.clone());
                }
                _ => {
                    self.problems.unknown(name.span, "row or tag", &name.value, table.live_names().chain(&tags.known));
                }
            }
        }
        set
    }

    fn warn_of_idle_rule(&mut self, set: &RuleSet, list: &RuleList, rule: &Rule, written: &Written, used: &RuleUse) {
        if !used.leads && used.follows.is_none() {
            self.warn_never_applies(list, rule, used);
            return;
        }
        if rule.unless != RowSet::default() && !used.excludes_a_row {
            self.problems.warning(rule.span, "`unless` has no effect: `with` stands for none of its rows");
        }
        // A rule that does nothing, but hides another, is an exemption from that one.
        let unmet = set.needs.iter().find(|need| !rule.record.satisfies(&need.test, &set.columns, self.env));
        match unmet {
            Some(need) if !used.hides_another => {
                self.problems.warning(rule.span, "the rule has no effect").help(&need.hint);
            }
            _ => self.warn_of_idle_fields(&set.columns, written, &rule.record, "this rule"),
        }
    }

    fn warn_never_applies(&mut self, list: &RuleList, rule: &Rule, used: &RuleUse) {
        let cause = if used.hidden_by.is_some() {
            "another rule hides it from every row that it fits".into()
        } else if used.excludes_a_row {
            "`unless` leaves out every row that `with` stands for".into()
        } else if let Some(tag) = rule.with.tags.first() {
            format!("no row has the tag `{tag}`")
        } else {
            "`with` is empty".into()
        };
        let problem = self.problems.warning(rule.span, format!("the rule never applies: {cause}"));
        if let Some(hiding) = used.hidden_by {
            problem.also(list.rules[hiding].span, "hidden by this one");
            problem.help("give both the same `with` to make them two outcomes, or narrow the other with `unless`");
        }
    }
}
