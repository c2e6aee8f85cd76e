// How much of the world the sand is working on.

struct Activity {
    // The share of tiles that were awake, over the last eight ticks.
    tiles_awake: f32,
    visits: u32,
}

var<storage, read_write> activity: Activity;
