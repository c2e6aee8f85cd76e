//! Picking a row of a table: from a drop-down list, or from a palette of colours.

use egui::text::{LayoutJob, TextWrapping};
use egui::{FontId, Key, PopupCloseBehavior, Rect, Response, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};
use indexmap::IndexMap;

use super::{theme, values};
use crate::model::Table;
use crate::model::table::Row;

/// A palette takes at most this share of the window's height and then scrolls, so that other controls stay in reach.
const SHARE_OF_HEIGHT: f32 = 0.45;
/// A table with more rows than this gets a search field.
const MOST_WITHOUT_SEARCH: usize = 20;
const LEAST_SWATCH_WIDTH: f32 = 78.0;
const SWATCH_GAP: f32 = 3.0;

/// What has been typed into a search field, in lower case.
#[derive(Default)]
struct Search {
    text: String,
    is_entered: bool,
}

impl Search {
    /// Shows the field, if the table is long enough to need one.
    fn show(ui: &mut Ui, table: &Table, takes_focus: bool) -> Self {
        let count = table.listed_rows().count();
        if count <= MOST_WITHOUT_SEARCH {
            return Self::default();
        }
        let id = ui.scope_id().with("search");
        let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let hint = format!("Search {count} {}", table.name);
        let field = ui.add(TextEdit::singleline(&mut typed).hint_text(hint).desired_width(ui.available_width() - 10.0));
        let has_left_by = |key| field.lost_focus() && ui.input(|input| input.key_pressed(key));
        let search = Self { text: typed.trim().to_lowercase(), is_entered: has_left_by(Key::Enter) };
        if search.is_entered || has_left_by(Key::Escape) {
            typed.clear();
        } else if takes_focus {
            field.request_focus();
        }
        ui.data_mut(|data| data.insert_temp(id, typed));
        search
    }

    fn finds(&self, text: &str) -> bool {
        self.text.is_empty() || text.to_lowercase().contains(&self.text)
    }

    fn finds_row(&self, row: &Row) -> bool {
        self.finds(&row.name) || self.finds(&row.listing.group) || self.finds(&row.listing.doc)
    }

    /// The row that Enter has picked: the one whose name fits best.
    fn entered<'a>(&self, table: &'a Table) -> Option<&'a Row> {
        if !self.is_entered || self.text.is_empty() {
            return None;
        }
        table.listed_rows().filter(|row| self.finds_row(row)).min_by_key(|row| {
            let name = row.name.to_lowercase();
            (name != self.text, !name.starts_with(&self.text), !name.contains(&self.text))
        })
    }

    /// The rows that it finds, by group. Rows with no group come first, and groups in the order of their first rows.
    fn groups<'a>(&self, table: &'a Table) -> IndexMap<&'a str, Vec<&'a Row>> {
        let mut groups = IndexMap::from([("", Vec::new())]);
        for row in table.listed_rows().filter(|row| self.finds_row(row)) {
            groups.entry(row.listing.group.as_str()).or_default().push(row);
        }
        groups.retain(|_, rows| !rows.is_empty());
        groups
    }
}

/// A drop-down list of a table's rows, with some other words `before` and `after` them.
pub fn drop_down(ui: &mut Ui, table: &Table, before: &[&str], after: &[&str], chosen: &mut String) {
    let list = values::drop_down(ui, "rows", chosen).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    list.show_ui(ui, |ui| {
        let search = Search::show(ui, table, true);
        let mut picked = search.entered(table).map(|row| row.name.clone());
        let words = |ui: &mut Ui, words: &[&str], picked: &mut Option<String>| {
            for &word in words.iter().filter(|word| search.finds(word)) {
                if ui.selectable_label(word == chosen, RichText::new(word).italics()).clicked() {
                    *picked = Some(word.into());
                }
            }
        };
        words(ui, before, &mut picked);
        for (group, rows) in search.groups(table) {
            if !group.is_empty() {
                ui.weak(group);
            }
            for row in rows {
                if describe(ui.selectable_label(row.name == *chosen, &row.name), row).clicked() {
                    picked = Some(row.name.clone());
                }
            }
        }
        words(ui, after, &mut picked);
        if let Some(picked) = picked {
            *chosen = picked;
            ui.close();
        }
    });
}

/// The chosen row's `doc`, and a button for each row if the table has a colour. Says whether a row was picked, which
/// may be the one that was chosen already.
pub fn swatches(ui: &mut Ui, table: &Table, chosen: &mut String) -> bool {
    let mut picked = None;
    if table.swatch(chosen).is_some() {
        let search = Search::show(ui, table, false);
        let height = ui.ctx().content_rect().height() * SHARE_OF_HEIGHT;
        let area = ScrollArea::vertical().max_height(height).auto_shrink([false, true]);
        picked = area.show(ui, |ui| grid(ui, table, &search, chosen)).inner.or(search.entered(table));
    }
    if let Some(row) = picked {
        chosen.clone_from(&row.name);
    }
    // The doc comes last, so that the buttons stay where they are when its length changes.
    let doc = table.id(chosen).map_or("", |id| &table.rows[id].listing.doc);
    if !doc.is_empty() {
        ui.weak(doc);
    }
    picked.is_some()
}

/// Returns the row that was clicked.
fn grid<'a>(ui: &mut Ui, table: &'a Table, search: &Search, chosen: &str) -> Option<&'a Row> {
    // A row that is chosen in some other way, as by a preset or the eyedropper, is brought into view.
    let id = ui.scope_id().with("shown");
    let is_news = ui.data(|data| data.get_temp::<String>(id)).is_none_or(|shown| shown != chosen);
    ui.data_mut(|data| data.insert_temp(id, chosen.to_owned()));

    let columns = (ui.available_width() / (LEAST_SWATCH_WIDTH + SWATCH_GAP)).floor().max(1.0);
    let width = (ui.available_width() / columns - SWATCH_GAP).floor();
    let groups = search.groups(table);
    if groups.is_empty() {
        ui.weak("No name, group or description has that.");
    }
    let mut clicked = None;
    for (group, rows) in groups {
        if !group.is_empty() {
            ui.small(group);
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(SWATCH_GAP, SWATCH_GAP);
            for row in rows {
                let response = describe(swatch(ui, table, row, width, row.name == chosen), row);
                if is_news && row.name == chosen {
                    response.scroll_to_me(None);
                }
                if response.clicked() {
                    clicked = Some(row);
                }
            }
        });
    }
    clicked
}

fn swatch(ui: &mut Ui, table: &Table, row: &Row, width: f32, is_chosen: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 19.0), Sense::click());
    if !ui.is_rect_visible(rect) {
        return response;
    }
    let painter = ui.painter();
    let style = ui.style().interact_selectable(&response, is_chosen);
    let background = if is_chosen || response.hovered() { style.bg_fill } else { theme::BACKDROP };
    painter.rect_filled(rect, 3, background);
    if let Some(levels) = table.swatch(&row.name) {
        painter.rect_filled(Rect::from_min_size(rect.min + vec2(3.0, 3.0), vec2(13.0, 13.0)), 2, theme::color(&levels));
    }
    let mut name = LayoutJob::simple_singleline(row.name.clone(), FontId::proportional(12.0), style.text_color());
    name.wrap = TextWrapping::truncate_at_width(width - 20.0);
    let name = painter.layout_job(name);
    painter.galley(rect.left_center() + vec2(19.0, -name.size().y / 2.0), name, style.text_color());
    response
}

fn describe(response: Response, row: &Row) -> Response {
    response.on_hover_ui(|ui| {
        ui.strong(&row.name);
        if !row.listing.doc.is_empty() {
            ui.label(&row.listing.doc);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pipeline;

    #[test]
    fn the_palette_shows_groups_and_the_chosen_doc_and_leaves_out_hidden_rows() {
        let main =
            r##"(version: 1, tables: {"t": Table(files: ["t.ron"], fields: {"color": Color(default: "#000")})})"##;
        let rows = r#"[
            (name: "base", group: "Metals", hidden: true, doc: "Only to inherit from"),
            (name: "water", group: "Liquids"),
            (name: "iron", like: "base", doc: "Rusts"),
            (name: "oil", group: "Liquids", doc: "Burns"),
            (name: "air"),
        ]"#;
        let pipeline = Pipeline::memory("p.ron", [("p.ron", main), ("t.ron", rows)]).load().unwrap();
        let mut output = egui::Context::default().run_ui(egui::RawInput::default(), |ui| {
            swatches(ui, pipeline.model().tables.first().unwrap(), &mut "iron".to_owned());
        });
        output.textures_delta.clear();
        let mut shown = Vec::new();
        for clipped in &output.shapes {
            if let egui::Shape::Text(text) = &clipped.shape {
                shown.push(text.galley.text());
            }
        }
        assert_eq!(shown, ["air", "Liquids", "water", "oil", "Metals", "iron", "Rusts"]);
    }
}
