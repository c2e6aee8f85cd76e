//! A form for the rows of any table, made from its schema. Each change is written into the row's text.

use std::time::Duration;

use egui::{Button, Frame, Key, RichText, TextEdit, Ui};

use super::controls::palette_table;
use super::state::State;
use super::{palette, theme, values};
use crate::Value;
use crate::diagnostic::Problems;
use crate::model::table::{Column, Row};
use crate::model::{Model, Table, UniformId, ValueType};
use crate::source::{FilePath, is_word};
use crate::syntax::node::{Kind, Node};
use crate::syntax::read::Read;
use crate::viewer::protocol::RunStatus;
use crate::workspace::Grouping;
use crate::workspace::rows::{self, RecordAddress};

#[derive(Default)]
pub struct Tables {
    table: String,
    row: String,
    /// The row that the palette had when it was last looked at.
    painted: Option<String>,
    /// What has been typed beside "Copy".
    copy_name: String,
    /// A copy that has been written, and is chosen once a reload brings it in.
    awaited: Option<String>,
}

/// The uniform that paints with a table's rows, and its value.
fn brush_of<'a>(run: &'a RunStatus, table: &Table) -> Option<(UniformId, &'a str)> {
    let model = run.pipeline.model();
    run.values.iter_enumerated().find_map(|(uniform, value)| match (palette_table(model, uniform), value) {
        (Some(id), Value::Text(row)) if model.tables[id].name == table.name => Some((uniform, &**row)),
        _ => None,
    })
}

impl Tables {
    fn table<'a>(&self, model: &'a Model) -> Option<&'a Table> {
        model.tables.iter().find(|table| table.name == self.table).or(model.tables.first())
    }

    /// Keeps the form and the palette on the same row.
    pub fn follow(&mut self, run: &RunStatus, state: &mut State) {
        let Some(table) = self.table(run.pipeline.model()) else { return };
        self.table.clone_from(&table.name);
        let painted = brush_of(run, table).map(|(_, row)| row.to_owned());
        if painted != self.painted {
            self.row = painted.clone().unwrap_or_default();
            self.painted = painted;
        }
        if let Some(copy) = self.awaited.take_if(|name| table.live_id(name).is_some()) {
            self.choose(copy, run, table, state);
        }
        if table.live_id(&self.row).is_none() {
            self.row = table.live_names().next().cloned().unwrap_or_default();
        }
    }

    fn choose(&mut self, row: String, run: &RunStatus, table: &Table, state: &mut State) {
        if let Some((uniform, _)) = brush_of(run, table) {
            state.pick_row(run.pipeline.model(), uniform, row.as_str().into());
        }
        self.row = row;
    }

    pub fn show(&mut self, ui: &mut Ui, run: &RunStatus, state: &mut State) {
        let model = run.pipeline.model();
        let Some(table) = self.table(model) else {
            ui.weak("This pipeline has no tables.");
            return;
        };
        self.choosers(ui, run, table, state);
        let (Some(id), Some(path)) = (table.live_id(&self.row), rows::file_of(&run.pipeline, table, &self.row)) else {
            ui.weak("This table has no rows.");
            return;
        };
        let document = state.workspace.open(path).ok();
        let parsed = document.and_then(|document| Some((document.text().to_owned(), document.tree()?)));
        let node = parsed.as_ref().and_then(|(_, root)| RecordAddress::row(&self.row).find(root));
        ui.horizontal(|ui| {
            if ui.button("Open its text").on_hover_text(path.to_string()).clicked() {
                let text = parsed.as_ref().map_or("", |(text, _)| text);
                state.go_to_offset(path, text, node.map_or(0, |node| node.span.start));
            }
            state.undo_buttons(ui, path);
        });
        ui.separator();
        match (node, &parsed) {
            (Some(node), Some((text, _))) => {
                Form { run, table, row: &table.rows[id], path, text }.show(ui, node, state)
            }
            _ => _ = ui.colored_label(theme::BAD, format!("{path} has mistakes, or no longer has this row.")),
        }
    }

    fn choosers(&mut self, ui: &mut Ui, run: &RunStatus, table: &Table, state: &mut State) {
        ui.horizontal(|ui| {
            values::name_label(ui, theme::heading("Table"));
            values::drop_down(ui, "table", &table.name).show_ui(ui, |ui| {
                for other in run.pipeline.model().tables.iter() {
                    ui.selectable_value(&mut self.table, other.name.clone(), &other.name);
                }
            });
        });
        let mut chosen = self.row.clone();
        ui.horizontal(|ui| {
            values::name_label(ui, theme::heading("Row"));
            let hidden = table.rows.iter().filter(|row| row.span.is_some() && row.listing.hidden);
            palette::drop_down(ui, table, &[], &hidden.map(|row| &*row.name).collect::<Vec<_>>(), &mut chosen);
        });
        if chosen != self.row {
            self.choose(chosen, run, table, state);
        }
        ui.horizontal(|ui| {
            values::name_label(ui, "Copy it as".into());
            let field = TextEdit::singleline(&mut self.copy_name).hint_text("a new name");
            let typed = ui.add(field.desired_width(ui.available_width() - 64.0));
            let name = self.copy_name.trim().to_owned();
            let is_entered = typed.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let is_clicked = ui.add_enabled(!name.is_empty(), Button::new("Copy")).clicked();
            if (is_entered || is_clicked) && !name.is_empty() {
                let outcome = rows::copy_row(&mut state.workspace, &run.pipeline, table, &self.row, &name);
                if let Some(path) = state.report(outcome) {
                    state.last_form_edit = Some(path);
                    state.apply_after(Duration::ZERO);
                    self.copy_name.clear();
                    self.awaited = Some(name);
                }
            }
        });
    }
}

/// One row's form. What the text writes is shown from the text, so that a slider never waits for a reload.
struct Form<'a> {
    run: &'a RunStatus,
    table: &'a Table,
    row: &'a Row,
    path: &'a FilePath,
    text: &'a str,
}

impl Form<'_> {
    fn show(&self, ui: &mut Ui, node: &Node, state: &mut State) {
        let address = RecordAddress::row(&self.row.name);
        let has_column = |name| self.table.columns.iter().any(|column| column.name == name);
        for (name, current) in [("doc", &self.row.listing.doc), ("group", &self.row.listing.group)] {
            if !has_column(name) {
                self.text_field(ui, &address, node, name, current, state);
            }
        }
        for (column, value) in self.table.columns.iter().zip(&self.row.values) {
            if column.is_written() {
                self.field(ui, &address, node, column, value, state);
            }
        }
        for index in 0..self.table.rule_sets.len() {
            self.rules(ui, node, index, state);
        }
    }

    fn write(&self, address: &RecordAddress, field: &str, value: Option<&str>, grouping: Grouping, state: &mut State) {
        state.edit_ron(self.path, grouping, |text, root| rows::with_field(text, root, address, field, value));
    }

    fn text_field(
        &self,
        ui: &mut Ui,
        address: &RecordAddress,
        record: &Node,
        name: &str,
        inherited: &str,
        state: &mut State,
    ) {
        let written = record.field(name).and_then(Node::word);
        let mut text = written.unwrap_or(inherited).to_owned();
        ui.horizontal(|ui| {
            values::name_label(ui, field_name(name, written.is_some()));
            if ui.add(TextEdit::singleline(&mut text).desired_width(ui.available_width() - 10.0)).changed() {
                self.write(address, name, Some(&Value::Text(text).to_string()), Grouping::Continuous, state);
            }
        });
    }

    /// `otherwise` is the value that the field has if the record does not write it.
    fn field(
        &self,
        ui: &mut Ui,
        address: &RecordAddress,
        record: &Node,
        column: &Column,
        otherwise: &Value,
        state: &mut State,
    ) {
        let model = self.run.pipeline.model();
        let written = record.field(&column.name);
        let before = written.and_then(|node| read_value(node, column, model)).unwrap_or(otherwise.clone());
        let mut value = before.clone();
        ui.horizontal(|ui| {
            let label = values::name_label(ui, field_name(&column.name, written.is_some())).on_hover_ui(|ui| {
                ui.monospace(&column.name);
                ui.label(&column.variable.doc);
                if written.is_some() {
                    ui.weak("Double-click to take it out of the text.");
                }
            });
            if label.double_clicked() && written.is_some() {
                self.write(address, &column.name, None, Grouping::Alone, state);
            }
            ui.push_id(&column.name, |ui| match (&column.variable.ty, &mut value) {
                (&ValueType::Row(table), Value::Text(chosen)) => {
                    let is_own = model.tables[table].name == self.table.name;
                    let words =
                        [("None", column.optional), ("This", is_own), ("Other", is_own && address.rule.is_some())];
                    let words = words.into_iter().filter(|(_, is_allowed)| *is_allowed).map(|(word, _)| word);
                    palette::drop_down(ui, &model.tables[table], &words.collect::<Vec<_>>(), &[], chosen);
                }
                _ => values::edit(ui, model, &column.variable, &mut value),
            });
        });
        if value != before {
            self.write(address, &column.name, Some(&as_ron(&value, column, model)), Grouping::Continuous, state);
        }
    }

    fn rules(&self, ui: &mut Ui, row: &Node, set_index: usize, state: &mut State) {
        let set = &self.table.rule_sets[set_index];
        ui.separator();
        ui.label(theme::heading(&set.name));
        let mut inherited = Vec::new();
        if row.field(&set.name).is_none() && row.field("like").is_some() {
            for rule in self.row.rules.get(set_index).iter().flat_map(|list| &list.rules) {
                let text = rows::record_at(&self.run.pipeline, rule.span).unwrap_or_default();
                ui.weak(&text).on_hover_text("Inherited. Adding a rule writes these out too.");
                inherited.push(text);
            }
        }
        for (index, rule) in rows::rules_of(row, &set.name).iter().enumerate() {
            let address = RecordAddress { row: self.row.name.clone(), rule: Some((set.name.clone(), index)) };
            ui.push_id((&set.name, index), |ui| {
                Frame::new().fill(theme::BACKDROP).corner_radius(4).inner_margin(4).show(ui, |ui| {
                    self.partner(ui, &address, rule, state);
                    for column in set.columns.iter().filter(|column| column.is_written()) {
                        let default = default_of(column, self.run.pipeline.model());
                        self.field(ui, &address, rule, column, &default, state);
                    }
                    if ui.small_button("Remove the rule").clicked() {
                        let remove =
                            |text: &str, root: &Node| rows::without_rule(text, root, &self.row.name, &set.name, index);
                        state.edit_ron(self.path, Grouping::Alone, remove);
                    }
                });
            });
        }
        let was_added = ui.scope_id().with(("added", &set.name));
        let button = ui.button("Add a rule");
        // The new rule appears above the button in the next frame, and may push both out of sight.
        if ui.data_mut(|data| data.remove_temp::<bool>(was_added)).is_some() {
            button.scroll_to_me(None);
        }
        if button.clicked() {
            ui.data_mut(|data| data.insert_temp(was_added, true));
            // A rule for the row itself is a harmless start, and the fields with no default must be there.
            let model = self.run.pipeline.model();
            let mut rule = format!("(with: {}", Value::from(self.row.name.as_str()));
            for column in set.columns.iter().filter(|column| column.is_written() && column.default.is_none()) {
                rule += &format!(", {}: {}", column.name, as_ron(&default_of(column, model), column, model));
            }
            rule.push(')');
            let add =
                |text: &str, root: &Node| rows::with_rule(text, root, &self.row.name, &set.name, &inherited, &rule);
            state.edit_ron(self.path, Grouping::Alone, add);
        }
    }

    /// A rule's `with`: any row, a tag or one row. A list is shown as it is written.
    fn partner(&self, ui: &mut Ui, address: &RecordAddress, rule: &Node, state: &mut State) {
        let spelt = |node: &Node| node.word().unwrap_or(&self.text[node.span.start..node.span.end]).to_owned();
        let before = rule.field("with").map(spelt).unwrap_or_default();
        let mut chosen = before.clone();
        ui.horizontal(|ui| {
            values::name_label(ui, field_name("with", true));
            let tag_columns = self.table.columns.iter().filter(|column| column.is_tags());
            let tags = tag_columns.flat_map(|column| column.variable.options(&self.run.pipeline.model().tables));
            let words: Vec<_> = std::iter::once("*").chain(tags.map(String::as_str)).collect();
            palette::drop_down(ui, self.table, &words, &[], &mut chosen);
        });
        if let Some(unless) = rule.field("unless") {
            ui.weak(format!("unless {}", spelt(unless)));
        }
        if chosen != before {
            self.write(address, "with", Some(&Value::Text(chosen).to_string()), Grouping::Alone, state);
        }
    }
}

fn field_name(name: &str, is_written: bool) -> RichText {
    let text = RichText::new(name.replace('_', " "));
    if is_written { text.strong() } else { text.weak() }
}

fn default_of(column: &Column, model: &Model) -> Value {
    column.default.clone().unwrap_or_else(|| column.variable.zero(&model.tables))
}

/// A field's value as its widget takes it, or `None` if the text has one that does not fit.
fn read_value(node: &Node, column: &Column, model: &Model) -> Option<Value> {
    if matches!(node.kind, Kind::None) {
        return column.is_row().then(|| "None".into());
    }
    match (&column.variable.ty, Value::read(node, &mut Problems::default())?) {
        // These may hold words that are no options: `This`, or a tag that only rules know.
        (ValueType::Row(_), word @ Value::Text(_)) | (ValueType::Tags(_), word @ Value::List(_)) => Some(word),
        (ValueType::Tags(_), tag) => Some(Value::List(vec![tag])),
        (_, value) => column.variable.check(&value, &model.tables).ok(),
    }
}

/// A value in the spelling that people use for its type.
fn as_ron(value: &Value, column: &Column, model: &Model) -> String {
    let bare = |value: &Value| match value {
        Value::Text(word) if can_be_bare(word) => word.clone(),
        other => other.to_string(),
    };
    match (&column.variable.ty, value) {
        (ValueType::Color, _) => {
            let [red, green, blue, alpha] = values::color_bytes(value);
            let alpha = if alpha == u8::MAX { String::new() } else { format!("{alpha:02x}") };
            format!("\"#{red:02x}{green:02x}{blue:02x}{alpha}\"")
        }
        (ValueType::Choice(_), _) => bare(value),
        (ValueType::Tags(_), Value::List(tags)) => {
            format!("[{}]", tags.iter().map(bare).collect::<Vec<_>>().join(", "))
        }
        (&ValueType::Row(table), Value::Text(word)) if model.tables[table].live_id(word).is_none() => word.clone(),
        _ => value.to_string(),
    }
}

/// Whether RON reads it as a name with no quotes round it.
fn can_be_bare(word: &str) -> bool {
    let is_keyword =
        matches!(word, "true" | "false" | "None" | "Some") || word.starts_with("inf") || word.starts_with("NaN");
    word.is_ascii() && word.starts_with(char::is_alphabetic) && word.chars().all(is_word) && !is_keyword
}
