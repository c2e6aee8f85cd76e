//! Opening, saving and closing a pipeline, and the dialogs that those need.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Button, Id, Key, Modal, Modifiers, ScrollArea, TextEdit, Ui};

use super::state::{FileCommand, Setting, State};
use super::theme;
use crate::source::builtin_names;
use crate::viewer::protocol::Request;
use crate::workspace::{Recent, Workspace};
use crate::{Loader, Pipeline};

const WIDTH: f32 = 560.0;

/// What comes once the open pipeline has been left.
#[derive(Clone)]
pub enum Destination {
    Close,
    Open(Box<Loader>),
}

enum Dialog {
    /// With the path that has been typed or browsed to.
    Open(String),
    /// With the folder that has been typed, and what to do after saving, if not to go on in the copy.
    SaveCopy(String, Option<Destination>),
    Unsaved(Destination),
}

pub struct Dialogs {
    open: Option<Dialog>,
    /// Why the last thing that was tried in the dialog failed.
    error: Option<String>,
    recent: Recent,
}

impl Dialogs {
    pub fn new(workspace: &Workspace, recent_file: Option<PathBuf>) -> Self {
        let mut recent = Recent::new(recent_file);
        recent.add(workspace);
        Self { open: None, error: None, recent }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn show(&mut self, ui: &Ui, state: &mut State) {
        if state.setting != Setting::Desktop {
            if state.file_command.take() == Some(FileCommand::Save) {
                state
                    .notices
                    .push("this browser keeps your edits as you make them; Download gives them as files".into());
            }
            return;
        }
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            match pipeline_at(file.path(), &state.workspace) {
                Some(loader) => self.leave(Destination::Open(loader), state),
                None => state.requests.push(Request::LoadSnapshot(Some(file.path().into()))),
            }
        }
        match state.file_command.take() {
            Some(FileCommand::Open) => self.open = Some(Dialog::Open(String::new())),
            Some(FileCommand::Save | FileCommand::SaveCopy) => self.save(None, state),
            Some(FileCommand::Close) => self.leave(Destination::Close, state),
            None => {}
        }
        let Some(mut dialog) = self.open.take() else {
            self.error = None;
            return;
        };
        let modal = Modal::new(Id::unique("dialog")).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 60.0));
            let is_done = match &mut dialog {
                Dialog::Open(path) => self.show_open(ui, path, state),
                Dialog::SaveCopy(folder, then) => self.show_save_copy(ui, folder, then, state),
                Dialog::Unsaved(destination) => self.show_unsaved(ui, destination, state),
            };
            if let Some(error) = &self.error {
                ui.colored_label(theme::BAD, error);
            }
            is_done
        });
        if !modal.inner && !modal.should_close() {
            self.open = Some(dialog);
        }
    }

    /// Leaves the pipeline, once the user has said what is to become of any unsaved edits.
    pub fn leave(&mut self, destination: Destination, state: &mut State) {
        if state.workspace.modified().next().is_some() {
            state.notices.push("there are unsaved edits".into());
            self.open = Some(Dialog::Unsaved(destination));
        } else {
            self.go_to(destination, state);
        }
    }

    fn go_to(&mut self, destination: Destination, state: &mut State) {
        match destination {
            Destination::Close => state.is_closed = true,
            Destination::Open(loader) => self.open_pipeline(*loader, false, state),
        }
    }

    fn open_pipeline(&mut self, loader: Loader, keep_state: bool, state: &mut State) {
        state.replace_workspace(Workspace::new(state.workspace.storage().clone(), loader), keep_state);
        self.recent.add(&state.workspace);
        state.requests.push(Request::Open { loader: Box::new(state.workspace.loader().clone()), keep_state });
    }

    fn save(&mut self, then: Option<Destination>, state: &mut State) {
        if state.workspace.is_builtin() {
            let name = state.workspace.main().path.file_stem().unwrap_or_default().to_string_lossy();
            self.open = Some(Dialog::SaveCopy(format!("my_{name}"), then));
            return;
        }
        let names: Vec<_> = state.workspace.modified().map(|document| document.path().file_name()).collect();
        let outcome = state.workspace.save_all();
        state.apply_after(Duration::ZERO);
        if state.report(outcome).is_none() {
            return;
        }
        state.notices.push(if names.is_empty() {
            "nothing to save".into()
        } else {
            format!("wrote {}", names.join(", "))
        });
        if let Some(destination) = then {
            self.go_to(destination, state);
        }
    }

    // Each of these says whether its dialog is done with.

    fn show_unsaved(&mut self, ui: &mut Ui, destination: &Destination, state: &mut State) -> bool {
        // Enter must not reach the editor.
        ui.memory_mut(|memory| memory.stop_text_input());
        ui.label(theme::heading("Save the edits first?").heading());
        for document in state.workspace.modified() {
            ui.monospace(document.path().to_string());
        }
        ui.add_space(6.0);
        let save = if state.workspace.is_builtin() { "Save as a copy… (Enter)" } else { "Save (Enter)" };
        let buttons = ui.horizontal(|ui| [save, "Discard them", "Cancel (Esc)"].map(|name| ui.button(name).clicked()));
        let [saves, discards, cancels] = buttons.inner;
        if saves || enter_pressed(ui) {
            self.save(Some(destination.clone()), state);
            return true;
        }
        if discards {
            self.go_to(destination.clone(), state);
        }
        discards || cancels
    }

    fn show_save_copy(
        &mut self,
        ui: &mut Ui,
        folder: &mut String,
        then: &Option<Destination>,
        state: &mut State,
    ) -> bool {
        ui.label(theme::heading("Save as a copy").heading());
        ui.label("A built-in cannot be changed. Its files go into this new folder, with your edits.");
        ui.weak("Undo and rewind start afresh there. The running world is not a file: F8 saves it as a snapshot.");
        let is_entered = enter_pressed(ui);
        ui.add(TextEdit::singleline(folder).desired_width(f32::INFINITY)).request_focus();
        let [saves, cancels] =
            ui.horizontal(|ui| ["Save (Enter)", "Cancel (Esc)"].map(|name| ui.button(name).clicked())).inner;
        if !saves && !is_entered {
            return cancels;
        }
        match state.workspace.save_copy(&typed_path(folder)) {
            Ok(main) => {
                state.notices.push(format!("wrote {}", main.display()));
                match then.clone() {
                    Some(destination) => self.go_to(destination, state),
                    None => self.open_pipeline(Pipeline::file(main), true, state),
                }
                true
            }
            Err(error) => {
                self.error = Some(error.to_string());
                false
            }
        }
    }

    fn show_open(&mut self, ui: &mut Ui, path: &mut String, state: &mut State) -> bool {
        ui.label(theme::heading("Open a pipeline").heading());
        let mut chosen = None;
        if enter_pressed(ui) {
            let typed = path.trim();
            let is_builtin = builtin_names().iter().any(|name| name == typed);
            let builtin = || is_builtin.then(|| Box::new(Pipeline::builtin(typed)));
            chosen = pipeline_at(&typed_path(typed), &state.workspace).or_else(builtin);
            if chosen.is_none() {
                self.error = Some(format!("`{typed}` is not a .ron file, a folder with a pipeline.ron, or a built-in"));
            }
        }
        let hint = "A file, a folder or a built-in, then Enter";
        ui.add(TextEdit::singleline(path).hint_text(hint).desired_width(f32::INFINITY)).request_focus();
        let height = (ui.ctx().content_rect().height() - 200.0).clamp(80.0, 320.0);
        ui.columns_const(|[builtins, recent, files]| {
            let builtin =
                list(builtins, "Built in", height, builtin_names().into_iter().map(|name| (name.clone(), name)));
            let recent =
                list(recent, "Recent", height, self.recent.paths().iter().map(|path| (short_name(path), path.clone())));
            let file = list(files, "Files", height, folder_entries(path, &state.workspace).into_iter());
            if let Some(name) = builtin {
                chosen = Some(Box::new(Pipeline::builtin(&name)));
            } else if let Some(file) = recent.or(file) {
                if is_ron(&file) {
                    chosen = pipeline_at(&file, &state.workspace);
                    self.error = chosen.is_none().then(|| format!("`{}` is no longer there", file.display()));
                } else {
                    *path = file.join("").to_string_lossy().into();
                }
            }
        });
        let Some(loader) = chosen else { return ui.button("Cancel (Esc)").clicked() };
        self.leave(Destination::Open(loader), state);
        true
    }
}

/// Takes the key away, so that the next dialog does not see it too.
fn enter_pressed(ui: &mut Ui) -> bool {
    ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter))
}

/// A column of buttons. Returns the value of the one that was clicked.
fn list<T>(ui: &mut Ui, title: &str, height: f32, items: impl Iterator<Item = (String, T)>) -> Option<T> {
    ui.strong(title);
    let mut clicked = None;
    ScrollArea::vertical().id_salt(title).min_scrolled_height(height).max_height(height).auto_shrink(false).show(
        ui,
        |ui| {
            for (name, value) in items {
                if ui.add(Button::selectable(false, name).truncate()).clicked() {
                    clicked = Some(value);
                }
            }
        },
    );
    clicked
}

/// A leading `~` is the home folder, as in a shell.
fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim());
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

fn is_ron(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// A file with the folder that it is in, since many are called `pipeline.ron`.
fn short_name(path: &Path) -> String {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    Path::new(folder).join(path.file_name().unwrap_or_default()).to_string_lossy().into()
}

/// The pipeline in a RON file, or in a folder's `pipeline.ron`.
fn pipeline_at(path: &Path, workspace: &Workspace) -> Option<Box<Loader>> {
    let file = if is_ron(path) { path.to_owned() } else { path.join("pipeline.ron") };
    let names = workspace.storage().list(file.parent()?)?;
    names.iter().any(|name| Some(name.as_os_str()) == file.file_name()).then(|| Box::new(Pipeline::file(&file)))
}

/// The folders and RON files in the folder that has been typed so far, each with its label.
fn folder_entries(typed: &str, workspace: &Workspace) -> Vec<(String, PathBuf)> {
    let storage = workspace.storage();
    let typed = &*typed_path(typed);
    let folder = if storage.list(typed).is_some() { typed } else { typed.parent().unwrap_or(typed) };
    let mut folders = storage.subfolders(folder);
    folders.retain(|name| !name.to_string_lossy().starts_with('.'));
    folders.sort();
    let mut files = storage.list(folder).unwrap_or_default();
    files.retain(|name| is_ron(name));
    files.sort();

    let mut entries = Vec::new();
    if let Some(parent) = storage.canonical(folder).as_deref().and_then(Path::parent) {
        entries.push(("../".to_owned(), parent.to_owned()));
    }
    entries.extend(folders.iter().map(|name| (format!("{}/", name.display()), folder.join(name))));
    entries.extend(files.iter().map(|name| (name.display().to_string(), folder.join(name))));
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_tilde_is_the_home_folder() {
        assert_eq!(typed_path(" ~/my farm "), std::env::home_dir().unwrap().join("my farm"));
        assert_eq!(typed_path("~farm"), Path::new("~farm"));
        assert_eq!(typed_path("a/~/b"), Path::new("a/~/b"));
    }
}
