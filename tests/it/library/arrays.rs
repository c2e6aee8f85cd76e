//! Resources in and out by shape and type, and as wgpu objects.

use passgraph::{Array, ElementType, RecordField, wgpu};

use crate::inline::{run, words};
use crate::support::gpu;

const SECTIONS: &str = r#"buffers: {"bodies": Buffer(count: 2), "grid": Buffer(count: (3, 2))},
    textures: {"paint": Texture(format: Bgra8Unorm, size: (2, 2), mips: All)},
    tick: [Compute(name: "fill", threads: 1)]"#;

const SHADER: &str = "struct Body { id: u32, place: vec3f }
    var<storage, read_write> bodies: array<Body>;
    var<storage, read_write> grid: array<i32>;
    var paint: texture_2d<f32>;
    @compute @workgroup_size(1) fn fill() {
        bodies[1] = Body(7u, vec3f(1, 2, 3));
        grid[5] = i32(round(255.0 * textureLoad(paint, vec2u(), 1).r));
    }";

fn field(name: &str, shape: &[usize], element: ElementType) -> RecordField {
    RecordField { name: name.into(), shape: shape.into(), element }
}

#[test]
fn a_struct_comes_out_as_a_record_with_no_padding() {
    let bodies = run(SECTIONS, SHADER, 1).read_array("bodies").unwrap();
    assert_eq!(bodies.shape(), [2]);
    let fields = vec![field("id", &[], ElementType::U32), field("place", &[3], ElementType::F32)];
    assert_eq!(*bodies.element(), ElementType::Record(fields));
    assert_eq!(bodies.to_vec::<u32>(), None);
    let numbers: Vec<u32> = bytemuck::pod_collect_to_vec(&bodies.into_bytes());
    assert_eq!(numbers, [0, 0, 0, 0, 7, 1f32.to_bits(), 2f32.to_bits(), 3f32.to_bits()]);
}

#[test]
fn fields_that_an_array_leaves_out_keep_their_values() {
    let mut simulation = run(SECTIONS, SHADER, 1);
    let ids = Array::new(&[2], ElementType::Record(vec![field("id", &[], ElementType::U8)]), vec![4, 5]).unwrap();
    simulation.write_array("bodies", ids).unwrap();
    let bodies = words(&mut simulation, "bodies");
    assert_eq!([bodies[0], bodies[8], bodies[12]], [4, 5, 1f32.to_bits()]);
}

#[test]
fn numbers_are_converted_exactly_or_refused() {
    let mut simulation = run(SECTIONS, SHADER, 0);
    simulation.write_array("grid", Array::from_slice(&[2, 3], &[0.0, 1.0, 2.0, 3.0, 4.0, -5.0]).unwrap()).unwrap();
    for (shape, value, says) in [([2, 3], 0.5, "0.5"), ([3, 2], 0.0, "(3, 2)")] {
        let error = simulation.write_array("grid", Array::from_slice(&shape, &[value; 6]).unwrap()).unwrap_err();
        assert!(error.to_string().contains(says), "{error}");
    }
    assert_eq!(simulation.read_array("grid").unwrap(), Array::from_slice(&[2, 3], &[0, 1, 2, 3, 4, -5]).unwrap());
    assert!(Array::from_slice(&[usize::MAX, 2], &[0u8; 6]).is_err());
}

#[test]
fn a_texture_has_red_first_and_gets_its_mips() {
    let mut simulation = run(SECTIONS, SHADER, 0);
    let texels: Vec<u8> = [40, 80, 120, 160].into_iter().flat_map(|red| [red, 0, 9, 255]).collect();
    let picture = Array::from_slice(&[2, 2, 4], &texels).unwrap();
    simulation.write_array("paint", picture.clone()).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(simulation.read_array("paint").unwrap(), picture);
    assert_eq!(words(&mut simulation, "grid")[5], 100);
}

#[test]
fn a_host_can_copy_from_the_side_that_holds_the_state() {
    let sections = r#"buffers: {"count": Buffer(count: 1)}, textures: {"paint": Texture(format: R32Float, size: (5, 3))},
        tick: [Compute(name: "add", threads: 1, bind: {"next": "count"}, overwrites: true)]"#;
    let shader = "var<storage> count: array<u32>;\nvar<storage, read_write> next: array<u32>;
        @compute @workgroup_size(1) fn add() { next[0] = count[0] + 1u; }";
    let mut simulation = run(sections, shader, 0);
    let device = gpu().device();
    for tick in 1..=2u32 {
        simulation.step(1).unwrap();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let copy =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(simulation.buffer("count").unwrap(), 0, &copy, 0, 4);
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
        gpu().queue().submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        assert_eq!(*copy.get_mapped_range(..).unwrap(), tick.to_le_bytes());
    }
    assert_eq!(simulation.texture("paint").unwrap().width(), 5);
    assert!(simulation.texture("count").unwrap_err().to_string().contains("is a buffer"));
    assert!(simulation.buffer("paint").unwrap_err().to_string().contains("is a texture"));
}
