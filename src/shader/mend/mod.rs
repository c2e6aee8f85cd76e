//! Rewrites valid WGSL that naga or a driver would refuse, panic on or get wrong, into forms that they handle.
//! A function that needs none of this is left as it is.

mod continuing;
mod else_if;
mod pointers;

use std::collections::HashMap;

use naga::{AddressSpace, ResourceBinding, Type, TypeInner, UnaryOperator};
use naga::{AtomicFunction, Expression, Function, Handle, LocalVariable, Module, Scalar, Span, Statement};
pub use pointers::{find_wrong_argument, has_awkward_pointers, specialise_pointers};

use super::ir::{self, Behavior, FunctionBuilder, Rewrite, Value};

/// Mends what naga's validation would refuse. naga ends each function with a bare `return`, even where it cannot be
/// reached, as after a `loop` that is only left by `return x`.
pub fn unreachable_returns(module: &mut Module) {
    for function in ir::functions_mut(module) {
        let Some(result) = &function.result else { continue };
        if Behavior::of_block(&function.body).returns_nothing {
            continue;
        }
        ir::each_statement_mut(&mut function.body, &mut |statement, span| {
            if let Statement::Return { value: value @ None } = statement
                && !span.is_defined()
            {
                *value = Some(function.expressions.append(Expression::ZeroValue(result.ty), span));
            }
        });
    }
}

/// Gives each buffer, texture and sampler a binding number of its own. Binding is by name, so a shader may leave
/// `@group` and `@binding` out, or let them clash.
pub fn number_bindings(module: &mut Module) {
    for (handle, global) in module.global_variables.iter_mut() {
        if matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle) {
            global.binding = Some(ResourceBinding { group: 0, binding: handle.index() as u32 });
        }
    }
}

/// Mends what would go wrong after validation. The module must be valid, and stays so.
pub fn for_back_ends(module: &mut Module) {
    for mend in [else_if::flatten, continuing::save_values, store_initialisers, add_for_subtract, spell_out_offsets] {
        for index in 0..module.entry_points.len() {
            let function = std::mem::take(&mut module.entry_points[index].function);
            module.entry_points[index].function = mend(module, &function).unwrap_or(function);
        }
        let handles: Vec<_> = module.functions.iter().map(|(handle, _)| handle).collect();
        for handle in handles {
            // No function calls itself, so its place may be empty meanwhile.
            let function = std::mem::take(&mut module.functions[handle]);
            module.functions[handle] = mend(module, &function).unwrap_or(function);
        }
    }
}

/// naga takes `var x = mix(SOME_OVERRIDE, …)` to start with a constant, but cannot work out all such constants, and
/// its SPIR-V writer then panics. This assigns the value where the variable is declared.
fn store_initialisers(_: &mut Module, function: &Function) -> Option<Function> {
    struct StoreInitialisers(HashMap<Value, Handle<LocalVariable>>);

    impl Rewrite for StoreInitialisers {
        fn expression(&mut self, builder: &mut FunctionBuilder, old: Value) -> Value {
            let value = builder.copy_expression(old);
            if let Some(&local) = self.0.get(&old) {
                let span = builder.old.local_variables.get_span(local);
                let pointer = builder.add(Expression::LocalVariable(local), span);
                builder.push(Statement::Store { pointer, value }, span);
                builder.new.local_variables[local].init = None;
            }
            value
        }
    }

    let initialisers = function.local_variables.iter().filter_map(|(handle, local)| Some((local.init?, handle)));
    let computed: HashMap<_, _> = initialisers.filter(|(init, _)| !ir::is_spelt_out(function, *init)).collect();
    if computed.is_empty() {
        return None;
    }
    Some(FunctionBuilder::new(function).finish(&mut StoreInitialisers(computed)))
}

/// naga's GLSL writer turns `atomicSub(p, -1)` into `atomicAdd(p, --1)`. This adds the negation of an `i32` instead.
fn add_for_subtract(module: &mut Module, function: &Function) -> Option<Function> {
    struct AddForSubtract(Vec<bool>);

    impl Rewrite for AddForSubtract {
        fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
            match *old {
                Statement::Atomic { pointer, fun: AtomicFunction::Subtract, value, result }
                    if self.0[value.index()] =>
                {
                    let pointer = builder.value(pointer);
                    let expr = builder.value(value);
                    let value = builder.add(Expression::Unary { op: UnaryOperator::Negate, expr }, span);
                    let result = result.map(|result| builder.value(result));
                    builder.push(Statement::Atomic { pointer, fun: AtomicFunction::Add, value, result }, span);
                }
                _ => builder.copy_statement(self, old, span),
            }
        }
    }

    let mut subtracts = false;
    ir::each_statement(&function.body, &mut |statement, _| {
        subtracts |= matches!(statement, Statement::Atomic { fun: AtomicFunction::Subtract, .. });
    });
    if !subtracts {
        return None;
    }
    let types = ir::expression_types(module, function)?;
    let is_signed = |(value, _)| *types.get(value, &module.types) == TypeInner::Scalar(Scalar::I32);
    let signed = function.expressions.iter().map(is_signed).collect();
    Some(FunctionBuilder::new(function).finish(&mut AddForSubtract(signed)))
}

/// naga's GLSL writer panics on a texel offset such as `vec2(1)`. This writes it as `vec2(1, 1)`.
fn spell_out_offsets(module: &mut Module, function: &Function) -> Option<Function> {
    let mut waiting = Vec::new();
    for (_, expression) in function.expressions.iter() {
        if let Expression::ImageSample { offset: Some(offset), .. } = *expression {
            waiting.push(offset);
        }
    }
    let mut new = None;
    while let Some(part) = waiting.pop() {
        waiting.extend(ir::operands(&function.expressions[part]));
        if let Expression::Splat { size, value } = function.expressions[part] {
            let vector = Type { name: None, inner: TypeInner::Vector { size, scalar: Scalar::I32 } };
            let ty = module.types.insert(vector, Span::UNDEFINED);
            let new = new.get_or_insert_with(|| function.clone());
            new.expressions[part] = Expression::Compose { ty, components: vec![value; size as usize] };
        }
    }
    new
}
