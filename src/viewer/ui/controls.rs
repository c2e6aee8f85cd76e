//! A control for each uniform.

use egui::{CollapsingHeader, ComboBox, DragValue, Label, Response, RichText, Sense, Slider, Ui, vec2};
use indexmap::IndexMap;

use super::presets::Presets;
use super::{palette, theme};
use crate::model::{Model, Uniform, ValueType};
use crate::syntax::script::Event;
use crate::syntax::value::Value;
use crate::viewer::link::{Request, Run};

/// Groups after these start closed, in a pipeline with many uniforms.
const OPEN_CONTROLS: usize = 14;
const NAME_WIDTH: f32 = 104.0;

#[derive(Default)]
pub struct Controls {
    /// Values that the simulation has not confirmed yet.
    edits: IndexMap<String, Value>,
    /// One that rebuilds or restarts the run, and so is sent only when the drag ends.
    dragged: Option<String>,
    presets: Presets,
}

impl Controls {
    /// `caught_up` says that the run's values include every request.
    pub fn follow(&mut self, run: &Run, caught_up: bool) {
        let model = run.pipeline.model();
        self.edits.retain(|name, value| {
            (!caught_up || self.dragged.as_ref() == Some(name)) && model.check_value(name, value).is_ok()
        });
    }

    pub fn show(&mut self, ui: &mut Ui, run: &Run, requests: &mut Vec<Request>) {
        let model = run.pipeline.model();
        self.presets.show(ui, run, requests);
        let mut groups = IndexMap::<&str, Vec<_>>::new();
        model.uniforms.iter().zip(&run.values).for_each(|entry| groups.entry(&entry.0.group).or_default().push(entry));
        let mut shown = 0;
        for (group, uniforms) in groups {
            shown += uniforms.len();
            let mut rows = |ui: &mut Ui| {
                uniforms.iter().for_each(|(uniform, value)| self.row(ui, model, uniform, value, requests))
            };
            match group {
                "" => rows(ui),
                _ => {
                    _ = CollapsingHeader::new(theme::heading(group))
                        .default_open(
                            shown <= OPEN_CONTROLS
                                || shown == uniforms.len()
                                || uniforms.iter().any(|(it, _)| has_palette(it)),
                        )
                        .show_unindented(ui, rows)
                }
            }
        }
        if let Some(name) = self.dragged.take_if(|_| !ui.input(|input| input.pointer.any_down())) {
            requests.extend(self.edits.get(&name).map(|value| set(&name, value)));
        }
    }

    fn row(&mut self, ui: &mut Ui, model: &Model, uniform: &Uniform, current: &Value, requests: &mut Vec<Request>) {
        let before = self.edits.get(&uniform.name).unwrap_or(current);
        let mut value = before.clone();
        ui.push_id(&uniform.name, |ui| {
            ui.horizontal(|ui| {
                if name(ui, uniform, *before != uniform.base).double_clicked() {
                    value = uniform.base.clone();
                }
                editor(ui, model, uniform, &mut value);
            });
            if let (&ValueType::Row(table), Value::Text(chosen), true) =
                (&uniform.variable.ty, &mut value, has_palette(uniform))
            {
                palette::swatches(ui, &model.tables[table], chosen);
            }
        });
        if value != *before && model.check_value(&uniform.name, &value).is_ok() {
            match (uniform.structural || uniform.reset) && ui.input(|input| input.pointer.any_down()) {
                true => self.dragged = Some(uniform.name.clone()),
                false => requests.push(set(&uniform.name, &value)),
            }
            self.edits.insert(uniform.name.clone(), value);
        }
    }
}

/// A palette is for painting with, not for choices that restart the run.
fn has_palette(uniform: &Uniform) -> bool {
    matches!(uniform.variable.ty, ValueType::Row(_)) && !uniform.reset
}

fn set(name: &str, value: &Value) -> Request {
    Request::Input(Event::Set([(name.into(), value.clone())].into()))
}

fn name(ui: &mut Ui, uniform: &Uniform, tuned: bool) -> Response {
    let text = RichText::new(uniform.name.replace('_', " "));
    let label = Label::new(if tuned { text.strong() } else { text })
        .truncate()
        .show_tooltip_when_elided(false)
        .sense(Sense::click());
    let cell =
        ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 18.0), egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(NAME_WIDTH);
            ui.add(label)
        });
    cell.inner.on_hover_ui(|ui| {
        ui.monospace(&uniform.name);
        ui.label(&uniform.variable.doc);
        ui.weak(format!(
            "{}Double-click for {}.",
            if uniform.reset { "Changing it restarts the run. " } else { "" },
            uniform.base
        ));
    })
}

fn editor(ui: &mut Ui, model: &Model, uniform: &Uniform, value: &mut Value) {
    let variable = &uniform.variable;
    match (&variable.ty, &mut *value) {
        (_, Value::Bool(on)) => _ = ui.checkbox(on, ""),
        (ValueType::Choice(options), Value::Text(chosen)) if options.concat().len() <= 14 && options.len() <= 3 => {
            options.iter().for_each(|option| _ = ui.selectable_value(chosen, option.clone(), option));
        }
        (_, Value::Text(chosen)) => {
            let list = ComboBox::from_id_salt("options").width(ui.available_width() - 10.0).selected_text(&*chosen);
            list.show_ui(ui, |ui| match variable.ty {
                ValueType::Row(table) => palette::list(ui, &model.tables[table], chosen),
                _ => {
                    for option in variable.options(&model.tables) {
                        ui.selectable_value(chosen, option.clone(), option);
                    }
                }
            });
        }
        (ValueType::Tags(options), Value::List(tags)) => {
            ui.horizontal_wrapped(|ui| {
                for option in options {
                    let tag = Value::from(&**option);
                    match (tags.contains(&tag), ui.selectable_label(tags.contains(&tag), option).clicked()) {
                        (true, true) => tags.retain(|held| *held != tag),
                        (false, true) => tags.push(tag),
                        _ => {}
                    }
                }
            });
        }
        (ValueType::Color, color) => {
            let levels = color.numbers().unwrap_or_default();
            let mut bytes = [0, 1, 2, 3].map(|lane| (levels.get(lane).unwrap_or(&1.0) * 255.0).round() as u8);
            if ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed() {
                *color = bytes.map(|byte| f64::from(byte) / 255.0).into();
            }
        }
        (ty, Value::Number(number)) => scalar(ui, number, ty, variable.range),
        (_, Value::List(lanes)) => {
            ui.horizontal_wrapped(|ui| {
                let [low, high] = variable.range.unwrap_or([f32::MIN.into(), f32::MAX.into()]);
                ui.spacing_mut().interact_size.x = 32.0;
                for lane in lanes {
                    let Value::Number(number) = lane else { continue };
                    ui.add(DragValue::new(number).speed(0.01).range(low..=high).clamp_existing_to_range(false));
                }
            });
        }
    }
}

fn scalar(ui: &mut Ui, number: &mut f64, ty: &ValueType, range: Option<[f64; 2]>) {
    let (whole, mut edited) = (!matches!(ty, ValueType::F32 | ValueType::F64), *number);
    let response = match range {
        Some([low, high]) => {
            ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(40.0);
            let slider = Slider::new(&mut edited, low..=high)
                .logarithmic(low >= 0.0 && high > 200.0 * low.max(f64::from(whole)) && (whole || low > 0.0));
            let slider = slider.clamping(egui::SliderClamping::Edits).update_while_editing(false);
            ui.add(if whole { slider.integer() } else { slider })
        }
        None => {
            let drag = DragValue::new(&mut edited)
                .speed(if whole { 0.2 } else { number.abs().max(0.1) / 200.0 })
                .update_while_editing(false);
            ui.add(if whole { drag.fixed_decimals(0) } else { drag })
        }
    };
    if response.changed() {
        *number = if whole { edited.round() } else { edited };
    }
}
