use super::{LEFT, RIGHT, assert_close, cells, drag, start, wrapped};

// Not a multiple of the workgroup's size.
const SIZE: i32 = 45;
const GRID: [i32; 2] = [SIZE, SIZE];

fn next_generation(world: &[u32]) -> Vec<u32> {
    let rule = |(x, y)| {
        let block: u32 = cells([3, 3]).map(|(dx, dy)| world[wrapped(x + dx - 1, y + dy - 1, GRID)]).sum();
        u32::from(block == 3 || (block == 4 && world[wrapped(x, y, GRID)] == 1))
    };
    cells(GRID).map(rule).collect()
}

#[test]
fn matches_a_cpu_model() {
    let mut sim = start("life", &[("size", SIZE.into()), ("density", 0.4)]);
    let mut world = sim.read::<u32>("cells").unwrap();
    assert_close("the density", f64::from(world.iter().sum::<u32>()) / f64::from(SIZE * SIZE), 0.4, 0.04);
    for generation in 1..=40 {
        sim.step(1).unwrap();
        world = next_generation(&world);
        assert_eq!(sim.read::<u32>("cells").unwrap(), world, "generation {generation}");
        assert_eq!(sim.value("census.alive").unwrap(), f64::from(world.iter().sum::<u32>()));
    }
}

#[test]
fn the_pointer_draws_and_erases_a_line() {
    let mut sim = start("life", &[("size", SIZE.into()), ("density", 0.0)]);
    drag(&mut sim, [10.5, 20.5], [30.5, 20.5], LEFT);
    let line: Vec<u32> = cells(GRID).map(|(x, y)| u32::from((9..=31).contains(&x) && (19..=21).contains(&y))).collect();
    assert_eq!(sim.read::<u32>("cells").unwrap(), line);
    drag(&mut sim, [10.5, 20.5], [30.5, 20.5], RIGHT);
    assert!(!sim.read::<u32>("cells").unwrap().contains(&1));
}
