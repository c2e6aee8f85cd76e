//! The places at which a shader is checked.
//!
//! A function numbers its own sites from a base that its caller passes, and leaves room for those of each call that it
//! makes. So a site's number tells the whole chain of calls, with nothing kept while the shader runs.

use super::ValueType;
use crate::source::Span;

/// A kind of finding that a shader can allow, with `@diagnostic(off, NAME)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Bounds,
    NotFinite,
    Division,
    Race,
    Overwrites,
    Reach,
}

impl Rule {
    pub const ALL: [Self; 6] =
        [Self::Bounds, Self::NotFinite, Self::Division, Self::Race, Self::Overwrites, Self::Reach];
    /// The bits of a site that are its number. The others are those of the rules that are off.
    pub(super) const SITE_NUMBER: u32 = (1 << 24) - 1;

    pub fn name(self) -> &'static str {
        match self {
            Self::Bounds => "passgraph.bounds",
            Self::NotFinite => "passgraph.nan",
            Self::Division => "passgraph.division",
            Self::Race => "passgraph.race",
            Self::Overwrites => "passgraph.overwrites",
            Self::Reach => "passgraph.reach",
        }
    }

    pub(super) fn bit(self) -> u32 {
        (Self::SITE_NUMBER + 1) << self as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// What a check is about.
#[derive(Clone, Debug)]
pub enum Target {
    /// A buffer or texture, by its binding number. `path` leads to a part of it, as in `[…].mass`.
    Bound { binding: u32, path: String },
    /// A variable or value of the shader's own, with its path.
    Named(String),
    /// A render pass's color target, by its location.
    Attachment(u32),
}

/// What is checked at a site, and so what the payload of its records holds.
#[derive(Clone, Debug)]
pub enum Check {
    /// The index in the first word, and the length in the fifth.
    Index { target: Target, access: Access, is_signed: bool },
    /// The texel and the texture's size, each as x, y, depth or layer, and mip.
    Texel { target: Target, access: Access, is_signed: bool, axes: u32 },
    /// The value; then the element or texel, and in the last word the position of an [`Self::Operation`]'s record.
    NotFinite { target: Target, ty: ValueType, has_element: bool },
    /// Both operands.
    Division { left: ValueType, right: ValueType },
    /// The cell, the workgroup, the phase and whether it was changed. A watched access then has the value.
    Race { region: usize, access: Access },
    /// The cell that was read before it was written.
    Stale { region: usize },
    /// The element that was read, and how far away it is along each axis.
    Reach { binding: u32 },
    /// Both sides, if the condition is a comparison.
    Assert { condition: String, comparison: Option<Comparison> },
    /// The value.
    Print { expression: String, ty: ValueType },
    /// The first two operands and the result, of an operation that made a NaN or an infinity. A load has no operands.
    /// Then the thread's workgroup.
    Operation { operands: Vec<ValueType>, result: ValueType, is_workgroup_load: bool },
    /// The position of the [`Self::Operation`] that made a value which is put in workgroup memory.
    Shared,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub operator: &'static str,
    pub operands: ValueType,
}

/// A place in a shader.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub span: Span,
    /// Whether passgraph wrote the code, so that the span is only that of what it was made from.
    pub is_generated: bool,
}

/// A check, and how a thread came to it.
#[derive(Debug)]
pub struct Site<'a> {
    pub check: &'a Check,
    /// The check's own place, and then each call that led there, from the innermost.
    pub frames: Vec<Frame>,
}

#[derive(Debug)]
enum Item {
    Check(Check),
    /// The callee, by its position in [`Sites`].
    Call(usize),
}

#[derive(Debug)]
struct Numbered {
    first: u32,
    frame: Frame,
    item: Item,
}

#[derive(Debug, Default)]
pub(super) struct FunctionSites {
    items: Vec<Numbered>,
    /// With those of the functions that it calls.
    count: u32,
    /// The bits of the rules that are off, for each check and call.
    pub allowed: Vec<u32>,
}

impl FunctionSites {
    /// Returns the check's number within the function.
    pub fn add_check(&mut self, frame: Frame, check: Check) -> u32 {
        self.add(frame, Item::Check(check), 1)
    }

    /// Returns the number at which the callee's sites begin.
    pub fn add_call(&mut self, frame: Frame, callee: usize, earlier: &Sites) -> u32 {
        match earlier.functions[callee].count {
            0 => 0,
            count => self.add(frame, Item::Call(callee), count),
        }
    }

    fn add(&mut self, frame: Frame, item: Item, count: u32) -> u32 {
        let first = self.count;
        self.items.push(Numbered { first, frame, item });
        self.count = first.saturating_add(count);
        first
    }
}

/// The sites of one entry point.
#[derive(Debug, Default)]
pub struct Sites {
    /// Each function comes after those that it calls, so the entry point is last.
    functions: Vec<FunctionSites>,
    prints: bool,
}

impl Sites {
    /// The number of the entry point's first site. Zero stands for none.
    pub(super) const FIRST: u32 = 1;

    pub(super) fn add_function(&mut self, function: FunctionSites) -> Result<(), String> {
        if function.count >= Rule::SITE_NUMBER {
            return Err(format!("it has more than {} places to check", Rule::SITE_NUMBER));
        }
        self.prints |= function.items.iter().any(|it| matches!(it.item, Item::Check(Check::Print { .. })));
        self.functions.push(function);
        Ok(())
    }

    pub fn find(&self, number: u32) -> Option<Site<'_>> {
        let mut rest = number.checked_sub(Self::FIRST)?;
        let mut function = self.functions.last()?;
        let mut frames = Vec::new();
        loop {
            let numbered = function.items[..function.items.partition_point(|it| it.first <= rest)].last()?;
            rest -= numbered.first;
            frames.insert(0, numbered.frame);
            match &numbered.item {
                Item::Check(check) => return Some(Site { check, frames }),
                Item::Call(callee) => function = &self.functions[*callee],
            }
        }
    }

    pub(super) fn allowed_rules(&self) -> Vec<&[u32]> {
        self.functions.iter().map(|function| &function.allowed[..]).collect()
    }

    pub(super) fn prints(&self) -> bool {
        self.prints
    }
}
