//! The `_async` calls, under an executor that knows nothing of passgraph, as a browser's does.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use passgraph::{Error, Gpu, Launch, Loader, Report};

use crate::inline::loader;
use crate::support::gpu;

/// Each tick takes long enough that the CPU has to wait for it. The check fails in tick 40.
fn busy_pipeline() -> Loader {
    let sections = r#"uniforms: {"cells": U32(default: 64)},
        buffers: {"noise": Buffer(count: "cells"), "ticks": Buffer(readback: true)},
        tick: [Compute(name: "churn", over: "noise")], checks: {"young": "ticks <= 40"}"#;
    let shader = "var<storage, read_write> noise: array<u32>;
        var<storage, read_write> ticks: u32;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            var value = noise[id.x] + id.x + 1u;
            for (var i = 0u; i < 20000u; i++) { value = (value ^ (value >> 7u)) * 2654435761u; }
            noise[id.x] = value;
            if id.x == 0u { ticks++; }
        }";
    loader(sections, shader)
}

/// The future's result, and how often it yielded.
fn poll_to_end<T>(future: impl Future<Output = T>) -> (T, usize) {
    let mut future = pin!(future);
    let mut yields = 0;
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return (result, yields),
            Poll::Pending => yields += 1,
        }
    }
}

async fn run_async(gpu: &Gpu) -> passgraph::Result<Report> {
    let mut driver = Launch::new(busy_pipeline()).start_async(gpu).await?;
    driver.step_async(5).await?;
    driver.simulation().set_many_async([("cells", 128.into())]).await?;
    driver.mark_async().await?;
    driver.step_async(3).await?;
    driver.rewind_async(5).await?;
    let outcome = driver.step_async(100).await;
    assert!(matches!(outcome, Err(Error::Check(_))), "{outcome:?}");
    driver.simulation().report_async().await
}

#[test]
fn the_async_calls_yield_and_give_what_the_blocking_ones_do() {
    let mut driver = Launch::new(busy_pipeline()).start(gpu()).unwrap();
    driver.step(5).unwrap();
    driver.simulation().set("cells", 128).unwrap();
    driver.step(100).unwrap_err();
    let expected = driver.simulation().report().unwrap();
    assert_eq!(expected.ticks, 41);

    let (report, yields) = poll_to_end(run_async(gpu()));
    assert_eq!(report.unwrap(), expected);
    assert!(yields > 0);
    // This executor sleeps until it is woken.
    assert_eq!(pollster::block_on(run_async(gpu())).unwrap(), expected);
}

#[test]
fn a_lost_device_ends_the_wait() {
    let gpu = pollster::block_on(Gpu::new_async()).unwrap();
    let mut driver = pollster::block_on(Launch::new(busy_pipeline()).start_async(&gpu)).unwrap();
    let mut stepping = pin!(driver.step_async(40));
    assert!(stepping.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    gpu.device().destroy();
    let outcome = pollster::block_on(stepping);
    assert!(matches!(outcome, Err(Error::Gpu(_))), "{outcome:?}");
}
