// Runs several steps of a `Map` in one dispatch.
//
// A workgroup loads a tile of the grid, with a halo round it that is as wide as those steps reach. Each step leaves a
// narrower halo correct, and after the last only the core is stored. A thread looks after a short strip of cells.
// Every grid is given three axes here.
const $TILE = vec3i($tile_size);
const $REACH = vec3i($reach);
const $HALO = $REACH * $steps;
const $ALONG = vec3i($along);
const $STRIP = $strip;

struct $Job { steps: i32, pass_id: u32, @align(16) round_values: array<vec4u, $steps> }
var<uniform> $job: $Job;
var<storage, read_write> $faults: array<u32>;
var<workgroup> $tile: array<$element, $TILE.x * $TILE.y * $TILE.z>;
// The cell that is being worked out, and where it lies in the tile.
var<private> $centre: vec3i;
var<private> $centre_slot: i32;
var<private> $overreached: bool;
// Stands in for the uniforms that change with the loop's round.
var<private> $round_values: vec4u;

fn $grid_size() -> vec3i {
    return vec3i($size$ones);
}

fn $is_inside(cell: vec3i) -> bool {
    return all(vec3u(cell) < vec3u($grid_size()));
}

fn $wrapped(cell: vec3i) -> vec3i {
    let remainder = cell % $grid_size();
    return select(remainder, remainder + $grid_size(), remainder < vec3i());
}

fn $slot(place: vec3i) -> i32 {
    return (place.z * $TILE.y + place.y) * $TILE.x + place.x;
}

fn $is_within_reach(offset: vec3i) -> bool {
    return all(vec3u(offset + $REACH) <= vec3u(2 * $REACH));
}

// Whether a place in the tile is at least `margin` from its sides.
fn $is_within(place: vec3i, margin: vec3i) -> bool {
    return all(vec3u(place - margin) < vec3u($TILE - 2 * margin));
}

fn $reader(p: $index) -> $element {
    let wanted = vec3i(p$zeros);
    var offset = wanted - $centre;
    // A driver drops all of this where the offset is a constant.
    if !$is_within_reach(offset) {
        if $wraps {
            offset = $wrapped(offset + $REACH) - $REACH;
        } else if $clamps {
            offset = clamp(wanted, vec3i(), $grid_size() - 1) - $centre;
        } else if !$is_inside(wanted) {
            return $element();
        }
        if !$is_within_reach(offset) {
            $overreached = true;
            return $element();
        }
    }
    return $tile[$centre_slot + $slot(offset)];
}

// The next value of the cell at `place`, in the tile that begins at `corner`.
fn $advance(corner: vec3i, place: vec3i) -> $element {
    $centre = select(corner + place, $wrapped(corner + place), $wraps);
    $centre_slot = $slot(place);
    return $forwarder($centre.$axes);
}

@compute @workgroup_size($threads)
fn $fused(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let corner = vec3i(group) * ($TILE - 2 * $HALO) - $HALO;
    let first = vec3i(thread) * (1 + ($STRIP - 1) * $ALONG);
    let last = first + ($STRIP - 1) * $ALONG;
    let has_no_edge = $wraps || ($is_inside(corner + first) && $is_inside(corner + last));
    var held: array<$element, $STRIP>;
    for (var i = 0; i < $STRIP; i++) {
        held[i] = $memory_reader((corner + first + i * $ALONG).$axes);
    }

    for (var done = 0; done < $job.steps; done++) {
        workgroupBarrier();
        for (var i = 0; i < $STRIP; i++) {
            $tile[$slot(first + i * $ALONG)] = held[i];
        }
        workgroupBarrier();
        $round_values = $job.round_values[done];
        // Only cells that the core still depends on are worked out, so the function never sees a wrong value.
        let margin = $HALO - ($job.steps - 1 - done) * $REACH;
        // With no branch between the cells of a strip, a driver loads the neighbours that they share once.
        if $STRIP > 1 && has_no_edge && $is_within(first, margin) && $is_within(last, margin) {
            for (var i = 0; i < $STRIP; i++) {
                held[i] = $advance(corner, first + i * $ALONG);
            }
        } else {
            for (var i = 0; i < $STRIP; i++) {
                let place = first + i * $ALONG;
                if $is_within(place, margin) && ($wraps || $clamps || $is_inside(corner + place)) {
                    // A cell beyond a clamped edge does just what the cell at the edge does.
                    let nearest = clamp(corner + place, vec3i(), $grid_size() - 1) - corner;
                    held[i] = $advance(corner, select(place, nearest, $clamps));
                }
            }
        }
    }

    for (var i = 0; i < $STRIP; i++) {
        let place = first + i * $ALONG;
        if $is_within(place, $HALO) && $is_inside(corner + place) {
            let size = $size;
            let cell = (corner + place).$axes;
            let value = held[i];
            $store
        }
    }
    if $overreached {
        $faults[2] = $job.pass_id + 1u;
    }
}
