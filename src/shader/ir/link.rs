//! Copies the declarations of one module into another, so that code which is added to a shader can be written in WGSL.

use naga::{Expression, Handle, Module, Statement, Type, TypeInner};

use super::visit::{each_statement_mut, operands_mut};

/// The new handle of each thing that has been copied, by its old index.
#[derive(Default)]
struct Handles {
    types: Vec<Handle<Type>>,
    constants: Vec<Handle<naga::Constant>>,
    globals: Vec<Handle<naga::GlobalVariable>>,
    functions: Vec<Handle<naga::Function>>,
}

/// Appends the types, constants, globals and functions of `library`, which may have no overrides. Names may clash,
/// since naga's writers make them unique.
pub fn link(module: &mut Module, library: Module) {
    let span = naga::Span::UNDEFINED;
    let mut handles = Handles::default();
    for (_, ty) in library.types.iter() {
        let ty = handles.translate_type(ty.clone());
        handles.types.push(module.types.insert(ty, span));
    }

    // A constant must come before the expressions that name it, and naga has already put its value in their place.
    let mut values = Vec::new();
    for (_, expression) in library.global_expressions.iter() {
        let mut expression = expression.clone();
        for operand in operands_mut(&mut expression) {
            *operand = values[operand.index()];
        }
        let value = match expression {
            Expression::Constant(constant) => values[library.constants[constant].init.index()],
            _ => {
                handles.translate_expression(&mut expression);
                module.global_expressions.append(expression, span)
            }
        };
        values.push(value);
    }
    for (_, constant) in library.constants.iter() {
        let ty = handles.types[constant.ty.index()];
        let constant = naga::Constant { name: constant.name.clone(), ty, init: values[constant.init.index()] };
        handles.constants.push(module.constants.append(constant, span));
    }

    for (_, global) in library.global_variables.iter() {
        let mut global = global.clone();
        global.ty = handles.types[global.ty.index()];
        global.init = global.init.map(|init| values[init.index()]);
        handles.globals.push(module.global_variables.append(global, span));
    }
    for (_, function) in library.functions.iter() {
        let function = handles.translate_function(function.clone());
        handles.functions.push(module.functions.append(function, span));
    }
}

impl Handles {
    fn translate_type(&self, mut ty: Type) -> Type {
        match &mut ty.inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => *base = self.types[base.index()],
            TypeInner::Struct { members, .. } => {
                for member in members {
                    member.ty = self.types[member.ty.index()];
                }
            }
            _ => {}
        }
        ty
    }

    fn translate_expression(&self, expression: &mut Expression) {
        match expression {
            Expression::ZeroValue(ty)
            | Expression::Compose { ty, .. }
            | Expression::AtomicResult { ty, .. }
            | Expression::WorkGroupUniformLoadResult { ty }
            | Expression::SubgroupOperationResult { ty } => *ty = self.types[ty.index()],
            Expression::Constant(constant) => *constant = self.constants[constant.index()],
            Expression::GlobalVariable(global) => *global = self.globals[global.index()],
            Expression::CallResult(function) => *function = self.functions[function.index()],
            _ => {}
        }
    }

    fn translate_function(&self, mut function: naga::Function) -> naga::Function {
        for argument in &mut function.arguments {
            argument.ty = self.types[argument.ty.index()];
        }
        if let Some(result) = &mut function.result {
            result.ty = self.types[result.ty.index()];
        }
        for (_, local) in function.local_variables.iter_mut() {
            local.ty = self.types[local.ty.index()];
        }
        for (_, expression) in function.expressions.iter_mut() {
            self.translate_expression(expression);
        }
        each_statement_mut(&mut function.body, &mut |statement, _| {
            if let Statement::Call { function, .. } = statement {
                *function = self.functions[function.index()];
            }
        });
        function
    }
}
