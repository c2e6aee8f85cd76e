//! What one pass gives to the generated globals and overrides of its shader.

use crate::layout::Layout;
use crate::model::resolve::expr::length_of_view;
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::steps::PendingPass;
use crate::model::{Formula, View};
use crate::shader::generate::Subject;
use crate::shader::generate::show::Measurement;
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;

/// A pass that was written as a `Compute` or a `Render` has the default.
#[derive(Clone, Default)]
pub struct Wiring {
    pub job: Job,
    pub over: Option<Target>,
    /// Where a `Reduce` keeps the result of each workgroup.
    pub partials: Option<Target>,
    /// The numbers of a `Show`'s view, in order.
    pub view: Vec<Formula>,
}

#[derive(Clone, Default)]
pub enum Job {
    /// It runs one of the shader's own entry points.
    #[default]
    Plain,
    Map {
        reach: Option<Term>,
    },
    /// The first pass of a `Reduce`.
    Fold,
    /// The second, which writes a value of type `layout` to a buffer or a field.
    Finish {
        into: Name,
        layout: Layout,
    },
    /// A draw of a `Show`.
    Draw {
        measured: Vec<(Measurement, Target)>,
    },
}

impl Resolver<'_> {
    /// What a pass means by the subject of a link that is declared at `span`.
    pub fn subject_view(&mut self, pass: &PendingPass, subject: &Subject, span: Span) -> Option<View> {
        let target = match subject {
            Subject::Over => pass.wiring.over.clone()?,
            Subject::Named(name) => self.named_target(pass, name, span)?,
        };
        self.view(&target, pass.context.site)
    }

    /// What `bind` gives for the `x` of `x_at`, or else `x` itself.
    pub fn named_target(&mut self, pass: &PendingPass, name: &str, span: Span) -> Option<Target> {
        let Some((key, target)) = super::lookup::bind_entry(self.scopes, pass, name) else {
            return Some(Target::whole(name, span));
        };
        self.usage.accessor_binds.insert(key.span);
        self.usage.references.add(key.span, span);
        target.clone()
    }

    /// A view's size along each of the three axes.
    pub fn view_size(&self, view: &View) -> [Formula; 3] {
        let is_layered = self.model.resources[view.resource].texture.is_some_and(|texture| texture.is_layered());
        [0, 1, 2].map(|axis| Formula { expr: length_of_view(view, axis, is_layered), span: view.span })
    }
}
