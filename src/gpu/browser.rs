//! What a shader needs before naga writes it out as WGSL for a browser.

use naga::proc::IndexableLength;
use naga::{ArraySize, Module, Type, TypeInner};

/// naga leaves out the element type of an array whose length is an override. Those are filled by now.
pub fn spell_out_lengths(module: &mut Module) {
    let mut known = Vec::new();
    for (handle, ty) in module.types.iter() {
        if let TypeInner::Array { base, size: size @ ArraySize::Pending(_), stride } = ty.inner
            && let Ok(IndexableLength::Known(length)) = size.resolve(module.to_ctx())
            && let Some(length) = std::num::NonZeroU32::new(length)
        {
            // No two types of a module may be equal, and the name of an array is never written out.
            let name = Some(format!("sized_{}", handle.index()));
            known.push((
                handle,
                Type { name, inner: TypeInner::Array { base, size: ArraySize::Constant(length), stride } },
            ));
        }
    }
    for (handle, ty) in known {
        module.types.replace(handle, ty);
    }
}
