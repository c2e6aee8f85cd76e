//! The orbit camera, which looks at a point from some way off.

use glam::dcamera::rh::proj::directx::perspective;
use glam::dcamera::rh::view::look_at_mat4;
use glam::{DMat4, DQuat, DVec3};

use super::env::Env;
use super::expr::Formula;
use crate::diagnostic::Problems;
use crate::syntax::orbit::CameraPlace;
use crate::syntax::show::Up;

/// Unless they are given, the near and the far plane lie this many times nearer and farther than the target.
const DEPTH_RANGE: f64 = 100.0;

/// As the pipeline declares it. What is `None` has the value of [`Orbit::default`].
#[derive(Debug, Default)]
pub struct OrbitCamera {
    pub target: Option<[Formula; 3]>,
    pub yaw: Option<Formula>,
    pub pitch: Option<Formula>,
    pub distance: Option<Formula>,
    pub fov: Option<Formula>,
    pub near: Option<Formula>,
    pub far: Option<Formula>,
    pub up: Up,
    /// From the command line.
    pub given: CameraPlace,
}

/// The camera at one moment. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    pub target: DVec3,
    pub yaw: f64,
    pub pitch: f64,
    pub distance: f64,
    /// Across the shorter side of the screen.
    pub fov: f64,
    pub near: Option<f64>,
    pub far: Option<f64>,
    pub up: Up,
}

/// It shows all of a sphere of radius 1 at the origin.
impl Default for Orbit {
    fn default() -> Self {
        Self { target: DVec3::ZERO, yaw: 30.0, pitch: 20.0, distance: 3.0, fov: 45.0, near: None, far: None, up: Up::Y }
    }
}

/// How the user has moved the camera from where the pipeline puts it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrbitMove {
    pub yaw: f64,
    pub pitch: f64,
    /// The natural logarithm of how many times nearer it is.
    pub approach: f64,
    pub shift: DVec3,
}

/// What shaders get of the camera.
#[derive(Clone, Copy, Debug, Default)]
pub struct OrbitView {
    pub position: DVec3,
    pub view: DMat4,
    pub projection: DMat4,
    pub view_projection: DMat4,
    pub inverse_view_projection: DMat4,
}

impl OrbitCamera {
    /// A script wins over the command line, and that over the file.
    pub fn orbit(&self, env: &Env) -> Orbit {
        let place = env.input.camera.over(self.given);
        let value = |formula: &Option<Formula>| formula.as_ref().map(|formula| formula.value(env));
        let target = self.target.as_ref().map(|target| target.each_ref().map(|axis| axis.value(env)));
        let usual = Orbit::default();
        Orbit {
            target: place.target.or(target).map_or(usual.target, DVec3::from),
            yaw: place.yaw.or(value(&self.yaw)).unwrap_or(usual.yaw),
            pitch: place.pitch.or(value(&self.pitch)).unwrap_or(usual.pitch),
            distance: place.distance.or(value(&self.distance)).unwrap_or(usual.distance),
            fov: value(&self.fov).unwrap_or(usual.fov),
            near: value(&self.near),
            far: value(&self.far),
            up: self.up,
        }
    }

    /// Reports a value that gives no picture.
    pub fn check(&self, env: &Env, problems: &mut Problems) -> Option<()> {
        let mut require = |formula: Option<&Formula>, wanted: &str, holds: &dyn Fn(f64) -> bool| {
            let Some(formula) = formula else { return Some(()) };
            let value = formula.value(env);
            if value.is_finite() && holds(value) {
                return Some(());
            }
            problems.error(formula.span, format!("this is {value}, but the orbit camera needs {wanted}")).none()
        };
        for formula in self.target.iter().flatten().chain(&self.yaw) {
            require(Some(formula), "a number", &|_| true)?;
        }
        require(self.pitch.as_ref(), "a pitch from -90 to 90 degrees", &|pitch| pitch.abs() <= 90.0)?;
        require(self.distance.as_ref(), "a distance above zero", &|distance| distance > 0.0)?;
        require(self.fov.as_ref(), "an angle between 0 and 180 degrees", &|fov| 0.0 < fov && fov < 180.0)?;
        require(self.near.as_ref(), "a near plane above zero", &|near| near > 0.0)?;
        let near = self.orbit(env).near.unwrap_or(0.0);
        require(self.far.as_ref(), "a far plane beyond the near one", &|far| far > near)
    }
}

impl Orbit {
    pub fn moved(self, by: OrbitMove) -> Self {
        Self {
            target: self.target + by.shift,
            yaw: self.yaw + by.yaw,
            pitch: (self.pitch + by.pitch).clamp(-90.0, 90.0),
            distance: self.distance * (-by.approach).exp(),
            ..self
        }
    }

    /// Turns the camera's right, up and back into the scene's axes.
    pub fn rotation(&self) -> DQuat {
        let upright = match self.up {
            Up::Y => DQuat::IDENTITY,
            Up::Z => DQuat::from_rotation_x(90_f64.to_radians()),
        };
        upright * DQuat::from_rotation_y(self.yaw.to_radians()) * DQuat::from_rotation_x(-self.pitch.to_radians())
    }

    /// How much of the scene the shorter side of the screen spans, at the target.
    pub fn span(&self) -> f64 {
        2.0 * self.distance * (self.fov / 2.0).to_radians().tan()
    }

    pub fn view(&self, screen: [u32; 2]) -> OrbitView {
        let rotation = self.rotation();
        let position = self.target + rotation * DVec3::Z * self.distance;
        let view = look_at_mat4(position, self.target, rotation * DVec3::Y);
        let aspect = f64::from(screen[0]) / f64::from(screen[1]);
        let vertical_fov = 2.0 * (0.5 * self.span() / self.distance / aspect.min(1.0)).atan();
        let near = self.near.unwrap_or(self.distance.min(self.far.unwrap_or(f64::INFINITY)) / DEPTH_RANGE);
        let far = self.far.unwrap_or(self.distance.max(near) * DEPTH_RANGE);
        let projection = perspective(vertical_fov, aspect, near, far);
        let view_projection = projection * view;
        OrbitView { position, view, projection, view_projection, inverse_view_projection: view_projection.inverse() }
    }
}
