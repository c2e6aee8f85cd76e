//! Resources' sizes, types and starting contents.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::Builder;
use super::expr::Purpose;
use super::order::order;
use super::scope::{Entity, ScopeId};
use crate::diagnostic::cycle_text;
use crate::layout::{Layout, Scalar};
use crate::limits;
use crate::model::{Builtin, Expr, Formula, Mips, ResourceId, Role, SCREEN, Size, StartFile, Var};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::resource::{Axes, OrAll, TextureDecl, TextureSize};

impl Builder<'_> {
    pub fn resolve_sizes(&mut self) {
        self.model.resources[SCREEN].size.axes = screen_axes(self.model.resources[SCREEN].span);
        for scope in (0..self.scopes.len()).map(ScopeId) {
            let decl = self.scopes[scope].decl.clone();
            for (name, texture) in decl.textures.good() {
                if let Some(id) = self.declared_resource(scope, name) {
                    let size = self.texture_size(scope, id, texture);
                    self.set_size(id, size);
                }
            }
            for (name, buffer) in decl.buffers.good() {
                if let Some(id) = self.declared_resource(scope, name) {
                    let terms = buffer.count.as_ref().map_or(&[][..], |axes| &axes.0);
                    let axes = self.formulas(terms, Purpose::BufferSize.at_top(scope));
                    self.set_size(id, axes.map(|axes| Size { axes, mips: Mips::One }));
                }
            }
        }

        let needs: Vec<Vec<usize>> =
            self.model.resource_ids().map(|id| self.size_needs(id).map(|it| it.0).collect()).collect();
        let (sorted, cycles) = order(&needs);
        for cycle in cycles {
            let ring: Vec<_> = cycle.iter().map(|&id| &*self.model.resources[id].name).collect();
            self.problems.error(self.model.resources[cycle[0]].span, format!("size cycle: {}", cycle_text(&ring)));
            self.spoiled.extend(cycle.into_iter().map(ResourceId));
        }
        self.model.size_order = sorted.into_iter().map(ResourceId).collect();
        for id in self.model.size_order.clone() {
            let direct = self.size_vars(id).any(|var| matches!(var, Var::Builtin(..)));
            let window_sized = direct || self.size_needs(id).any(|need| self.model.resources[need].window_sized);
            let resource = &mut self.model.resources[id];
            resource.window_sized = window_sized;
            if window_sized && (resource.readback || self.data.contains_key(&id)) {
                self.problems.error(resource.span, "what is sized from the screen cannot have `readback` or a `file`");
            }
        }
    }

    /// `None` if the declaration has errors, repeats a name, or is bound to a resource of the including file.
    pub fn declared_resource(&self, scope: ScopeId, name: &Name) -> Option<ResourceId> {
        match self.scopes[scope].names.get(&name.value) {
            Some(&Entity::Resource(id)) if self.model.resources[id].span == name.span => Some(id),
            _ => None,
        }
    }

    fn set_size(&mut self, id: ResourceId, size: Option<Size>) {
        match size {
            Some(size) => self.model.resources[id].size = size,
            None => {
                self.spoiled.insert(id);
            }
        }
    }

    fn size_vars(&self, id: ResourceId) -> impl Iterator<Item = &Var> {
        let size = &self.model.resources[id].size;
        let mips = if let Mips::Count(mips) = &size.mips { Some(mips) } else { None };
        size.axes.iter().chain(mips).flat_map(|formula| formula.expr.vars())
    }

    fn size_needs(&self, id: ResourceId) -> impl Iterator<Item = ResourceId> {
        self.size_vars(id).filter_map(|var| if let Var::Measure(other, _) = var { Some(*other) } else { None })
    }

    fn texture_size(&mut self, scope: ScopeId, id: ResourceId, decl: &TextureDecl) -> Option<Size> {
        let (site, span) = (Purpose::TextureSize.at_top(scope), self.model.resources[id].span);
        let flat = self.model.resources[id].texture?.dimension == wgpu::TextureViewDimension::D2;
        let decides = self.data.get(&id).filter(|start| decl.size.is_none() || (start.is_given() && flat));
        let axes = match (decides.and_then(|start| start.data.size()), &decl.size) {
            (Some(size), _) => Some(size.map(|len| Formula::number(len as f64, span)).into()),
            (None, Some(TextureSize::Screen)) => Some(screen_axes(span)),
            (None, Some(TextureSize::Axes(Axes(terms)))) => self.formulas(terms, site),
            (None, None) if self.spoiled.contains(&id) => None,
            (None, None) => {
                self.problems.error(span, "its file is not a picture, so the texture needs a `size`").none()
            }
        };
        let layers = self.formulas(decl.layers.as_slice(), site);
        let mips = match &decl.mips {
            None => Mips::One,
            Some(OrAll(None)) => Mips::All,
            Some(OrAll(Some(term))) => Mips::Count(self.formula(term, site)?),
        };
        Some(Size { axes: [axes?, layers?].concat(), mips })
    }

    /// Gives a type to each buffer that no entry point uses. `copies` are the two ends of each `Copy`.
    pub fn type_unused_buffers(&mut self, copies: &[[ResourceId; 2]], doubtful: bool) {
        let is_buffer = |this: &Self, id: ResourceId| this.model.resources[id].texture.is_none();
        // A pass with errors may well declare it.
        let has_errors = self.problems.errors() > 0;
        self.spread_types_along(copies);
        for id in self
            .model
            .resource_ids()
            .filter(|id| !self.typed.contains_key(id) && is_buffer(self, *id))
            .collect::<Vec<_>>()
        {
            let resource = &mut self.model.resources[id];
            let (counted, own_name) =
                (!resource.size.axes.is_empty(), resource.name.rsplit('/').next().unwrap_or_default());
            let declared = self.shaders.values().filter_map(|it| it.shader.as_ref()?.storage_layout(own_name));
            let earlier = self.settings.layouts.get(&resource.name).cloned();
            let known = declared.chain(earlier).find(|layout| layout.tail().is_some() == counted);
            let word = Layout::Scalar(Scalar::U32);
            if known.is_none() && doubtful {
                self.spoiled.insert(id);
            } else if known.is_none() && !has_errors {
                self.usage.untyped.insert(id);
                self.problems.warning(
                    resource.span,
                    format!("no shader declares `{}`, so it is taken to hold u32", resource.name),
                );
            }
            resource.layout = known.unwrap_or(if counted { Layout::runtime_array(word) } else { word });
        }
    }

    /// A buffer with no type takes that of the nearest buffer that it is copied from or to.
    fn spread_types_along(&mut self, copies: &[[ResourceId; 2]]) {
        let mut partners = HashMap::<ResourceId, Vec<ResourceId>>::new();
        for &[from, to] in copies {
            partners.entry(from).or_default().push(to);
            partners.entry(to).or_default().push(from);
        }
        let mut typed: VecDeque<_> =
            copies.iter().flatten().copied().filter(|id| self.typed.contains_key(id)).collect();
        while let Some(source) = typed.pop_front() {
            for partner in partners.remove(&source).unwrap_or_default() {
                if !self.typed.contains_key(&partner) && self.model.resources[partner].texture.is_none() {
                    self.model.resources[partner].layout = self.model.resources[source].layout.clone();
                    self.typed.insert(partner, self.typed[&source]);
                    typed.push_back(partner);
                }
            }
        }
    }

    pub fn measure_resources(&mut self) {
        for id in self.model.size_order.clone() {
            let sound = !self.spoiled.contains(&id) && !self.size_needs(id).any(|need| self.spoiled.contains(&need));
            if !sound || self.measure(id).is_none() {
                self.spoiled.insert(id);
            }
        }
    }

    fn measure(&mut self, id: ResourceId) -> Option<()> {
        let resource = &self.model.resources[id];
        let (name, declared) = (&resource.name, self.typed.get(&id).copied());
        match (resource.layout.tail(), resource.size.axes.first()) {
            (Some(_), None) => {
                let problem = self.problems.error(resource.span, format!("the buffer `{name}` needs a `count`"));
                return problem.also(declared, "its array has no length of its own").none();
            }
            (None, Some(count)) if resource.role != Role::Table => {
                let problem =
                    self.problems.error(count.span, format!("`{name}` has a fixed size, and takes no `count`"));
                return problem.also(declared, "this holds no runtime-sized array").none();
            }
            _ => {}
        }
        let shape = resource.measure(&self.model.env, self.problems)?;
        let (bytes, limit) =
            (resource.bytes(shape), if resource.readback { limits::READBACK_BYTES } else { limits::GPU_BYTES });
        if bytes > limit {
            let what = if resource.readback { "a readback buffer" } else { "GPU memory" };
            let message = format!(
                "`{name}` takes {} MiB, over the limit of {} MiB for {what}",
                bytes.div_ceil(1 << 20),
                limit >> 20
            );
            return self.problems.error(resource.span, message).none();
        }
        self.model.env.shapes[id] = shape;
        let Some(StartFile { path, span, is_expected, data }) = self.data.remove(&id) else { return Some(()) };
        match data.load(&resource.outline(shape)) {
            Ok(data) => self.model.resources[id].file = Some(Arc::new(StartFile { path, span, is_expected, data })),
            Err(cause) => {
                let message = format!("`{name}` cannot start from `{path}`: {cause}");
                return self.problems.error(span.unwrap_or(resource.span), message).none();
            }
        }
        Some(())
    }
}

fn screen_axes(span: Span) -> Vec<Formula> {
    [0, 1].map(|lane| Formula { expr: Expr::Var(Var::Builtin(Builtin::ScreenSize, lane)), span }).into()
}
