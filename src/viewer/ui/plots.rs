//! Live plots of readback fields, and of expressions over them.

use std::collections::VecDeque;

use egui::{Align, Key, Label, Layout, ScrollArea, TextEdit, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot};

use super::theme;
use crate::source::is_word;
use crate::viewer::protocol::{RunStatus, Status};

/// The menu lists no more fields than this; any other can be typed.
const MOST_FIELDS: usize = 200;
/// A longer name would not fit along the upright axis.
const LONGEST_LABEL: usize = 18;

#[derive(Default)]
pub struct Plots {
    /// The pipeline's own, as last seen.
    declared: Vec<String>,
    typed: String,
}

impl Plots {
    /// Keeps `shown` in step with edits to the pipeline's `plots`.
    pub fn follow(&mut self, run: &RunStatus, shown: &mut Vec<String>) {
        let declared: Vec<_> = run.pipeline.model().ui.plots.iter().map(|plot| plot.text.clone()).collect();
        if declared != self.declared {
            shown.retain(|text| !self.declared.contains(text) && !declared.contains(text));
            shown.splice(..0, declared.clone());
            self.declared = declared;
        }
    }

    pub fn show(&mut self, ui: &mut Ui, status: &Status, run: &RunStatus, shown: &mut Vec<String>) {
        let mut added = None;
        ui.horizontal(|ui| {
            ui.menu_button("Add a field", |ui| {
                ScrollArea::vertical().show(ui, |ui| {
                    for name in fields(run) {
                        if ui.button(&name).clicked() {
                            added = Some(name);
                        }
                    }
                });
            });
            let field = TextEdit::singleline(&mut self.typed).hint_text("or an expression");
            let typed = ui.add(field.desired_width(ui.available_width() - 10.0));
            if typed.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                added = Some(std::mem::take(&mut self.typed));
            }
        });
        shown.extend(added.filter(|text| !text.is_empty() && !shown.contains(text)));
        shown.retain(|text| {
            let points = status.plots.get(text);
            let is_removed = header(ui, text, points.and_then(|points| points.as_ref().ok()?.back()));
            match points {
                Some(Ok(points)) => plot(ui, text, points),
                Some(Err(message)) => _ = ui.colored_label(theme::BAD, message),
                None => {}
            }
            !is_removed
        });
    }
}

/// Says whether the plot is to be removed.
fn header(ui: &mut Ui, text: &str, latest: Option<&[f64; 2]>) -> bool {
    let mut is_removed = false;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            is_removed = ui.small_button("×").clicked();
            if let Some(&[_, value]) = latest {
                ui.monospace(number(value));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::heading(text)).truncate());
            });
        });
    });
    is_removed
}

fn plot(ui: &mut Ui, text: &str, points: &VecDeque<[f64; 2]>) {
    let line = Line::new("", extremes(points, ui.available_width() as usize)).color(theme::ACCENT).width(1.5);
    let is_field = text.chars().all(|letter| is_word(letter) || letter == '.');
    let quantity = text.rsplit('.').next().filter(|name| is_field && name.len() <= LONGEST_LABEL).unwrap_or("value");
    Plot::new(text)
        .height(160.0)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_zoom(false)
        .x_axis_label("tick")
        .y_axis_label(quantity.replace('_', " "))
        .y_axis_min_width(36.0)
        .x_grid_spacer(few_marks)
        .y_grid_spacer(few_marks)
        .y_axis_formatter(|mark, _| number(mark.value))
        .show(ui, |plot| plot.line(line));
}

/// In few letters, however large or small it is.
fn number(value: f64) -> String {
    let rounded = value as f32;
    if value.fract() == 0.0 && value.abs() < 1e9 {
        value.to_string()
    } else if (1e-3..1e9).contains(&value.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// The lowest and the highest point in each of about `columns` stretches, so that no spike is lost.
fn extremes(points: &VecDeque<[f64; 2]>, columns: usize) -> Vec<[f64; 2]> {
    let stretch = points.len().div_ceil(columns.max(1)).max(1);
    let mut kept = Vec::new();
    for start in (0..points.len()).step_by(stretch) {
        let mut low = points[start];
        let mut high = low;
        for &point in points.range(start..points.len().min(start + stretch)) {
            if point[1] < low[1] {
                low = point;
            } else if point[1] >= high[1] {
                high = point;
            }
        }
        kept.extend(if low[0] <= high[0] { [low, high] } else { [high, low] });
    }
    kept.dedup();
    kept
}

/// Two to five round numbers. egui's own steps of ten can leave a plot this low with no label.
fn few_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let most = (high - low) / 2.0;
    let steps = [5.0, 2.0, 1.0].map(|digit| digit * 10_f64.powf(most.log10().floor()));
    let Some(step_size) = steps.into_iter().find(|step| step.is_normal() && *step <= most) else { return Vec::new() };
    let values = (0..6).map(|index| ((low / step_size).ceil() + f64::from(index)) * step_size);
    values.filter(|value| *value <= high).map(|value| GridMark { value, step_size }).collect()
}

fn fields(run: &RunStatus) -> Vec<String> {
    let model = run.pipeline.model();
    let mut names = Vec::new();
    for (resource, shape) in model.resources.iter().zip(&model.env.shapes).filter(|(resource, _)| resource.readback) {
        let name = &resource.name;
        let root = if name.chars().all(is_word) { name.clone() } else { format!("'{name}'") };
        let count = shape.count().min(MOST_FIELDS);
        resource.layout.each_scalar(&root, 0, count, &mut |name, _, _| names.push(name.to_owned()));
    }
    names.truncate(MOST_FIELDS);
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_spike_of_one_tick() {
        let mut points: VecDeque<_> = (0..10_000).map(|tick| [f64::from(tick), 1.0]).collect();
        points[4321][1] = 9.0;
        points[7777][1] = -9.0;
        let kept = extremes(&points, 100);
        assert!(kept.len() <= 200 && kept.is_sorted_by_key(|point| point[0]));
        assert!(kept.contains(&[4321.0, 9.0]) && kept.contains(&[7777.0, -9.0]));
    }
}
