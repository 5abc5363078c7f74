//! Publishing a site, and keeping a visitor's chats in step with the published one.

mod contents;
mod following;
mod form;
mod look;
mod section;

pub(super) use following::follow_site;
pub(super) use section::Publisher;
