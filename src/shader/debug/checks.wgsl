// The functions that the checks call. `memory.rs` declares the constants, and reads what these write.
//
// A `site` numbers a place in the shader together with the calls that led there. Its high bits say which rules the
// shader has switched off there. Drivers inline every call, and it then becomes a constant.

struct Region { race_start: u32, race_cells: u32, written_start: u32, written_cells: u32 }

struct Parameters {
    dispatch: u32,
    printers: u32,
    width: u32,
    vertices: u32,
    grid: vec3u,
    watched_thread: u32,
    watched_region: u32,
    watched_cell: u32,
    watched_group: u32,
    watched_phase: u32,
    regions: array<Region, REGIONS>,
}

@group(0) @binding(BINDING) var<uniform> parameters: Parameters;
@group(0) @binding(BINDING + 1u) var<storage, read_write> memory: array<atomic<u32>>;

var<private> thread: vec3u;
// The thread's place in its dispatch, row by row; the same for its workgroup; and its place in that.
var<private> order: u32;
var<private> group: u32;
var<private> lane: u32;
var<private> printed: u32;

// The first check that failed in this thread, or 0, and the values that go with it.
var<private> failed_site: u32;
var<private> failed_first: vec4u;
var<private> failed_second: vec4u;

// The log's record of the NaN or infinity that last went into a variable, an argument or a result.
var<private> carried_origin: u32;

fn row_by_row(at: vec3u, size: vec3u) -> u32 { return at.x + size.x * (at.y + size.y * at.z); }

fn begin_compute(id: vec3u, groups: vec3u, size: vec3u) {
    thread = id;
    order = row_by_row(id, groups * size);
    group = row_by_row(id / size, groups);
    lane = row_by_row(id % size, size);
}

fn begin_vertex(vertex: u32, instance: u32) {
    thread = vec3u(vertex, instance, 0u);
    order = vertex + parameters.vertices * instance;
}

fn begin_fragment(position: vec4f) {
    thread = vec3u(vec2u(position.xy), 0u);
    order = thread.x + parameters.width * thread.y;
    group = order;
}

fn check(site: u32, rule: u32, fails: bool, first: vec4u, second: vec4u) {
    if fails & ((site & rule) == 0u) & (failed_site == 0u) {
        failed_site = site;
        failed_first = first;
        failed_second = second;
    }
}

// A negative index has become a large one. Both return whether it is in range.
fn check_index(site: u32, index: u32, length: u32) -> bool {
    check(site, ALLOWS_BOUNDS, index >= length, vec4u(index, 0u, 0u, 0u), vec4u(length, 0u, 0u, 0u));
    return index < length;
}

// The lanes are x, y, the depth or layer, and the mip.
fn check_texel(site: u32, at: vec4u, size: vec4u) -> bool {
    check(site, ALLOWS_BOUNDS, any(at >= size), at, size);
    return all(at < size);
}

fn texel_cell(at: vec4u, size: vec4u) -> u32 { return row_by_row(at.xyz, size.xyz); }

fn grid_place(index: u32) -> vec4u {
    let grid = parameters.grid;
    return vec4u(index % grid.x, index / grid.x % grid.y, index / (grid.x * grid.y), 0u);
}

fn check_reach(site: u32, at: vec4u, reach: u32, wraps: bool) {
    var apart = max(at.xyz, thread) - min(at.xyz, thread);
    if wraps { apart = min(apart, parameters.grid - apart); }
    check(site, ALLOWS_REACH, any(apart > vec3u(reach)), at, vec4u(apart, 0u));
}

// Looks at the bits, since a compiler may assume that no float is a NaN. `limit` is the bits of the first magnitude
// that is too large.
fn is_not_finite(value: vec4f, limit: u32) -> bool {
    return any((bitcast<vec4u>(value) & vec4u(0x7fffffffu)) >= vec4u(limit));
}

// Writes the head of a record, and returns where the record starts; 0 if there is no room.
fn begin_record(used: u32, start: u32, room: u32, site: u32, payload_words: u32) -> u32 {
    if atomicLoad(&memory[used]) > room { return 0u; }
    let length = RECORD_HEAD + payload_words;
    let offset = atomicAdd(&memory[used], length);
    let at = start + offset;
    if offset + length > room {
        if offset < room { atomicStore(&memory[at], 0u); }
        return 0u;
    }
    put_four(at, vec4u(length, 2u * parameters.dispatch + STAGE, site, order));
    put_four(at + 4u, vec4u(thread, printed));
    return at;
}

fn put_four(at: u32, words: vec4u) {
    atomicStore(&memory[at], words.x);
    atomicStore(&memory[at + 1u], words.y);
    atomicStore(&memory[at + 2u], words.z);
    atomicStore(&memory[at + 3u], words.w);
}

// Fills in the payload of a record, four words at a time.
fn put(record: u32, offset: u32, words: vec4u) {
    if record != 0u { put_four(record + RECORD_HEAD + offset, words); }
}

fn begin_log_record(site: u32, payload_words: u32) -> u32 {
    return begin_record(LOG_USED, LOG, LOG_WORDS, site, payload_words);
}

// One more than the limit is kept, which shows that there were more.
fn begin_print(site: u32, payload_words: u32) -> u32 {
    if order >= parameters.printers || printed > MOST_PRINTS { return 0u; }
    let record = begin_log_record(site, payload_words);
    printed += 1u;
    return record;
}

fn is_traced() -> bool { return order == parameters.watched_thread || group == parameters.watched_group; }

// Returns the record of the operation that made a value a NaN or an infinity, given that of such an operand.
fn trace(site: u32, is_made_here: bool, inherited: u32, first: vec4u, second: vec4u, result: vec4u) -> u32 {
    if !is_made_here || !is_traced() { return inherited; }
    let record = begin_log_record(site, 16u);
    put(record, 0u, first);
    put(record, 4u, second);
    put(record, 8u, result);
    put(record, 12u, vec4u(group));
    return record;
}

fn share_origin(site: u32, is_bad: bool, origin: u32) {
    if is_bad && is_traced() { put(begin_log_record(site, 4u), 0u, vec4u(origin)); }
}

fn carry_origin(is_bad: bool, origin: u32) {
    if is_bad && origin != 0u { carried_origin = origin; }
}

fn last_origin() -> u32 { return carried_origin; }

// Called as the thread ends. Only the first dispatch that fails is of interest, and in it the lowest thread.
fn finish() {
    if failed_site == 0u { return; }
    if atomicMax(&memory[EARLIEST], ~parameters.dispatch) > ~parameters.dispatch { return; }
    if atomicMax(&memory[LOWEST + STAGE], ~order) >= max(~order, 1u) { return; }
    let record = begin_record(FINDINGS_USED, FINDINGS, FINDINGS_WORDS, failed_site, 8u);
    put(record, 0u, failed_first);
    put(record, 4u, failed_second);
}
