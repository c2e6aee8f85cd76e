//! Walks one function, and says which checks go with each expression and statement.

use std::collections::HashMap;

use naga::front::Typifier;
use naga::{Barrier, BinaryOperator as Op, Expression, Function, FunctionArgument, Handle, Module, Span, Statement};

use super::emit::{Emitter, Helpers};
use super::races::Change;
use super::sites::FunctionSites;
use super::{Access, Check, Frame, PassFacts, Region, Rule, Sites, Target, ValueType, Variant, library};
use crate::shader::ids::{Parts, WHOLE};
use crate::shader::imports::Expansion;
use crate::shader::ir::{self, FunctionBuilder, Rewrite, Root, Value};

/// What all functions of an entry point share.
pub(super) struct Context<'a> {
    /// As it was before any checks were added.
    pub module: &'a Module,
    pub text: &'a Expansion,
    pub facts: &'a PassFacts,
    pub regions: &'a [Region],
    pub variant: Variant,
    pub helpers: &'a Helpers,
    /// By function, then by expression.
    pub used_parts: Vec<Vec<Parts>>,
    /// The new handle of each function that has been rebuilt so far.
    pub rebuilt: Vec<Handle<Function>>,
    pub sites: Sites,
}

/// Adds the checks to one function. Its methods take values of the old function, unless they say otherwise.
pub(super) struct Checker<'a> {
    pub context: &'a Context<'a>,
    pub function: &'a Function,
    types: Typifier,
    sites: FunctionSites,
    /// The new argument that holds the number of the function's first site.
    first_site: Value,
    /// While floats are traced: the new value that holds where each one's NaN or infinity came from.
    pub origins: HashMap<Value, Value>,
}

impl Frame {
    pub(super) fn at(text: &Expansion, span: Span) -> Self {
        Self { span: text.locate_line(span), is_generated: text.is_generated(span) }
    }
}

/// The next function in the order of [`ir::functions`], as a plain one with an argument for its first site.
pub(super) fn rebuild(context: &Context, function: &Function) -> Result<(Function, FunctionSites), String> {
    let types = ir::expression_types(context.module, function).ok_or("naga cannot tell the types in it")?;
    let mut builder = FunctionBuilder::new(function);
    for argument in &mut builder.new.arguments {
        argument.binding = None;
    }
    if let Some(result) = &mut builder.new.result {
        result.binding = None;
    }
    let position = function.arguments.len() as u32;
    builder.new.arguments.push(FunctionArgument { name: Some("site".into()), ty: context.helpers.u32, binding: None });
    let first_site = builder.add(Expression::FunctionArgument(position), Span::UNDEFINED);
    let mut checker =
        Checker { context, function, types, sites: FunctionSites::default(), first_site, origins: HashMap::new() };
    let rebuilt = builder.finish(&mut checker);
    Ok((rebuilt, checker.sites))
}

impl Rewrite for Checker<'_> {
    fn expression(&mut self, builder: &mut FunctionBuilder, old: Value) -> Value {
        let new = builder.copy_expression(old);
        builder.replace(old, new);
        let span = self.function.expressions.get_span(old);
        let out = &mut Emitter { builder, helpers: self.context.helpers, span };
        match self.function.expressions[old] {
            Expression::Load { pointer } => {
                let used = self.context.used_parts[self.context.rebuilt.len()][old.index()];
                self.load(out, pointer, new, used);
            }
            Expression::Access { base, index } if self.type_inner(base).pointer_space().is_none() => {
                self.check_value_index(out, base, index);
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                if let Some(texel) = self.check_texel(out, image, coordinate, array_index, level, Access::Read) {
                    self.check_texel_reach(out, image, &texel);
                    self.touch_texel(out, image, &texel, new, Change::None);
                }
            }
            Expression::Binary { op: Op::Divide | Op::Modulo, left, right } => self.check_division(out, left, right),
            _ => {}
        }
        self.trace_float(out, old);
        new
    }

    fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
        let out = &mut Emitter { builder, helpers: self.context.helpers, span };
        match *old {
            Statement::Call { function, ref arguments, result } => return self.call(out, function, arguments, result),
            Statement::Store { pointer, value } if library::is_print(self.function, pointer) => self.print(out, value),
            Statement::Store { pointer, value } => self.store(out, pointer, value, false),
            Statement::Atomic { pointer, value, .. } => self.store(out, pointer, value, true),
            Statement::ImageStore { image, coordinate, array_index, value } => {
                if let Some(texel) = self.check_texel(out, image, coordinate, array_index, None, Access::Write) {
                    self.check_stored_texel(out, image, &texel, value);
                    let value = out.builder.value(value);
                    self.touch_texel(out, image, &texel, value, Change::Always);
                }
            }
            Statement::ImageAtomic { image, coordinate, array_index, value, .. } => {
                if let Some(texel) = self.check_texel(out, image, coordinate, array_index, None, Access::Write) {
                    let value = out.builder.value(value);
                    self.touch_texel(out, image, &texel, value, Change::Atomic);
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                // It is a load with a barrier on either side.
                out.builder.copy_statement(self, old, span);
                pass_barrier(out, Barrier::WORK_GROUP);
                let loaded = out.builder.value(result);
                self.load(out, pointer, loaded, WHOLE);
                return pass_barrier(out, Barrier::WORK_GROUP);
            }
            Statement::ControlBarrier(kinds) => pass_barrier(out, kinds),
            Statement::Return { value: Some(value) } if self.is_entry_point() => self.check_outputs(out, value),
            Statement::Return { value: Some(value) } => self.carry_origin(out, value),
            // A fragment writes nothing after it has been discarded.
            Statement::Kill => out.call("finish", &[]),
            _ => {}
        }
        builder.copy_statement(self, old, span);
    }
}

fn pass_barrier(out: &mut Emitter, kinds: Barrier) {
    let lanes = [Barrier::STORAGE, Barrier::WORK_GROUP, Barrier::TEXTURE];
    let components = lanes.map(|kind| out.u32(kinds.contains(kind).into())).to_vec();
    let kinds = out.add(Expression::Compose { ty: out.helpers.vec3u, components });
    out.call("pass_barrier", &[kinds]);
}

impl Checker<'_> {
    fn is_entry_point(&self) -> bool {
        self.context.rebuilt.len() == self.context.module.functions.len()
    }

    /// `loaded` is of the new function.
    fn load(&mut self, out: &mut Emitter, pointer: Value, loaded: Value, used: Parts) {
        let Some(place) = self.check_place(out, pointer, Access::Read) else { return };
        self.check_element_reach(out, &place);
        self.touch_place(out, &place, loaded, used, Change::None);
    }

    fn store(&mut self, out: &mut Emitter, pointer: Value, value: Value, is_atomic: bool) {
        let Some(place) = self.check_place(out, pointer, Access::Write) else { return };
        self.check_stored_value(out, &place, value);
        let change = if is_atomic || matches!(place.ty, ValueType::Atomic(_)) {
            Change::Atomic
        } else {
            Change::Through(out.builder.value(pointer))
        };
        let value = out.builder.value(value);
        self.touch_place(out, &place, value, WHOLE, change);
    }

    fn call(&mut self, out: &mut Emitter, callee: Handle<Function>, arguments: &[Value], result: Option<Value>) {
        if library::is_assert(&self.context.module.functions[callee]) {
            return self.assert(out, arguments[0]);
        }
        let mut new_arguments = Vec::new();
        for &argument in arguments {
            self.carry_origin(out, argument);
            new_arguments.push(out.builder.value(argument));
        }
        let frame = Frame::at(self.context.text, out.span);
        let first = self.sites.add_call(frame, callee.index(), &self.context.sites);
        new_arguments.push(self.site_value(out, first, self.allowed_at(out.span)));
        let new_result = out.call_function(self.context.rebuilt[callee.index()], new_arguments, result.is_some());
        if let Some((old, new)) = result.zip(new_result) {
            out.builder.replace(old, new);
            self.trace_float(out, old);
        }
    }

    /// Adds a site for the code that is being checked. The rules that are off for `root` are off for it too.
    pub fn site(&mut self, out: &mut Emitter, check: Check, root: Option<Root>) -> Value {
        let mut allowed = self.allowed_at(out.span);
        if let Some(Root::Global(global)) = root {
            allowed |= self.allowed_at(self.context.module.global_variables.get_span(global));
        }
        let number = self.sites.add_check(Frame::at(self.context.text, out.span), check);
        self.site_value(out, number, allowed)
    }

    fn site_value(&mut self, out: &mut Emitter, number: u32, allowed: u32) -> Value {
        self.sites.allowed.push(allowed);
        let number = out.u32(number);
        let site = out.binary(Op::Add, self.first_site, number);
        if allowed == 0 {
            return site;
        }
        let allowed = out.u32(allowed);
        out.binary(Op::InclusiveOr, site, allowed)
    }

    /// The bits of the rules that the shader switches off at a place.
    fn allowed_at(&self, span: Span) -> u32 {
        let text = self.context.text;
        let place = text.locate_line(span);
        Rule::ALL.into_iter().filter(|rule| !text.directives.enforces(rule.name(), place)).map(Rule::bit).sum()
    }

    pub fn type_inner(&self, value: Value) -> &naga::TypeInner {
        self.types.get(value, &self.context.module.types)
    }

    pub fn type_of(&self, value: Value) -> Option<ValueType> {
        ValueType::of(self.context.module, self.type_inner(value))
    }

    /// How messages speak of a part of a variable.
    pub fn target(&self, root: Root, path: &str) -> Target {
        let name = match root {
            Root::Global(global) => {
                let global = &self.context.module.global_variables[global];
                if let Some(bound) = global.binding {
                    return Target::Bound { binding: bound.binding, path: path.into() };
                }
                &global.name
            }
            Root::Local(local) => &self.function.local_variables[local].name,
            Root::Argument(position) => &self.function.arguments[position as usize].name,
        };
        Target::Named(format!("{}{path}", name.as_deref().unwrap_or_default()))
    }
}
