//! Data on its way in, across a reload, and out. Files are written and read by NumPy and Pillow themselves.

mod arrays;
mod files_out;
mod formats;
mod growth;
mod mips;
mod pictures;
mod spellings;
mod start_files;
mod tables_in;
mod tuning;

use std::process::Command;
use std::sync::LazyLock;

use passgraph::{Loader, Pipeline};

use crate::commands::process::Outcome;
use crate::inline::{Project, diagnostics};

const IMPORTS: &str = "import numpy as np\nfrom PIL import Image";

static PYTHON: LazyLock<&str> = LazyLock::new(|| {
    let works = |python: &&str| Command::new(python).args(["-c", IMPORTS]).output().is_ok_and(|it| it.status.success());
    ["python3", "/usr/bin/python3"].into_iter().find(works).expect("Python with NumPy and Pillow")
});

/// Runs Python in the project's folder, with NumPy as `np` and Pillow's `Image`.
#[track_caller]
pub fn python(project: &Project, code: &str) -> Outcome {
    let program = format!("{IMPORTS}\n{code}");
    Outcome::of(Command::new(*PYTHON).current_dir(project.path("")).args(["-c", &program])).expect(0, "")
}

/// Every colour format that a texture may have.
const FORMATS: &str = "R8Unorm R8Snorm R8Uint R8Sint R16Uint R16Sint R16Unorm R16Snorm R16Float Rg8Unorm Rg8Snorm
    Rg8Uint Rg8Sint R32Uint R32Sint R32Float Rg16Uint Rg16Sint Rg16Unorm Rg16Snorm Rg16Float Rgba8Unorm Rgba8UnormSrgb
    Rgba8Snorm Rgba8Uint Rgba8Sint Bgra8Unorm Bgra8UnormSrgb Rgb9e5Ufloat Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat
    Rg32Uint Rg32Sint Rg32Float Rgba16Uint Rgba16Sint Rgba16Unorm Rgba16Snorm Rgba16Float Rgba32Uint Rgba32Sint
    Rgba32Float";

fn loader(project: &Project) -> Loader {
    Pipeline::file(project.path("p.ron"))
}

/// Asserts that the first error of a load holds each of `parts`.
#[track_caller]
fn assert_refused(loader: Loader, parts: &[&str]) {
    let message = diagnostics(loader.load())[0].to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "wanted {parts:?} in:\n{message}");
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    let is_near = |(found, expected): (&f32, &f32)| (found - expected).abs() <= tolerance * expected.abs().max(1.0);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "{what}: {found:?}, not {expected:?}"
    );
}
