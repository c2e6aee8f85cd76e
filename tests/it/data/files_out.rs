//! VTK files and 16-bit pictures.

use super::python;
use crate::commands::process::expect;
use crate::inline::Project;

/// Reads a legacy VTK file into its lines of text and its arrays.
const READ_VTK: &str = "
def read(name):
    lines, arrays = [], {}
    with open(name, 'rb') as file:
        def take(kind, count, width):
            kind = np.dtype({'float': '>f4', 'int': '>i4', 'unsigned_int': '>u4'}[kind])
            values = np.frombuffer(file.read(int(count) * int(width) * kind.itemsize), kind)
            assert file.read(1) == b'\\n'
            return values.reshape(int(count), int(width))
        while line := file.readline().decode():
            words = line.split()
            if words[0] == 'POINTS':
                arrays['POINTS'] = take(words[2], words[1], 3)
            elif words[0] == 'VERTICES':
                arrays['VERTICES'] = take('int', words[1], 2)
            elif lines and lines[-1].startswith('FIELD'):
                arrays[words[0]] = take(words[3], words[2], words[1])
            else:
                lines.append(line.strip())
    return lines, arrays
";

#[test]
fn vtk_holds_grids_as_grids_and_particles_as_points() {
    let project = Project::new(
        r#"textures: {"air flow": Texture(format: Rg16Float, size: (4, 3, 2), file: "flow.npy")},
        buffers: {"bodies": Buffer(count: 5, file: "bodies.npy"), "touched": Buffer()},
        tick: [Compute(name: "touch", threads: 1)]"#,
        "struct Body { velocity: vec3f, id: u32, position: vec3f }
        var<storage> bodies: array<Body>;
        var<storage, read_write> touched: u32;
        @compute @workgroup_size(1) fn touch() { touched++; }",
    );
    let arrays = "flow = np.arange(48).reshape(2, 3, 4, 2) / 4; bodies = np.arange(35.).reshape(5, 7)";
    python(&project, &format!("{arrays}\nnp.save('flow', flow)\nnp.save('bodies', bodies)"));
    let mut command = crate::commands::process::passgraph(&project, "run p.ron --headless --ticks 0");
    command.args(["--dump", "air flow=flow.vtk", "--dump", "bodies=bodies.vtk"]);
    crate::commands::process::Outcome::of(&mut command).expect(0, "");
    python(
        &project,
        &format!(
            "{arrays}\n{READ_VTK}
lines, arrays = read('flow.vtk')
assert lines[2:5] == ['BINARY', 'DATASET STRUCTURED_POINTS', 'DIMENSIONS 4 3 2'], lines
assert np.array_equal(arrays['air%20flow'], np.pad(flow.reshape(24, 2), [(0, 0), (0, 1)]))
lines, arrays = read('bodies.vtk')
assert lines[3:] == ['DATASET POLYDATA', 'POINT_DATA 5', 'FIELD fields 3'], lines
assert np.array_equal(arrays['POINTS'], bodies[:, 4:]) and np.array_equal(arrays['velocity'], bodies[:, :3])
assert arrays['id'].dtype == '>u4' and np.array_equal(arrays['id'], bodies[:, 3:4])
assert arrays['VERTICES'].tolist() == [[1, index] for index in range(5)]"
        ),
    );
    expect(&project, "run p.ron --headless --ticks 0 --dump touched=one.vtk", 2, "a grid or a list of elements");
}

#[test]
fn a_picture_of_sixteen_bits_keeps_integers_and_fine_levels() {
    let project = Project::new(
        r#"textures: {
            "ids": Texture(format: R32Uint, size: (3, 1), file: "ids.npy"),
            "wide": Texture(format: R32Sint, size: (3, 1), file: "wide.npy"),
            "level": Texture(format: R32Float, size: (3, 1), file: "level.npy"),
        }"#,
        "",
    );
    python(
        &project,
        "np.save('ids', [1, 300, 40000]); np.save('wide', [-100, 0, 400]); np.save('level', [-1, 0.001, 1])",
    );
    let run = "run p.ron --headless --ticks 0 --png-bits 16";
    expect(&project, &format!("{run} --dump ids=ids.png --dump wide=wide.png --dump level=level.png"), 0, "");
    python(
        &project,
        "for name, levels in [('ids', [1, 300, 40000]), ('wide', [0, 13107, 65535]), ('level', [0, 66, 65535])]:
    assert np.array(Image.open(name + '.png')).tolist() == [levels], name",
    );
    expect(&project, &format!("{run} --dump ids=out.npy"), 0, "--png-bits has no effect");
}
