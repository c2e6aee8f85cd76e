//! The winit window and its event loop.

use std::sync::Arc;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowAttributes, WindowId};

use super::canvas::{Canvas, Stalled};
use super::sharing::SharingPolicy;
use crate::viewer::painter::{Scene, Textures};
use crate::viewer::protocol::SharedStatus;
use crate::viewer::ui::{self, Interface};
use crate::{Error, Result};

/// The window's size in points, unless the monitor is smaller.
const USUAL_SIZE: [u32; 2] = [1280, 720];
/// How much of each of the monitor's sides a window takes at most, to leave room for its frame and a task bar.
const SHARE_OF_MONITOR: f64 = 0.9;
/// A surface that could not be used so many times in a row is given up.
const MOST_FAILED_FRAMES: u32 = 10;

/// Why another thread has woken the event loop.
pub enum Wake {
    Redraw,
    Close,
}

pub struct CloseOnDrop(pub EventLoopProxy<Wake>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        _ = self.0.send_event(Wake::Close);
    }
}

pub fn event_loop() -> Result<EventLoop<Wake>> {
    let events = EventLoop::with_user_event().build();
    events.map_err(|_| Error::Input("there is no display to open a window on; add --headless --ticks N".into()))
}

/// Called when the window has closed and the interface has been dropped, with how the window fared.
type Finish<'a> = Box<dyn FnOnce(Result<()>) + 'a>;

pub fn run(events: EventLoop<Wake>, app: App, finish: Finish) -> Result<()> {
    let mut handler = Handler { running: Some((app, finish)), outcome: Ok(()) };
    events.run_app(&mut handler).map_err(|error| Error::Input(format!("the window failed: {error}")))
}

/// Passes events on to the app until the loop exits.
struct Handler<'a> {
    running: Option<(App, Finish<'a>)>,
    outcome: Result<()>,
}

impl Handler<'_> {
    /// An error closes the window.
    fn with_app(&mut self, events: &ActiveEventLoop, work: impl FnOnce(&mut App) -> Result<()>) {
        if let Some((app, _)) = &mut self.running
            && let Err(error) = work(app)
        {
            self.outcome = Err(error);
            events.exit();
        }
    }
}

impl ApplicationHandler<Wake> for Handler<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.with_app(events, |app| app.make_canvas(events));
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            events.set_control_flow(ControlFlow::Wait);
            self.user_event(events, Wake::Redraw);
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, wake: Wake) {
        match (wake, self.running.as_ref().and_then(|(app, _)| app.open.as_ref())) {
            (Wake::Close, _) => events.exit(),
            (Wake::Redraw, Some(open)) => open.window.request_redraw(),
            (Wake::Redraw, None) => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.with_app(events, |app| app.window_event(events, id, &event));
    }

    /// After Cmd-Q on macOS the event loop never returns, so the run is finished here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some((App { mut interface, open, canvas, .. }, finish)) = self.running.take() else { return };
        if let Some(open) = open {
            open.window.set_visible(false);
        }
        interface.rescue_unsaved_edits();
        drop(interface);
        // A driver that is still drawing may crash as the process exits, so the last frame is waited for.
        match canvas {
            Some(canvas) if canvas.shared_device().is_some() => _ = canvas.release(),
            own => drop(own),
        }
        finish(std::mem::replace(&mut self.outcome, Ok(())));
    }
}

struct OpenWindow {
    window: Arc<Window>,
    input: egui_winit::State,
}

pub struct App {
    interface: Interface,
    status: SharedStatus,
    sharing: SharingPolicy,
    asked_size: Option<[u32; 2]>,
    context: egui::Context,
    textures: Textures,
    open: Option<OpenWindow>,
    canvas: Option<Canvas>,
    failed_frames: u32,
    title: String,
}

impl App {
    pub fn new(interface: Interface, status: SharedStatus, sharing: SharingPolicy, size: Option<[u32; 2]>) -> Self {
        Self {
            interface,
            status,
            sharing,
            asked_size: size,
            context: ui::new_context(),
            textures: Textures::default(),
            open: None,
            canvas: None,
            failed_frames: 0,
            title: "passgraph".into(),
        }
    }

    /// Replaces the canvas with one on the device that the window should now use.
    fn make_canvas(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let was_shared = self.canvas.as_ref().is_some_and(|canvas| canvas.shared_device().is_some());
        let is_free = self.canvas.take().is_none_or(Canvas::release);
        let open = match self.open.take() {
            Some(open) if is_free => open,
            Some(stuck) => {
                // A window can have only one surface at a time, so another window takes this one's place.
                stuck.window.set_visible(false);
                self.open_window(events, attributes_like(&stuck.window))?
            }
            None => self.open_window(events, first_attributes(events, self.asked_size))?,
        };
        let window = self.open.insert(open).window.clone();
        let canvas = match self.shared_canvas(&window) {
            Some(canvas) => canvas,
            None => Canvas::on_own_device(&window, events)?,
        };
        if canvas.shared_device().is_some() {
            self.status.log("the window shares the simulation's device");
        } else if was_shared {
            self.status.log("the window has moved to a device of its own");
        }
        self.interface.set_shared_device(canvas.shared_device());
        self.canvas = Some(canvas);
        self.textures.resend();
        self.failed_frames = 0;
        window.request_redraw();
        Ok(())
    }

    fn shared_canvas(&mut self, window: &Arc<Window>) -> Option<Canvas> {
        let device = self.status.lock().device.clone().filter(|device| self.sharing.should_share(device))?;
        let canvas = Canvas::on_shared_device(window, &device, &self.sharing.queue);
        if canvas.is_none() {
            self.sharing.note_unfit(device.id);
        }
        canvas
    }

    fn open_window(&self, events: &ActiveEventLoop, attributes: WindowAttributes) -> Result<OpenWindow> {
        let window = events.create_window(attributes.with_title(&self.title));
        let window = Arc::new(window.map_err(|error| Error::Input(format!("cannot open a window: {error}")))?);
        let scale = window.scale_factor() as f32;
        let input =
            egui_winit::State::new(self.context.clone(), egui::ViewportId::ROOT, &window, Some(scale), None, None);
        Ok(OpenWindow { window, input })
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: &WindowEvent) -> Result<()> {
        let Some(open) = self.open.as_mut().filter(|open| open.window.id() == id) else { return Ok(()) };
        match event {
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::CloseRequested => {
                self.interface.ask_to_close();
                open.window.request_redraw();
            }
            WindowEvent::RedrawRequested if self.needs_new_canvas() => self.make_canvas(events)?,
            WindowEvent::RedrawRequested => self.redraw(events)?,
            _ => self.pass_to_egui(event),
        }
        if self.interface.is_closed() {
            events.exit();
        }
        Ok(())
    }

    fn pass_to_egui(&mut self, event: &WindowEvent) {
        if let Some(open) = &mut self.open
            && open.input.on_window_event(&open.window, event).repaint
        {
            open.window.request_redraw();
        }
    }

    fn needs_new_canvas(&self) -> bool {
        let Some(canvas) = &self.canvas else { return true };
        let device = self.status.lock().device.clone();
        let should_move = device.is_some_and(|device| match canvas.shared_device() {
            Some(shared) => shared != device.id,
            None => self.sharing.should_share(&device),
        });
        should_move || canvas.is_lost()
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let (Some(OpenWindow { window, input }), Some(canvas)) = (&mut self.open, &mut self.canvas) else {
            return Ok(());
        };
        if canvas.size().contains(&0) {
            return Ok(());
        }
        input.set_max_texture_side(canvas.largest_side() as usize);
        let mut output = self.context.run_ui(input.take_egui_input(window), |ui| self.interface.show(ui));
        input.handle_platform_output(window, output.platform_output);
        self.textures.record(&mut output.textures_delta);
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        let next_frame = delay.and_then(|delay| Instant::now().checked_add(delay));
        events.set_control_flow(next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        let title = self.interface.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }

        let scene = Scene {
            shapes: self.context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            picture: self.interface.picture_texture(),
        };
        match canvas.draw(&scene, &mut self.textures) {
            Ok(true) => self.failed_frames = 0,
            Ok(false) if self.failed_frames < MOST_FAILED_FRAMES => {
                self.failed_frames += 1;
                window.request_redraw();
            }
            Ok(false) | Err(Stalled) => {
                self.sharing.note_stall();
                self.make_canvas(events)?;
            }
        }
        Ok(())
    }
}

fn first_attributes(events: &ActiveEventLoop, asked: Option<[u32; 2]>) -> WindowAttributes {
    // Wayland has no primary monitor.
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let points = monitor.map(|monitor| <[u32; 2]>::from(monitor.size().to_logical::<u32>(monitor.scale_factor())));
    let size = match points {
        Some(points) if !points.contains(&0) => fit_to_monitor(asked, points),
        _ => asked.unwrap_or(USUAL_SIZE),
    };
    Window::default_attributes().with_inner_size(LogicalSize::<u32>::from(size))
}

fn attributes_like(window: &Window) -> WindowAttributes {
    let mut attributes = Window::default_attributes().with_inner_size(window.inner_size());
    attributes.position = window.outer_position().ok().map(Into::into);
    attributes.with_maximized(window.is_maximized())
}

/// A size that was asked for is kept if the monitor can hold it at all. All sizes are in points.
fn fit_to_monitor(asked: Option<[u32; 2]>, monitor: [u32; 2]) -> [u32; 2] {
    let room = monitor.map(|side| (f64::from(side) * SHARE_OF_MONITOR) as u32);
    [0, 1].map(|axis| match asked {
        Some(asked) if asked[axis] <= monitor[axis] => asked[axis],
        Some(_) => room[axis],
        None => USUAL_SIZE[axis].min(room[axis]),
    })
}

#[cfg(test)]
mod tests {
    use super::fit_to_monitor;

    #[test]
    fn the_window_fits_a_full_hd_monitor_at_150_percent() {
        assert_eq!(fit_to_monitor(None, [1280, 720]), [1152, 648]);
        assert_eq!(fit_to_monitor(None, [1920, 1080]), [1280, 720]);
        assert_eq!(fit_to_monitor(Some([1280, 900]), [1280, 720]), [1280, 648]);
    }
}
