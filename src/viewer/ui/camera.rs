//! Moves the cameras with the mouse or with fingers.

use std::ops::RangeInclusive;

use egui::{Pos2, Rect, Vec2};
use glam::DVec3;

use super::picture::Mapping;
use crate::model::{CameraPose, Orbit, OrbitMove};
use crate::viewer::protocol::RunStatus;

const ZOOM: RangeInclusive<f64> = 0.25..=4096.0;
/// The orbit camera goes at most e to this power times nearer or farther.
const MOST_APPROACH: f64 = 7.0;
const DEGREES_PER_POINT: f64 = 0.4;
/// The natural logarithm of the zoom that one notch of a wheel gives.
const ZOOM_PER_NOTCH: f64 = 0.16;

/// What the user has done to the picture in one frame.
#[derive(Clone, Copy)]
pub struct Motion {
    pub pointer: Pos2,
    pub moved: Vec2,
    /// Whether the move turns an orbit camera, and does not shift it.
    pub turns: bool,
    pub zoom: f64,
}

impl Motion {
    pub fn wheel_steps(self) -> Option<f32> {
        (self.zoom != 1.0).then(|| (self.zoom.ln() / ZOOM_PER_NOTCH) as f32)
    }
}

pub fn move_cameras(motion: Option<Motion>, area: Rect, run: &RunStatus, screen: [u32; 2], pose: &mut CameraPose) {
    if run.pipeline.model().ui.camera.is_none() {
        *pose = CameraPose { orbit: pose.orbit, ..CameraPose::default() };
    }
    let Some(mut motion) = motion else { return };
    if let Some(orbit) = run.orbit {
        move_orbit(motion, area, orbit, &mut pose.orbit);
        if motion.turns {
            motion.moved = Vec2::ZERO;
        }
    }
    let Some(camera) = &run.pipeline.model().ui.camera else { return };
    // The world point that was under the pointer stays under it.
    let held = Mapping::new(area, run, screen, *pose).world(motion.pointer - motion.moved);
    if camera.zoom {
        pose.zoom = (pose.zoom * motion.zoom).clamp(*ZOOM.start(), *ZOOM.end());
    }
    if camera.pan && (motion.moved != Vec2::ZERO || motion.zoom != 1.0) {
        let now = Mapping::new(area, run, screen, *pose).world(motion.pointer);
        pose.center = [0, 1].map(|axis| pose.center[axis] + (held[axis] - now[axis]) / run.world[axis]);
    }
}

/// The scene follows the pointer, so the camera goes the other way.
fn move_orbit(motion: Motion, area: Rect, start: Orbit, moves: &mut OrbitMove) {
    let right = f64::from(motion.moved.x);
    let down = f64::from(motion.moved.y);
    if motion.turns {
        moves.yaw -= right * DEGREES_PER_POINT;
        moves.pitch = (moves.pitch + down * DEGREES_PER_POINT).max(-90.0 - start.pitch).min(90.0 - start.pitch);
    } else {
        let now = start.moved(*moves);
        moves.shift += now.rotation() * DVec3::new(-right, down, 0.0) * now.span() / f64::from(area.size().min_elem());
    }
    moves.approach = (moves.approach + motion.zoom.ln()).clamp(-MOST_APPROACH, MOST_APPROACH);
}
