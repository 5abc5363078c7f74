//! The page's [parts](crate::engine::parts): Rust that a first visit does not need is downloaded on first use.
//! `nesting` links the smaller ones into the larger.
//!
//! | part | holds |
//! | --- | --- |
//! | `talk` | the engine for a plain reply, and the running of one |
//! | `extras` | the rest of the engine, and what needs it outside the screens and panes |
//! | `masking` | what hides secrets in a run's events |
//! | `log` | the log of messages |
//! | `list` | the rows of the list of chats, and the purging of deleted ones |
//! | `controls` | what the first screens open on demand: the model panel, attachments, editing, search, dialogs |
//! | `panes` | the panes beside a chat |
//! | `screens` | every screen but the chat |
//! | `tools` | the Tools panel, the question before a call, and MCP servers in Settings |
//! | `suites` | the playground's comparison, with the libraries that read sheets and apply checks |
//! | `published_reader` | what reads a published assistant |
//! | `search` | a search of documents with no workflow, and a reply's sources |
//! | `worker` | what reads and indexes documents |

use std::rc::Rc;

use futures::future::{LocalBoxFuture, join};
use futures::{FutureExt, TryFutureExt};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets::{Alert, toast};
use crate::browser::site;
use crate::engine::parts::NotLoaded;

/// As the engine's `split!`. A part that parses workflows comes with the extras.
macro_rules! part {
    ($part:ident, $name:ident: $type:ty = $value:expr) => {
        async fn $name() -> Result<$type, $crate::engine::parts::NotLoaded> {
            $crate::engine::parts::split!($part, $name: $type = $value);
            if const { $crate::ui::parts::parses_workflows(stringify!($part)) } {
                return Ok(futures::future::try_join($name(), $crate::engine::extras::load()).await?.0);
            }
            $name().await
        }
    };
}
pub(crate) use part;

pub(crate) const fn parses_workflows(part: &str) -> bool {
    matches!(
        part.as_bytes(),
        b"extras" | b"panes" | b"screens" | b"suites" | b"tools"
    )
}

/// Calls `act` once `part` has loaded. If it does not, a toast says so.
pub fn act_with<Part>(
    part: impl Future<Output = Result<Part, NotLoaded>> + 'static,
    act: impl FnOnce(Part) + 'static,
) {
    spawn_local(async move {
        match part.await {
            Ok(part) => act(part),
            Err(cause) => toast(cause.to_string()),
        }
    });
}

/// Draws with `part`: at once if it and the parts' styles have loaded, and otherwise when they arrive.
pub fn draw_with<Part: Copy + 'static>(
    part: impl Future<Output = Result<Part, NotLoaded>> + 'static,
    draw: impl Fn(Part) -> AnyView + 'static,
) -> AnyView {
    let draw = part.map_ok(|part| Rc::new(move || draw(part)) as Draw);
    draw_when_loaded(draw.boxed_local())
}

type Draw = Rc<dyn Fn() -> AnyView>;

/// Not generic, so that the wasm holds one copy of it.
fn draw_when_loaded(draw: LocalBoxFuture<'static, Result<Draw, NotLoaded>>) -> AnyView {
    let both = join(draw, site::load_styles());
    let mut draw = both
        .map(|(draw, has_styles)| draw.and_then(|draw| has_styles.then_some(draw).ok_or(NotLoaded)))
        .boxed_local();
    let loaded = RwSignal::new_local((&mut draw).now_or_never());
    if loaded.read_untracked().is_none() {
        spawn_local(draw.map(move |draw| _ = loaded.try_set(Some(draw))));
    }
    let view = move || match loaded.get() {
        Some(Ok(draw)) => untrack(&*draw),
        Some(Err(cause)) => failed(cause),
        None => waiting(),
    };
    view.into_any()
}

fn waiting() -> AnyView {
    view! { <p class="part-waiting muted" role="status">"Loading…"</p> }.into_any()
}

fn failed(cause: NotLoaded) -> AnyView {
    view! { <div class="part-failed"><Alert>{cause.to_string()}</Alert></div> }.into_any()
}
