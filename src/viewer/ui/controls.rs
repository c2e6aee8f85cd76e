//! A control for each uniform.

use egui::{CollapsingHeader, Response, RichText, Ui};
use indexmap::IndexMap;

use super::presets::Presets;
use super::state::State;
use super::{palette, theme, values};
use crate::Value;
use crate::model::{Model, TableId, Uniform, UniformId, ValueType};
use crate::viewer::protocol::RunStatus;

/// Groups after this many controls start closed.
const OPEN_CONTROLS: usize = 14;
/// Stands before the name of a uniform that starts the run again when it changes.
pub const RESET_MARK: &str = "↺";

#[derive(Default)]
pub struct Controls {
    /// Values that the simulation has not confirmed yet.
    unconfirmed: IndexMap<String, Value>,
    /// A uniform that rebuilds or restarts the run, and so is sent only when its drag ends.
    dragged: Option<String>,
    presets: Presets,
}

impl Controls {
    /// `caught_up` says that the run's values include every request.
    pub fn follow(&mut self, run: &RunStatus, caught_up: bool) {
        let model = run.pipeline.model();
        self.unconfirmed.retain(|name, value| {
            (!caught_up || self.dragged.as_ref() == Some(name)) && model.check_value(name, value).is_ok()
        });
    }

    pub fn show(&mut self, ui: &mut Ui, run: &RunStatus, state: &mut State) {
        let model = run.pipeline.model();
        self.presets.show(ui, run, state);
        let mut groups = IndexMap::<&str, Vec<_>>::new();
        for (id, uniform) in model.uniforms.iter_enumerated() {
            groups.entry(&uniform.group).or_default().push(id);
        }
        let mut shown = 0;
        for (group, uniforms) in groups {
            let is_first = shown == 0;
            shown += uniforms.len();
            let has_palette = uniforms.iter().any(|&id| palette_table(model, id).is_some());
            let mut rows = |ui: &mut Ui| {
                for &id in &uniforms {
                    self.row(ui, model, id, &run.values[id], state);
                }
            };
            if group.is_empty() {
                rows(ui);
            } else {
                let starts_open = is_first || has_palette || shown <= OPEN_CONTROLS;
                CollapsingHeader::new(theme::heading(group)).default_open(starts_open).show_unindented(ui, rows);
            }
        }
        if model.uniforms.iter().any(|uniform| uniform.reset) {
            ui.weak(format!("{RESET_MARK} starts the run again. Undo brings it back."));
        }
        if let Some(name) = self.dragged.take_if(|_| !ui.input(|input| input.pointer.any_down()))
            && let Some(value) = self.unconfirmed.get(&name)
        {
            state.set_uniform(&name, value.clone());
        }
    }

    fn row(&mut self, ui: &mut Ui, model: &Model, id: UniformId, current: &Value, state: &mut State) {
        let uniform = &model.uniforms[id];
        let mut is_picked = false;
        let before = self.unconfirmed.get(&uniform.name).unwrap_or(current);
        let mut value = before.clone();
        ui.push_id(&uniform.name, |ui| {
            ui.horizontal(|ui| {
                if name(ui, uniform, *before != uniform.base).double_clicked() {
                    value = uniform.base.clone();
                }
                values::edit(ui, model, &uniform.variable, &mut value);
            });
            if let (Some(table), Value::Text(chosen)) = (palette_table(model, id), &mut value) {
                is_picked = palette::swatches(ui, &model.tables[table], chosen);
            }
        });
        if (value == *before && !is_picked) || model.check_value(&uniform.name, &value).is_err() {
            return;
        }
        if (uniform.structural || uniform.reset) && ui.input(|input| input.pointer.any_down()) {
            self.dragged = Some(uniform.name.clone());
        } else if matches!(uniform.variable.ty, ValueType::Row(_)) {
            state.pick_row(model, id, value.clone());
        } else {
            state.set_uniform(&uniform.name, value.clone());
        }
        self.unconfirmed.insert(uniform.name.clone(), value);
    }
}

/// The table that a uniform picks a row of to paint with. A choice that restarts the run is not for painting, and nor
/// is one in another group than the brush's.
pub fn palette_table(model: &Model, id: UniformId) -> Option<TableId> {
    let uniform = &model.uniforms[id];
    let brush_row = model.ui.brush.as_ref().and_then(|brush| brush.row);
    let is_beside_brush = brush_row.is_none_or(|row| model.uniforms[row].group == uniform.group);
    match uniform.variable.ty {
        ValueType::Row(table) if !uniform.reset && is_beside_brush => Some(table),
        _ => None,
    }
}

fn name(ui: &mut Ui, uniform: &Uniform, is_tuned: bool) -> Response {
    let words = uniform.name.replace('_', " ");
    let text = RichText::new(if uniform.reset { format!("{RESET_MARK} {words}") } else { words });
    values::name_label(ui, if is_tuned { text.strong() } else { text }).on_hover_ui(|ui| {
        ui.monospace(&uniform.name);
        ui.label(&uniform.variable.doc);
        let restarts = if uniform.reset { "Changing it restarts the run. " } else { "" };
        ui.weak(format!("{restarts}Double-click for {}.", uniform.base));
    })
}
