// The life cycle's buffers and textures, for compute passes. A pass binds only those that it uses.
//
// WebGPU promises a pass only eight storage buffers. That is why the two grids are textures, and why `ants` reads
// `signals` and `stats` as uniforms.

#import "state.wgsl"

var<storage, read_write> lives: array<Life>;
var ground: texture_storage_2d<r32uint, read_write>;
var odours: texture_storage_2d_array<r32uint, read_write>;
var<storage, read_write> nests: array<Colony, MOST_COLONIES>;
var<storage, read_write> muster: Muster;
var<storage, read_write> melee: array<atomic<u32>>;

fn plot_at(place: vec2i) -> u32 { return select(0u, textureLoad(ground, nearest_inside(place)).x, is_inside(place)); }
fn set_plot(place: vec2i, plot: u32) { textureStore(ground, place, vec4u(plot)); }

fn odour_word(place: vec2i, colony: u32, word: u32) -> u32 {
    return select(0u, textureLoad(odours, nearest_inside(place), colony * ODOUR_WORDS + word).x, is_inside(place));
}

fn odour_at(place: vec2i, colony: u32, odour: u32) -> u32 {
    return level_of(Odours(odour_word(place, colony, odour % ODOUR_WORDS)), odour);
}

fn odours_at(place: vec2i, colony: u32) -> Odours {
    var levels: Odours;
    for (var word = 0u; word < ODOUR_WORDS; word++) { levels[word] = odour_word(place, colony, word); }
    return levels;
}

fn set_odours(place: vec2i, colony: u32, levels: Odours) {
    for (var word = 0u; word < ODOUR_WORDS; word++) {
        textureStore(odours, place, colony * ODOUR_WORDS + word, vec4u(levels[word]));
    }
}

// The strongest of each odour in the four cells that share a side with this one.
fn odours_beside(place: vec2i, colony: u32) -> Odours {
    let across = strongest(odours_at(place - vec2i(1, 0), colony), odours_at(place + vec2i(1, 0), colony));
    let upright = strongest(odours_at(place - vec2i(0, 1), colony), odours_at(place + vec2i(0, 1), colony));
    return strongest(across, upright);
}
