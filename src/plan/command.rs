//! GPU work as plain data: what the recorder makes and the engine runs.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::SlotId;
use super::debug::DebugRecording;
use crate::model::{PassId, ResourceId, SamplerId, Step, Subresource, Texture};

/// The words of an internal kernel's uniform block.
pub const PARAMETER_WORDS: usize = 12;
/// The workgroup size of the kernels that fill and copy buffers, and its side for those that work on textures.
pub const BUFFER_WORKGROUP: u32 = 256;
pub const TEXTURE_WORKGROUP: u32 = 8;

/// One of the two copies of a double-buffered slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    #[default]
    Front,
    Back,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Front { Self::Back } else { Self::Front }
    }
}

/// Something that can be bound, named without the GPU object that will stand for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Slot(SlotId, Side, Subresource),
    Sampler(SamplerId),
    /// [`Recording::values`], at a dynamic offset.
    Values,
    /// [`Recording::arguments`].
    Arguments,
    /// What loops count, and the passes that had too large an indirect count or read beyond their `reach`.
    Control,
    /// Copies of what the checks read, one for each tick.
    History,
    /// What checked shaders find and print, and their shadows.
    Debug,
}

impl Place {
    /// The mips and layers that it names.
    pub fn part(self) -> Subresource {
        if let Self::Slot(.., part) = self { part } else { Subresource::default() }
    }

    /// All of the memory that it is a part of.
    pub fn whole(self) -> Self {
        if let Self::Slot(slot, side, _) = self { Self::Slot(slot, side, Subresource::default()) } else { self }
    }

    pub fn back_slot(&self) -> Option<SlotId> {
        if let Self::Slot(slot, Side::Back, _) = self { Some(*slot) } else { None }
    }
}

/// A compute or render pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Pass(PassId),
    /// The same with shifted ids, for one part of a dispatch that is too large.
    SplitPass(PassId),
    /// Several rounds of the loop that holds only this pass.
    FusedPass(PassId),
    Internal(Internal),
}

/// The runtime's own kernels. With `wide`, a thread takes four words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Internal {
    FillWords,
    /// Of a whole buffer. It takes no parameters, since fetching them would take longer than a small buffer does.
    ZeroWords {
        wide: bool,
    },
    CopyWords {
        wide: bool,
    },
    FillTexture(Texture),
    CopyTexture(Texture),
    /// Starts a loop, or ends a round of one.
    Control,
    /// Moves a user's indirect counts into the arguments, if they are within the adapter's limit.
    ValidateIndirect,
    /// Adds one to a counter.
    Count,
    /// Looks for the cells that a checked pass promised to write and did not.
    FindUnwritten,
}

/// A kernel with what it is bound to.
#[derive(Clone, Debug)]
pub struct Call {
    pub kernel: Kernel,
    /// In [`Recording::places`], one for each binding.
    pub places: Range<usize>,
    /// In [`Recording::offsets`], one for each [`Place::Values`]. A `SplitPass` has one more, for its own block.
    pub offsets: Range<usize>,
    /// Whether an earlier call in the recording is known to have this kernel and these places.
    pub repeated: bool,
}

/// A pass, with a bit for the side that each of its uses is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DispatchKey {
    pub pass: PassId,
    pub sides: u64,
}

/// A pass that came to one dispatch.
#[derive(Debug)]
pub struct Dispatched {
    pub call: Call,
    pub groups: [u32; 3],
    pub swaps: Vec<ResourceId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Groups {
    Direct([u32; 3]),
    /// An index into [`Recording::arguments`].
    Indirect(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Primitives {
    Direct { vertices: u32, instances: u32 },
    Indirect { buffer: Place, offset: usize },
}

#[derive(Clone, Debug)]
pub struct DrawCall {
    pub pass: PassId,
    pub call: Call,
    /// In [`Recording::places`]: the targets, then the depth if there is one.
    pub attachments: Range<usize>,
    /// Likewise the vertex buffers, then the indices if there are any.
    pub geometry: Range<usize>,
    /// In a multisampled draw, the attachments whose samples must first be filled from their textures.
    pub spread: Vec<Place>,
    pub clear: Option<[f64; 4]>,
    pub primitives: Primitives,
    /// x, y, width, height, and the two ends of the range of depths.
    pub viewport: Option<[f32; 6]>,
    pub scissor: Option<[u32; 4]>,
    pub stencil_reference: Option<u32>,
    pub blend_constant: Option<[f64; 4]>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Dispatch(Call, Groups),
    Draw(Box<DrawCall>),
    /// For textures that shaders cannot write. These two end the compute pass.
    ClearTexture {
        place: Place,
        value: [f64; 4],
    },
    CopyTexture {
        from: Place,
        to: Place,
        size: [u32; 3],
    },
    /// A point at which a resource is to be read. It counts only if the argument at `gate` is still not zero.
    Probe {
        resource: ResourceId,
        place: Place,
        gate: Option<usize>,
    },
}

#[derive(Clone, Debug)]
pub struct Command {
    /// The step that it is part of, if any.
    pub owner: Option<Step>,
    pub action: Action,
}

/// The work of one submission.
#[derive(Debug, Default)]
pub struct Recording {
    pub commands: Vec<Command>,
    pub places: Vec<Place>,
    pub offsets: Vec<u32>,
    /// Every uniform block of every dispatch, so that many ticks need one upload.
    pub values: Vec<u8>,
    /// Workgroup counts that the GPU may zero to skip a dispatch. The fourth word is for the loop's own use.
    pub arguments: Vec<[u32; 4]>,
    pub history_bytes: usize,
    pub dispatched: FxHashMap<DispatchKey, Arc<Dispatched>>,
    pub debug: DebugRecording,
}

impl Recording {
    pub fn clear(&mut self) {
        self.commands.clear();
        self.places.clear();
        self.offsets.clear();
        self.values.clear();
        self.arguments.clear();
        self.dispatched.clear();
        self.history_bytes = 0;
        self.debug = DebugRecording::default();
    }
}
