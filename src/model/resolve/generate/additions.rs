//! The passes and resources that generated code needs beside those in the files.

use std::collections::{HashMap, HashSet};

use crate::layout::Layout;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::scope::{Entity, ScopeId};
use crate::model::resolve::steps::PassContext;
use crate::model::resolve::usage::Usage;
use crate::model::{Formula, Pass, PassId, PassKind, Resource, ResourceId, Role, Shape, Step, Texture};
use crate::source::Span;
use crate::syntax::node::Spanned;
use crate::syntax::pass::Target;

#[derive(Default)]
pub struct Additions {
    /// The id of the first of `passes`.
    first_pass: usize,
    passes: Vec<Pass>,
    /// For a pass of the files, the new passes that run just before it and just after it.
    before: HashMap<PassId, Vec<Step>>,
    after: HashMap<PassId, Vec<Step>>,
    /// Each with the scope that knows it, and its name there.
    transients: Vec<(ScopeId, String, Resource)>,
    /// The full names of all resources, once a transient is added.
    taken: HashSet<String>,
    /// The buffers that a `Reduce` writes whole, each with the result's type and where that comes from.
    pub result_types: Vec<(ResourceId, Layout, Span)>,
    /// Where passes were left out because of errors.
    pub dropped: Vec<PassContext>,
}

/// Where a new pass runs, beside the pass that it helps.
#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
}

/// A resource that only generated code uses.
pub struct Transient {
    pub texture: Option<Texture>,
    /// `None` for a texture.
    pub layout: Option<Layout>,
    pub axes: Vec<Formula>,
    pub window_sized: bool,
}

impl Additions {
    pub fn after(known: &Known) -> Self {
        Self { first_pass: known.model.passes.len(), ..Self::default() }
    }

    /// Adds a pass called `main.part`, which runs whenever `main` does.
    pub fn add_pass(&mut self, known: &Known, main: PassId, part: &str, side: Side) -> PassId {
        let Pass { name, span, stage, when, parent, .. } = &known.model.passes[main];
        let id = PassId(self.first_pass + self.passes.len());
        self.passes.push(Pass {
            name: format!("{name}.{part}"),
            span: *span,
            stage: *stage,
            when: when.clone(),
            parent: *parent,
            after: Vec::new(),
            uses: Vec::new(),
            kind: PassKind::Broken,
            map: None,
        });
        let neighbours = match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        };
        neighbours.entry(main).or_default().push(Step::Pass(id));
        id
    }

    /// Adds a transient called `main/part`, and returns how the passes of `scope` name it.
    pub fn add_transient(
        &mut self,
        known: &Known,
        scope: ScopeId,
        main: PassId,
        part: &str,
        kind: Transient,
    ) -> Target {
        if self.taken.is_empty() {
            self.taken.extend(known.model.resources.iter().map(|resource| resource.name.clone()));
        }
        let pass = &known.model.passes[main];
        let prefix = &known.scopes[scope].prefix;
        // A pass's name may hold what a resource's may not.
        let stem = pass.name[prefix.len()..].replace(['.', '[', '='], " ");
        let mut name = format!("{stem}/{part}");
        let mut number = 1;
        while !self.taken.insert(format!("{prefix}{name}")) {
            number += 1;
            name = format!("{stem}/{part} {number}");
        }
        let mut resource = Resource::new(format!("{prefix}{name}"), pass.span, kind.texture, Role::Transient);
        resource.size.axes = kind.axes;
        resource.window_sized = kind.window_sized;
        if let Some(layout) = kind.layout {
            resource.layout = layout;
            resource.type_span = Some(pass.span);
        }
        let target = Target::whole(&name, pass.span);
        self.transients.push((scope, name, resource));
        target
    }

    pub fn apply(self, known: &mut Known, usage: &mut Usage) {
        for context in &self.dropped {
            known.model.incomplete = true;
            usage.keys.excuse(context, &known.scopes);
        }
        let model = &mut known.model;
        for (id, layout, span) in self.result_types {
            let buffer = &mut model.resources[id];
            if buffer.texture.is_none() && buffer.type_span.is_none() {
                buffer.layout = layout;
                buffer.type_span = Some(span);
            }
        }
        for (scope, name, resource) in self.transients {
            let id = ResourceId(model.resources.len());
            known.scopes.0[scope].names.insert(name, Spanned { value: Entity::Resource(id), span: resource.span });
            model.resources.push(resource);
            model.env.shapes.push(Shape::ONE);
            model.size_order.push(id);
        }
        model.passes.extend(self.passes);
        for steps in model.stages.iter_mut().chain(model.loops.iter_mut().map(|the_loop| &mut the_loop.steps)) {
            for step in std::mem::take(steps) {
                let Step::Pass(id) = step else {
                    steps.push(step);
                    continue;
                };
                steps.extend(self.before.get(&id).into_iter().flatten());
                steps.push(step);
                steps.extend(self.after.get(&id).into_iter().flatten());
            }
        }
    }
}
