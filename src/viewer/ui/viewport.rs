//! The picture, the camera, and the pointer's samples.

use egui::{
    Color32, PointerButton, Pos2, Rect, Response, Sense, TextureHandle, TextureOptions, Ui, emath::GuiRounding, pos2,
};

use super::{State, theme};
use crate::model::{Camera, Gaze, Lens};
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Event;
use crate::viewer::link::{Request, Status};

const ZOOM: std::ops::RangeInclusive<f64> = 0.25..=4096.0;

#[derive(Default)]
pub struct Viewport {
    /// With the lens that it was drawn through.
    picture: Option<(TextureHandle, Lens)>,
    buttons: u32,
    panning: bool,
}

/// Between points of the window and world coordinates.
struct Mapping {
    area: Rect,
    lens: Lens,
}

impl Mapping {
    fn world(&self, point: Pos2) -> [f64; 2] {
        let uv = (point - self.area.min) / self.area.size();
        [0, 1].map(|axis| self.lens.center[axis] + (f64::from(uv[axis]) - 0.5) * self.lens.extent[axis])
    }

    /// Where a picture taken through another lens belongs.
    fn rect_of(&self, other: Lens) -> Rect {
        let corner = |side: f64| {
            let uv = [0, 1].map(|it| {
                (other.center[it] + side * other.extent[it] - self.lens.center[it]) / self.lens.extent[it] + 0.5
            });
            self.area.lerp_inside(uv.map(|it| it as f32))
        };
        Rect::from_min_max(corner(-0.5), corner(0.5))
    }
}

impl Viewport {
    pub fn show(&mut self, ui: &mut Ui, status: &mut Status, state: &mut State) {
        let area = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let response = ui.allocate_rect(area, Sense::drag());
        ui.painter().rect_filled(area, 0, theme::BACKDROP);
        let screen = [0, 1].map(|axis| (area.size()[axis] * ui.pixels_per_point()).round() as u32);
        state.wishes.screen = screen;
        match (status.picture.take(), &mut self.picture) {
            (Some(new), Some((texture, lens))) => {
                texture.set(new.image, TextureOptions::NEAREST);
                *lens = new.lens;
            }
            (Some(new), None) => {
                self.picture = Some((ui.load_texture("picture", new.image, TextureOptions::NEAREST), new.lens))
            }
            (None, _) => {}
        }
        let Some(run) = status.run.as_ref().filter(|_| !screen.contains(&0)) else { return };
        let model = run.pipeline.model();
        let mapping = |gaze| Mapping { area, lens: model.ui.lens(run.world, screen, gaze) };
        match &model.ui.camera {
            Some(camera) => self.steer(ui, &response, camera, run.world, &mut state.wishes.gaze, mapping),
            None => state.wishes.gaze = Gaze::default(),
        }
        let mapping = mapping(state.wishes.gaze);
        if let Some((texture, lens)) = &self.picture {
            // The last picture moves with the camera at once, however long the next one takes.
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            ui.painter_at(area).image(texture.id(), mapping.rect_of(*lens), whole, Color32::WHITE);
        }
        let drag_pans = model.stage(Stage::Input).is_empty() && !model.uses_buttons();
        self.sample(ui, &response, &mapping, drag_pans, &mut state.requests);
    }

    fn steer(
        &self,
        ui: &Ui,
        response: &Response,
        camera: &Camera,
        world: [f64; 2],
        gaze: &mut Gaze,
        mapping: impl Fn(Gaze) -> Mapping,
    ) {
        let (factor, delta) = ui
            .input(|input| (input.zoom_delta() * (input.smooth_scroll_delta().y / 250.0).exp(), input.pointer.delta()));
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
        // The world point that was under the pointer stays under it.
        let held = mapping(*gaze).world(if self.panning { pointer - delta } else { pointer });
        if camera.zoom {
            gaze.zoom = (gaze.zoom * f64::from(factor)).clamp(*ZOOM.start(), *ZOOM.end());
        }
        if camera.pan && (self.panning || factor != 1.0) {
            let now = mapping(*gaze).world(pointer);
            gaze.center = [0, 1].map(|axis| gaze.center[axis] + (held[axis] - now[axis]) / world[axis]);
        }
    }

    /// Every event becomes a sample, not only the last of a frame, so that fast strokes keep their shape.
    fn sample(
        &mut self,
        ui: &Ui,
        response: &Response,
        mapping: &Mapping,
        drag_pans: bool,
        requests: &mut Vec<Request>,
    ) {
        let is_ours = |point: Pos2| {
            response.interact_rect.shrink(4.0).contains(point)
                && ui.layer_id_at(point).is_none_or(|it| it == ui.layer_id())
        };
        let elsewhere = ui.dragged_id().is_some_and(|id| id != response.id) || egui::Popup::is_any_open(ui.ctx());
        for event in ui.input(|input| input.events.clone()) {
            let point = match event {
                egui::Event::PointerMoved(point) if self.buttons != 0 || (is_ours(point) && !elsewhere) => point,
                egui::Event::PointerButton { pos, button, pressed, modifiers }
                    if !pressed || (is_ours(pos) && !elsewhere) =>
                {
                    let pans = button == PointerButton::Middle
                        || (button == PointerButton::Primary && (modifiers.alt || drag_pans));
                    let bit = [PointerButton::Primary, PointerButton::Secondary]
                        .iter()
                        .position(|it| *it == button)
                        .map_or(0, |it| 1 << it);
                    let buttons = if pressed && !pans { self.buttons | bit } else { self.buttons & !bit };
                    self.panning = pressed && pans;
                    if std::mem::replace(&mut self.buttons, buttons) == buttons {
                        continue;
                    }
                    pos
                }
                _ => continue,
            };
            requests.push(Request::Input(Event::Pointer {
                at: mapping.world(point).map(|it| it as f32),
                buttons: self.buttons,
            }));
        }
    }
}
