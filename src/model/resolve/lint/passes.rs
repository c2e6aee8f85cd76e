//! Fields of passes, loops and includes that change nothing.

use std::collections::{HashMap, HashSet};

use super::{Linter, launch, overwrites, render};
use crate::diagnostic::Problems;
use crate::model::resolve::scope::MAIN;
use crate::model::resolve::steps::PendingPass;
use crate::model::{BindingSource, Model, Pass, PassKind};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::pass::{Body, Passes, ShaderUse};
use crate::syntax::read::Entries;
use crate::syntax::resource::FlagOrNames;

impl Linter<'_> {
    pub(super) fn lint_passes(&mut self) {
        // An included pass may be in several instances, and its `overwrites` need only matter in one.
        let mut promise_matters = HashMap::<Span, bool>::new();
        for PendingPass { id, body, .. } in &self.pending.passes {
            let pass = &self.model.passes[*id];
            if let Some(shader) = body.shader_use()
                && !matches!(shader.overwrites, FlagOrNames::No)
            {
                *promise_matters.entry(pass.span).or_default() |= self.overwrites_matter(pass);
            }
        }
        for PendingPass { id, body, context, .. } in &self.pending.passes {
            let pass = &self.model.passes[*id];
            // The library's files serve many pipelines, and a user cannot edit them.
            if self.scopes[context.site.scope].path.is_library() {
                continue;
            }
            if let Some(shader) = body.shader_use() {
                lint_bind(pass, shader, &self.usage.accessor_binds, self.problems);
            }
            if promise_matters.get(&pass.span) == Some(&false) {
                let problem = self.problems.warning(pass.span, "`overwrites` has no effect on this pass");
                problem.help(
                    "it saves work only for a transient, or a resource that the pass reads through another global",
                );
            } else if let Some(shader) = body.shader_use() {
                overwrites::lint_overwrites(self.model, pass, &shader.overwrites, self.problems);
            }
            lint_skipped_values(self.model, pass, self.problems);
            match (body, &pass.kind) {
                (Body::Render(decl), PassKind::Render(_, draw)) => {
                    render::lint_draw(self.model, pass, decl, draw, self.problems);
                }
                (_, PassKind::Compute(program, launch)) => {
                    launch::lint_launch(self.model, pass, program, launch, self.problems);
                }
                (_, PassKind::Clear(fill)) => {
                    render::lint_fill(self.model, &fill.pattern, &pass.uses[0].view, self.problems);
                }
                _ => {}
            }
        }
        self.lint_settings();
        self.lint_while_loops();
        self.lint_after();
    }

    /// A full write saves zeroing a transient, or copying a resource that the pass also reads.
    fn overwrites_matter(&self, pass: &Pass) -> bool {
        pass.uses.iter().any(|used| used.overwrites && overwrites::saves_work(self.model, pass, used))
    }

    /// Keys of `set` and `constants` that a shader declares, but whose values reach no entry point.
    fn lint_settings(&mut self) {
        let mut filled = HashSet::new();
        let programs = self.model.passes.iter().filter_map(|pass| pass.kind.program());
        for binding in programs.flat_map(|program| &program.bindings) {
            if let BindingSource::Values { slots, .. } = &binding.source {
                filled.extend(slots.iter().map(|slot| slot.value.span));
            }
        }
        let defaults = &self.scopes[MAIN].decl.defaults;
        self.warn_of_idle_keys(
            &defaults.set,
            &defaults.constants,
            &filled,
            "each pass sets its own, or never reads it",
        );
        let mut files = HashSet::new();
        let decls = self.scopes.0.iter().filter(|scope| !scope.path.is_library() && files.insert(scope.file));
        for pass in decls.flat_map(|scope| &scope.decl.stages).flat_map(Passes::descendants) {
            let why = match pass.body {
                Some(Body::Loop { .. } | Body::Include { .. }) => "each pass inside sets its own, or never reads it",
                _ => "the entry point never reads it",
            };
            self.warn_of_idle_keys(&pass.set, &pass.constants, &filled, why);
        }
    }

    /// `filled` has the places of the expressions that reach some uniform block.
    fn warn_of_idle_keys(
        &mut self,
        set: &Entries<Vec<Term>>,
        constants: &Entries<Term>,
        filled: &HashSet<Span>,
        why: &str,
    ) {
        let idle_set = set.good().filter(|(_, terms)| !terms.iter().any(|term| filled.contains(&term.span)));
        let idle_constants = constants.good().filter(|(_, term)| !self.usage.constants.contains(&term.span));
        for key in idle_set.map(|(key, _)| key).chain(idle_constants.map(|(key, _)| key)) {
            // The keys of a stage that is never included were not looked at.
            if self.usage.keys.contains(key.span) {
                self.problems.warning(key.span, format!("the value for `{}` has no effect: {why}", key.value));
            }
        }
    }

    fn lint_while_loops(&mut self) {
        for the_loop in &self.model.loops {
            let Some(flag) = the_loop.flag else { continue };
            let passes = self.model.leaves(&the_loop.steps);
            let mut uses = passes.iter().flat_map(|&id| &self.model.passes[id].uses);
            if !passes.is_empty() && !uses.any(|used| used.writes && used.view.resource == flag.buffer) {
                let buffer = &self.model.resources[flag.buffer].name;
                let message = format!("no pass in the loop writes `{buffer}`, so it ends after one round");
                let problem = self.problems.warning(flag.span, message);
                problem
                    .help("the field is zeroed before each round, and a pass in the loop sets it to ask for another");
            }
        }
    }

    fn lint_after(&mut self) {
        if self.pending.included_after.is_empty() {
            return;
        }
        let passes = self.model.passes.iter().map(|pass| &*pass.name);
        let loops = self.model.loops.iter().map(|the_loop| &*the_loop.name);
        let includes = self.scopes.0.iter().map(|scope| scope.prefix.trim_end_matches('/'));
        let names: Vec<_> = passes.chain(loops).chain(includes).collect();
        let known: HashSet<_> = names.iter().copied().collect();
        for name in self.pending.included_after.iter().filter(|name| !known.contains(&*name.value)) {
            let message = format!("there is no pass \"{}\", so this only moves behind the whole include", name.value);
            self.problems.warning(name.span, message).suggest_near(&name.value, &names);
        }
    }
}

fn lint_bind(pass: &Pass, decl: &ShaderUse, accessor_binds: &HashSet<Span>, problems: &mut Problems) {
    let Some(program) = pass.kind.program() else { return };
    for (key, _) in decl.bind.good() {
        if !accessor_binds.contains(&key.span) && !program.bindings.iter().any(|binding| binding.name == key.value) {
            let message = format!("binding `{}` has no effect: the entry point never uses it", key.value);
            problems.warning(key.span, message);
        }
    }
}

/// Values are tested as their pass is recorded, so one behind a `when` would pass `check` and stop the run later.
fn lint_skipped_values(model: &Model, pass: &Pass, problems: &mut Problems) {
    let loops = std::iter::successors(pass.parent, |&id| model.loops[id].parent);
    let mut conditions = loops.flat_map(|id| &model.loops[id].when).chain(&pass.when);
    if conditions.all(|when| when.is_true(&model.env)) {
        return;
    }
    let mut values = Vec::new();
    if let PassKind::Clear(fill) = &pass.kind {
        values.extend(fill.pattern.iter().map(|value| (value, fill.scalar)));
    }
    for binding in pass.kind.program().iter().flat_map(|program| &program.bindings) {
        if let BindingSource::Values { slots, .. } = &binding.source {
            values.extend(slots.iter().map(|slot| (&slot.value, slot.scalar)));
        }
    }
    for (formula, scalar) in values.into_iter().filter(|(formula, _)| formula.expr.is_constant()) {
        let value = formula.value(&model.env);
        if !scalar.holds(value) {
            let message =
                format!("{value} does not fit in {scalar}, so the run will stop once this pass's `when` holds");
            problems.warning(formula.span, message);
        }
    }
}
