//! What lies over the picture: the overlay, notices, the standing problem, and the question before state is lost.

use std::time::Duration;

use egui::{Align2, Area, Color32, Id, Label, Rect, RichText, ScrollArea, Ui, vec2};

use super::theme;
use crate::viewer::link::{Request, Status};

const NOTICE_TIME: Duration = Duration::from_secs(3);
const MARGIN: f32 = 10.0;

pub fn show(ui: &Ui, area: Rect, status: &Status, requests: &mut Vec<Request>) {
    let corner = |name: &str, pivot: Align2, area: Rect| {
        Area::new(Id::unique(name))
            .pivot(pivot)
            .fixed_pos(pivot.pos_in_rect(&area.shrink(MARGIN)))
            .constrain_to(area)
            .fade_in(false)
    };
    let line = |ui: &mut Ui, text: RichText| _ = ui.add(Label::new(text).extend());
    // A message about a file may need the width of the panel on the right too.
    let wide = area.with_max_x(ui.ctx().content_rect().right());
    let mut below_overlay = wide;
    if !status.overlay.is_empty() {
        let overlay = corner("overlay", Align2::LEFT_TOP, area).interactable(false).show(ui.ctx(), |ui| {
            theme::glass().show(ui, |ui| {
                status.overlay.iter().for_each(|text| line(ui, RichText::new(text).color(Color32::WHITE)))
            });
        });
        below_overlay.min.y = overlay.response.rect.bottom();
    }
    // Longer messages get longer to be read.
    let fresh: Vec<_> = status
        .notices
        .iter()
        .filter(|(since, text)| since.elapsed() < NOTICE_TIME * text.lines().count().min(3) as u32)
        .collect();
    if !fresh.is_empty() {
        ui.request_repaint_after(NOTICE_TIME / 6);
        corner("notices", Align2::LEFT_TOP, below_overlay).interactable(false).show(ui.ctx(), |ui| {
            theme::glass().show(ui, |ui| fresh.iter().for_each(|(_, text)| line(ui, RichText::new(text).monospace())));
        });
    }
    if let Some(problem) = &status.problem {
        corner("problem", Align2::LEFT_BOTTOM, wide).show(ui.ctx(), |ui| {
            theme::glass().fill(Color32::from_black_alpha(235)).stroke((1.0, theme::BAD)).show(ui, |ui| {
                let size = (wide.size() * vec2(1.0, 0.6) - vec2(4.0 * MARGIN, 0.0)).max(vec2(50.0, 50.0));
                ui.set_max_size(size);
                ui.weak(if status.faulted {
                    "The run is paused. Save a fix, reset, rewind, or press Space to go on."
                } else if status.run.is_some() {
                    "The last good pipeline is still loaded. Save a fix to go on."
                } else {
                    "Waiting for the files to be mended."
                });
                ScrollArea::both()
                    .max_height(size.y)
                    .min_scrolled_height(size.y)
                    .show(ui, |ui| diagnostic(ui, problem));
            });
        });
    } else if status.run.is_none() {
        corner("starting", Align2::CENTER_CENTER, area).show(ui.ctx(), |ui| line(ui, "Compiling…".into()));
    }
    if !status.threatened.is_empty() {
        question(ui, &status.threatened, requests);
    }
}

fn diagnostic(ui: &mut Ui, text: &str) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for line in text.lines() {
        let color = match line.trim_start().split([':', ' ']).next() {
            Some("error") => theme::BAD,
            Some("warning" | "-->") => theme::ACCENT,
            Some("help") => theme::GOOD,
            _ => Color32::from_gray(215),
        };
        ui.add(Label::new(RichText::new(line).monospace().color(color)).extend().selectable(true));
    }
}

fn question(ui: &Ui, losses: &[String], requests: &mut Vec<Request>) {
    egui::Modal::new(Id::unique("losses")).show(ui.ctx(), |ui| {
        ui.label(theme::heading("This edit would lose some state").heading());
        losses.iter().for_each(|loss| _ = ui.monospace(loss));
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            for (name, key, apply) in [
                ("Apply it (Enter)", egui::Key::Enter, true),
                ("Keep the old pipeline (Esc)", egui::Key::Escape, false),
            ] {
                let chosen = ui.button(name).clicked() || ui.input(|input| input.key_pressed(key));
                requests.extend(chosen.then_some(Request::Reload { apply }));
            }
        });
    });
}
