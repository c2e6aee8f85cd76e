//! What the names in an expression mean: in a file, in a table's row, or in a finished model.

use super::Builder;
use super::names::{self, Names};
use super::scope::{Entity, MAIN, ScopeId};
use crate::diagnostic::{Problems, all, unknown};
use crate::layout::{self, Layout};
use crate::model::table::{Column, Table};
use crate::model::{Builtin, Expr, Formula, Measure, Model, Outside, Reading, ResourceId, UniformId, Var, Variable};
use crate::source::Span;
use crate::syntax::expr::{Operator, Term};
use crate::syntax::field_path::{FieldPath, Part};
use crate::syntax::pass::Target;
use crate::syntax::pipeline::Stage;

/// Where an expression or name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub scope: ScopeId,
    /// How many loops are around it.
    pub loops: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    TextureSize,
    BufferSize,
    Constant,
    Pass(Stage),
    Check,
    Overlay,
}

impl Purpose {
    pub fn at_top(self, scope: ScopeId) -> Site {
        Site { scope, loops: 0, purpose: self }
    }

    pub fn describe(self) -> String {
        match self {
            Self::TextureSize | Self::BufferSize => "a size".into(),
            Self::Constant => "a constant".into(),
            Self::Pass(stage) => format!("`{}`", stage.name()),
            Self::Check => "a check".into(),
            Self::Overlay => "the overlay".into(),
        }
    }

    pub fn may_use_screen_size(self) -> bool {
        matches!(self, Self::TextureSize | Self::BufferSize | Self::Pass(Stage::Frame) | Self::Overlay)
    }

    /// Whether it is worked out once, when the model is built.
    fn is_structural(self) -> bool {
        matches!(self, Self::TextureSize | Self::BufferSize | Self::Constant)
    }
}

fn uniform_value(
    names: &mut impl Names,
    id: UniformId,
    variable: Variable,
    path: &FieldPath,
    span: Span,
) -> Option<(Expr, Option<Variable>)> {
    Some((Expr::Var(Var::Uniform(id, names.lane(path, variable.width(), span)?)), Some(variable)))
}

fn builtin_value(names: &mut impl Names, builtin: Builtin, path: &FieldPath, span: Span) -> Option<Expr> {
    let (_, width) = builtin.shader_types()[0].lanes()?;
    Some(Expr::Var(Var::Builtin(builtin, names.lane(path, width, span)?)))
}

/// A row's name becomes its id. Where several tables have the name, it is written `table.row`.
fn numbered(part: &Part, tables: &[Table]) -> Result<Part, String> {
    let Part::Row(name) = part else { return Ok(part.clone()) };
    let id = |table: &Table| {
        let own = name.strip_prefix(&table.name).and_then(|rest| rest.strip_prefix('.'));
        table.live_id(own.unwrap_or(name))
    };
    match tables.iter().filter_map(|table| Some((table, id(table)?))).collect::<Vec<_>>()[..] {
        [] => Err(unknown("row", name, tables.iter().flat_map(Table::live_names))),
        [(_, id)] => Ok(Part::Index(id as u32)),
        [(table, _), ..] => Err(format!("several tables have a row `{name}`; write `'{}.{name}'`", table.name)),
    }
}

fn field_value(
    model: &Model,
    buffer: ResourceId,
    path: &FieldPath,
    span: Span,
    problems: &mut Problems,
) -> Option<Expr> {
    let resource = &model.resources[buffer];
    if !resource.readback {
        let problem = problems.error(span, format!("`{}` does not come to the CPU", path.root));
        return problem.also(resource.span, "declared here").help("it must be a buffer with `readback: true`").none();
    }
    let parts: Result<Vec<_>, _> = path.parts.iter().map(|part| numbered(part, &model.tables)).collect();
    match parts.and_then(|parts| resource.layout.select(&parts, model.env.shapes[buffer].count())) {
        Ok(layout::Region { layout: Layout::Scalar(scalar), offset, repeats: None }) => {
            Some(Expr::Var(Var::Outside(Outside::Field {
                name: path.to_string(),
                buffer,
                offset,
                scalar,
                start: false,
            })))
        }
        Ok(_) => {
            let problem = problems.error(span, format!("`{path}` is not a single number"));
            problem.help(format!("pick one, as in `{path}.field` or `{path}[0]`")).none()
        }
        Err(cause) => problems.error(span, cause).none(),
    }
}

struct InScope<'a, 'b>(&'a mut Builder<'b>, Site);

impl Names for InScope<'_, '_> {
    fn problems(&mut self) -> &mut Problems {
        self.0.problems
    }

    fn tables(&self) -> &[Table] {
        &self.0.model.tables
    }

    fn path(&mut self, path: &FieldPath, span: Span) -> Option<(Expr, Option<Variable>)> {
        let (site, name) = (self.1, &*path.root);
        let reads_back = matches!(site.purpose, Purpose::Check | Purpose::Overlay);
        if let Some(id) = self.0.find_uniform(site.scope, name) {
            if self.0.without_value.contains(&id?) && site.purpose.is_structural() {
                return None;
            }
            self.0.usage.uniforms.insert(id?);
            let uniform = &mut self.0.model.uniforms[id?];
            uniform.structural |= site.purpose.is_structural();
            let variable = uniform.variable.clone();
            return uniform_value(self, id?, variable, path, span);
        }
        if let Some(computed) = self.0.find_computed(site.scope, name) {
            self.lane(path, 1, span)?;
            return Some((self.0.compute_uniform(&computed, site)?.expr, None));
        }
        self.0.usage.camera |= Builtin::named(name).is_some_and(Builtin::follows_camera);
        let value = match (Builtin::named(name), name) {
            (Some(Builtin::SoftwareAdapter), _) if site.purpose == Purpose::Constant => {
                self.0.model.is_tuned = true;
                builtin_value(self, Builtin::SoftwareAdapter, path, span)
            }
            (Some(Builtin::SoftwareAdapter), _) if site.purpose.is_structural() => {
                let message = "a size cannot depend on `software_adapter`, since state moves between adapters";
                self.0.problems.error(span, message).none()
            }
            (Some(Builtin::ScreenSize), _) if site.purpose == Purpose::TextureSize => {
                builtin_value(self, Builtin::ScreenSize, path, span)
            }
            (Some(_), _) | (_, "round") if site.purpose.is_structural() => {
                let message = format!(
                    "{} cannot depend on `{name}`, which changes as the pipeline runs",
                    site.purpose.describe()
                );
                self.0.problems.error(span, message).none()
            }
            (Some(builtin), _) if builtin.is_display() && !site.purpose.may_use_screen_size() => {
                self.0.forbid_display(span, &format!("`{name}`"), site.purpose);
                None
            }
            (Some(builtin), _) => builtin_value(self, builtin, path, span),
            (_, "round") => self.lane(path, 1, span).map(|_| round(site.loops)),
            (_, "ticks_per_second") if site.purpose == Purpose::Overlay => {
                Some(Expr::Var(Var::Outside(Outside::TicksPerSecond)))
            }
            _ => match self.0.find(site.scope, name, site.purpose).map(|found| found.entity) {
                Some(Entity::Broken) => None,
                Some(Entity::Resource(id)) if reads_back => {
                    self.0.usage.resources.insert(id);
                    field_value(&self.0.model, id, path, span, self.0.problems)
                }
                Some(_) => {
                    let problem = self.0.problems.error(span, format!("`{name}` is a resource, not a number"));
                    if let [Part::Field(side)] = &path.parts[..]
                        && ["width", "height", "depth"].contains(&&**side)
                    {
                        return problem.help(format!("write `{side}({name})`")).none();
                    }
                    problem.help(format!("only checks and the overlay can read a buffer; its size is `count({name})`"));
                    if !path.parts.is_empty() && matches!(site.purpose, Purpose::Pass(_)) {
                        problem.help("to let the GPU decide, use `indirect`, a `while` loop, or an `if` in the shader");
                    }
                    None
                }
                None => names::constant(path).or_else(|| self.0.unknown_name(path, site, span)),
            },
        };
        Some((value?, None))
    }

    fn has_variable(&mut self, name: &str) -> bool {
        self.0.is_uniform(self.1.scope, name) || self.0.find(self.1.scope, name, self.1.purpose).is_some()
    }

    fn measure(&mut self, name: &str, measure: Measure, span: Span) -> Option<Expr> {
        let (target, site) = (Target::whole(name, span), self.1);
        let found = self.0.find_named(&target.name, site)?;
        if let Entity::Table(table) = found.entity {
            return Some(Expr::Number(self.0.model.tables[table].rows.len() as f64));
        }
        let view = self.0.view_of(found, &target, site)?;
        let layered = self.0.model.resources[view.resource].texture.is_some_and(|texture| texture.is_layered());
        let whole = |measure| Expr::Var(Var::Measure(view.resource, measure));
        let axis = |axis: usize| match (&view.mip, &view.layer) {
            (_, Some(_)) if axis == 2 => Expr::Number(1.0),
            (Some(mip), _) if axis < 2 || !layered => {
                let scale = Expr::call("pow", vec![Expr::Number(2.0), mip.expr.clone()]);
                let halved =
                    Expr::call("floor", vec![Expr::binary(Operator::Divide, whole(Measure::Axis(axis)), scale)]);
                Expr::call("max", vec![halved, Expr::Number(1.0)])
            }
            _ => whole(Measure::Axis(axis)),
        };
        match measure {
            Measure::Axis(which) => Some(axis(which)),
            Measure::Count => (0..3).map(axis).reduce(|a, b| Expr::binary(Operator::Multiply, a, b)),
            Measure::Mips => Some(if view.mip.is_some() { Expr::Number(1.0) } else { whole(measure) }),
        }
    }
}

/// The round of the innermost of `loops` loops.
pub fn round(loops: usize) -> Expr {
    loops.checked_sub(1).map_or(Expr::Number(0.0), |depth| Expr::Var(Var::Round(depth)))
}

struct InRow<'a> {
    columns: &'a [Column],
    tables: &'a [Table],
    problems: &'a mut Problems,
}

impl Names for InRow<'_> {
    fn problems(&mut self) -> &mut Problems {
        self.problems
    }

    fn tables(&self) -> &[Table] {
        self.tables
    }

    fn path(&mut self, path: &FieldPath, span: Span) -> Option<(Expr, Option<Variable>)> {
        let names = || self.columns.iter().map(|column| &column.name);
        let Some(index) = names().position(|name| *name == path.root) else {
            if let Some(constant) = names::constant(path) {
                return Some((constant, None));
            }
            return self.problems.unknown(span, "field", &path.root, names()).here("only fields above it count").none();
        };
        let variable = self.columns[index].variable.clone();
        Some((
            Expr::Var(Var::Outside(Outside::Column(index, self.lane(path, variable.width(), span)?))),
            Some(variable),
        ))
    }

    fn has_variable(&mut self, name: &str) -> bool {
        self.columns.iter().any(|column| column.name == name)
    }

    fn measure(&mut self, _: &str, _: Measure, span: Span) -> Option<Expr> {
        self.problems.error(span, "a table's field cannot depend on a resource").none()
    }
}

/// A finished model, where every name is spelled in full.
struct InModel<'a>(&'a Model, &'a mut Problems);

impl Names for InModel<'_> {
    fn problems(&mut self) -> &mut Problems {
        self.1
    }

    fn tables(&self) -> &[Table] {
        &self.0.tables
    }

    fn path(&mut self, path: &FieldPath, span: Span) -> Option<(Expr, Option<Variable>)> {
        let model = self.0;
        let value = match (model.uniform(&path.root), Builtin::named(&path.root), model.resource(&path.root)) {
            (Ok(id), ..) => return uniform_value(self, id, model.uniforms[id].variable.clone(), path, span),
            _ if let Some(computed) = model.computed.get(&path.root) => {
                self.lane(path, 1, span).map(|_| computed.expr.clone())
            }
            (_, Some(builtin), _) => builtin_value(self, builtin, path, span),
            (_, _, Ok(buffer)) => field_value(model, buffer, path, span, self.1),
            _ if let Some(constant) = names::constant(path) => Some(constant),
            (Err(uniform), _, Err(resource)) => {
                self.1.error(span, if path.parts.is_empty() { uniform } else { resource }).none()
            }
        };
        Some((value?, None))
    }

    fn has_variable(&mut self, name: &str) -> bool {
        self.0.uniform(name).is_ok() || self.0.computed.contains_key(name) || self.0.resource(name).is_ok()
    }

    fn measure(&mut self, name: &str, measure: Measure, span: Span) -> Option<Expr> {
        let id = self.0.resource(name).map_err(|message| _ = self.1.error(span, message)).ok()?;
        Some(Expr::Var(Var::Measure(id, measure)))
    }
}

/// Resolves an expression that comes from outside the files.
pub fn resolve_reading(model: &Model, text: &str) -> Result<Reading, String> {
    let (mut problems, span) = (Problems::default(), model.resources[crate::model::SCREEN].span);
    let expr = Term::parse(text, span, None, &mut problems).and_then(|it| InModel(model, &mut problems).resolve(&it));
    expr.map(|expr| Reading { text: text.into(), formula: Formula { expr, span } }).ok_or_else(|| problems.summary())
}

impl Builder<'_> {
    pub fn formula(&mut self, term: &Term, site: Site) -> Option<Formula> {
        if site.purpose == Purpose::Constant {
            self.usage.constants.insert(term.span);
        }
        Some(Formula { expr: InScope(self, site).resolve(term)?, span: term.span })
    }

    fn unknown_name(&mut self, path: &FieldPath, site: Site, span: Span) -> Option<Expr> {
        let name = &*path.root;
        if let [Part::Field(field)] = &path.parts[..]
            && self.is_uniform(site.scope, field)
        {
            let problem = self.problems.error(span, format!("unknown name `{name}`"));
            return problem.help(format!("for the uniform, write just `{field}`")).none();
        }
        let mut known: Vec<_> =
            self.each_uniform_name(site.scope).take(self.problems.names_to_search()).cloned().collect();
        // `cell-count` and `cell count` are read as more than one name.
        let is_cut_short = |whole: &&String| whole.strip_prefix(name).is_some_and(|rest| rest.starts_with(['-', ' ']));
        let help = match known.iter().find(is_cut_short) {
            Some(whole) => Some(format!("for the uniform `{whole}`, write `'{whole}'`")),
            None => names::help_for_unknown(name),
        };
        known.extend(Builtin::names().chain(["pi".into()]));
        if matches!(site.purpose, Purpose::Check | Purpose::Overlay) {
            known.extend(self.resource_names(site.scope));
        }
        let problem = self.problems.error(span, format!("unknown name `{name}`"));
        match help {
            Some(help) => problem.suggest_near(name, known).help(help).none(),
            None => problem.suggest(name, known).none(),
        }
    }

    pub fn formulas(&mut self, terms: &[Term], site: Site) -> Option<Vec<Formula>> {
        all(terms.iter().map(|term| self.formula(term, site)))
    }

    pub fn overlay_formula(&mut self, term: &Term) -> Option<Formula> {
        self.formula(term, Purpose::Overlay.at_top(MAIN))
    }

    pub fn column_formula(&mut self, term: &Term, columns: &[Column]) -> Option<Formula> {
        let mut names = InRow { columns, tables: &self.model.tables, problems: self.problems };
        Some(Formula { expr: names.resolve(term)?, span: term.span })
    }
}
