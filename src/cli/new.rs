//! `new`: an editable copy of a built-in pipeline.

use std::path::Path;

use super::{Status, print};
use crate::workspace::save_copy;
use crate::{Disk, Pipeline, Result};

pub fn new(dir: &Path, from: &str) -> Result<Status> {
    let main = save_copy(&Pipeline::builtin(&from.replace('-', "_")), &[], &Disk, dir)?;
    print(format_args!(
        "Made a copy of {from}. Run it, and edit it while it runs:\n  passgraph run {}",
        main.display()
    ))?;
    Ok(Status::Success)
}
