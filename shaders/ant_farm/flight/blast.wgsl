// Explosions. `sand` marks the cell of an explosive that goes off. Here each tile joins such cells into one blast and
// records it, and in the next tick every tile in reach of the blast suffers it.

#import "passgraph/fixed.wgsl"
#import "../common/geometry.wgsl"
#import "tile.wgsl"

// `center` is in half cells, so that the middle of any charge is exact. `due` is the tick in which it acts.
struct Blast { due: u32, center: u32, radius: u32 }

// Odd and even ticks each have their own half, so that one is read while the other is written.
struct Blasts { last_due: array<atomic<u32>, 2>, by_tile: array<Blast> }

@group(1) @binding(1) var<storage, read_write> blasts: Blasts;

const WIDEST_BLAST = 64;
// A blast's force is this at its middle and 0 at its rim. It breaks what has less `toughness`.
const FULL_FORCE = 256;
// The square of the speed at the middle, for each cell of radius.
const THROW = 28u;

// The radius, a random number and the cell's number, from the highest bits down.
var<workgroup> strongest_burst: atomic<u32>;
var<workgroup> joined_count: atomic<u32>;
var<workgroup> joined_x: atomic<u32>;
var<workgroup> joined_y: atomic<u32>;

fn blast_slot(tile: vec2u, due: u32) -> u32 { return (tile.y * flight_tiles().x + tile.x) * 2u + (due & 1u); }
fn any_blast_is_due() -> bool { return (world.tick != 0u) & (atomicLoad(&blasts.last_due[world.tick & 1u]) == world.tick); }

// ---- Recording ----

fn find_strongest_burst(bursting: u32) {
    for (var rest = bursting; rest != 0u; rest &= rest - 1u) {
        let number = first_own_cell(rest);
        let place = place_in_tile(number);
        let luck = tick_hash(FOR_FLIGHT, index_of(place)) % TILE_CELLS;
        atomicMax(&strongest_burst, (number_of(cell_at(place)) * TILE_CELLS + luck) * TILE_CELLS + number);
    }
}

fn strongest_radius() -> u32 { return atomicLoad(&strongest_burst) / (TILE_CELLS * TILE_CELLS); }

// Bursts that are too far from the strongest wait for a later tick.
fn join_strongest_burst(bursting: u32) {
    let strongest = place_in_tile(atomicLoad(&strongest_burst) % TILE_CELLS);
    for (var rest = bursting; rest != 0u; rest &= rest - 1u) {
        let place = place_in_tile(first_own_cell(rest));
        let cell = cell_at(place);
        if number_of(cell) == 0u || !is_within(place - strongest, i32(strongest_radius())) { continue; }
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
    let due = world.tick + 1u;
    blasts.by_tile[blast_slot(tile, due)] = Blast(due, join_halves(center), radius);
    atomicStore(&blasts.last_due[due & 1u], due);
}

// ---- Suffering ----

fn is_unbreakable(cell: u32) -> bool {
    return is_fixed(grain_of(cell)) & (materials[material_of(cell)].toughness >= u32(FULL_FORCE));
}

// This looks into other tiles while they change. But this pass never makes, moves or breaks an unbreakable cell, so the
// answer does not depend on when.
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

fn struck(cell: u32, place: vec2i, blast: Blast) -> u32 {
    let offset = 2 * place - vec2i(halves(blast.center));
    let radius = i32(blast.radius);
    if dot(offset, offset) >= 4 * radius * radius || cell == EDGE || is_bursting(cell) { return cell; }
    let force = FULL_FORCE - i32(integer_sqrt(u32(dot(offset, offset)))) * FULL_FORCE / (2 * radius);
    let material = material_of(cell);
    let grain = grain_of(cell);
    let is_explosive = materials[material].blast_radius != 0u;
    let holds = is_fixed(grain) && u32(force) <= materials[material].toughness;
    if material == MATERIALS_AIR || (holds && !is_explosive) || is_sheltered(place, offset) { return cell; }
    if is_explosive { return in_condition(cell, BURSTING, 0u); }
    dice = hash2(tick_hash(FOR_FLIGHT, index_of(place)), blast.center);
    return with_velocity(cell | select(0u, LOOSE, is_firm(grain)), throw_velocity(offset, radius, force));
}

fn suffer(blast: Blast) {
    for (var nth = 0u; nth < CELLS_PER_THREAD; nth++) {
        let place = place_in_tile(own_cell(nth));
        let cell = cell_at(place);
        let after = struck(cell, place, blast);
        if after == cell { continue; }
        cells[index_of(place)] = after;
        disturb(place, place);
    }
}

// Goes through the last tick's tiles from which a blast could reach this one.
fn suffer_blasts() {
    let corner = tile_corner + tile_shift(world.tick - 1u);
    let first = vec2u(max(corner - WIDEST_BLAST - i32(RAGGED), vec2i(0))) / SAND_TILE;
    let last = min(vec2u(corner + WIDEST_BLAST + i32(SAND_TILE + RAGGED)) / SAND_TILE, flight_tiles() - 1u);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let blast = blasts.by_tile[blast_slot(vec2u(x, y), world.tick)];
            if blast.due == world.tick { suffer(blast); }
        }
    }
}
