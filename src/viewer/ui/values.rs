//! A widget for each type of value, for uniforms and for the fields of tables.

use egui::{Align, ComboBox, DragValue, Label, Layout, Response, RichText, Sense, Slider, SliderClamping, Ui, vec2};

use super::palette;
use crate::Value;
use crate::model::{Model, ValueType, Variable};

const NAME_WIDTH: f32 = 104.0;
/// The room that a slider leaves for its number.
const NUMBER_WIDTH: f32 = 72.0;
/// Options are shown side by side if there are no more of them, and of their letters, than this.
const MOST_INLINE_OPTIONS: usize = 3;
const MOST_INLINE_LETTERS: usize = 14;
/// A slider is logarithmic if its range spans more than this factor.
const WIDEST_LINEAR_RANGE: f64 = 200.0;

/// A name in a column of its own, which can be clicked.
pub fn name_label(ui: &mut Ui, text: RichText) -> Response {
    let label = Label::new(text).truncate().show_tooltip_when_elided(false).sense(Sense::click());
    let cell = ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 18.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(NAME_WIDTH);
        ui.add(label)
    });
    cell.inner
}

/// A drop-down list that takes the rest of the row, and never more.
pub fn drop_down(ui: &Ui, id: &str, selected: &str) -> ComboBox<'static> {
    ComboBox::from_id_salt(id).width(ui.available_width() - 10.0).height(400.0).truncate().selected_text(selected)
}

pub fn edit(ui: &mut Ui, model: &Model, variable: &Variable, value: &mut Value) {
    match (&variable.ty, &mut *value) {
        (_, Value::Bool(on)) => _ = ui.checkbox(on, ""),
        (ValueType::Color, color) => edit_color(ui, color),
        (&ValueType::Row(table), Value::Text(chosen)) => {
            palette::drop_down(ui, &model.tables[table], &[], &[], chosen);
        }
        (_, Value::Text(chosen)) => edit_choice(ui, &variable.options(&model.tables), chosen),
        (ValueType::Tags(options), Value::List(tags)) => edit_tags(ui, options, tags),
        (ty, Value::Number(number)) => {
            edit_number(ui, number, !matches!(ty, ValueType::F32 | ValueType::F64), variable.range)
        }
        (_, Value::List(lanes)) => edit_vector(ui, lanes, variable.range),
    }
}

fn edit_choice(ui: &mut Ui, options: &[&String], chosen: &mut String) {
    let letters: usize = options.iter().map(|option| option.len()).sum();
    let list = drop_down(ui, "options", chosen);
    let mut buttons = |ui: &mut Ui| {
        for &option in options {
            ui.selectable_value(chosen, option.clone(), option);
        }
    };
    if options.len() <= MOST_INLINE_OPTIONS && letters <= MOST_INLINE_LETTERS {
        buttons(ui);
    } else {
        list.show_ui(ui, buttons);
    }
}

fn edit_tags(ui: &mut Ui, options: &[String], tags: &mut Vec<Value>) {
    ui.horizontal_wrapped(|ui| {
        for option in options {
            let tag = Value::from(option.as_str());
            let is_held = tags.contains(&tag);
            if !ui.selectable_label(is_held, option).clicked() {
                continue;
            }
            if is_held {
                tags.retain(|held| *held != tag);
            } else {
                tags.push(tag);
            }
        }
    });
}

/// A checked colour's sRGB and alpha, from 0 to 255.
pub fn color_bytes(color: &Value) -> [u8; 4] {
    let levels = color.numbers().unwrap_or_default();
    [0, 1, 2, 3].map(|lane| (levels.get(lane).unwrap_or(&1.0) * 255.0).round() as u8)
}

fn edit_color(ui: &mut Ui, color: &mut Value) {
    let mut bytes = color_bytes(color);
    if ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed() {
        *color = bytes.map(|byte| f64::from(byte) / 255.0).into();
    }
}

fn edit_vector(ui: &mut Ui, lanes: &mut [Value], range: Option<[f64; 2]>) {
    let [low, high] = range.unwrap_or([f32::MIN.into(), f32::MAX.into()]);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().interact_size.x = 32.0;
        for lane in lanes {
            if let Value::Number(number) = lane {
                ui.add(DragValue::new(number).speed(0.01).range(low..=high).clamp_existing_to_range(false));
            }
        }
    });
}

fn edit_number(ui: &mut Ui, number: &mut f64, is_whole: bool, range: Option<[f64; 2]>) {
    let mut edited = *number;
    let response = match range {
        Some([low, high]) => {
            ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH).max(40.0);
            // After zero, the smallest whole number is one.
            let smallest = if is_whole && low == 0.0 { 1.0 } else { low };
            let slider = Slider::new(&mut edited, low..=high)
                .logarithmic(smallest > 0.0 && high > WIDEST_LINEAR_RANGE * smallest)
                .clamping(SliderClamping::Edits)
                .update_while_editing(false);
            ui.add(if is_whole { slider.integer() } else { slider })
        }
        None => {
            let speed = if is_whole { 0.2 } else { number.abs().max(0.1) / 200.0 };
            let drag = DragValue::new(&mut edited).speed(speed).update_while_editing(false);
            ui.add(if is_whole { drag.fixed_decimals(0) } else { drag })
        }
    };
    if response.changed() {
        *number = if is_whole { edited.round() } else { edited };
    }
}
