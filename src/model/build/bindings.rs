//! Binds each global that an entry point uses, and checks that the two sides agree.

use std::num::NonZeroU64;
use std::sync::Arc;

use indexmap::IndexMap;
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, StorageTextureAccess};
use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::Builder;
use super::expr::Purpose;
use super::scope::{Entity, ScopeId};
use super::steps::Context;
use crate::diagnostic::all;
use crate::layout::Layout;
use crate::model::{Binding, Bound, Formula, How, Mips, PassId, ResourceId, SamplerId, Use, View};
use crate::shader::{Entry, Global, GlobalKind};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;
use crate::syntax::read::Entries;

/// A global with what it is bound to, for error messages.
struct Pairing<'a> {
    pass: PassId,
    global: &'a Global,
    /// The `bind` entry, if there is one.
    bound: Option<Span>,
}

impl Builder<'_> {
    /// Reports a `bind` entry that names nothing, whether or not a pass uses it.
    pub fn check_named(&mut self, scope: ScopeId, target: &Target) {
        let root = split_field(&target.name).0;
        self.find_named(&root, Purpose::Overlay.at_top(scope));
    }

    pub fn bind_globals(
        &mut self,
        pass: PassId,
        entries: &[Arc<Entry>],
        bind: &Entries<Target>,
        context: &Context,
    ) -> Option<(Vec<Binding>, Vec<Use>)> {
        let mut globals: IndexMap<&str, (Global, ShaderStages)> = IndexMap::new();
        for (entry, global) in entries.iter().flat_map(|entry| entry.globals.iter().map(move |global| (entry, global)))
        {
            let (merged, stages) = globals.entry(&global.name).or_insert((global.clone(), ShaderStages::NONE));
            merged.merge(global);
            *stages |= wgpu_naga_bridge::map_naga_stage(entry.stage);
        }
        let mut uses = Vec::new();
        let defaults = self.scopes[context.site.scope].decl.clone();
        let mut bindings = all(globals.values().map(|(global, visibility)| {
            let given = bind.get(&global.name).or(defaults.defaults.bind.get(&global.name));
            let given = match given {
                Some((_, target)) => Some(target.as_ref()?),
                None => None,
            };
            let (ty, source) = self.bind_global(pass, global, given, context, &mut uses)?;
            if visibility.contains(ShaderStages::VERTEX) && matches!(source, Bound::Use(index) if uses[index].writable) {
                let message = format!("a vertex shader cannot use `{}`, which is declared writable", global.name);
                let help = "declare a second, read-only global, and bind it to the same resource";
                return self.problems.error(global.span, message).also(self.model.passes[pass].span, "in this pass").help(help).none();
            }
            let padded = matches!(&global.kind, GlobalKind::Uniform { layout, .. } | GlobalKind::Storage { layout, .. } if layout.has_explicit_padding());
            Some(Binding { name: global.name.clone(), span: global.span, visibility: *visibility, ty, source, padded, early_read: global.early_read })
        }))?;

        for (index, (global, _)) in globals.values().enumerate() {
            let GlobalKind::Texture { samplers, .. } = &global.kind else { continue };
            let filtering = BindingType::Sampler(SamplerBindingType::Filtering);
            let Some(sampler) =
                bindings.iter().find(|it| samplers.contains(&it.name) && it.ty == filtering).map(|it| it.span)
            else {
                continue;
            };
            let Binding { ty: BindingType::Texture { sample_type, .. }, source: Bound::Use(used), .. } =
                &mut bindings[index]
            else {
                continue;
            };
            let resource = &self.model.resources[uses[*used].view.resource];
            match (sample_type, resource.texture?.format) {
                (TextureSampleType::Float { filterable }, format) if !format.is_depth_stencil_format() => {
                    *filterable = true
                }
                (_, format) => {
                    let message = format!("`{}` is a {format:?} texture, which cannot be filtered", resource.name);
                    let problem = self.problems.error(resource.span, message).also(sampler, "sampled with this");
                    return problem.help("give the sampler `filter: Nearest`").none();
                }
            }
        }
        Some((bindings, uses))
    }

    fn bind_global(
        &mut self,
        pass: PassId,
        global: &Global,
        given: Option<&Target>,
        context: &Context,
        uses: &mut Vec<Use>,
    ) -> Option<(BindingType, Bound)> {
        let (site, pass_span) = (context.site, self.model.passes[pass].span);
        let target = given.cloned().unwrap_or_else(|| Target::whole(&global.name, pass_span));
        let (root, field) = split_field(&target.name);
        let found = self.find(site.scope, &root.value, site.purpose);
        let names_buffer =
            |entity| matches!(entity, Entity::Resource(id) if self.model.resources[id].texture.is_none());
        if let (GlobalKind::Uniform { layout, used }, None) = (&global.kind, given)
            && !found.as_ref().is_some_and(|found| names_buffer(found.entity) || matches!(found.entity, Entity::Broken))
        {
            let (size, slots) = (
                layout.size(0).next_multiple_of(16),
                self.uniform_block(pass, global, layout, used.as_ref(), context)?,
            );
            return Some((buffer_type(BufferBindingType::Uniform, true, size), Bound::Values { size, slots }));
        }
        let Some(found) = found else {
            // A `bind` entry that names nothing has been reported.
            let known = given.is_none().then(|| self.resource_names(site.scope))?;
            let message =
                format!("pass \"{}\" uses `{}`, which is bound to nothing", self.model.passes[pass].name, global.name);
            let problem = self.problems.error(global.span, message).also(pass_span, "in this pass");
            problem.suggest_near(&global.name, known);
            return problem.help(format!("declare it, or add `bind: {{\"{}\": \"resource\"}}`", global.name)).none();
        };
        let pairing = Pairing { pass, global, bound: given.map(|target| target.name.span) };
        let mut view = match (found.entity, field) {
            (Entity::Broken, _) => return None,
            (Entity::Table(table), _) => View::whole(self.table_resource(table, field, global, root.span)?, root.span),
            (_, Some(_)) => {
                return self.problems.error(root.span, "only a table's field can be bound on its own").none();
            }
            (Entity::Sampler(id), None) => return self.bind_sampler(id, &root, &pairing),
            (Entity::Resource(_), None) => self.view_of(found, &target, site)?,
        };
        let (ty, how) = self.binding_type(&mut view, &pairing)?;
        let writable = match global.kind {
            GlobalKind::Storage { writable, .. } => writable,
            GlobalKind::StorageTexture { access, .. } => access != StorageTextureAccess::ReadOnly,
            _ => false,
        };
        uses.push(Use {
            view,
            how,
            reads: global.reads,
            writes: global.writes,
            writable,
            overwrites: false,
            global: Some(global.span),
        });
        Some((ty, Bound::Use(uses.len() - 1)))
    }

    fn bind_sampler(&mut self, id: SamplerId, name: &Name, pairing: &Pairing) -> Option<(BindingType, Bound)> {
        let (sampler, global) = (self.model.samplers[id], pairing.global);
        let ty = match (&global.kind, sampler.compare) {
            (GlobalKind::Sampler { comparison: true }, Some(_)) => SamplerBindingType::Comparison,
            (GlobalKind::Sampler { comparison: false }, None) if sampler.filters() => SamplerBindingType::Filtering,
            (GlobalKind::Sampler { comparison: false }, None) => SamplerBindingType::NonFiltering,
            (_, compare) => {
                let wanted = if compare.is_some() { "sampler_comparison" } else { "sampler" };
                let message =
                    format!("`{}` must be declared as a `{wanted}` to be bound to `{}`", global.name, name.value);
                return self.problems.error(global.span, message).also(name.span, "bound here").none();
            }
        };
        Some((BindingType::Sampler(ty), Bound::Sampler(id)))
    }

    fn binding_type(&mut self, view: &mut View, pairing: &Pairing) -> Option<(BindingType, How)> {
        let id = view.resource;
        match (&pairing.global.kind, self.model.resources[id].texture) {
            (GlobalKind::Uniform { layout, .. }, None) => {
                self.give_type(id, layout, pairing)?;
                Some((
                    buffer_type(BufferBindingType::Uniform, false, layout.size(0).next_multiple_of(16)),
                    How::Uniform,
                ))
            }
            (GlobalKind::Storage { layout, writable }, None) => {
                self.give_type(id, layout, pairing)?;
                Some((buffer_type(BufferBindingType::Storage { read_only: !writable }, false, 0), How::Storage))
            }
            (&GlobalKind::Texture { dimension, sample, .. }, Some(texture)) => {
                let actual = texture.format.sample_type(None, None)?;
                let float = |it| matches!(it, TextureSampleType::Float { .. });
                if sample != actual && !(float(sample) && (float(actual) || actual == TextureSampleType::Depth)) {
                    let help = format!("declare it as {}, or change the format", sample_words(actual).1);
                    return self.mismatch(id, pairing, &format!("reads it as {}", sample_words(sample).0), &help);
                }
                self.check_dimension(view, dimension, pairing)?;
                Some((
                    BindingType::Texture { sample_type: sample, view_dimension: dimension, multisampled: false },
                    How::Sampled,
                ))
            }
            (&GlobalKind::StorageTexture { dimension, format, access }, Some(texture)) => {
                if format != texture.format {
                    let help = match wgpu_naga_bridge::map_storage_format_to_naga(texture.format) {
                        Some(_) => format!(
                            "declare it with {}, or change the format",
                            format!("{:?}", texture.format).to_lowercase()
                        ),
                        None => "that format cannot be a storage texture; choose another, or use a Render pass".into(),
                    };
                    return self.mismatch(id, pairing, &format!("stores it as {format:?}"), &help);
                }
                let is_word = matches!(format, TextureFormat::R32Uint | TextureFormat::R32Sint);
                if access == StorageTextureAccess::Atomic && !is_word {
                    return self.mismatch(id, pairing, "uses it atomically", "use R32Uint or R32Sint");
                }
                self.check_dimension(view, dimension, pairing)?;
                self.single_mip(view);
                Some((BindingType::StorageTexture { access, format, view_dimension: dimension }, How::Storage))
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

    /// What is written is one mip level, the largest unless the view says otherwise.
    pub fn single_mip(&self, view: &mut View) {
        if !matches!(self.model.resources[view.resource].size.mips, Mips::One) {
            view.mip.get_or_insert(Formula::number(0.0, view.span));
        }
    }

    fn check_dimension(&mut self, view: &View, declared: TextureViewDimension, pairing: &Pairing) -> Option<()> {
        let actual = if view.layer.is_some() {
            TextureViewDimension::D2
        } else {
            self.model.resources[view.resource].texture?.dimension
        };
        if declared == actual || (declared, actual) == (TextureViewDimension::Cube, TextureViewDimension::D2Array) {
            return Some(());
        }
        let words = |dimension| match dimension {
            TextureViewDimension::D2Array => "2d_array",
            TextureViewDimension::D3 => "3d",
            TextureViewDimension::Cube => "cube",
            _ => "2d",
        };
        let help = format!("what is bound is {}; declare it so", words(actual));
        self.mismatch(view.resource, pairing, &format!("declares it as {}", words(declared)), &help)
    }

    fn give_type(&mut self, id: ResourceId, layout: &Layout, pairing: &Pairing) -> Option<()> {
        let resource = &mut self.model.resources[id];
        let first = *self.typed.entry(id).or_insert_with(|| {
            resource.layout = layout.clone();
            pairing.global.span
        });
        if resource.layout.agrees_with(layout) {
            return Some(());
        }
        let problem =
            self.problems.error(pairing.global.span, format!("shaders disagree on the type of `{}`", resource.name));
        problem.here(format!("here it is {layout}")).also(first, format!("here it is {}", resource.layout));
        problem.also(resource.span, "declared here").help("declare the type once, in a file that both import").none()
    }

    fn mismatch<T>(&mut self, id: ResourceId, pairing: &Pairing, clash: &str, help: &str) -> Option<T> {
        let (resource, pass) = (&self.model.resources[id], &self.model.passes[pairing.pass]);
        let what = resource.texture.map_or("a buffer".into(), |texture| {
            let name = format!("{:?}", texture.format);
            format!("{} {name} texture", if name.starts_with('R') { "an" } else { "a" })
        });
        let message = format!("`{}` is {what}, but pass \"{}\" {clash}", resource.name, pass.name);
        let declared = if id == crate::model::SCREEN { pass.span } else { resource.span };
        let problem =
            self.problems.error(declared, message).here("declared here").also(pairing.global.span, "used here");
        problem.also(pairing.bound, "bound here").help(help).none()
    }
}

fn buffer_type(ty: BufferBindingType, has_dynamic_offset: bool, size: usize) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: NonZeroU64::new(size as u64) }
}

fn split_field(name: &Name) -> (Name, Option<&str>) {
    let (root, field) = name.value.split_once('.').map_or((&*name.value, None), |(root, field)| (root, Some(field)));
    (Name { value: root.into(), span: name.span }, field)
}

/// What a shader sees, and how it declares that.
fn sample_words(sample: TextureSampleType) -> (&'static str, &'static str) {
    match sample {
        TextureSampleType::Float { .. } => ("floats", "texture_2d<f32>"),
        TextureSampleType::Uint => ("unsigned integers", "texture_2d<u32>"),
        TextureSampleType::Sint => ("signed integers", "texture_2d<i32>"),
        TextureSampleType::Depth => ("depths", "texture_depth_2d"),
    }
}
