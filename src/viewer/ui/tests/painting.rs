//! The brush's tools, the palette, and undoing.

use egui::TouchPhase::{Cancel, End, Move, Start};
use egui::{Key, Modifiers};

use super::harness::{SIZE, Workbench};
use crate::Pipeline;

/// The sandbox's cells, with a letter for each kind.
fn picture(bench: &mut Workbench) -> Vec<String> {
    let cells = bench.read("cells");
    cells.chunks(16).map(|row| row.iter().map(|&cell| char::from(b".sw"[cell as usize])).collect()).collect()
}

fn count(bench: &mut Workbench, kind: u32) -> usize {
    bench.read("cells").iter().filter(|&&cell| cell == kind).count()
}

#[test]
fn lines_and_boxes_are_painted_and_a_region_is_filled_with_what_was_picked() {
    let mut bench = Workbench::new(SIZE);
    bench.click("water");
    bench.click("Box");
    bench.key(Key::CloseBracket);
    bench.drag(bench.cell(12, 3), bench.cell(9, 1));
    assert_eq!(bench.value("radius"), 1.into(), "a box puts the radius back");
    bench.key(Key::OpenBracket);
    bench.click("sand");
    bench.command(Key::Num2);
    bench.drag(bench.cell(0, 4), bench.cell(4, 0));

    bench.click("Fill");
    bench.click("Pick");
    bench.drag(bench.cell(10, 2), bench.cell(10, 2));
    assert_eq!(bench.value("brush"), "water".into());
    bench.drag(bench.cell(1, 1), bench.cell(1, 1));
    let expected = [
        "wwwws...........",
        "wwws.....wwww...",
        "wws......wwww...",
        "ws.......wwww...",
        "s...............",
        "................",
    ];
    assert_eq!(picture(&mut bench)[..6], expected);
    assert_eq!(count(&mut bench, 2), 22);
    assert_eq!(bench.replay("cells"), bench.read("cells"));
}

#[test]
fn strokes_are_undone_and_redone_across_a_reset_and_the_recording_follows() {
    let mut bench = Workbench::new(SIZE);
    bench.drag(bench.cell(1, 1), bench.cell(3, 1));
    bench.key(Key::F10);
    bench.drag(bench.cell(1, 5), bench.cell(4, 5));
    bench.click("water");
    bench.command(Key::Z);
    assert_eq!(count(&mut bench, 1), 3);
    assert_eq!(bench.value("brush"), "water".into(), "undoing a stroke leaves the controls alone");
    bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(count(&mut bench, 1), 7);

    bench.key(Key::F5);
    assert_eq!([count(&mut bench, 1), bench.run().ticks as usize], [0, 0]);
    bench.command(Key::Z);
    assert_eq!([count(&mut bench, 1), bench.run().ticks as usize], [7, 1]);
    assert!(bench.status.lock().marks.contains(&0), "it can still be rewound");
    bench.click("Undo");
    bench.drag(bench.cell(9, 9), bench.cell(9, 10));
    assert_eq!([count(&mut bench, 1), count(&mut bench, 2)], [3, 2]);
    assert_eq!(bench.replay("cells"), bench.read("cells"));
    bench.command(Key::Y);
    bench.wait_for("there is nothing to redo");
}

#[test]
fn a_control_that_starts_the_run_again_is_marked_and_can_be_undone() {
    let mut bench = Workbench::new(SIZE);
    bench.drag(bench.cell(1, 1), bench.cell(3, 1));
    let number = bench.find("↺ start").left_center() + egui::vec2(125.0, 0.0);
    bench.drag(number, number + egui::vec2(60.0, 0.0));
    assert!(count(&mut bench, 1) == 0 && bench.value("start") != 0.into());
    bench.command(Key::Z);
    assert!(count(&mut bench, 1) == 3 && bench.value("start") == 0.into());
}

#[test]
fn picking_a_row_picks_the_paint_tool_even_if_it_is_the_same_row() {
    let mut bench = Workbench::new(SIZE);
    bench.click("Idle");
    assert_eq!(bench.value("tool"), "Idle".into());
    bench.click("sand");
    assert_eq!(bench.value("tool"), "Paint".into());
}

#[test]
fn a_palette_of_256_rows_is_searched_and_leaves_room_for_the_other_controls() {
    let mut rows = String::from(r#"[(name: "air"), (name: "sand"),"#);
    for number in 2..256 {
        let group = number / 20;
        rows += &format!(r#"(name: "kind {number}", group: "Group {group}", doc: "It weighs {number} grams"),"#);
    }
    let mut bench = Workbench::with_files(SIZE, &[("kinds.ron", &(rows + "]"))]);
    assert!(bench.find("radius").bottom() < SIZE[1] && !bench.shows("kind 255"));
    bench.click("Search 256 kinds");
    bench.type_text("255 GRAMS");
    assert!(bench.shows("Group 12") && bench.shows("kind 255") && !bench.shows("kind 254"));
    bench.key(Key::Enter);
    assert_eq!(bench.value("brush"), "kind 255".into());
    bench.wait_for("It weighs 255 grams");
}

#[test]
fn the_built_in_simulations_offer_boxes_fill_and_the_eyedropper() {
    let square = Pipeline::builtin("ant_farm").set("world_size", 64).set("seed_world", false);
    let hexagonal = Pipeline::builtin("hex_physics").set("world_size", 64).set("fill", 0);
    for loader in [square, hexagonal] {
        let mut bench = Workbench::of(loader);
        let inside = bench.in_picture(0.58, 0.58);
        let middle = bench.in_picture(0.5, 0.5);
        let choose = |bench: &mut Workbench, row: &str| bench.interface.state.set_uniform("brush", row.into());

        choose(&mut bench, "wood");
        bench.command(Key::Num3);
        bench.drag(bench.in_picture(0.35, 0.35), bench.in_picture(0.65, 0.65));
        choose(&mut bench, "water");
        bench.command(Key::Num5);
        bench.drag(inside, inside);
        assert_eq!(bench.value("brush"), "wood".into());

        choose(&mut bench, "water");
        bench.command(Key::Num4);
        bench.drag(middle, middle);
        choose(&mut bench, "wood");
        bench.command(Key::Num5);
        bench.drag(inside, inside);
        assert_eq!(bench.value("brush"), "water".into());
    }
}

#[test]
fn each_touch_is_a_stroke_of_its_own() {
    let mut bench = Workbench::new(SIZE);
    for x in [2, 9] {
        bench.touch(0, Start, bench.cell(x, 1));
        bench.touch(0, End, bench.cell(x, 1));
    }
    bench.touch(0, Start, bench.cell(4, 2));
    bench.touch(0, Move, bench.cell(7, 2));
    bench.touch(0, Cancel, bench.cell(7, 2));
    bench.hover(bench.cell(12, 2));
    bench.touch(0, Start, bench.cell(1, 3));
    bench.settle();
    assert_eq!(picture(&mut bench)[1..4], ["..s......s......", "....ssss........", ".s.............."]);
    assert_eq!(count(&mut bench, 1), 7);
    assert_eq!(bench.replay("cells"), bench.read("cells"));
}

#[test]
fn two_fingers_move_the_camera_and_paint_nothing() {
    let mut bench = Workbench::new(SIZE);
    let before = bench.interface.state.view.camera;
    bench.touch(0, Start, bench.cell(6, 8));
    bench.touch(1, Start, bench.cell(9, 8));
    bench.touch(0, Move, bench.cell(4, 8));
    bench.touch(1, Move, bench.cell(12, 8));
    bench.touch(1, End, bench.cell(12, 8));
    bench.touch(0, Move, bench.cell(2, 8));
    bench.touch(0, End, bench.cell(2, 8));
    bench.settle();
    assert_ne!(bench.interface.state.view.camera, before);
    assert_eq!(count(&mut bench, 1), 0);
}
