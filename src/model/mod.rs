//! Declarations with their names resolved to ids, and their bindings, tables and expressions checked.
//!
//! A model is built for particular uniform values. Most values may change under it; changing one that is
//! [`Uniform::structural`] takes a new model. Nothing here touches a device.

mod bits;
mod draw;
mod env;
mod expr;
mod keyboard;
mod optimise;
mod orbit;
mod pass;
mod resolve;
mod resource;
mod settings;
mod start_file;
pub mod table;
mod ui;
mod variable;

use std::sync::Arc;

pub use bits::{BitField, BitLayout, BitSelection, PackedWord};
pub use draw::*;
pub use env::{Builtin, Env, Input, ScreenView};
pub use expr::functions::FUNCTIONS;
pub use expr::{Definition, Expr, External, Formula, Var};
use indexmap::IndexMap;
pub use keyboard::KeyState;
pub use optimise::{Fusion, Stencil, WorkgroupLimits};
pub use orbit::{Orbit, OrbitCamera, OrbitMove, OrbitView};
pub use pass::*;
pub use resolve::{Reference, ShaderFile, build, resolve_reading};
pub use resource::*;
pub use settings::{Settings, Tuned};
pub use start_file::StartFile;
pub use table::{PinnedRow, Pins, Table, TableId};
pub use ui::*;
pub use variable::{Uniform, UniformId, ValueType, Variable};

use crate::diagnostic::unknown;
use crate::ids::IdVec;
use crate::shader::{Consts, Shader};
use crate::syntax::pipeline::Stage;
use crate::syntax::resource::{Sampler, ScreenColor};
use crate::syntax::value::Value;

#[derive(Debug, Default)]
pub struct Model {
    pub title: String,
    pub rate: f64,
    pub screen_color: ScreenColor,
    pub uniforms: IdVec<UniformId, Uniform>,
    pub tables: IdVec<TableId, Table>,
    /// The first is [`SCREEN`].
    pub resources: IdVec<ResourceId, Resource>,
    /// An order in which each resource's size needs only those before it.
    pub size_order: Vec<ResourceId>,
    pub samplers: IdVec<SamplerId, Sampler>,
    pub passes: IdVec<PassId, Pass>,
    pub loops: IdVec<LoopId, Loop>,
    stages: [Vec<Step>; 4],
    pub presets: Vec<Preset>,
    pub checks: Vec<Check>,
    /// A run ends after the first tick that makes it true.
    pub until: Option<Reading>,
    pub ui: Ui,
    /// The uniforms' values that it was built for.
    pub values: IdVec<UniformId, Value>,
    /// Those values as numbers, with the sizes that follow from them.
    pub env: Env,
    /// Each `Computed` uniform, by name.
    pub computed: IndexMap<String, Formula>,
    /// The WGSL `const`s that the main file's expressions can name.
    pub consts: Vec<Arc<Consts>>,
    /// The `bit_fields` of every file, without their `when`s.
    pub bit_layouts: Vec<BitLayout>,
    /// Each place that names something, with the place that declares it.
    pub references: Vec<Reference>,
    /// These two are for later builds to use again.
    pub shaders: Vec<Arc<Shader>>,
    pub shader_files: Vec<Arc<ShaderFile>>,
    /// Whether an override depends on the kind of adapter.
    pub is_tuned: bool,
    /// Whether every optimisation is off.
    pub unoptimised: bool,
    /// Whether its shaders are to be checked as they run.
    pub debug: bool,
    /// Whether errors made it leave passes out.
    pub incomplete: bool,
}

impl Model {
    pub fn stage(&self, stage: Stage) -> &[Step] {
        &self.stages[stage as usize]
    }

    /// What is tested after each tick: the checks, and `until`.
    pub fn tests(&self) -> impl Iterator<Item = &Reading> {
        self.checks.iter().map(|check| &check.test).chain(&self.until)
    }

    pub fn resource_ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.resources.len()).map(ResourceId)
    }

    pub fn uniform(&self, name: &str) -> Result<UniformId, String> {
        let names = || self.uniforms.iter().map(|it| &it.name);
        names().position(|it| it == name).map(UniformId).ok_or_else(|| unknown("uniform", name, names()))
    }

    /// A value for a uniform, in its checked form.
    pub fn check_value(&self, name: &str, value: &Value) -> Result<(UniformId, Value), String> {
        if self.computed.contains_key(name) && self.uniform(name).is_err() {
            return Err(cannot_set_computed(name));
        }
        let id = self.uniform(name)?;
        let checked = self.uniforms[id].variable.check(value, &self.tables);
        Ok((id, checked.map_err(|cause| format!("cannot set `{name}`: {cause}"))?))
    }

    /// A table is found as the first shader that binds it declares it.
    pub fn resource(&self, name: &str) -> Result<ResourceId, String> {
        let names = || self.resources.iter().map(|it| &it.name);
        names().position(|it| it == name).map(ResourceId).ok_or_else(|| unknown("resource", name, names()))
    }

    /// The passes under `steps`, in order, loop bodies once.
    pub fn leaves(&self, steps: &[Step]) -> Vec<PassId> {
        let leaves = |step: &Step| match *step {
            Step::Pass(pass) => vec![pass],
            Step::Loop(id) => self.leaves(&self.loops[id].steps),
        };
        steps.iter().flat_map(leaves).collect()
    }

    /// Whether the pointer's buttons may mean anything to it.
    pub fn takes_buttons(&self) -> bool {
        !self.stage(Stage::Input).is_empty() || self.uses_buttons()
    }

    /// Whether a shader or a `when` reads `buttons`, or what follows from them.
    pub fn uses_buttons(&self) -> bool {
        let bindings = self.passes.iter().filter_map(|pass| pass.kind.program()).flat_map(|program| &program.bindings);
        let slots =
            bindings.flat_map(|it| if let BindingSource::Values { slots, .. } = &it.source { &slots[..] } else { &[] });
        let formulas = slots.map(|slot| &slot.value).chain(self.passes.iter().flat_map(|pass| &pass.when));
        formulas
            .flat_map(|formula| formula.expr.vars())
            .any(|var| matches!(var, Var::Builtin(builtin, _) if builtin.follows_buttons()))
    }

    pub fn parent(&self, step: Step) -> Option<LoopId> {
        match step {
            Step::Pass(id) => self.passes[id].parent,
            Step::Loop(id) => self.loops[id].parent,
        }
    }

    /// Whether it is inside a `while` loop, where the GPU may skip it.
    pub fn is_gated(&self, pass: &Pass) -> bool {
        std::iter::successors(pass.parent, |&id| self.loops[id].parent).any(|id| self.loops[id].flag.is_some())
    }

    pub fn step_span(&self, step: Step) -> crate::source::Span {
        match step {
            Step::Pass(id) => self.passes[id].span,
            Step::Loop(id) => self.loops[id].span,
        }
    }

    /// Whether the step is called `name`, or comes from an `Include` of that name, or was added for such a pass.
    pub fn is_part_of(&self, step: Step, name: &str) -> bool {
        let Some(rest) = self.step_name(step).strip_prefix(name) else { return false };
        let is_added = || self.passes.iter().any(|pass| pass.name == name && pass.span == self.step_span(step));
        rest.is_empty() || rest.starts_with('/') || (rest.starts_with('.') && is_added())
    }

    pub fn step_name(&self, step: Step) -> &str {
        match step {
            Step::Pass(id) => &self.passes[id].name,
            Step::Loop(id) => &self.loops[id].name,
        }
    }
}

fn cannot_set_computed(name: &str) -> String {
    format!("cannot set `{name}`: it is `Computed`")
}
