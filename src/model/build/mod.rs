//! Builds a [`Model`] from files. Each phase carries on past errors, leaving out what they spoil.

mod bindings;
mod budget;
mod computed;
mod declare;
mod expr;
mod given_sizes;
mod keys;
mod lint;
mod logic;
mod measure;
mod names;
mod order;
mod passes;
mod program;
mod render;
mod scope;
mod steps;
mod table;
mod transfer;
mod ui;
mod uniform_block;
mod values;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub use expr::resolve_reading;
use indexmap::IndexMap;
use scope::Scope;
use serde::{Deserialize, Serialize};

use super::{Model, Pins, ResourceId, StartFile, UniformId};
use crate::data::DataFile;
use crate::diagnostic::Problems;
use crate::layout::Layout;
use crate::shader::{Loaded, Shader};
use crate::source::{FileId, FilePath, Sources, Span};
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::value::Value;

/// Everything but the files that a model depends on.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub preset: Option<String>,
    /// Values that must apply; a wrong one is an error.
    pub values: IndexMap<String, Value>,
    /// Files for resources to start from.
    pub data: IndexMap<String, PathBuf>,
    /// What an earlier build of the same run hands on. None of it can cause an error by no longer fitting.
    pub kept_preset: Option<String>,
    pub tuned: IndexMap<String, Tuned>,
    pub pins: Pins,
    pub layouts: HashMap<String, Layout>,
    pub shaders: Vec<Arc<Shader>>,
    /// Whether the adapter runs on the CPU, once that is known.
    pub software: bool,
}

/// A value that the user chose. It lasts until the files give the uniform something other than `base`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuned {
    pub value: Value,
    pub base: Value,
}

struct Builder<'a> {
    sources: &'a mut Sources,
    problems: &'a mut Problems,
    settings: &'a Settings,
    model: Model,
    scopes: Vec<Scope>,
    pipelines: HashMap<FileId, Option<Arc<PipelineDecl>>>,
    shaders: IndexMap<FileId, Loaded>,
    /// Where each buffer's type was first declared.
    typed: HashMap<ResourceId, Span>,
    data: HashMap<ResourceId, StartFile<DataFile>>,
    /// Resources whose declarations have errors.
    spoiled: HashSet<ResourceId>,
    /// Uniforms whose defaults have errors, so that no size or constant can be worked out from them.
    without_value: HashSet<UniformId>,
    /// Keys of `set`, `constants` and an `Include`'s `bind`, which something must use.
    keys: IndexMap<Span, keys::KeyUse>,
    computing: computed::Computing,
    budget: budget::Budget,
    usage: lint::Usage,
    table_usage: table::TableUsage,
    constants: table::ConstantCache,
}

/// `None` if the main file cannot be read at all. Otherwise the model may run only if no error was reported.
pub fn build(sources: &mut Sources, main: &FilePath, settings: &Settings, problems: &mut Problems) -> Option<Model> {
    let mut builder = Builder {
        sources,
        problems,
        settings,
        model: Model::default(),
        scopes: Vec::new(),
        pipelines: HashMap::new(),
        shaders: IndexMap::new(),
        typed: HashMap::new(),
        data: HashMap::new(),
        spoiled: HashSet::new(),
        without_value: HashSet::new(),
        keys: IndexMap::new(),
        computing: Default::default(),
        budget: budget::Budget::new(),
        usage: Default::default(),
        table_usage: table::TableUsage::default(),
        constants: table::ConstantCache::default(),
    };
    builder.model.env.software = settings.software;
    builder.declare_main(main)?;
    builder.load_tables();
    builder.choose_values();
    builder.resolve_sizes();
    builder.check_given_sizes();
    builder.resolve_caches();
    let pending = builder.flatten_stages();
    builder.resolve_passes(&pending);
    builder.check_computed();
    builder.warn_of_unused_table_data();
    builder.resolve_ui();
    builder.lint(&pending);
    builder.model.shaders = builder.shaders.into_values().filter_map(|it| it.shader).collect();
    Some(builder.model)
}
