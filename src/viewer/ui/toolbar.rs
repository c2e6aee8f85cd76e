//! The bar along the top: time, and which panels are open.

use egui::{Align, Button, Layout, Slider, Ui};

use super::{State, Tool};
use crate::viewer::link::{Request, Status};

/// Times the pipeline's rate.
const SPEEDS: [f64; 12] = [0.015625, 0.0625, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, f64::INFINITY];

pub fn change_speed(speed: &mut f64, by: isize) {
    let index = SPEEDS.iter().position(|known| known == speed).unwrap_or(0);
    *speed = SPEEDS[index.saturating_add_signed(by).min(SPEEDS.len() - 1)];
}

fn speed_name(speed: f64) -> String {
    match speed {
        f64::INFINITY => "Flat out".into(),
        ..1.0 => format!("1/{} speed", 1.0 / speed),
        _ => format!("{speed}× speed"),
    }
}

/// In a narrower toolbar, the panels' buttons go into a menu.
const FULL_WIDTH: f32 = 1040.0;

pub fn show(ui: &mut Ui, status: &Status, state: &mut State) {
    ui.horizontal(|ui| {
        let narrow = ui.available_width() < FULL_WIDTH;
        ui.add_enabled_ui(status.run.is_some(), |ui| transport(ui, status, state));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match narrow {
            true => _ = ui.menu_button("Panels", |ui| panels(ui, state)),
            false => panels(ui, state),
        });
    });
}

fn panels(ui: &mut Ui, state: &mut State) {
    ui.toggle_value(&mut state.help, "Help").on_hover_text("F1");
    for (tool, name, key) in
        [(Tool::Plots, "Plots", "F6"), (Tool::Inspector, "Inspector", "F4"), (Tool::Passes, "Passes", "F3")]
    {
        if ui.selectable_label(state.tool == Some(tool), name).on_hover_text(key).clicked() {
            state.toggle(tool);
        }
    }
    state.hide_controls ^= ui.selectable_label(!state.hide_controls, "Controls").on_hover_text("F2").clicked();
}

fn transport(ui: &mut Ui, status: &Status, state: &mut State) {
    let (ticks, seed) = status.run.as_ref().map_or((0, 0), |run| (run.ticks, run.seed));
    let buttons = [
        (if status.paused { "Run" } else { "Pause" }, "Space".into(), Request::TogglePause),
        ("Step", "One tick (F10)".into(), Request::Step),
        ("Reset", format!("Start again with seed {seed} (F5)"), Request::Reset { seed }),
        ("Next seed", "Start again with another seed".into(), Request::Reset { seed: seed.wrapping_add(1) }),
    ];
    for (name, tip, request) in buttons {
        state.requests.extend(
            ui.add(Button::new(name).min_size(egui::vec2(48.0, 0.0))).on_hover_text(tip).clicked().then_some(request),
        );
    }
    egui::ComboBox::from_id_salt("speed")
        .width(90.0)
        .height(400.0)
        .selected_text(speed_name(state.wishes.speed))
        .show_ui(ui, |ui| {
            SPEEDS
                .into_iter()
                .for_each(|speed| _ = ui.selectable_value(&mut state.wishes.speed, speed, speed_name(speed)));
        });
    ui.menu_button("Save", |ui| {
        let items = [
            ("Screenshot (F12)", Request::Screenshot),
            ("Snapshot (F8)", Request::SaveSnapshot),
            ("Load the last snapshot (F9)", Request::LoadSnapshot(None)),
        ];
        items
            .into_iter()
            .for_each(|(name, request)| state.requests.extend(ui.button(name).clicked().then_some(request)));
    });
    ui.separator();

    // One stop for each moment, and a last one for the present if that is later.
    let (moments, mut stop) = (&status.moments, status.moments.partition_point(|&moment| moment < ticks));
    let last = stop.max(moments.len().saturating_sub(1));
    ui.spacing_mut().slider_width = 130.0;
    let rewind = ui
        .add(Slider::new(&mut stop, 0..=last.max(1)).show_value(false))
        .on_hover_text("Rewind (F7). Inputs play again from there");
    if rewind.changed()
        && let Some(&tick) = moments.get(stop)
    {
        state.requests.push(Request::Rewind { tick });
    }
    ui.monospace(format!("tick {ticks}"));
    ui.weak(if status.paused { "paused".into() } else { format!("{:.0} a second", status.ticks_per_second) });
}
