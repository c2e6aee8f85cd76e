//! Loading a pipeline, with no GPU.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use passgraph::description::Lifetime;
use passgraph::{Error, Result, Value};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::OrRaise;

/// The last one that was loaded. The next is likely to have the same shaders.
static LATEST: Mutex<Option<passgraph::Pipeline>> = Mutex::new(None);

/// Uniforms' values, from a JSON list of pairs.
pub fn named_values(text: &str) -> Result<Vec<(String, Value)>> {
    serde_json::from_str(text)
        .map_err(|error| Error::Input(format!("a value is of no type that a uniform has: {error}")))
}

/// The attributes of the Python class of this name.
#[derive(FromPyObject)]
struct Source {
    main: PathBuf,
    files: Option<HashMap<PathBuf, Vec<u8>>>,
    preset: Option<String>,
    values: String,
    data: HashMap<String, PathBuf>,
    until: Option<String>,
    debug: bool,
    optimise: bool,
}

impl Source {
    fn load(self) -> Result<passgraph::Pipeline> {
        let mut loader = match self.files {
            Some(files) => passgraph::Pipeline::memory(&self.main.to_string_lossy(), files),
            None => passgraph::Pipeline::find(&self.main),
        };
        loader = loader.debug(self.debug).optimise(self.optimise);
        if let Some(preset) = &self.preset {
            loader = loader.preset(preset);
        }
        if let Some(expression) = &self.until {
            loader = loader.until(expression);
        }
        for (name, value) in named_values(&self.values)? {
            loader = loader.set(&name, value);
        }
        for (resource, file) in &self.data {
            loader = loader.data(resource, file);
        }
        let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = &*latest() {
            loader = loader.reusing(earlier);
        }
        let pipeline = loader.load()?;
        *latest() = Some(pipeline.clone());
        Ok(pipeline)
    }
}

#[pyclass(frozen, module = "passgraph._native")]
pub struct Pipeline(pub passgraph::Pipeline);

#[pymethods]
impl Pipeline {
    #[new]
    fn new(py: Python<'_>, source: Source) -> PyResult<Self> {
        py.detach(|| source.load()).or_raise().map(Self)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    /// The main file comes first.
    fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        self.0.files().into_iter().map(|(path, bytes)| (path, bytes.to_vec())).collect()
    }

    fn describe(&self) -> String {
        let description = self.0.describe();
        let named = |name: &String, value| (name.clone(), value);
        let object = |pairs: Vec<(String, serde_json::Value)>| serde_json::Value::Object(pairs.into_iter().collect());
        let mut presets = Vec::new();
        for preset in &description.presets {
            let values = preset.values.iter().map(|(name, value)| named(name, json!(value)));
            presets.push(named(&preset.name, object(values.collect())));
        }
        let mut tables = Vec::new();
        for table in &description.tables {
            let mut rows = Vec::new();
            for row in &table.rows {
                let fields = table.fields.iter().zip(&row.values).map(|(name, value)| named(name, json!(value)));
                rows.push(named(&row.name, json!({"id": row.id, "fields": object(fields.collect())})));
            }
            tables.push(named(&table.name, object(rows)));
        }
        let lasting = description.resources.iter().filter(|resource| resource.lifetime != Lifetime::Transient);
        let description = json!({
            "title": description.title,
            "uniforms": description.uniforms.iter().map(|uniform| &uniform.name).collect::<Vec<_>>(),
            "resources": lasting.map(|resource| &resource.name).collect::<Vec<_>>(),
            "presets": object(presets),
            "tables": object(tables),
            "until": description.until,
        });
        description.to_string()
    }
}
