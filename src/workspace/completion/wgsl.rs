//! What may be typed in a shader.

use std::sync::Arc;

use super::{Offer, declared, file_names};
use crate::source::is_identifier;
use crate::workspace::analysis::{File, Kind, Project, ShaderScope, Symbol};
use crate::workspace::tokens::{TokenKind, WGSL_KEYWORDS};

const WGSL_NAMES: &str = "abs acos all any array arrayLength asin atan atan2 atomic atomicAdd atomicAnd \
    atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor \
    bitcast bool ceil clamp cos countOneBits cross degrees determinant distance dot dpdx dpdy \
    exp exp2 extractBits f32 firstLeadingBit firstTrailingBit floor fma fract fwidth global_invocation_id \
    i32 insertBits instance_index inverseSqrt length local_invocation_id local_invocation_index log \
    log2 mat2x2f mat3x3f mat4x4f max min mix normalize num_workgroups pack2x16float pack4x8unorm position pow radians \
    reflect refract round sampler saturate select sign sin smoothstep sqrt step storageBarrier tan tanh texture_2d \
    texture_2d_array texture_3d texture_storage_2d textureDimensions textureLoad textureSample textureSampleLevel \
    textureStore transpose trunc u32 unpack2x16float unpack4x8unorm vec2f vec2i vec2u vec3f vec3i vec3u vec4f vec4i \
    vec4u vertex_index workgroup_id workgroupBarrier";

const ATTRIBUTES: &str = "align binding builtin compute diagnostic fragment group id interpolate invariant location \
    must_use size vertex workgroup_size";

/// The token `at` holds the probe, which is at the byte `start`.
pub fn offers(project: Project, file: &Arc<File>, at: usize, start: usize) -> Vec<Offer> {
    let token = &file.code()[at];
    let before = file.token_before(at);
    match token.kind {
        TokenKind::String if before == "#import" => {
            return file_names(project, file, &file.text()[token.range.start + 1..start], |name| {
                name.ends_with(".wgsl")
            });
        }
        TokenKind::String => return Vec::new(),
        TokenKind::Attribute if file.token(at).starts_with('#') => return words("import").collect(),
        TokenKind::Attribute => return words(ATTRIBUTES).collect(),
        _ => {}
    }

    let scope = ShaderScope::new(project, file);
    let mut offers = match before {
        "." => scope.members(at - 1).iter().map(Offer::of).collect(),
        "override" => overrides(project, file),
        // The name of a global, or of a field, says what fills it.
        _ if names_global(file, at) && !scope.is_in_function(at) => {
            declared(project, file, &[Kind::Resource, Kind::Table, Kind::Sampler, Kind::Uniform, Kind::Builtin])
        }
        "{" | "," if scope.is_in_struct(at) => struct_fields(project, file),
        "let" | "var" | "const" | "fn" | "struct" | "alias" => Vec::new(),
        _ => scope.visible(at).iter().map(Offer::of).chain(words(WGSL_KEYWORDS)).chain(words(WGSL_NAMES)).collect(),
    };
    offers.retain(|offer| is_identifier(&offer.text));
    offers
}

fn words(list: &str) -> impl Iterator<Item = Offer> {
    list.split_whitespace().map(|word| Offer::word(word, Kind::Keyword))
}

/// Whether the token follows `var`, `var<uniform>` or `var<storage, …>`.
fn names_global(file: &File, at: usize) -> bool {
    let after_space = file.token_before(at) == ">"
        && matches!(file.token_before(at - 1), "uniform" | "storage" | "read" | "read_write");
    after_space || file.token_before(at) == "var"
}

fn struct_fields(project: Project, file: &File) -> Vec<Offer> {
    let mut offers = declared(project, file, &[Kind::Uniform, Kind::Builtin]);
    for table in declared(project, file, &[Kind::Table]) {
        for column in &table.symbol.members {
            offers.push(Offer::of(column));
            if column.kind == Kind::Rules {
                offers.extend(column.members.iter().map(Offer::of));
            }
        }
    }
    offers
}

/// The names that fill an `override` by themselves.
fn overrides(project: Project, file: &File) -> Vec<Offer> {
    let constant = |owner: &str, name: &str, symbol: &Arc<Symbol>| Offer {
        text: format!("{owner}_{name}").replace(' ', "_").to_uppercase(),
        symbol: symbol.clone(),
    };
    let mut offers = declared(project, file, &[Kind::Uniform]);
    let mut variables: Vec<_> = offers.iter().map(|offer| offer.symbol.clone()).collect();
    for Offer { text: name, symbol: table } in declared(project, file, &[Kind::Table]) {
        offers.extend(["count", "max"].map(|measure| constant(&name, measure, &table)));
        offers.extend(project.index.rows(&table.name).map(|row| constant(&name, &row.name, row)));
        variables.extend(table.members.iter().flat_map(|column| column.members.iter().chain([column])).cloned());
    }
    for variable in variables {
        let options = variable.members.iter().filter(|member| member.kind == Kind::Option);
        offers.extend(options.map(|option| constant(variable.own_name(), &option.name, option)));
    }
    offers
}
