//! Code splitting: Rust that a first visit does not need is downloaded on first use.
//!
//! With the feature `split`, the build moves all that is reached only through [`part!`] into wasm
//! files of its own. Any other reference to that code moves it back into the first download.
//!
//! | part | holds |
//! | --- | --- |
//! | `talk` | the engine, the running of a reply, and a chat's exports |
//! | `log` | the log of messages, and a search of documents |
//! | `panes` | the panes beside a chat |
//! | `controls` | what the first screens open on demand: the model panel, attachments, search, dialogs |
//! | `list` | the rows of the list of chats |
//! | `imports` | what reads the exports of other apps |
//! | `screens` | every screen but the chat |
//! | `tools` | the Tools panel, the question before a call, and MCP servers in Settings |
//! | `suites` | the playground's comparison, with the libraries that read sheets and apply checks |
//! | `published_reader` | what reads a published assistant |
//! | `site_workflows` | what connects its workflow to a visitor's model, which takes the engine's analysis |
//! | `worker` | what reads and indexes documents |

use std::rc::Rc;

use futures::future::{LocalBoxFuture, join};
use futures::{FutureExt, TryFutureExt};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets::{Alert, toast};
use crate::browser::site;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("A part of the page did not load. Check your connection, then reload.")]
pub struct NotLoaded;

#[cfg(feature = "split")]
impl From<wasm_split_helpers::SplitLoaderError> for NotLoaded {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

/// Declares `async fn $name() -> Result<$type, NotLoaded>`, which downloads `$part` once and
/// returns `$value`: a function pointer, or a struct of them.
macro_rules! part {
    ($part:ident, $name:ident: $type:ty = $value:expr) => {
        #[cfg(feature = "split")]
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn $name() -> Result<$type, $crate::ui::parts::NotLoaded> {
            let value: $type = $value;
            Ok(value)
        }

        #[cfg(not(feature = "split"))]
        async fn $name() -> Result<$type, $crate::ui::parts::NotLoaded> {
            let value: $type = $value;
            Ok(value)
        }
    };
}
pub(crate) use part;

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
