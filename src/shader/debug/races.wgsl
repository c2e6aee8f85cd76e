// Finds races from the accesses themselves, in whichever order they happen.
//
// Each cell has a shadow word, zero at the start of the dispatch. `atomicMax` keeps there the mark of one thread that
// has accessed the cell: its number, and whether it CHANGED the cell. A thread that finds another's mark has raced if
// either changed the cell. If neither did, it sets SHARED, so that the mark's owner finds the race if it changes the
// cell later. All of that happens on one word, whose atomic operations have one order, so no race is missed.
//
// Where there are barriers, a phase is the stretch between two. A mark then has the phase in its high bits, so that it
// replaces those of earlier phases. Barriers do not order workgroups, so a second word has the workgroup for its mark.

const SHARED = 1u;
const CHANGED = 2u;
const PHASE_SHIFT = 12u;
const PHASE_BITS = 0xfffff000u;
const LAST_PHASE = 0xffffeu;

const NO_RACE = 0u;
const RACE = 1u;
const BOTH_READ = 2u;

var<workgroup> workgroup_shadow: array<atomic<u32>, WORKGROUP_SHADOW>;

// The barriers that the thread has passed for buffers, for workgroup memory, and for textures.
var<private> phases: vec3u;

fn pass_barrier(kinds: vec3u) { phases += kinds; }

fn change_bit(changes: bool) -> u32 { return select(0u, CHANGED, changes); }

fn flat_mark(number: u32, changes: bool) -> u32 { return ((number + 1u) << 2u) | change_bit(changes); }

fn phased_mark(phase: u32, changes: bool) -> u32 {
    return ((phase + 1u) << PHASE_SHIFT) | (lane << 2u) | change_bit(changes);
}

// A read adds nothing to a word that already says that several threads have read. That spares a much-read cell from
// an atomic write by every thread.
fn is_known(seen: u32, mark: u32, phase_bits: u32) -> bool {
    return (seen == mark) | (((seen & (SHARED | CHANGED)) == SHARED) & (((seen ^ mark) & phase_bits) == 0u));
}

fn judge(before: u32, mark: u32, phase_bits: u32) -> u32 {
    let is_first = (before == 0u) | (((before ^ mark) & phase_bits) != 0u);
    let is_own = ((before ^ mark) >> 2u) == 0u;
    let on_own = select(NO_RACE, RACE, ((mark & CHANGED) != 0u) & ((before & SHARED) != 0u));
    let on_other = select(BOTH_READ, RACE, ((before | mark) & CHANGED) != 0u);
    return select(select(on_other, on_own, is_own), NO_RACE, is_first);
}

fn races_in_memory(word: u32, mark: u32, phase_bits: u32) -> bool {
    if (mark & CHANGED) == 0u && is_known(atomicLoad(&memory[word]), mark, phase_bits) { return false; }
    let verdict = judge(atomicMax(&memory[word], mark), mark, phase_bits);
    if verdict == BOTH_READ { return (atomicOr(&memory[word], SHARED) & CHANGED) != 0u; }
    return verdict == RACE;
}

fn races_in_workgroup(word: u32, mark: u32) -> bool {
    if (mark & CHANGED) == 0u && is_known(atomicLoad(&workgroup_shadow[word]), mark, PHASE_BITS) { return false; }
    let verdict = judge(atomicMax(&workgroup_shadow[word], mark), mark, PHASE_BITS);
    if verdict == BOTH_READ { return (atomicOr(&workgroup_shadow[word], SHARED) & CHANGED) != 0u; }
    return verdict == RACE;
}

fn check_race(site: u32, races: bool, cell: u32, phase: u32, changes: bool) {
    check(site, ALLOWS_RACE, races, vec4u(cell, group, phase, u32(changes)), vec4u(0u));
}

fn counts(site: u32, is_inside: bool) -> bool { return is_inside & ((site & ALLOWS_RACE) == 0u); }

// A buffer or texture, in a shader that has no barrier for it.
fn touch(site: u32, is_inside: bool, cell: u32, changes: bool, region: u32) {
    if counts(site, is_inside) & (cell < parameters.regions[region].race_cells) {
        let word = parameters.regions[region].race_start + cell;
        check_race(site, races_in_memory(word, flat_mark(order, changes), 0u), cell, 0u, changes);
    }
}

// `kind` is a lane of `phases`.
fn touch_between_barriers(site: u32, is_inside: bool, cell: u32, changes: bool, region: u32, kind: u32) {
    let phase = phases[kind];
    if counts(site, is_inside) & (cell < parameters.regions[region].race_cells) & (phase <= LAST_PHASE) {
        let word = parameters.regions[region].race_start + 2u * cell;
        let across_groups = races_in_memory(word, flat_mark(group, changes), 0u);
        let within_group = races_in_memory(word + 1u, phased_mark(phase, changes), PHASE_BITS);
        check_race(site, across_groups | within_group, cell, phase, changes);
    }
}

fn touch_workgroup(site: u32, is_inside: bool, cell: u32, changes: bool, first_word: u32) {
    if counts(site, is_inside) & (phases.y <= LAST_PHASE) {
        check_race(site, races_in_workgroup(first_word + cell, phased_mark(phases.y, changes)), cell, phases.y, changes);
    }
}

// For a variable of `cells` cells whose shadow does not fit in workgroup memory.
fn touch_large_workgroup(site: u32, is_inside: bool, cell: u32, changes: bool, region: u32, cells: u32) {
    if counts(site, is_inside) & (group < parameters.regions[region].race_cells / cells) & (phases.y <= LAST_PHASE) {
        let word = parameters.regions[region].race_start + group * cells + cell;
        check_race(site, races_in_memory(word, phased_mark(phases.y, changes), PHASE_BITS), cell, phases.y, changes);
    }
}

// Logs an access that may be one side of the race that was found. Reads leave room for the changes, which are fewer.
fn watch(site: u32, is_inside: bool, cell: u32, changes: bool, region: u32, kind: u32, value: vec4u) {
    if !counts(site, is_inside) || region != parameters.watched_region || cell != parameters.watched_cell { return; }
    if group == parameters.watched_group {
        if phases[kind] != parameters.watched_phase { return; }
    } else if kind == 1u {
        return;
    }
    if !changes && atomicAdd(&memory[WATCHED_READS], 1u) >= LOG_WORDS / 32u { return; }
    let record = begin_log_record(site, 8u);
    put(record, 0u, vec4u(cell, group, phases[kind], u32(changes)));
    put(record, 4u, value);
}

// The rest is for `overwrites`, which has a bit for each cell.

fn mark_written(is_inside: bool, cell: u32, region: u32) {
    if is_inside & (cell < parameters.regions[region].written_cells) {
        atomicOr(&memory[parameters.regions[region].written_start + cell / 32u], 1u << (cell % 32u));
    }
}

fn mark_pixel(region: u32) { mark_written(true, order, region); }

fn check_written(site: u32, is_inside: bool, cell: u32, region: u32) {
    if is_inside & (cell < parameters.regions[region].written_cells) {
        let bits = atomicLoad(&memory[parameters.regions[region].written_start + cell / 32u]);
        check(site, ALLOWS_OVERWRITES, (bits & (1u << (cell % 32u))) == 0u, vec4u(cell, 0u, 0u, 0u), vec4u(0u));
    }
}
