//! Collections of documents, and the search for their passages.
//!
//! A collection is a folder of workspace files. Beside its documents it may hold [`Settings`], and a folder
//! `_index` with what has been worked out ahead. That can be worked out again, so an index file that is stale or cannot
//! be read is ignored.

mod anchors;
mod blocks;
mod collection;
mod document;
pub(crate) mod front_matter;
pub(crate) mod html;
mod index_file;
mod library;
mod outline;
mod passage;
mod segment;
mod settings;
mod vectors;

pub(crate) use blocks::PAGE_BREAK;
pub(crate) use collection::{Collection, Mode, Query};
pub(crate) use document::{Document, Format, is_document, original_path};
pub(crate) use index_file::{INDEX_FOLDER, indexed_folders, is_index_file};
pub(crate) use library::{Indexer, Library};
pub use passage::Passage;
pub(crate) use segment::Segment;
pub(crate) use settings::Settings;
pub(crate) use vectors::Embed;

/// How much of some work is done, and how much there is.
pub(crate) type OnProgress<'a> = &'a dyn Fn(usize, usize);
