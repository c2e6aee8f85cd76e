// An ant that has just woken.

#import "world.wgsl"

// Multiples of the golden ratio spread evenly, so that even a few ants have both jobs among them.
fn is_born_forager(slot: u32, forager_share: f32) -> bool {
    return !has_gravity() || ((slot * 40503u) & LOW_HALF) < fixed(forager_share);
}

// `home` is where it believes the nest to be, or negative if there is none.
fn newborn(slot: u32, place: vec2i, home: vec2i, forager_share: f32) -> StoredAnt {
    var ant: Ant;
    ant.awake = true;
    ant.position = middle_of(place);
    ant.landmark = landmark_at(place);
    ant.heading = roll();
    ant.clockwise = one_in(2u);
    ant.facing = ant.heading;
    ant.home = select(vec2i(0), home - place, home.x >= 0);
    ant.personality = hash2(params.seed, slot);
    ant.forager = is_born_forager(slot, forager_share);
    return pack_ant(ant);
}
