// The sizes that both the shaders and the pipeline's counts of elements and workgroups follow from.

// The sides, in cells, of the tiles that sleep and wake as one. `flight` has the sand's size.
const SAND_TILE = 32u;
const CENSUS_TILE = 64u;
// The cells that share an element of `presence`, of `melee` and of `glow`.
const PATCH_SIZE = vec2u(8u, 4u);
const MELEE_SQUARE = 4u;
const GLOW_TEXEL = 4u;

// The slots that a workgroup of `sort_ants` sorts.
const SORTED_RUN = 4096u;
// The layers of `odours` that each colony has.
const ODOUR_WORDS = 4u;

// `mark_out` and `bear_fruit` run once in so many ticks.
const MARKING_PERIOD = 16u;
const FRUITING_PERIOD = 16u;
