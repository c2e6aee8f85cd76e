//! Render passes and the screen.

use passgraph::{Error, wgpu};

use crate::inline::{loader, run, start_on, words};
use crate::support::{gpu, software_gpus};

/// Instance i covers columns i to 3 of a target four wide, at a depth that `depths` gives.
const BARS: &str = "struct Bar { @builtin(position) place: vec4f, @location(0) @interpolate(flat) id: u32 }
    struct Both { @location(0) level: vec4f, @location(1) id: u32 }
    var<storage> counts: vec4u;
    @vertex fn bar(@builtin(vertex_index) corner: u32, @builtin(instance_index) id: u32) -> Bar {
        var depths = array(0.5, 0.2, 0.7);
        return Bar(vec4f(select(f32(id) / 2.0 - 1.0, 1.0, corner > 1u), f32(corner & 1u) * 2.0 - 1.0, depths[id], 1.0), id + 1u);
    }
    @fragment fn both(bar: Bar) -> Both { return Both(vec4f(0.2), bar.id); }";

fn bars(options: &str) -> String {
    format!(
        r#"textures: {{
            "level": Texture(format: R8Unorm, size: (4, 1)), "ids": Texture(format: R32Uint, size: (4, 1)),
            "depth": Texture(format: Depth32Float, size: (4, 1), transient: true),
        }},
        buffers: {{"counts": Buffer()}}, init: [Clear(name: "two", resource: "counts", value: (4, 2, 0, 0))],
        tick: [Render(name: "bars", vertex: "bar", targets: ["level", "ids"], topology: TriangleStrip, blend: [Add, Replace], {options})]"#
    )
}

#[test]
fn instances_blend_into_several_targets_behind_a_depth_test() {
    let cases = [
        ("vertices: 4, instances: 3, clear: 0", [51, 102, 153, 153], [1, 2, 3, 3]),
        ("vertices: 4, instances: 3, clear: 0, depth: \"depth\"", [51, 102, 102, 102], [1, 2, 2, 2]),
        (
            "vertices: 4, instances: 3, clear: 0, depth: (target: \"depth\", compare: Greater, clear: 0)",
            [51, 51, 102, 102],
            [1, 1, 3, 3],
        ),
        ("indirect: \"counts\"", [102, 204, 204, 204], [1, 2, 2, 2]),
    ];
    for (gpu, (options, level, ids)) in software_gpus().into_iter().flat_map(|gpu| cases.map(|case| (gpu, case))) {
        let mut simulation = start_on(gpu, loader(&bars(options), BARS));
        simulation.step(2).unwrap();
        assert_eq!(
            (simulation.read::<u8>("level").unwrap(), words(&mut simulation, "ids")),
            (level.into(), ids.into()),
            "{options}"
        );
    }
}

#[test]
fn a_pass_that_samples_its_own_target_reads_the_old_contents() {
    let sections = r#"textures: {"row": Texture(format: Rgba8Unorm, size: (3, 1))}, samplers: {"wrap": Sampler(address: Repeat, filter: Nearest)},
        tick: [Render(name: "roll", targets: ["row"])]"#;
    let shader = "var row: texture_2d<f32>;\nvar wrap: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return textureSample(row, wrap, uv + vec2f(1.0 / 3.0, 0.0)); }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.write("row", &[1u32, 2, 3]).unwrap();
        simulation.step(2).unwrap();
        assert_eq!(words(&mut simulation, "row"), [3, 1, 2]);
    }
}

const CORNER: &str = "struct U { camera_center: vec2f, camera_extent: vec2f }
    var<uniform> u: U;
    var screen: texture_storage_2d<rgba16float, write>;
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        let world = u.camera_center + (uv - 0.5) * u.camera_extent;
        return vec4f(f32(all(world > vec2f(0.0)) && all(world < vec2f(5.0))), 0.5, 0.0, 1.0);
    }
    @compute @workgroup_size(1) fn dot() { textureStore(screen, textureDimensions(screen) - 1u, vec4f(0.0, 0.0, 9.0, 0.0)); }";
const CORNER_SECTIONS: &str = r#"ui: (camera: (world: (10, 10))), frame: [Render(name: "show", targets: ["screen"]), Compute(name: "dot", threads: 1)]"#;

#[test]
fn the_screen_is_srgb_from_the_top_left_at_any_size() {
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(CORNER_SECTIONS, CORNER));
        let inside = [255, 188, 0, 255];
        let outside = [0, 188, 0, 255];
        let dot = [0, 0, 255, 255];
        assert_eq!(simulation.screenshot([2, 2]).unwrap(), [inside, outside, outside, dot].concat());
        let wide = [outside, inside, outside, outside, outside, outside, outside, dot];
        assert_eq!(simulation.screenshot([4, 2]).unwrap(), wide.concat());
        assert!(matches!(simulation.screenshot([0, 2]), Err(Error::Input(_))));
    }
}

#[test]
fn it_renders_into_the_hosts_texture() {
    let mut simulation = run(CORNER_SECTIONS, CORNER, 0);
    let device = gpu().device();
    let size = wgpu::Extent3d { width: 64, height: 2, depth_or_array_layers: 1 };
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    simulation.render(&texture.create_view(&Default::default()), format).unwrap();

    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 512, usage, mapped_at_creation: false });
    let mut encoder = device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        size,
    );
    let (mapped, wait) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| mapped.send(outcome).unwrap());
    gpu().queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    wait.recv().unwrap().unwrap();
    let drawn = buffer.get_mapped_range(..).unwrap();
    let expected = simulation.screenshot([64, 2]).unwrap();
    // The hardware's sRGB curve may round the other way.
    assert!(expected.contains(&188) && drawn.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1));
}
