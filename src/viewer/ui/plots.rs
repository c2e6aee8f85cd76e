//! Live plots of readback fields, and of expressions over them.

use egui::{Align, Layout, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot};

use super::theme;
use crate::source::is_word;
use crate::viewer::protocol::{RunStatus, Status};

/// The menu lists no more fields than this; any other can be typed.
const MOST_FIELDS: usize = 200;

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
                egui::ScrollArea::vertical()
                    .show(ui, |ui| added = fields(run).into_iter().filter(|name| ui.button(name).clicked()).last());
            });
            let typed = ui.add(egui::TextEdit::singleline(&mut self.typed).hint_text("or an expression"));
            if typed.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                added = Some(std::mem::take(&mut self.typed));
            }
        });
        shown.extend(added.filter(|text| !text.is_empty() && !shown.contains(text)));
        shown.retain(|text| {
            let points = status.plots.get(text);
            let header = ui.horizontal(|ui| {
                ui.label(theme::heading(text));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let removed = ui.small_button("×").clicked();
                    points
                        .and_then(|it| it.as_ref().ok()?.back())
                        .inspect(|[_, value]| _ = ui.monospace((*value as f32).to_string()));
                    removed
                })
            });
            match points {
                Some(Ok(points)) => {
                    let line = Line::new("", Vec::from(points.clone())).color(theme::ACCENT).width(1.5);
                    Plot::new(text)
                        .height(140.0)
                        .allow_scroll(false)
                        .y_axis_min_width(36.0)
                        .y_grid_spacer(few_marks)
                        .show(ui, |plot| plot.line(line));
                }
                Some(Err(message)) => _ = ui.colored_label(theme::BAD, message),
                None => {}
            }
            !header.inner.inner
        });
    }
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
    let (model, mut names) = (run.pipeline.model(), Vec::new());
    for (resource, shape) in model.resources.iter().zip(&model.env.shapes).filter(|(resource, _)| resource.readback) {
        let root =
            if resource.name.chars().all(is_word) { resource.name.clone() } else { format!("'{}'", resource.name) };
        resource
            .layout
            .each_scalar(&root, 0, shape.count().min(MOST_FIELDS), &mut |name, _, _| names.push(name.to_owned()));
    }
    names.truncate(MOST_FIELDS);
    names
}
