//! Resources in and out by shape and type.

use super::Simulation;
use crate::data::{Array, DataFile};
use crate::error::{Error, Result};

impl Simulation {
    /// A buffer, a table or a texture's largest mip, after all ticks so far.
    pub fn read_array(&mut self, resource: &str) -> Result<Array> {
        Ok(self.contents(self.readable(resource)?, 0)?.into_array())
    }

    /// Replaces a buffer's or a texture's contents, by the rules for `.npy` files: the array has the resource's shape
    /// or is flat, and may be of any type whose values fit. Fields go by name, and those left out keep their values.
    /// A texture's smaller mips are made from it.
    ///
    /// It is a change from outside, as [`Self::write`] is.
    pub fn write_array(&mut self, resource: &str, array: Array) -> Result<()> {
        let id = self.writable(resource)?;
        let outline = self.model().resources[id].outline(self.env.shapes[id]);
        let data = DataFile::of_array(array).and_then(|file| file.load(&outline));
        let data = data.map_err(|cause| Error::Input(format!("cannot write the array to `{resource}`: {cause}")))?;
        self.note_outside_write(id);
        let places: Vec<_> = (0..self.env.shapes[id].mips).map(|mip| self.place(id, mip)).collect();
        self.upload_start_data(id, &data, &places)
    }
}
