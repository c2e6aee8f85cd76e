//! The window that lists what the mouse and the keys do.

use egui::{Align2, Grid, Key, KeyboardShortcut, Label, Ui, Window};

use super::keys::{SHORTCUTS, with_command};
use super::state::State;
use super::theme;
use crate::viewer::protocol::Status;

const MOUSE: [(&str, &str); 6] = [
    ("Wheel, pinch", "Zoom"),
    ("Middle drag, Alt + drag, two fingers", "Pan"),
    ("Double-click a name", "Put a control back to its default"),
    ("Drag a pass", "Move it, in the list of passes"),
    ("Click an error or a pass", "Open its line"),
    ("Drop a file", "Open a pipeline, or load a snapshot"),
];

pub fn show(ui: &Ui, status: &Status, state: &mut State) {
    let mut is_open = state.shows_help;
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        is_open = false;
    }
    let room = ui.ctx().content_rect().shrink(40.0).size();
    let window = Window::new("Mouse and keys").open(&mut is_open).collapsible(false).scroll([false, true]);
    let window = window.fixed_size(room.min(egui::vec2(480.0, 820.0))).anchor(Align2::CENTER_CENTER, [0.0; 2]);
    window.show(ui.ctx(), |ui| {
        let mut mouse = Vec::new();
        let mut keys = Vec::new();
        let mut painting = Vec::new();
        if let Some(model) = status.run.as_ref().map(|run| run.pipeline.model()) {
            mouse.push(if model.takes_buttons() {
                ("Left, right".to_owned(), "Draw, as the pipeline's `input` passes say")
            } else {
                ("Drag".to_owned(), "Pan")
            });
            if let Some(brush) = &model.ui.brush {
                mouse[0] = ("Left".to_owned(), "Use the tool that is chosen above the picture");
                mouse.push(("Right".to_owned(), brush.right_button.as_deref().unwrap_or("As the pipeline says")));
                for (keys, command) in SHORTCUTS {
                    if command.is_for_brush() && command.is_enabled(status, state) {
                        painting.push((key_label(ui, keys), command.description()));
                    }
                }
                painting.push(("Esc".to_owned(), "Call off a line or a box"));
            }
            keys.extend(model.ui.keys.iter().map(|key| (key.name.clone(), key.doc.as_str())));
        }
        mouse.extend(MOUSE.map(|(gesture, meaning)| (gesture.to_owned(), meaning)));
        let shortcut = |key| ui.ctx().format_shortcut(&with_command(key));
        let own = SHORTCUTS.iter().filter(|(_, command)| !command.is_for_brush() && command.is_offered(state.setting));
        let own = own.map(|(keys, command)| (key_label(ui, keys), command.description())).collect();
        let editor = vec![
            (shortcut(Key::Space), "Complete a word; Tab takes the offer"),
            (shortcut(Key::Enter), "Run the text as it is now"),
            (format!("{}, {}", shortcut(Key::Z), shortcut(Key::Y)), "Undo and redo in this file"),
        ];
        for (title, rows) in [
            ("Mouse", mouse),
            ("Painting", painting),
            ("This pipeline", keys),
            ("Workbench", own),
            ("In the editor", editor),
        ] {
            section(ui, title, &rows);
        }
    });
    state.shows_help = is_open;
}

/// Punctuation is shown as it is printed on its key.
fn key_label(ui: &Ui, keys: &KeyboardShortcut) -> String {
    let key = keys.logical_key;
    ui.ctx().format_shortcut(keys).replace(key.name(), key.symbol_or_name())
}

fn section(ui: &mut Ui, title: &str, rows: &[(String, &str)]) {
    if rows.is_empty() {
        return;
    }
    ui.strong(title);
    Grid::new(title).num_columns(2).min_col_width(180.0).spacing([12.0, 2.0]).show(ui, |ui| {
        for (keys, meaning) in rows {
            ui.label(theme::heading(keys).monospace());
            ui.add(Label::new(*meaning).wrap());
            ui.end_row();
        }
    });
    ui.add_space(6.0);
}
