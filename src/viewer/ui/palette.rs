//! Picking a row of a table: from a drop-down list, or from a palette of colours.

use egui::{Align2, FontId, Rect, Response, ScrollArea, Sense, Ui, vec2};
use indexmap::IndexMap;

use super::theme;
use crate::model::Table;
use crate::model::table::Row;

/// A taller palette scrolls, so that the controls below it stay in reach.
const MOST_HEIGHT: f32 = 330.0;

/// The rows that are not hidden, by group. Rows with no group come first, and groups in the order of their first rows.
fn groups(table: &Table) -> IndexMap<&str, Vec<&Row>> {
    let mut groups = IndexMap::from([("", Vec::new())]);
    for row in table.listed_rows() {
        groups.entry(row.listing.group.as_str()).or_default().push(row);
    }
    groups.retain(|_, rows| !rows.is_empty());
    groups
}

/// The contents of a drop-down list.
pub fn list(ui: &mut Ui, table: &Table, chosen: &mut String) {
    for (group, rows) in groups(table) {
        if !group.is_empty() {
            ui.weak(group);
        }
        for row in rows {
            describe(ui.selectable_value(chosen, row.name.clone(), &row.name), row);
        }
    }
}

/// The chosen row's `doc`, and a button for each row if the table has a colour.
pub fn swatches(ui: &mut Ui, table: &Table, chosen: &mut String) {
    if table.swatch(chosen).is_some() {
        let area = ScrollArea::vertical().max_height(MOST_HEIGHT).auto_shrink([false, true]);
        area.show(ui, |ui| grid(ui, table, chosen));
    }
    // The doc comes last, so that the buttons stay where they are when its length changes.
    let doc = table.id(chosen).map_or("", |id| &table.rows[id].listing.doc);
    if !doc.is_empty() {
        ui.weak(doc);
    }
}

fn grid(ui: &mut Ui, table: &Table, chosen: &mut String) {
    for (group, rows) in groups(table) {
        if !group.is_empty() {
            ui.small(group);
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            for row in rows {
                if describe(swatch(ui, table, row, row.name == *chosen), row).clicked() {
                    chosen.clone_from(&row.name);
                }
            }
        });
    }
}

fn swatch(ui: &mut Ui, table: &Table, row: &Row, is_chosen: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(82.0, 19.0), Sense::click());
    let painter = ui.painter_at(rect);
    let style = ui.style().interact_selectable(&response, is_chosen);
    let background = if is_chosen || response.hovered() { style.bg_fill } else { theme::BACKDROP };
    painter.rect_filled(rect, 3, background);
    if let Some(levels) = table.swatch(&row.name) {
        painter.rect_filled(Rect::from_min_size(rect.min + vec2(3.0, 3.0), vec2(13.0, 13.0)), 2, theme::color(&levels));
    }
    let text_start = rect.left_center() + vec2(21.0, 0.0);
    painter.text(text_start, Align2::LEFT_CENTER, &row.name, FontId::proportional(12.0), style.text_color());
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
