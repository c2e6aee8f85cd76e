//! Small files that ask for much memory, and long ones, under a cap on memory.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Command;

use flate2::{Compression, write::DeflateEncoder};

use super::python;
use crate::commands::process::{BINARY, Outcome};
use crate::inline::{Project, ron};

/// Runs `passgraph` with 1 GB of address space. None of these commands gets as far as a GPU.
fn capped(project: &Project, arguments: &str) -> Outcome {
    let script = format!("ulimit -v 1000000; exec \"$0\" {arguments}");
    // Each of glibc's arenas reserves address space, and there are more of them on more cores.
    Outcome::of(
        Command::new("sh").args(["-c", &script, BINARY]).env("MALLOC_ARENA_MAX", "1").current_dir(project.path("")),
    )
}

#[test]
fn a_huge_resource_with_a_small_file_is_refused() {
    let shader = "struct Wide { id: u32, rest: array<f32, 1000000> }
        var<storage, read_write> wide: array<Wide>;
        @compute @workgroup_size(1) fn touch() { wide[0].id++; }";
    let project = Project::new("", shader);
    python(
        &project,
        "np.save('four', np.zeros(4, 'u4')); Image.new('L', (2, 2)).save('four.png')
for count in 500, 5000: np.save(str(count), np.zeros(count, [('id', 'u1')]))",
    );
    let wide = |count: u32| {
        format!(
            r#"buffers: {{"wide": Buffer(count: {count}, file: "{count}.npy")}}, tick: [Compute(name: "touch", threads: 1)]"#
        )
    };
    let cases = [
        (r#"buffers: {"b": Buffer(count: 4000000000, file: "four.npy")}"#.into(), "its shape is (4,), but must be"),
        (r#"textures: {"t": Texture(size: (60000, 60000), file: "four.png")}"#.into(), "it is 2×2, but must be"),
        (wide(5000), "over the limit of 4096 MiB"),
        (wide(500), "there is not that much memory"),
    ];
    for (sections, cause) in cases {
        project.write("p.ron", ron(&sections));
        capped(&project, "check p.ron").expect(2, cause);
    }
}

#[test]
fn a_picture_that_claims_to_be_huge_is_refused() {
    let project = Project::new("", "");
    python(
        &project,
        "import struct, zlib
Image.new('RGBA', (8, 8)).save('a.png'); Image.new('RGB', (8, 8)).save('a.jpg', progressive=True)
png, jpeg = open('a.png', 'rb').read(), open('a.jpg', 'rb').read()
frame = jpeg.index(b'\\xff\\xc2') + 5
for side in 16384, 60000:
    header = b'IHDR' + struct.pack('>II', side, side) + png[24:29]
    open(f'{side}.png', 'wb').write(png[:12] + header + struct.pack('>I', zlib.crc32(header)) + png[33:])
    open(f'{side}.jpg', 'wb').write(jpeg[:frame] + struct.pack('>HH', side, side) + jpeg[frame + 4:])
    open(f'{side}.hdr', 'w').write(f'#?RADIANCE\\n\\n-Y {side} +X {side}\\n')",
    );
    for kind in ["png", "jpg", "hdr"] {
        for (side, cause) in [(60000, "more pixels than the limit of 16384×16384"), (16384, "cannot start from")] {
            project.write("p.ron", ron(&format!(r#"textures: {{"t": Texture(file: "{side}.{kind}")}}"#)));
            capped(&project, "check p.ron").expect(2, cause);
        }
    }
}

#[test]
fn an_array_header_that_is_too_wide_or_deep_is_refused() {
    let project = Project::new("", "");
    python(
        &project,
        "np.save('wide', np.zeros(1, [(f'field{at}', 'u1') for at in range(20000)]))
dtype = 'u1'
for _ in range(30): dtype = [('inner', dtype)]
np.save('deep', np.zeros(1, dtype))",
    );
    for name in ["wide", "deep"] {
        project.write("p.ron", ron(&format!(r#"buffers: {{"b": Buffer(file: "{name}.npy")}}"#)));
        capped(&project, "check p.ron").expect(2, "too many fields, or are nested too deep");
    }
}

/// A snapshot with a right checksum, this index, and `padding` bytes that do not compress.
fn snapshot(index: &str, padding: usize) -> Vec<u8> {
    let mut body = DeflateEncoder::new(b"passgraph\0S\n\x01\0\0\0".to_vec(), Compression::fast());
    body.write_all(&(index.len() as u32).to_le_bytes()).unwrap();
    body.write_all(index.as_bytes()).unwrap();
    let mut file = body.finish().unwrap();
    file.resize(file.len() + padding, 0);
    file.extend(twox_hash::XxHash3_64::oneshot(&file).to_le_bytes());
    file
}

#[test]
fn a_snapshot_that_inflates_beyond_memory_is_refused() {
    let project = Project::new("", "");
    project.start().snapshot().unwrap().save(project.path("empty")).unwrap();
    let empty = std::fs::read(project.path("empty")).unwrap();
    let mut inflated = flate2::write::DeflateDecoder::new(Vec::new());
    inflated.write_all(&empty[16..empty.len() - 8]).unwrap();
    let index = String::from_utf8(inflated.finish().unwrap().split_off(4)).unwrap();

    let level =
        r#"{"layout":{"array":{"item":{"scalar":"u32"},"len":null,"stride":4}},"grid":[1000000000,1,1],"rank":1}"#;
    let huge = index.replace(r#""resources":{}"#, &format!(r#""resources":{{"b":[{level}]}}"#));
    let long_list = format!(r#""uniforms":{{"u":{{"base":0,"value":[{}0]}}}}"#, "0,".repeat(20_000_000));
    let cases = [
        (snapshot(&huge, 0), "it claims more data than it can hold"),
        (snapshot(&huge, 4 << 20), "is too large to load"),
        (snapshot(&huge.replace(r#""rank""#, r#""format":"bc1-rgba-unorm","rank""#), 0), "makes no sense"),
        (snapshot(&index.replace(r#""uniforms":{}"#, &long_list), 0), "its index is larger than the limit"),
    ];
    for (file, cause) in cases {
        project.write("bomb", file);
        capped(&project, "diff bomb empty").expect(2, cause);
    }
}

#[test]
fn a_long_script_is_read_in_little_memory() {
    let project = Project::new("", "");
    let script = |events: usize| {
        let pointer = "Pointer(tick: 1, at: (10.5, 20.5), buttons: [Left]),\n".repeat(events);
        format!("Script(version: 1, events: [\n{pointer}Pointer(tick: 2)])")
    };
    // The mistake in the last event shows that all were read.
    project.write("x.ron", script(100_000));
    capped(&project, "run p.ron --headless --script x.ron").expect(2, "x.ron:100002");
    project.write("x.ron", " ".repeat((128 << 20) + 1));
    capped(&project, "run p.ron --headless --script x.ron").expect(2, "larger than the limit of 128 MiB");
}
