//! Decides which transients share memory: those of one size and format that are never in use together.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use crate::graph::Lifetimes;
use crate::model::{Expr, Mips, Model, Resource, ResourceId, Role, Shape, Texture};

/// How many allocations a transient tries from the start of its pool, and again after the last one reused. The bound
/// keeps the search linear when thousands of transients are in use together.
const SEARCH_WIDTH: usize = 32;

/// By stage, the top-level steps in which a transient is in use.
type Lifetime<'a> = [Option<&'a RangeInclusive<usize>>; 4];

#[derive(PartialEq, Eq, Hash)]
struct PoolKey {
    texture: Option<(Texture, Shape)>,
    bytes: u64,
    window_sized: bool,
}

#[derive(Default)]
struct Pool {
    allocations: Vec<Allocation>,
    last_reused: usize,
}

struct Allocation {
    owner: ResourceId,
    /// By stage, the first and last step of each stretch in which it is taken. The stretches never overlap.
    taken: [BTreeMap<usize, usize>; 4],
}

impl Allocation {
    fn is_free(&self, lifetime: &Lifetime) -> bool {
        self.taken.iter().zip(lifetime).all(|(taken, steps)| {
            let Some(steps) = steps else { return true };
            let latest = taken.range(..=*steps.end()).next_back();
            latest.is_none_or(|(_, last)| last < steps.start())
        })
    }

    fn take(&mut self, lifetime: &Lifetime) {
        for (taken, steps) in self.taken.iter_mut().zip(lifetime) {
            if let Some(steps) = steps {
                taken.insert(*steps.start(), *steps.end());
            }
        }
    }
}

/// By resource, the one whose memory it uses. That is the resource itself, or an earlier transient.
pub fn memory_owners(model: &Model, lifetimes: &[Lifetimes; 4]) -> Vec<ResourceId> {
    let mut pools = HashMap::<PoolKey, Pool>::new();
    let mut owners = Vec::new();
    for id in model.resource_ids() {
        let resource = &model.resources[id];
        if resource.role != Role::Transient {
            owners.push(id);
            continue;
        }
        let shape = model.env.shapes[id];
        let key = PoolKey {
            texture: resource.texture.map(|texture| (texture, shape)),
            bytes: resource.bytes(shape),
            window_sized: resource.window_sized,
        };
        let pool = pools.entry(key).or_default();
        let lifetime = lifetimes.each_ref().map(|stage| stage.get(&id));

        let count = pool.allocations.len();
        let from_start = (0..count).take(SEARCH_WIDTH);
        let after_last = (pool.last_reused..count).take(SEARCH_WIDTH);
        let reusable = from_start.chain(after_last).find(|&index| {
            let allocation = &pool.allocations[index];
            allocation.is_free(&lifetime) && resize_together(resource, &model.resources[allocation.owner])
        });
        match reusable {
            Some(index) => pool.last_reused = index,
            None => pool.allocations.push(Allocation { owner: id, taken: Default::default() }),
        }
        let allocation = &mut pool.allocations[reusable.unwrap_or(count)];
        allocation.take(&lifetime);
        owners.push(allocation.owner);
    }
    owners
}

/// Whether two resources that are the same size at one window size are so at every other.
fn resize_together(a: &Resource, b: &Resource) -> bool {
    fn axes(resource: &Resource) -> impl Iterator<Item = &Expr> {
        resource.size.axes.iter().map(|axis| &axis.expr)
    }
    let same_mips = match (&a.size.mips, &b.size.mips) {
        (Mips::One, Mips::One) | (Mips::All, Mips::All) => true,
        (Mips::Count(a), Mips::Count(b)) => a.expr == b.expr,
        _ => false,
    };
    !a.window_sized || (same_mips && axes(a).eq(axes(b)))
}
