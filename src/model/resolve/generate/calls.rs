//! Turns a `Map` or a `Reduce` into `Compute` passes, after checking the function that it calls.

use super::additions::{Additions, Side, Transient};
use super::lookup::{Lookup, Meaning, look_up, look_up_over};
use super::{Job, Survey, Wiring};
use crate::diagnostic::Problems;
use crate::layout::Layout;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::shaders::ShaderFile;
use crate::model::resolve::steps::PendingPass;
use crate::model::{Expr, Formula, Measure, PassId, Var};
use crate::shader::generate::{Callee, Generated, Grid, Reduce, ReduceEntries, Signature, TypeName, index_type};
use crate::shader::generate::{REDUCE_RUN, REDUCE_THREADS};
use crate::source::Span;
use crate::syntax::expr::Operator;
use crate::syntax::map::{CallDecl, MapDecl, ReduceDecl};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, ComputeDecl, LaunchDecl, ShaderUse, Target};

/// Lowers one pass.
pub struct Caller<'a> {
    pub known: &'a Known,
    pub survey: &'a Survey,
    pub shader: &'a ShaderFile,
    pub generated: &'a mut Generated,
    pub additions: &'a mut Additions,
    pub pass: &'a PendingPass,
    pub problems: &'a mut Problems,
}

/// The pass's name without those of the includes around it.
fn own_name(known: &Known, pass: &PendingPass) -> Name {
    let declared = &known.model.passes[pass.id];
    let prefix = &known.scopes[pass.context.site.scope].prefix;
    Name { value: declared.name[prefix.len()..].into(), span: declared.span }
}

pub fn function_name(known: &Known, pass: &PendingPass, call: &CallDecl) -> Name {
    call.entry.clone().unwrap_or_else(|| own_name(known, pass))
}

/// The buffer or the field that gets the result.
pub fn result_name(known: &Known, pass: &PendingPass, decl: &ReduceDecl) -> Name {
    decl.into.clone().unwrap_or_else(|| own_name(known, pass))
}

pub fn over_target<'a>(known: &'a Known, pass: &PendingPass, call: &'a CallDecl) -> Option<&'a Target> {
    call.over.as_ref().or(known.scopes[pass.context.site.scope].decl.defaults.over.as_ref())
}

/// The workgroups of a `Reduce`'s first pass over `count` elements. Its shader works out the same number.
pub fn fold_workgroups(count: &Expr) -> Expr {
    let groups_of = |elements: u32| {
        Expr::call("ceil", vec![Expr::binary(Operator::Divide, count.clone(), Expr::Number(elements.into()))])
    };
    let most = Expr::call("max", vec![groups_of(REDUCE_THREADS * REDUCE_RUN), Expr::Number(REDUCE_THREADS.into())]);
    Expr::call("min", vec![groups_of(REDUCE_THREADS), most])
}

/// A `Compute` pass that runs a generated entry point in the place of `main`.
fn compute(main: &PendingPass, id: PassId, entry: Name, call: Option<&CallDecl>, wiring: Wiring) -> PendingPass {
    let shader = match (call, main.body.shader_use()) {
        (Some(call), _) => call.shader.clone(),
        // Nothing that the pass says about its function's bindings applies to a helper.
        (None, main) => ShaderUse { shader: main.and_then(|main| main.shader.clone()), ..ShaderUse::default() },
    };
    let over = call.map_or(wiring.over.clone(), |call| call.over.clone());
    let body = Body::Compute(ComputeDecl { shader, entry: Some(entry), launch: over.map(LaunchDecl::Over) });
    PendingPass { id, body, shader: main.shader.clone(), vertex_shader: None, context: main.context.clone(), wiring }
}

/// The two passes of a reduction.
pub struct Reduction<'a> {
    pub main: &'a PendingPass,
    pub call: &'a CallDecl,
    /// Those of the first pass and of the second.
    pub ids: [PassId; 2],
    pub entries: ReduceEntries,
    pub over: (&'a Target, Meaning),
    pub into: Name,
    pub layout: Layout,
}

impl Reduction<'_> {
    pub fn passes(self, known: &Known, additions: &mut Additions) -> [PendingPass; 2] {
        let Self { main, call, ids: [fold, finish], entries, over: (over, meaning), into, layout } = self;
        let span = known.model.passes[main.id].span;
        let count = Expr::Var(Var::Measure(meaning.resource, Measure::Count));
        let partials = Transient {
            texture: None,
            layout: Some(Layout::Array { item: Box::new(layout.clone()), len: None, stride: layout.align() }),
            axes: vec![Formula { expr: fold_workgroups(&count), span }],
            window_sized: known.model.resources[meaning.resource].window_sized,
        };
        let partials = additions.add_transient(known, main.context.site.scope, main.id, "partials", partials);
        let wiring = |job| Wiring { job, over: Some(over.clone()), partials: Some(partials.clone()), view: Vec::new() };
        [
            compute(main, fold, Name { value: entries.fold, span }, Some(call), wiring(Job::Fold)),
            compute(main, finish, Name { value: entries.finish, span }, None, wiring(Job::Finish { into, layout })),
        ]
    }
}

impl<'a> Caller<'a> {
    pub fn lower(&mut self) -> Option<Vec<PendingPass>> {
        let pass = self.pass;
        let call = pass.body.call()?;
        let Some(over) = over_target(self.known, pass, call) else {
            let problem = self.problems.error(self.span(), "the pass needs `over`: the texture or buffer to go over");
            return problem.help("give it to the pass, or to all in `defaults`").none();
        };
        let meaning = look_up_over(self.known, pass.context.site.scope, over, self.problems);
        let name = function_name(self.known, pass, call);
        let function = self.function(&name, call)?;
        let meaning = meaning?;
        let callee = self.callee(name.value, function, over, meaning)?;
        let returned = function.result.as_ref().map(|ty| self.shader.outline().without_alias(ty));
        match &pass.body {
            Body::Map(decl) => self.map(decl, &callee, returned, over, meaning),
            Body::Reduce(decl) => self.reduce(decl, &callee, returned, over, meaning),
            _ => None,
        }
    }

    fn span(&self) -> Span {
        self.known.model.passes[self.pass.id].span
    }

    fn function(&mut self, name: &Name, call: &CallDecl) -> Option<&'a Signature> {
        let outline = self.shader.outline();
        let Some(function) = outline.function(&name.value) else {
            let problem = self.problems.error(name.span, format!("the shader has no function `{}`", name.value));
            problem.also(self.shader.text.as_ref().map(|text| text.start()), "in this shader");
            problem.suggest_near(&name.value, outline.plain_function_names());
            if call.entry.is_none() {
                problem.help("give the pass the function's name, or name the function in `entry`");
            }
            return None;
        };
        if function.is_entry_point {
            let message = format!("`{}` is an entry point, but this pass calls a plain function", name.value);
            let problem = self.problems.error(name.span, message).also(function.span, "declared here");
            return problem
                .help("remove its attributes and take the element's index, or make the pass a Compute")
                .none();
        }
        Some(function)
    }

    /// Checks that the function takes an index of the right shape.
    fn callee(&mut self, name: String, function: &Signature, over: &Target, meaning: Meaning) -> Option<Callee> {
        let rank = meaning.extent(&self.known.model).rank;
        let signed = index_type(rank, "i32");
        let unsigned = index_type(rank, "u32");
        if let [parameter] = &function.parameters[..] {
            let index = self.shader.outline().without_alias(parameter);
            if [&signed, &unsigned].iter().any(|ty| **ty == index.as_str()) {
                return Some(Callee { name, span: function.span, is_unsigned: unsigned == index.as_str() });
            }
        }
        let place = function.parameters.last().map_or(function.span, |parameter| parameter.span);
        let message = format!("`{name}` must take one parameter, the index, as a `{signed}` or a `{unsigned}`");
        let axes = ["1 axis", "2 axes", "3 axes"][rank - 1];
        self.problems.error(place, message).also(over.name.span, format!("`{}` has {axes}", over.name.value)).none()
    }

    fn map(
        &mut self,
        decl: &MapDecl,
        callee: &Callee,
        returned: Option<TypeName>,
        over: &Target,
        meaning: Meaning,
    ) -> Option<Vec<PendingPass>> {
        let output = match returned {
            Some(returned) => Some(self.output(callee, returned, meaning)?),
            None => None,
        };
        let entry = self.generated.add_map(callee, meaning.extent(&self.known.model), output.as_ref());
        let job = Job::Map { reach: decl.reach.clone() };
        let wiring = Wiring { job, over: Some(over.clone()), ..Wiring::default() };
        Some(vec![compute(self.pass, self.pass.id, Name { value: entry, span: self.span() }, Some(&decl.call), wiring)])
    }

    /// Checks that the function returns an element. Binding compares the layouts of structs and arrays.
    fn output(&mut self, callee: &Callee, returned: TypeName, meaning: Meaning) -> Option<Grid> {
        let model = &self.known.model;
        let resource = &model.resources[meaning.resource];
        meaning.check_writable(model, returned.span, self.problems)?;
        let spelling = self.survey.element_types(meaning.resource).first().cloned();
        if let Some(element) = meaning.storage(model).texel_type(resource.span).or(spelling)
            && let element = self.shader.outline().without_alias(&element)
            && element.lanes().is_some()
            && element.as_str() != returned.as_str()
        {
            let message =
                format!("`{}` returns `{returned}`, but an element of `{}` is `{element}`", callee.name, resource.name);
            let pass = self.span();
            let problem = self.problems.error(returned.span, message).also(pass, "in this pass");
            problem.also(element.span, "the element's type comes from here");
            return problem.help("a Map's function returns the element's new value, or nothing").none();
        }
        Some(meaning.grid(model, returned))
    }

    fn reduce(
        &mut self,
        decl: &ReduceDecl,
        callee: &Callee,
        returned: Option<TypeName>,
        over: &Target,
        meaning: Meaning,
    ) -> Option<Vec<PendingPass>> {
        let reduction = decl.op.value;
        let Some((returned, result)) = returned.as_ref().and_then(|ty| Some((ty, reduction.result(ty)?))) else {
            let message = format!("`{}` must return a number or a vector to be reduced", callee.name);
            let place = returned.map_or(callee.span, |ty| ty.span);
            let pass = self.span();
            return self.problems.error(place, message).also(pass, "in this pass").none();
        };
        let layout = match result {
            (scalar, 1) => Layout::Scalar(scalar),
            (scalar, lanes) => Layout::Vector(scalar, lanes),
        };
        let into = result_name(self.known, self.pass, decl);
        let whole = Target::whole(&into.value, into.span);
        if let Lookup::Resource(buffer) = look_up(self.known, self.pass.context.site.scope, &whole)
            && buffer.extent(&self.known.model).rank == 0
        {
            self.additions.result_types.push((buffer.resource, layout.clone(), returned.span));
        }
        let extent = meaning.extent(&self.known.model);
        let entries = self.generated.add_reduce(&Reduce { callee, returned, extent, reduction, result });
        let ids = [self.pass.id, self.additions.add_pass(self.known, self.pass.id, "finish", Side::After)];
        let reduction =
            Reduction { main: self.pass, call: &decl.call, ids, entries, over: (over, meaning), into, layout };
        Some(reduction.passes(self.known, self.additions).into())
    }
}
