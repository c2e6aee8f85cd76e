//! A pipeline inside an app that has its own window, device and frame loop. Any key reloads the files.
//!
//! `cargo run --example embed [-- PIPELINE.ron]`

use std::error::Error;
use std::sync::Arc;

use passgraph::{Gpu, Pipeline, Simulation, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Host {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    simulation: Simulation,
}

impl Host {
    fn new(events: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        // The usual wgpu set-up.
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Embedded passgraph"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let config = surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot draw in the window")?;

        // passgraph's part.
        let gpu = Gpu::from_wgpu(adapter, device.clone(), queue.clone());
        let pipeline = std::env::args().nth(1).map_or(Pipeline::builtin("life"), Pipeline::file).load()?;
        let simulation = Simulation::new(&gpu, pipeline, 0)?;
        Ok(Self { window, surface, config, device, queue, simulation })
    }

    fn draw(&mut self) -> passgraph::Result<()> {
        let size = self.window.inner_size();
        if size.width > 0 && size.height > 0 && (size.width, size.height) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = (size.width, size.height);
            self.surface.configure(&self.device, &self.config);
        }
        if let wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) =
            self.surface.get_current_texture()
        {
            self.simulation.step(1)?;
            self.simulation.render(&frame.texture.create_view(&Default::default()), self.config.format)?;
            // The host's own passes would go here, over the picture.
            self.queue.present(frame);
        }
        self.window.request_redraw();
        Ok(())
    }
}

struct App(Option<Host>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Host::new(events).inspect_err(|error| eprintln!("{error}")).inspect_err(|_| events.exit()).ok();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(host) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => match host.simulation.reload() {
                Ok(losses) => {
                    for loss in losses {
                        eprintln!("{loss}");
                    }
                }
                Err(error) => eprintln!("{error}"),
            },
            WindowEvent::RedrawRequested => {
                if let Err(error) = host.draw() {
                    eprintln!("{error}");
                    events.exit();
                }
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
