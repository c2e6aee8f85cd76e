//! A running pipeline. Every call lets go of the GIL.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use passgraph::{Array, Error};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;

use crate::arrays;
use crate::device::{check_process, device};
use crate::errors::OrRaise;
use crate::pipeline::{Pipeline, named_values};

/// About how long ticks run between two looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "passgraph._native")]
pub struct Snapshot(passgraph::Snapshot);

#[pymethods]
impl Snapshot {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| passgraph::Snapshot::from_bytes(bytes)).or_raise().map(Self)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: std::path::PathBuf) -> PyResult<Self> {
        py.detach(|| passgraph::Snapshot::load(path)).or_raise().map(Self)
    }

    fn save(&self, py: Python<'_>, path: std::path::PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn ticks(&self) -> u64 {
        self.0.ticks()
    }
}

#[pyclass(frozen, module = "passgraph._native")]
pub struct Simulation(Mutex<passgraph::Simulation>);

impl Simulation {
    /// Threads that share a simulation take turns.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut passgraph::Simulation) -> passgraph::Result<T> + Send,
    ) -> PyResult<T> {
        check_process().or_raise()?;
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))).or_raise()
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, pipeline: &Pipeline, seed: u32, adapter: Option<String>) -> PyResult<Self> {
        let start = || passgraph::Simulation::new(&device(adapter)?, pipeline.0.clone(), seed);
        Ok(Self(Mutex::new(py.detach(start).or_raise()?)))
    }

    /// Says whether `until` stopped it, which it does only with `stops_at_until`.
    fn step(&self, py: Python<'_>, ticks: u64, stops_at_until: bool) -> PyResult<bool> {
        let mut left = ticks;
        let mut stride = 1;
        while left > 0 {
            let started = Instant::now();
            let (ran, is_reached) = self.with(py, |simulation| {
                let before = simulation.ticks();
                simulation.step(left.min(stride) as u32)?;
                Ok((simulation.ticks() - before, simulation.until_reached()))
            })?;
            if is_reached && stops_at_until {
                return Ok(true);
            }
            left -= ran;
            let fitting = stride as f64 * SIGNAL_INTERVAL.div_duration_f64(started.elapsed());
            stride = (fitting as u64).clamp(1, (2 * stride).min(u32::MAX.into()));
            py.check_signals()?;
        }
        Ok(false)
    }

    fn set_until(&self, py: Python<'_>, expression: Option<&str>) -> PyResult<()> {
        self.with(py, |simulation| simulation.set_until(expression))
    }

    fn ticks(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(py, |simulation| Ok(simulation.ticks()))
    }

    fn pipeline(&self, py: Python<'_>) -> PyResult<Pipeline> {
        self.with(py, |simulation| Ok(Pipeline(simulation.pipeline().clone())))
    }

    fn get(&self, py: Python<'_>, uniform: &str) -> PyResult<String> {
        self.with(py, |simulation| Ok(json!(simulation.get(uniform)?).to_string()))
    }

    fn set(&self, py: Python<'_>, values: &str) -> PyResult<()> {
        let values = named_values(values).or_raise()?;
        self.with(py, |simulation| simulation.set_many(values.iter().map(|(name, value)| (&**name, value.clone()))))
    }

    fn value(&self, py: Python<'_>, expression: &str) -> PyResult<f64> {
        self.with(py, |simulation| simulation.value(expression))
    }

    /// The shape, the element's type, and the bytes.
    fn read<'py>(&self, py: Python<'py>, resource: &str) -> PyResult<(Vec<usize>, String, Bound<'py, PyByteArray>)> {
        let array = self.with(py, |simulation| simulation.read_array(resource))?;
        let shape = array.shape().to_vec();
        let element = arrays::describe(array.element()).to_string();
        Ok((shape, element, PyByteArray::new(py, &array.into_bytes())))
    }

    fn write(&self, py: Python<'_>, resource: &str, shape: Vec<usize>, element: &str, bytes: &[u8]) -> PyResult<()> {
        self.with(py, |simulation| {
            let element = serde_json::from_str(element).map_err(|error| Error::Input(error.to_string()))?;
            simulation.write_array(resource, Array::new(&shape, arrays::element_type(&element)?, bytes.to_vec())?)
        })
    }

    fn screenshot<'py>(&self, py: Python<'py>, size: [u32; 2]) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(PyByteArray::new(py, &self.with(py, |simulation| simulation.screenshot(size))?))
    }

    fn png(&self, py: Python<'_>, size: [u32; 2]) -> PyResult<Vec<u8>> {
        self.with(py, |simulation| {
            let pixels = simulation.screenshot(size)?;
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
            encoder.set_color(png::ColorType::Rgba);
            let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
            written.map_err(|error| Error::Input(error.to_string()))?;
            Ok(file)
        })
    }

    fn pointer(&self, py: Python<'_>, at: [f32; 2], buttons: u32) -> PyResult<()> {
        self.with(py, |simulation| simulation.pointer(at, buttons))
    }

    fn key(&self, py: Python<'_>, key: &str, down: bool) -> PyResult<()> {
        self.with(py, |simulation| simulation.key(key, down))
    }

    fn enable(&self, py: Python<'_>, pass: &str, on: bool) -> PyResult<()> {
        self.with(py, |simulation| simulation.enable(pass, on))
    }

    fn reset(&self, py: Python<'_>, seed: u32) -> PyResult<()> {
        self.with(py, |simulation| simulation.reset(seed))
    }

    fn reload(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, passgraph::Simulation::reload)
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |simulation| Ok(json!(simulation.report()?).to_string()))
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Snapshot> {
        self.with(py, passgraph::Simulation::snapshot).map(Snapshot)
    }

    fn restore(&self, py: Python<'_>, snapshot: &Snapshot) -> PyResult<Vec<String>> {
        self.with(py, |simulation| simulation.restore(&snapshot.0))
    }

    /// What shaders have printed.
    fn take_prints(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.take_prints().iter().map(ToString::to_string).collect()))
    }

    fn take_warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |simulation| Ok(simulation.take_warnings()))
    }
}
