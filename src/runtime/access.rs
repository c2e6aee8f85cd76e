//! Reading and writing whole resources.

use bytemuck::Pod;

use super::Simulation;
use crate::data::Contents;
use crate::error::{Error, Result};
use crate::model::{ResourceId, Role, Subresource};
use crate::plan::Place;

impl Simulation {
    /// As [`Self::read`], but it never blocks.
    pub(crate) async fn read_async<T: Pod>(&mut self, resource: &str) -> Result<Vec<T>> {
        self.check_fused_loops().await?;
        let bytes = self.contents(self.readable(resource)?, 0).await?.bytes;
        if size_of::<T>() == 0 || bytes.len() % size_of::<T>() != 0 {
            let total = bytes.len();
            let size = size_of::<T>();
            return Err(Error::Input(format!(
                "`{resource}` has {total} bytes, which is not a whole number of {size}-byte items"
            )));
        }
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    /// Replaces a buffer's contents, or a texture's largest mip.
    ///
    /// Where x depends on it, `start(x)` in the pipeline's checks is taken anew after the next tick.
    pub fn write<T: Pod>(&mut self, resource: &str, items: &[T]) -> Result<()> {
        let id = self.writable(resource)?;
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let size = self.model().resources[id].layout.size(self.env.shapes[id].count());
        if bytes.len() != size {
            return Err(Error::Input(format!("`{resource}` has {size} bytes, but {} were given", bytes.len())));
        }
        self.note_outside_write(id)?;
        self.engine.write(self.place(id, 0), bytes)
    }

    /// The wgpu buffer that holds a resource now, for the host to copy from or to bind as read-only storage. It may
    /// be padded at its end.
    ///
    /// Ask again after anything that runs passes or rebuilds: a double-buffered resource changes sides. Change the
    /// contents only through [`Self::write`], which lets caches and checks know.
    pub fn buffer(&mut self, resource: &str) -> Result<&wgpu::Buffer> {
        let id = self.lasting(resource)?;
        if self.model().resources[id].texture.is_some() {
            return Err(Error::Input(format!("`{resource}` is a texture, not a buffer")));
        }
        self.engine.raw_buffer(self.place(id, 0))
    }

    /// As [`Self::buffer`], for a texture to copy from or to sample. On OpenGL, an array may have a spare last layer.
    pub fn texture(&mut self, resource: &str) -> Result<&wgpu::Texture> {
        let id = self.lasting(resource)?;
        if self.model().resources[id].texture.is_none() {
            return Err(Error::Input(format!("`{resource}` is a buffer, not a texture")));
        }
        self.engine.raw_texture(self.place(id, 0))
    }

    /// The id of a table's row, as shaders see it.
    pub fn row(&self, table: &str, name: &str) -> Option<u32> {
        self.model().tables.iter().find(|it| it.name == table)?.id(name).map(|id| id as u32)
    }

    /// A resource that has contents between passes.
    fn lasting(&self, name: &str) -> Result<ResourceId> {
        let id = self.model().resource(name).map_err(Error::Input)?;
        if self.model().resources[id].role == Role::Transient {
            return Err(Error::Input(format!("`{name}` is transient, and holds nothing between ticks")));
        }
        Ok(id)
    }

    /// A resource whose contents can be brought to the CPU.
    pub(crate) fn readable(&self, name: &str) -> Result<ResourceId> {
        let id = self.lasting(name)?;
        if !self.can_read(id) {
            return Err(Error::Input(format!("this adapter cannot read back the depth texture `{name}`")));
        }
        Ok(id)
    }

    /// A resource whose contents the host may replace.
    pub(super) fn writable(&self, name: &str) -> Result<ResourceId> {
        let id = self.readable(name)?;
        let resource = &self.model().resources[id];
        if resource.role == Role::Table {
            return Err(Error::Input(format!("`{name}` is a table; edit its files and reload")));
        }
        if resource.is_depth() {
            return Err(Error::Input(format!("the depth texture `{name}` cannot be written")));
        }
        Ok(id)
    }

    /// Drops all that was worked out from a resource's contents, which the host is replacing.
    pub(super) fn note_outside_write(&mut self, id: ResourceId) -> Result<()> {
        self.return_to_stage_start()?;
        self.forget_starts_after(&[id]);
        self.checkpoint.invalidate();
        self.recorder.caches_are_stale = true;
        Ok(())
    }

    pub(super) fn can_read(&self, id: ResourceId) -> bool {
        let flags = self.engine.gpu.adapter.get_downlevel_capabilities().flags;
        match self.model().resources[id].texture.map(|texture| texture.format) {
            Some(wgpu::TextureFormat::Depth24Plus | wgpu::TextureFormat::Depth24PlusStencil8) => false,
            Some(format) if format.is_depth_stencil_format() => {
                self.engine.gpu.is_gl() || flags.contains(wgpu::DownlevelFlags::DEPTH_TEXTURE_AND_BUFFER_COPIES)
            }
            _ => true,
        }
    }

    pub(crate) fn is_state(&self, id: ResourceId) -> bool {
        self.pipeline.plan().state.contains(&id)
    }

    pub(super) fn place(&self, id: ResourceId, mip: u32) -> Place {
        let slot = self.pipeline.plan().slot_of[id];
        Place::Slot(slot, self.recorder.sides[slot], Subresource { mip: Some(mip), layer: None })
    }

    pub(crate) async fn contents(&mut self, id: ResourceId, mip: u32) -> Result<Contents> {
        self.contents_at(id, self.place(id, mip)).await
    }

    pub(super) async fn contents_at(&mut self, id: ResourceId, place: Place) -> Result<Contents> {
        let bytes = self.engine.download(&[place]).await?.wait(&mut self.engine).await?.swap_remove(0);
        let mip = if let Place::Slot(.., part) = place { part.mip.unwrap_or(0) } else { 0 };
        Ok(self.model().resources[id].holding(self.env.shapes[id], mip, bytes))
    }

    /// Every mip, the largest first.
    pub(crate) async fn levels(&mut self, id: ResourceId) -> Result<Vec<Contents>> {
        let mut levels = Vec::new();
        for mip in 0..self.env.shapes[id].mips {
            levels.push(self.contents(id, mip).await?);
        }
        Ok(levels)
    }

    pub(super) fn upload_tables(&mut self) -> Result<()> {
        let pipeline = self.pipeline.clone();
        for id in pipeline.model().resource_ids() {
            if let Some(rows) = &pipeline.model().resources[id].start {
                self.engine.write(self.place(id, 0), &rows.bytes)?;
            }
        }
        Ok(())
    }
}
