//! Binds the globals of generated text, as their links say.

use wgpu::{BindingType, BufferBindingType};

use super::Binder;
use super::globals::buffer_type;
use crate::layout::Layout;
use crate::model::resolve::generate::Job;
use crate::model::resolve::steps::PendingPass;
use crate::model::{BindingSource, Formula, UniformScalar, Use, UseKind};
use crate::shader::generate::{Link, Subject};
use crate::shader::{Global, GlobalKind};
use crate::syntax::node::Name;
use crate::syntax::pass::Target;

impl Binder<'_, '_> {
    /// Adds to `uses` if the global is bound to a resource.
    pub(super) fn bind_generated(
        &mut self,
        pass: &PendingPass,
        global: &Global,
        link: &Link,
        uses: &mut Vec<Use>,
    ) -> Option<(BindingType, BindingSource)> {
        let wiring = &pass.wiring;
        let target = match (link, &wiring.job, &global.kind) {
            (Link::Contents(Subject::Named(name)), ..) => return self.bind_accessed(pass, global, name, uses),
            (Link::Size(subject), _, GlobalKind::Uniform { layout, .. }) => {
                let view = self.resolver.subject_view(pass, subject, global.span)?;
                return Some(values(layout, &self.resolver.view_size(&view)));
            }
            (Link::View, _, GlobalKind::Uniform { layout, .. }) => return Some(values(layout, &wiring.view)),
            (Link::Result, Job::Finish { into, .. }, _) => return self.bind_result(pass, global, into, uses),
            (Link::Contents(Subject::Over), ..) => wiring.over.as_ref()?,
            (Link::Partials, ..) => wiring.partials.as_ref()?,
            (Link::Measured(wanted), Job::Draw { measured }, _) => {
                measured.iter().find(|(measurement, _)| measurement == wanted).map(|(_, buffer)| buffer)?
            }
            _ => return None,
        };
        let bound = self.bind_global(pass, global, Some(target), uses)?;
        // Generated code that writes one of these writes all of it that anything reads.
        let used = uses.last_mut()?;
        used.overwrites = used.writes;
        Some(bound)
    }

    /// Binds the global behind `name_at` or `name_set`.
    fn bind_accessed(
        &mut self,
        pass: &PendingPass,
        global: &Global,
        name: &str,
        uses: &mut Vec<Use>,
    ) -> Option<(BindingType, BindingSource)> {
        let target = self.resolver.named_target(pass, name, global.span)?;
        // Messages speak of the name that the user wrote.
        let as_written = Global { name: name.into(), ..global.clone() };
        let is_given = target.name.span != global.span;
        let bound = self.bind_global(pass, &as_written, is_given.then_some(&target), uses)?;
        self.resolver.usage.accessed.insert(uses.last()?.view.resource);
        Some(bound)
    }

    /// The global sees the buffer as plain scalars, so it says nothing about the buffer's type.
    fn bind_result(
        &mut self,
        pass: &PendingPass,
        global: &Global,
        into: &Name,
        uses: &mut Vec<Use>,
    ) -> Option<(BindingType, BindingSource)> {
        let root = into.value.split(['.', '[']).next()?;
        let view = self.resolver.view(&Target::whole(root, into.span), pass.context.site)?;
        if self.resources[view.resource].texture.is_some() {
            return self.resolver.problems.error(into.span, format!("`{root}` is a texture, not a buffer")).none();
        }
        let is_whole = root == into.value;
        uses.push(Use { global: Some(global.span), ..Use::write(view, UseKind::Storage, is_whole) });
        let ty = buffer_type(BufferBindingType::Storage { read_only: false }, false, 0);
        Some((ty, BindingSource::Use(uses.len() - 1)))
    }
}

/// A uniform block whose numbers are `formulas`, in order.
fn values(layout: &Layout, formulas: &[Formula]) -> (BindingType, BindingSource) {
    let mut formulas = formulas.iter().cloned();
    let mut slots = Vec::new();
    layout.each_scalar("", 0, 0, &mut |_, scalar, offset| {
        if let Some(value) = formulas.next() {
            slots.push(UniformScalar { offset, scalar, varies: value.expr.varies(), value });
        }
    });
    let size = layout.size(0).next_multiple_of(16);
    (buffer_type(BufferBindingType::Uniform, true, size), BindingSource::Values { size, slots })
}
