//! Records each access to a [`Region`], cell by cell. `races.wgsl` explains how that finds a race.

use naga::{Barrier, BinaryOperator as Op, Expression};

use super::bounds::{CheckedPlace, CheckedTexel};
use super::cells::Cells;
use super::emit::Emitter;
use super::function::Checker;
use super::regions::is_partly_used;
use super::{Access, Check, Region, Storage, ValueType, Variant};
use crate::shader::ids::{Parts, WHOLE};
use crate::shader::ir::{Root, Step, Value};

/// A larger cell counts as changed by any write.
const MOST_WORDS_COMPARED: u32 = 64;
/// The cells of a longer array are visited in a loop.
const MOST_UNROLLED: u32 = 4;

/// How an access changes what it reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    None,
    /// It is a write through this pointer of the new function. Writing what is already there counts as a read.
    Through(Value),
    /// It is a write whose old contents cannot be read, or mean nothing.
    Always,
    /// It is an atomic write, which cannot race.
    Atomic,
}

/// One access, to all of the cells that it reaches. The values are of the new function.
struct Toucher<'a> {
    region: &'a Region,
    region_number: u32,
    change: Change,
    is_inside: Value,
    /// `None` if the access cannot race, or cannot read stale contents.
    race_site: Option<Value>,
    stale_site: Option<Value>,
    watches: bool,
}

/// Some cells, with what they hold. The values are of the new function.
#[derive(Clone, Copy)]
struct Reached<'a> {
    cells: &'a Cells,
    first: Value,
    value: Value,
    /// What a write replaces.
    before: Option<Value>,
}

impl<'a> Checker<'a> {
    /// `value` is what is loaded or stored, in the new function.
    pub fn touch_place(&mut self, out: &mut Emitter, place: &CheckedPlace, value: Value, used: Parts, change: Change) {
        let Some((number, region)) = self.region_of(place.root) else { return };
        let mut cells = &region.cells;
        let mut first = out.u32(0);
        for &step in &place.path {
            let offset = match step {
                Step::Fixed(index) => out.u32(cells.offset_of(index)),
                Step::Computed(_) => {
                    let index = self.index_of(out, step);
                    let stride = out.u32(cells.offset_of(1));
                    out.binary(Op::Multiply, index, stride)
                }
            };
            first = out.binary(Op::Add, first, offset);
            cells = cells.part(step);
        }
        if !cells.has_cells() {
            return;
        }
        let change =
            if matches!(change, Change::Through(_)) && region.is_overwritten { Change::Always } else { change };
        let before = match change {
            Change::Through(pointer) => Some(out.add(Expression::Load { pointer })),
            _ => None,
        };
        let mut toucher = self.toucher(out, place.root, number, change, place.is_inside);
        if matches!(place.ty, ValueType::Atomic(_)) {
            toucher.race_site = None;
        }
        let used = if is_partly_used(&cells.ty, used) { used } else { WHOLE };
        toucher.visit(out, Reached { cells, first, value, before }, used);
    }

    /// `value` is of the new function.
    pub fn touch_texel(&mut self, out: &mut Emitter, image: Value, texel: &CheckedTexel, value: Value, change: Change) {
        let Some(root) = self.texture_root(image) else { return };
        let Some((number, region)) = self.region_of(root) else { return };
        let first = out.evaluate("texel_cell", &[texel.at, texel.size]);
        let toucher = self.toucher(out, root, number, change, texel.is_inside);
        toucher.touch(out, Reached { cells: &region.cells, first, value, before: None });
    }

    fn region_of(&self, root: Root) -> Option<(usize, &'a Region)> {
        self.context.regions.iter().enumerate().find(|(_, region)| region.global.map(Root::Global) == Some(root))
    }

    fn toucher(&mut self, out: &mut Emitter, root: Root, number: usize, change: Change, inside: Value) -> Toucher<'a> {
        let region = &self.context.regions[number];
        let mut toucher = Toucher {
            region,
            region_number: number as u32,
            change,
            is_inside: inside,
            race_site: None,
            stale_site: None,
            watches: self.context.variant == Variant::WatchCell,
        };
        if region.races && change != Change::Atomic {
            let access = if change == Change::None { Access::Read } else { Access::Write };
            toucher.race_site = Some(self.site(out, Check::Race { region: number, access }, Some(root)));
        }
        if region.is_stale && change == Change::None {
            toucher.stale_site = Some(self.site(out, Check::Stale { region: number }, Some(root)));
        }
        toucher
    }
}

impl Toucher<'_> {
    /// Touches each cell in those of the parts that are `used`.
    fn visit(&self, out: &mut Emitter, reached: Reached, used: Parts) {
        let Reached { cells, first, value, before } = reached;
        if !cells.has_cells() {
            return;
        } else if !cells.is_divided() {
            return self.touch(out, reached);
        }
        let count = cells.ty.part_count().unwrap_or(0);
        if matches!(cells.ty, ValueType::Array { .. }) && count > MOST_UNROLLED {
            return out.repeat(count, |out, index| {
                let stride = out.u32(cells.offset_of(1));
                let offset = out.binary(Op::Multiply, index, stride);
                let element = Reached {
                    cells: cells.part(Step::Fixed(0)),
                    first: out.binary(Op::Add, first, offset),
                    value: out.add(Expression::Access { base: value, index }),
                    before: before.map(|base| out.add(Expression::Access { base, index })),
                };
                self.visit(out, element, WHOLE);
            });
        }
        for index in (0..count).filter(|&index| used == WHOLE || used & (1 << index) != 0) {
            let offset = out.u32(cells.offset_of(index));
            let part = Reached {
                cells: cells.part(Step::Fixed(index)),
                first: out.binary(Op::Add, first, offset),
                value: out.part(value, index),
                before: before.map(|before| out.part(before, index)),
            };
            self.visit(out, part, WHOLE);
        }
    }

    /// `reached` is one cell.
    fn touch(&self, out: &mut Emitter, reached: Reached) {
        let region = out.u32(self.region_number);
        if let Some(site) = self.stale_site {
            out.call("check_written", &[site, self.is_inside, reached.first, region]);
        }
        if self.region.is_overwritten && self.change != Change::None {
            out.call("mark_written", &[self.is_inside, reached.first, region]);
        }
        let Some(site) = self.race_site else { return };
        let common = [site, self.is_inside, reached.first, self.changes(out, reached)];
        let kind = out.u32(match self.region.storage.barrier() {
            Barrier::STORAGE => 0,
            Barrier::WORK_GROUP => 1,
            _ => 2,
        });
        let (helper, more) = match self.region.storage {
            Storage::Workgroup { shadow: Some(first_word) } => ("touch_workgroup", vec![out.u32(first_word)]),
            Storage::Workgroup { shadow: None } => {
                ("touch_large_workgroup", vec![region, out.u32(self.region.cell_count(0) as u32)])
            }
            _ if self.region.has_barrier => ("touch_between_barriers", vec![region, kind]),
            _ => ("touch", vec![region]),
        };
        out.call(helper, &[&common[..], &more].concat());
        if self.watches {
            let value = out.pack(reached.value, &reached.cells.ty);
            out.call("watch", &[&common[..], &[region, kind, value]].concat());
        }
    }

    fn changes(&self, out: &mut Emitter, reached: Reached) -> Value {
        let ty = &reached.cells.ty;
        let before = match reached.before {
            Some(before) if ty.word_count() <= MOST_WORDS_COMPARED => before,
            _ => return out.bool(self.change != Change::None),
        };
        let old_words = out.words(before, ty, usize::MAX);
        let new_words = out.words(reached.value, ty, usize::MAX);
        let mut changes = out.bool(false);
        for (old, new) in old_words.into_iter().zip(new_words) {
            let differs = out.binary(Op::NotEqual, old, new);
            changes = out.binary(Op::LogicalOr, changes, differs);
        }
        changes
    }
}
