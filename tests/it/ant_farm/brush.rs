//! Painting, and waking ants.

use super::farm::{Farm, shipped};
use super::state::*;

const LEFT: u32 = 1;
const RIGHT: u32 = 2;

fn stroke(farm: &mut Farm, points: &[[f32; 2]], buttons: u32) {
    for &point in points {
        farm.sim.pointer(point, buttons).unwrap();
    }
    farm.sim.pointer(*points.last().unwrap(), 0).unwrap();
}

#[test]
fn a_fast_stroke_has_no_gaps_and_needs_no_tick() {
    let mut farm = Farm::empty(shipped(65).set("brush", "rock").set("brush_radius", 0), 1);
    for (start, end) in [([-500.0, 10.5], [900.0, 50.5]), ([0.5, 0.5], [64.5, 64.5]), ([0.5, 60.5], [64.5, 7.5])] {
        farm.lay_out(&farm.blank(), &[]);
        stroke(&mut farm, &[start, end], LEFT);
        let cells = farm.cells();
        assert!((65..=130).contains(&cells.count(ROCK)), "a thin line, and only from where the button went down");
        assert_eq!(cells.steps_from(&[(32, 0)]).get((32, 64)), Some(None), "it cuts the world in two");
    }
}

#[test]
fn painting_and_erasing_are_booked() {
    let mut farm = Farm::new(shipped(64).set("brush", "food"), 1);
    let food = farm.stat("food_total");
    let powder = farm.stat("powder_total");
    stroke(&mut farm, &[[5.0, 50.0], [25.0, 50.0]], LEFT);
    let painted = farm.run(5).stat("food_total");
    assert!(painted > food + 200.0 && farm.stat("powder_total") < powder - 100.0);
    stroke(&mut farm, &[[5.0, 50.0], [25.0, 50.0]], RIGHT);
    assert!(farm.run(5).stat("food_total") < painted - 200.0);
    assert_eq!(farm.stat("food_total"), f64::from(farm.amounts()[FOOD as usize]));
}

#[test]
fn the_ant_brush_wakes_ants_where_it_points_and_never_beyond_the_budget() {
    let mut farm = Farm::empty(shipped(64).set("view", "Top").set("ant_budget", 100), 1);
    farm.sim.key("A", true).unwrap();
    stroke(&mut farm, &[[20.0, 40.0]; 8], LEFT);
    let woken = farm.ants();
    assert!((4..40).contains(&woken.len()) && woken.iter().all(|ant| distance(ant.place, (20, 40)) < 6.5));
    assert_eq!(farm.run(20).ants().len(), woken.len(), "none wake once the button is up");

    farm.sim.pointer([20.0, 40.0], LEFT).unwrap();
    assert!((woken.len() + 8..90).contains(&farm.run(10).ants().len()), "holding still wakes a few each tick");
    farm.run(200);
    assert_eq!((farm.ants().len(), farm.stat("active_ants"), farm.stat("budget")), (100, 100.0, 100.0));
    assert_eq!(farm.cells().count(AIR), 64 * 64);
}

#[test]
fn the_eraser_takes_the_ants_under_its_stroke_and_books_their_cargo() {
    let mut farm = Farm::empty(shipped(64).set("view", "Top").set("brush_radius", 3), 1);
    let ants = [(12, 20), (30, 20), (30, 40)].map(|place| Ant::forager(place).carrying(FOOD));
    farm.lay_out(&farm.blank(), &ants);
    assert_eq!(farm.run(1).stat("food_booked"), 3.0);
    stroke(&mut farm, &[[10.0, 20.0], [50.0, 20.0]], RIGHT);
    assert!(matches!(farm.ants()[..], [ant] if distance(ant.place, (30, 40)) < 2.0));
    assert_eq!(farm.run(5).stat("food_booked"), 1.0);
    assert_eq!(farm.stat("active_ants"), 1.0);
}

#[test]
fn the_overlay_knows_the_cell_under_the_pointer() {
    let mut farm = Farm::empty(shipped(32), 1);
    farm.lay_out(farm.blank().set((7, 9), HOME), &[]);
    farm.sim.pointer([7.9, 9.1], 0).unwrap();
    farm.sim.screenshot([32, 32]).unwrap();
    assert_eq!(farm.sim.read::<u32>("cursor").unwrap()[..3], [7, 9, HOME]);
}
