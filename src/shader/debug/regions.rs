//! Decides which of an entry point's variables need their accesses recorded.

use naga::{AddressSpace, Barrier, Expression, Function, GlobalVariable, Handle, Statement, TypeInner};

use super::cells::Cells;
use super::{Access, Cell, Frame, PassFacts, Rule, ValueType};
use crate::shader::Code;
use crate::shader::generate::{Link, Subject};
use crate::shader::ids::{Parts, WHOLE, used_parts_by_function};
use crate::shader::ir::{self, Place, Root, Step, Value};

/// A variable, or a render pass's targets, with a shadow for each of its cells.
#[derive(Debug)]
pub struct Region {
    /// As the shader has it.
    pub name: String,
    pub storage: Storage,
    /// Whether races on it are looked for.
    pub races: bool,
    /// Whether the shader has a barrier that orders accesses to it.
    pub has_barrier: bool,
    /// Whether the shader has a barrier for another kind of memory.
    pub has_other_barrier: bool,
    /// Whether the pass promises to write all of it.
    pub is_overwritten: bool,
    /// Whether it holds stale contents until it is written.
    pub is_stale: bool,
    /// Where the shader writes it.
    pub writes: Vec<Frame>,
    pub(super) global: Option<Handle<GlobalVariable>>,
    /// For a texture or the targets, this is one texel.
    pub(super) cells: Cells,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Buffer {
        binding: u32,
    },
    Texture {
        binding: u32,
    },
    /// `shadow` is its first word in the shadow that lies in workgroup memory, if there is room for it there.
    Workgroup {
        shadow: Option<u32>,
    },
    Targets,
}

impl Storage {
    /// The kind of barrier that orders accesses to it.
    pub(super) fn barrier(self) -> Barrier {
        match self {
            Self::Buffer { .. } => Barrier::STORAGE,
            Self::Workgroup { .. } => Barrier::WORK_GROUP,
            Self::Texture { .. } | Self::Targets => Barrier::TEXTURE,
        }
    }
}

impl Region {
    /// Of a variable. `bytes` is the size of its buffer.
    pub fn cell_count(&self, bytes: u64) -> u64 {
        self.cells.count(bytes)
    }

    pub fn describe(&self, cell: u32) -> Cell {
        self.cells.describe(cell)
    }

    /// The words of shadow that a cell needs for finding races.
    pub fn race_words(&self) -> u64 {
        match self.storage {
            Storage::Buffer { .. } | Storage::Texture { .. } if self.has_barrier => 2,
            _ => 1,
        }
    }
}

/// One load or store of a global.
struct Touch {
    global: Handle<GlobalVariable>,
    path: Vec<Step>,
    access: Access,
    is_atomic: bool,
    span: naga::Span,
}

pub(super) fn find(code: &Code, facts: &PassFacts) -> Vec<Region> {
    let module = &code.module;
    let text = &*code.text;
    let (touches, barriers) = touches_and_barriers(module);
    let mut spare_words = u64::from(facts.workgroup_bytes).saturating_sub(code.workgroup_bytes() + 16) / 4;
    let mut next_word = 0;
    let mut regions = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        // A Map's entry point stores each element once, and nothing else can reach that global.
        if code.returns_element() && is_map_output(code, global) {
            continue;
        }
        let own: Vec<_> = touches.iter().filter(|touch| touch.global == handle).collect();
        let writes: Vec<_> = own.iter().filter(|touch| touch.access == Access::Write).collect();
        let Some((mut storage, ty)) = storage_and_type(module, global) else { continue };
        let declaration = text.locate_line(module.global_variables.get_span(handle));
        let enforces = |rule: Rule| text.directives.enforces(rule.name(), declaration);
        let mut promise = facts.overwritten.iter().find(|it| global.binding.is_some_and(|at| at.binding == it.binding));
        if !enforces(Rule::Overwrites) || !text.directives.enforces(Rule::Overwrites.name(), code.span) {
            promise = None;
        }
        let races = enforces(Rule::Race) && writes.iter().any(|write| !write.is_atomic);
        if !races && promise.is_none() {
            continue;
        }

        let mut cells = Cells::new(ty);
        for touch in &own {
            cells.divide(&touch.path);
        }
        if promise.is_some() {
            cells.track(&[]);
        }
        for write in writes.iter().filter(|write| !write.is_atomic) {
            cells.track(&write.path);
        }
        if let Storage::Workgroup { shadow } = &mut storage
            && cells.count(0) <= spare_words
        {
            *shadow = Some(next_word);
            next_word += cells.count(0) as u32;
            spare_words -= cells.count(0);
        }
        regions.push(Region {
            name: global.name.clone().unwrap_or_default(),
            storage,
            races,
            has_barrier: barriers.contains(storage.barrier()),
            has_other_barrier: !barriers.difference(storage.barrier()).is_empty(),
            is_overwritten: promise.is_some(),
            is_stale: promise.is_some_and(|promise| promise.is_stale),
            writes: writes.iter().map(|write| Frame::at(text, write.span)).collect(),
            global: Some(handle),
            cells,
        });
    }
    if facts.covers_targets && text.directives.enforces(Rule::Overwrites.name(), code.span) {
        regions.push(targets_region(code));
    }
    regions
}

fn is_map_output(code: &Code, global: &GlobalVariable) -> bool {
    global.name.as_ref().and_then(|name| code.text.links.get(name)) == Some(&Link::Contents(Subject::Over))
}

fn targets_region(code: &Code) -> Region {
    Region {
        name: String::new(),
        storage: Storage::Targets,
        races: false,
        has_barrier: false,
        has_other_barrier: false,
        is_overwritten: true,
        is_stale: false,
        writes: vec![Frame { span: code.span, is_generated: false }],
        global: None,
        cells: Cells::new(ValueType::Vector(naga::Scalar::F32, 4)),
    }
}

/// `None` for a global that threads cannot share by writing it.
fn storage_and_type(module: &naga::Module, global: &GlobalVariable) -> Option<(Storage, ValueType)> {
    let ty = &module.types[global.ty].inner;
    match (global.space, ty) {
        (AddressSpace::WorkGroup, _) => Some((Storage::Workgroup { shadow: None }, ValueType::of(module, ty)?)),
        (AddressSpace::Storage { .. }, _) => {
            Some((Storage::Buffer { binding: global.binding?.binding }, ValueType::of(module, ty)?))
        }
        (_, &TypeInner::Image { class: naga::ImageClass::Storage { format, .. }, .. }) => {
            Some((Storage::Texture { binding: global.binding?.binding }, ValueType::Vector(format.into(), 4)))
        }
        _ => None,
    }
}

fn touches_and_barriers(module: &naga::Module) -> (Vec<Touch>, Barrier) {
    let mut touches = Vec::new();
    let mut barriers = Barrier::empty();
    for (function, used_parts) in ir::functions(module).zip(used_parts_by_function(module)) {
        let mut walk = Walk { module, function, touches: &mut touches };
        for (value, expression) in function.expressions.iter() {
            if let Expression::Load { pointer } = *expression {
                walk.load(pointer, used_parts[value.index()]);
            }
        }
        ir::each_statement(&function.body, &mut |statement, span| match *statement {
            Statement::Store { pointer: target, .. } | Statement::ImageStore { image: target, .. } => {
                walk.store(target, false, span);
            }
            Statement::Atomic { pointer: target, .. } | Statement::ImageAtomic { image: target, .. } => {
                walk.store(target, true, span);
            }
            Statement::WorkGroupUniformLoad { pointer, .. } => {
                walk.load(pointer, WHOLE);
                barriers |= Barrier::WORK_GROUP;
            }
            Statement::ControlBarrier(kinds) => barriers |= kinds,
            _ => {}
        });
    }
    (touches, barriers)
}

struct Walk<'a> {
    module: &'a naga::Module,
    function: &'a Function,
    touches: &'a mut Vec<Touch>,
}

impl Walk<'_> {
    /// The global that a pointer leads into, the way there, and the type at its end unless that is a texture.
    fn follow(&self, pointer: Value) -> Option<(Handle<GlobalVariable>, Vec<Step>, Option<ValueType>)> {
        let Place { root: Root::Global(global), path } = Place::of(self.function, pointer)? else { return None };
        let mut ty = ValueType::of(self.module, &self.module.types[self.module.global_variables[global].ty].inner);
        for step in &path {
            ty = ty.map(|ty| ty.part(step.fixed().unwrap_or(0)));
        }
        Some((global, path, ty))
    }

    fn load(&mut self, pointer: Value, used: Parts) {
        let Some((global, mut path, Some(ty))) = self.follow(pointer) else { return };
        // A load counts only for the parts that are used, so those must be cells of their own.
        if is_partly_used(&ty, used) {
            path.push(Step::Fixed(0));
        }
        self.touches.push(Touch { global, path, access: Access::Read, is_atomic: false, span: naga::Span::UNDEFINED });
    }

    fn store(&mut self, pointer: Value, is_atomic: bool, span: naga::Span) {
        let Some((global, path, ty)) = self.follow(pointer) else { return };
        let is_atomic = is_atomic || matches!(ty, Some(ValueType::Atomic(_)));
        self.touches.push(Touch { global, path, access: Access::Write, is_atomic, span });
    }
}

/// Whether some fields or lanes of a struct or vector that is loaded are never looked at.
pub(super) fn is_partly_used(ty: &ValueType, used: Parts) -> bool {
    match (ty, ty.part_count()) {
        (ValueType::Struct { .. } | ValueType::Vector(..), Some(count @ ..Parts::BITS)) => {
            (0..count).any(|part| used & (1 << part) == 0)
        }
        _ => false,
    }
}
