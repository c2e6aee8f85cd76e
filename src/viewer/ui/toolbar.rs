//! The bar along the top: files, time, and which panels are open.

use egui::{Align, Button, ComboBox, Layout, Slider, Ui, vec2};

use super::keys::Command;
use super::state::{Setting, State, Tool};
use crate::viewer::protocol::{Request, Status};

/// Times the pipeline's rate.
const SPEEDS: [f64; 12] = [0.015625, 0.0625, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, f64::INFINITY];
/// In a narrower toolbar, the panels' buttons go into a menu.
const FULL_WIDTH: f32 = 1230.0;
/// In a narrower one still, so do the buttons that are needed less often.
const MEDIUM_WIDTH: f32 = 900.0;

pub fn change_speed(speed: &mut f64, steps: isize) {
    let index = SPEEDS.iter().position(|known| known == speed).unwrap_or(0);
    *speed = SPEEDS[index.saturating_add_signed(steps).min(SPEEDS.len() - 1)];
}

fn speed_name(speed: f64) -> String {
    match speed {
        f64::INFINITY => "Flat out".into(),
        ..1.0 => format!("1/{}×", 1.0 / speed),
        _ => format!("{speed}×"),
    }
}

pub fn show(ui: &mut Ui, status: &Status, state: &mut State) {
    ui.horizontal(|ui| {
        let width = ui.available_width();
        let is_unsaved = state.setting == Setting::Desktop && state.workspace.modified().next().is_some();
        ui.menu_button(if is_unsaved { "File*" } else { "File" }, |ui| file_menu(ui, status, state));
        ui.add_enabled_ui(status.run.is_some(), |ui| transport(ui, status, state, width >= MEDIUM_WIDTH));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if width >= FULL_WIDTH {
                panel_buttons(ui, status, state, true);
            } else {
                ui.menu_button("Panels", |ui| panel_buttons(ui, status, state, false));
            }
        });
    });
    if state.is_tiny {
        ui.horizontal(|ui| ui.add_enabled_ui(status.run.is_some(), |ui| time(ui, status, state, false)));
    }
}

fn file_menu(ui: &mut Ui, status: &Status, state: &mut State) {
    let groups: [&[Command]; 4] = [
        &[Command::Open, Command::Save, Command::SaveCopy],
        &[Command::Undo, Command::Redo],
        &[Command::Screenshot, Command::SaveSnapshot, Command::LoadSnapshot],
        &[Command::Close],
    ];
    let groups = if state.setting == Setting::Desktop { &groups[..] } else { &groups[1..3] };
    for (index, &commands) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for command in commands {
            let button = Button::new(command.label(status, state)).shortcut_text(command.shortcut_text(ui));
            if ui.add_enabled(command.is_enabled(status, state), button).clicked() {
                command.run(status, state);
            }
        }
    }
}

/// In the bar they are laid out from the right, so they are added in reverse.
fn panel_buttons(ui: &mut Ui, status: &Status, state: &mut State, reversed: bool) {
    let mut buttons = vec![("Controls", state.shows_controls(), Command::Controls)];
    buttons.extend(Tool::ALL.map(|tool| (tool.name(), state.tool == Some(tool), Command::Tool(tool))));
    buttons.push(("Help", state.shows_help, Command::Help));
    if reversed {
        buttons.reverse();
    }
    for (name, is_open, command) in buttons {
        if ui.selectable_label(is_open, name).on_hover_text(command.shortcut_text(ui)).clicked() {
            command.run(status, state);
        }
    }
}

fn button(ui: &mut Ui, name: &str, command: Command, status: &Status, state: &mut State) {
    let tip = format!("{}   {}", command.description(), command.shortcut_text(ui));
    let button = Button::new(name).min_size(vec2(44.0, 0.0));
    if ui.add_enabled(command.is_enabled(status, state), button).on_hover_text(tip.trim_end()).clicked() {
        command.run(status, state);
    }
}

fn transport(ui: &mut Ui, status: &Status, state: &mut State, is_roomy: bool) {
    button(ui, if status.paused { "Run" } else { "Pause" }, Command::TogglePause, status, state);
    button(ui, "Step", Command::Step, status, state);
    button(ui, "Reset", Command::Reset, status, state);
    let mut rarer_buttons = |ui: &mut Ui| {
        button(ui, "Next seed", Command::NextSeed, status, state);
        let command = Command::ToggleDebug;
        let tip = format!("{}   {}", command.description(), command.shortcut_text(ui));
        let mut is_debugging = status.run.as_ref().is_some_and(|run| run.is_debugging);
        if ui.checkbox(&mut is_debugging, "Debug").on_hover_text(tip).clicked() {
            command.run(status, state);
        }
    };
    if is_roomy {
        rarer_buttons(ui);
    } else {
        ui.menu_button("More", rarer_buttons);
    }
    if !state.is_tiny {
        time(ui, status, state, is_roomy);
    }
}

fn time(ui: &mut Ui, status: &Status, state: &mut State, is_roomy: bool) {
    let speeds = ComboBox::from_id_salt("speed").width(70.0).height(400.0).selected_text(speed_name(state.view.speed));
    let speeds = speeds.show_ui(ui, |ui| {
        for speed in SPEEDS {
            ui.selectable_value(&mut state.view.speed, speed, speed_name(speed));
        }
    });
    speeds.response.on_hover_text("Speed   Page Up, Page Down");

    let ticks = status.run.as_ref().map_or(0, |run| run.ticks);
    ui.spacing_mut().slider_width = if is_roomy { 120.0 } else { 70.0 };
    rewind_slider(ui, &status.marks, ticks, state);
    ui.monospace(format!("tick {ticks}"));
    if is_roomy {
        let rate = status.ticks_per_second;
        let decimals = usize::from(rate < 1.0);
        ui.weak(if status.paused { "paused".into() } else { format!("{rate:.decimals$} a second") });
    }
}

/// It has a stop for each mark, and a last one for the present if that is later.
fn rewind_slider(ui: &mut Ui, marks: &[u64], ticks: u64, state: &mut State) {
    let mut stop = marks.partition_point(|&mark| mark < ticks);
    let last = stop.max(marks.len().saturating_sub(1)).max(1);
    let slider = ui.add(Slider::new(&mut stop, 0..=last).show_value(false));
    if slider.on_hover_text("Rewind. Inputs play again from there   F7").changed()
        && let Some(&tick) = marks.get(stop)
    {
        state.requests.push(Request::Rewind { tick });
    }
}
