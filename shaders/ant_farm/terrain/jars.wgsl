// Sealed jars in the sky. Erase a jar's floor to pour it.

#import "shelves.wgsl"

// Negative outside the jar, 0 in its wall, and positive within.
fn depth_in_jar(jar: Jar, place: vec2i) -> i32 {
    let inset = JAR_REACH - abs(place - jar.middle);
    return min(inset.x, inset.y);
}

fn is_in_jar(place: vec2i) -> bool {
    let jar = jar_at(place);
    return jar.exists && depth_in_jar(jar, place) >= 0 && material_in_jar(jar) != NO_MATERIAL;
}

fn jar_cell(place: vec2i) -> u32 {
    let jar = jar_at(place);
    return select(fresh_content(material_in_jar(jar)), params.jar_wall, depth_in_jar(jar, place) == 0);
}
