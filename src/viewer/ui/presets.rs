//! Choosing a preset, and saving the current values as one.

use egui::{ComboBox, Key, Popup, PopupCloseBehavior, TextEdit, Ui};

use super::theme;
use crate::viewer::link::{Request, Run};

#[derive(Default)]
pub struct Presets {
    /// What has been typed into "Save as".
    name: String,
}

impl Presets {
    pub fn show(&mut self, ui: &mut Ui, run: &Run, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| {
            ui.label(theme::heading("Preset"));
            ComboBox::from_id_salt("preset")
                .width(130.0)
                .selected_text(run.preset.as_deref().unwrap_or("defaults"))
                .show_ui(ui, |ui| choices(ui, run, requests));
            let button = ui.button("Save as…").on_hover_text("Write the current values into the pipeline's file");
            Popup::from_toggle_button_response(&button)
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| self.save_as(ui, run, requests));
        });
        ui.separator();
    }

    /// Enter saves a new preset. Replacing one takes a click.
    fn save_as(&mut self, ui: &mut Ui, run: &Run, requests: &mut Vec<Request>) {
        ui.add(TextEdit::singleline(&mut self.name).hint_text("A name, then Enter")).request_focus();
        let name = self.name.trim().to_owned();
        let replace = run.pipeline.model().presets.iter().any(|preset| preset.name == name);
        let confirmed = if replace {
            ui.colored_label(theme::BAD, "There is a preset of that name.");
            ui.button("Replace it").clicked()
        } else {
            !name.is_empty() && ui.input(|input| input.key_pressed(Key::Enter))
        };
        if confirmed {
            requests.push(Request::SavePreset { name, replace });
            self.name.clear();
            ui.close();
        }
    }
}

fn choices(ui: &mut Ui, run: &Run, requests: &mut Vec<Request>) {
    if ui.selectable_label(run.preset.is_none(), "defaults").clicked() {
        requests.push(Request::Preset(None));
    }
    for preset in &run.pipeline.model().presets {
        if ui.selectable_label(run.preset.as_ref() == Some(&preset.name), &preset.name).clicked() {
            requests.push(Request::Preset(Some(preset.name.clone())));
        }
    }
}
