use passgraph::Simulation;

use super::{assert_close, cells, start};

const SIDE: i32 = 9;
const SPACING: f64 = 0.2;
const GRAVITY: f64 = 9.8;
const RAIL: [f64; 3] = [0.0, 0.9, -0.4];
const BALL: [f64; 3] = [0.3, 0.0, -0.05];
/// The ball's radius and the cloth's thickness.
const BALL_REACH: f64 = 0.415;

/// A coarse cloth with no pleats, pinned all along one edge.
fn flat_cloth(settings: &[(&str, f64)]) -> Simulation {
    let flat = [("side", f64::from(SIDE)), ("pin_gap", 1.0), ("gather", 0.0)];
    start("cloth", &[&flat[..], settings].concat())
}

fn read_positions(sim: &mut Simulation) -> Vec<[f64; 3]> {
    let knots = sim.read::<[f32; 8]>("knots").unwrap();
    knots.into_iter().map(|[x, y, z, ..]| [x, y, z].map(f64::from)).collect()
}

/// With no diagonal springs each column is a chain, whose springs bear the weight of the knots below them.
#[test]
fn a_hanging_cloth_stretches_by_hookes_law() {
    for stiffness in [100.0, 400.0] {
        let mut sim = flat_cloth(&[
            ("stiffness", stiffness),
            ("shear", 0.0),
            ("wind", 0.0),
            ("ball_radius", 0.0),
            ("damping", 3.0),
        ]);
        sim.step(400).unwrap();
        let stretch_for_each_knot = GRAVITY * SPACING * SPACING / stiffness;
        for ((column, row), [x, y, z]) in cells([SIDE, SIDE]).zip(read_positions(&mut sim)) {
            let knots_borne: i32 = (1..=row).map(|spring| SIDE - spring).sum();
            let length = SPACING * f64::from(row) + stretch_for_each_knot * f64::from(knots_borne);
            assert_close("the drop below the rail", RAIL[1] - y, length, 5e-5);
            assert_close("the place along the rail", x - RAIL[0], SPACING * f64::from(column - SIDE / 2), 5e-5);
            assert_close("the swing", z, RAIL[2], 5e-5);
        }
    }
}

#[test]
fn it_rests_on_the_ball_and_no_knot_is_inside() {
    let mut sim = start("cloth", &[("side", 21.0), ("pin_gap", 5.0), ("wind", 0.0)]);
    sim.step(60).unwrap();
    let mut touching = 0;
    for [x, y, z] in read_positions(&mut sim) {
        let gap = (x - BALL[0]).hypot(y - BALL[1]).hypot(z - BALL[2]) - BALL_REACH;
        assert!(gap > -1e-5, "a knot is {gap} from the ball");
        touching += u32::from(gap < 1e-3);
    }
    assert!(touching >= 20, "only {touching} knots touch the ball");
}

#[test]
fn each_triangle_is_half_a_square_and_all_face_the_same_way() {
    let mut sim = flat_cloth(&[]);
    let positions = read_positions(&mut sim);
    let triangles = sim.read::<[u32; 3]>("triangles").unwrap();
    assert_eq!(triangles.len(), 2 * cells([SIDE - 1, SIDE - 1]).count());
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        let area = ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2.0;
        assert_close("the area seen from above", area, SPACING * SPACING / 2.0, 1e-6);
    }
}
