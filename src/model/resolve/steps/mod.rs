//! The phase that turns each stage into steps: it applies `after`, and writes out includes.

mod after;
mod context;
mod defaults;

use std::collections::HashSet;
use std::ops::Range;

pub use context::{KeyedTerms, PassContext};

use super::budget::Budget;
use super::expr::Site;
use super::generate::Wiring;
use super::keys::KeyKind;
use super::lint;
use super::resolver::Resolver;
use crate::ids::IdVec;
use crate::limits;
use crate::model::{Expr, Formula, Loop, LoopId, Pass, PassId, PassKind, Step};
use crate::source::FileId;
use crate::syntax::expr::{Operator, Term};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, PassDecl, Passes};
use crate::syntax::pipeline::Stage;
use crate::syntax::read::Unique;

/// Later code may assume that no `Include` is left, that steps are in running order, and that their number and the
/// depth of the loops are within the limits.
#[derive(Default)]
pub struct Steps {
    /// By [`Stage`].
    pub stages: [Vec<Step>; 4],
    /// Each is [`PassKind::Broken`] and uses nothing, until its part of `pending` is resolved.
    pub passes: IdVec<PassId, Pass>,
    /// None has its `flag` yet.
    pub loops: IdVec<LoopId, Loop>,
    pub pending: Pending,
    /// Whether errors made it leave passes out.
    pub incomplete: bool,
}

/// What must wait until the shaders have given the buffers their types.
#[derive(Default)]
pub struct Pending {
    /// One for each pass, in the same order.
    pub passes: Vec<PendingPass>,
    pub flags: Vec<PendingFlag>,
    /// The entries of `after` that name a pass inside an include, in full.
    pub included_after: Vec<Name>,
}

pub struct PendingPass {
    pub id: PassId,
    /// Never a `Loop` or an `Include`.
    pub body: Body,
    /// The path of its shader from its own file, with that file's `defaults` applied.
    pub shader: Option<Name>,
    /// Likewise, if its vertex stage is in another file than its fragment stage.
    pub vertex_shader: Option<Name>,
    pub context: PassContext,
    pub wiring: Wiring,
}

/// The `while` of a loop.
pub struct PendingFlag {
    pub id: LoopId,
    pub field: Name,
    pub site: Site,
}

struct Expander<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    budget: &'r mut Budget,
    /// The stages of each file that have been written out.
    expanded: HashSet<(FileId, Stage)>,
    steps: Steps,
}

pub fn expand(resolver: &mut Resolver, budget: &mut Budget) -> Steps {
    let mut expander = Expander { resolver, budget, expanded: HashSet::new(), steps: Steps::default() };
    expander.expect_default_keys();
    for stage in Stage::ALL {
        expander.steps.stages[stage as usize] = expander.file_steps(&PassContext::at_top_of(stage));
    }
    expander.excuse_default_keys();
    expander.steps.incomplete |= expander.budget.is_spent();
    expander.steps
}

impl<'a> Expander<'_, 'a> {
    /// One file's passes for the context's stage.
    fn file_steps(&mut self, context: &PassContext) -> Vec<Step> {
        let decl = &self.resolver.scopes[context.site.scope].decl;
        let passes = &decl.stages[context.source_stage as usize];
        self.expanded.insert((self.resolver.scopes[context.site.scope].file, context.source_stage));
        let mut seen = Unique::default();
        for pass in passes.descendants() {
            seen.admit(&pass.name, "pass", self.resolver.problems);
        }
        let mut steps = if context.source_stage == Stage::Init { self.included_inits(context) } else { Vec::new() };
        steps.extend(self.list_steps(passes, context));
        steps
    }

    /// The `init` of each included file runs before the including file's, unless that `init` includes it itself.
    fn included_inits(&mut self, context: &PassContext) -> Vec<Step> {
        let decl = &self.resolver.scopes[context.site.scope].decl;
        let mut placed = HashSet::new();
        for pass in decl.stages[Stage::Init as usize].descendants() {
            if let Some(Body::Include { stage: None | Some(Stage::Init), .. }) = pass.body {
                placed.insert(&pass.name.value);
            }
        }
        let mut steps = Vec::new();
        for pass in decl.stages.iter().flat_map(Passes::descendants) {
            if matches!(pass.body, Some(Body::Include { .. })) && placed.insert(&pass.name.value) {
                // Its `set` and `constants` apply to its `init` too, but its `when` and `stage` do not.
                if let Some(inner) = self.enter_entry(pass, None, context) {
                    let included = self.include_steps(&pass.name, None, &inner);
                    steps.extend(self.or_excused(included, &inner));
                }
            }
        }
        steps
    }

    fn list_steps(&mut self, passes: &'a Passes, context: &PassContext) -> Vec<Step> {
        self.steps.incomplete |= passes.incomplete;
        let needs = self.after_needs(passes, context.site.scope);
        let sorted = after::running_order(passes, &needs, self.resolver.problems);
        lint::idle_after(passes, &needs, self.resolver.problems);
        let mut steps = Vec::new();
        // By entry, the indices of the passes that it came to.
        let mut expansions: Vec<Range<usize>> = vec![0..0; needs.len()];
        for index in sorted {
            let entry = &passes.list[index];
            let first = self.steps.passes.len();
            steps.extend(self.entry_steps(entry, context));
            expansions[index] = first..self.steps.passes.len();
            if expansions[index].is_empty() {
                let Resolver { scopes, problems, .. } = self.resolver;
                lint::empty_entry(entry, scopes, context.site.scope, context.source_stage, problems);
            } else {
                let earlier = needs[index].iter().filter_map(|&need| expansions[need].clone().next_back());
                self.steps.passes[PassId(first)].after.extend(earlier.map(PassId));
            }
        }
        steps
    }

    fn entry_steps(&mut self, decl: &'a PassDecl, outer: &PassContext) -> Vec<Step> {
        let Some(context) = self.enter_entry(decl, decl.when.as_ref(), outer) else { return Vec::new() };
        let name = self.resolver.scopes[outer.site.scope].qualified(&decl.name);
        let steps = match &decl.body {
            Some(Body::Include { stage, .. }) => self.include_steps(&decl.name, *stage, &context),
            Some(Body::Loop { max, flag, passes }) => self.loop_steps(name, max, flag.as_ref(), passes, &context),
            Some(body) => self.pass_step(&decl.name, body, context.clone()).map(|step| vec![step]),
            None => None,
        };
        self.or_excused(steps, &context)
    }

    /// An entry with errors comes to no steps.
    fn or_excused(&mut self, steps: Option<Vec<Step>>, context: &PassContext) -> Vec<Step> {
        if steps.is_none() {
            self.steps.incomplete = true;
            self.resolver.usage.keys.excuse(context, self.resolver.scopes);
        }
        steps.unwrap_or_default()
    }

    /// The context inside an entry: `outer`, with the entry's `when`, `set` and `constants`. `None` once the pipeline
    /// is too large.
    fn enter_entry(&mut self, decl: &PassDecl, when: Option<&Term>, outer: &PassContext) -> Option<PassContext> {
        self.count_entry(decl, outer)?;
        self.resolver.enter(outer);
        let mut context = outer.clone();
        if let Some(own) = when.and_then(|when| self.resolver.formula(when, outer.site)) {
            if !self.resolver.scopes[outer.site.scope].path.is_library() {
                lint::when(self.resolver.model, &own, self.resolver.problems);
            }
            context.when = Some(match context.when {
                Some(inherited) => Formula { expr: Expr::binary(Operator::And, inherited.expr, own.expr), ..own },
                None => own,
            });
        }
        if let Some(Body::Loop { .. }) = decl.body {
            context.site.loops += 1;
        }
        for (key, terms) in decl.set.good() {
            self.resolver.usage.keys.expect_use(key, KeyKind::Set);
            let entry = KeyedTerms { key: key.clone(), terms: terms.clone(), site: context.site };
            context.inherited_bytes += entry.written_length();
            context.set.push(entry);
        }
        for (key, term) in decl.constants.good() {
            self.resolver.usage.keys.expect_use(key, KeyKind::Constants);
            let entry = KeyedTerms { key: key.clone(), terms: vec![term.clone()], site: context.site };
            context.inherited_bytes += entry.written_length();
            context.constants.push(entry);
        }
        Some(context)
    }

    /// Fails once the pipeline is too large. The entry's own text is counted with its file; what it inherits is not.
    fn count_entry(&mut self, decl: &PassDecl, outer: &PassContext) -> Option<()> {
        if self.budget.is_spent() {
            return None;
        }
        let allowance = match decl.body {
            Some(Body::Loop { .. }) => &mut self.budget.loops,
            Some(Body::Include { .. }) => &mut self.budget.includes[outer.stage as usize],
            _ => &mut self.budget.passes,
        };
        allowance.spend(1, decl.name.span, self.resolver.problems)?;
        self.budget.bytes.spend(outer.inherited_bytes, decl.name.span, self.resolver.problems)
    }

    /// `None` if the instance's file could not be read.
    fn include_steps(&mut self, name: &Name, stage: Option<Stage>, context: &PassContext) -> Option<Vec<Step>> {
        let instance = (*self.resolver.scopes[context.site.scope].children.get(&name.value)?)?;
        let mut inner = context.clone();
        inner.source_stage = stage.unwrap_or(context.source_stage);
        inner.site.scope = instance;
        inner.includes.push((instance, context.site.loops));
        Some(self.file_steps(&inner))
    }

    /// `context` counts the loop itself among the loops around it.
    fn loop_steps(
        &mut self,
        name: Name,
        max: &Term,
        flag: Option<&Name>,
        passes: &'a Passes,
        context: &PassContext,
    ) -> Option<Vec<Step>> {
        let Name { value: name, span } = name;
        if context.site.loops > limits::LOOP_DEPTH {
            let message = format!("loops are nested deeper than the limit of {}", limits::LOOP_DEPTH);
            return self.resolver.problems.error(span, message).none();
        }
        let outside = Site { loops: context.site.loops - 1, ..context.site };
        let max = self.resolver.count(max, "`max`", limits::ROUNDS, outside).unwrap_or(Formula::number(1.0, span));
        let mut inner = context.clone();
        let when = inner.when.take();
        let PassContext { stage, parent, .. } = *context;
        let id = LoopId(self.steps.loops.len());
        self.steps.loops.push(Loop { name, span, stage, when, parent, max, flag: None, steps: Vec::new() });
        inner.parent = Some(id);
        if let Some(flag) = flag {
            self.steps.pending.flags.push(PendingFlag { id, field: flag.clone(), site: outside });
            inner.while_flag = Some(flag.span);
        }
        self.steps.loops[id].steps = self.list_steps(passes, &inner);
        Some(vec![Step::Loop(id)])
    }

    fn pass_step(&mut self, own_name: &Name, body: &Body, mut context: PassContext) -> Option<Step> {
        let scope = &self.resolver.scopes[context.site.scope];
        let name = scope.qualified(own_name);
        let mut shader = None;
        if let Some(decl) = body.shader_use() {
            // A Show needs no shader, so none is looked for under its name.
            let is_named = decl.shader.is_some() || scope.decl.defaults.shader.is_some();
            if is_named || !matches!(body, Body::Show(_)) {
                shader = scope.decl.defaults.shader_of_pass(own_name, decl.shader.as_ref());
            }
            self.add_default_keys(&mut context, name.span)?;
        }
        let mut vertex_shader = None;
        if let Body::Render(decl) = body
            && let Some(file) = &decl.vertex_shader
        {
            let path = Some(scope.decl.defaults.shader_path(file));
            if decl.has_fragment_stage() && shader.is_some() {
                vertex_shader = path;
            } else if let Some(idle) = &decl.shader.shader {
                let problem =
                    self.resolver.problems.error(idle.span, "the pass has no fragment stage to take from this");
                return problem.help("remove it, or name the entry point with `fragment`").none();
            } else {
                shader = path;
            }
        }
        let id = PassId(self.steps.passes.len());
        self.steps.passes.push(Pass {
            name: name.value,
            span: name.span,
            stage: context.stage,
            when: context.when.take(),
            parent: context.parent,
            after: Vec::new(),
            uses: Vec::new(),
            kind: PassKind::Broken,
            map: None,
        });
        self.steps.pending.passes.push(PendingPass {
            id,
            body: body.clone(),
            shader,
            vertex_shader,
            context,
            wiring: Wiring::default(),
        });
        Some(Step::Pass(id))
    }
}
