//! What a pipeline holds, as plain data: see [`Pipeline::describe`].

use super::Pipeline;
use crate::data::ElementType;
use crate::graph::{accesses, sequence};
use crate::model::{self, Model, ResourceId, Role, Step, ValueType};
use crate::plan::Plan;
pub use crate::syntax::pipeline::Stage;
use crate::syntax::value::Value;

/// Each list is in the order of the files.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// For a window.
    pub title: String,
    /// Ticks a second.
    pub rate: f64,
    /// Those that can be set, so none that is `Computed`.
    pub uniforms: Vec<Uniform>,
    /// Named sets of values.
    pub presets: Vec<Preset>,
    /// Textures and buffers, the screen, and tables as shaders bind them.
    pub resources: Vec<Resource>,
    /// Stage by stage, in running order. A loop comes after the passes in it.
    pub passes: Vec<Pass>,
    /// With their rows.
    pub tables: Vec<Table>,
    /// The expression that ends a run.
    pub until: Option<String>,
}

/// A value that users tune.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Uniform {
    /// As [`Simulation::set`](crate::Simulation::set) takes it.
    pub name: String,
    /// What it can be set to.
    pub kind: UniformKind,
    /// Its value with no preset.
    pub default: Value,
    /// The least and the greatest that each of its numbers may be.
    pub range: Option<[f64; 2]>,
    /// Empty if it has none.
    pub doc: String,
    /// Its heading among the controls; empty if it has none.
    pub group: String,
    /// Whether a change starts the run again.
    pub resets: bool,
    /// Whether a change rebuilds the pipeline, because a size or an override depends on it.
    pub rebuilds: bool,
}

/// The type of a uniform.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum UniformKind {
    /// A whole number, at least 0.
    U32,
    /// A whole number.
    I32,
    /// Any number.
    F32,
    /// `true` or `false`.
    Bool,
    /// So many numbers.
    Vector(usize),
    /// 16 numbers.
    Mat4,
    /// sRGB and alpha.
    Color,
    /// One of these options.
    Choice(Vec<String>),
    /// Any of these options.
    Tags(Vec<String>),
    /// The name of a row in this table.
    Row(String),
    /// Any number, which shaders get in double precision.
    F64,
}

/// A named set of values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preset {
    /// As [`Loader::preset`](crate::Loader::preset) takes it.
    pub name: String,
    /// By the name of the uniform. The others take their defaults.
    pub values: Vec<(String, Value)>,
}

/// A texture or a buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    /// As [`Simulation::read_array`](crate::Simulation::read_array) takes it.
    pub name: String,
    /// `None` for a buffer.
    pub format: Option<wgpu::TextureFormat>,
    /// The shape of its [`Array`](crate::Array). What is sized from the screen is given for 1280×720.
    pub shape: Vec<usize>,
    /// The type of that array's elements.
    pub element: ElementType,
    /// 1 for a buffer.
    pub mips: u32,
    /// How long its contents last.
    pub lifetime: Lifetime,
    /// Whether expressions and reports can read its fields.
    pub readback: bool,
}

/// How long a resource's contents last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifetime {
    /// From tick to tick. It is in snapshots and hashes.
    State,
    /// Frames write it, or it is sized from the screen. It is no part of the state.
    Frame,
    /// For one run of its stage.
    Transient,
    /// From tick to tick, until it may be out of date.
    Cache,
    /// It holds a table's rows.
    Table,
}

/// A pass or a loop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// As [`Simulation::enable`](crate::Simulation::enable) takes it.
    pub name: String,
    /// When it runs.
    pub stage: Stage,
    /// As the file spells it: `Compute`, `Render`, `Clear`, `Copy` or `Loop`.
    pub kind: &'static str,
    /// The name of the loop that it is directly in.
    pub parent: Option<String>,
    /// The names of the resources that it reads. A loop has only its `while` field's.
    pub reads: Vec<String>,
    /// The names of those that it writes.
    pub writes: Vec<String>,
}

/// Rows of data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// Its name in the pipeline.
    pub name: String,
    /// The most rows that it can have.
    pub max: usize,
    /// The names of its fields, in the order of each row's values.
    pub fields: Vec<String>,
    /// Those that the files have, by id.
    pub rows: Vec<Row>,
}

/// One row of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// What shaders know it by.
    pub id: u32,
    /// What files and users know it by.
    pub name: String,
    /// One for each of the table's fields. For `Rules`, it is how many the row has.
    pub values: Vec<Value>,
    /// Empty if it has none.
    pub doc: String,
    /// Its heading in a palette; empty if it has none.
    pub group: String,
    /// Whether a palette leaves it out.
    pub hidden: bool,
}

impl Pipeline {
    /// Its uniforms, presets, resources, passes and tables, with the sizes that follow from its values.
    pub fn describe(&self) -> Description {
        describe(self.model(), self.plan())
    }
}

pub(super) fn describe(model: &Model, plan: &Plan) -> Description {
    Description {
        title: model.title.clone(),
        rate: model.rate,
        uniforms: model.uniforms.iter().map(|uniform| describe_uniform(model, uniform)).collect(),
        presets: model.presets.iter().map(|preset| describe_preset(model, preset)).collect(),
        resources: model.resource_ids().map(|id| describe_resource(model, plan, id)).collect(),
        passes: Stage::ALL.into_iter().flat_map(|stage| describe_stage(model, stage)).collect(),
        tables: model.tables.iter().map(describe_table).collect(),
        until: model.until.as_ref().map(|until| until.text.clone()),
    }
}

fn describe_uniform(model: &Model, uniform: &model::Uniform) -> Uniform {
    let kind = match &uniform.variable.ty {
        ValueType::U32 => UniformKind::U32,
        ValueType::I32 => UniformKind::I32,
        ValueType::F32 => UniformKind::F32,
        ValueType::F64 => UniformKind::F64,
        ValueType::Bool => UniformKind::Bool,
        ValueType::Vector(lanes) => UniformKind::Vector(*lanes),
        ValueType::Mat4 => UniformKind::Mat4,
        ValueType::Color => UniformKind::Color,
        ValueType::Choice(options) => UniformKind::Choice(options.to_vec()),
        ValueType::Tags(options) => UniformKind::Tags(options.clone()),
        ValueType::Row(table) => UniformKind::Row(model.tables[*table].name.clone()),
    };
    Uniform {
        name: uniform.name.clone(),
        kind,
        default: uniform.default.clone(),
        range: uniform.variable.range,
        doc: uniform.variable.doc.clone(),
        group: uniform.group.clone(),
        resets: uniform.reset,
        rebuilds: uniform.structural,
    }
}

fn describe_preset(model: &Model, preset: &model::Preset) -> Preset {
    let values = preset.values.iter().map(|(id, value)| (model.uniforms[*id].name.clone(), value.clone()));
    Preset { name: preset.name.clone(), values: values.collect() }
}

fn describe_resource(model: &Model, plan: &Plan, id: ResourceId) -> Resource {
    let resource = &model.resources[id];
    let size = model.env.shapes[id];
    let (shape, element) = resource.outline(size).array_type();
    let lifetime = match resource.role {
        Role::Kept if plan.state.binary_search(&id).is_ok() => Lifetime::State,
        Role::Kept | Role::Screen => Lifetime::Frame,
        Role::Transient => Lifetime::Transient,
        Role::Cache => Lifetime::Cache,
        Role::Table => Lifetime::Table,
    };
    Resource {
        name: resource.name.clone(),
        format: resource.texture.map(|texture| texture.format),
        shape,
        element,
        mips: size.mips,
        lifetime,
        readback: resource.readback,
    }
}

fn describe_stage(model: &Model, stage: Stage) -> Vec<Pass> {
    let mut passes = Vec::new();
    for step in sequence(model, model.stage(stage)) {
        let kind = match step {
            Step::Pass(id) => model.passes[id].kind.name(),
            Step::Loop(_) => "Loop",
        };
        let parent = model.parent(step).map(|id| model.loops[id].name.clone());
        let mut pass =
            Pass { name: model.step_name(step).into(), stage, kind, parent, reads: Vec::new(), writes: Vec::new() };
        for access in accesses(model, step) {
            let name = &model.resources[access.resource].name;
            if access.reads {
                pass.reads.push(name.clone());
            }
            if access.writes {
                pass.writes.push(name.clone());
            }
        }
        passes.push(pass);
    }
    passes
}

fn describe_table(table: &model::Table) -> Table {
    let mut rows = Vec::new();
    for (id, row) in (0..).zip(&table.rows) {
        // A row that has been removed from the files keeps its id, but has no place in them.
        if row.span.is_some() {
            rows.push(Row {
                id,
                name: row.name.clone(),
                values: row.values.clone(),
                doc: row.listing.doc.clone(),
                group: row.listing.group.clone(),
                hidden: row.listing.hidden,
            });
        }
    }
    let fields = table.columns.iter().map(|column| column.name.clone()).collect();
    Table { name: table.name.clone(), max: table.max, fields, rows }
}
