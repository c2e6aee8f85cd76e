//! Expressions in a pipeline's file, whose names are uniforms, builtins and resources.

use super::in_model::readback_field;
use super::names::{self, Names, Typed};
use super::{Purpose, Site, constants};
use crate::diagnostic::{Problems, all};
use crate::ids::IdSlice;
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::{Entity, FoundUniform};
use crate::model::{Builtin, Expr, External, Formula, Measure, Table, TableId, Var, View};
use crate::source::Span;
use crate::syntax::expr::{Operator, Term};
use crate::syntax::field_path::{FieldPath, Part};
use crate::syntax::pass::Target;
use crate::syntax::resource::Axes;

impl Resolver<'_> {
    pub fn formula(&mut self, term: &Term, site: Site) -> Option<Formula> {
        if site.purpose == Purpose::Constant {
            self.usage.constants.insert(term.span);
        }
        let expr = InScope { resolver: self, site }.resolve(term)?;
        Some(Formula { expr, span: term.span })
    }

    pub fn formulas(&mut self, terms: &[Term], site: Site) -> Option<Vec<Formula>> {
        all(terms.iter().map(|term| self.formula(term, site)))
    }

    /// A size, which may be the name of an entry of `sizes`.
    pub fn axes(&mut self, axes: &Axes, site: Site) -> Option<Vec<Formula>> {
        let terms = self.scopes[site.scope].axes(axes, self.usage)?;
        self.formulas(terms, site)
    }

    /// A count of up to `most`. A constant one must be at least 1, while an expression may come to 0 and so do nothing.
    pub fn count(&mut self, term: &Term, what: &str, most: u32, site: Site) -> Option<Formula> {
        let formula = self.formula(term, site)?;
        if formula.expr.is_constant() {
            formula.whole(&self.model.env, what, [1, most], self.problems)?;
        }
        Some(formula)
    }
}

/// The round of the innermost of `loops` loops.
pub fn round(loops: usize) -> Expr {
    loops.checked_sub(1).map_or(Expr::Number(0.0), |depth| Expr::Var(Var::Round(depth)))
}

struct InScope<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    site: Site,
}

impl Names for InScope<'_, '_> {
    fn problems(&mut self) -> &mut Problems {
        self.resolver.problems
    }

    fn tables(&self) -> &IdSlice<TableId, Table> {
        &self.resolver.model.tables
    }

    fn refer(&mut self, used: Span, declared: Span) {
        self.resolver.usage.references.add(used, declared);
    }

    fn path(&mut self, path: &FieldPath, span: Span) -> Option<Typed> {
        let Site { scope, loops, purpose } = self.site;
        let name = &*path.root;
        if let Some(uniform) = self.resolver.find_uniform(scope, name, span) {
            return self.uniform_path(uniform, path, span);
        }
        let expr = match Builtin::named(name) {
            Some(_) if !Builtin::is_reserved(name) && self.is_resource_or_const(path) => {
                return self.resource_path(path, span);
            }
            Some(builtin) => self.builtin_path(builtin, path, span)?,
            None if name == "round" && purpose.is_structural() => return self.report_changing(name, span),
            None if name == "round" => {
                self.lane(path, 1, span)?;
                round(loops)
            }
            None if name == "ticks_per_second" && purpose == Purpose::Overlay => {
                Expr::Var(Var::External(External::TicksPerSecond))
            }
            None => return self.resource_path(path, span),
        };
        Some(Typed::plain(expr))
    }

    fn has_variable(&mut self, name: &str) -> bool {
        self.resolver.is_uniform(self.site.scope, name) || self.resolver.find(self.site.scope, name).is_some()
    }

    fn measure(&mut self, name: &str, measure: Measure, span: Span) -> Option<Expr> {
        let model = self.resolver.model;
        let target = Target::whole(name, span);
        let found = self.resolver.require(self.site.scope, &target.name)?;
        if let Entity::Table(table) = found.entity {
            return Some(Expr::Number(model.tables[table].rows.len() as f64));
        }
        let view = self.resolver.view_of(found, &target, self.site)?;
        let is_layered = model.resources[view.resource].texture.is_some_and(|texture| texture.is_layered());
        let length = |axis| length_of_view(&view, axis, is_layered);
        match measure {
            Measure::Axis(axis) => Some(length(axis)),
            Measure::Count => (0..3).map(length).reduce(|a, b| Expr::binary(Operator::Multiply, a, b)),
            Measure::Mips if view.mip.is_some() => Some(Expr::Number(1.0)),
            Measure::Mips => Some(Expr::Var(Var::Measure(view.resource, measure))),
        }
    }
}

/// A view's size along one axis. Each mip halves it, but for the layers of an array texture.
pub fn length_of_view(view: &View, axis: usize, is_layered: bool) -> Expr {
    let whole = Expr::Var(Var::Measure(view.resource, Measure::Axis(axis)));
    match (&view.mip, &view.layer) {
        (_, Some(_)) if axis == 2 => Expr::Number(1.0),
        (Some(mip), _) if axis < 2 || !is_layered => {
            let scale = Expr::call("pow", vec![Expr::Number(2.0), mip.expr.clone()]);
            let halved = Expr::call("floor", vec![Expr::binary(Operator::Divide, whole, scale)]);
            Expr::call("max", vec![halved, Expr::Number(1.0)])
        }
        _ => whole,
    }
}

impl InScope<'_, '_> {
    fn uniform_path(&mut self, uniform: FoundUniform, path: &FieldPath, span: Span) -> Option<Typed> {
        match uniform {
            FoundUniform::Plain(id) => {
                if self.site.purpose.is_structural() {
                    if self.resolver.broken.defaults.contains(&id) {
                        return None;
                    }
                    self.resolver.usage.structural_uniforms.insert(id);
                }
                self.resolver.usage.uniforms.insert(id);
                let model = self.resolver.model;
                self.uniform(id, &model.uniforms[id].variable, path, span)
            }
            FoundUniform::Computed(computed) => {
                self.lane(path, 1, span)?;
                Some(Typed::plain(self.resolver.computed_value(&computed, self.site)?.expr))
            }
            FoundUniform::Broken => None,
        }
    }

    fn is_resource_or_const(&mut self, path: &FieldPath) -> bool {
        let scope = self.site.scope;
        self.resolver.find(scope, &path.root).is_some()
            || constants::find(path, &self.resolver.scopes[scope].consts).is_some()
    }

    fn builtin_path(&mut self, builtin: Builtin, path: &FieldPath, span: Span) -> Option<Expr> {
        let purpose = self.site.purpose;
        self.resolver.usage.camera |= builtin.follows_camera();
        self.resolver.usage.builtins.insert(builtin);
        match builtin {
            Builtin::SoftwareAdapter if purpose == Purpose::Constant => self.resolver.usage.software_adapter = true,
            Builtin::SoftwareAdapter if purpose.is_structural() => {
                let message = "a size cannot depend on `software_adapter`, since state moves between adapters";
                return self.problems().error(span, message).none();
            }
            Builtin::ScreenSize if purpose == Purpose::TextureSize => {}
            _ if purpose.is_structural() => return self.report_changing(&path.root, span),
            _ if builtin.is_display() && !purpose.may_use_screen_size() => {
                return self.resolver.forbid_display(span, &format!("`{}`", path.root), purpose).none();
            }
            _ => {}
        }
        self.builtin(builtin, path, span)
    }

    fn report_changing<T>(&mut self, name: &str, span: Span) -> Option<T> {
        let what = self.site.purpose.describe();
        let message = format!("{what} cannot depend on `{name}`, which changes as the pipeline runs");
        self.problems().error(span, message).none()
    }

    /// A path whose root is no uniform and no builtin.
    fn resource_path(&mut self, path: &FieldPath, span: Span) -> Option<Typed> {
        let Some(found) = self.resolver.find_at(self.site.scope, &path.root, span) else {
            return match constants::find(path, &self.resolver.scopes[self.site.scope].consts) {
                Some(constant) => constant.value(span, self.resolver.usage, self.resolver.problems).map(Typed::plain),
                None => self.report_unknown(path, span),
            };
        };
        match found.entity {
            Entity::Broken => None,
            Entity::Resource(id) if self.site.purpose.may_read_buffers() => {
                self.resolver.usage.resources.insert(id);
                readback_field(self.resolver.model, id, path, span, self.resolver.problems)
            }
            _ => self.report_not_a_number(path, span),
        }
    }

    fn report_not_a_number(&mut self, path: &FieldPath, span: Span) -> Option<Typed> {
        let name = &path.root;
        let problem = self.resolver.problems.error(span, format!("`{name}` is a resource, not a number"));
        if let [Part::Field(side)] = &path.parts[..]
            && ["width", "height", "depth"].contains(&side.as_str())
        {
            return problem.help(format!("write `{side}({name})`")).none();
        }
        problem.help(format!("only checks and the overlay can read a buffer; its size is `count({name})`"));
        if !path.parts.is_empty() && matches!(self.site.purpose, Purpose::Pass(_)) {
            problem.help("to let the GPU decide, use `indirect`, a `while` loop, or an `if` in the shader");
        }
        None
    }

    fn report_unknown(&mut self, path: &FieldPath, span: Span) -> Option<Typed> {
        let Site { scope, purpose, .. } = self.site;
        let name = &*path.root;
        let message = format!("unknown name `{name}`");
        if let [Part::Field(field)] = &path.parts[..]
            && self.resolver.is_uniform(scope, field)
        {
            return self.problems().error(span, message).help(format!("for the uniform, write just `{field}`")).none();
        }
        let scopes = self.resolver.scopes;
        let sizes = &scopes[scope].decl.sizes;
        if let Some((declared, _)) = sizes.get(name) {
            let problem = self.problems().error(span, format!("`{name}` is a size, not a number"));
            problem.also(declared.span, "declared here");
            return problem.help("a size stands alone, as a whole `count`, `size`, `threads` or `workgroups`").none();
        }
        let most = self.problems().names_to_search();
        let mut known: Vec<String> = scopes.uniform_names(scope).take(most).cloned().collect();
        // `cell-count` and `cell count` are read as more than one name.
        let is_cut_short = |whole: &&String| whole.strip_prefix(name).is_some_and(|rest| rest.starts_with(['-', ' ']));
        let help = match known.iter().find(is_cut_short) {
            Some(whole) => Some(format!("for the uniform `{whole}`, write `'{whole}'`")),
            None => names::help_for_unknown(name),
        };
        known.extend(Builtin::names());
        known.extend(constants::names(&scopes[scope].consts).into_iter().take(most));
        known.extend(sizes.0.iter().take(most).map(|(name, _)| name.value.clone()));
        if purpose.may_read_buffers() {
            known.extend(scopes.resource_names(scope).take(most).map(String::from));
        }
        let problem = self.problems().error(span, message);
        match help {
            Some(help) => problem.suggest_near(name, known).help(help).none(),
            None => problem.suggest(name, known).none(),
        }
    }
}
