//! What a model depends on besides its files.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Pins, ShaderFile};
use crate::layout::Layout;
use crate::shader::Shader;
use crate::syntax::orbit::CameraPlace;
use crate::syntax::value::Value;

/// Everything but the files that a model depends on.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub preset: Option<String>,
    /// Values that must apply; a wrong one is an error.
    pub values: IndexMap<String, Value>,
    /// Files for resources to start from.
    pub data: IndexMap<String, PathBuf>,
    /// An expression that replaces the file's `until`.
    pub until: Option<String>,
    /// Where the orbit camera starts.
    pub camera: CameraPlace,
    /// Whether a pipeline with no `frame` gets one. A run that draws nothing need not pay for that.
    pub default_view: bool,
    /// This field and the five below it are what an earlier build of the same run hands on. None of them can cause an
    /// error by no longer fitting the files.
    pub kept_preset: Option<String>,
    pub tuned: IndexMap<String, Tuned>,
    pub pins: Pins,
    pub layouts: HashMap<String, Layout>,
    pub shaders: Vec<Arc<Shader>>,
    pub shader_files: Vec<Arc<ShaderFile>>,
    /// Whether the adapter runs on the CPU, once that is known.
    pub software: bool,
    /// Whether to run the passes exactly as they are written.
    pub unoptimised: bool,
    /// Whether shaders are checked as they run.
    pub debug: bool,
}

/// A value that the user chose. It lasts until the files give the uniform something other than `base`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuned {
    pub value: Value,
    pub base: Value,
}
