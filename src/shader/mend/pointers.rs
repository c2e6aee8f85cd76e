//! Makes every pointer argument a whole local variable, and a different one from the call's other arguments.
//!
//! That is all that naga handles everywhere. Its SPIR-V writer panics on `f(&ray.along)`, its validation refuses
//! pointers to buffers and workgroup memory, and GLSL copies an argument in and out, so that two pointers to one
//! variable miss each other's writes.
//!
//! So a function is copied for each way in which it is called. For `f(&rays[i].along)` the copy takes `&rays` and `i`,
//! and forms the pointer itself. If `rays` is a global, it takes only `i`. A storage texture is treated as a pointer
//! to its global, since naga cannot write to one that is an argument.

use std::collections::HashMap;

use naga::proc::TypeResolution;
use naga::valid::{CallError, FunctionError};
use naga::{AddressSpace, Arena, Expression, Function, FunctionArgument, GlobalVariable, Handle, Module, Scalar};
use naga::{ImageClass, ScalarKind, Span, Statement, Type, TypeInner, UniqueArena};

use crate::shader::ir::{self, FunctionBuilder, Place, Rewrite, Root, Step, Value};

/// What a copy of a function knows about one of its arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    /// It is passed as it is.
    Unchanged,
    /// It is a pointer, to be formed from `base`. In the path, `None` is an index that is passed along.
    Formed { base: Base, path: Vec<Option<u32>> },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Global(Handle<GlobalVariable>),
    /// A variable that is passed along, by a pointer of this type.
    Passed(Handle<Type>),
    /// The same variable as for the earlier argument at this position.
    Shared(usize),
}

/// Finds a call whose arguments do not fit, with its caller. naga's validation stops
/// short of that in a module that has pointers to buffers, and afterwards the pointers' types are gone.
pub fn find_wrong_argument(module: &Module) -> Option<(&Function, FunctionError, Span)> {
    for caller in ir::functions(module) {
        let Some(types) = ir::expression_types(module, caller) else { continue };
        let mut found = None;
        ir::each_statement(&caller.body, &mut |statement, span| {
            let Statement::Call { function, ref arguments, .. } = *statement else { return };
            let wanted = &module.functions[function].arguments;
            let fits = |(given, wanted): (&Value, &FunctionArgument)| {
                module.compare_types(&types[*given], &TypeResolution::Handle(wanted.ty))
            };
            let error = if arguments.len() != wanted.len() {
                CallError::ArgumentCount { required: wanted.len(), seen: arguments.len() }
            } else if let Some(index) = arguments.iter().zip(wanted).position(|pair| !fits(pair)) {
                CallError::ArgumentType { index, required: wanted[index].ty, seen_expression: arguments[index] }
            } else {
                return;
            };
            found.get_or_insert((caller, FunctionError::InvalidCall { function, error }, span));
        });
        if found.is_some() {
            return found;
        }
    }
    None
}

/// Whether the module, which need not be valid, needs [`specialise_pointers`].
pub fn has_awkward_pointers(module: &Module) -> bool {
    ir::functions(module).any(|function| needs_copies(module, function))
}

/// The arguments of every call must fit.
pub fn specialise_pointers(module: &mut Module) {
    let old = module.functions.take();
    let mut copier = Copier { types: &mut module.types, old: &old, new: Arena::new(), copies: HashMap::new() };
    // Functions that nothing calls are kept if naga can validate them.
    for (handle, function) in old.iter() {
        if !takes_resource(copier.types, function) {
            copier.copy(handle, vec![Shape::Unchanged; function.arguments.len()]);
        }
    }
    for entry in &mut module.entry_points {
        entry.function = FunctionBuilder::new(&entry.function).finish(&mut copier);
    }
    module.functions = copier.new;
}

/// Whether it takes a pointer to a buffer or to workgroup memory, or a storage texture. Only its copies can run.
fn takes_resource(types: &UniqueArena<Type>, function: &Function) -> bool {
    function.arguments.iter().map(|argument| &types[argument.ty].inner).any(|ty| {
        is_reference(ty) && !matches!(ty.pointer_space(), Some(AddressSpace::Function | AddressSpace::Private))
    })
}

fn is_reference(ty: &TypeInner) -> bool {
    ty.pointer_space().is_some() || matches!(ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
}

fn needs_copies(module: &Module, caller: &Function) -> bool {
    let mut needs = takes_resource(&module.types, caller);
    ir::each_statement(&caller.body, &mut |statement, _| {
        if let Statement::Call { function, arguments, .. } = statement {
            let places = pointer_places(&module.types, caller, &module.functions[*function], arguments);
            needs |= (0..places.len()).any(|position| !is_plain(&places, position));
        }
    });
    needs
}

/// For each argument of a call, the place that it points to if it is a pointer.
fn pointer_places(
    types: &UniqueArena<Type>,
    caller: &Function,
    callee: &Function,
    given: &[Value],
) -> Vec<Option<Place>> {
    let place = |(argument, value): (&FunctionArgument, &Value)| {
        if is_reference(&types[argument.ty].inner) { Place::of(caller, *value) } else { None }
    };
    callee.arguments.iter().zip(given).map(place).collect()
}

/// The positions of the arguments that point into `root`.
fn sharing(places: &[Option<Place>], root: Root) -> impl Iterator<Item = usize> {
    (0..places.len()).filter(move |&at| places[at].as_ref().is_some_and(|place| place.root == root))
}

/// Whether the argument can be passed as it is.
fn is_plain(places: &[Option<Place>], position: usize) -> bool {
    places[position].as_ref().is_none_or(|place| {
        place.path.is_empty() && !matches!(place.root, Root::Global(_)) && sharing(places, place.root).count() == 1
    })
}

struct Copier<'a> {
    types: &'a mut UniqueArena<Type>,
    old: &'a Arena<Function>,
    new: Arena<Function>,
    copies: HashMap<(Handle<Function>, Vec<Shape>), Handle<Function>>,
}

impl Copier<'_> {
    /// Copies of what it calls are made on the way, and so come before it, as naga requires.
    fn copy(&mut self, original: Handle<Function>, shapes: Vec<Shape>) -> Handle<Function> {
        let key = (original, shapes);
        if let Some(&known) = self.copies.get(&key) {
            return known;
        }
        let span = self.old.get_span(original);
        let mut builder = FunctionBuilder::new(&self.old[original]);
        let arguments = self.declare_arguments(&mut builder, &key.1, span);
        for (value, expression) in builder.old.expressions.iter() {
            if let Expression::FunctionArgument(position) = *expression {
                builder.replace(value, arguments[position as usize]);
            }
        }
        let function = builder.finish(self);
        let copy = self.new.append(function, span);
        self.copies.insert(key, copy);
        copy
    }

    /// Gives the copy its own arguments, and returns what stands for each of the original's.
    fn declare_arguments(&mut self, builder: &mut FunctionBuilder, shapes: &[Shape], span: Span) -> Vec<Value> {
        let declare = |builder: &mut FunctionBuilder, argument| {
            builder.new.arguments.push(argument);
            builder.add(Expression::FunctionArgument(builder.new.arguments.len() as u32 - 1), span)
        };
        let word = self.unnamed_type(TypeInner::Scalar(Scalar::U32));
        let mut bases = HashMap::new();
        let mut values = Vec::new();
        builder.new.arguments.clear();
        for (position, (argument, shape)) in builder.old.arguments.iter().zip(shapes).enumerate() {
            let Shape::Formed { base, path } = shape else {
                values.push(declare(builder, argument.clone()));
                continue;
            };
            let mut pointer = match *base {
                Base::Global(global) => builder.add(Expression::GlobalVariable(global), span),
                Base::Passed(ty) => declare(builder, FunctionArgument { ty, ..argument.clone() }),
                Base::Shared(earlier) => bases[&earlier],
            };
            bases.insert(position, pointer);
            for step in path {
                let part = match *step {
                    Some(index) => Expression::AccessIndex { base: pointer, index },
                    None => {
                        let index = FunctionArgument { name: Some("index".into()), ty: word, binding: None };
                        Expression::Access { base: pointer, index: declare(builder, index) }
                    }
                };
                pointer = builder.add(part, span);
            }
            values.push(pointer);
        }
        values
    }

    /// Adds to `passed` what the callee needs to form the pointer at `position`.
    fn pass_pointer(
        &mut self,
        builder: &mut FunctionBuilder,
        place: &Place,
        shared_with: Option<usize>,
        passed: &mut Vec<Value>,
        span: Span,
    ) -> Shape {
        let base = match (place.root, shared_with) {
            (Root::Global(global), _) => Base::Global(global),
            (_, Some(earlier)) => Base::Shared(earlier),
            (Root::Local(local), None) => {
                passed.push(builder.add(Expression::LocalVariable(local), span));
                let base = builder.new.local_variables[local].ty;
                Base::Passed(self.unnamed_type(TypeInner::Pointer { base, space: AddressSpace::Function }))
            }
            (Root::Argument(position), None) => {
                passed.push(builder.add(Expression::FunctionArgument(position), span));
                Base::Passed(builder.new.arguments[position as usize].ty)
            }
        };
        let mut path = Vec::new();
        for step in &place.path {
            match *step {
                Step::Fixed(index) => path.push(Some(index)),
                Step::Computed(expr) => {
                    passed.push(builder.add(Expression::As { expr, kind: ScalarKind::Uint, convert: Some(4) }, span));
                    path.push(None);
                }
            }
        }
        Shape::Formed { base, path }
    }

    fn unnamed_type(&mut self, inner: TypeInner) -> Handle<Type> {
        self.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }
}

impl Rewrite for Copier<'_> {
    fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
        let Statement::Call { function: original, ref arguments, result } = *old else {
            return builder.copy_statement(self, old, span);
        };
        // In the new function, a pointer that is being passed on has already been formed from its variable.
        let given: Vec<_> = arguments.iter().map(|argument| builder.value(*argument)).collect();
        let places = pointer_places(self.types, &builder.new, &self.old[original], &given);
        let mut shapes = Vec::new();
        let mut passed = Vec::new();
        for (position, place) in places.iter().enumerate() {
            match place {
                Some(place) if !is_plain(&places, position) => {
                    let earlier = sharing(&places, place.root).find(|&other| other < position);
                    shapes.push(self.pass_pointer(builder, place, earlier, &mut passed, span));
                }
                _ => {
                    shapes.push(Shape::Unchanged);
                    passed.push(given[position]);
                }
            }
        }
        let function = self.copy(original, shapes);
        let result = result.map(|old_result| {
            let new_result = builder.new.expressions.append(Expression::CallResult(function), span);
            builder.replace(old_result, new_result);
            new_result
        });
        builder.push(Statement::Call { function, arguments: passed, result }, span);
    }
}
