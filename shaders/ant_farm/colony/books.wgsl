// The life cycle's part of `stats`, and of the ledger.

#import "../common/ledger.wgsl"
#import "brood.wgsl"
#import "buffers.wgsl"
#import "signals.wgsl"

fn with_life_cycle(counted: Stats) -> Stats {
    var next = counted;
    next.born = atomicLoad(&ledger.born);
    for (var cause = 0u; cause < CAUSES; cause++) { next.died += atomicLoad(&ledger.died[cause]); }
    next.grown = atomicLoad(&ledger.grown);
    next.brood = atomicLoad(&ledger.booked[egg]) + atomicLoad(&ledger.booked[larva])
        + atomicLoad(&ledger.booked[pupa]) + atomicLoad(&ledger.booked[callow]);
    for (var colony = 0u; colony < colonies; colony++) {
        next.stored += nests[colony].nest.stored;
        next.colony_ants[colony] = nests[colony].ants;
    }

    // The ants' books start from what is there, until the nests have been inspected once.
    if atomicLoad(&ledger.ants_opened) == 0u {
        atomicStore(&ledger.settlers, counted.active_ants + next.died - next.born);
        atomicStore(&ledger.ants_opened, u32(signals[0].smells != 0u));
    }
    next.ants_booked = atomicLoad(&ledger.settlers) + next.born - next.died;
    return next;
}
