//! Resolves `ui.orbit`.

use super::expr::Purpose;
use super::resolver::Resolver;
use super::scope::MAIN;
use crate::model::{Formula, OrbitCamera, Var};
use crate::syntax::expr::Term;
use crate::syntax::orbit::{CameraPlace, OrbitDecl};
use crate::syntax::pipeline::Stage;

/// A pipeline that follows the camera and does not declare it gets the usual one. `given` is from the command line.
pub fn resolve(resolver: &mut Resolver, decl: Option<&OrbitDecl>, given: CameraPlace) -> Option<OrbitCamera> {
    if decl.is_none() && !resolver.usage.follows_orbit() {
        let draws = !resolver.model.stage(Stage::Frame).is_empty();
        if draws && !given.is_empty() && resolver.problems.errors() == 0 {
            resolver.problems.error(None, "cannot place the camera: nothing in the pipeline follows an orbit camera");
        }
        return None;
    }
    let usual = OrbitDecl::default();
    let decl = decl.unwrap_or(&usual);
    let mut target = None;
    if let Some(terms) = &decl.target {
        let [x, y, z] = &terms.value[..] else {
            return resolver.problems.error(terms.span, "expected `(x, y, z)`").none();
        };
        target = Some([setting(resolver, x)?, setting(resolver, y)?, setting(resolver, z)?]);
    }
    let [yaw, pitch, distance, fov, near, far] =
        [&decl.yaw, &decl.pitch, &decl.distance, &decl.fov, &decl.near, &decl.far]
            .map(|term| term.as_ref().and_then(|term| setting(resolver, term)));
    let camera = OrbitCamera { target, yaw, pitch, distance, fov, near, far, up: decl.up, given };
    if resolver.problems.errors() == 0 {
        camera.check(&resolver.model.env, resolver.problems)?;
    }
    Some(camera)
}

fn setting(resolver: &mut Resolver, term: &Term) -> Option<Formula> {
    let formula = resolver.formula(term, Purpose::Pass(Stage::Frame).at_top(MAIN))?;
    if formula.expr.any_var(|var| matches!(var, Var::Builtin(builtin, _) if builtin.follows_orbit())) {
        return resolver.problems.error(term.span, "the orbit camera cannot depend on itself").none();
    }
    Some(formula)
}
