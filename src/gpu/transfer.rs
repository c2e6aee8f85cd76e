//! Bytes to and from the device. A download never waits unless it is asked to.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wgpu::BufferUsages;

use super::context_lock::LockOnDrop;
use super::encoder::{EncodeResult, Encoder};
use super::engine::Engine;
use super::image::{Level, STAGING_BYTES, extent};
use super::memory::{self, Object};
use crate::error::{Error, Result};
use crate::plan::Place;

/// One thing asked for.
struct Item {
    bytes: usize,
    pieces: Vec<Piece>,
}

/// A staging buffer, and where its rows belong in the item.
struct Piece {
    buffer: LockOnDrop<wgpu::Buffer>,
    row_bytes: usize,
    /// The bytes from one row to the next in the buffer.
    stride: usize,
    /// For each of the slices that share the buffer evenly, where in the item its first row goes.
    starts: Vec<usize>,
}

/// Contents on their way to the CPU.
#[derive(Default)]
pub struct Download {
    items: Vec<Item>,
    unmapped: Arc<AtomicUsize>,
}

impl Item {
    /// `None` if the device was lost.
    fn assemble(&self) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.bytes];
        for piece in &self.pieces {
            let mapped = piece.buffer.get_mapped_range(..).ok()?;
            for (slice, &start) in mapped.chunks(mapped.len() / piece.starts.len()).zip(&piece.starts) {
                for (from, to) in slice.chunks(piece.stride).zip(bytes[start..].chunks_mut(piece.row_bytes)) {
                    to.copy_from_slice(&from[..piece.row_bytes]);
                }
            }
        }
        Some(bytes)
    }
}

impl Download {
    /// Whether it had arrived when the device was last polled.
    pub fn is_ready(&self) -> bool {
        self.unmapped.load(Ordering::Acquire) == 0
    }

    /// The bytes of each thing asked for, with no padding.
    pub async fn wait(self, engine: &mut Engine) -> Result<Vec<Vec<u8>>> {
        if !self.is_ready() {
            engine.finish().await?;
        }
        // The callbacks that map the buffers may come after the one that ends the submission.
        while !self.is_ready() {
            engine.gpu.wait(None, "a readback", || self.is_ready()).await?;
        }
        let items =
            engine.gpu.guarded("a readback", || self.items.iter().map(Item::assemble).collect::<Option<_>>())?;
        items.ok_or_else(|| Error::Gpu("the GPU was lost during a readback".into()))
    }

    pub(super) fn add_buffer(&mut self, encoder: &mut Encoder, source: &wgpu::Buffer, bytes: usize) {
        let mut pieces = Vec::new();
        for start in (0..bytes).step_by(STAGING_BYTES) {
            let size = STAGING_BYTES.min(bytes - start);
            let buffer = staging(encoder, size as u64);
            encoder.transfers().copy_buffer_to_buffer(source, start as u64, &buffer, 0, size as u64);
            self.map(encoder, &buffer);
            pieces.push(Piece { buffer, row_bytes: size, stride: size, starts: vec![start] });
        }
        self.items.push(Item { bytes, pieces });
    }

    pub(super) fn add_texture(&mut self, encoder: &mut Encoder, level: Level) -> EncodeResult {
        let [_, height, slices] = level.size();
        let row_bytes = level.row_bytes();
        let offset = |slice: u32, row: u32| (slice as usize * height as usize + row as usize) * row_bytes;
        let mut pieces = Vec::new();
        for band in level.bands(slices) {
            let buffer = staging(encoder, band.bytes());
            encoder.read_band(level, band, &buffer)?;
            self.map(encoder, &buffer);
            let starts = (0..band.slices).map(|slice| offset(band.first_slice + slice, band.first_row)).collect();
            pieces.push(Piece { buffer, row_bytes, stride: band.stride as usize, starts });
        }
        self.items.push(Item { bytes: offset(slices, 0), pieces });
        Ok(())
    }

    /// Maps a staging buffer once the commands so far have run. No later command may write it.
    fn map(&self, encoder: &mut Encoder, buffer: &wgpu::Buffer) {
        let unmapped = self.unmapped.clone();
        let waiters = encoder.gpu.waiters.clone();
        unmapped.fetch_add(1, Ordering::AcqRel);
        encoder.transfers().map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |_| {
            unmapped.fetch_sub(1, Ordering::AcqRel);
            waiters.wake_all();
        });
    }
}

fn staging(encoder: &Encoder, bytes: u64) -> LockOnDrop<wgpu::Buffer> {
    memory::buffer(encoder.gpu, "staging", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
}

impl Engine {
    /// Starts to download each place: a buffer, or one mip of a texture.
    pub async fn download(&mut self, places: &[Place]) -> Result<Download> {
        self.read_back(places, |engine, download, encoder| engine.add_downloads(download, places, encoder)).await
    }

    /// Starts to download a buffer's first bytes.
    pub async fn download_start(&mut self, buffer: Place, bytes: usize) -> Result<Download> {
        self.read_back(&[buffer], |engine, download, encoder| {
            download.add_buffer(encoder, engine.object(buffer).buffer(), bytes);
            Ok(())
        })
        .await
    }

    pub(super) async fn read_back(
        &mut self,
        places: &[Place],
        add: impl FnOnce(&Self, &mut Download, &mut Encoder) -> EncodeResult,
    ) -> Result<Download> {
        self.ensure(places).map_err(Error::Gpu)?;
        let mut download = Download::default();
        self.submit_with("a readback".into(), 0, |engine, encoder| add(engine, &mut download, encoder)).await?;
        Ok(download)
    }

    pub(super) fn add_downloads(
        &self,
        download: &mut Download,
        places: &[Place],
        encoder: &mut Encoder,
    ) -> EncodeResult {
        for &place in places {
            match self.object(place) {
                Object::Buffer(buffer, bytes) => download.add_buffer(encoder, buffer, *bytes as usize),
                Object::Texture(image) => download.add_texture(encoder, image.mip(place.part().mip.unwrap_or(0)))?,
            }
        }
        Ok(())
    }

    /// Copies the whole of each of another engine's places to one of ours that is like it.
    pub async fn copy_from(&mut self, other: &mut Self, pairs: &[[Place; 2]]) -> Result<()> {
        for &[from, to] in pairs {
            other.ensure(&[from]).and(self.ensure(&[to])).map_err(Error::Gpu)?;
        }
        self.submit_with("a copy of the state".into(), 0, |engine, encoder| {
            for &[from, to] in pairs {
                encoder.copy_object(other.object(from), engine.object(to))?;
            }
            Ok(())
        })
        .await
    }

    /// Replaces a buffer's contents, or one mip of a texture.
    pub fn write(&mut self, place: Place, bytes: &[u8]) -> Result<()> {
        self.ensure(&[place]).map_err(Error::Gpu)?;
        let queue = &self.gpu.queue;
        self.gpu.guarded("an upload", || match self.object(place) {
            Object::Texture(image) => write_texture(queue, image.level(place.part()), bytes),
            Object::Buffer(buffer, _) => write_buffer(queue, buffer, bytes),
        })
    }
}

impl Encoder<'_> {
    /// Copies all of a buffer or texture to one that is like it.
    pub(super) fn copy_object(&mut self, from: &Object, to: &Object) -> EncodeResult {
        match from {
            Object::Buffer(from, bytes) => self.transfers().copy_buffer_to_buffer(from, 0, to.buffer(), 0, *bytes),
            Object::Texture(from) => {
                for mip in 0..from.shape.mips {
                    self.copy_texture(from.mip(mip), to.image().mip(mip), from.mip(mip).size()[2])?;
                }
            }
        }
        Ok(())
    }
}

/// It goes a slice at a time and in bands, since wgpu stages each write in one buffer.
fn write_texture(queue: &wgpu::Queue, level: Level, bytes: &[u8]) {
    let [width, height, _] = level.size();
    let row_bytes = level.row_bytes();
    let rows_per_band = (STAGING_BYTES / row_bytes).max(1);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
    for (slice, texels) in (0..).zip(bytes.chunks(row_bytes * height as usize)) {
        for (first_row, band) in (0..).step_by(rows_per_band).zip(texels.chunks(row_bytes * rows_per_band)) {
            let rows = (band.len() / row_bytes) as u32;
            queue.write_texture(level.at(first_row, slice), band, layout, extent([width, rows, 1]));
        }
    }
}

/// A write is of whole words, so the last is padded with zeros.
fn write_buffer(queue: &wgpu::Queue, buffer: &wgpu::Buffer, bytes: &[u8]) {
    let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
    queue.write_buffer(buffer, 0, words);
    if !rest.is_empty() {
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        queue.write_buffer(buffer, words.len() as u64, &last);
    }
}
