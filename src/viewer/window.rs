//! A winit window that egui draws in, on a device of its own.

use std::sync::Arc;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::ui::Interface;
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu};

pub fn event_loop() -> Result<EventLoop<()>> {
    EventLoop::new()
        .map_err(|_| Error::Input("there is no display to open a window on; add --headless --ticks N".into()))
}

pub fn run(events: EventLoop<()>, size: [u32; 2], interface: Interface) -> Result<()> {
    let mut app = App { size, interface, window: None, canvas: None, outcome: Ok(()) };
    events.run_app(&mut app).map_err(|error| Error::Input(format!("the window failed: {error}")))?;
    app.outcome
}

struct App {
    size: [u32; 2],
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
        let usable =
            gpu::adapters(&instance).into_iter().find_map(|it| Some((surface.get_default_config(&it, 0, 0)?, it)));
        let (mut config, adapter) = usable.ok_or_else(|| Error::Gpu("no adapter can draw in the window".into()))?;
        // egui blends in sRGB's own numbers.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = surface
            .get_capabilities(&adapter)
            .formats
            .into_iter()
            .find(|it| plain.contains(it))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let (gpu, context) = (Gpu::on(adapter)?, egui::Context::default());
        interface.attach(&context);
        let (scale, side) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Ok(Self {
            renderer: egui_wgpu::Renderer::new(&gpu.device, config.format, options),
            gpu,
            surface,
            config,
            input,
        })
    }

    /// Returns when egui wants to be drawn again.
    fn draw(&mut self, window: &Window, interface: &mut Interface) -> Option<Instant> {
        let (Gpu { device, queue, .. }, context) = (&self.gpu, self.input.egui_ctx().clone());
        let size: [u32; 2] = window.inner_size().into();
        if size.contains(&0) {
            return None;
        } else if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(device, &self.config);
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
        target.into_iter().for_each(|target| queue.present(target));
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        Instant::now().checked_add(output.viewport_output.get(&egui::ViewportId::ROOT)?.repaint_delay)
    }
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = winit::dpi::LogicalSize::<u32>::from(self.size);
        let create =
            || events.create_window(Window::default_attributes().with_title("passgraph").with_inner_size(size));
        let window = self.window.take().map_or_else(|| create().map(Arc::new), Ok);
        let window =
            self.window.insert(window.map_err(|error| Error::Input(format!("cannot open a window: {error}")))?);
        self.canvas = None;
        self.canvas = Some(Canvas::new(events, window, &mut self.interface)?);
        window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = self.open(events).inspect_err(|_| events.exit());
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            events.set_control_flow(ControlFlow::Wait);
            self.user_event(events, ());
        }
    }

    /// The simulation's thread has news.
    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        if self.interface.is_finished() {
            events.exit();
        }
        self.window.iter().for_each(|window| window.request_redraw());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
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
