//! `docs/limits.md` gives the numbers of `src/limits.rs`, and each of its lines has a test.

use std::path::Path;

use super::stated;

/// A line of the page's table.
struct Line {
    /// How its first cell starts.
    what: &'static str,
    /// The constants that its second cell gives, by name, as the page writes them.
    constants: Vec<(&'static str, String)>,
    /// The test that passes the limit.
    test: &'static str,
}

fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

fn bytes(value: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    let (shift, unit) = units.into_iter().find(|(shift, _)| value.is_multiple_of(1 << shift)).unwrap();
    format!("{} {unit}", value >> shift)
}

macro_rules! limit {
    ($what:literal, $test:literal $(, $style:ident($constant:ident))*) => {
        Line { what: $what, test: $test, constants: vec![$((stringify!($constant), $style(stated::$constant as u64))),*] }
    };
}

#[rustfmt::skip]
fn lines() -> Vec<Line> {
    vec![
        limit!("A RON or WGSL file", "file_size", bytes(TEXT_BYTES)),
        limit!("A script", "script_size", bytes(SCRIPT_BYTES)),
        limit!("A picture or `.npy` file", "data_file_size", bytes(DATA_BYTES)),
        limit!("Pixels in a picture", "a_picture_that_claims_to_be_huge_is_refused", count(PICTURE_PIXELS)),
        limit!("A mesh", "a_mesh_beyond_the_limits_is_refused_before_it_is_read", count(MESH_ELEMENTS), count(MESH_PARTS)),
        limit!("Matrices in one product", "each_mismatch_is_found_with_no_gpu", count(MATRIX_FACTORS)),
        limit!("A resource that starts from a file", "a_huge_resource_with_a_small_file_is_refused", bytes(START_BYTES)),
        limit!("A `.npy` header", "an_array_header_that_is_too_wide_or_deep_is_refused"),
        limit!("The JSON in a snapshot", "a_snapshot_that_inflates_beyond_memory_is_refused", bytes(SNAPSHOT_INDEX_BYTES), count(SNAPSHOT_INDEX_VALUES)),
        limit!("Depth of imports", "depth_of_imports_and_includes", count(DEPTH)),
        limit!("Depth of loops", "depth_of_loops", count(LOOP_DEPTH)),
        limit!("Depth of brackets in RON", "depth_of_brackets", count(BRACKET_DEPTH)),
        limit!("Passes, with", "passes", count(PASSES)),
        limit!("Loops, with", "loops", count(LOOPS)),
        limit!("Includes, with", "includes", count(INCLUDES)),
        limit!("RON, written out", "expanded_text", bytes(EXPANDED_BYTES)),
        limit!("A loop's `max`", "rounds", count(ROUNDS)),
        limit!("Dispatches and rounds", "work_in_a_stage", count(WORK_PER_STAGE)),
        limit!("Uniform values", "a_stage_with_too_many_bytes_of_uniforms_is_refused", bytes(VALUE_BYTES)),
        limit!("Passes and loops that one run", "steps_in_a_stage", count(STEPS_PER_STAGE)),
        limit!("Resources that one `while` loop swaps", "swaps_in_a_loop", count(SWAPS_PER_LOOP)),
        limit!("Terms in an expression", "terms", count(EXPRESSION_TOKENS), count(COMPUTED_TERMS)),
        limit!("Operators in one WGSL expression", "operators_in_wgsl", count(SHADER_OPERATORS)),
        limit!("`else if` in a row", "chains_of_else_if_have_a_limit", count(SHADER_ELSE_IFS)),
        // These two are naga's own.
        limit!("Depth of blocks in WGSL", "nesting_has_limits"),
        limit!("Words and signs in a WGSL function", "a_function_has_a_limit", count(SHADER_TOKENS)),
        limit!("A shader's declarations", "chains_of_declarations_have_limits", count(SHADER_DECLARATIONS)),
        limit!("Depth of calls", "calls_have_limits", count(SHADER_CALL_DEPTH)),
        limit!("Operations in a function", "calls_have_limits", count(SHADER_OPERATIONS)),
        limit!("Fields of a struct", "structs_that_double_are_stopped", count(SHADER_FIELDS)),
        limit!("Depth of structs and arrays", "chains_of_declarations_have_limits", count(SHADER_TYPE_DEPTH)),
        limit!("Numbers in a shader's", "constants_that_double_or_are_huge_are_stopped", count(SHADER_CONSTANT_NUMBERS)),
        limit!("A value that one thread holds", "what_a_thread_holds_has_a_limit", bytes(SHADER_VALUE_BYTES)),
        limit!("A table's `max`", "rows", count(TABLE_ROWS), count(RULE_TABLE_ROWS)),
        limit!("Rules that a shader walks", "too_many_rules_for_a_pair_are_refused_only_where_they_are_walked", count(RULES_PER_PAIR)),
        limit!("A table, as one shader declares it", "a_struct_too_large_to_fill_is_refused", bytes(DATA_BYTES)),
        limit!("A readback buffer", "readback_size", bytes(READBACK_BYTES)),
        limit!("All textures and buffers", "gpu_memory", bytes(GPU_BYTES)),
        limit!("A project in the browser", "an_archive_that_is_too_large_is_refused", bytes(ARCHIVE_BYTES), count(ARCHIVE_FILES)),
        limit!("Runs in a sweep", "mistakes_are_refused_before_anything_runs", count(SWEEP_RUNS)),
        limit!("Errors and warnings shown", "diagnostics_shown", count(DIAGNOSTICS)),
        limit!("Lines from `print`", "prints_have_a_limit_and_the_first_are_kept", count(PRINTS), count(PRINT_WORDS)),
    ]
}

fn rust_under(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| rust_under(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap_or_default(),
    }
}

#[test]
fn each_line_of_the_page_has_the_right_number_and_a_test() {
    let page = std::fs::read_to_string("docs/limits.md").unwrap();
    let tests = rust_under(Path::new("tests/it"));
    let table = page.lines().skip_while(|row| !row.starts_with("|---")).skip(1);
    let rows: Vec<_> = table.map_while(|row| row.strip_prefix("| ")?.split_once(" | ")).collect();
    let lines = lines();
    for (what, at_most) in &rows {
        let line = lines.iter().find(|line| what.starts_with(line.what));
        let line = line.unwrap_or_else(|| panic!("add a line here for: {what}"));
        let words = format!(" {}", at_most.replace(", ", " "));
        for (name, value) in &line.constants {
            assert!(words.contains(&format!(" {value} ")), "{name} is {value}, but the page says: {at_most}");
        }
        assert!(tests.contains(&format!("#[test]\nfn {}()", line.test)), "there is no test `{}`", line.test);
    }
    assert_eq!(rows.len(), lines.len(), "a line is missing from the page");
}

#[test]
fn each_limit_is_on_the_page() {
    let source = std::fs::read_to_string("src/limits.rs").unwrap();
    let declared = source.lines().filter_map(|line| line.strip_prefix("pub const ")?.split(':').next());
    let listed: Vec<_> = lines().into_iter().flat_map(|line| line.constants).map(|(name, _)| name).collect();
    let missing: Vec<_> = declared.filter(|name| !listed.contains(name)).collect();
    assert!(missing.is_empty(), "add these to docs/limits.md, and to the lines here: {missing:?}");
}
