//! The findings that come from shadows: races, and cells that a pass does not write as it promised.

use super::messages::{Draft, Verdict, extent, tuple};
use super::replay::Explanation;
use crate::diagnostic::FindingKind;
use crate::plan::use_of_region;
use crate::shader::debug::memory::{Header, Record};
use crate::shader::debug::{Access, Check, Instrumented, Region, Rule, Storage};

/// One thread's access to the cell of a race.
struct Racer<'a> {
    record: &'a Record,
    instrumented: &'a Instrumented,
    group: u32,
    changes: bool,
    /// Empty if it is not known.
    value: &'a [u32],
}

impl<'a> Racer<'a> {
    fn of(record: &'a Record, instrumented: &'a Instrumented) -> Option<Self> {
        let &[_, group, _, changes, ref value @ ..] = &record.payload[..] else { return None };
        Some(Self { record, instrumented, group, changes: changes != 0, value })
    }
}

/// The lowest thread that changes the cell, and the lowest other. The log holds only accesses with no barrier between
/// them and the one that was found.
fn racing_pair(explanation: &Explanation) -> Option<[Racer<'_>; 2]> {
    let accesses = || explanation.outcome.log.iter().filter_map(|record| Racer::of(record, &explanation.instrumented));
    let changer = accesses().filter(|it| it.changes).min_by_key(|it| it.record.key())?;
    let other = accesses().filter(|it| it.record.order != changer.record.order).min_by_key(|it| it.record.key())?;
    Some([changer, other])
}

impl Draft<'_> {
    pub fn race(&mut self, region: usize, record: &Record, explanation: Option<&Explanation>) -> Option<Verdict> {
        let region = self.instrumented.regions.get(region)?;
        let cell = *record.payload.first()?;
        let place = self.name_cell(region, cell);
        let mut within_group = matches!(region.storage, Storage::Workgroup { .. });
        match explanation.and_then(racing_pair) {
            Some([changer, other]) => {
                self.thread = Some(changer.record.thread);
                self.other_thread = Some(other.record.thread);
                within_group = changer.group == other.group;
                self.mark_racer(region, cell, &changer)?;
                self.mark_racer(region, cell, &other)?;
            }
            None => {
                self.mark_racer(region, cell, &Racer { value: &[], ..Racer::of(record, self.instrumented)? })?;
                self.help.push("the other access did not happen again when the pass was run once more".into());
            }
        }
        let barrier = match region.storage {
            Storage::Workgroup { .. } => "workgroupBarrier",
            Storage::Buffer { .. } => "storageBarrier",
            Storage::Texture { .. } | Storage::Targets => "textureBarrier",
        };
        self.help.push(match region.storage {
            Storage::Workgroup { .. } => format!("put a `{barrier}()` between the two, or use an atomic"),
            _ if within_group && region.has_other_barrier && !region.has_barrier => {
                format!("only a `{barrier}()` orders these two, and the shader has none")
            }
            _ => "use an atomic; or read the old contents through a second, read-only global that is bound to the \
                same resource, and let each thread write only its own part"
                .into(),
        });
        Some((FindingKind::Race, format!("has a race on {place}")))
    }

    fn mark_racer(&mut self, region: &Region, cell: u32, racer: &Racer) -> Option<()> {
        let site = racer.instrumented.site(racer.record)?;
        let Check::Race { access, .. } = *site.check else { return None };
        let verb = super::messages::verb(access);
        let mut label = format!("{} {verb} it", self.thread_name(racer.record));
        if !racer.value.is_empty() {
            let value = region.describe(cell).ty.show(racer.value);
            label = format!("{} {verb} {value}", self.thread_name(racer.record));
            self.values.push(value);
        }
        if access == Access::Write && !racer.changes {
            label += " too";
        }
        self.mark(&site, label);
        Some(())
    }

    pub fn stale_read(&mut self, region: usize, cell: u32) -> Option<Verdict> {
        let place = self.name_cell(self.instrumented.regions.get(region)?, cell);
        self.labels.push((self.pass.span, "it `overwrites`, so what it has not yet written is stale".into()));
        self.help.push("read the old contents through the read-only global, or remove `overwrites`".into());
        Some((FindingKind::Overwrites, format!("reads {place} before it has written it")))
    }

    pub fn unwritten(&mut self, number: usize, header: Header) -> Option<Verdict> {
        let region = self.instrumented.regions.get(number)?;
        let place = self.name_cell(region, header.first_unwritten_cell());
        let (name, grid) = self.note_resource(use_of_region(self.pass, region)?);
        self.labels.push((self.pass.span, format!("it `overwrites` `{name}`")));
        for write in &region.writes {
            self.labels.push((write.span, "but only this writes it".into()));
        }
        let count = |sides: [u32; 3]| sides.map(u64::from).iter().product::<u64>();
        if let Some(threads) = self.dispatch.threads
            && count(threads) < count(grid)
        {
            let threads = extent(trimmed(&threads));
            let grid = extent(trimmed(&grid));
            self.help.push(format!("the pass has {threads} threads, and `{name}` has {grid} elements"));
        }
        self.help.push("write the rest too, or remove `overwrites`".into());
        let rule = Rule::Overwrites.name();
        self.help.push(format!(
            "if this is on purpose, put `@diagnostic(off, {rule})` before the global or the entry point"
        ));
        let others = match header.unwritten_cells() {
            0 | 1 => String::new(),
            cells => format!(", and {} more", cells - 1),
        };
        Some((FindingKind::Overwrites, format!("does not write {place}{others}")))
    }

    /// Notes where a cell of a region is, and returns how the message speaks of it.
    fn name_cell(&mut self, region: &Region, number: u32) -> String {
        let cell = region.describe(number);
        if let Some(element) = cell.element {
            self.index = vec![element.into()];
        }
        let Some(use_index) = use_of_region(self.pass, region) else {
            return format!("`{}{}`", region.name, cell.path);
        };
        let (name, grid) = self.note_resource(use_index);
        if matches!(region.storage, Storage::Buffer { .. }) {
            let in_grid = cell.element.map(|element| self.note_element(element, grid)).unwrap_or_default();
            return format!("`{name}{}`{in_grid}", cell.path);
        }
        self.note_element(number, grid);
        let axes = if grid[2] > 1 { 3 } else { 2 };
        self.index = self.cell.unwrap_or_default()[..axes].iter().map(|&word| word.into()).collect();
        format!("texel {} of `{name}`", tuple(&self.index))
    }
}

/// Without the axes of length 1 at its end.
fn trimmed(sides: &[u32; 3]) -> &[u32] {
    &sides[..=sides.iter().rposition(|&side| side > 1).unwrap_or(0)]
}
