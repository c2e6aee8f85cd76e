//! The picture, and the pointer's samples.

use egui::emath::GuiRounding;
use egui::{
    Color32, ColorImage, Painter, PointerButton, Pos2, Rect, Response, Sense, TextureHandle, TextureOptions, Ui, Vec2,
    pos2,
};

use super::brush::Gestures;
use super::camera::{Motion, move_cameras};
use super::fingers::Fingers;
use super::state::State;
use super::theme;
use crate::model::{CameraPose, ScreenView};
use crate::syntax::script::Event;
use crate::viewer::painter::PICTURE_TEXTURE;
use crate::viewer::protocol::{DeviceId, Picture, Pixels, Request, RunStatus, Status};

pub const WHOLE_TEXTURE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
/// Scrolling by this many points zooms by a factor of e.
pub const SCROLL_PER_ZOOM: f32 = 250.0;
/// A press this near the picture's edge is meant for a panel's handle.
const EDGE: f32 = 4.0;
/// The bits of the `buttons` builtin.
pub const LEFT_BUTTON: u32 = 1;
const RIGHT_BUTTON: u32 = 2;

enum Image {
    Uploaded(TextureHandle),
    OnDevice(DeviceId, wgpu::TextureView),
}

/// The latest picture that has come from the session.
#[derive(Default)]
pub struct ShownPicture {
    image: Option<Image>,
    view: ScreenView,
}

impl ShownPicture {
    /// `device` is the session's, if the interface is drawn on it too.
    pub fn update(&mut self, ui: &Ui, new: Option<Picture>, device: Option<DeviceId>) {
        if let Some(Picture { pixels, view }) = new {
            self.view = view;
            match pixels {
                Pixels::Texture(id, texture) => self.image = Some(Image::OnDevice(id, texture)),
                Pixels::Bytes(bytes) => self.upload(ui, &bytes),
            }
        }
        // A texture is of no use once the window has moved to another device.
        self.image.take_if(|image| matches!(image, Image::OnDevice(id, _) if Some(*id) != device));
    }

    fn upload(&mut self, ui: &Ui, bytes: &[u8]) {
        let image = ColorImage::new(self.view.screen.map(|side| side as usize), bytemuck::pod_collect_to_vec(bytes));
        match &mut self.image {
            Some(Image::Uploaded(texture)) => texture.set(image, TextureOptions::NEAREST),
            _ => self.image = Some(Image::Uploaded(ui.load_texture("picture", image, TextureOptions::NEAREST))),
        }
    }

    pub fn paint(&self, painter: &Painter, rect: Rect) {
        let texture = match &self.image {
            Some(Image::Uploaded(texture)) => texture.id(),
            Some(Image::OnDevice(..)) => PICTURE_TEXTURE,
            None => return,
        };
        painter.image(texture, rect, WHOLE_TEXTURE, Color32::WHITE);
    }

    /// What [`PICTURE_TEXTURE`] is to stand for.
    pub fn texture(&self) -> Option<wgpu::TextureView> {
        match &self.image {
            Some(Image::OnDevice(_, view)) => Some(view.clone()),
            _ => None,
        }
    }
}

/// Converts between points of the window and world coordinates.
pub struct Mapping {
    pub area: Rect,
    view: ScreenView,
}

impl Mapping {
    pub fn new(area: Rect, run: &RunStatus, screen: [u32; 2], camera: CameraPose) -> Self {
        Self { area, view: run.pipeline.model().ui.screen_view(run.world, screen, camera) }
    }

    pub fn world(&self, point: Pos2) -> [f64; 2] {
        let uv = (point - self.area.min) / self.area.size();
        [0, 1].map(|axis| self.view.center[axis] + (f64::from(uv[axis]) - 0.5) * self.view.extent[axis])
    }

    pub fn point(&self, world: [f64; 2]) -> Pos2 {
        let uv = [0, 1].map(|axis| (world[axis] - self.view.center[axis]) / self.view.extent[axis] + 0.5);
        self.area.lerp_inside(uv.map(|share| share as f32))
    }

    /// Where a picture of another part of the world belongs.
    fn rect_of(&self, other: ScreenView) -> Rect {
        let corner = |side: f64| self.point([0, 1].map(|axis| other.center[axis] + side * other.extent[axis]));
        Rect::from_min_max(corner(-0.5), corner(0.5))
    }
}

/// The pointer's place in the world, and the buttons that are down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub at: [f64; 2],
    pub buttons: u32,
}

impl From<Sample> for Request {
    fn from(sample: Sample) -> Self {
        Self::Input(Event::Pointer { at: sample.at.map(|coordinate| coordinate as f32), buttons: sample.buttons })
    }
}

#[derive(Default)]
pub struct PictureView {
    pub shown: ShownPicture,
    buttons: u32,
    /// Where the latest sample was.
    sampled: Option<[f64; 2]>,
    is_panning: bool,
    fingers: Fingers,
    gestures: Gestures,
}

impl PictureView {
    pub fn show(&mut self, ui: &mut Ui, status: &mut Status, state: &mut State) {
        let area = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let response = ui.allocate_rect(area, Sense::drag());
        ui.painter().rect_filled(area, 0, theme::BACKDROP);
        let screen = [0, 1].map(|axis| (area.size()[axis] * ui.pixels_per_point()).round() as u32);
        state.view.screen = screen;
        self.shown.update(ui, status.picture.take(), state.view.shared_device);
        let Some(run) = &status.run else { return };
        if screen.contains(&0) {
            return;
        }
        let takes_buttons = run.pipeline.model().takes_buttons();
        let motion = self.motion(ui, &response, takes_buttons);
        move_cameras(motion, area, run, screen, &mut state.view.camera);
        if let Some(steps) = motion.and_then(Motion::wheel_steps)
            && run.pipeline.model().ui.reads_wheel
        {
            state.requests.push(Request::Input(Event::Wheel { steps }));
        }
        let mapping = Mapping::new(area, run, screen, state.view.camera);
        // The last picture moves with the camera at once, however long the next one takes.
        let place = if run.orbit.is_some() { area } else { mapping.rect_of(self.shown.view) };
        self.shown.paint(&ui.painter_at(area), place);
        let samples = self.take_samples(ui, &response, &mapping, !takes_buttons);
        self.gestures.follow(ui, samples, run, state);
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        state.pointer = pointer.map(|pointer| mapping.world(pointer));
        if let Some(pointer) = pointer.filter(|_| !self.is_panning) {
            self.gestures.outline(&ui.painter_at(area), pointer, &mapping, run, state);
        }
    }

    /// What the wheel, a drag or two fingers have done to the picture in this frame.
    fn motion(&self, ui: &Ui, response: &Response, takes_buttons: bool) -> Option<Motion> {
        let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_PER_ZOOM).exp());
        let (pointer, moved, turns) = match ui.multi_touch() {
            Some(fingers) => (fingers.center_pos, fingers.translation_delta, takes_buttons),
            None if self.is_panning => ui.input(|input| {
                (pointer, input.pointer.delta(), input.pointer.primary_down() && !input.modifiers.shift)
            }),
            None => (pointer, Vec2::ZERO, false),
        };
        Some(Motion { pointer, moved, turns, zoom: zoom.into() })
    }

    /// Every event becomes a sample, not only the last of a frame, so that fast strokes keep their shape.
    fn take_samples(&mut self, ui: &Ui, response: &Response, mapping: &Mapping, drag_pans: bool) -> Vec<Sample> {
        let is_busy = ui.dragged_id().is_some_and(|id| id != response.id) || egui::Popup::is_any_open(ui.ctx());
        let is_on_picture = |point: Pos2| {
            let is_covered = ui.layer_id_at(point).is_some_and(|layer| layer != ui.layer_id());
            !is_busy && !is_covered && response.interact_rect.shrink(EDGE).contains(point)
        };
        let events = self.fingers.events(ui, is_on_picture);
        let mut samples = Vec::new();
        // Two fingers move the camera, so the first one stops painting when the second comes down.
        if let Some(fingers) = ui.multi_touch() {
            if std::mem::take(&mut self.buttons) != 0 {
                let first = ui.pointer_latest_pos().unwrap_or(fingers.center_pos);
                samples.push(Sample { at: mapping.world(first), buttons: 0 });
                self.sampled = None;
            }
            return samples;
        }
        for event in events {
            let point = match event {
                egui::Event::PointerMoved(point) if self.buttons != 0 || is_on_picture(point) => point,
                egui::Event::PointerButton { pos, button, pressed, modifiers } if !pressed || is_on_picture(pos) => {
                    if pressed {
                        // Keys go to the pipeline again, and no longer to the editor.
                        ui.memory_mut(|memory| memory.stop_text_input());
                    }
                    let before = self.buttons;
                    self.move_button(button, pressed, drag_pans || (modifiers.alt && button == PointerButton::Primary));
                    if self.buttons == before {
                        continue;
                    }
                    // A finger does not hover, so its stroke would begin where the last one ended.
                    if before == 0 && self.sampled != Some(mapping.world(pos)) {
                        samples.push(Sample { at: mapping.world(pos), buttons: 0 });
                    }
                    pos
                }
                _ => continue,
            };
            let at = mapping.world(point);
            samples.push(Sample { at, buttons: self.buttons });
            self.sampled = Some(at);
        }
        samples
    }

    fn move_button(&mut self, button: PointerButton, pressed: bool, moves_camera: bool) {
        let (bit, pans) = match button {
            PointerButton::Primary => (LEFT_BUTTON, moves_camera),
            PointerButton::Secondary => (RIGHT_BUTTON, moves_camera),
            other => (0, other == PointerButton::Middle),
        };
        self.is_panning = pressed && pans;
        if pressed && !pans {
            self.buttons |= bit;
        } else {
            self.buttons &= !bit;
        }
    }
}
