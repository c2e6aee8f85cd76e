//! Makes the form of a `Map`'s code that runs several steps in one dispatch.
//!
//! The shader is parsed again, with an `x_at` that reads from workgroup memory. The new code has the bindings of the
//! old, and two more after them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use naga::{AddressSpace, Expression, Function, GlobalVariable, Handle, Module, Scalar, ScalarKind, Span, Statement};

use super::generate::{Accessor, Link, Subject, Tiling};
use super::ir::{self, FunctionBuilder, Place, Rewrite, Root, Value};
use super::optimise::part_at;
use super::{Code, catch_translator_panic, checked_module, fingerprint, reflect};
use crate::diagnostic::Problems;
use crate::platform::with_deep_stack;
use crate::threads::lock;

/// How many of a pass's uniform values may change with the loop's round.
pub const MOST_ROUND_VALUES: usize = 4;

/// Four bytes of a uniform block.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct UniformWord {
    pub binding: u32,
    pub offset: u32,
}

#[derive(Debug, Hash)]
pub struct FuseRequest<'a> {
    pub tiling: Tiling,
    /// The function through which the grid is read, such as `dish_at`.
    pub reader: &'a str,
    /// The names of the pass's globals, in the order of their binding numbers.
    pub bindings: Vec<&'a str>,
    /// The values that change with the round. The new code takes them from its own uniform block, in this order.
    pub round_values: Vec<UniformWord>,
}

impl Code {
    /// The `x_at` that reads through this global, if it is a generated one.
    pub fn reader_of(&self, global: &str) -> Option<String> {
        match self.text.links.get(global)? {
            Link::Contents(Subject::Named(name)) => Some(Accessor::At.function(name)),
            _ => None,
        }
    }

    /// Whether it is a `Map` whose function returns the element.
    pub fn returns_element(&self) -> bool {
        self.text.maps.contains_key(&self.entry().name)
    }

    /// Whether its threads do anything together.
    pub fn cooperates(&self) -> bool {
        let mut cooperates = self.workgroup_bytes() > 0;
        for function in ir::functions(&self.module) {
            ir::each_statement(&function.body, &mut |statement, _| {
                cooperates |= matches!(
                    statement,
                    Statement::ControlBarrier(_)
                        | Statement::MemoryBarrier(_)
                        | Statement::SubgroupBallot { .. }
                        | Statement::SubgroupGather { .. }
                        | Statement::SubgroupCollectiveOperation { .. }
                );
            });
        }
        cooperates
    }

    /// The error completes the sentence "it is not fused, since".
    pub fn fused(self: &Arc<Self>, request: &FuseRequest) -> Result<Arc<Self>, String> {
        let key = fingerprint(request);
        if let Some(known) = lock(&self.variants).get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let module = with_deep_stack(|| catch_translator_panic(|| self.fused_module(request)).ok()).flatten();
        let module = module.ok_or("naga cannot translate its fused form")??;
        let module = self.sizes.compiled_into(&module).unwrap_or(module);
        let code = Arc::new(self.variant(module, &self.sizes));
        lock(&self.variants).insert(key, Arc::downgrade(&code));
        Ok(code)
    }

    fn fused_module(&self, request: &FuseRequest) -> Result<Module, String> {
        let parts = &self.text.maps[&self.entry().name];
        let prefix = self.text.private_prefix.as_deref().unwrap_or_default();
        let fused = parts.fused(prefix, request.reader, &request.tiling, self.span);
        let mut bindings = request.bindings.clone();
        bindings.extend([&*fused.job, &*fused.faults]);

        let mut problems = Problems::default();
        let mut compile = || {
            let text = self.text.with_function_renamed(request.reader, &fused.memory_reader)?;
            let text = Arc::new(text.with(&fused.generated));
            let module = checked_module(&text, Some(&fused.entry), &mut problems, &mut Problems::default())?;
            let entry = reflect::entry(&module, 0, &text, &mut problems)?;
            let mut constants: Vec<_> = self.constants.iter().map(|(name, value)| (&**name, *value)).collect();
            constants.retain(|(name, _)| entry.overrides.iter().any(|wanted| wanted.name == *name));
            entry.code(&constants, &bindings, &mut problems)
        };
        let Some(Self { mut module, .. }) = compile() else {
            return Err(format!("its fused form is refused: {}", problems.summary()));
        };
        reset_privates(&mut module, &parts.forwarder, prefix);
        read_round_values(&mut module, &request.round_values, &fused.round_values)?;
        Ok(module)
    }
}

/// Leaves a function as it is.
struct Unchanged;

impl Rewrite for Unchanged {}

/// A thread now works out many elements, and each must find the shader's `var<private>`s as they are declared.
fn reset_privates(module: &mut Module, forwarder: &str, generated_prefix: &str) {
    let mut initial_values = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        let is_generated = global.name.as_ref().is_some_and(|name| name.starts_with(generated_prefix));
        if global.space != AddressSpace::Private || is_generated {
            continue;
        }
        let value = match global.init {
            Some(init) => {
                let constant = naga::Constant { name: None, ty: global.ty, init };
                Expression::Constant(module.constants.append(constant, Span::UNDEFINED))
            }
            None => Expression::ZeroValue(global.ty),
        };
        initial_values.push((handle, value));
    }
    let Some(function) = ir::functions_mut(module).find(|it| it.name.as_deref() == Some(forwarder)) else { return };
    let mut builder = FunctionBuilder::new(function);
    for (global, value) in initial_values {
        let pointer = builder.add(Expression::GlobalVariable(global), Span::UNDEFINED);
        let value = builder.add(value, Span::UNDEFINED);
        builder.push(Statement::Store { pointer, value }, Span::UNDEFINED);
    }
    *function = builder.finish(&mut Unchanged);
}

/// Makes each load of one of `words` take a lane of the private vector called `source`.
fn read_round_values(module: &mut Module, words: &[UniformWord], source: &str) -> Result<(), String> {
    let Some((source, _)) = module.global_variables.iter().find(|(_, it)| it.name.as_deref() == Some(source)) else {
        return Err("its fused form lacks the values of each round".into());
    };
    let mut rewrites = Vec::new();
    for function in ir::functions(module) {
        rewrites.push(ReadLanes { source, lanes: round_loads(module, function, words)? });
    }
    for (function, mut rewrite) in ir::functions_mut(module).zip(rewrites) {
        if !rewrite.lanes.is_empty() {
            *function = FunctionBuilder::new(function).finish(&mut rewrite);
        }
    }
    Ok(())
}

/// Which of the round's values a load is, and its type.
#[derive(Clone, Copy)]
struct Lane {
    index: u32,
    kind: ScalarKind,
}

fn round_loads(module: &Module, function: &Function, words: &[UniformWord]) -> Result<HashMap<Value, Lane>, String> {
    let mut lanes = HashMap::new();
    for (value, expression) in function.expressions.iter() {
        let Expression::Load { pointer } = *expression else { continue };
        let Some(Place { root: Root::Global(global), path }) = Place::of(function, pointer) else { continue };
        let global = &module.global_variables[global];
        let Some(bound) = global.binding else { continue };
        // After an index that is computed, any part may be meant.
        let fixed = path.iter().take_while(|step| step.fixed().is_some()).count();
        let (start, ty) =
            part_at(module, global.ty, &path[..fixed]).unwrap_or((0, module.types[global.ty].inner.clone()));
        let bytes = start..start + ty.size(module.to_ctx());
        let is_loaded = |word: &UniformWord| word.binding == bound.binding && bytes.contains(&word.offset);
        let Some(index) = words.iter().position(is_loaded) else { continue };
        let naga::TypeInner::Scalar(Scalar { kind, width: 4 }) = ty else {
            return Err("a value that changes with `round` is not read as one 32-bit number".into());
        };
        lanes.insert(value, Lane { index: index as u32, kind });
    }
    Ok(lanes)
}

struct ReadLanes {
    source: Handle<GlobalVariable>,
    lanes: HashMap<Value, Lane>,
}

impl Rewrite for ReadLanes {
    fn expression(&mut self, builder: &mut FunctionBuilder, old: Value) -> Value {
        let Some(&Lane { index, kind }) = self.lanes.get(&old) else { return builder.copy_expression(old) };
        let span = builder.old.expressions.get_span(old);
        let base = builder.add(Expression::GlobalVariable(self.source), span);
        let pointer = builder.add(Expression::AccessIndex { base, index }, span);
        let bits = builder.add(Expression::Load { pointer }, span);
        builder.add(Expression::As { expr: bits, kind, convert: None }, span)
    }
}
