//! Picking one of the pipeline's files by part of its name, or making a new one.

use std::collections::BTreeSet;

use egui::{Button, Key, Modifiers, RichText, ScrollArea, TextEdit, Ui};

use crate::source::{FilePath, Sources};
use crate::viewer::ui::state::State;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct FilePicker {
    filter: String,
    selected: usize,
}

pub enum Outcome {
    Undecided,
    Cancelled,
    Picked(FilePath),
}

/// A file's path from the main file's folder, if it is under that.
pub fn label(path: &FilePath, workspace: &Workspace) -> String {
    match path.path.strip_prefix(workspace.main().parent().path) {
        Ok(relative) if !path.is_library() => relative.to_string_lossy().replace('\\', "/"),
        _ => path.to_string(),
    }
}

impl FilePicker {
    pub fn show(&mut self, ui: &mut Ui, sources: &Sources, state: &mut State) -> Outcome {
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape];
        let [up, down, enter, escape] = keys.map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let hint = "Part of a name, or a new file such as rain.wgsl";
        let field = ui.add(TextEdit::singleline(&mut self.filter).hint_text(hint).desired_width(f32::INFINITY));
        field.request_focus();
        let entries = self.entries(sources, &state.workspace);
        let moved = (self.selected + usize::from(down)).saturating_sub(usize::from(up));
        self.selected = if field.changed() { 0 } else { moved.min(entries.len().saturating_sub(1)) };

        let mut is_picked = enter;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, (name, _)) in entries.iter().enumerate() {
                let button =
                    ui.add(Button::selectable(index == self.selected, RichText::new(name).monospace()).truncate());
                if index == self.selected && (up || down) {
                    button.scroll_to_me(None);
                }
                if button.clicked() {
                    self.selected = index;
                    is_picked = true;
                }
            }
        });
        match entries.into_iter().nth(self.selected) {
            Some((_, path)) if is_picked => open_or_create(path, state),
            _ if escape => Outcome::Cancelled,
            _ => Outcome::Undecided,
        }
    }

    /// The files that fit the filter, each with its label. If none has just the name that is typed, that comes last.
    fn entries(&self, sources: &Sources, workspace: &Workspace) -> Vec<(String, FilePath)> {
        let mut paths: BTreeSet<_> = sources.texts().iter().map(|file| &file.path).collect();
        paths.extend(workspace.documents().map(|document| document.path()));
        let typed = self.filter.trim();
        let mut entries = Vec::new();
        for path in paths {
            let name = label(path, workspace);
            if name.to_lowercase().contains(&typed.to_lowercase()) {
                let mark = if workspace.modified().any(|document| document.path() == path) { "*" } else { "" };
                entries.push((name + mark, path.clone()));
            }
        }
        entries.sort_by_key(|(_, path)| (path.file_name() != typed, path != workspace.main(), path.is_library()));
        let named = workspace.beside_main(typed);
        if (typed.ends_with(".ron") || typed.ends_with(".wgsl")) && entries.iter().all(|(_, path)| *path != named) {
            let verb = if workspace.exists(&named) { "Open" } else { "Make" };
            entries.push((format!("{verb} {named}"), named));
        }
        entries
    }
}

fn open_or_create(path: FilePath, state: &mut State) -> Outcome {
    if !state.workspace.exists(&path) {
        let outcome = state.workspace.create(&path, "");
        if state.report(outcome).is_none() {
            return Outcome::Undecided;
        }
    }
    Outcome::Picked(path)
}
