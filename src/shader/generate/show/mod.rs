//! The shaders of a `Show`, which are put together from the templates beside this file.

mod look;

use super::{Callee, Expression, Extent, Generated, Grid, Link, Names, Param, Reduce, ReduceEntries};
use super::{Subject, TypeName, index_type};
use crate::layout::Scalar;
use crate::source::Span;
use crate::syntax::map::Reduction;
use crate::syntax::show::{Colors, Up};

/// What a `Show` measures in each frame, so that its picture follows the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measurement {
    /// The least value, negated, and the greatest.
    Range,
    /// The least position along each axis, negated.
    Least,
    Greatest,
}

impl Measurement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Range => "range",
            Self::Least => "least",
            Self::Greatest => "greatest",
        }
    }

    pub fn lanes(self) -> usize {
        if self == Self::Range { 2 } else { 3 }
    }
}

/// What a name in a `Show`'s expressions stands for.
pub enum Local {
    /// This resource's element at the place that is being drawn.
    Element(String, Grid),
    Uniform(Param),
}

/// An expression for one element, with the number of its lanes.
#[derive(Clone)]
pub struct Shown {
    pub expression: Expression,
    pub lanes: usize,
}

pub enum Plot {
    Line,
    /// A grid, or the slice of a volume that lies across this axis.
    Plane {
        slice: Option<usize>,
    },
    Volume {
        up: Option<Up>,
    },
    Particles {
        position: Shown,
        radius: Option<Expression>,
        placement: Placement,
        up: Up,
    },
}

/// How the positions of particles reach the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// They are points of the camera's world, or in 3D of the orbit camera's scene.
    World,
    /// Likewise in 3D, with a given box drawn among them.
    WorldWithBox,
    /// The box is made to fit the screen.
    GivenBox,
    MeasuredBox,
}

impl Plot {
    pub fn is_3d(&self) -> bool {
        match self {
            Self::Line | Self::Plane { .. } => false,
            Self::Volume { .. } => true,
            Self::Particles { position, .. } => position.lanes > 2,
        }
    }

    pub fn has_box(&self) -> bool {
        match self {
            Self::Line | Self::Plane { .. } => false,
            Self::Volume { .. } => true,
            Self::Particles { placement, .. } => *placement != Placement::World,
        }
    }
}

pub struct Show {
    pub plot: Plot,
    /// Particles may have none.
    pub value: Option<Shown>,
    pub colors: Colors,
    /// Whether the ends of the colour bar are given, and not measured.
    pub has_range: bool,
}

/// The entry points of one draw.
#[derive(Clone)]
pub struct Stages {
    pub vertex: Option<String>,
    pub fragment: String,
}

pub struct ShowEntries {
    pub measurements: Vec<(Measurement, ReduceEntries)>,
    pub draw: Stages,
    /// The edges of the particles' box.
    pub edges: Stages,
    pub bar: Stages,
}

/// Writes the text of one `Show`.
pub struct ShowWriter {
    generated: Generated,
    names: Names,
    extent: Extent,
    origin: Span,
    /// The `let`s with which each function that holds a user's expression starts.
    prelude: String,
}

impl ShowWriter {
    pub fn new(mut generated: Generated, extent: Extent, locals: Vec<Local>, origin: Span) -> Self {
        let names = generated.entry_names("show");
        let index = names.of("index");
        let uniforms = names.of("uniforms");
        let mut prelude = String::new();
        let mut fields = Vec::new();
        // A pressure is often called `p`, and then that name is not free for the index.
        let mut is_p_free = true;
        for local in locals {
            let (name, value) = match local {
                Local::Uniform(param) => {
                    let name = param.name.clone();
                    fields.push(param);
                    (name.clone(), format!("{uniforms}.{name}"))
                }
                Local::Element(name, grid) => {
                    let own = Names { prefix: format!("{}shown_", generated.prefix), owner: name.clone() };
                    let reader = own.of("at");
                    generated.declare_reader(&own, Subject::Named(name.clone()), &reader, &grid, origin);
                    (name, format!("{reader}({})", if grid.extent.rank == 0 { "" } else { &index }))
                }
            };
            is_p_free &= name != "p";
            prelude += &format!("    let {name} = {value};\n");
        }
        if is_p_free {
            prelude += &format!("    let p = {index};\n");
        }
        generated.add_uniform_struct(&uniforms, &names.of("Uniforms"), &fields);
        Self { generated, names, extent, origin, prelude }
    }

    /// An expression for the shown resource's element, followed by `path`. That resource's name need not be a WGSL one.
    pub fn element(&mut self, grid: &Grid, path: &str) -> Option<Expression> {
        let reader = self.names.of("at");
        self.generated.declare_reader(&self.names, Subject::Over, &reader, grid, self.origin);
        Expression::parse(&format!("{reader}({}){path}", self.names.of("index")), self.origin)
    }

    /// The text so far with a `let` for the expression, from which naga can tell its type; and the name of that.
    pub fn probe(&self, expression: &Expression) -> (Generated, String) {
        let mut generated = self.generated.clone();
        let name = self.names.of("probed");
        generated.add(expression.span, self.function("probe", "", &format!("let {name} = {expression};")));
        (generated, name)
    }

    pub fn finish(mut self, show: &Show) -> (Generated, ShowEntries) {
        let view = self.names.of("view");
        let declaration = format!("var<uniform> {view}: {};", self.names.of("View"));
        self.generated.add_linked(self.origin, &view, Link::View, declaration);
        let size = self.generated.declare_size(&self.names, Subject::Over, self.extent, self.origin);
        let stops = show.colors.stops();
        let listed: Vec<_> = stops.iter().map(|stop| format!("{stop:#08x}u")).collect();
        let last = format!("{}.0", stops.len() - 1);
        self.add(include_str!("common.wgsl"), &[("STOPS", &listed.join(", ")), ("LAST", &last)]);

        let mut entries = ShowEntries {
            measurements: Vec::new(),
            draw: Stages { vertex: None, fragment: self.names.of("draw") },
            edges: Stages { vertex: Some(self.names.of("edge")), fragment: self.names.of("ink") },
            bar: Stages { vertex: None, fragment: self.names.of("bar") },
        };
        self.add_shading(show, &size, &mut entries);
        match &show.plot {
            Plot::Line => self.add(include_str!("line.wgsl"), &[("SIZE", &size)]),
            Plot::Plane { slice } => {
                let layer = self.slice_index(*slice, &size);
                let (axes, cell) = match slice {
                    None => ("xy", "cell".into()),
                    Some(0) => ("yz", format!("vec3i({layer}, cell)")),
                    Some(1) => ("xz", format!("vec3i(cell.x, {layer}, cell.y)")),
                    Some(_) => ("xy", format!("vec3i(cell, {layer})")),
                };
                self.add(include_str!("plane.wgsl"), &[("SIZE", &size), ("AXES", axes), ("CELL", &cell)]);
            }
            Plot::Volume { up } => {
                let level = "select(1.0, $level($value(p)), $finite($value(p)))";
                let density = match show.colors {
                    Colors::Rgb => "max(color.r, max(color.g, color.b))".into(),
                    Colors::Diverging => format!("abs(2.0 * {level} - 1.0)"),
                    _ => level.into(),
                };
                let density = self.names.fill(&density, &[]);
                self.add(include_str!("box.wgsl"), &[("CORNERS", &format!("mat2x3f(vec3f(), vec3f({size}))"))]);
                self.add(include_str!("in_sphere.wgsl"), &[("TURN", look::turn(*up))]);
                self.add(include_str!("volume.wgsl"), &[("SIZE", &size), ("DENSITY", &density)]);
            }
            Plot::Particles { position, radius, placement, up } => {
                self.add_particles(position, radius.as_ref(), &size);
                self.add_projection(position.lanes, *placement, *up, &mut entries);
                entries.draw.vertex = Some(self.names.of("sprite"));
            }
        }
        (self.generated, entries)
    }

    /// Declares `shade`, which gives an element's colour, and the colour bar if there is a scale.
    fn add_shading(&mut self, show: &Show, size: &str, entries: &mut ShowEntries) {
        let Some(Shown { expression, lanes }) = &show.value else {
            return self.add("fn $shade(p: $INDEX) -> vec3f { return vec3f(0.25, 0.55, 0.95); }", &[]);
        };
        if show.colors == Colors::Rgb {
            return self.add_expression("shade", "vec3f", &format!("vec{lanes}f({expression}).xyz"), expression.span);
        }
        let number = match lanes {
            1 => format!("f32({expression})"),
            _ => format!("length(vec{lanes}f({expression}))"),
        };
        self.add_expression("value", "f32", &number, expression.span);

        let measured = self.names.of(Measurement::Range.name());
        let ends = match (show.has_range, show.colors) {
            (true, _) => format!("{}.range", self.names.of("view")),
            (false, Colors::Diverging) => format!("vec2f(-1.0, 1.0) * max({measured}.x, {measured}.y)"),
            (false, _) => format!("vec2f(-{measured}.x, {measured}.y)"),
        };
        let is_hidden = match show.plot {
            Plot::Plane { slice: Some(axis) } => format!("p[{axis}] != {}", self.slice_index(Some(axis), size)),
            _ => "false".into(),
        };
        self.add(include_str!("scale.wgsl"), &[("ENDS", &ends), ("IS_HIDDEN", &is_hidden)]);
        self.add(include_str!("bar.wgsl"), &[]);
        if !show.has_range {
            self.add_measurement(Measurement::Range, "extremes", entries);
        }
    }

    fn add_particles(&mut self, position: &Shown, radius: Option<&Expression>, size: &str) {
        let Shown { expression, lanes } = position;
        let point = match lanes {
            2 => format!("vec3f(vec2f({expression}), 0.0)"),
            _ => format!("vec{lanes}f({expression}).xyz"),
        };
        self.add_expression("position", "vec3f", &point, expression.span);
        let pixels = match radius {
            Some(radius) => {
                self.add_expression("radius", "f32", &format!("f32({radius})"), radius.span);
                "$radius(p) * $magnify(position)".to_owned()
            }
            // Together the particles would cover about a tenth of the screen, unless that makes them large.
            None => format!("$view.screen.y * min(0.2 * inverseSqrt(f32({})), 0.01)", self.extent.count()),
        };
        let pixels = self.names.fill(&pixels, &[]);
        self.add(include_str!("particles.wgsl"), &[("SIZE", size), ("CELL", self.extent.cell()), ("RADIUS", &pixels)]);
    }

    fn add_projection(&mut self, lanes: usize, placement: Placement, up: Up, entries: &mut ShowEntries) {
        let projection = match (placement, lanes) {
            (Placement::World, 2) => include_str!("in_world.wgsl"),
            (Placement::World | Placement::WorldWithBox, _) => include_str!("in_scene.wgsl"),
            (_, 2) => include_str!("in_box.wgsl"),
            _ => include_str!("in_sphere.wgsl"),
        };
        self.add(projection, &[("TURN", look::turn(Some(up)))]);
        let corners = match placement {
            Placement::World => return,
            Placement::GivenBox | Placement::WorldWithBox => "mat2x3f($view.low, $view.high)",
            Placement::MeasuredBox => "$rounded(-$least, $greatest)",
        };
        let corners = self.names.fill(corners, &[]);
        self.add(include_str!("box.wgsl"), &[("CORNERS", &corners)]);
        if placement == Placement::MeasuredBox {
            self.add(include_str!("bounds.wgsl"), &[]);
            self.add_measurement(Measurement::Least, "negated", entries);
            self.add_measurement(Measurement::Greatest, "unchanged", entries);
        }
    }

    /// Each measurement is the greatest of what a function of the templates returns.
    fn add_measurement(&mut self, measurement: Measurement, function: &str, entries: &mut ShowEntries) {
        let result = (Scalar::F32, measurement.lanes());
        let returned = TypeName::numeric(Scalar::F32, measurement.lanes(), self.origin);
        let global = self.names.of(measurement.name());
        let declaration = format!("var<storage> {global}: {returned};");
        self.generated.add_linked(self.origin, &global, Link::Measured(measurement), declaration);
        let callee = Callee { name: self.names.of(function), span: self.origin, is_unsigned: false };
        let reduce =
            Reduce { callee: &callee, returned: &returned, extent: self.extent, reduction: Reduction::Max, result };
        entries.measurements.push((measurement, self.generated.add_reduce(&reduce)));
    }

    fn slice_index(&self, axis: Option<usize>, size: &str) -> String {
        format!("clamp(i32({}.slice), 0, {size}[{}] - 1)", self.names.of("view"), axis.unwrap_or_default())
    }

    fn add(&mut self, template: &str, values: &[(&str, &str)]) {
        let index = index_type(self.extent.rank, "i32");
        let values = [values, &[("INDEX", &index)]].concat();
        self.generated.add(self.origin, self.names.fill(template, &values));
    }

    /// Declares a function of an element's index that returns a user's expression.
    fn add_expression(&mut self, part: &str, result: &str, expression: &str, origin: Span) {
        let function = self.function(part, &format!(" -> {result}"), &format!("return {expression};"));
        self.generated.add(origin, function);
    }

    fn function(&self, part: &str, result: &str, statement: &str) -> String {
        let parameter = format!("{}: {}", self.names.of("index"), index_type(self.extent.rank, "i32"));
        format!("fn {}({parameter}){result} {{\n{}    {statement}\n}}", self.names.of(part), self.prelude)
    }
}
