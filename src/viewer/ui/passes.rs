//! The passes of each stage, as a list that can be rearranged or as a graph.

use std::time::Duration;

use egui::{
    Align2, CollapsingHeader, Color32, CursorIcon, DragAndDrop, FontId, Id, Key, Painter, Popup, PopupCloseBehavior,
    Pos2, ProgressBar, Rect, Response, ScrollArea, Sense, StrokeKind, TextEdit, Ui, vec2,
};

use super::state::{EditorCommand, State};
use super::{graph, theme, values};
use crate::model::Step;
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Event;
use crate::viewer::protocol::{Request, RunStatus, Status};
use crate::workspace::Grouping;
use crate::workspace::passes::{self, ListedPass, PassAddress};
use crate::workspace::templates::{self, NewPass, Template};

const FRAMES_PER_SECOND: f64 = 60.0;
const ROW_HEIGHT: f32 = 22.0;
const LOOP_INDENT: f32 = 14.0;
/// The stages that most edits are about come first.
const STAGES: [Stage; 4] = [Stage::Tick, Stage::Frame, Stage::Input, Stage::Init];

#[derive(Default)]
pub struct Passes {
    shows_graph: bool,
    /// What has been chosen in the "Add" menu.
    new_pass: NewPass,
}

impl Passes {
    pub fn show(&mut self, ui: &mut Ui, status: &Status, run: &RunStatus, state: &mut State) {
        let model = run.pipeline.model();
        let view = |stage| StageView { stage, status, run };
        let ticks_per_frame = (model.rate / FRAMES_PER_SECOND).max(1.0);
        let tick_time = ticks_per_frame * view(Stage::Tick).total_time();
        if let Some(budget) = model.ui.budget_ms {
            meter(ui, "Ticks", tick_time, budget);
        }
        meter(ui, "Frame", tick_time + view(Stage::Frame).total_time(), 1e3 / FRAMES_PER_SECOND);
        let main = state.workspace.main().clone();
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.shows_graph, false, "List");
            ui.selectable_value(&mut self.shows_graph, true, "Graph");
            let add = ui.button("Add…");
            let menu = Popup::from_toggle_button_response(&add).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            menu.show(|ui| self.add_menu(ui, run, state));
            state.undo_buttons(ui, &main);
        });
        let drag = if self.shows_graph { "" } else { "Drag to reorder. " };
        ui.weak(format!("{drag}Click to open; the dot switches off."));

        let tree = state.workspace.open(&main).ok().and_then(|document| document.tree());
        for stage in STAGES {
            let listed = tree.as_ref().map(|root| passes::list(root, stage));
            if model.stage(stage).is_empty() && listed.as_ref().is_none_or(Vec::is_empty) {
                continue;
            }
            let starts_open = matches!(stage, Stage::Tick | Stage::Frame);
            CollapsingHeader::new(theme::heading(stage.name())).default_open(starts_open).show_unindented(ui, |ui| {
                match listed {
                    Some(listed) if !self.shows_graph && !listed.is_empty() => view(stage).list(ui, &listed, state),
                    // There is only the graph while the file is not valid RON, and for a `frame` that it leaves out.
                    _ => _ = ScrollArea::horizontal().show(ui, |ui| graph::show(ui, &view(stage), state)),
                }
            });
        }
    }

    fn add_menu(&mut self, ui: &mut Ui, run: &RunStatus, state: &mut State) {
        let new = &mut self.new_pass;
        ui.set_width(290.0);
        ui.add(TextEdit::singleline(&mut new.name).hint_text("A name for the pass")).request_focus();
        for template in Template::ALL {
            ui.radio_value(&mut new.template, template, template.description());
        }
        let resources = new.template.resources(run.pipeline.model());
        if !resources.contains(&new.resource) {
            new.resource = resources.first().cloned().unwrap_or_default();
        }
        if !resources.is_empty() {
            ui.horizontal(|ui| {
                values::name_label(ui, "Resource".into());
                // A second popup would close this one, so the list is shown in place.
                ScrollArea::vertical().max_height(110.0).show(ui, |ui| {
                    ui.vertical(|ui| {
                        for name in resources {
                            ui.selectable_value(&mut new.resource, name.clone(), name);
                        }
                    });
                });
            });
        }
        let add = ui.button(format!("Add it to `{}`", new.template.stage().name()));
        if !add.clicked() && !ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter)) {
            return;
        }
        let outcome = templates::add_pass(&mut state.workspace, &run.pipeline, new);
        let Some(shader) = state.report(outcome) else { return };
        state.last_form_edit = Some(state.workspace.main().clone());
        state.apply_after(Duration::ZERO);
        if let Some(path) = shader {
            state.open_editor(EditorCommand::GoTo { path, line: 1, column: 1 });
        }
        new.name.clear();
        ui.close();
    }
}

fn meter(ui: &mut Ui, what: &str, time: f64, budget: f64) {
    let color = if time > budget { theme::BAD } else { theme::GOOD };
    let bar = ProgressBar::new((time / budget) as f32).corner_radius(3).fill(color.gamma_multiply(0.45));
    ui.add(bar.text(format!("{what}: {time:.2} of {budget:.1} ms on the GPU")));
}

/// What the list and the graph both show of one stage. Passes go by name, and each stands for all that it brings in.
pub struct StageView<'a> {
    pub stage: Stage,
    pub status: &'a Status,
    pub run: &'a RunStatus,
}

impl StageView<'_> {
    fn steps(&self) -> impl Iterator<Item = Step> {
        self.run.pipeline.dag(self.stage).node_weights().map(|node| node.step)
    }

    fn total_time(&self) -> f64 {
        self.steps().filter_map(|step| self.status.times.get(&step)).fold(0.0, |total, time| total + time)
    }

    fn time(&self, name: &str) -> Option<f64> {
        let own = self.steps().filter(|&step| self.run.pipeline.model().is_part_of(step, name));
        own.filter_map(|step| self.status.times.get(&step).copied()).reduce(|total, time| total + time)
    }

    fn is_on(&self, name: &str) -> bool {
        let model = self.run.pipeline.model();
        let is_off = |step: Step| self.run.disabled.iter().any(|pass| pass == model.step_name(step));
        self.stage == Stage::Init || !self.steps().any(|step| model.is_part_of(step, name) && is_off(step))
    }

    pub fn text_color(&self, name: &str) -> Color32 {
        Color32::from_gray(if self.is_on(name) { 235 } else { 110 })
    }

    /// Its rounds or its time, or else its kind.
    pub fn detail(&self, name: &str, kind: &str) -> String {
        match (self.status.loops.get(name), self.time(name)) {
            _ if !self.is_on(name) => "off".into(),
            (Some(report), _) if report.hit_max > 0 => format!("{} rounds; {}× at max", report.rounds, report.hit_max),
            (Some(report), _) => format!("{} rounds", report.rounds),
            (None, Some(time)) if kind != "Loop" => format!("{time:.3} ms"),
            _ => kind.into(),
        }
    }

    /// A line along the bottom of `rect`, for the pass's share of the stage's time.
    pub fn paint_time_bar(&self, painter: &Painter, rect: Rect, name: &str) {
        if let Some(time) = self.time(name).filter(|&time| time > 0.0) {
            let width = rect.width() * (time / self.total_time()) as f32;
            painter.rect_filled(
                Rect::from_min_size(rect.left_bottom() - vec2(0.0, 2.0), vec2(width, 2.0)),
                1,
                theme::ACCENT,
            );
        }
    }

    /// A dot that switches the pass off and on. Those of `init` always run.
    pub fn switch(&self, ui: &Ui, id: Id, center: Pos2, name: &str, state: &mut State) {
        if self.stage == Stage::Init {
            return;
        }
        let is_on = self.is_on(name);
        let response = ui.interact(Rect::from_center_size(center, vec2(18.0, 18.0)), id, Sense::click());
        let radius = if response.hovered() { 5.5 } else { 4.0 };
        ui.painter().circle_filled(center, radius, if is_on { theme::GOOD } else { Color32::from_gray(80) });
        if response.on_hover_text(if is_on { "Switch it off" } else { "Switch it on" }).clicked() {
            state.requests.push(Request::Input(Event::Enable { pass: name.into(), on: !is_on }));
        }
    }

    fn list(&self, ui: &mut Ui, listed: &[ListedPass], state: &mut State) {
        // The rows touch, so that a drop between two of them lands on one.
        ui.spacing_mut().item_spacing.y = 0.0;
        for pass in listed {
            self.row(ui, pass, state);
        }
    }

    fn row(&self, ui: &mut Ui, pass: &ListedPass, state: &mut State) {
        let (_, slot) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT + 2.0));
        let response = ui.interact(slot, Id::unique(&pass.address), Sense::click_and_drag());
        let rect = slot.shrink2(vec2(0.0, 1.0)).with_min_x(slot.left() + LOOP_INDENT * pass.address.loops.len() as f32);
        let fill = if pass.is_loop { theme::LOOP } else { theme::PASS };
        let painter = ui.painter_at(slot);
        painter.rect(rect, 4, fill, ui.style().interact(&response).bg_stroke, StrokeKind::Inside);
        self.paint_time_bar(&painter, rect, &pass.name);
        self.switch(ui, response.id.with("switch"), rect.left_center() + vec2(11.0, 0.0), &pass.name, state);
        let color = self.text_color(&pass.name);
        let detail = self.detail(&pass.name, &pass.kind);
        let detail_end = rect.right_center() - vec2(24.0, 0.0);
        let detail =
            painter.text(detail_end, Align2::RIGHT_CENTER, detail, FontId::monospace(10.0), color.gamma_multiply(0.7));
        let name_start = rect.left_center() + vec2(22.0, 0.0);
        let name_painter = painter.with_clip_rect(rect.with_max_x(detail.left() - 4.0));
        name_painter.text(name_start, Align2::LEFT_CENTER, &pass.name, FontId::proportional(12.5), color);

        let main = state.workspace.main().clone();
        let cross = ui.interact(rect.with_min_x(rect.right() - 20.0), response.id.with("remove"), Sense::click());
        let cross_color = if cross.hovered() { theme::BAD } else { Color32::from_gray(130) };
        painter.text(cross.rect.center(), Align2::CENTER_CENTER, "×", FontId::proportional(14.0), cross_color);
        if cross.on_hover_text("Remove it from the file").clicked() {
            state.edit_ron(&main, Grouping::Alone, |text, root| passes::without_pass(text, root, &pass.address));
        } else if response.clicked()
            && let Ok(document) = state.workspace.open(&main)
        {
            let text = document.text().to_owned();
            state.go_to_offset(&main, &text, pass.span.start);
        }
        response.dnd_set_drag_payload(pass.address.clone());
        if let Some((from, to)) = drop_target(ui, &response, pass) {
            state.edit_ron(&main, Grouping::Alone, |text, root| passes::with_pass_moved(text, root, &from, &to));
        }
        response.on_hover_cursor(CursorIcon::Grab);
    }
}

/// Shows where a pass that is dragged over this row would go. Returns that move when it is dropped.
fn drop_target(ui: &Ui, row: &Response, pass: &ListedPass) -> Option<(PassAddress, PassAddress)> {
    let from = row.dnd_hover_payload::<PassAddress>()?;
    let is_upper_half = ui.ctx().pointer_latest_pos()?.y < row.rect.center().y;
    let (to, y) = match (is_upper_half, pass.is_loop) {
        (true, _) => (pass.address.clone(), row.rect.top()),
        (false, true) => (pass.address.first_inside(), row.rect.bottom()),
        (false, false) => (pass.address.next(), row.rect.bottom()),
    };
    if !from.can_move_to(&to) {
        return None;
    }
    let left = row.rect.left() + LOOP_INDENT * to.loops.len() as f32;
    ui.painter().hline(left..=row.rect.right(), y, (2.0, theme::ACCENT));
    if !ui.input(|input| input.pointer.any_released()) {
        return None;
    }
    DragAndDrop::clear_payload(ui.ctx());
    Some((PassAddress::clone(&from), to))
}
