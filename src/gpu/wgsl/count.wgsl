// Ends a pass, to show that it was not stopped; `gpu/pass_counter.rs` explains why.
@group(0) @binding(0) var<storage, read_write> passes: atomic<u32>;

@compute @workgroup_size(1)
fn main() {
    atomicAdd(&passes, 1u);
}
