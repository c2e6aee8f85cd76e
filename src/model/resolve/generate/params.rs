//! The fields of `params`, and their types.

use super::declarations::Declarations;
use crate::diagnostic::{Problems, all, nearest};
use crate::layout::Scalar;
use crate::model::resolve::expr::{Purpose, Site};
use crate::model::resolve::resolver::Known;
use crate::model::resolve::scope::FoundUniform;
use crate::model::resolve::usage::Usage;
use crate::model::{Builtin, Expr, Formula, Model, ValueType, Var};
use crate::shader::generate::{Generated, Param, TypeName};
use crate::source::{Sources, Span};
use crate::syntax::expr::{Operator, Term};

/// The kinds of number, each of which can stand for those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Number {
    Unsigned,
    Signed,
    Fraction,
}

/// The type of a value that has no declaration to give it one.
#[derive(Clone, Copy)]
pub struct ValueKind {
    number: Number,
    lanes: usize,
}

impl ValueKind {
    pub fn widened(self, other: Self) -> Self {
        Self { number: self.number.max(other.number), lanes: self.lanes }
    }

    fn type_name(self, span: Span) -> TypeName {
        let scalar = match self.number {
            Number::Unsigned => Scalar::U32,
            Number::Signed => Scalar::I32,
            Number::Fraction => Scalar::F32,
        };
        if self.lanes == 16 { TypeName::matrix(span) } else { TypeName::numeric(scalar, self.lanes.clamp(1, 4), span) }
    }
}

impl Declarations<'_> {
    pub(super) fn declare_params(&self, generated: &mut Generated, problems: &mut Problems) -> Option<()> {
        if self.outline.declares("params") {
            return Some(());
        }
        let mut fields = Vec::new();
        match self.outline.bare_params() {
            None => {
                for (name, span) in self.outline.param_fields() {
                    fields.push(self.param(name, span).or_else(|| self.report_unknown_param(name, span, problems)));
                }
            }
            // The struct may be copied, or a local may have its name, so any field that is named may be one of its own.
            Some(_) => fields.extend(self.outline.fields().filter_map(|(name, span)| self.param(name, span)).map(Some)),
        }
        generated.add_params(&all(fields)?);
        Some(())
    }

    /// A `const` for each uniform with `constant: true` that the shader names and does not declare itself.
    pub(super) fn declare_constants(&self, generated: &mut Generated) {
        let Known { model, scopes, .. } = self.known;
        let scope = self.pass.context.site.scope;
        for name in
            scopes.uniform_names(scope).filter(|name| self.outline.mentions(name) && !self.outline.declares(name))
        {
            let found = scopes.find_uniform(scope, name, &mut Usage::default());
            let Some(FoundUniform::Plain(id)) = found.map(|found| found.value) else { continue };
            let uniform = &model.uniforms[id];
            if uniform.constant {
                let value = model.env.uniforms[id][0];
                let literal =
                    if uniform.variable.ty == ValueType::F32 { format!("{value:?}") } else { value.to_string() };
                generated.add_constant(name, &literal, uniform.span);
            }
        }
    }

    /// A uniform, a builtin, or a field that some pass `set`s.
    fn param(&self, name: &str, span: Span) -> Option<Param> {
        let from_set = || Some(self.survey.set_field(self.file?, name)?.type_name(span));
        Some(Param {
            name: name.into(),
            ty: self.uniform_type(name, span).or_else(from_set).or_else(|| builtin_type(name, span))?,
        })
    }

    /// The type in WGSL of a uniform, a `Computed` or a builtin whose name is reserved.
    pub(super) fn uniform_type(&self, name: &str, span: Span) -> Option<TypeName> {
        let scope = self.pass.context.site.scope;
        let found = self.known.scopes.find_uniform(scope, name, &mut Usage::default());
        let types = match found.map(|found| found.value) {
            Some(FoundUniform::Plain(id)) => self.known.model.uniforms[id].variable.shader_types(),
            Some(FoundUniform::Computed(computed)) => {
                let site = Purpose::Overlay.at_top(computed.scope);
                let kind = kind_of_terms(self.known, self.sources, std::slice::from_ref(computed.term), site);
                return Some(kind.type_name(span));
            }
            // Binding drops a use of it in silence.
            Some(FoundUniform::Broken) => return Some(TypeName::numeric(Scalar::F32, 1, span)),
            None if name == "round" => return Some(TypeName::numeric(Scalar::U32, 1, span)),
            None if Builtin::is_reserved(name) => return builtin_type(name, span),
            None => return None,
        };
        Some(TypeName::of_uniform(types.first()?, span))
    }

    fn report_unknown_param(&self, name: &str, span: Span, problems: &mut Problems) -> Option<Param> {
        let uniforms = self.known.scopes.uniform_names(self.pass.context.site.scope).cloned();
        let near = nearest(name, uniforms.chain(Builtin::names()).take(problems.names_to_search()));
        let problem = problems.error(span, format!("no uniform or builtin is called `{name}`"));
        match near {
            Some(near) => problem.help(format!("did you mean `{near}`?")).none(),
            None => {
                problem.help(format!("add it to `uniforms`, or give the pass `set: {{\"params.{name}\": …}}`")).none()
            }
        }
    }
}

/// The type that some expressions suggest. Their mistakes are left for binding to report.
pub fn kind_of_terms(known: &Known, sources: &Sources, terms: &[Term], site: Site) -> ValueKind {
    let mut usage = Usage::default();
    let mut problems = Problems::default();
    let mut resolver = known.resolver(&mut usage, &mut problems);
    let mut number = Number::Unsigned;
    for term in terms {
        let own = match resolver.formula(term, Site { purpose: Purpose::Overlay, ..site }) {
            Some(Formula { expr, span }) => number_of(&expr, span, &known.model, sources),
            None => Number::Fraction,
        };
        number = number.max(own);
    }
    ValueKind { number, lanes: terms.len() }
}

/// `written` is the whole expression that `expr` is part of.
fn number_of(expr: &Expr, written: Span, model: &Model, sources: &Sources) -> Number {
    let widest = |operands: &[Expr]| {
        operands.iter().map(|operand| number_of(operand, written, model, sources)).max().unwrap_or(Number::Unsigned)
    };
    let of_types = |types: Vec<crate::layout::Layout>| match types.first().and_then(|layout| layout.sole_scalar()) {
        Some(Scalar::U32) => Number::Unsigned,
        Some(Scalar::I32) => Number::Signed,
        _ => Number::Fraction,
    };
    match expr {
        _ if expr.is_test() => Number::Unsigned,
        Expr::Number(value) if value.fract() != 0.0 || has_decimal_point(written, sources) => Number::Fraction,
        Expr::Number(value) if value.abs() > f64::from(u32::MAX) => Number::Fraction,
        Expr::Number(value) if *value < 0.0 => Number::Signed,
        Expr::Number(_) | Expr::Var(Var::Round(_) | Var::Measure(..)) => Number::Unsigned,
        Expr::Var(Var::Uniform(id, _)) => of_types(model.uniforms[*id].variable.shader_types()),
        Expr::Var(Var::Builtin(Builtin::ScreenSize, _)) => Number::Unsigned,
        Expr::Var(Var::Builtin(builtin, _)) => of_types(builtin.shader_types()),
        Expr::Computed(definition) => number_of(&definition.expr, definition.span, model, sources),
        Expr::Binary(Operator::Divide, _) => Number::Fraction,
        Expr::Binary(Operator::Subtract, sides) => widest(&sides[..]).max(Number::Signed),
        Expr::Binary(_, sides) => widest(&sides[..]),
        Expr::Call(function, arguments) => match function.name {
            "ceil" | "floor" | "round" => widest(arguments).min(Number::Signed),
            "abs" | "min" | "max" | "clamp" => widest(arguments),
            "if" => widest(&arguments[1..]),
            _ => Number::Fraction,
        },
        _ => Number::Fraction,
    }
}

/// `2.0` and `2` are one number by now, but only the first asks for a float.
fn has_decimal_point(span: Span, sources: &Sources) -> bool {
    let text = sources.file(span.file).text.get(span.start..span.end).unwrap_or_default();
    text.as_bytes().windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_digit())
}

pub(super) fn builtin_type(name: &str, span: Span) -> Option<TypeName> {
    match Builtin::named(name)? {
        Builtin::Keys => TypeName::parse("array<vec4u, 2>", span),
        builtin => Some(TypeName::of_uniform(&builtin.shader_types()[0], span)),
    }
}
