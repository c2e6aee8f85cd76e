//! The native part of the Python package. `python/passgraph` wraps it in what users see.
//!
//! Values and descriptions cross as JSON, and arrays as bytes with a type, so nothing here knows NumPy.

mod arrays;
mod device;
mod errors;
mod pipeline;
mod simulation;
mod sweep;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{pipeline::Pipeline, simulation::Simulation, simulation::Snapshot, sweep::Sweep};

    #[pyfunction]
    fn is_forked() -> bool {
        super::device::is_forked()
    }

    /// Runs the `passgraph` command, and returns its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| passgraph::cli_main_with(arguments))
    }
}
