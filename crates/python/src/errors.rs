//! The library's errors, as the exceptions of `passgraph.errors`.

use passgraph::Error;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use serde_json::json;

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for passgraph::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| Python::attach(|py| exception(py, &error).unwrap_or_else(|failure| failure)))
    }
}

fn exception(py: Python<'_>, error: &Error) -> PyResult<PyErr> {
    let (class, details) = match error {
        Error::Invalid(diagnostics) => ("PipelineError", json!({"diagnostics": diagnostics})),
        Error::Gpu(_) => ("GpuError", json!({})),
        Error::Check(check) => {
            ("CheckError", json!({"name": check.name, "ticks": check.ticks, "values": check.values}))
        }
        Error::Finding(finding) => ("ShaderError", json!({"finding": finding})),
        Error::Io { path, source } => {
            return Ok(PyOSError::new_err((source.raw_os_error(), source.to_string(), path.clone().into_os_string())));
        }
        _ => ("InputError", json!({})),
    };
    let details = py.import("json")?.call_method1("loads", (details.to_string(),))?;
    let instance = py.import("passgraph.errors")?.call_method1(class, (error.to_string(), details))?;
    Ok(PyErr::from_value(instance))
}
