//! Draws frames for the interface, into textures where it shares the device and into memory where it does not.

use std::collections::VecDeque;

use crate::viewer::painter::picture_texture;
use crate::viewer::protocol::{Device, DeviceId, Picture, Pixels};
use crate::{Result, Simulation};

/// The interface shows one picture while the next is drawn. No third is drawn until it has taken the second.
const TEXTURES: usize = 2;

#[derive(Default)]
pub struct Pictures {
    /// The oldest first.
    textures: VecDeque<(DeviceId, wgpu::TextureView)>,
}

impl Pictures {
    /// Runs `frame`. With `shared`, which is the simulation's device, the picture stays on it.
    pub async fn draw(
        &mut self,
        simulation: &mut Simulation,
        size: [u32; 2],
        shared: Option<&Device>,
    ) -> Result<Picture> {
        let pixels = match shared {
            Some(device) => {
                // This refuses a size that no texture can have.
                simulation.aim(size)?;
                let view = self.next_texture(device, size);
                simulation.render_async(&view, view.texture().format()).await?;
                Pixels::Texture(device.id, view)
            }
            None => {
                self.textures.clear();
                Pixels::Bytes(simulation.screenshot_async(size).await?)
            }
        };
        Ok(Picture { pixels, view: simulation.env().screen_view })
    }

    fn next_texture(&mut self, device: &Device, size: [u32; 2]) -> wgpu::TextureView {
        self.textures
            .retain(|(id, view)| *id == device.id && [view.texture().width(), view.texture().height()] == size);
        let oldest = if self.textures.len() == TEXTURES { self.textures.pop_front() } else { None };
        let view = oldest.map_or_else(|| picture_texture(&device.gpu, size), |(_, view)| view);
        self.textures.push_back((device.id, view.clone()));
        view
    }
}
