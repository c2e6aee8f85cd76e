//! Reading and writing whole resources.

use bytemuck::Pod;

use super::Simulation;
use crate::data::Contents;
use crate::error::{Error, Result};
use crate::model::{Part, ResourceId, Role};
use crate::plan::Place;

impl Simulation {
    /// A buffer's contents, or a texture's largest mip with no row padding, after all ticks so far.
    pub fn read<T: Pod>(&mut self, resource: &str) -> Result<Vec<T>> {
        let bytes = self.contents(self.readable(resource)?, 0)?.bytes;
        if size_of::<T>() == 0 || bytes.len() % size_of::<T>() != 0 {
            let (total, size) = (bytes.len(), size_of::<T>());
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
        let (id, bytes): (_, &[u8]) = (self.readable(resource)?, bytemuck::cast_slice(items));
        let (declared, shape) = (&self.model().resources[id], self.env.shapes[id]);
        let size = declared.layout.size(shape.count());
        if declared.role == Role::Table {
            return Err(Error::Input(format!("`{resource}` is a table; edit its files and reload")));
        } else if declared.is_depth() {
            return Err(Error::Input(format!("the depth texture `{resource}` cannot be written")));
        } else if bytes.len() != size {
            return Err(Error::Input(format!("`{resource}` has {size} bytes, but {} were given", bytes.len())));
        }
        self.forget_starts_after(&[id]);
        self.checkpoint.invalidate();
        self.recorder.disturbed = true;
        self.engine.write(self.place(id, 0), bytes)
    }

    /// The id of a table's row, as shaders see it.
    pub fn row(&self, table: &str, name: &str) -> Option<u32> {
        self.model().tables.iter().find(|it| it.name == table)?.id(name).map(|id| id as u32)
    }

    /// A resource that has contents between passes.
    pub(crate) fn readable(&self, name: &str) -> Result<ResourceId> {
        let id = self.model().resource(name).map_err(Error::Input)?;
        let resource = &self.model().resources[id];
        match resource.role {
            Role::Transient => Err(Error::Input(format!("`{name}` is transient, and holds nothing between ticks"))),
            _ if !self.can_read(id) => {
                Err(Error::Input(format!("this adapter cannot read back the depth texture `{name}`")))
            }
            _ => Ok(id),
        }
    }

    pub(super) fn can_read(&self, id: ResourceId) -> bool {
        let flags = self.engine.gpu.adapter.get_downlevel_capabilities().flags;
        match self.model().resources[id].texture.map(|texture| texture.format) {
            Some(wgpu::TextureFormat::Depth24Plus) => false,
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
        Place::Slot(slot, self.recorder.sides[slot], Part { mip: Some(mip), layer: None })
    }

    pub(crate) fn contents(&mut self, id: ResourceId, mip: u32) -> Result<Contents> {
        self.contents_at(id, self.place(id, mip))
    }

    pub(super) fn contents_at(&mut self, id: ResourceId, place: Place) -> Result<Contents> {
        let bytes = self.engine.download(&[place])?.wait(&mut self.engine)?.swap_remove(0);
        let mip = if let Place::Slot(.., part) = place { part.mip.unwrap_or(0) } else { 0 };
        Ok(self.model().resources[id].holding(self.env.shapes[id], mip, bytes))
    }

    /// Every mip, the largest first.
    pub(crate) fn levels(&mut self, id: ResourceId) -> Result<Vec<Contents>> {
        (0..self.env.shapes[id].mips).map(|mip| self.contents(id, mip)).collect()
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
