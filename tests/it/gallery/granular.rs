use passgraph::{Gpu, Loader, Pipeline, Simulation};

use super::{SEED, assert_close};
use crate::support::{gpu, software_gpus};

type Vector = [f32; 3];

const STIFFNESS: f32 = 1000.0;
const STILL: Vector = [0.0; 3];

struct Grain {
    position: Vector,
    velocity: Vector,
    spin: Vector,
    contacts: u32,
}

fn soft_grains() -> Loader {
    Pipeline::file("pipelines/granular.ron").set("stiffness", f64::from(STIFFNESS))
}

fn weightless() -> Loader {
    soft_grains().set("gravity", STILL)
}

/// Starts from these positions and velocities.
fn place(gpu: &Gpu, loader: Loader, grains: &[[Vector; 2]]) -> Simulation {
    let mut sim = Simulation::new(gpu, loader.set("population", grains.len() as u32).load().unwrap(), SEED).unwrap();
    let positions: Vec<_> = grains.iter().map(|&[[x, y, z], _]| [x, y, z, 0.0]).collect();
    let motions: Vec<_> = grains.iter().map(|&[_, [x, y, z]]| [x, y, z, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
    sim.write("position", &positions).unwrap();
    sim.write("grains", &motions).unwrap();
    sim
}

fn read_grains(sim: &mut Simulation) -> Vec<Grain> {
    let positions = sim.read::<[f32; 4]>("position").unwrap();
    let motions = sim.read::<[f32; 8]>("grains").unwrap();
    let grain = |([x, y, z, _], motion): ([f32; 4], [f32; 8])| Grain {
        position: [x, y, z],
        velocity: [motion[0], motion[1], motion[2]],
        contacts: motion[3].to_bits(),
        spin: [motion[4], motion[5], motion[6]],
    };
    positions.into_iter().zip(motions).map(grain).collect()
}

fn length([x, y, z]: Vector) -> f32 {
    x.hypot(y).hypot(z)
}

#[test]
fn contacts_and_their_forces_are_those_of_a_search_of_all_pairs() {
    let mut random = fastrand::Rng::with_seed(1);
    let crowd: Vec<_> = (0..400).map(|_| [STILL.map(|_| 1.0 + 7.0 * random.f32()), STILL]).collect();
    for gpu in software_gpus() {
        let mut sim = place(gpu, weightless().set("steps", 1).debug(true), &crowd);
        let time_step = sim.value("time_step").unwrap() as f32;
        sim.step(1).unwrap();
        let mut total = 0;
        for (index, grain) in read_grains(&mut sim).into_iter().enumerate() {
            let mut contacts = 0;
            let mut force = STILL;
            for (other_index, [other, _]) in crowd.iter().enumerate() {
                let offset = [0, 1, 2].map(|axis| other[axis] - crowd[index][0][axis]);
                let distance = length(offset);
                if other_index != index && distance < 1.0 {
                    contacts += 1;
                    force = [0, 1, 2].map(|axis| force[axis] - STIFFNESS * (1.0 - distance) * offset[axis] / distance);
                }
            }
            assert_eq!(grain.contacts, contacts, "grain {index}");
            for (velocity, force) in grain.velocity.into_iter().zip(force) {
                assert_close("a grain's velocity", velocity, time_step * force, 1e-4);
            }
            total += contacts;
        }
        assert!(total > 1000);
        assert_close("the mean number of contacts", sim.value("contacts").unwrap(), f64::from(total) / 400.0, 1e-5);
    }
}

/// A spring and a dashpot give back exp(-πζ / sqrt(1 - ζ²)) of the speed, and the pipeline solves that for ζ.
#[test]
fn a_bounce_has_the_analytic_restitution() {
    let pair = [[[5.0, 5.0, 5.0], [0.6, 0.0, 0.8]], [[5.606, 5.0, 5.808], STILL]];
    let at_floor = [[9.0, 0.51, 9.0], [0.0, -1.0, 0.0]];
    let at_far_wall = [[23.49, 9.0, 9.0], [1.0, 0.0, 0.0]];
    for restitution in [0.3, 0.9] {
        let loader = weightless().set("restitution", restitution).set("contact_steps", 200).set("steps", 100);
        let mut sim = place(gpu(), loader, &[pair[0], pair[1], at_floor, at_far_wall]);
        sim.step(4).unwrap();
        let grains = read_grains(&mut sim);
        let [behind, ahead] = [0, 1].map(|index| length(grains[index].velocity));
        assert_close("the pair's momentum", ahead + behind, 1.0, 1e-4);
        assert_close("the pair's restitution", ahead - behind, restitution, 0.005);
        assert_close("the floor's restitution", grains[2].velocity[1], restitution, 0.005);
        assert_close("a wall's restitution", -grains[3].velocity[0], restitution, 0.005);
    }
}

#[test]
fn a_sliding_sphere_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let mut sim = place(gpu(), soft_grains(), &[[[5.0, 0.5 - 1.0 / STIFFNESS, 5.0], [1.0, 0.0, 0.0]]]);
    sim.step(20).unwrap();
    let grain = read_grains(&mut sim).remove(0);
    assert_close("its speed", grain.velocity[0], 5.0 / 7.0, 1e-3);
    assert_close("the speed of its rim", -0.5 * grain.spin[2], 5.0 / 7.0, 1e-3);
}

#[test]
fn a_glancing_blow_spins_both_grains_and_keeps_the_angular_momentum() {
    let mut sim = place(gpu(), weightless(), &[[[5.0, 5.0, 5.0], [0.25, 0.0, 0.0]], [[5.81, 5.6, 5.0], STILL]]);
    sim.step(4).unwrap();
    let mut angular_momentum = 0.0;
    for Grain { position: [x, y, _], velocity: [u, v, _], spin, contacts } in read_grains(&mut sim) {
        assert!(spin[2].abs() > 0.05 && contacts == 0, "the spin is {spin:?}, with {contacts} contacts");
        // About a point on the first grain's path, so that it starts as zero. A grain's moment of inertia is 0.1.
        angular_momentum += (x - 5.0) * v - (y - 5.0) * u + 0.1 * spin[2];
    }
    assert_close("the angular momentum", angular_momentum, 0.0, 2e-4);
}

/// With no friction, the walls carry none of it.
#[test]
fn a_settled_pile_rests_its_weight_on_the_floor() {
    let loader = soft_grains().set("population", 16).set("side", 2.6).set("friction", 0).set("restitution", 0.1);
    let mut sim = Simulation::new(gpu(), loader.set("gravity", [0.0f32, -4.0, 0.0]).load().unwrap(), SEED).unwrap();
    sim.step(150).unwrap();
    let grains = read_grains(&mut sim);
    assert_close("the load on the floor", sim.value("floor_load").unwrap(), 4.0 * 16.0, 0.01 * 4.0 * 16.0);
    assert!(grains.iter().filter(|grain| grain.position[1] > 1.0).count() >= 8, "the grains are not piled up");
    for Grain { position: [x, _, z], .. } in grains {
        assert!((0.45..2.15).contains(&x) && (0.45..2.15).contains(&z), "a grain is in a wall, at {x}, {z}");
    }
}
