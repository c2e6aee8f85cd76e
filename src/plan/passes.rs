//! Records one pass.

use super::command::*;
use super::ping_pong::old_uses;
use super::recorder::{Probes, StageRecorder};
use crate::model::{
    BindingSource, DispatchSize, Formula, Pass, PassId, PassKind, Program, ResourceId, Step, Subresource,
    UniformScalar, Words,
};

/// The places of a pass's uses, and the resources to swap after it.
pub struct Placed {
    pub places: Vec<Place>,
    pub swaps: Vec<ResourceId>,
}

impl StageRecorder<'_> {
    pub fn pass(&mut self, id: PassId) -> Option<()> {
        let pass = &self.model.passes[id];
        let key = self.dispatch_key(id);
        if let PassKind::Compute(program, _) = &pass.kind
            && let Some(first) = key.and_then(|key| self.known_dispatch(key))
        {
            self.dispatch_again(program, &first)?;
            self.finish_pass(id, &first.swaps);
            return Some(());
        }
        let first_command = self.recorder.recording.commands.len();
        let parts = self.parts(pass)?;
        let groups = match &pass.kind {
            PassKind::Compute(program, size) => self.workgroups(program, size)?,
            _ => [1; 3],
        };
        if groups.contains(&0) {
            return Some(());
        }
        let placed = self.place_uses(pass, &parts)?;
        self.begin_checks(id, first_command, &parts, groups);
        match &pass.kind {
            PassKind::Compute(program, DispatchSize::Indirect(words)) => {
                let call = self.call(id, program, &placed.places)?;
                self.dispatch_indirect(id, call, *words);
            }
            PassKind::Compute(program, _) => {
                let call = self.call(id, program, &placed.places)?;
                self.dispatch_or_split(id, program, call.clone(), groups)?;
                let recording = &mut self.recorder.recording;
                // One that needed a copy first, or was split, is worked out each time.
                if let Some(key) = key
                    && recording.commands.len() == first_command + 1
                {
                    recording.dispatched.insert(key, Dispatched { call, groups, swaps: placed.swaps.clone() }.into());
                }
            }
            PassKind::Render(program, draw) => self.draw(id, program, draw, &parts, &placed.places)?,
            PassKind::Clear(fill) => self.clear(pass.uses[0].view.resource, parts[0], fill)?,
            PassKind::Copy => self.copy_pass(pass, [parts[0], parts[1]])?,
            PassKind::Broken => {}
        }
        self.end_checks(id);
        self.finish_pass(id, &placed.swaps);
        Some(())
    }

    /// The mips and layers of each of its uses.
    pub fn parts(&mut self, pass: &Pass) -> Option<Vec<Subresource>> {
        pass.uses.iter().map(|used| used.view.part(self.env, self.problems)).collect()
    }

    /// What comes after a pass's own work: swapping sides, zeroing caches, and probes.
    pub fn finish_pass(&mut self, id: PassId, swaps: &[ResourceId]) {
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
        self.forget_samples_of_written(id);
        self.probe(id);
    }

    fn workgroups(&mut self, program: &Program, size: &DispatchSize) -> Option<[u32; 3]> {
        let threads = match size {
            DispatchSize::Indirect(_) => return Some([1; 3]),
            DispatchSize::Workgroups(axes) => return self.counts(axes, "a workgroup count"),
            DispatchSize::Threads(axes) => self.counts(axes, "a thread count")?,
            DispatchSize::Over(view) => {
                let part = view.part(self.env, self.problems)?;
                self.size_of(view.resource, part)
            }
        };
        let workgroup_size = program.code[0].entry().workgroup_size;
        Some([0, 1, 2].map(|axis| threads[axis].div_ceil(workgroup_size[axis])))
    }

    /// An axis that is left out counts 1. `what` names a count in messages.
    fn counts(&mut self, axes: &[Formula], what: &str) -> Option<[u32; 3]> {
        let mut counts = [1; 3];
        for (count, axis) in counts.iter_mut().zip(axes) {
            *count = axis.whole(self.env, what, [0, u32::MAX], self.problems)?;
        }
        Some(counts)
    }

    /// Where a resource is both read and written, the reads get a copy, or the writes get the other side.
    pub fn place_uses(&mut self, pass: &Pass, parts: &[Subresource]) -> Option<Placed> {
        let uses_of = |resource: ResourceId| pass.uses.iter().filter(move |used| used.view.resource == resource);
        let is_replaced = |resource| uses_of(resource).any(|used| used.replaces_resource());
        for used in &pass.uses {
            let resource = used.view.resource;
            let is_read = uses_of(resource).any(|used| used.reads);
            self.zero_if_first_use(resource, is_replaced(resource) && !is_read);
        }
        let old = old_uses(self.model, pass, parts, self.problems)?;
        let mut swaps: Vec<_> = old.iter().map(|&index| pass.uses[index].view.resource).collect();
        swaps.retain(|&resource| is_replaced(resource));
        swaps.sort();
        swaps.dedup();

        let mut places = Vec::with_capacity(parts.len());
        let mut copied = Vec::new();
        for (index, (used, &part)) in pass.uses.iter().zip(parts).enumerate() {
            let resource = used.view.resource;
            let (slot, side) = self.slot(resource);
            let is_swapped = swaps.contains(&resource);
            let reads_old = old.contains(&index);
            let mips = Subresource { layer: None, ..part };
            if reads_old && !is_swapped && !copied.contains(&(resource, mips)) {
                copied.push((resource, mips));
                self.copy([resource; 2], [Place::Slot(slot, side, mips), Place::Slot(slot, side.other(), mips)]);
            }
            // In a swap the writes go to the other side. Otherwise that side holds the copy, for the reads.
            let uses_other_side = if is_swapped { !reads_old } else { reads_old };
            places.push(Place::Slot(slot, if uses_other_side { side.other() } else { side }, part));
        }
        Some(Placed { places, swaps })
    }

    pub fn call(&mut self, id: PassId, program: &Program, placed: &[Place]) -> Option<Call> {
        let first_offset = self.recorder.recording.offsets.len();
        for binding in &program.bindings {
            let BindingSource::Values { size, slots } = &binding.source else { continue };
            let start = self.block(*size);
            self.write_values(start, slots)?;
        }
        let own_places = program.bindings.iter().map(|binding| match binding.source {
            BindingSource::Values { .. } => Place::Values,
            BindingSource::Use(index) => placed[index],
            BindingSource::Sampler(id) => Place::Sampler(id),
        });
        let debug_places = self.debug_bindings(id);
        let places = self.places(own_places.chain(debug_places.iter().copied()));
        let offsets = first_offset..self.recorder.recording.offsets.len();
        Some(Call { kernel: Kernel::Pass(id), places, offsets, repeated: false })
    }

    /// Writes values into the uniform block that begins at `start`.
    pub fn write_values<'a>(
        &mut self,
        start: usize,
        scalars: impl IntoIterator<Item = &'a UniformScalar>,
    ) -> Option<()> {
        for UniformScalar { offset, scalar, value, .. } in scalars {
            let value = value.fitting(self.env, *scalar, self.problems)?;
            scalar.write(value, &mut self.recorder.recording.values[start + offset..]);
        }
        Some(())
    }

    fn dispatch_or_split(&mut self, id: PassId, program: &Program, call: Call, groups: [u32; 3]) -> Option<()> {
        let most = self.limits().workgroups;
        if groups.iter().all(|&count| count <= most) {
            self.dispatch(call, groups);
            return Some(());
        }
        let workgroup_size = program.code[0].entry().workgroup_size;
        let starts = |axis: usize| (0..groups[axis]).step_by(most as usize);
        for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
            self.count_work()?;
            // Each piece shares the pass's uniform blocks, and has one more that says where it begins.
            let offsets = &mut self.recorder.recording.offsets;
            let start = offsets.len();
            offsets.extend_from_within(call.offsets.clone());
            let first_thread = [0, 1, 2].map(|axis| first[axis].wrapping_mul(workgroup_size[axis]));
            self.parameters([first, first_thread, groups].map(|[x, y, z]| [x, y, z, 0]).as_flattened());
            let offsets = start..self.recorder.recording.offsets.len();
            let piece = Call { kernel: Kernel::SplitPass(id), offsets, ..call.clone() };
            self.dispatch(piece, [0, 1, 2].map(|axis| most.min(groups[axis] - first[axis])));
        }
        Some(())
    }

    /// wgpu's own validation of indirect counts is off, since it triples the cost of a skipped round. This checks them.
    fn dispatch_indirect(&mut self, id: PassId, call: Call, words: Words) {
        let argument = self.argument([1; 3]);
        let parameters = [argument as u32, words.offset as u32 / 4, self.limits().workgroups, id.0 as u32];
        let places = [self.place(words.buffer, Subresource::default()), Place::Arguments, Place::Control];
        let (validate, _) = self.internal(Internal::ValidateIndirect, &parameters, &places);
        self.push(Action::Dispatch(validate, Groups::Direct([1; 3])));
        self.push(Action::Dispatch(call, Groups::Indirect(argument)));
    }

    fn probe(&mut self, id: PassId) {
        let mut resources = match self.recorder.probes {
            Probes::Outputs => Probes::outputs(self.model, Step::Pass(id)),
            Probes::After(pass, resource) if pass == id => vec![resource],
            _ => Vec::new(),
        };
        for &(pass, resource) in &self.recorder.captures {
            if pass == id && !resources.contains(&resource) {
                resources.push(resource);
            }
        }
        for resource in resources {
            let gate = self.gated.then(|| self.argument([1; 3]));
            self.push(Action::Probe { resource, place: self.place(resource, Subresource::default()), gate });
        }
    }
}
