// Sealed jars in the sky, one for each material after the base six, as many as fit. Erase a jar's floor to pour it.

#import "land.wgsl"

override MATERIALS_COUNT: u32;

const FIRST_IN_JARS = 6u;
const JAR_SHELVES = 2u;

fn jars_to_a_shelf() -> u32 { return max((MATERIALS_COUNT - FIRST_IN_JARS + JAR_SHELVES - 1u) / JAR_SHELVES, 1u); }
fn jar_pitch() -> vec2i { return max(world_extent() / vec2i(i32(jars_to_a_shelf()), 6), vec2i(8)); }

// The lower shelf is set half a jar across, so that what the upper one pours can fall past it.
fn jar_space(place: vec2i) -> vec2i {
    let margin = max(world_extent().x - jar_pitch().x * i32(jars_to_a_shelf()), 0) / 2;
    let shift = select(-1, 1, place.y < jar_pitch().y) * (jar_pitch().x / 4);
    return place + vec2i(shift - margin, 0);
}

fn jar_material(place: vec2i) -> u32 {
    let jar = vec2u(jar_space(place)) / vec2u(jar_pitch());
    if jar.x >= jars_to_a_shelf() || jar.y >= JAR_SHELVES { return MATERIALS_COUNT; }
    return FIRST_IN_JARS + jar.y * jars_to_a_shelf() + jar.x;
}

// Negative outside the jar, 0 in its wall, and positive within.
fn depth_in_jar(place: vec2i) -> i32 {
    let offset = abs(wrap2(jar_space(place), jar_pitch()) - jar_pitch() / 2);
    let inset = jar_pitch() * vec2i(7, 10) / 30 - offset;
    return min(inset.x, inset.y);
}

fn is_in_jar(place: vec2i) -> bool { return jar_material(place) < MATERIALS_COUNT && depth_in_jar(place) >= 0; }

fn jar_cell(place: vec2i) -> u32 {
    return select(fresh_content(jar_material(place)), MATERIALS_ROCK, depth_in_jar(place) == 0);
}
