//! Records one pass.

use super::command::*;
use super::placement::old_uses;
use super::recorder::{Probes, StageRecorder};
use crate::model::{
    Bound, Draw, DrawCounts, Formula, Launch, Part, Pass, PassId, PassKind, Program, ResourceId, Role, Slot, Words,
};

/// The places of a pass's uses, and the resources to swap after it.
struct Placed {
    places: Vec<Place>,
    swaps: Vec<ResourceId>,
}

impl StageRecorder<'_> {
    pub fn pass(&mut self, id: PassId) -> Option<()> {
        let (pass, key) = (&self.model.passes[id], self.dispatch_key(id));
        if let (PassKind::Compute(program, _), Some(first)) = (&pass.kind, key.and_then(|key| self.known_dispatch(key)))
        {
            return self.dispatch_again(program, &first).map(|()| self.follow(id, &first.swaps));
        }
        let commands = self.recorder.recording.commands.len();
        let parts: Vec<_> = pass.uses.iter().map(|it| it.view.part(self.env, self.problems)).collect::<Option<_>>()?;
        let groups = match &pass.kind {
            PassKind::Compute(program, launch) => self.workgroups(program, launch)?,
            _ => [1; 3],
        };
        if groups.contains(&0) {
            return Some(());
        }
        let placed = self.place_uses(pass, &parts)?;
        match &pass.kind {
            PassKind::Compute(program, Launch::Indirect(words)) => {
                let call = self.call(id, program, &placed.places)?;
                self.dispatch_indirect(id, call, *words);
            }
            PassKind::Compute(program, _) => {
                let call = self.call(id, program, &placed.places)?;
                self.dispatch_in_parts(id, program, call.clone(), groups)?;
                let recording = &mut self.recorder.recording;
                if let Some(key) = key.filter(|_| recording.commands.len() == commands + 1) {
                    recording.dispatched.insert(key, Dispatched { call, groups, swaps: placed.swaps.clone() }.into());
                }
            }
            PassKind::Render(program, draw) => self.draw(id, program, draw, &parts, &placed.places)?,
            PassKind::Clear(fill) => self.clear(pass.uses[0].view.resource, parts[0], fill)?,
            PassKind::Copy => self.copy_pass(pass, [parts[0], parts[1]])?,
            PassKind::Broken => {}
        }
        self.follow(id, &placed.swaps);
        Some(())
    }

    /// What comes after a pass's own work.
    fn follow(&mut self, id: PassId, swaps: &[ResourceId]) {
        for &resource in swaps {
            let (slot, side) = self.slot(resource);
            self.recorder.sides[slot] = side.other();
        }
        for &cache in &self.plan.outdated[id] {
            if self.count_work().is_none() {
                return;
            }
            self.zero(cache);
        }
        self.probe(id);
    }

    fn workgroups(&mut self, program: &Program, launch: &Launch) -> Option<[u32; 3]> {
        let mut counts = |axes: &[Formula], what| {
            let mut axis =
                |at: usize| axes.get(at).map_or(Some(1), |it| it.whole(self.env, what, [0, u32::MAX], self.problems));
            Some([axis(0)?, axis(1)?, axis(2)?])
        };
        let threads = match launch {
            Launch::Indirect(_) => return Some([1; 3]),
            Launch::Workgroups(axes) => return counts(axes, "a workgroup count"),
            Launch::Threads(axes) => counts(axes, "a thread count")?,
            Launch::Over(view) => view
                .part(self.env, self.problems)?
                .size(&self.model.resources[view.resource], self.env.shapes[view.resource]),
        };
        Some([0, 1, 2].map(|axis| threads[axis].div_ceil(program.code[0].entry().workgroup_size[axis])))
    }

    /// Where a resource is both read and written, the reads get a copy, or the writes get the other side.
    fn place_uses(&mut self, pass: &Pass, parts: &[Part]) -> Option<Placed> {
        let uses_of = |resource: ResourceId| pass.uses.iter().filter(move |it| it.view.resource == resource);
        for used in &pass.uses {
            let resource = used.view.resource;
            self.zero_if_first_use(
                resource,
                uses_of(resource).any(|it| it.replaces_resource()) && !uses_of(resource).any(|it| it.reads),
            );
        }
        let old = old_uses(self.model, pass, parts, self.problems)?;
        let mut swaps: Vec<_> = old.iter().map(|&index| pass.uses[index].view.resource).collect();
        swaps.retain(|&resource| uses_of(resource).any(|it| it.replaces_resource()));
        swaps.sort();
        swaps.dedup();

        let (mut places, mut copied) = (Vec::with_capacity(parts.len()), Vec::new());
        for (index, (used, &part)) in pass.uses.iter().zip(parts).enumerate() {
            let resource = used.view.resource;
            let ((slot, side), swapped, is_old) =
                (self.slot(resource), swaps.contains(&resource), old.contains(&index));
            let mips = Part { layer: None, ..part };
            if is_old && !swapped && !copied.contains(&(resource, mips)) {
                copied.push((resource, mips));
                self.copy([resource; 2], [Place::Slot(slot, side, mips), Place::Slot(slot, side.other(), mips)]);
            }
            places.push(Place::Slot(slot, if is_old == swapped { side } else { side.other() }, part));
        }
        Some(Placed { places, swaps })
    }

    fn call(&mut self, id: PassId, program: &Program, placed: &[Place]) -> Option<Call> {
        let first_offset = self.recorder.recording.offsets.len();
        for binding in &program.bindings {
            let Bound::Values { size, slots } = &binding.source else { continue };
            let start = self.block(*size);
            self.fill(start, slots)?;
        }
        let places = self.places(program.bindings.iter().map(|binding| match binding.source {
            Bound::Values { .. } => Place::Values,
            Bound::Use(index) => placed[index],
            Bound::Sampler(id) => Place::Sampler(id),
        }));
        let offsets = first_offset..self.recorder.recording.offsets.len();
        Some(Call { kernel: Kernel::Pass(id), places, offsets, repeated: false })
    }

    /// Writes values into the uniform block that begins at `start`.
    pub fn fill<'a>(&mut self, start: usize, slots: impl IntoIterator<Item = &'a Slot>) -> Option<()> {
        for slot in slots {
            let value = slot.value.fitting(self.env, slot.scalar, self.problems)?;
            slot.scalar.write(value, &mut self.recorder.recording.values[start + slot.offset..]);
        }
        Some(())
    }

    fn dispatch_in_parts(&mut self, id: PassId, program: &Program, call: Call, groups: [u32; 3]) -> Option<()> {
        let (most, size) = (self.limits().workgroups, program.code[0].entry().workgroup_size);
        if groups.iter().all(|&count| count <= most) {
            self.dispatch(call, groups);
            return Some(());
        }
        let starts = |axis: usize| (0..groups[axis]).step_by(most as usize);
        for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
            self.count_work()?;
            let offsets = &mut self.recorder.recording.offsets;
            let start = offsets.len();
            offsets.extend_from_within(call.offsets.clone());
            let thread = [0, 1, 2].map(|axis| first[axis].wrapping_mul(size[axis]));
            self.parameters([first, thread, groups].map(|[x, y, z]| [x, y, z, 0]).as_flattened());
            let part =
                Call { kernel: Kernel::SplitPass(id), offsets: start..start + call.offsets.len() + 1, ..call.clone() };
            self.dispatch(part, [0, 1, 2].map(|axis| most.min(groups[axis] - first[axis])));
        }
        Some(())
    }

    /// wgpu's own validation of indirect counts is off, since it triples the cost of a skipped round. This limits them.
    fn dispatch_indirect(&mut self, id: PassId, call: Call, words: Words) {
        let argument = self.argument([1; 3]);
        let parameters = [argument as u32, words.offset as u32 / 4, self.limits().workgroups, id.0 as u32];
        let places = [self.place(words.buffer, Part::default()), Place::Arguments, Place::Control];
        let (bound, _) = self.internal(Internal::ValidateIndirect, &parameters, &places);
        self.push(Action::Dispatch(bound, Groups::Direct([1; 3])));
        self.push(Action::Dispatch(call, Groups::Indirect(argument)));
    }

    fn draw(&mut self, id: PassId, program: &Program, draw: &Draw, parts: &[Part], placed: &[Place]) -> Option<()> {
        let pass = &self.model.passes[id];
        let attached = || draw.targets.iter().copied().chain(draw.depth.map(|depth| depth.target));
        let (first, size) =
            (attached().next()?, |index: usize| self.size_of(pass.uses[index].view.resource, parts[index]));
        if let Some(odd) = attached().find(|&index| size(index) != size(first)) {
            let ([width, height, _], [first_width, first_height, _]) = (size(odd), size(first));
            let problem = self
                .problems
                .error(pass.uses[odd].view.span, format!("the targets of \"{}\" differ in size", pass.name));
            return problem
                .here(format!("{width}×{height}"))
                .also(pass.uses[first].view.span, format!("{first_width}×{first_height}"))
                .none();
        }
        let primitives = match &draw.counts {
            DrawCounts::Indirect(it) => {
                Primitives::Indirect { buffer: self.place(it.buffer, Part::default()), offset: it.offset }
            }
            DrawCounts::Direct(counts) => {
                let [vertices, instances] =
                    counts.each_ref().map(|it| it.whole(self.env, "a count", [0, u32::MAX], self.problems));
                Primitives::Direct { vertices: vertices?, instances: instances? }
            }
        };
        let clear =
            draw.clear.as_ref().map(|pattern| super::transfer::spread(pattern.iter().map(|it| it.value(self.env))));
        let (call, attachments) = (self.call(id, program, placed)?, self.places(attached().map(|index| placed[index])));
        self.push(Action::Draw { pass: id, call, attachments, clear, primitives });
        Some(())
    }

    fn probe(&mut self, id: PassId) {
        let resources = match self.recorder.probes {
            Probes::Outputs => {
                let accesses = crate::graph::accesses(self.model, crate::model::Step::Pass(id));
                let written = accesses.iter().filter(|access| access.writes).map(|access| access.resource);
                written.filter(|&id| self.model.resources[id].role != Role::Cache).collect()
            }
            Probes::After(pass, resource) if pass == id => vec![resource],
            _ => return,
        };
        for resource in resources {
            let gate = self.gated.then(|| self.argument([1; 3]));
            self.push(Action::Probe { resource, place: self.place(resource, Part::default()), gate });
        }
    }
}
