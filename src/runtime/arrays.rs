//! Resources in and out by shape and type.

use super::Simulation;
use crate::data::{Array, DataFile};
use crate::error::{Error, Result};

impl Simulation {
    /// As [`Self::read_array`], but it never blocks.
    pub async fn read_array_async(&mut self, resource: &str) -> Result<Array> {
        self.check_fused_loops().await?;
        Ok(self.contents(self.readable(resource)?, 0).await?.into_array())
    }

    /// As [`Self::write_array`], but it never blocks.
    pub(crate) async fn write_array_async(&mut self, resource: &str, array: Array) -> Result<()> {
        let id = self.writable(resource)?;
        let outline = self.model().resources[id].outline(self.env.shapes[id]);
        let data = DataFile::of_array(array).and_then(|file| file.load(&outline));
        let data = data.map_err(|cause| Error::Input(format!("cannot write the array to `{resource}`: {cause}")))?;
        self.note_outside_write(id)?;
        let places: Vec<_> = (0..self.env.shapes[id].mips).map(|mip| self.place(id, mip)).collect();
        self.upload_start_data(id, &data, &places).await
    }
}
