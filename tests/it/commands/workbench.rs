//! The three steps of docs/live-editing.md, done in a real window with no other program.

use serde_json::Value;

use super::process::{counter, expect, report};
use super::window::{Window, last_number};
use crate::inline::Project;

const SIZE: &str = "--size 1000x700";
/// The fill of a row in the list of passes, and a column that crosses those rows clear of their text.
const PASS: [u8; 3] = [0x2a, 0x2e, 0x37];
const PASS_COLUMN: u32 = 850;
const ADD_BUTTON: [u32; 2] = [805, 74];
/// In the panel of tables.
const ROW_LIST: [u32; 2] = [880, 74];

/// Each step waits until the window has drawn what came before, as a person would.
impl Window {
    fn keys(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
        self.settle();
    }

    fn write(&self, text: &str) {
        self.type_text(text);
        self.settle();
    }

    fn click(&self, point: [u32; 2]) {
        self.xdotool(&format!("mousemove {} {}", point[0], point[1]));
        self.settle();
        self.xdotool("click 1");
        self.settle();
    }

    fn edit_file(&self, name: &str) {
        self.keys("ctrl+p");
        self.write(name);
        self.keys("Return");
    }

    fn replace(&self, old: &str, new: &str) {
        self.keys("ctrl+f");
        self.write(old);
        self.keys("Escape");
        self.write(new);
    }

    fn save(&self) {
        self.press("ctrl+s", "wrote");
    }

    /// Drags one of the passes at the top of the list just below the next.
    fn move_pass_down(&self, index: usize) {
        self.xdotool("mousemove 500 690");
        self.settle();
        let rows = self.bands(PASS_COLUMN as usize, PASS, index + 2);
        self.drag([PASS_COLUMN, rows[index]], [PASS_COLUMN, rows[index + 1] + 6]);
    }

    /// Runs single ticks until the report of one is as `wanted`, which it is once the last edit has been taken up.
    #[track_caller]
    fn step_until(&self, wanted: impl Fn(&Value) -> bool) {
        let started = std::time::Instant::now();
        loop {
            self.keys("F10");
            let ticks = last_number(self.press("F8", "saved").split('-').nth(1).unwrap());
            let report = self.app.reports(|report| report["ticks"] == ticks);
            if wanted(&report) {
                return;
            }
            assert!(started.elapsed().as_secs() < 180, "still {report}");
        }
    }
}

fn alive(report: &Value) -> u64 {
    report["readback"]["census"]["alive"].as_u64().unwrap()
}

fn open_paused(project: &Project, arguments: &str) -> Window {
    let window = Window::open(project, &format!("run {arguments} {SIZE} --rate 1 --json"), "1");
    window.app.says("running on");
    window.press("space", "paused");
    window.settle();
    window
}

#[test]
fn passes_are_reordered_and_added_and_a_shader_is_edited() {
    let project = counter();
    expect(&project, "new life --from life", 0, "");
    let original = project.read("life/pipeline.ron");
    let window = open_paused(&project, "life --set size=32 --every 1");
    window.step_until(|report| alive(report) > 0);

    // The counter is zeroed after the count, and then before it again.
    window.keys("F3");
    window.move_pass_down(1);
    window.step_until(|report| alive(report) == 0);
    window.move_pass_down(1);
    window.step_until(|report| alive(report) > 0);
    assert_eq!(project.read("life/pipeline.ron"), original);
    window.press("ctrl+s", "nothing to save");

    // The new pass ends each tick with only a row of six cells alive, three apart.
    window.click(ADD_BUTTON);
    window.write("rain");
    window.keys("Return");
    window.replace("cells_at(p)", "u32(p.y == 9 && p.x % 3 == 0 && p.x < i32(params.drops) * 3)");
    window.edit_file("pipeline.ron");
    window.replace("uniforms: {", r#"uniforms: {"drops": U32(default: 6),"#);
    window.step_until(|report| alive(report) == 0 && report["settings"]["drops"] == 6);

    // Alone, those die. With births at one neighbour, each of them has eight.
    let rule = "fn is_born(neighbors: u32) -> bool {";
    window.edit_file("life.wgsl");
    window.replace(rule, &format!("{rule} if nieghbors == 1u {{ return true; }}"));
    window.keys("ctrl+Return");
    window.keys("ctrl+f");
    window.write("nieghbors");
    window.keys("Escape");
    window.write("neighbors");
    window.step_until(|report| alive(report) == 6 * 8);

    window.save();
    window.xdotool("key ctrl+q");
    window.app.wait().expect(0, "");
    assert_eq!(alive(&report(&project, "run life --headless --ticks 2 --set size=32")), 6 * 8);
    let added = |line: &&str| !original.contains(*line);
    assert_eq!(project.read("life/pipeline.ron").lines().filter(added).count(), 2, "only the uniform and the pass");
}

#[test]
fn a_material_is_defined_and_painted_with() {
    let project = counter();
    expect(&project, "new farm --from ant_farm", 0, "");
    let world = "--set world_size=64 --set seed_world=false --set tool=Ants --set ants_start_count=0";
    let window = open_paused(&project, &format!("farm {world} --record session.ron"));

    window.edit_file("materials/ant_farm/sherbet.ron");
    let row =
        r##"(name: "sherbet", behavior: Powder, density: 0.8, angle_of_repose: 55, color: "#ffd1f0", tags: [edible])"##;
    window.type_text(&format!("[{row}]"));
    // Text that was only half typed is no list, so the first reload has the whole row.
    window.app.says("reloaded");
    window.save();

    window.keys("ctrl+m");
    window.click(ROW_LIST);
    window.write("sherbet");
    window.keys("Return");
    window.drag([400, 350], [550, 350]);

    let live = window.app.interrupt().expect(0, "").json().pop().unwrap();
    assert!(live["settings"]["brush"] == "sherbet" && live["settings"]["tool"] == "Paint", "{live}");
    let after = report(&project, "run farm --headless --script session.ron");
    assert_eq!(after["hashes"], live["hashes"]);
    let ticks = live["ticks"].as_u64().unwrap() + 1;
    let later = report(&project, &format!("run farm --headless --script session.ron --ticks {ticks}"));
    assert!(later["readback"]["stats"]["food_left"].as_u64() > Some(100), "the stroke is edible: {later}");
}
