//! Bytes to and from the device. A download never waits unless it is asked to.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wgpu::{BufferUsages, CommandEncoder};

use super::Gpu;
use super::engine::Engine;
use super::memory::{self, Object};
use super::turns::Owned;
use crate::error::{Error, Result};
use crate::model::Part;
use crate::plan::Place;

/// Bounds a staging buffer, since a texture may be larger than any buffer can be.
const STAGING_BYTES: usize = 64 << 20;

/// A staging buffer, which holds rows of `row` bytes that start `stride` apart.
struct Piece {
    buffer: Owned<wgpu::Buffer>,
    row: usize,
    stride: usize,
}

/// Contents on their way to the CPU.
#[derive(Default)]
pub struct Download {
    /// For each thing asked for.
    items: Vec<Vec<Piece>>,
    unmapped: Arc<AtomicUsize>,
}

impl Download {
    /// Whether it had arrived when the device was last polled.
    pub fn is_ready(&self) -> bool {
        self.unmapped.load(Ordering::Acquire) == 0
    }

    /// The bytes of each thing asked for, with no padding.
    pub fn wait(self, engine: &mut Engine) -> Result<Vec<Vec<u8>>> {
        if !self.is_ready() {
            engine.finish()?;
        }
        // If another thread polled first, the callbacks may still be running there.
        while !self.is_ready() {
            engine.gpu.wait(None, "a readback")?;
            std::thread::yield_now();
        }
        let join = |pieces: &Vec<Piece>| {
            let mut bytes = Vec::with_capacity(pieces.iter().map(|piece| piece.buffer.size() as usize).sum());
            for piece in pieces {
                let mapped = piece.buffer.get_mapped_range(..).ok()?;
                mapped.chunks(piece.stride).for_each(|row| bytes.extend_from_slice(&row[..piece.row]));
            }
            Some(bytes)
        };
        let items = engine.gpu.guarded("a readback", || self.items.iter().map(join).collect::<Option<_>>())?;
        items.ok_or_else(|| Error::Gpu("the GPU was lost during a readback".into()))
    }

    pub(super) fn add_buffer(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, buffer: &wgpu::Buffer, size: usize) {
        let piece = |start: usize| {
            let size = STAGING_BYTES.min(size - start);
            let piece = self.piece(gpu, encoder, [size, size], 1);
            encoder.copy_buffer_to_buffer(buffer, start as u64, &piece.buffer, 0, size as u64);
            piece
        };
        let pieces = (0..size).step_by(STAGING_BYTES).map(piece).collect();
        self.items.push(pieces);
    }

    pub(super) fn add_texture(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, texture: &wgpu::Texture, mip: u32) {
        let size = texture.size().mip_level_size(mip, texture.dimension());
        let row = (size.width * texture.format().block_copy_size(None).unwrap_or(4)) as usize;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        // A depth texture can be copied only whole.
        let band = if texture.format().is_depth_stencil_format() {
            size.height
        } else {
            (STAGING_BYTES / stride).max(1) as u32
        };
        let mut pieces = Vec::new();
        for (z, y) in
            (0..size.depth_or_array_layers).flat_map(|z| (0..size.height).step_by(band as usize).map(move |y| (z, y)))
        {
            let rows = band.min(size.height - y);
            let piece = pieces.push_mut(self.piece(gpu, encoder, [row, stride], rows as usize));
            let from = wgpu::TexelCopyTextureInfo {
                mip_level: mip,
                origin: wgpu::Origin3d { x: 0, y, z },
                ..texture.as_image_copy()
            };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
            encoder.copy_texture_to_buffer(
                from,
                wgpu::TexelCopyBufferInfo { buffer: &piece.buffer, layout },
                memory::extent([size.width, rows, 1]),
            );
        }
        self.items.push(pieces);
    }

    fn piece(&self, gpu: &Gpu, encoder: &CommandEncoder, [row, stride]: [usize; 2], rows: usize) -> Piece {
        let buffer =
            memory::buffer(gpu, "staging", (stride * rows) as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let unmapped = self.unmapped.clone();
        unmapped.fetch_add(1, Ordering::AcqRel);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| {
            _ = unmapped.fetch_sub(1, Ordering::AcqRel)
        });
        Piece { buffer, row, stride }
    }
}

impl Engine {
    /// Starts to download each place: a buffer, or one mip of a texture.
    pub fn download(&mut self, places: &[Place]) -> Result<Download> {
        self.read_back(places, |engine, download, encoder| engine.add_downloads(download, places, encoder))
    }

    /// Starts to download a buffer's first bytes.
    pub fn download_start(&mut self, buffer: Place, bytes: usize) -> Result<Download> {
        self.read_back(&[buffer], |engine, download, encoder| {
            download.add_buffer(&engine.gpu, encoder, engine.object(buffer).buffer(), bytes)
        })
    }

    fn read_back(
        &mut self,
        places: &[Place],
        add: impl FnOnce(&Self, &mut Download, &mut CommandEncoder),
    ) -> Result<Download> {
        self.ensure(places).map_err(Error::Gpu)?;
        let mut download = Download::default();
        self.submit_with("a readback".into(), 0, |engine, encoder| add(engine, &mut download, encoder))?;
        Ok(download)
    }

    pub(super) fn add_downloads(&self, download: &mut Download, places: &[Place], encoder: &mut CommandEncoder) {
        for &place in places {
            match (self.object(place), place) {
                (Object::Buffer(buffer, bytes), _) => download.add_buffer(&self.gpu, encoder, buffer, *bytes as usize),
                (Object::Texture(texture), Place::Slot(.., Part { mip: Some(mip), .. })) => {
                    download.add_texture(&self.gpu, encoder, texture, mip)
                }
                (Object::Texture(texture), _) => download.add_texture(&self.gpu, encoder, texture, 0),
            }
        }
    }

    /// Copies the whole of each of another engine's places to one of ours that is like it.
    pub fn copy_from(&mut self, other: &mut Self, pairs: &[[Place; 2]]) -> Result<()> {
        pairs.iter().try_for_each(|&[from, to]| other.ensure(&[from]).and(self.ensure(&[to]))).map_err(Error::Gpu)?;
        self.submit_with("a copy of the state".into(), 0, |engine, encoder| {
            for &[from, to] in pairs {
                match (other.object(from), engine.object(to)) {
                    (Object::Buffer(from, bytes), to) => encoder.copy_buffer_to_buffer(from, 0, to.buffer(), 0, *bytes),
                    (Object::Texture(from), to) => {
                        for mip in 0..from.mip_level_count() {
                            let (part, size) = (
                                Part { mip: Some(mip), layer: None },
                                from.size().mip_level_size(mip, from.dimension()),
                            );
                            encoder.copy_texture_to_texture(
                                memory::texels(from, part),
                                memory::texels(to.texture(), part),
                                size,
                            );
                        }
                    }
                }
            }
        })
    }

    /// Replaces a buffer's contents, or one mip of a texture.
    pub fn write(&mut self, place: Place, bytes: &[u8]) -> Result<()> {
        self.ensure(&[place]).map_err(Error::Gpu)?;
        let queue = &self.gpu.queue;
        self.gpu.guarded("an upload", || match (self.object(place), place) {
            (Object::Texture(texture), Place::Slot(.., part)) => {
                let size = texture.size().mip_level_size(part.mip.unwrap_or(0), texture.dimension());
                let row = bytes.len() / size.height as usize / size.depth_or_array_layers as usize;
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(row as u32),
                    rows_per_image: Some(size.height),
                };
                queue.write_texture(memory::texels(texture, part), bytes, layout, size);
            }
            (object, _) => {
                let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
                queue.write_buffer(object.buffer(), 0, words);
                if !rest.is_empty() {
                    queue.write_buffer(
                        object.buffer(),
                        words.len() as u64,
                        &[rest, &[0; 3][..4 - rest.len()]].concat(),
                    );
                }
            }
        })
    }
}
