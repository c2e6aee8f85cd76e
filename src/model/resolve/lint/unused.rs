//! Declarations that nothing uses, or that hide something else.
//!
//! Only the main file's are judged. An included file is written for many uses, and each may need just a part of it.

use std::collections::HashSet;

use super::Linter;
use crate::model::resolve::scope::{Entity, MAIN};
use crate::model::resolve::steps::PendingPass;
use crate::model::{BindingSource, Builtin, Expr, Model, ResourceId, SamplerId, Var};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::Body;
use crate::syntax::pipeline::Stage;

/// What the shaders take by name, with no expression in between.
#[derive(Default)]
struct ShaderInputs {
    samplers: HashSet<SamplerId>,
    /// Whether one of them takes a builtin that follows the camera.
    camera: bool,
}

impl ShaderInputs {
    fn of(model: &Model) -> Self {
        let mut inputs = Self::default();
        let programs = model.passes.iter().filter_map(|pass| pass.kind.program());
        for binding in programs.flat_map(|program| &program.bindings) {
            match &binding.source {
                BindingSource::Sampler(id) => {
                    inputs.samplers.insert(*id);
                }
                BindingSource::Values { slots, .. } => {
                    for slot in slots {
                        if let Expr::Var(Var::Builtin(builtin, _)) = slot.value.expr {
                            inputs.camera |= builtin.follows_camera();
                        }
                    }
                }
                BindingSource::Use(_) => {}
            }
        }
        inputs
    }
}

impl Linter<'_> {
    pub(super) fn lint_declarations(&mut self) {
        let inputs = ShaderInputs::of(self.model);
        self.lint_uniforms();
        self.lint_sizes_and_consts();
        self.lint_bit_layouts();
        self.lint_resources(&inputs.samplers);
        self.lint_meshes();
        self.lint_edges();
        self.lint_hidden_buffers();
        self.lint_mips();
        self.lint_defaults();
        self.lint_ui(&inputs);
        self.lint_included_sections();
    }

    fn lint_uniforms(&mut self) {
        let main = &self.scopes[MAIN];
        for id in main.uniforms.values().filter_map(|declared| declared.value) {
            let uniform = &self.model.uniforms[id];
            let is_read = self.usage.uniforms.contains(&id);
            // A uniform that only restarts the run still does something.
            if !is_read && !uniform.structural && !uniform.reset {
                let message = format!("the uniform `{}` has no effect: nothing reads it", uniform.name);
                let problem = self.problems.warning(uniform.span, message);
                problem
                    .help("a shader reads it as a `var<uniform>` field of the same name, unless the pass `set`s that");
            }
        }
        for (name, _) in main.decl.computed.values().filter(|(name, _)| !self.usage.computed.contains(&name.span)) {
            self.problems.warning(name.span, format!("`{}` is computed, but nothing reads it", name.value));
        }

        let mut files = HashSet::new();
        for scope in self.scopes.0.iter().filter(|scope| files.insert(scope.file)) {
            let plain = scope.decl.uniforms.good().map(|(name, _)| name);
            for name in plain.chain(scope.decl.computed.values().map(|(name, _)| name)) {
                if !is_builtin(&name.value) {
                    continue;
                }
                let message = format!("the uniform `{}` hides the builtin of that name", name.value);
                let help = match &*name.value {
                    "seed" => "shaders get this value, and not that of `--seed`; remove it, or rename it",
                    _ => "shaders and expressions get this value instead; remove it, or rename it",
                };
                self.problems.warning(name.span, message).help(help);
            }
        }
    }

    fn lint_bit_layouts(&mut self) {
        for (name, layout) in &self.scopes[MAIN].bit_layouts {
            if !self.usage.bit_layouts.contains(&layout.span) {
                let problem = self.problems.warning(layout.span, format!("nothing uses the bit fields `{name}`"));
                problem.help(format!("give a texture or a buffer `bit_fields: \"{name}\"`"));
            }
        }
    }

    fn lint_sizes_and_consts(&mut self) {
        let main = &self.scopes[MAIN];
        for (name, _) in main.decl.sizes.good().filter(|(name, _)| !self.usage.sizes.contains(&name.span)) {
            let problem = self.problems.warning(name.span, format!("nothing has the size `{}`", name.value));
            problem
                .help(format!("name it as a `count`, `size`, `threads` or `workgroups`: `count: \"{}\"`", name.value));
        }
        // With no errors, each entry of `consts` has been loaded, in order.
        for (name, file) in main.decl.consts.iter().zip(&main.consts) {
            let mut declarations = file.names().filter_map(|name| file.span(name));
            if !declarations.any(|declared| self.usage.consts.contains(&declared)) {
                self.problems.warning(name.span, format!("no expression names a const of `{}`", name.value));
            }
        }
    }

    fn lint_resources(&mut self, bound_samplers: &HashSet<SamplerId>) {
        let main = &self.scopes[MAIN];
        let textures = main.decl.textures.good().map(|(name, _)| name);
        let buffers = main.decl.buffers.good().map(|(name, _)| name);
        let samplers = main.decl.samplers.good().map(|(name, _)| name);
        for name in textures.chain(buffers).chain(samplers) {
            let kind = match main.entity(&name.value) {
                Some(Entity::Sampler(id)) if !bound_samplers.contains(&id) => "sampler",
                // A buffer that no shader declares has a warning of its own.
                Some(Entity::Resource(id)) if self.untyped.contains(&id) => continue,
                Some(Entity::Resource(id)) if !self.usage.resources.contains(&id) => self.model.resources[id].kind(),
                _ => continue,
            };
            let problem = self.problems.warning(name.span, format!("no pass uses the {kind} `{}`", name.value));
            problem.help("a pass uses it when its entry point uses a global of that name, or one that `bind` gives it");
        }
        for id in self.model.resource_ids() {
            let cache = &self.model.resources[id];
            if cache.watches.contains(&id) {
                let problem = self.problems.warning(cache.span, "naming a cache in its own `cache` has no effect");
                problem.help("name the resources that it describes");
            }
        }
    }

    fn lint_meshes(&mut self) {
        let is_used_part = |name: &Name, id: &ResourceId| self.model.resources[*id].span == name.span;
        for (name, _) in self.scopes[MAIN].decl.meshes.good() {
            if !self.usage.resources.iter().any(|id| is_used_part(name, id)) {
                let problem = self.problems.warning(name.span, format!("no pass uses the mesh `{}`", name.value));
                problem.help(format!("give a Render `mesh: \"{}\"`", name.value));
            }
        }
    }

    fn lint_edges(&mut self) {
        let main = &self.scopes[MAIN];
        let textures = main.decl.textures.good().map(|(name, texture)| (name, &texture.edges));
        let buffers = main.decl.buffers.good().map(|(name, buffer)| (name, &buffer.edges));
        for (name, edges) in textures.chain(buffers) {
            if let (Some(edges), Some(id)) = (edges, main.declared_resource(name))
                && !self.usage.accessed.contains(&id)
            {
                let message = format!("`edges` has no effect: no pass calls `{0}_at` or `{0}_set`", name.value);
                self.problems.warning(edges.span, message).help("indexing a global or sampling a texture ignores it");
            }
        }
    }

    /// In an expression, a uniform or a builtin comes before a buffer of the same name.
    fn lint_hidden_buffers(&mut self) {
        let main = &self.scopes[MAIN];
        for (name, _) in main.decl.buffers.good().filter(|(_, buffer)| buffer.readback) {
            let other = match &*name.value {
                uniform if main.uniforms.contains_key(uniform) || main.decl.computed.contains_key(uniform) => "uniform",
                builtin if is_builtin(builtin) => "builtin",
                _ => continue,
            };
            let message = format!("in checks and the overlay, `{}` means the {other}, not this buffer", name.value);
            self.problems.warning(name.span, message).help("rename the buffer");
        }
    }

    /// Nothing makes the smaller mips of a texture but a start file and the passes that write them.
    fn lint_mips(&mut self) {
        let mut first_mip_written = HashSet::new();
        let mut other_mips_written = HashSet::new();
        for used in self.model.passes.iter().flat_map(|pass| &pass.uses).filter(|used| used.writes) {
            match &used.view.mip {
                Some(mip) if mip.expr == Expr::Number(0.0) => first_mip_written.insert(used.view.resource),
                _ => other_mips_written.insert(used.view.resource),
            };
        }
        for id in self.model.resource_ids() {
            let texture = &self.model.resources[id];
            let is_stale = first_mip_written.contains(&id) && !other_mips_written.contains(&id);
            if is_stale && self.model.env.shapes[id].mips > 1 {
                let message = format!("passes write only mip 0 of `{}`, so its other mips never follow", texture.name);
                let help = format!(
                    "write each from the one before, in a `Loop` over `View(\"{}\", \"round + 1\")`",
                    texture.name
                );
                self.problems.warning(texture.span, message).help(help);
            }
        }
    }

    fn lint_defaults(&mut self) {
        let mut bound_by_default = HashSet::new();
        let mut takes_launch = false;
        let mut takes_shader = false;
        let mut has_shaders = false;
        for PendingPass { id, body, context, .. } in &self.pending.passes {
            let (Some(decl), Some(program)) = (body.shader_use(), self.model.passes[*id].kind.program()) else {
                continue;
            };
            if context.site.scope == MAIN {
                has_shaders = true;
                takes_shader |= decl.shader.is_none();
                takes_launch |= matches!(body, Body::Compute(compute) if compute.launch.is_none());
                let globals = program.bindings.iter().map(|binding| &binding.name);
                bound_by_default.extend(globals.filter(|global| decl.bind.get(global).is_none()));
            }
        }
        let defaults = &self.scopes[MAIN].decl.defaults;
        for (key, _) in defaults.bind.good() {
            if bound_by_default.contains(&key.value) || self.usage.accessor_binds.contains(&key.span) {
                continue;
            }
            let message = format!("the default binding of `{}` has no effect: no pass takes it", key.value);
            self.problems.warning(key.span, message).suggest_near(&key.value, &bound_by_default);
        }
        if let Some(over) = &defaults.over
            && !takes_launch
        {
            self.problems.warning(over.name.span, "the default `over` has no effect: no pass takes it");
        }
        if let Some(folder) = &defaults.shader_folder
            && !has_shaders
            && self.scopes[MAIN].consts.is_empty()
        {
            self.problems.warning(folder.span, "`shader_folder` has no effect: no pass of this file has a shader");
        }
        if let Some(shader) = &defaults.shader
            && has_shaders
            && !takes_shader
            && self.usage.consts.is_empty()
        {
            self.problems.warning(shader.span, "the default `shader` has no effect: every pass names its own");
        }
    }

    fn lint_ui(&mut self, inputs: &ShaderInputs) {
        let has_input = !self.model.stage(Stage::Input).is_empty();
        for (name, key) in self.scopes[MAIN].decl.ui.keys.good() {
            if key.set.0.is_empty() && key.hold.0.is_empty() && !has_input {
                let problem = self.problems.warning(name.span, format!("the key {} has no effect", name.value));
                problem.help("give it `set` or `hold`, as in `Key(set: {\"paused\": true})`");
            }
            let set: HashSet<_> = key.set.good().map(|(uniform, _)| &uniform.value).collect();
            for (uniform, _) in key.hold.good().filter(|(uniform, _)| set.contains(&uniform.value)) {
                let message = format!("the key both sets and holds `{}`, and only one value can apply", uniform.value);
                self.problems.warning(uniform.span, message);
            }
        }

        if let Some(orbit) = &self.scopes[MAIN].decl.ui.orbit
            && !self.usage.follows_orbit()
            && !self.model.stage(Stage::Frame).is_empty()
        {
            let problem = self.problems.warning(orbit.span, "the orbit camera has no effect: no shader follows it");
            problem.help("a vertex shader multiplies each position by the builtin `view_projection`");
        }
        let Some(camera) = &self.model.ui.camera else { return };
        for side in &camera.world {
            let length = side.value(&self.model.env);
            if !(length.is_finite() && length > 0.0) {
                let message = format!("a side of the camera's `world` is {length}, so it is taken to be 1");
                self.problems.warning(side.span, message);
            }
        }
        if !self.usage.camera && !inputs.camera {
            let problem = self.problems.warning(camera.world[0].span, "the camera has no effect: no shader follows it");
            problem.help("a frame pass draws the world point `camera_center + (uv - 0.5) * camera_extent`");
        }
    }

    fn lint_included_sections(&mut self) {
        for scope in self.scopes.0.iter().skip(1) {
            let is_ignored = |section: &&Name| section.value != "rate" || scope.decl.rate != self.model.rate;
            for section in scope.decl.main_sections.iter().filter(is_ignored) {
                let start = Span { end: section.span.start, ..section.span };
                let message = format!("`{}` has no effect in an included file", section.value);
                self.problems.warning(start, message).help("only the main file's counts; copy there what you need");
            }
        }
    }
}

fn is_builtin(name: &str) -> bool {
    Builtin::is_reserved(name) || name == "ticks_per_second"
}
