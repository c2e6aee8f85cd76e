//! What lies over the picture: the overlay, notices, the standing problem, and the questions that edits raise.

use std::time::Duration;

use egui::{Align2, Area, Color32, CursorIcon, Id, Key, Label, Order, Rect, RichText, ScrollArea, Sense, Ui, vec2};

use super::state::{Setting, State, Tool};
use super::theme;
use crate::Diagnostic;
use crate::source::{FilePath, Sources};
use crate::viewer::protocol::{Problem, Request, Status};
use crate::workspace::Version;

const NOTICE_TIME: Duration = Duration::from_secs(3);
const MARGIN: f32 = 10.0;

/// `area` is the picture's.
pub fn show(ui: &Ui, area: Rect, status: &Status, state: &mut State) {
    let mut below_overlay = area;
    if !status.overlay.is_empty() {
        let overlay = corner("overlay", Align2::LEFT_TOP, area).interactable(false).show(ui.ctx(), |ui| {
            lines(ui, area, status.overlay.iter().map(|text| RichText::new(text).color(Color32::WHITE)));
        });
        below_overlay.min.y = overlay.response.rect.bottom();
    }
    if state.setting != Setting::Embedded {
        notices(ui, below_overlay, status, state);
    }
    if status.problem.is_none() && !status.prints.is_empty() {
        prints(ui, area, status, state);
    }
    // The editor lists the mistakes in the files itself.
    let is_in_editor = |problem: &Problem| state.tool == Some(Tool::Editor) && !problem.diagnostics.is_empty();
    match &status.problem {
        Some(problem) if is_in_editor(problem) => {}
        Some(problem) => show_problem(ui, area, problem, status, state),
        None if status.run.is_none() => {
            corner("starting", Align2::CENTER_CENTER, area)
                .show(ui.ctx(), |ui| ui.add(Label::new("Compiling…").extend()));
        }
        None => {}
    }
    let in_conflict = state.workspace.documents().find(|document| document.conflict().is_some());
    if let Some(path) = in_conflict.map(|document| document.path().clone()) {
        question(ui, area, |ui| ask_which_version(ui, &path, state));
    } else if !status.pending_losses.is_empty() {
        question(ui, area, |ui| ask_before_losses(ui, &status.pending_losses, state));
    }
}

fn corner(name: &str, pivot: Align2, area: Rect) -> Area {
    let position = pivot.pos_in_rect(&area.shrink(MARGIN));
    Area::new(Id::unique(name)).pivot(pivot).fixed_pos(position).constrain_to(area).fade_in(false)
}

/// Lines of text on glass, wrapped to fit in `area`.
fn lines(ui: &mut Ui, area: Rect, texts: impl Iterator<Item = RichText>) {
    theme::glass().show(ui, |ui| {
        ui.set_max_width((area.width() - 4.0 * MARGIN).max(50.0));
        for text in texts {
            ui.add(Label::new(text).wrap());
        }
    });
}

fn notices(ui: &Ui, area: Rect, status: &Status, state: &State) {
    let mut fresh = Vec::new();
    for (since, text) in &status.notices {
        // Longer messages get longer to be read.
        let time = NOTICE_TIME * text.lines().count().min(3) as u32;
        let is_in_editor = state.tool == Some(Tool::Editor) && text.starts_with("warning");
        if since.elapsed() < time && !is_in_editor {
            fresh.push(RichText::new(text).monospace());
        }
    }
    if !fresh.is_empty() {
        ui.request_repaint_after(NOTICE_TIME / 6);
        let notices = corner("notices", Align2::LEFT_TOP, area).interactable(false);
        notices.show(ui.ctx(), |ui| lines(ui, area, fresh.into_iter()));
    }
}

/// The last values that shaders have printed. A click on one opens its line.
fn prints(ui: &Ui, area: Rect, status: &Status, state: &mut State) {
    corner("prints", Align2::LEFT_BOTTOM, area).show(ui.ctx(), |ui| {
        theme::glass().show(ui, |ui| {
            ui.set_max_width((area.width() - 4.0 * MARGIN).max(50.0));
            for print in &status.prints {
                let [x, y, z] = print.thread;
                let text = format!("tick {} ({x}, {y}, {z}): {} = {}", print.tick, print.expression, print.value);
                let label = ui.add(Label::new(RichText::new(text).monospace()).wrap().sense(Sense::click()));
                let place = format!("{}:{}, in pass \"{}\"", print.file, print.line, print.pass);
                if label.on_hover_text(place).on_hover_cursor(CursorIcon::PointingHand).clicked() {
                    state.go_to_line(&status.sources, &print.file, print.line, 1);
                }
            }
        });
    });
}

fn show_problem(ui: &Ui, area: Rect, problem: &Problem, status: &Status, state: &mut State) {
    let advice = if problem.paused_the_run && !problem.diagnostics.is_empty() {
        "The run is paused. Click a line to open it; once it is mended, press Space to go on."
    } else if problem.paused_the_run {
        "The run is paused. Save a fix, reset, rewind, or press Space to go on."
    } else if status.run.is_some() {
        "The last good pipeline is still loaded. Click an error to open its line."
    } else {
        "Waiting for the files to be mended. Click an error to open its line."
    };
    corner("problem", Align2::LEFT_BOTTOM, area).show(ui.ctx(), |ui| {
        theme::glass().fill(Color32::from_black_alpha(235)).stroke((1.0, theme::BAD)).show(ui, |ui| {
            let size = (area.size() * vec2(1.0, 0.6) - vec2(4.0 * MARGIN, 0.0)).max(vec2(50.0, 50.0));
            ui.set_max_size(size);
            ui.weak(advice);
            ScrollArea::both().max_height(size.y).min_scrolled_height(size.y).show(ui, |ui| {
                if problem.diagnostics.is_empty() {
                    for line in problem.text.lines() {
                        ui.add(Label::new(colored(line)).wrap().selectable(true));
                    }
                }
                diagnostics(ui, &problem.diagnostics, &status.sources, state);
            });
        });
    });
}

fn colored(line: &str) -> RichText {
    let color = match line.trim_start().split([':', ' ']).next() {
        Some("error") => theme::BAD,
        Some("warning" | "-->") => theme::ACCENT,
        Some("help") => theme::GOOD,
        _ => Color32::from_gray(215),
    };
    RichText::new(line).monospace().color(color)
}

/// Diagnostics as the terminal shows them. A click on one opens the place that it names.
pub fn diagnostics(ui: &mut Ui, diagnostics: &[Diagnostic], sources: &Sources, state: &mut State) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for diagnostic in diagnostics {
        let mut place = diagnostic.spans.first();
        for line in diagnostic.to_string().lines() {
            // An arrow begins the excerpt of another file.
            if let Some(named) = line.trim_start().strip_prefix("--> ") {
                place = diagnostic.spans.iter().find(|span| named.starts_with(&span.file)).or(place);
            }
            let is_prose = line.starts_with(char::is_alphabetic);
            let label = Label::new(colored(line)).sense(Sense::click());
            let response = ui.add(if is_prose { label.wrap() } else { label.extend() });
            if let Some(place) = place
                && response.on_hover_cursor(CursorIcon::PointingHand).clicked()
            {
                state.go_to_line(sources, &place.file, place.line, place.column);
            }
        }
        ui.add_space(8.0);
    }
}

/// It is not modal, since it may come up in the middle of typing, and typing on may be the answer.
fn question(ui: &Ui, area: Rect, contents: impl FnOnce(&mut Ui)) {
    let question = corner("question", Align2::CENTER_CENTER, area).constrain_to(ui.ctx().content_rect());
    question.order(Order::Foreground).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).stroke((1.0, theme::ACCENT)).inner_margin(12).show(ui, |ui| {
            ui.set_max_width((area.width() - 6.0 * MARGIN).clamp(240.0, 460.0));
            contents(ui);
        });
    });
}

fn ask_before_losses(ui: &mut Ui, losses: &[String], state: &mut State) {
    ui.label(theme::heading("This edit would lose some state").heading());
    for loss in losses {
        ui.monospace(loss);
    }
    ui.add_space(6.0);
    let is_typing = ui.text_edit_focused();
    ui.horizontal_wrapped(|ui| {
        for (name, key, apply) in [("Apply it", Key::Enter, true), ("Keep the old pipeline", Key::Escape, false)] {
            let label = if is_typing { name.to_owned() } else { format!("{name} ({})", key.name()) };
            if ui.button(label).clicked() || (!is_typing && ui.input(|input| input.key_pressed(key))) {
                state.requests.push(Request::Reload { apply });
            }
        }
    });
}

fn ask_which_version(ui: &mut Ui, path: &FilePath, state: &mut State) {
    ui.label(theme::heading("Changed here and outside").heading());
    ui.label(format!("Another program has saved {path}, which has unsaved edits here."));
    ui.label("Whichever version you go on with, the other is kept in a file beside it.");
    ui.horizontal_wrapped(|ui| {
        for (name, keep) in [("Go on with mine", Version::Mine), ("Take theirs", Version::Theirs)] {
            if ui.button(name).clicked() {
                let outcome = state.workspace.resolve_conflict(path, keep);
                if let Some(backup) = state.report(outcome) {
                    state.notices.push(format!("the other version is in {}", backup.display()));
                }
                state.apply_after(Duration::ZERO);
            }
        }
    });
}
