//! Changing a pipeline's files from the workbench.

use egui::{Key, Modifiers, vec2};

use super::harness::{KINDS, PIPELINE, SHADER, SIZE, Workbench};

/// Opens a file in the editor, and selects the first place that has `text`.
fn select(bench: &mut Workbench, file: &str, text: &str) {
    bench.command(Key::P);
    bench.type_text(file);
    bench.key(Key::Enter);
    bench.command(Key::F);
    bench.type_text(text);
    bench.key(Key::Escape);
}

#[test]
fn typed_text_runs_unsaved_and_can_be_undone_and_saved() {
    let mut bench = Workbench::new(SIZE);
    select(&mut bench, "sand", "+= 1u");
    bench.type_text("+= 5u");
    bench.wait_for("reloaded");
    bench.key(Key::F10);
    bench.wait_for("and 5 ticks");
    assert!(bench.on_disk("sand.wgsl") == SHADER && bench.interface.title().starts_with('*'));

    bench.command(Key::Z);
    assert_eq!(bench.text_of("sand.wgsl"), SHADER);
    bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    bench.command(Key::S);
    assert_eq!(bench.on_disk("sand.wgsl"), SHADER.replace("+= 1u", "+= 5u"));
}

#[test]
fn a_click_on_an_error_opens_its_place_and_completion_mends_it() {
    let mut bench = Workbench::new(SIZE);
    select(&mut bench, "sand", "totals.x += 1u");
    bench.type_text("tota.x += 1u");
    bench.command(Key::Enter);
    bench.command(Key::P);
    bench.type_text("p.ron");
    bench.key(Key::Enter);
    bench.command(Key::E);

    bench.click("error");
    for _ in 0.."tota".len() {
        bench.key(Key::ArrowRight);
    }
    bench.type_text("l");
    bench.wait_for("Tab takes it");
    bench.key(Key::Tab);
    assert_eq!(bench.text_of("sand.wgsl"), SHADER);
    bench.wait_for("reloaded");
    assert!(bench.status.lock().problem.is_none());
}

#[test]
fn replacing_all_and_new_lines_keep_the_layout() {
    let mut bench = Workbench::new(SIZE);
    select(&mut bench, "p.ron", "tick: [");
    bench.key(Key::End);
    bench.key(Key::Enter);
    bench.type_text("// New.");
    bench.command(Key::F);
    bench.type_text("threads: 1");
    bench.click("Replace with");
    bench.type_text("workgroups: 1");
    bench.click("All");
    let expected = PIPELINE.replace("tick: [", "tick: [\n        // New.").replace("threads: 1", "workgroups: 1");
    assert_eq!(bench.text_of("p.ron"), expected);
}

#[test]
fn a_file_that_is_changed_outside_too_raises_a_question() {
    let mut bench = Workbench::new(SIZE);
    select(&mut bench, "p.ron", "Sandbox");
    bench.type_text("Mine");
    std::fs::write(bench.path("p.ron"), PIPELINE.replace("Sandbox", "Theirs")).unwrap();
    bench.click("Take theirs");
    assert_eq!(bench.on_disk("p.ron.mine"), PIPELINE.replace("Sandbox", "Mine"));
    assert_eq!(bench.text_of("p.ron"), PIPELINE.replace("Sandbox", "Theirs"));
}

#[test]
fn passes_are_dragged_added_removed_and_opened() {
    let mut bench = Workbench::new(SIZE);
    let names = |bench: &Workbench| {
        bench.run().pipeline.model().passes.iter().map(|pass| pass.name.clone()).collect::<Vec<_>>()
    };
    bench.key(Key::F3);
    let from = bench.find("first").center();
    let to = bench.find("second").center() + vec2(0.0, 6.0);
    bench.drag(from, to);
    let first = "        // Counts the ticks.\n        Compute(name: \"first\", threads: 1),\n";
    let second = "        Compute(name: \"second\", threads: 1),\n";
    assert_eq!(bench.text_of("p.ron"), PIPELINE.replace(&format!("{first}{second}"), &format!("{second}{first}")));
    assert_eq!(names(&bench)[..2], ["second", "first"]);
    bench.command(Key::Z);
    assert_eq!(bench.text_of("p.ron"), PIPELINE);
    bench.click("Redo edit");
    assert_eq!(names(&bench)[..2], ["second", "first"]);
    bench.click("Undo edit");
    assert_eq!(bench.text_of("p.ron"), PIPELINE);

    bench.click("Add…");
    bench.click("Render: draw over the screen");
    bench.type_text("shade");
    bench.key(Key::Enter);
    bench.wait_for("@fragment");
    assert_eq!(names(&bench).last().unwrap(), "shade");

    bench.key(Key::F3);
    bench.click("×");
    assert_eq!(names(&bench).last().unwrap(), "look");
    bench.click("second");
    bench.type_text("/* here */");
    assert!(bench.text_of("p.ron").contains("/* here */Compute(name: \"second\""));
}

#[test]
fn a_row_is_copied_tuned_given_a_rule_and_painted_with() {
    let mut bench = Workbench::new(SIZE);
    bench.command(Key::M);
    bench.click("a new name");
    bench.type_text("gravel");
    bench.key(Key::Enter);
    assert_eq!(bench.value("brush"), "gravel".into());
    let slider = bench.find("weight").left_center() + vec2(140.0, 0.0);
    bench.drag(slider, slider + vec2(150.0, 0.0));
    bench.click("Add a rule");
    let copy = r##"    (name: "gravel", color: "#ec8", weight: 10, rules: [(with: "gravel")]),"##;
    assert_eq!(bench.text_of("kinds.ron"), KINDS.replace("\n]", &format!("\n{copy}\n]")));

    bench.command(Key::M);
    bench.drag(bench.cell(8, 8), bench.cell(10, 8));
    bench.wait_for("Painted 3, weighing 30");
    assert_eq!(bench.on_disk("kinds.ron"), KINDS);
}

#[test]
fn a_rule_that_is_added_comes_into_view() {
    let mut bench = Workbench::new(SIZE);
    bench.command(Key::M);
    for count in 1..=12 {
        bench.click("Add a rule");
        assert_eq!(bench.text_of("kinds.ron").matches("with:").count(), count);
        assert!(bench.find("Add a rule").bottom() < SIZE[1], "with {count} rules");
    }
}

#[test]
fn leaving_asks_about_edits_and_a_builtin_goes_on_in_its_copy() {
    let mut bench = Workbench::new(SIZE);
    select(&mut bench, "p.ron", "Sandbox");
    bench.type_text("Edited");
    bench.interface.ask_to_close();
    bench.click("Cancel");
    assert!(!bench.interface.is_closed());

    bench.command(Key::O);
    bench.click("life");
    bench.click("Save (Enter)");
    assert!(bench.on_disk("p.ron").contains("Edited") && bench.interface.title() == "Life - passgraph");
    bench.key(Key::F10);
    select(&mut bench, "life.ron", "\"Life\"");
    bench.type_text("\"My life\"");
    let ticks = bench.run().ticks;
    bench.command(Key::S);
    bench.command(Key::A);
    bench.type_text(bench.path("copy").to_str().unwrap());
    bench.key(Key::Enter);
    assert_eq!(bench.interface.title(), "My life - passgraph");
    assert!(ticks > 0 && bench.run().ticks == ticks && bench.on_disk("copy/pipeline.ron").contains("My life"));

    bench.command(Key::O);
    let recent = std::path::Path::new(bench.path("").file_name().unwrap()).join("p.ron");
    bench.click(recent.to_str().unwrap());
    assert_eq!(bench.interface.title(), "Edited - passgraph");
    bench.interface.ask_to_close();
    assert!(bench.interface.is_closed());
}

#[test]
fn nothing_is_cut_off_in_a_window_640_wide() {
    let mut bench = Workbench::new([640.0, 480.0]);
    assert!(!bench.overlaps("tick 0", "Panels"));
    assert_eq!(bench.clipped_texts(), [""; 0]);
    let plain = [Key::F3, Key::F4, Key::F6, Key::F1].map(|key| (Modifiers::NONE, key));
    for (modifiers, key) in [Key::M, Key::E, Key::F].map(|key| (Modifiers::COMMAND, key)).into_iter().chain(plain) {
        bench.press(modifiers, key);
        assert_eq!(bench.clipped_texts(), [""; 0], "after {key:?}");
    }
    bench.command(Key::O);
    assert_eq!(bench.clipped_texts(), [""; 0]);
}
