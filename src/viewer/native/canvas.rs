//! A window's surface on one device.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::sharing::SharedQueue;
use crate::runtime::block_on;
use crate::viewer::painter::{Painter, Scene, Textures};
use crate::viewer::protocol::{Device, DeviceId};
use crate::{Error, Gpu, Result};

/// How long the window waits for a busy device to let go of it.
const RELEASE_TIME: Duration = Duration::from_secs(1);

/// The simulation's work has kept the window from drawing.
pub struct Stalled;

/// All that is made again when the window moves to another device.
pub struct Canvas {
    /// An image of the surface that has not been presented. It must be dropped before the surface.
    acquired: Option<wgpu::SurfaceTexture>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// wgpu panics if a surface is used before it has been configured with success.
    is_configured: bool,
    painter: Painter,
    gpu: Gpu,
    /// `Some` if the device is the session's.
    shared: Option<(DeviceId, Arc<SharedQueue>)>,
    window: Arc<Window>,
}

impl Canvas {
    /// `None` if the session's device cannot draw in this window, as when the monitor is on another GPU.
    pub fn on_shared_device(window: &Arc<Window>, device: &Device, queue: &Arc<SharedQueue>) -> Option<Self> {
        let surface = device.gpu.instance()?.create_surface(window.clone()).ok()?;
        let mut canvas = Self::new(window, surface, device.gpu.clone())?;
        canvas.shared = Some((device.id, queue.clone()));
        Some(canvas)
    }

    /// Opens the best adapter that can draw in the window.
    pub fn on_own_device(window: &Arc<Window>, events: &ActiveEventLoop) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(events.owned_display_handle()));
        let (instance, adapters) = block_on(Gpu::adapters_for(descriptor));
        let mut cause = "no adapter can".to_owned();
        for adapter in adapters {
            match Self::on_adapter(window, &instance, adapter) {
                Ok(Some(canvas)) => return Ok(canvas),
                Ok(None) => {}
                Err(error) => cause = error,
            }
        }
        Err(Error::Gpu(format!("cannot draw in the window: {cause}")))
    }

    fn on_adapter(
        window: &Arc<Window>,
        instance: &wgpu::Instance,
        adapter: wgpu::Adapter,
    ) -> std::result::Result<Option<Self>, String> {
        let surface = instance.create_surface(window.clone()).map_err(|error| error.to_string())?;
        if !adapter.is_surface_supported(&surface) {
            return Ok(None);
        }
        let gpu = block_on(Gpu::on(adapter)).map_err(|error| error.to_string())?;
        let Some(mut canvas) = Self::new(window, surface, gpu) else { return Ok(None) };
        canvas.configure(canvas.size().map(|side| side.max(1))).map_err(|error| error.to_string())?;
        Ok(Some(canvas))
    }

    fn new(window: &Arc<Window>, surface: wgpu::Surface<'static>, gpu: Gpu) -> Option<Self> {
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1)?;
        // egui blends in sRGB's own numbers.
        let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let painter = Painter::new(&gpu, config.format);
        let window = window.clone();
        Some(Self { acquired: None, surface, config, is_configured: false, painter, gpu, shared: None, window })
    }

    pub fn shared_device(&self) -> Option<DeviceId> {
        self.shared.as_ref().map(|(id, _)| *id)
    }

    pub fn is_lost(&self) -> bool {
        self.gpu.health().is_err()
    }

    pub fn largest_side(&self) -> u32 {
        self.gpu.device().limits().max_texture_dimension_2d
    }

    /// The window's size in pixels, within what the device can draw.
    pub fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(self.largest_side()))
    }

    /// Errors are caught here, so that they do not count as a failure of the simulation's device.
    fn configure(&mut self, size: [u32; 2]) -> std::result::Result<(), wgpu::Error> {
        [self.config.width, self.config.height] = size;
        let scope = self.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        self.surface.configure(self.gpu.device(), &self.config);
        let error = pollster::block_on(scope.pop());
        self.is_configured = error.is_none();
        error.map_or(Ok(()), Err)
    }

    /// Says whether the surface could be configured. That fails if another thread submits work just then.
    pub fn draw(&mut self, scene: &Scene, textures: &mut Textures) -> std::result::Result<bool, Stalled> {
        let queue = self.shared.as_ref().map(|(_, queue)| queue.clone());
        let take_turn = || queue.as_ref().map(|queue| queue.window_turn().ok_or(Stalled)).transpose();
        let size = self.size();
        if !self.is_configured || size != [self.config.width, self.config.height] {
            // Configuring waits until the device is idle.
            let _turn = take_turn()?;
            if self.configure(size).is_err() {
                return Ok(false);
            }
        }
        // This may wait for the monitor, and the simulation runs on meanwhile.
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => {
                self.acquired = Some(image);
            }
            CurrentSurfaceTexture::Timeout if queue.is_some() => return Err(Stalled),
            CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Timeout => return Ok(true),
            _ => {
                self.is_configured = false;
                return Ok(false);
            }
        }
        let _turn = take_turn()?;
        if let Some(image) = self.acquired.take() {
            self.painter.paint(scene, textures, &image.texture.create_view(&Default::default()));
            // On Wayland, this holds redraws back while the window is hidden, when presenting would block for ever.
            self.window.pre_present_notify();
            self.gpu.queue().present(image);
        }
        Ok(true)
    }

    /// Drops it, and says whether the window is free for another. A surface lets go of its window only once its device
    /// is idle, which a tick that hangs may put off for ever, so that is waited for on another thread.
    pub fn release(self) -> bool {
        let (sender, released) = mpsc::channel();
        std::thread::spawn(move || {
            drop(self);
            _ = sender.send(());
        });
        released.recv_timeout(RELEASE_TIME).is_ok()
    }
}
