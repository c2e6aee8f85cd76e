//! Turns each stage into steps: applies `after`, and expands includes.

use std::collections::HashMap;
use std::ops::Range;

use super::Builder;
use super::expr::{Purpose, Site};
use super::order::order;
use super::scope::{MAIN, ScopeId};
use crate::limits;
use crate::model::{Expr, Formula, Loop, LoopId, Pass, PassId, PassKind, Step};
use crate::source::Span;
use crate::syntax::expr::{Operator, Term};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, PassDecl, Passes};
use crate::syntax::pipeline::Stage;
use crate::syntax::read::Unique;

/// An entry of `set` or `constants`, with where it was written.
#[derive(Clone)]
pub struct Setting {
    pub key: Name,
    pub terms: Vec<Term>,
    pub site: Site,
}

/// What a pass takes from the loops and includes around it.
#[derive(Clone)]
pub struct Context {
    pub site: Site,
    pub stage: Stage,
    /// The stage that passes are taken from, which an `Include` may change.
    source: Stage,
    /// Innermost last.
    pub set: Vec<Setting>,
    pub constants: Vec<Setting>,
    /// The nearest `while` loop around it.
    pub gate: Option<Span>,
    /// Each include around it, with how many loops are around that.
    pub included_at: Vec<(ScopeId, usize)>,
    parent: Option<LoopId>,
    when: Option<Formula>,
}

/// What must wait until the shaders have given the buffers their types.
#[derive(Default)]
pub struct Pending {
    pub passes: Vec<(PassId, Body, Context)>,
    pub flags: Vec<(LoopId, Name, Site)>,
}

impl Builder<'_> {
    /// Fails once the pipeline is too large, and reports that the first time.
    pub fn count_entry(&mut self, span: Span) -> Option<()> {
        self.entries += 1;
        if self.entries == limits::PASSES + 1 {
            self.problems.error(span, format!("the pipeline has more than the limit of {} passes", limits::PASSES));
        }
        self.model.incomplete |= self.entries > limits::PASSES;
        (self.entries <= limits::PASSES).then_some(())
    }

    pub fn flatten_stages(&mut self) -> Pending {
        let mut pending = Pending::default();
        for stage in Stage::ALL {
            let (site, (set, constants, gate, included_at, parent, when)) =
                (Purpose::Pass(stage).at_top(MAIN), Default::default());
            let context = Context { site, stage, source: stage, set, constants, gate, included_at, parent, when };
            self.model.stages[stage as usize] = self.file_steps(&context, &mut pending);
        }
        pending
    }

    /// One file's passes for the context's stage.
    fn file_steps(&mut self, context: &Context, pending: &mut Pending) -> Vec<Step> {
        let decl = self.scopes[context.site.scope].decl.clone();
        let passes = &decl.stages[context.source as usize];
        let (mut seen, own) = (Unique::default(), descendants(passes));
        own.iter().for_each(|pass| _ = seen.admit(&pass.name, "pass", self.problems));

        let mut steps = Vec::new();
        let is_include = |pass: &PassDecl| matches!(pass.body, Some(Body::Include { .. }));
        let brings_init =
            |pass: &PassDecl| matches!(pass.body, Some(Body::Include { stage: None | Some(Stage::Init), .. }));
        let mut joined: Vec<_> = own.iter().filter(|pass| brings_init(pass)).map(|pass| &pass.name.value).collect();
        for pass in
            decl.stages.iter().flat_map(descendants).filter(|pass| context.source == Stage::Init && is_include(pass))
        {
            if !joined.contains(&&pass.name.value) {
                joined.push(&pass.name.value);
                let body = Some(Body::Include { file: None, bind: Default::default(), stage: None });
                steps.extend(self.entry_steps(&PassDecl { when: None, body, ..pass.clone() }, context, pending));
            }
        }
        steps.extend(self.list_steps(passes, context, pending));
        steps
    }

    fn list_steps(&mut self, passes: &Passes, context: &Context, pending: &mut Pending) -> Vec<Step> {
        self.model.incomplete |= passes.incomplete;
        let needs = self.after_needs(passes, context.site.scope);
        let (sorted, cycles) = order(&needs);
        for cycle in cycles {
            let ring: Vec<_> = cycle.iter().map(|&at| format!("\"{}\"", passes.list[at].name.value)).collect();
            let problem =
                self.problems.error(passes.list[cycle[0]].name.span, format!("pass cycle: {}", ring.join(" -> ")));
            for pair in cycle.windows(2) {
                let (pass, next) = (&passes.list[pair[0]], &passes.list[pair[1]].name.value);
                let named = pass.after.iter().find(|name| name.value == *next).or(pass.after.first());
                problem.also(named.map(|name| name.span), format!("\"{}\" runs after \"{next}\"", pass.name.value));
            }
        }
        let (mut steps, mut leaves): (_, Vec<Range<usize>>) = (Vec::new(), vec![0..0; needs.len()]);
        for index in sorted {
            let first = self.model.passes.len();
            steps.extend(self.entry_steps(&passes.list[index], context, pending));
            leaves[index] = first..self.model.passes.len();
            if let Some(pass) = self.model.passes.get_mut(first) {
                pass.after.extend(needs[index].iter().filter_map(|&need| leaves[need].clone().last()).map(PassId));
            }
        }
        steps
    }

    /// For each entry, the entries that its `after` names, or that hold what it names.
    fn after_needs(&mut self, passes: &Passes, scope: ScopeId) -> Vec<Vec<usize>> {
        let mut holders = HashMap::new();
        for (index, pass) in passes.list.iter().enumerate() {
            let inner = if let Some(Body::Loop { passes, .. }) = &pass.body { descendants(passes) } else { Vec::new() };
            holders.extend(inner.into_iter().chain([pass]).map(|it| (&*it.name.value, index)));
        }
        let decl = self.scopes[scope].decl.clone();
        let mut need = |name: &Name| {
            let included =
                name.value.split_once('/').filter(|(include, _)| self.scopes[scope].children.contains_key(*include));
            let holder = holders.get(&*name.value).or_else(|| holders.get(included?.0));
            if holder.is_none() && !passes.incomplete {
                let mut known: Vec<_> = holders.keys().collect();
                known.sort();
                match decl.stages.iter().flat_map(descendants).find(|pass| pass.name.value == name.value) {
                    Some(far) => {
                        let message = format!("\"{}\" is in another stage or outside this loop", name.value);
                        self.problems.error(name.span, message).also(far.name.span, "declared here")
                    }
                    None => self.problems.unknown(name.span, "pass", &name.value, known),
                };
            }
            holder.copied()
        };
        passes.list.iter().map(|pass| pass.after.iter().filter_map(&mut need).collect()).collect()
    }

    fn entry_steps(&mut self, decl: &PassDecl, outer: &Context, pending: &mut Pending) -> Vec<Step> {
        let mut context = outer.clone();
        let own = decl.when.as_ref().and_then(|when| self.formula(when, outer.site));
        context.when = match (context.when, own) {
            (Some(outer), Some(own)) => {
                Some(Formula { expr: Expr::binary(Operator::And, outer.expr, own.expr), ..own })
            }
            (outer, own) => outer.or(own),
        };
        context.site.loops += usize::from(matches!(decl.body, Some(Body::Loop { .. })));
        let setting = |key: &Name, terms| Setting { key: key.clone(), terms, site: context.site };
        for (key, terms) in decl.set.good() {
            self.expect_use(key, "no shader here has the uniform field", Vec::new());
            context.set.push(setting(key, terms.clone()));
        }
        for (key, term) in decl.constants.good() {
            self.expect_use(key, "no shader here has the override", Vec::new());
            context.constants.push(setting(key, vec![term.clone()]));
        }
        let steps =
            self.count_entry(decl.name.span).and_then(|()| self.body_steps(decl, outer.site, context.clone(), pending));
        steps.unwrap_or_else(|| {
            self.excuse_keys(&context);
            Vec::new()
        })
    }

    fn body_steps(
        &mut self,
        decl: &PassDecl,
        outer: Site,
        mut context: Context,
        pending: &mut Pending,
    ) -> Option<Vec<Step>> {
        let Name { value: name, span } = self.qualified(outer.scope, &decl.name);
        let (stage, parent) = (context.stage, context.parent);
        match decl.body.as_ref()? {
            Body::Include { stage: source, .. } => {
                context.source = source.unwrap_or(context.source);
                context.site.scope = (*self.scopes[outer.scope].children.get(&decl.name.value)?)?;
                self.scopes[context.site.scope].loops = outer.loops;
                context.included_at.push((context.site.scope, outer.loops));
                Some(self.file_steps(&context, pending))
            }
            Body::Loop { .. } if outer.loops >= limits::LOOP_DEPTH => self
                .problems
                .error(span, format!("loops are nested deeper than the limit of {}", limits::LOOP_DEPTH))
                .none(),
            Body::Loop { max, flag, passes } => {
                let (id, when) = (LoopId(self.model.loops.len()), context.when.take());
                let max = self.count(max, "`max`", limits::ROUNDS, outer).unwrap_or(Formula::number(1.0, span));
                self.model.loops.push(Loop { name, span, stage, when, parent, max, flag: None, steps: Vec::new() });
                pending.flags.extend(flag.clone().map(|flag| (id, flag, outer)));
                (context.parent, context.gate) = (Some(id), flag.as_ref().map(|flag| flag.span).or(context.gate));
                self.model.loops[id].steps = self.list_steps(passes, &context, pending);
                Some(vec![Step::Loop(id)])
            }
            body => {
                let (id, when) = (PassId(self.model.passes.len()), context.when.take());
                let (after, uses) = Default::default();
                self.model.passes.push(Pass { name, span, stage, when, parent, after, uses, kind: PassKind::Broken });
                pending.passes.push((id, body.clone(), context));
                Some(vec![Step::Pass(id)])
            }
        }
    }

    /// A count. A constant one must be at least 1, while an expression may come to 0 and so do nothing.
    pub fn count(&mut self, term: &Term, what: &str, most: u32, site: Site) -> Option<Formula> {
        let formula = self.formula(term, site)?;
        if formula.expr.vars().is_empty() {
            formula.whole(&self.model.env, what, [1, most], self.problems)?;
        }
        Some(formula)
    }
}

/// The entries of a list and of its loops.
fn descendants(passes: &Passes) -> Vec<&PassDecl> {
    let with_inner = |pass| {
        let inner = if let &PassDecl { body: Some(Body::Loop { ref passes, .. }), .. } = pass {
            descendants(passes)
        } else {
            Vec::new()
        };
        std::iter::once(pass).chain(inner)
    };
    passes.list.iter().flat_map(with_inner).collect()
}
