//! Choosing a preset, and saving the current values as one.

use egui::{ComboBox, Key, Popup, PopupCloseBehavior, TextEdit, Ui};
use indexmap::IndexMap;

use super::controls::RESET_MARK;
use super::state::State;
use super::theme;
use crate::syntax::edit::{has_preset, with_preset};
use crate::viewer::protocol::{Request, RunStatus};
use crate::workspace::Grouping;

#[derive(Default)]
pub struct Presets {
    /// What has been typed into "Save as".
    name: String,
}

impl Presets {
    pub fn show(&mut self, ui: &mut Ui, run: &RunStatus, state: &mut State) {
        ui.horizontal(|ui| {
            ui.label(theme::heading("Preset"));
            ComboBox::from_id_salt("preset")
                .width(130.0)
                .selected_text(run.preset.as_deref().unwrap_or("defaults"))
                .show_ui(ui, |ui| choices(ui, run, state));
            let button = ui.button("Save as…").on_hover_text("Write the current values into the pipeline's file");
            Popup::from_toggle_button_response(&button)
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| self.save_as(ui, run, state));
        });
        ui.separator();
    }

    /// Enter saves a new preset. Replacing one takes a click.
    fn save_as(&mut self, ui: &mut Ui, run: &RunStatus, state: &mut State) {
        ui.add(TextEdit::singleline(&mut self.name).hint_text("A name, then Enter")).request_focus();
        let name = self.name.trim().to_owned();
        let main = state.workspace.main().clone();
        let tree = state.workspace.open(&main).ok().and_then(|document| document.tree());
        let confirmed = if tree.is_some_and(|root| has_preset(&root, &name)) {
            ui.colored_label(theme::BAD, "There is a preset of that name.");
            ui.button("Replace it").clicked()
        } else {
            !name.is_empty() && ui.input(|input| input.key_pressed(Key::Enter))
        };
        if confirmed {
            save(name, run, state);
            self.name.clear();
            ui.close();
        }
    }
}

/// Writes the values that differ from the defaults into the main file. That is saved too, unless it has other edits.
fn save(name: String, run: &RunStatus, state: &mut State) {
    let mut values = IndexMap::new();
    for (uniform, value) in run.pipeline.model().uniforms.iter().zip(&run.values) {
        if uniform.default != *value {
            values.insert(uniform.name.clone(), value.clone());
        }
    }
    let main = state.workspace.main().clone();
    state.workspace.refresh();
    let has_other_edits = state.workspace.modified().any(|document| *document.path() == main);
    if !state.edit_ron(&main, Grouping::Alone, |text, root| with_preset(text, root, &name, &values)) {
        return;
    }
    let is_saved = !has_other_edits && !state.workspace.is_builtin() && {
        let outcome = state.workspace.save(&main);
        state.report(outcome).is_some()
    };
    let verb = if is_saved { "saved" } else { "the unsaved edits now have" };
    state.notices.push(format!("{verb} the preset \"{name}\""));
    state.requests.push(Request::PresetAfterReload(name));
}

fn choices(ui: &mut Ui, run: &RunStatus, state: &mut State) {
    let model = run.pipeline.model();
    for preset in std::iter::once(None).chain(model.presets.iter().map(Some)) {
        let name = preset.map(|preset| preset.name.clone());
        let values = preset.map_or(&[][..], |preset| &preset.values);
        let restarts = model.uniforms.iter_enumerated().any(|(id, uniform)| {
            let given = values.iter().find(|(other, _)| *other == id).map(|(_, value)| value);
            uniform.reset && *given.unwrap_or(&uniform.default) != run.values[id]
        });
        let words = name.as_deref().unwrap_or("defaults");
        let label = if restarts { format!("{RESET_MARK} {words}") } else { words.into() };
        if ui.selectable_label(run.preset == name, label).clicked() {
            state.requests.push(Request::Preset(name));
        }
    }
}
