//! A winit window that egui draws in, on a device of its own.

use std::sync::Arc;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::ui::Interface;
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu};
use crate::runtime::block_on;

pub fn event_loop() -> Result<EventLoop<()>> {
    EventLoop::new()
        .map_err(|_| Error::Input("there is no display to open a window on; add --headless --ticks N".into()))
}

/// The window's size in points, unless the monitor is smaller.
const USUAL_SIZE: [u32; 2] = [1280, 720];
/// How much of each of the monitor's sides a window takes at most, to leave room for its frame and a task bar.
const SHARE_OF_MONITOR: f64 = 0.9;

/// Called when the window has closed and the interface has been dropped, with how the window fared.
type Finish<'a> = Box<dyn FnOnce(Result<()>) + 'a>;

pub fn run(events: EventLoop<()>, size: Option<[u32; 2]>, interface: Interface, finish: Finish) -> Result<()> {
    let app = App { size, interface, window: None, canvas: None, outcome: Ok(()) };
    let mut handler = Handler(Some((app, finish)));
    events.run_app(&mut handler).map_err(|error| Error::Input(format!("the window failed: {error}")))
}

/// Passes events on to the app until the loop exits.
struct Handler<'a>(Option<(App, Finish<'a>)>);

struct App {
    size: Option<[u32; 2]>,
    interface: Interface,
    window: Option<Arc<Window>>,
    canvas: Option<Canvas>,
    outcome: Result<()>,
}

/// All that is made again if the interface's own device is lost.
struct Canvas {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    input: egui_winit::State,
    renderer: egui_wgpu::Renderer,
}

impl Canvas {
    fn new(events: &ActiveEventLoop, window: &Arc<Window>, interface: &mut Interface) -> Result<Self> {
        let instance =
            gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(events.owned_display_handle())));
        let surface = instance
            .create_surface(window.clone())
            .map_err(|error| Error::Gpu(format!("cannot draw in the window: {error}")))?;
        let mut outcome = Err(Error::Gpu("no adapter can draw in the window".into()));
        for adapter in block_on(gpu::adapters(&instance)) {
            if let Some(config) = surface.get_default_config(&adapter, 1, 1) {
                outcome = Self::configure(&surface, adapter, config, window);
            }
            if outcome.is_ok() {
                break;
            }
        }
        let (gpu, config) = outcome?;
        let context = egui::Context::default();
        interface.attach(&context);
        let scale = window.scale_factor() as f32;
        let side = gpu.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let renderer = egui_wgpu::Renderer::new(&gpu.device, config.format, options);
        Ok(Self { gpu, surface, config, input, renderer })
    }

    /// Opens the adapter and configures the surface for it. wgpu panics if a surface is used after its first
    /// configuration has failed.
    fn configure(
        surface: &wgpu::Surface,
        adapter: wgpu::Adapter,
        mut config: wgpu::SurfaceConfiguration,
        window: &Window,
    ) -> Result<(Gpu, wgpu::SurfaceConfiguration)> {
        // egui blends in sRGB's own numbers.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = surface
            .get_capabilities(&adapter)
            .formats
            .into_iter()
            .find(|it| plain.contains(it))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = block_on(Gpu::on(adapter))?;
        [config.width, config.height] = surface_size(window, &gpu).map(|side| side.max(1));
        surface.configure(&gpu.device, &config);
        gpu.health().map_err(|error| Error::Gpu(format!("cannot draw in the window: {error}")))?;
        Ok((gpu, config))
    }

    /// Returns when egui wants to be drawn again.
    fn draw(&mut self, window: &Window, interface: &mut Interface) -> Option<Instant> {
        let Gpu { device, queue, .. } = &self.gpu;
        let context = self.input.egui_ctx().clone();
        let size = surface_size(window, &self.gpu);
        if size.contains(&0) {
            return None;
        } else if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(device, &self.config);
            if self.gpu.health().is_err() {
                // The next redraw makes a new canvas.
                window.request_redraw();
                return None;
            }
        }
        let mut output = context.run_ui(self.input.take_egui_input(window), |ui| interface.show(ui));
        self.input.handle_platform_output(window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: output.pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let target = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(target) | wgpu::CurrentSurfaceTexture::Suboptimal(target) => {
                Some(target)
            }
            wgpu::CurrentSurfaceTexture::Occluded | wgpu::CurrentSurfaceTexture::Timeout => None,
            _ => {
                self.config.width = 0;
                window.request_redraw();
                None
            }
        };
        if let Some(target) = &target {
            let view = target.texture.create_view(&Default::default());
            let color_attachments = &[Some(gpu::color_attachment(&view, Some([0.0, 0.0, 0.0, 1.0])))];
            let pass =
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            self.renderer.render(&mut pass.forget_lifetime(), &shapes, &screen);
        }
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        if let Some(target) = target {
            // On Wayland, this holds redraws back while the window is hidden, when presenting would block for ever.
            window.pre_present_notify();
            queue.present(target);
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        Instant::now().checked_add(output.viewport_output.get(&egui::ViewportId::ROOT)?.repaint_delay)
    }
}

/// The window's size in pixels, within what the device can draw.
fn surface_size(window: &Window, gpu: &Gpu) -> [u32; 2] {
    let limit = gpu.device.limits().max_texture_dimension_2d;
    <[u32; 2]>::from(window.inner_size()).map(|side| side.min(limit))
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

fn create_window(events: &ActiveEventLoop, asked: Option<[u32; 2]>) -> Result<Window> {
    // Wayland has no primary monitor.
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let points = monitor.map(|monitor| <[u32; 2]>::from(monitor.size().to_logical::<u32>(monitor.scale_factor())));
    let size = match points {
        Some(points) if !points.contains(&0) => fit_to_monitor(asked, points),
        _ => asked.unwrap_or(USUAL_SIZE),
    };
    let attributes =
        Window::default_attributes().with_title("passgraph").with_inner_size(LogicalSize::<u32>::from(size));
    events.create_window(attributes).map_err(|error| Error::Input(format!("cannot open a window: {error}")))
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((app, _)) = &mut self.0 {
            app.resumed(events);
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            events.set_control_flow(ControlFlow::Wait);
            self.user_event(events, ());
        }
    }

    /// The simulation's thread has news.
    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        let Some((app, _)) = &self.0 else { return };
        if app.interface.is_finished() {
            events.exit();
        }
        if let Some(window) = &app.window {
            window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some((app, _)) = &mut self.0 {
            app.window_event(events, event);
        }
    }

    /// After Cmd-Q on macOS the event loop never returns, so the run is finished here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some((App { interface, window, canvas, outcome, .. }, finish)) = self.0.take() {
            if let Some(window) = window {
                window.set_visible(false);
            }
            drop(interface);
            // This waits for its last frame. A driver that is still drawing may crash as the process exits.
            drop(canvas);
            finish(outcome);
        }
    }
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let window = match &self.window {
            Some(window) => window,
            None => self.window.insert(Arc::new(create_window(events, self.size)?)),
        };
        // A window can have only one surface at a time.
        self.canvas = None;
        self.canvas = Some(Canvas::new(events, window, &mut self.interface)?);
        window.request_redraw();
        Ok(())
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = self.open(events).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, event: WindowEvent) {
        let (Some(window), Some(canvas)) = (&self.window, &mut self.canvas) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::DroppedFile(path) => self.interface.drop_file(path),
            WindowEvent::RedrawRequested if canvas.gpu.health().is_err() => self.resumed(events),
            WindowEvent::RedrawRequested => {
                events.set_control_flow(
                    canvas.draw(window, &mut self.interface).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
                );
                self.interface.new_title().inspect(|title| window.set_title(title));
            }
            _ if canvas.input.on_window_event(window, &event).repaint => window.request_redraw(),
            _ => {}
        }
    }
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
