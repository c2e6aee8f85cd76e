//! Binds each global that an entry point uses, and checks that the two sides agree.

use std::num::NonZeroU64;
use std::sync::Arc;

use indexmap::IndexMap;
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, StorageTextureAccess};
use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::uniform_block::uniform_block;
use super::{Binder, BoundGlobals, BoundStage};
use crate::diagnostic::all;
use crate::layout::Layout;
use crate::model::resolve::scope::{Entity, Found};
use crate::model::resolve::steps::PendingPass;
use crate::model::{Binding, BindingSource, Pass, ResourceId, SCREEN, SamplerId, Texture, Use, UseKind, View};
use crate::shader::generate::Link;
use crate::shader::{Global, GlobalKind};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;
use crate::syntax::read::{Entries, Keyword};

/// A global of a pass, for error messages.
struct Pairing<'a> {
    pass: &'a Pass,
    global: &'a Global,
    /// The value of its `bind` entry, if there is one.
    bound: Option<Span>,
}

impl Binder<'_, '_> {
    pub(super) fn bind_globals(
        &mut self,
        pass: &PendingPass,
        stages: &[BoundStage],
        bind: &Entries<Target>,
    ) -> Option<BoundGlobals> {
        let mut bindings = Vec::new();
        let mut uses = Vec::new();
        // Two files may each have a global of one name, and those need not have one type.
        for same_file in stages.chunk_by(|a, b| Arc::ptr_eq(&a.shader, &b.shader)) {
            bindings.push(self.bind_globals_of_file(pass, same_file, bind, &mut uses));
        }
        Some(BoundGlobals { bindings: all(bindings)?.into_iter().flatten().collect(), uses })
    }

    fn bind_globals_of_file(
        &mut self,
        pass: &PendingPass,
        stages: &[BoundStage],
        bind: &Entries<Target>,
        uses: &mut Vec<Use>,
    ) -> Option<Vec<Binding>> {
        let shader = &stages[0].shader;
        let mut globals: IndexMap<&str, (Global, ShaderStages)> = IndexMap::new();
        for BoundStage { entry, .. } in stages {
            for global in &entry.globals {
                let (merged, stages) = globals.entry(&global.name).or_insert((global.clone(), ShaderStages::NONE));
                merged.merge(global);
                *stages |= wgpu_naga_bridge::map_naga_stage(entry.stage);
            }
        }
        let mut bindings = all(globals
            .values()
            .map(|(global, stages)| self.binding(pass, global, shader.link(&global.name), *stages, bind, uses)))?;
        for (index, (global, _)) in globals.values().enumerate() {
            if let GlobalKind::Texture { samplers, .. } = &global.kind {
                self.allow_filtering(&mut bindings, uses, index, samplers)?;
            }
        }
        Some(bindings)
    }

    /// Adds to `uses` if the global is bound to a resource.
    fn binding(
        &mut self,
        pass: &PendingPass,
        global: &Global,
        link: Option<&Link>,
        visibility: ShaderStages,
        bind: &Entries<Target>,
        uses: &mut Vec<Use>,
    ) -> Option<Binding> {
        let defaults = &self.resolver.scopes[pass.context.site.scope].decl.defaults;
        let mut given = None;
        if let Some((key, target)) = bind.get(&global.name).or(defaults.bind.get(&global.name)) {
            self.resolver.usage.references.add(key.span, global.span);
            given = Some(target.as_ref()?);
        }
        let (ty, source) = match link {
            Some(link) => self.bind_generated(pass, global, link, uses)?,
            None => self.bind_global(pass, global, given, uses)?,
        };
        if visibility.contains(ShaderStages::VERTEX)
            && matches!(source, BindingSource::Use(index) if uses[index].writable)
        {
            if link.is_some() {
                return self.resolver.problems.error(global.span, "a vertex shader cannot write a resource").none();
            }
            let message = format!("a vertex shader cannot use `{}`, which is declared writable", global.name);
            let problem = self.resolver.problems.error(global.span, message);
            problem.also(self.resolver.model.passes[pass.id].span, "in this pass");
            return problem.help("declare a second, read-only global, and bind it to the same resource").none();
        }
        let padded = match &global.kind {
            GlobalKind::Uniform { layout, .. } | GlobalKind::Storage { layout, .. } => layout.has_explicit_padding(),
            _ => false,
        };
        let Global { span, early_read, .. } = *global;
        Some(Binding { name: global.name.clone(), span, visibility, ty, source, padded, early_read })
    }

    /// Marks the texture at `index` as filterable, if one of the `samplers` that it is sampled with filters.
    fn allow_filtering(
        &mut self,
        bindings: &mut [Binding],
        uses: &[Use],
        index: usize,
        samplers: &[String],
    ) -> Option<()> {
        let filtering = BindingType::Sampler(SamplerBindingType::Filtering);
        let sampler = bindings.iter().find(|other| samplers.contains(&other.name) && other.ty == filtering);
        let Some(sampler_span) = sampler.map(|sampler| sampler.span) else { return Some(()) };
        let Binding { ty: BindingType::Texture { sample_type, .. }, source: BindingSource::Use(used), .. } =
            &mut bindings[index]
        else {
            return Some(());
        };
        let resource = &self.resources[uses[*used].view.resource];
        let format = resource.texture?.format;
        if let TextureSampleType::Float { filterable } = sample_type
            && !format.is_depth_stencil_format()
        {
            *filterable = true;
            return Some(());
        }
        let message = format!("`{}` is a {} texture, which cannot be filtered", resource.name, format.keyword());
        let problem = self.resolver.problems.error(resource.span, message).also(sampler_span, "sampled with this");
        problem.help("give the sampler `filter: Nearest`").none()
    }

    /// `given` is what `bind` says. Without it, the global is bound to whatever has its name.
    pub(super) fn bind_global(
        &mut self,
        pending: &PendingPass,
        global: &Global,
        given: Option<&Target>,
        uses: &mut Vec<Use>,
    ) -> Option<(BindingType, BindingSource)> {
        let site = pending.context.site;
        let pass = &self.resolver.model.passes[pending.id];
        let target = given.cloned().unwrap_or_else(|| Target::whole(&global.name, pass.span));
        let (root, field) = self.resolver.split_field(site.scope, &target.name);
        let found = self.resolver.find(site.scope, &root.value);
        if let GlobalKind::Uniform { layout, used } = &global.kind
            && given.is_none()
            && !found.as_ref().is_some_and(|found| self.may_be_buffer(found))
        {
            let slots = uniform_block(self.resolver, pending, global, layout, used.as_ref())?;
            let size = layout.size(0).next_multiple_of(16);
            return Some((buffer_type(BufferBindingType::Uniform, true, size), BindingSource::Values { size, slots }));
        }
        let Some(found) = found else {
            // A `bind` entry that names nothing has been reported already.
            if given.is_none() {
                self.report_unbound(pending, global);
            }
            return None;
        };
        if let Some(declared) = found.declared {
            self.resolver.usage.references.add(global.span, declared);
        }
        let pairing = Pairing { pass, global, bound: given.map(|target| target.name.span) };
        let mut view = match (found.entity, field) {
            (Entity::Broken, _) => return None,
            (Entity::Table(table), _) => View::whole(self.table_resource(table, field, global, root.span)?, root.span),
            (_, Some(_)) => {
                return self.resolver.problems.error(root.span, "only a table's field can be bound on its own").none();
            }
            (Entity::Sampler(id), None) => return self.bind_sampler(id, &root, global),
            (Entity::Resource(_), None) => self.resolver.view_of(found, &target, site)?,
        };
        let (ty, how) = self.binding_type(&mut view, &pairing)?;
        let writable = match global.kind {
            GlobalKind::Storage { writable, .. } => writable,
            GlobalKind::StorageTexture { access, .. } => access != StorageTextureAccess::ReadOnly,
            _ => false,
        };
        let Global { reads, writes, span, .. } = *global;
        uses.push(Use { view, how, reads, writes, writable, overwrites: false, global: Some(span) });
        Some((ty, BindingSource::Use(uses.len() - 1)))
    }

    fn may_be_buffer(&self, found: &Found) -> bool {
        match found.entity {
            Entity::Resource(id) => self.resources[id].texture.is_none(),
            Entity::Broken => true,
            Entity::Sampler(_) | Entity::Table(_) => false,
        }
    }

    fn report_unbound(&mut self, pending: &PendingPass, global: &Global) {
        let pass = &self.resolver.model.passes[pending.id];
        let message = format!("pass \"{}\" uses `{}`, which is bound to nothing", pass.name, global.name);
        let problem = self.resolver.problems.error(global.span, message).also(pass.span, "in this pass");
        problem.suggest_near(&global.name, self.resolver.scopes.resource_names(pending.context.site.scope));
        problem.help(format!("declare it, or add `bind: {{\"{}\": \"resource\"}}`", global.name));
    }

    fn bind_sampler(&mut self, id: SamplerId, name: &Name, global: &Global) -> Option<(BindingType, BindingSource)> {
        let sampler = self.resolver.model.samplers[id];
        let ty = match (&global.kind, sampler.compare) {
            (GlobalKind::Sampler { comparison: true }, Some(_)) => SamplerBindingType::Comparison,
            (GlobalKind::Sampler { comparison: false }, None) if sampler.filters() => SamplerBindingType::Filtering,
            (GlobalKind::Sampler { comparison: false }, None) => SamplerBindingType::NonFiltering,
            (_, compare) => {
                let wanted = if compare.is_some() { "sampler_comparison" } else { "sampler" };
                let message =
                    format!("`{}` must be declared as a `{wanted}` to be bound to `{}`", global.name, name.value);
                return self.resolver.problems.error(global.span, message).also(name.span, "bound here").none();
            }
        };
        Some((BindingType::Sampler(ty), BindingSource::Sampler(id)))
    }

    fn binding_type(&mut self, view: &mut View, pairing: &Pairing) -> Option<(BindingType, UseKind)> {
        let id = view.resource;
        match (&pairing.global.kind, self.resources[id].texture) {
            (GlobalKind::Uniform { layout, .. }, None) => {
                self.give_type(id, layout, pairing.global)?;
                let size = layout.size(0).next_multiple_of(16);
                Some((buffer_type(BufferBindingType::Uniform, false, size), UseKind::Uniform))
            }
            (GlobalKind::Storage { layout, writable }, None) => {
                self.give_type(id, layout, pairing.global)?;
                Some((buffer_type(BufferBindingType::Storage { read_only: !writable }, false, 0), UseKind::Storage))
            }
            (&GlobalKind::Texture { dimension, sample, .. }, Some(texture)) => {
                self.check_sample_type(id, texture, sample, pairing)?;
                self.check_dimension(view, dimension, pairing)?;
                let ty = BindingType::Texture { sample_type: sample, view_dimension: dimension, multisampled: false };
                Some((ty, UseKind::Sampled))
            }
            (&GlobalKind::StorageTexture { dimension, format, access }, Some(texture)) => {
                self.check_storage_format(id, texture, format, access, pairing)?;
                self.check_dimension(view, dimension, pairing)?;
                self.resolver.narrow_to_one_mip(view);
                Some((BindingType::StorageTexture { access, format, view_dimension: dimension }, UseKind::Storage))
            }
            (kind, texture) => {
                let declared = match kind {
                    GlobalKind::Sampler { .. } => "a sampler",
                    _ if texture.is_some() => "a buffer",
                    _ => "a texture",
                };
                self.mismatch(id, pairing, &format!("declares it as {declared}"), "bind the global to something else")
            }
        }
    }

    fn check_sample_type(
        &mut self,
        id: ResourceId,
        texture: Texture,
        declared: TextureSampleType,
        pairing: &Pairing,
    ) -> Option<()> {
        let actual = texture.sample_type()?;
        let reads_floats = matches!(declared, TextureSampleType::Float { .. });
        let has_floats = matches!(actual, TextureSampleType::Float { .. } | TextureSampleType::Depth);
        if declared == actual || (reads_floats && has_floats) {
            return Some(());
        }
        let values = match declared {
            TextureSampleType::Float { .. } => "floats",
            TextureSampleType::Uint => "unsigned integers",
            TextureSampleType::Sint => "signed integers",
            TextureSampleType::Depth => "depths",
        };
        let fitting_type = match actual {
            TextureSampleType::Float { .. } => "texture_2d<f32>",
            TextureSampleType::Uint => "texture_2d<u32>",
            TextureSampleType::Sint => "texture_2d<i32>",
            TextureSampleType::Depth => "texture_depth_2d",
        };
        let help = format!("declare it as {fitting_type}, or change the format");
        self.mismatch(id, pairing, &format!("reads it as {values}"), &help)
    }

    fn check_storage_format(
        &mut self,
        id: ResourceId,
        texture: Texture,
        declared: TextureFormat,
        access: StorageTextureAccess,
        pairing: &Pairing,
    ) -> Option<()> {
        if declared != texture.format {
            let help = match wgpu_naga_bridge::map_storage_format_to_naga(texture.format) {
                Some(_) => format!("declare it with {}, or change the format", texture.format.keyword().to_lowercase()),
                None => "that format cannot be a storage texture; choose another, or use a Render pass".into(),
            };
            // A shader can name formats that a pipeline cannot, and which so have no keyword.
            return self.mismatch(id, pairing, &format!("stores it as {declared:?}"), &help);
        }
        let is_word = matches!(declared, TextureFormat::R32Uint | TextureFormat::R32Sint);
        if access == StorageTextureAccess::Atomic && !is_word {
            return self.mismatch(id, pairing, "uses it atomically", "use R32Uint or R32Sint");
        }
        Some(())
    }

    fn check_dimension(&mut self, view: &View, declared: TextureViewDimension, pairing: &Pairing) -> Option<()> {
        let whole = self.resources[view.resource].texture?.dimension;
        let actual = if view.layer.is_some() { TextureViewDimension::D2 } else { whole };
        let is_cube = matches!(declared, TextureViewDimension::Cube | TextureViewDimension::CubeArray);
        let is_cube_of_layers = is_cube && actual == TextureViewDimension::D2Array;
        if declared == actual || is_cube_of_layers {
            return Some(());
        }
        let in_wgsl = |dimension| match dimension {
            TextureViewDimension::D2Array => "2d_array",
            TextureViewDimension::D3 => "3d",
            TextureViewDimension::Cube => "cube",
            TextureViewDimension::CubeArray => "cube_array",
            _ => "2d",
        };
        let help = format!("what is bound is {}; declare it so", in_wgsl(actual));
        self.mismatch(view.resource, pairing, &format!("declares it as {}", in_wgsl(declared)), &help)
    }

    /// The first global that is bound to a buffer gives it its type, and the others must agree.
    fn give_type(&mut self, id: ResourceId, layout: &Layout, global: &Global) -> Option<()> {
        let buffer = &mut self.resources[id];
        if buffer.type_span.is_none() {
            buffer.type_span = Some(global.span);
            buffer.layout = layout.clone();
        }
        if buffer.layout.agrees_with(layout) {
            return Some(());
        }
        let message = format!("shaders disagree on the type of `{}`", buffer.name);
        let problem = self.resolver.problems.error(global.span, message).here(format!("here it is {layout}"));
        problem.also(buffer.type_span, format!("here it is {}", buffer.layout)).also(buffer.span, "declared here");
        problem.help("declare the type once, in a file that both import").none()
    }

    /// Reports a global that does not suit its resource. `clash` completes a sentence about the pass.
    fn mismatch<T>(&mut self, id: ResourceId, pairing: &Pairing, clash: &str, help: &str) -> Option<T> {
        let resource = &self.resources[id];
        let what = match resource.texture.map(|texture| texture.format.keyword()) {
            Some(format) if format.starts_with('R') => format!("an {format} texture"),
            Some(format) => format!("a {format} texture"),
            None => "a buffer".into(),
        };
        let message = format!("`{}` is {what}, but pass \"{}\" {clash}", resource.name, pairing.pass.name);
        let declared = if id == SCREEN { pairing.pass.span } else { resource.span };
        let problem = self.resolver.problems.error(declared, message).here("declared here");
        problem.also(pairing.global.span, "used here").also(pairing.bound, "bound here").help(help).none()
    }
}

pub(super) fn buffer_type(ty: BufferBindingType, has_dynamic_offset: bool, size: usize) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: NonZeroU64::new(size as u64) }
}
