//! The memory that each resource lives in, and the usage flags that it needs.

use std::collections::HashSet;

use wgpu::{BufferUsages, TextureUsages};

use super::sharing::memory_owners;
use crate::graph::Lifetimes;
use crate::ids::{IdVec, id};
use crate::model::{Env, Model, Pass, PassKind, ResourceId, Role, SCREEN, Use, UseKind};

id!(SlotId);

/// The memory of one resource, or of several transients that are never in use together.
#[derive(Clone, Debug)]
pub struct Slot {
    /// One of its resources; they all have the same size and format.
    pub resource: ResourceId,
    pub texture_usage: TextureUsages,
    pub buffer_usage: BufferUsages,
    /// Whether it has a second side, for ping-pong.
    pub doubled: bool,
}

impl Slot {
    /// Any resource can be loaded, dumped and inspected.
    fn new(resource: ResourceId) -> Self {
        Self {
            resource,
            texture_usage: TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING,
            buffer_usage: BufferUsages::COPY_SRC | BufferUsages::COPY_DST | BufferUsages::STORAGE,
            doubled: false,
        }
    }

    pub fn bytes(&self, model: &Model, env: &Env) -> u64 {
        model.resources[self.resource].bytes(env.shapes[self.resource]).saturating_mul(1 + u64::from(self.doubled))
    }
}

/// Each resource's slot, and the slots. None has a second side yet.
pub fn assign(model: &Model, lifetimes: &[Lifetimes; 4]) -> (IdVec<ResourceId, SlotId>, IdVec<SlotId, Slot>) {
    let mut slot_of: IdVec<ResourceId, SlotId> = IdVec::new();
    let mut slots: IdVec<SlotId, Slot> = IdVec::new();
    for (id, owner) in model.resource_ids().zip(memory_owners(model, lifetimes)) {
        let slot = if owner == id { slots.push_and_get_key(Slot::new(id)) } else { slot_of[owner] };
        slot_of.push(slot);
    }

    slots[slot_of[SCREEN]].texture_usage |= TextureUsages::RENDER_ATTACHMENT;
    let uses = model.passes.iter().flat_map(|pass| &pass.uses);
    let by_mip = uses.filter(|used| used.how == UseKind::Sampled && used.view.mip.is_some());
    let sampled_by_mip: HashSet<_> = by_mip.map(|used| used.view.resource).collect();
    for pass in &model.passes {
        for used in &pass.uses {
            let slot = &mut slots[slot_of[used.view.resource]];
            slot.buffer_usage |= buffer_usage(used);
            slot.texture_usage |= texture_usage(model, pass, used, sampled_by_mip.contains(&used.view.resource));
        }
    }
    (slot_of, slots)
}

fn buffer_usage(used: &Use) -> BufferUsages {
    match used.how {
        UseKind::Uniform => BufferUsages::UNIFORM,
        UseKind::Indirect => BufferUsages::INDIRECT,
        UseKind::Vertices => BufferUsages::VERTEX,
        UseKind::Indices => BufferUsages::INDEX,
        _ => BufferUsages::empty(),
    }
}

fn texture_usage(model: &Model, pass: &Pass, used: &Use, is_sampled_by_mip: bool) -> TextureUsages {
    let resource = &model.resources[used.view.resource];
    let Some(texture) = resource.texture else { return TextureUsages::empty() };
    let needs_clearing = matches!(pass.kind, PassKind::Clear(_)) || resource.role == Role::Transient;
    // OpenGL ES cannot store to formats of two channels, nor OpenGL to one mip after sampling another.
    let is_portable = texture.format.components() != 2 && !is_sampled_by_mip;
    let can_dispatch = texture.is_storable() && (is_portable || model.is_gated(pass));
    match used.how {
        UseKind::Storage => TextureUsages::STORAGE_BINDING,
        UseKind::Attachment => TextureUsages::RENDER_ATTACHMENT,
        UseKind::Transfer if used.writes && can_dispatch => TextureUsages::STORAGE_BINDING,
        UseKind::Transfer if used.writes && needs_clearing => TextureUsages::RENDER_ATTACHMENT,
        _ => TextureUsages::empty(),
    }
}
