// The cell under the pointer, for the overlay.

#import "common/heat.wgsl"
#import "common/pointer.wgsl"

struct Cursor { x: i32, y: i32, material: u32, temperature: f32 }

var<storage, read_write> cursor: Cursor;

@compute @workgroup_size(1)
fn look() {
    let place = nearest_inside(stroke_end());
    cursor = Cursor(place.x, place.y, material_of(cell_at(place)), in_celsius(temperature_at(place)));
}
