// Where the sandbox's jars stand: one for each material after the base six that is not hidden, as many as fit in the
// upper half of the world.

#import "../common/materials.wgsl"
#import "../common/world.wgsl"

const FIRST_IN_JARS = 6u;
const NO_MATERIAL = 0xffffffffu;
// The room for a jar and its label, and how far its walls are from its middle.
const JAR_PITCH = vec2i(28, 27);
const JAR_REACH = vec2i(6, 6);

struct Jar { exists: bool, number: u32, middle: vec2i }

// Every other shelf is set half a jar across, so that what the one above pours can fall past it.
fn jar_at(place: vec2i) -> Jar {
    let grid = vec2i(world_extent().x - JAR_PITCH.x / 2, world_extent().y / 2) / JAR_PITCH;
    let shelf = place.y / JAR_PITCH.y;
    let margin = (world_extent().x - JAR_PITCH.x / 2 - grid.x * JAR_PITCH.x) / 2 + (shelf & 1) * JAR_PITCH.x / 2;
    let column = max(place.x - margin, 0) / JAR_PITCH.x;
    let middle = vec2i(margin, 0) + vec2i(column, shelf) * JAR_PITCH + vec2i(JAR_PITCH.x / 2, JAR_REACH.y + 3);
    return Jar(column < grid.x && shelf < grid.y, u32(shelf * grid.x + column), middle);
}

fn material_in_jar(jar: Jar) -> u32 {
    var number = 0u;
    for (var material = FIRST_IN_JARS; material < arrayLength(&materials); material++) {
        if materials[material].name.x == 0u { break; }
        if materials[material].hidden != 0u { continue; }
        if number == jar.number { return material; }
        number++;
    }
    return NO_MATERIAL;
}
