//! `import`: a compute.toys program as a pipeline.

use std::path::Path;

use super::{Status, print, say};
use crate::data::write_atomically;
use crate::import::{self, PIPELINE_FILE};
use crate::{Error, Pipeline, Result};

pub fn import(program: &Path, dir: &Path) -> Result<Status> {
    if dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Input(format!("`{}` is not empty", dir.display())));
    }
    let imported = import::import(program)?;
    for file in &imported.files {
        let path = dir.join(&file.path);
        let folder = path.parent().unwrap_or(dir);
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        write_atomically(&path, |out| out.write_all(&file.bytes))?;
    }
    let main = dir.join(PIPELINE_FILE);
    say(format_args!("Wrote {}.", main.display()));
    for picture in &imported.missing_pictures {
        say(format_args!(
            "error: it needs the picture {:?}; save that as {}",
            picture.address,
            dir.join(&picture.path).display()
        ));
    }
    if !imported.missing_pictures.is_empty() {
        return Ok(Status::BadInput);
    }
    for warning in Pipeline::find(&main).load()?.warnings() {
        say(warning);
    }
    print(format_args!("Run it, and edit it while it runs:\n  passgraph run {}", main.display()))?;
    Ok(Status::Success)
}
