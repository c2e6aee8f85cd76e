//! A `Show`'s expressions, and what their names mean.

use super::Context;
use crate::diagnostic::{Problems, all};
use crate::model::resolve::generate::declarations::Declarations;
use crate::model::resolve::generate::lookup::{Lookup, Meaning, bind_entry, look_up_name, look_up_over};
use crate::model::resolve::generate::params::builtin_type;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::steps::PendingPass;
use crate::model::resolve::usage::Usage;
use crate::shader::generate::show::Local;
use crate::shader::generate::{Accessor, Expression, Generated, Outline, Param};
use crate::source::FileId;
use crate::syntax::pass::Target;
use crate::syntax::pipeline::Stage;
use crate::syntax::resource::ScreenColor;
use crate::syntax::show::{ShowDecl, Wgsl};

pub struct Inputs {
    pub value: Option<Expression>,
    pub position: Option<Expression>,
    pub radius: Option<Expression>,
    /// The shader whose functions or constants the expressions use, if any.
    pub file: Option<FileId>,
    /// Of that shader and the expressions together.
    pub outline: Outline,
    /// What gives the shape.
    pub over: Target,
    pub meaning: Meaning,
}

impl Inputs {
    pub fn read(context: &Context, pass: &PendingPass, decl: &ShowDecl, problems: &mut Problems) -> Option<Self> {
        let known = context.known;
        let span = known.model.passes[pass.id].span;
        if pass.context.stage != Stage::Frame {
            return problems.error(span, "a Show draws to the screen, so it belongs in `frame`").none();
        }
        if known.model.screen_color == ScreenColor::Encoded {
            let problem = problems.error(span, "a Show draws linear colour, but this pipeline has `screen: Encoded`");
            return problem.help("remove that, or draw with a Render pass").none();
        }
        let position = parse(decl.particles.as_ref(), problems);
        let value = parse(decl.value.as_ref(), problems);
        let radius = parse(decl.radius.as_ref(), problems);
        let position = position?;
        let value = value?;
        let radius = radius?;
        let expressions: Vec<_> = [&position, &value, &radius].into_iter().flatten().collect();

        let mut file = context.files.by_pass.get(&pass.id).copied();
        let mut outline = Outline::default();
        if let Some(shader) = file.map(|file| &context.files.files[&file]) {
            if shader.text.is_none() {
                problems.append(&mut shader.problems.clone());
                return None;
            }
            if expressions.iter().any(|expression| uses_shader(known, pass, expression, shader.outline())) {
                outline = shader.outline().clone();
            } else {
                file = None;
                if let Some(name) = &decl.shader.shader {
                    problems.warning(name.span, "`shader` has no effect: the expressions use nothing of it");
                }
            }
        } else if decl.shader.shader.is_some() {
            // The file cannot be read, which has been reported.
            return None;
        }
        for expression in &expressions {
            outline.add_expression(expression);
        }

        let scope = pass.context.site.scope;
        let named = || expressions.iter().find_map(|expression| first_resource(known, pass, expression));
        let default = || known.scopes[scope].decl.defaults.over.clone();
        let first = || super::defaults::first_to_show(known, scope, span);
        let Some(over) = decl.over.clone().or_else(named).or_else(default).or_else(first) else {
            return problems.error(span, "there is no texture, and no buffer with a `count`, to show").none();
        };
        let meaning = look_up_over(known, scope, &over, problems)?;
        Some(Self { value, position, radius, file, outline, over, meaning })
    }

    /// The resources and uniforms that the expressions name.
    pub fn locals(
        &self,
        declarations: &Declarations,
        generated: &mut Generated,
        problems: &mut Problems,
    ) -> Option<Vec<Local>> {
        let Declarations { known, pass, .. } = *declarations;
        let rank = self.meaning.extent(&known.model).rank;
        let mut seen = std::collections::HashSet::new();
        let mut locals = Vec::new();
        for expression in [&self.position, &self.value, &self.radius].into_iter().flatten() {
            let span = expression.span;
            for name in expression.variables().into_iter().filter(|name| seen.insert(*name)) {
                match look_up_name(known, pass, name) {
                    Lookup::Resource(meaning) if ![0, rank].contains(&meaning.extent(&known.model).rank) => {
                        let message = format!("`{name}` has another number of axes than `{}`", self.over.name.value);
                        locals.push(problems.error(span, message).help(format!("index it: `{name}_at(…)`")).none());
                    }
                    Lookup::Resource(meaning) => {
                        let grid = declarations.grid(meaning, span, generated, problems);
                        locals.push(grid.map(|grid| Local::Element(name.into(), grid)));
                    }
                    Lookup::Broken => locals.push(None),
                    _ if let Some(ty) = declarations.uniform_type(name, span) => {
                        locals.push(Some(Local::Uniform(Param { name: name.into(), ty })));
                    }
                    _ if is_left_to_naga(name, &self.outline) => {}
                    _ if let Some(ty) = builtin_type(name, span) => {
                        locals.push(Some(Local::Uniform(Param { name: name.into(), ty })));
                    }
                    _ => {
                        let scope = pass.context.site.scope;
                        let uniforms = known.scopes.uniform_names(scope).map(String::as_str);
                        let names = known.scopes.resource_names(scope).chain(uniforms);
                        locals.push(problems.unknown(span, "resource or uniform", name, names).none());
                    }
                }
            }
        }
        all(locals)
    }
}

/// `Some(None)` if there is no text.
fn parse(text: Option<&Wgsl>, problems: &mut Problems) -> Option<Option<Expression>> {
    let Some(Wgsl(text)) = text else { return Some(None) };
    match Expression::parse(&text.value, text.span) {
        Some(expression) => Some(Some(expression)),
        None => problems.error(text.span, "expected one WGSL expression, with its brackets closed").none(),
    }
}

fn is_left_to_naga(name: &str, outline: &Outline) -> bool {
    ["p", "params", "true", "false"].contains(&name) || outline.declares(name) || crate::shader::generate::is_type(name)
}

/// Whether the expression needs something that the shader declares. The pipeline's own names come first.
fn uses_shader(known: &Known, pass: &PendingPass, expression: &Expression, shader: &Outline) -> bool {
    let is_the_pipelines = |name: &str| {
        let uniform = known.scopes.find_uniform(pass.context.site.scope, name, &mut Usage::default());
        name == "params" || uniform.is_some() || !matches!(look_up_name(known, pass, name), Lookup::Nothing)
    };
    let variables = expression.variables().into_iter().filter(|name| !is_the_pipelines(name));
    variables.chain(expression.functions()).any(|name| shader.declares(name))
}

/// The first resource with a shape that the expression names, alone or through an accessor.
fn first_resource(known: &Known, pass: &PendingPass, expression: &Expression) -> Option<Target> {
    let accessed = expression.functions().into_iter().filter_map(|function| Some(Accessor::parse(function)?.0));
    let has_shape = |name: &&str| matches!(look_up_name(known, pass, name), Lookup::Resource(meaning) if meaning.extent(&known.model).rank > 0);
    let name = expression.variables().into_iter().chain(accessed).find(has_shape)?;
    match bind_entry(&known.scopes, pass, name) {
        Some((_, target)) => target.clone(),
        None => Some(Target::whole(name, expression.span)),
    }
}
