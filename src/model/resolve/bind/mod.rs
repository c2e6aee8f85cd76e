//! The phase that picks each pass's entry points and binds their globals. That gives the buffers their types.

mod buffer_types;
mod entries;
mod generated;
mod globals;
mod pack;
mod table;
mod uniform_block;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use naga::ShaderStage;
pub use table::{TablePart, TableUsage};

use super::generate::Job;
use super::resolver::Resolver;
use super::shaders::Shaders;
use super::steps::{Pending, PendingPass};
use crate::diagnostic::all;
use crate::ids::IdVec;
use crate::layout::Layout;
use crate::model::{Binding, PassId, Resource, ResourceId, Use};
use crate::shader::{Entry, Shader};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, ShaderUse};

/// Later code may assume that every resource has its final type, that all shaders agree on it, and that each binding
/// suits what it is bound to. Nothing has been measured yet.
pub struct Bindings {
    /// A `Compute` or `Render` pass is missing if its shader or its entry points have errors.
    pub programs: HashMap<PassId, BoundProgram>,
    /// The declared resources with their types, and after them the `table_resources`.
    pub resources: IdVec<ResourceId, Resource>,
    /// One for each way in which a shader declares a table.
    pub table_resources: Vec<ResourceId>,
    pub table_usage: TableUsage,
    /// The buffers that no shader declares. They hold `u32`.
    pub untyped: HashSet<ResourceId>,
    /// The buffers that have no type, perhaps because only a pass with errors declares it.
    pub broken: HashSet<ResourceId>,
}

/// A pass's entry points. Their overrides are still to be filled, since those may depend on sizes.
pub struct BoundProgram {
    pub stages: Vec<BoundStage>,
    /// `None` if some binding has errors.
    pub globals: Option<BoundGlobals>,
}

pub struct BoundStage {
    pub shader: Arc<Shader>,
    pub entry: Arc<Entry>,
}

impl BoundProgram {
    pub fn entry(&self, stage: ShaderStage) -> Option<&Entry> {
        self.stages.iter().map(|bound| &*bound.entry).find(|entry| entry.stage == stage)
    }

    /// In the order of their binding numbers. Those that the entry point does not see are empty, since a stage in
    /// another file may have a global of the same name.
    pub fn binding_names(&self, entry: &Entry) -> Vec<&str> {
        let stage = wgpu_naga_bridge::map_naga_stage(entry.stage);
        let bindings = self.globals.iter().flat_map(|globals| &globals.bindings);
        bindings.map(|binding| if binding.visibility.contains(stage) { &*binding.name } else { "" }).collect()
    }
}

pub struct BoundGlobals {
    pub bindings: Vec<Binding>,
    pub uses: Vec<Use>,
}

struct Binder<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    shaders: &'r Shaders,
    /// The shaders whose problems have been passed on.
    reported: HashSet<usize>,
    resources: IdVec<ResourceId, Resource>,
    table_resources: Vec<ResourceId>,
    table_usage: TableUsage,
}

/// `earlier_layouts` has the types that buffers had in an earlier build of the same run, by name.
pub fn bind(
    resolver: &mut Resolver,
    pending: &Pending,
    shaders: &Shaders,
    earlier_layouts: &HashMap<String, Layout>,
    files: &super::declare::StartFiles,
) -> Bindings {
    let errors_before = resolver.problems.errors();
    let mut has_broken_passes = resolver.model.incomplete;
    let mut binder = Binder::new(resolver, shaders);
    let mut programs = HashMap::new();
    let mut copies = Vec::new();
    for pass in &pending.passes {
        binder.resolver.enter(&pass.context);
        if let Body::Copy { from, to } = &pass.body {
            let from = binder.resolver.view(from, pass.context.site);
            let to = binder.resolver.view(to, pass.context.site);
            if let (Some(from), Some(to)) = (from, to) {
                copies.push([from.resource, to.resource]);
            }
        } else if let Some(decl) = pass.body.shader_use() {
            match binder.program(pass, decl, &entries::wanted(&pass.body)) {
                Some(program) => _ = programs.insert(pass.id, program),
                None => has_broken_passes = true,
            }
        }
    }

    let Binder { mut resources, table_resources, table_usage, .. } = binder;
    has_broken_passes |= resolver.problems.errors() > errors_before;
    for pass in &pending.passes {
        if let (Body::Render(decl), Some(program)) = (&pass.body, programs.get(&pass.id)) {
            buffer_types::type_from_vertex_inputs(&mut resources, resolver, pass, decl, program);
        }
    }
    buffer_types::spread_along_copies(&mut resources, &copies);
    let unknown = buffer_types::type_unused_buffers(&mut resources, shaders, earlier_layouts, files);
    let mut bindings =
        Bindings { programs, resources, table_resources, table_usage, untyped: HashSet::new(), broken: HashSet::new() };
    if has_broken_passes {
        bindings.broken.extend(unknown);
    } else if resolver.problems.errors() == 0 {
        for id in unknown {
            let buffer = &bindings.resources[id];
            let message = format!("no shader declares `{}`, so it is taken to hold u32", buffer.name);
            resolver.problems.warning(buffer.span, message);
            bindings.untyped.insert(id);
        }
    }
    bindings
}

/// Binds passes that are added once every resource has its type.
pub fn bind_later(resolver: &mut Resolver, passes: &[PendingPass], shaders: &Shaders) -> HashMap<PassId, BoundProgram> {
    let mut binder = Binder::new(resolver, shaders);
    let mut programs = HashMap::new();
    for pass in passes {
        binder.resolver.enter(&pass.context);
        if let Some(decl) = pass.body.shader_use()
            && let Some(program) = binder.program(pass, decl, &entries::wanted(&pass.body))
        {
            programs.insert(pass.id, program);
        }
    }
    programs
}

impl<'r, 'a> Binder<'r, 'a> {
    fn new(resolver: &'r mut Resolver<'a>, shaders: &'r Shaders) -> Self {
        Self {
            resources: resolver.model.resources.clone(),
            resolver,
            shaders,
            reported: HashSet::new(),
            table_resources: Vec::new(),
            table_usage: TableUsage::default(),
        }
    }

    /// `wanted` has each stage that the pass needs, with the name that the pass gives for its entry point.
    fn program(
        &mut self,
        pass: &PendingPass,
        decl: &ShaderUse,
        wanted: &[(ShaderStage, Option<&Name>)],
    ) -> Option<BoundProgram> {
        let scope = pass.context.site.scope;
        let declared = &self.resolver.model.passes[pass.id];
        let is_generated = !matches!(pass.wiring.job, Job::Plain);
        let file_name = pass.shader.as_ref();
        if file_name.is_none() && !is_generated {
            return self.resolver.problems.error(declared.span, "the pass needs a `shader`").none();
        }
        let shader = self.shader_of(self.shaders.by_pass.get(&pass.id));
        let vertex_shader = match pass.vertex_shader {
            Some(_) => self.shader_of(self.shaders.by_vertex_stage.get(&pass.id)),
            None => shader.clone(),
        };
        for (_, target) in decl.bind.good() {
            self.resolver.check_bind_target(scope, target);
        }
        let shader = shader?;
        let vertex_shader = vertex_shader?;
        for (file_name, shader) in [(file_name, &shader), (pass.vertex_shader.as_ref(), &vertex_shader)] {
            if let Some(file_name) = file_name {
                self.resolver.usage.references.add(file_name.span, shader.start());
            }
        }
        let bindable = || shader.bindable_names().chain(vertex_shader.bindable_names());
        for (key, _) in decl.bind.good() {
            if !bindable().any(|name| name == key.value) {
                let problem =
                    self.resolver.problems.error(key.span, format!("the shader has no global `{}`", key.value));
                problem.also(shader.start(), "in this shader").suggest(&key.value, bindable());
            }
        }
        if let (Body::Render(_), [(ShaderStage::Fragment, _)], false) = (&pass.body, wanted, is_generated) {
            entries::warn_of_idle_vertex_stage(declared, &shader, self.resolver.problems);
        }
        let stages = all(wanted.iter().map(|&(stage, name)| {
            let shader = if stage == ShaderStage::Vertex { vertex_shader.clone() } else { shader.clone() };
            let entry = match name {
                Some(name) if is_generated => shader.entry(&name.value, self.resolver.problems)?,
                _ => entries::choose(declared, &shader, stage, name, self.resolver.problems)?,
            };
            self.resolver.usage.references.add(name.map_or(declared.span, |name| name.span), entry.span);
            Some(BoundStage { shader, entry })
        }))?;
        let globals = self.bind_globals(pass, &stages, &decl.bind);
        Some(BoundProgram { stages, globals })
    }

    /// Reports what is wrong in the shader, if this is the first pass that has it.
    fn shader_of(&mut self, index: Option<&usize>) -> Option<Arc<Shader>> {
        let index = *index?;
        let loaded = &self.shaders.loaded[index];
        if self.reported.insert(index) {
            self.resolver.problems.append(&mut loaded.problems.clone());
        }
        loaded.shader.clone()
    }
}
