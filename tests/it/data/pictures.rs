//! PNG, JPEG and Radiance HDR files.

use super::{assert_near, assert_refused, loader, python};
use crate::commands::process::expect;
use crate::inline::{Project, ron, words};

/// Makes the project one texture, `t`, with these fields.
fn declare(project: &Project, fields: &str) {
    project.write("p.ron", ron(&format!(r#"textures: {{"t": Texture({fields})}}"#)));
}

#[test]
fn pictures_load_as_pillow_shows_them() {
    let project = Project::new("", "");
    let written = python(
        &project,
        "y, x = np.mgrid[:21, :35]
colour = Image.fromarray(np.dstack([x * 7, y * 12, 255 - x * 3, x * 4 + y]).astype('u1'))
opaque = colour.convert('RGB')
def save(picture, name, **options):
    picture.save(name, **options)
    print(name)
for mode in '1', 'L', 'LA', 'RGB', 'RGBA':
    save(colour.convert(mode), mode + '.png')
save(opaque.quantize(16), 'palette.PNG', bits=4, transparency=3)
for mode in 'L', 'RGB', 'CMYK':
    save(opaque.convert(mode), mode + '.JPG', quality=95, subsampling=0)
save(opaque, 'progressive.jpeg', progressive=True)
save(opaque, 'restarts.jpg', restart_marker_rows=1)
save(opaque, 'misnamed.png', format='JPEG')
save(opaque, 'trailer.jpg'); open('trailer.jpg', 'ab').write(b'a video follows')
for turn in range(1, 9):
    exif = Image.Exif(); exif[0x112] = turn
    save(opaque, f'turn{turn}.jpg', exif=exif, quality=95, subsampling=0)
save(colour, 'turn.png', exif=exif)",
    );
    let names: Vec<_> = written.stdout.lines().collect();
    let textures: String =
        (0..).zip(&names).map(|(at, name)| format!(r#""t{at}": Texture(file: "{name}"),"#)).collect();
    let dumps: String = (0..).zip(&names).map(|(at, name)| format!(" --dump t{at}={name}.out.png")).collect();
    project.write("p.ron", ron(&format!("textures: {{{textures}}}")));
    expect(&project, &format!("run p.ron --headless --ticks 0{dumps}"), 0, "");
    python(
        &project,
        &format!(
            "from PIL import ImageOps
for name in {names:?}:
    original = Image.open(name)
    shown = np.array(ImageOps.exif_transpose(original).convert('RGBA')).astype(int)
    loaded = np.array(Image.open(name + '.out.png'))
    assert shown.shape == loaded.shape, name
    # JPEG leaves decoders free to round and to interpolate colour in their own ways.
    error = abs(shown - loaded)
    assert error.max() == 0 if original.format == 'PNG' else error.mean() < 1, (name, error.max(), error.mean())"
        ),
    );
}

#[test]
fn integers_take_the_files_own_numbers() {
    let project = Project::new("", "");
    python(
        &project,
        "import struct, zlib
def grey(name, bits, row):
    chunk = lambda kind, data: struct.pack('>I', len(data)) + kind + data + struct.pack('>I', zlib.crc32(kind + data))
    header = struct.pack('>IIBBBBB', 3, 1, bits, 0, 0, 0, 0)
    open(name, 'wb').write(b'\\x89PNG\\r\\n\\x1a\\n' + chunk(b'IHDR', header) + chunk(b'IDAT', zlib.compress(b'\\0' + row)) + chunk(b'IEND', b''))
grey('grey2.png', 2, bytes([0b01_11_10_00])); grey('grey4.png', 4, bytes([0x1f, 0x70]))
Image.fromarray(np.array([[True, False, True]])).save('grey1.png')
Image.fromarray(np.array([[1, 255, 7]], 'u1')).save('grey8.png')
Image.fromarray(np.array([[1, 65535, 300]], 'u2')).save('grey16.png')
for bits in 1, 2, 4, 8:
    picture = Image.fromarray(np.array([[1, 0, 2**bits - 1], [0, 1, 1]], 'u1'))
    picture.putpalette([200, 90, 30] * 2**bits)
    picture.save(f'palette{bits}.png', bits=bits)",
    );
    let cases: [(&str, &[u32]); 9] = [
        ("grey1", &[1, 0, 1]),
        ("grey2", &[1, 3, 2]),
        ("grey4", &[1, 15, 7]),
        ("grey8", &[1, 255, 7]),
        ("grey16", &[1, 65535, 300]),
        ("palette1", &[1, 0, 1, 0, 1, 1]),
        ("palette2", &[1, 0, 3, 0, 1, 1]),
        ("palette4", &[1, 0, 15, 0, 1, 1]),
        ("palette8", &[1, 0, 255, 0, 1, 1]),
    ];
    for (name, expected) in cases {
        declare(&project, &format!(r#"format: R32Uint, file: "{name}.png""#));
        assert_eq!(words(&mut project.start(), "t"), expected, "{name}");
    }
    declare(&project, r#"format: R8Uint, file: "grey2.png""#);
    assert_eq!(project.start().read::<u8>("t").unwrap(), [1, 3, 2]);
    declare(&project, r#"format: R32Float, file: "grey2.png""#);
    assert_near(&project.start().read("t").unwrap(), &[1.0 / 3.0, 1.0, 2.0 / 3.0], 1e-7, "fractions");
    declare(&project, r#"format: Rgba8Uint, file: "palette2.png""#);
    assert_eq!(project.start().read::<[u8; 4]>("t").unwrap(), [[200, 90, 30, 255]; 6], "four channels take colours");
    declare(&project, r#"format: Rgb10a2Uint, file: "palette2.png""#);
    assert_eq!(words(&mut project.start(), "t"), [200 | 90 << 10 | 30 << 20 | 3 << 30; 6]);

    declare(&project, r#"format: R8Uint, file: "grey16.png""#);
    assert_refused(loader(&project), &["the pixel at (1, 0) holds 65535, which does not fit in R8Uint"]);
    declare(&project, r#"format: R8Sint, file: "grey8.png""#);
    assert_refused(loader(&project), &["holds 255, which does not fit in R8Sint"]);
}

#[test]
fn a_picture_comes_out_of_any_colour_format_as_it_went_in() {
    let formats = ["Bgra8Unorm", "Bgra8UnormSrgb", "Rgb10a2Unorm", "Rgb9e5Ufloat", "Rgba16Unorm", "Rgba16Float"];
    let textures = formats.map(|format| format!(r#""{format}": Texture(format: {format}, file: "in.png")"#));
    let project = Project::new(&format!("textures: {{{}}}", textures.join(",")), "");
    let picture = image::RgbImage::from_fn(16, 16, |x, y| image::Rgb([16 * x as u8, 16 * y as u8, 200]));
    picture.save(project.path("in.png")).unwrap();
    let dumps = formats.map(|format| format!(" --dump {format}={format}.png")).concat();
    expect(&project, &format!("run p.ron --headless --ticks 0{dumps}"), 0, "");
    for format in formats {
        assert!(image::open(project.path(&format!("{format}.png"))).unwrap().to_rgb8() == picture, "{format}");
    }
}

#[test]
fn radiance_files_hold_linear_light() {
    let project = Project::new("", "");
    let write = |signature: &str, exponent: u8| {
        let header = format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n");
        project.write("sky.HDR", [header.as_bytes(), &[128, 64, 32, exponent]].concat());
    };
    for signature in ["RADIANCE", "RGBE"] {
        write(signature, 132);
        declare(&project, r#"file: "sky.HDR""#);
        let halves: Vec<u16> = project.start().read("t").unwrap();
        assert_eq!(halves, [8.0, 4.0, 2.0, 1.0].map(|value| half::f16::from_f32(value).to_bits()));
    }
    declare(&project, r#"format: Rgba8UnormSrgb, file: "sky.HDR""#);
    assert_refused(loader(&project), &["holds 8, which does not fit in Rgba8UnormSrgb", "Rgba32Float"]);
    write("RADIANCE", 128);
    assert_eq!(project.start().read::<u8>("t").unwrap(), [188, 137, 99, 255]);
}

#[test]
fn a_damaged_picture_is_refused() {
    let project = Project::new(r#"textures: {"t": Texture(format: Rgba32Float, size: (1, 1))}"#, "");
    let written = python(
        &project,
        "noise = Image.fromarray(np.random.default_rng(1).integers(0, 255, (64, 64, 3), 'u1'))
noise.save('a.png'); noise.save('a.jpg'); noise.save('b.jpg', progressive=True); noise.save('a.gif')
open('a.hdr', 'wb').write(b'#?RADIANCE\\n\\n-Y 64 +X 4\\n' + b'\\x80' * 1024)
for name in 'a.png', 'a.jpg', 'b.jpg', 'a.hdr':
    whole = open(name, 'rb').read()
    for length in 12, len(whole) // 2, len(whole) * 9 // 10:
        open(f'{length}{name}', 'wb').write(whole[:length])
        print(f'{length}{name}')",
    );
    for name in written.stdout.lines() {
        assert_refused(loader(&project).data("t", project.path(name)), &[name, "damaged"]);
    }
    assert_refused(loader(&project).data("t", project.path("a.gif")), &["a .gif picture; save it as PNG"]);
}
