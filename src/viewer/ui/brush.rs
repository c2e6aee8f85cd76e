//! The painting tools of a pipeline that has a `brush`: their bar, what a drag means to each, and their outlines.

use egui::{Button, Color32, Key, Painter, Pos2, Rect, Shape, Stroke, Ui};

use super::keys::Command;
use super::picture::{LEFT_BUTTON, Mapping, Sample};
use super::state::State;
use crate::driver::BrushAction;
use crate::model::{Brush, ValueType};
use crate::viewer::protocol::{Request, RunStatus, Status};

/// What the left button does on the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BrushTool {
    #[default]
    Freehand,
    Line,
    Box,
    Fill,
    Pick,
}

impl BrushTool {
    const ALL: [Self; 5] = [Self::Freehand, Self::Line, Self::Box, Self::Fill, Self::Pick];

    fn name(self) -> &'static str {
        match self {
            Self::Freehand => "Draw",
            Self::Line => "Line",
            Self::Box => "Box",
            Self::Fill => "Fill",
            Self::Pick => "Pick",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Freehand => "Draw freehand",
            Self::Line => "Drag a straight line",
            Self::Box => "Drag a filled box",
            Self::Fill => "Fill the region that you click",
            Self::Pick => "Eyedropper: paint with what you click",
        }
    }

    pub fn is_offered_by(self, brush: &Brush) -> bool {
        match self {
            Self::Freehand | Self::Line | Self::Box => true,
            Self::Fill => brush.grid.is_some(),
            Self::Pick => brush.grid.is_some() && brush.row.is_some(),
        }
    }
}

/// The tool that is chosen, and the one to go back to after the eyedropper.
#[derive(Default)]
pub struct ChosenTool {
    current: BrushTool,
    painting: BrushTool,
}

impl ChosenTool {
    pub fn choose(&mut self, tool: BrushTool) {
        self.current = tool;
        if tool != BrushTool::Pick {
            self.painting = tool;
        }
    }

    pub fn leave_eyedropper(&mut self) {
        self.current = self.painting;
    }

    fn for_brush(&self, brush: Option<&Brush>) -> BrushTool {
        if brush.is_some_and(|brush| self.current.is_offered_by(brush)) { self.current } else { BrushTool::Freehand }
    }
}

pub fn bar(ui: &mut Ui, brush: &Brush, status: &Status, state: &mut State) {
    ui.horizontal_wrapped(|ui| {
        let chosen = state.brush_tool.for_brush(Some(brush));
        let mut button = |ui: &mut Ui, button: Button, command: Command| {
            let tip = format!("{}   {}", command.description(), command.shortcut_text(ui));
            if ui.add_enabled(command.is_enabled(status, state), button).on_hover_text(tip).clicked() {
                command.run(status, state);
            }
        };
        for tool in BrushTool::ALL.into_iter().filter(|tool| tool.is_offered_by(brush)) {
            button(ui, Button::selectable(tool == chosen, tool.name()), Command::BrushTool(tool));
        }
        ui.separator();
        button(ui, Button::new("Undo"), Command::Undo);
        button(ui, Button::new("Redo"), Command::Redo);
    });
}

/// A press of the left button that has not ended yet.
#[derive(Clone, Copy)]
struct Drag {
    tool: BrushTool,
    /// `None` once it has been called off.
    start: Option<[f64; 2]>,
}

#[derive(Default)]
pub struct Gestures {
    drag: Option<Drag>,
}

impl Gestures {
    /// Passes the samples on. Unless it draws freehand, the pipeline sees no left button, and the tool acts instead.
    pub fn follow(&mut self, ui: &Ui, samples: Vec<Sample>, run: &RunStatus, state: &mut State) {
        if let Some(drag) = &mut self.drag
            && ui.input(|input| input.key_pressed(Key::Escape))
        {
            drag.start = None;
        }
        for mut sample in samples {
            let is_down = sample.buttons & LEFT_BUTTON != 0;
            let action = match self.drag {
                None if is_down => self.press(sample.at, run, state),
                Some(drag) if !is_down => self.release(drag, sample.at),
                _ => None,
            };
            if self.drag.is_some_and(|drag| drag.tool != BrushTool::Freehand) {
                sample.buttons &= !LEFT_BUTTON;
            }
            if sample.buttons != 0 || action.is_some() {
                state.last_form_edit = None;
            }
            state.requests.push(sample.into());
            state.requests.extend(action.map(Request::Brush));
        }
    }

    fn press(&mut self, at: [f64; 2], run: &RunStatus, state: &mut State) -> Option<BrushAction> {
        let tool = state.brush_tool.for_brush(run.pipeline.model().ui.brush.as_ref());
        self.drag = Some(Drag { tool, start: Some(at) });
        state.brush_tool.leave_eyedropper();
        match tool {
            BrushTool::Fill => Some(BrushAction::Fill(at)),
            BrushTool::Pick => Some(BrushAction::Pick(at)),
            BrushTool::Freehand | BrushTool::Line | BrushTool::Box => None,
        }
    }

    fn release(&mut self, drag: Drag, at: [f64; 2]) -> Option<BrushAction> {
        self.drag = None;
        match drag.tool {
            BrushTool::Line => Some(BrushAction::Line([drag.start?, at])),
            BrushTool::Box => Some(BrushAction::Box([drag.start?, at])),
            BrushTool::Freehand | BrushTool::Fill | BrushTool::Pick => None,
        }
    }

    /// Outlines what the tool would paint, with the pointer at this point of the window.
    pub fn outline(&self, painter: &Painter, pointer: Pos2, mapping: &Mapping, run: &RunStatus, state: &State) {
        let model = run.pipeline.model();
        let Some(brush) = &model.ui.brush else { return };
        let tool = self.drag.map_or(state.brush_tool.for_brush(Some(brush)), |drag| drag.tool);
        let start = self.drag.and_then(|drag| drag.start).map(|start| mapping.point(start));
        let mut radius = run.values[brush.radius].numbers().map_or(0.0, |numbers| numbers[0]);
        // A whole radius counts the cells round the middle one.
        if model.uniforms[brush.radius].variable.ty == ValueType::U32 {
            radius += 0.5;
        }
        let radii = mapping.point([radius; 2]) - mapping.point([0.0; 2]);
        // Light on dark, so that it shows on any picture.
        for stroke in [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.0, Color32::from_gray(240))] {
            match (tool, start) {
                (BrushTool::Line, Some(start)) => {
                    let side = ((pointer - start) / radii).normalized().rot90() * radii;
                    painter.line_segment([start + side, pointer + side], stroke);
                    painter.line_segment([start - side, pointer - side], stroke);
                    painter.extend([start, pointer].map(|end| Shape::ellipse_stroke(end, radii, stroke)));
                }
                (BrushTool::Freehand | BrushTool::Line, _) => {
                    painter.add(Shape::ellipse_stroke(pointer, radii, stroke));
                }
                (BrushTool::Box, Some(start)) => {
                    painter.rect_stroke(Rect::from_two_pos(start, pointer), 0, stroke, egui::StrokeKind::Middle);
                }
                (BrushTool::Box | BrushTool::Fill | BrushTool::Pick, _) => {
                    painter.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
                }
            }
        }
    }
}
