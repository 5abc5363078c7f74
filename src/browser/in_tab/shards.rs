//! The files of a split model as one blob, so that it is stored, replaced and restored whole.
//!
//! The blob's media type lists their sizes. Browsers drop a type's parameters, so they are in the subtype.

use js_sys::Array;
use web_sys::{Blob, BlobPropertyBag};

const MEDIA_TYPE: &str = "application/x.gguf-shards.v1.";

/// Nothing is copied. A single file stays as it is.
pub(super) fn join(shards: &[Blob]) -> Option<Blob> {
    if let [only] = shards {
        return Some(only.clone());
    }
    let sizes = Vec::from_iter(shards.iter().map(|it| (it.size() as u64).to_string()));
    let options = BlobPropertyBag::new();
    options.set_type(&[MEDIA_TYPE, &sizes.join(".")].concat());
    Blob::new_with_blob_sequence_and_options(&Array::from_iter(shards), &options).ok()
}

pub(super) fn split(model: &Blob) -> Array {
    let media_type = model.type_();
    let Some(sizes) = media_type.strip_prefix(MEDIA_TYPE) else {
        return Array::of1(model);
    };
    let mut end = 0.0;
    let shard = |size: &str| {
        let start = end;
        end += size.parse::<u64>().ok()? as f64;
        model.slice_with_f64_and_f64(start, end).ok()
    };
    sizes.split('.').filter_map(shard).collect()
}
