//! Turns each stage into steps: applies `after`, and expands includes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;

use super::Builder;
use super::expr::{Purpose, Site};
use super::order::order;
use super::scope::{MAIN, ScopeId};
use crate::diagnostic::cycle_text;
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
    /// The length in the files of `set` and `constants`.
    setting_bytes: usize,
}

impl Context {
    fn at_top_of(stage: Stage) -> Self {
        Self {
            site: Purpose::Pass(stage).at_top(MAIN),
            stage,
            source: stage,
            set: Vec::new(),
            constants: Vec::new(),
            gate: None,
            included_at: Vec::new(),
            parent: None,
            when: None,
            setting_bytes: 0,
        }
    }
}

/// What must wait until the shaders have given the buffers their types.
#[derive(Default)]
pub struct Pending {
    pub passes: Vec<(PassId, Body, Context)>,
    pub flags: Vec<(LoopId, Name, Site)>,
}

impl Builder<'_> {
    pub fn flatten_stages(&mut self) -> Pending {
        let mut pending = Pending::default();
        for stage in Stage::ALL {
            self.model.stages[stage as usize] = self.file_steps(&Context::at_top_of(stage), &mut pending);
        }
        self.model.incomplete |= self.budget.is_spent();
        pending
    }

    /// One file's passes for the context's stage.
    fn file_steps(&mut self, context: &Context, pending: &mut Pending) -> Vec<Step> {
        let decl = self.scopes[context.site.scope].decl.clone();
        let passes = &decl.stages[context.source as usize];
        let own = descendants(passes);
        let mut seen = Unique::default();
        for pass in &own {
            seen.admit(&pass.name, "pass", self.problems);
        }

        let mut steps = Vec::new();
        if context.source == Stage::Init {
            // The `init` of each included file runs first, unless this `init` includes it itself.
            let brings_init =
                |pass: &&PassDecl| matches!(pass.body, Some(Body::Include { stage: None | Some(Stage::Init), .. }));
            let mut joined: HashSet<_> = own.into_iter().filter(brings_init).map(|pass| &pass.name.value).collect();
            for pass in decl.stages.iter().flat_map(descendants) {
                if matches!(pass.body, Some(Body::Include { .. })) && joined.insert(&pass.name.value) {
                    let body = Some(Body::Include { file: None, bind: Default::default(), stage: None });
                    steps.extend(self.entry_steps(&PassDecl { when: None, body, ..pass.clone() }, context, pending));
                }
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
                self.problems.error(passes.list[cycle[0]].name.span, format!("pass cycle: {}", cycle_text(&ring)));
            for pair in cycle.windows(2) {
                let pass = &passes.list[pair[0]];
                let next = &passes.list[pair[1]].name.value;
                let named = pass.after.iter().find(|name| name.value == *next).or(pass.after.first());
                problem.also(named.map(|name| name.span), format!("\"{}\" runs after \"{next}\"", pass.name.value));
            }
        }
        self.lint_idle_after(passes, &needs);
        let mut steps = Vec::new();
        // By entry, the ids of the passes that it came to.
        let mut leaves: Vec<Range<usize>> = vec![0..0; needs.len()];
        for index in sorted {
            let first = self.model.passes.len();
            steps.extend(self.entry_steps(&passes.list[index], context, pending));
            leaves[index] = first..self.model.passes.len();
            if leaves[index].is_empty() {
                self.lint_empty_entry(&passes.list[index], context.site.scope, context.source);
            }
            if let Some(pass) = self.model.passes.get_mut(first) {
                pass.after.extend(needs[index].iter().filter_map(|&need| leaves[need].clone().last()).map(PassId));
            }
        }
        steps
    }

    /// For each entry, the entries that its `after` names, or that hold what it names.
    fn after_needs(&mut self, passes: &Passes, scope: ScopeId) -> Vec<Vec<usize>> {
        if passes.list.iter().all(|pass| pass.after.is_empty()) {
            return vec![Vec::new(); passes.list.len()];
        }
        let mut holders = IndexMap::new();
        for (index, pass) in passes.list.iter().enumerate() {
            let inner = if let Some(Body::Loop { passes, .. }) = &pass.body { descendants(passes) } else { Vec::new() };
            holders.extend(inner.into_iter().chain([pass]).map(|it| (&*it.name.value, index)));
        }
        let decl = self.scopes[scope].decl.clone();
        let mut in_file: Option<HashMap<&str, Span>> = None;
        let mut need = |name: &Name| {
            if let Some(&holder) = holders.get(&*name.value) {
                return Some(holder);
            }
            if let Some((include, _)) = name.value.split_once('/')
                && self.scopes[scope].children.contains_key(include)
                && let Some(&holder) = holders.get(include)
            {
                self.usage.included_after.push(self.qualified(scope, name));
                return Some(holder);
            }
            if passes.incomplete || self.problems.names_to_search() == 0 {
                self.model.incomplete = true;
                return None;
            }
            let in_file = in_file.get_or_insert_with(|| {
                decl.stages.iter().flat_map(descendants).map(|pass| (&*pass.name.value, pass.name.span)).collect()
            });
            match in_file.get(&*name.value) {
                Some(&far) => {
                    let message = format!("\"{}\" is in another stage or outside this loop", name.value);
                    self.problems.error(name.span, message).also(far, "declared here").none()
                }
                None => self.problems.unknown(name.span, "pass", &name.value, holders.keys()).none(),
            }
        };
        passes.list.iter().map(|pass| pass.after.iter().filter_map(&mut need).collect()).collect()
    }

    /// Fails once the pipeline is too large. The entry's own text is counted with its file; what it inherits is not.
    fn count_entry(&mut self, decl: &PassDecl, outer: &Context) -> Option<()> {
        if self.budget.is_spent() {
            return None;
        }
        let allowance = match decl.body {
            Some(Body::Loop { .. }) => &mut self.budget.loops,
            Some(Body::Include { .. }) => &mut self.budget.includes[outer.stage as usize],
            _ => &mut self.budget.passes,
        };
        allowance.spend(1, decl.name.span, self.problems)?;
        self.budget.bytes.spend(outer.setting_bytes, decl.name.span, self.problems)
    }

    fn entry_steps(&mut self, decl: &PassDecl, outer: &Context, pending: &mut Pending) -> Vec<Step> {
        if self.count_entry(decl, outer).is_none() {
            return Vec::new();
        }
        let mut context = outer.clone();
        let own = decl.when.as_ref().and_then(|when| self.formula(when, outer.site));
        if let Some(when) = &own {
            self.lint_when(when);
        }
        context.when = match (context.when, own) {
            (Some(outer), Some(own)) => {
                Some(Formula { expr: Expr::binary(Operator::And, outer.expr, own.expr), ..own })
            }
            (outer, own) => outer.or(own),
        };
        context.site.loops += usize::from(matches!(decl.body, Some(Body::Loop { .. })));
        let setting = |key: &Name, terms| Setting { key: key.clone(), terms, site: context.site };
        for (key, terms) in decl.set.good() {
            self.expect_use(key, "no shader here has the uniform field", None);
            context.setting_bytes += written_length(key, terms);
            context.set.push(setting(key, terms.clone()));
        }
        for (key, term) in decl.constants.good() {
            self.expect_use(key, "no shader here has the override", None);
            context.setting_bytes += written_length(key, std::slice::from_ref(term));
            context.constants.push(setting(key, vec![term.clone()]));
        }
        self.body_steps(decl, outer.site, context.clone(), pending).unwrap_or_else(|| {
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
        let Context { stage, parent, .. } = context;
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
                let id = LoopId(self.model.loops.len());
                let when = context.when.take();
                let max = self.count(max, "`max`", limits::ROUNDS, outer).unwrap_or(Formula::number(1.0, span));
                self.model.loops.push(Loop { name, span, stage, when, parent, max, flag: None, steps: Vec::new() });
                if let Some(flag) = flag {
                    pending.flags.push((id, flag.clone(), outer));
                    context.gate = Some(flag.span);
                }
                context.parent = Some(id);
                self.model.loops[id].steps = self.list_steps(passes, &context, pending);
                Some(vec![Step::Loop(id)])
            }
            body => {
                let id = PassId(self.model.passes.len());
                self.model.passes.push(Pass {
                    name,
                    span,
                    stage,
                    when: context.when.take(),
                    parent,
                    after: Vec::new(),
                    uses: Vec::new(),
                    kind: PassKind::Broken,
                });
                pending.passes.push((id, body.clone(), context));
                Some(vec![Step::Pass(id)])
            }
        }
    }

    /// A count. A constant one must be at least 1, while an expression may come to 0 and so do nothing.
    pub fn count(&mut self, term: &Term, what: &str, most: u32, site: Site) -> Option<Formula> {
        let formula = self.formula(term, site)?;
        if formula.expr.is_constant() {
            formula.whole(&self.model.env, what, [1, most], self.problems)?;
        }
        Some(formula)
    }
}

/// From the start of a key to the end of its last value.
fn written_length(key: &Name, terms: &[Term]) -> usize {
    terms.last().map_or(key.span.end, |last| last.span.end).saturating_sub(key.span.start)
}

/// The entries of a list and of its loops.
pub fn descendants(passes: &Passes) -> Vec<&PassDecl> {
    let mut found = Vec::new();
    for pass in &passes.list {
        found.push(pass);
        if let Some(Body::Loop { passes, .. }) = &pass.body {
            found.extend(descendants(passes));
        }
    }
    found
}
