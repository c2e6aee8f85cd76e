//! Checking grows no faster than the files. Memory is counted here, and `benches/scaling.rs` times the same pipelines.

#[path = "../../../benches/common/growth.rs"]
mod families;

use families::FAMILIES;

use crate::heap::{bytes_allocated_by, is_alone_and_capped};

#[test]
fn four_times_the_input_allocates_about_four_times_as_much() {
    if !is_alone_and_capped() {
        return;
    }
    for family in FAMILIES {
        let [small, large] = [400, 1600].map(|size| {
            let loader = family.loader(size);
            bytes_allocated_by(|| {
                let error = loader.load().err();
                assert_eq!(error.is_none(), family.is_valid, "{}: {error:?}", family.name);
            })
        });
        // Linear growth gives 4, or a little more where a vector has just doubled. Quadratic growth tends to 16.
        let ratio = large as f64 / small as f64;
        assert!(ratio < 5.0, "{}: {small} bytes grew to {large}", family.name);
    }
}
