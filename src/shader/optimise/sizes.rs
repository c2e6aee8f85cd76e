//! Compiles in the integers that are fixed for as long as the pipeline is, so that a driver can divide by them cheaply
//! and unroll the loops that count up to them.
//!
//! Each becomes a variable that is never assigned, and not a literal. Drivers fold both alike, but WGSL refuses a
//! constant expression that overflows or divides by zero, even in code that never runs, and a browser is given WGSL.

use std::collections::{BTreeMap, HashMap};

use naga::{AddressSpace, Expression, Function, Handle, Literal, LocalVariable, Module, Scalar, Span, Type, TypeInner};

use crate::shader::ir::{self, FunctionBuilder, Place, Rewrite, Root, Step, Value};

/// A longer shader is left alone. A driver is slow to compile it, and would do so at each change of size.
const MOST_EXPRESSIONS: usize = 1000;

/// What is known of a program's bindings, by their numbers.
#[derive(Clone, Debug, Default, Hash)]
pub struct FixedSizes {
    /// The bits of 32-bit integers in uniform blocks, by binding and then by offset in bytes.
    pub integers: BTreeMap<(u32, u32), u32>,
    pub buffer_bytes: BTreeMap<u32, u64>,
}

/// The type of an integer or a vector of them, and the value of each component.
struct Known {
    ty: TypeInner,
    components: Vec<Literal>,
}

impl FixedSizes {
    /// `None` if the valid module `original` is best left as it is. The uniforms are still declared, since a block may
    /// be loaded whole.
    pub fn compiled_into(&self, original: &Module) -> Option<Module> {
        if ir::functions(original).map(|function| function.expressions.len()).sum::<usize>() > MOST_EXPRESSIONS {
            return None;
        }
        let found: Vec<_> = ir::functions(original).map(|function| self.known_values(original, function)).collect();
        if found.iter().all(Vec::is_empty) {
            return None;
        }
        let mut module = original.clone();
        let mut rewrites = Vec::new();
        for values in found {
            let mut typed = HashMap::new();
            for (value, Known { ty, components }) in values {
                let ty = module.types.insert(Type { name: None, inner: ty }, Span::UNDEFINED);
                typed.insert(value, (ty, components));
            }
            rewrites.push(UseVariables(typed));
        }
        for (function, mut rewrite) in ir::functions_mut(&mut module).zip(rewrites) {
            if !rewrite.0.is_empty() {
                *function = FunctionBuilder::new(function).finish(&mut rewrite);
            }
        }
        Some(module)
    }

    fn known_values(&self, module: &Module, function: &Function) -> Vec<(Value, Known)> {
        let mut values = Vec::new();
        for (value, expression) in function.expressions.iter() {
            let known = match *expression {
                Expression::Load { pointer } => self.uniform_at(module, function, pointer),
                Expression::ArrayLength(pointer) => self.length_at(module, function, pointer),
                _ => None,
            };
            if let Some(known) = known {
                values.push((value, known));
            }
        }
        values
    }

    fn length_at(&self, module: &Module, function: &Function, pointer: Value) -> Option<Known> {
        let Root::Global(global) = Place::of(function, pointer)?.root else { return None };
        let global = &module.global_variables[global];
        let TypeInner::Array { stride, .. } = module.types[global.ty].inner else { return None };
        let bytes = self.buffer_bytes.get(&global.binding?.binding)?;
        let length = u32::try_from(bytes / u64::from(stride)).ok()?;
        Some(Known { ty: TypeInner::Scalar(Scalar::U32), components: vec![Literal::U32(length)] })
    }

    fn uniform_at(&self, module: &Module, function: &Function, pointer: Value) -> Option<Known> {
        let Place { root: Root::Global(global), path } = Place::of(function, pointer)? else { return None };
        let global = &module.global_variables[global];
        if global.space != AddressSpace::Uniform {
            return None;
        }
        let binding = global.binding?.binding;
        let (offset, ty) = part_at(module, global.ty, &path)?;
        let (scalar, count) = match ty {
            TypeInner::Scalar(scalar) => (scalar, 1),
            TypeInner::Vector { scalar, size } => (scalar, size as u32),
            _ => return None,
        };
        let component = |index: u32| {
            let bits = *self.integers.get(&(binding, offset + 4 * index))?;
            match scalar {
                Scalar::U32 => Some(Literal::U32(bits)),
                Scalar::I32 => Some(Literal::I32(bits.cast_signed())),
                _ => None,
            }
        };
        Some(Known { ty, components: (0..count).map(component).collect::<Option<_>>()? })
    }
}

/// The offset in bytes and the type of what `path` leads to.
pub fn part_at(module: &Module, whole: Handle<Type>, path: &[Step]) -> Option<(u32, TypeInner)> {
    let mut offset = 0;
    let mut ty = module.types[whole].inner.clone();
    for step in path {
        let Step::Fixed(index) = *step else { return None };
        ty = match ty {
            TypeInner::Struct { members, .. } => {
                offset += members[index as usize].offset;
                module.types[members[index as usize].ty].inner.clone()
            }
            TypeInner::Array { base, stride, .. } => {
                offset += index * stride;
                module.types[base].inner.clone()
            }
            TypeInner::Vector { scalar, .. } => {
                offset += index * u32::from(scalar.width);
                TypeInner::Scalar(scalar)
            }
            _ => return None,
        };
    }
    Some((offset, ty))
}

/// The type and the components of each expression to replace.
struct UseVariables(HashMap<Value, (Handle<Type>, Vec<Literal>)>);

impl Rewrite for UseVariables {
    fn expression(&mut self, builder: &mut FunctionBuilder, old: Value) -> Value {
        let Some((ty, literals)) = self.0.remove(&old) else { return builder.copy_expression(old) };
        let span = builder.old.expressions.get_span(old);
        let components: Vec<_> = literals.into_iter().map(|it| builder.add(Expression::Literal(it), span)).collect();
        let init = match components[..] {
            [only] => only,
            _ => builder.add(Expression::Compose { ty, components }, span),
        };
        let variable = LocalVariable { name: Some("size".into()), ty, init: Some(init) };
        let variable = builder.new.local_variables.append(variable, span);
        let pointer = builder.add(Expression::LocalVariable(variable), span);
        builder.add(Expression::Load { pointer }, span)
    }
}
