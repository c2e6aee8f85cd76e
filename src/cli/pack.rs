//! `pack`: a pipeline's files as one archive, which the site can open.

use std::path::Path;

use super::{Status, say};
use crate::data::{extension, write_atomically};
use crate::viewer::page::{Changes, Project};
use crate::{Error, Pipeline, Result};

pub fn pack(pipeline: &Path, archive: &Path) -> Result<Status> {
    if extension(archive) != "zip" {
        return Err(Error::Input(format!("`{}` must end in .zip", archive.display())));
    }
    let name = archive.file_stem().unwrap_or_default();
    let pipeline = Pipeline::find(pipeline).load()?;
    for warning in pipeline.warnings() {
        say(warning);
    }
    let bytes = Project::of_pipeline(&pipeline, &name.to_string_lossy())?.archive(&Changes::default())?;
    write_atomically(archive, |file| file.write_all(&bytes))?;
    Ok(Status::Success)
}
