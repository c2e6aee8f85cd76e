//! Records fills and copies, as dispatches wherever that is possible.

use wgpu::TextureViewDimension;

use super::command::*;
use super::recorder::StageRecorder;
use crate::layout::Scalar;
use crate::model::{Fill, Pass, ResourceId, Subresource, Texture};

/// One number stands for all four channels; otherwise missing ones are 0, and a missing alpha is 1.
pub fn to_rgba(values: impl Iterator<Item = f64>) -> [f64; 4] {
    match values.collect::<Vec<_>>()[..] {
        [] => [0.0; 4],
        [all] => [all; 4],
        ref some => [0, 1, 2, 3].map(|lane| some.get(lane).copied().unwrap_or(f64::from(lane == 3))),
    }
}

fn bits(scalar: Scalar, value: f64) -> u32 {
    let mut word = [0; 4];
    scalar.write(value, &mut word);
    u32::from_le_bytes(word)
}

impl StageRecorder<'_> {
    pub fn size_of(&self, resource: ResourceId, part: Subresource) -> [u32; 3] {
        part.size(&self.model.resources[resource], self.env.shapes[resource])
    }

    fn bytes_of(&self, buffer: ResourceId) -> usize {
        self.model.resources[buffer].bytes(self.env.shapes[buffer]).next_multiple_of(4) as usize
    }

    pub fn zero(&mut self, resource: ResourceId) {
        self.clear(resource, Subresource::default(), &Fill { pattern: Vec::new(), scalar: Scalar::U32, region: None });
    }

    /// Fills part of a texture, or a buffer's `fill.region`.
    pub fn clear(&mut self, resource: ResourceId, part: Subresource, fill: &Fill) -> Option<()> {
        let values = fill.pattern.iter().map(|value| value.fitting(self.env, fill.scalar, self.problems));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        if let Some(texture) = self.model.resources[resource].texture {
            self.fill_texture(resource, texture, part, to_rgba(values.into_iter()));
            return Some(());
        }
        if fill.region.is_none() && values.is_empty() {
            self.zero_words(resource);
            return Some(());
        }
        let (offset, size) = fill.region.map_or((0, self.bytes_of(resource)), |region| (region.offset, region.size));
        let (count, stride) =
            fill.region.and_then(|region| region.repeats).map_or((1, 0), |repeats| (repeats.count, repeats.stride));
        let [a, b, c, d] = [0, 1, 2, 3].map(|lane| values.get(lane).map_or(0, |&value| bits(fill.scalar, value)));
        let [first, run, stride] = [offset, size, stride].map(|bytes| (bytes / 4) as u32);
        let parameters = [first, run, stride, values.len().max(1) as u32, a, b, c, d];
        self.for_each_item(Internal::FillWords, count * size / 4, &parameters, &[self.place(resource, part)]);
        Some(())
    }

    pub fn zero_range(&mut self, buffer: Place, words: std::ops::Range<usize>) {
        let parameters = [words.start as u32, words.len() as u32, 0, 1];
        self.for_each_item(Internal::FillWords, words.len(), &parameters, &[buffer]);
    }

    fn zero_words(&mut self, buffer: ResourceId) {
        let size = self.bytes_of(buffer);
        let places = self.places([self.place(buffer, Subresource::default())]);
        let wide = size.is_multiple_of(16);
        let call =
            Call { kernel: Kernel::Internal(Internal::ZeroWords { wide }), places, offsets: 0..0, repeated: false };
        self.dispatch(call, self.groups_for(size / if wide { 16 } else { 4 }));
    }

    fn fill_texture(&mut self, resource: ResourceId, texture: Texture, part: Subresource, value: [f64; 4]) {
        let scalar = texture.shader_scalar();
        for mip in part.mips(self.env.shapes[resource]) {
            let part = Subresource { mip: Some(mip), ..part };
            let place = self.place(resource, part);
            if self.plan.is_storage(resource) {
                let kernel = Internal::FillTexture(seen_as(texture, part));
                self.for_each_texel(
                    kernel,
                    self.size_of(resource, part),
                    value.map(|channel| bits(scalar, channel)),
                    &[place],
                );
            } else {
                self.push(Action::ClearTexture { place, value });
            }
        }
    }

    pub fn copy_pass(&mut self, pass: &Pass, parts: [Subresource; 2]) -> Option<()> {
        let resources = [0, 1].map(|end| pass.uses[end].view.resource);
        let extents = [0, 1].map(|end| {
            let mips = parts[end].mips(self.env.shapes[resources[end]]).len();
            (self.size_of(resources[end], parts[end]), mips)
        });
        if self.model.resources[resources[0]].texture.is_some() && extents[0] != extents[1] {
            let [from, to] =
                extents.map(|([width, height, depth], mips)| format!("{width}×{height}×{depth} with {mips} mips"));
            let message = format!("\"{}\" copies between different sizes", pass.name);
            let problem = self.problems.error(pass.uses[1].view.span, message).here(to);
            return problem.also(pass.uses[0].view.span, from).none();
        }
        self.copy(resources, [0, 1].map(|end| self.place(resources[end], parts[end])));
        Some(())
    }

    /// Both arrays have the source first.
    pub fn copy(&mut self, resources: [ResourceId; 2], places: [Place; 2]) {
        let [Place::Slot(from_slot, from_side, from), Place::Slot(to_slot, to_side, to)] = places else { return };
        let [Some(source), Some(target)] = resources.map(|id| self.model.resources[id].texture) else {
            return self.copy_words(places, [0; 2], self.bytes_of(resources[0]));
        };
        // OpenGL has trouble sampling one layer or mip, so a dispatch does that only where nothing else will.
        let has_one_mip = resources.iter().all(|&id| self.env.shapes[id].mips == 1);
        let is_whole = has_one_mip && source == target && from.layer.is_none() && to.layer.is_none();
        let dispatched = self.in_while || (is_whole && self.plan.is_storage(resources[1]));
        for (from_mip, to_mip) in from.mips(self.env.shapes[resources[0]]).zip(to.mips(self.env.shapes[resources[1]])) {
            let mut from = Subresource { mip: Some(from_mip), ..from };
            let mut to = Subresource { mip: Some(to_mip), ..to };
            let size = self.size_of(resources[0], from);
            if seen_as(source, from) != seen_as(target, to) {
                // One end is an array of a single layer.
                from.layer.get_or_insert(0);
                to.layer.get_or_insert(0);
            }
            let kernel = Internal::CopyTexture(seen_as(target, to));
            let from = Place::Slot(from_slot, from_side, from);
            let to = Place::Slot(to_slot, to_side, to);
            if dispatched {
                self.for_each_texel(kernel, size, [0; 4], &[from, to]);
            } else {
                self.push(Action::CopyTexture { from, to, size });
            }
        }
    }

    /// Offsets and size are in bytes.
    pub fn copy_words(&mut self, places: [Place; 2], [from, to]: [usize; 2], size: usize) {
        let wide = size >= 4096 && [from, to, size].iter().all(|bytes| bytes % 16 == 0);
        let unit = if wide { 16 } else { 4 };
        self.for_each_item(
            Internal::CopyWords { wide },
            size / unit,
            &[(from / unit) as u32, (to / unit) as u32],
            &places,
        );
    }

    /// Workgroups for a thread an item, in as few rows as the adapter allows.
    pub fn groups_for(&self, items: usize) -> [u32; 3] {
        let groups = (items as u32).div_ceil(BUFFER_WORKGROUP).max(1);
        let rows = groups.div_ceil(self.limits().workgroups);
        [groups.div_ceil(rows), rows, 1]
    }

    /// The kernel's parameters start with the number of items, and of threads in a row of the dispatch.
    fn for_each_item(&mut self, kernel: Internal, items: usize, parameters: &[u32], places: &[Place]) {
        let groups = self.groups_for(items);
        let words = [&[items as u32, groups[0] * BUFFER_WORKGROUP, 0, 0], parameters].concat();
        let (call, _) = self.internal(kernel, &words, places);
        self.dispatch(call, groups);
    }

    fn for_each_texel(
        &mut self,
        kernel: Internal,
        [width, height, depth]: [u32; 3],
        value: [u32; 4],
        places: &[Place],
    ) {
        let (call, _) = self.internal(kernel, [[width, height, depth, 0], value].as_flattened(), places);
        self.dispatch(call, [width.div_ceil(TEXTURE_WORKGROUP), height.div_ceil(TEXTURE_WORKGROUP), depth]);
    }
}

/// The texture as a view of `part` shows it: one layer of an array is a 2D texture.
fn seen_as(texture: Texture, part: Subresource) -> Texture {
    Texture { dimension: if part.layer.is_some() { TextureViewDimension::D2 } else { texture.dimension }, ..texture }
}
