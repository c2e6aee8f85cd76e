//! Times the viewer's frames with no window. A texture stands in for the window's surface.

use std::time::Instant;

use serde::Serialize;

use crate::runtime::block_on;
use crate::viewer::painter::{Painter, Scene, Textures, picture_texture};
use crate::viewer::protocol::{Device, DeviceId};
use crate::viewer::session::Pictures;
use crate::viewer::ui::ShownPicture;
use crate::{Error, Gpu, Result, Simulation};

const WARM_UP_FRAMES: usize = 3;
const TIMED_FRAMES: usize = 31;

/// The median wall time from the start of `frame` until the GPU has drawn its picture into the window's image.
#[derive(Serialize)]
pub struct FrameTimes {
    /// With the window on the simulation's device.
    pub shared_device_ms: f64,
    /// With the picture read back, and uploaded to a device of the window's own.
    pub own_device_ms: f64,
}

/// `gpu` is the simulation's device, and `second_gpu` another.
pub fn time_frames(simulation: &mut Simulation, gpu: &Gpu, second_gpu: &Gpu, size: [u32; 2]) -> Result<FrameTimes> {
    // This refuses a size that no texture can have.
    simulation.aim(size)?;
    let shared = Device { id: DeviceId::default(), gpu: gpu.clone() };
    Ok(FrameTimes {
        shared_device_ms: median_time(simulation, gpu, Some(&shared), size)?,
        own_device_ms: median_time(simulation, second_gpu, None, size)?,
    })
}

fn median_time(simulation: &mut Simulation, window_gpu: &Gpu, shared: Option<&Device>, size: [u32; 2]) -> Result<f64> {
    let target = picture_texture(window_gpu, size);
    let mut painter = Painter::new(window_gpu, target.texture().format());
    let mut textures = Textures::default();
    let mut pictures = Pictures::default();
    let mut shown = ShownPicture::default();
    let context = egui::Context::default();
    let area = egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into());
    let max_texture_side = Some(window_gpu.device().limits().max_texture_dimension_2d as usize);

    let mut times = Vec::new();
    for _ in 0..WARM_UP_FRAMES + TIMED_FRAMES {
        let started = Instant::now();
        let mut picture = Some(block_on(pictures.draw(simulation, size, shared))?);
        // The viewer reads these for its overlay.
        block_on(simulation.readings())?;
        let input = egui::RawInput { screen_rect: Some(area), max_texture_side, ..Default::default() };
        let mut output = context.run_ui(input, |ui| {
            shown.update(ui, picture.take(), shared.map(|device| device.id));
            shown.paint(ui.painter(), area);
        });
        textures.record(&mut output.textures_delta);
        let shapes = context.tessellate(output.shapes, 1.0);
        painter.paint(&Scene { shapes, pixels_per_point: 1.0, picture: shown.texture() }, &mut textures, &target);
        window_gpu.device().poll(wgpu::PollType::wait_indefinitely()).map_err(|error| Error::Gpu(error.to_string()))?;
        window_gpu.health()?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    let timed = &mut times[WARM_UP_FRAMES..];
    timed.sort_by(f64::total_cmp);
    Ok(timed[TIMED_FRAMES / 2])
}
