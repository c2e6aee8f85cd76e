// Explosions. `sand` marks the cell of an explosive that goes off. Here each tile joins such cells into one blast and
// records it, and in the next tick every tile in reach of the blast suffers it.

#import "passgraph/fixed.wgsl"
#import "../common/geometry.wgsl"
#import "tile.wgsl"

// `center` is in half cells, so that the middle of any charge is exact. `due` is the tick in which it acts.
struct Blast { due: u32, center: u32, radius: u32 }

// Odd and even ticks each have their own half, so that one is read while the other is written.
struct Blasts { last_due: array<atomic<u32>, 2>, by_tile: array<Blast> }

var<storage, read_write> blasts: Blasts;

const WIDEST_BLAST = 64;
// A blast's force is this at its middle and 0 at its rim. It breaks what has less `toughness`.
const FULL_FORCE = 256;
// The square of the speed at the middle, for each cell of radius.
const THROW = 28u;

// Blasts from this many of the last tick's tiles, each way, may reach this one.
const NEAR_TILES = 7u;

var<workgroup> near_blasts: array<Blast, NEAR_TILES * NEAR_TILES>;
var<workgroup> near_count: atomic<u32>;
// The radius, a random number and the cell's number, from the highest bits down.
var<workgroup> strongest_burst: atomic<u32>;
var<workgroup> joined_count: atomic<u32>;
var<workgroup> joined_x: atomic<u32>;
var<workgroup> joined_y: atomic<u32>;

fn blast_slot(tile: vec2u, due: u32) -> u32 { return (tile.y * flight_tiles().x + tile.x) * 2u + (due & 1u); }

fn any_blast_is_due() -> bool {
    return (params.tick != 0u) & (atomicLoad(&blasts.last_due[params.tick & 1u]) == params.tick);
}

// ---- Recording ----

fn find_strongest_burst(bursting: CellSet) {
    for (var rest = bursting; !is_empty(rest); rest = without_first(rest)) {
        let number = first_own_cell(rest);
        let place = place_in_tile(number);
        let luck = tick_hash(FOR_FLIGHT, index_of(place)) % TILE_CELLS;
        atomicMax(&strongest_burst, (cell_radius(cell_at(place)) * TILE_CELLS + luck) * TILE_CELLS + number);
    }
}

fn strongest_radius() -> u32 { return atomicLoad(&strongest_burst) / (TILE_CELLS * TILE_CELLS); }

// Bursts that are too far from the strongest wait for a later tick.
fn join_strongest_burst(bursting: CellSet) {
    let strongest = place_in_tile(atomicLoad(&strongest_burst) % TILE_CELLS);
    for (var rest = bursting; !is_empty(rest); rest = without_first(rest)) {
        let place = place_in_tile(first_own_cell(rest));
        let cell = cell_at(place);
        if cell_radius(cell) == 0u || !is_within(place - strongest, i32(strongest_radius())) { continue; }
        atomicAdd(&joined_count, 1u);
        atomicAdd(&joined_x, u32(place.x));
        atomicAdd(&joined_y, u32(place.y));
        cells[index_of(place)] = at_rest(cell);
        disturb(place, place);
    }
}

// Each doubling of the charge adds an eighth of one cell's radius.
fn record_blast(tile: vec2u) {
    let count = atomicLoad(&joined_count);
    if count == 0u { return; }
    let center = (4u * vec2u(atomicLoad(&joined_x), atomicLoad(&joined_y)) + count) / (2u * count);
    let radius = min(strongest_radius() * (8u + firstLeadingBit(count)) / 8u, u32(WIDEST_BLAST));
    let due = params.tick + 1u;
    blasts.by_tile[blast_slot(tile, due)] = Blast(due, join_halves(center), radius);
    atomicStore(&blasts.last_due[due & 1u], due);
}

// ---- Suffering ----

fn is_unbreakable(cell: u32) -> bool {
    return is_fixed(grain_of(cell)) & (materials[material_of(cell)].toughness >= u32(FULL_FORCE));
}

// This looks into other tiles while they change. But this pass never makes, moves or breaks an unbreakable cell, so the
// answer does not depend on when.
@diagnostic(off, passgraph.race)
fn is_sheltered(place: vec2i, offset: vec2i) -> bool {
    let length = abs(offset) / 2;
    var left = length;
    var at = place;
    while left.x + left.y > 1 {
        let axis = next_step(left, length);
        left -= axis;
        at -= axis * sign(offset);
        if is_unbreakable(cell_at(at)) { return true; }
    }
    return false;
}

// Outwards. In the side view the ground throws back what is driven into it, which digs the crater.
fn throw_velocity(offset: vec2i, radius: i32, force: i32) -> vec2i {
    var way = offset * 4 + vec2i(roll_within(radius), roll_within(radius));
    if has_gravity() { way.y = min(way.y, -way.y / 2) - 2 * radius; }
    let speed = i32(integer_sqrt(THROW * u32(radius))) * (FULL_FORCE + force) / (2 * FULL_FORCE);
    return with_length(way, min(speed, TOP_SPEED));
}

fn offset_from(blast: Blast, place: vec2i) -> vec2i { return 2 * place - vec2i(halves(blast.center)); }

fn force_at(blast: Blast, place: vec2i) -> i32 {
    let offset = offset_from(blast, place);
    return FULL_FORCE - i32(integer_sqrt(u32(dot(offset, offset))) * u32(FULL_FORCE) / (2u * blast.radius));
}

// A cell suffers only this one. Ties go by the blasts' own values, since they are listed in any order.
fn strongest_blast_at(place: vec2i) -> Blast {
    var strongest = near_blasts[0];
    var most = force_at(strongest, place);
    for (var entry = 1u; entry < atomicLoad(&near_count); entry++) {
        let blast = near_blasts[entry];
        let force = force_at(blast, place);
        let wins_tie = blast.center > strongest.center
            || (blast.center == strongest.center && blast.radius > strongest.radius);
        if force > most || (force == most && wins_tie) {
            strongest = blast;
            most = force;
        }
    }
    return strongest;
}

fn struck(cell: u32, place: vec2i) -> u32 {
    let material = material_of(cell);
    if material == MATERIALS_AIR || is_bursting(cell) { return cell; }
    let blast = strongest_blast_at(place);
    let force = force_at(blast, place);
    let grain = grain_of(cell);
    let is_explosive = materials[material].blast_radius != 0u;
    let holds = is_fixed(grain) && force <= i32(materials[material].toughness) && !is_explosive;
    if force <= 0 || holds || is_sheltered(place, offset_from(blast, place)) { return cell; }
    if is_explosive { return with_burst(cell, 0u); }
    dice = hash2(tick_hash(FOR_FLIGHT, index_of(place)), blast.center);
    let velocity = throw_velocity(offset_from(blast, place), i32(blast.radius), force);
    return with_velocity(cell | select(0u, LOOSE, is_firm(grain)), velocity);
}

// Goes through the last tick's tiles from which a blast could reach this one.
fn list_near_blasts() {
    let corner = tile_corner + tile_shift(params.tick - 1u);
    let first = vec2u(max(corner - WIDEST_BLAST - i32(RAGGED), vec2i(0))) / SAND_TILE;
    for (var nth = this_thread; nth < NEAR_TILES * NEAR_TILES; nth += flight_threads) {
        let tile = first + vec2u(nth % NEAR_TILES, nth / NEAR_TILES);
        if any(tile >= flight_tiles()) { continue; }
        let blast = blasts.by_tile[blast_slot(tile, params.tick)];
        let nearest = clamp(vec2i(halves(blast.center) / 2u), tile_corner - i32(RAGGED), tile_corner + i32(SAND_TILE));
        if blast.due == params.tick && force_at(blast, nearest) > 0 { near_blasts[atomicAdd(&near_count, 1u)] = blast; }
    }
}

fn suffer_blasts() {
    for (var nth = 0u; nth < CELLS_PER_THREAD; nth++) {
        let place = place_in_tile(own_cell(nth));
        let cell = cell_at(place);
        let after = struck(cell, place);
        if after == cell { continue; }
        cells[index_of(place)] = after;
        disturb(place, place);
    }
}

// Every thread of the workgroup must call this.
fn explode(tile: vec2u) {
    if any_blast_is_due() { list_near_blasts(); }
    workgroupBarrier();
    if atomicLoad(&near_count) != 0u { suffer_blasts(); }
    let bursting = own_cells_in(BURSTING);
    find_strongest_burst(bursting);
    workgroupBarrier();
    join_strongest_burst(bursting);
    workgroupBarrier();
    storageBarrier();
    if this_thread == 0u { record_blast(tile); }
}
