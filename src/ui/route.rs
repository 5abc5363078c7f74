//! Hash routes, so that the page works under any path of any static host.

use leptos::ev;
use leptos::prelude::*;
use url::form_urlencoded;

use super::widgets::{Glyph, Icon, commit_focused_field};
pub use crate::released::ui::route::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PageRoute {
    /// The chat with this id, or a new one.
    Chat(Option<String>),
    /// With the state that a shared link carries, if any.
    Playground(Option<String>),
    /// With the path of the open file, if any.
    Workflows(Option<String>),
    Documents,
    Settings,
    /// The example of the first screen. It has no entry in the sidebar.
    Example,
}

const EXAMPLE: &str = "example";

/// A screen's entry in the sidebar and the address bar.
pub(crate) struct ScreenEntry {
    /// In lower case, it is the first segment of the route.
    pub name: &'static str,
    pub icon: Glyph,
    /// Makes the route, given the rest of the address.
    pub route: fn(Option<String>) -> PageRoute,
}

pub(crate) const SCREENS: &[ScreenEntry] = &[
    entry("Chat", Icon::Chat.glyph(), PageRoute::Chat),
    entry("Documents", Icon::File.glyph(), |_| PageRoute::Documents),
    entry("Playground", Icon::Flask.glyph(), PageRoute::Playground),
    entry("Workflows", Icon::Workflow.glyph(), PageRoute::Workflows),
    entry("Settings", Glyph::GEAR, |_| PageRoute::Settings),
];

const fn entry(
    name: &'static str,
    icon: Glyph,
    route: fn(Option<String>) -> PageRoute,
) -> ScreenEntry {
    ScreenEntry { name, icon, route }
}

thread_local! {
    static CURRENT: ArcRwSignal<PageRoute> = ArcRwSignal::new(PageRoute::in_address_bar());
}

impl PageRoute {
    /// Reactive.
    pub fn current() -> Self {
        CURRENT.with(Get::get)
    }

    /// Goes there, as a click on a link would.
    pub fn go(self) {
        commit_focused_field();
        // A frame shares its history with the page around it, whose Back button would seem dead.
        if window()
            .parent()
            .ok()
            .flatten()
            .is_some_and(|it| it != window())
        {
            return self.replace();
        }
        // If the browser refuses, only the address bar falls behind.
        _ = location().set_hash(&self.href());
        self.make_current();
    }

    /// Goes there with no new entry in the browser's history.
    pub fn replace(self) {
        _ = location().replace(&format!("{}{}", page_address(), self.href()));
        self.make_current();
    }

    pub fn href(&self) -> String {
        let is_own = |screen: &&ScreenEntry| self.same_screen(&(screen.route)(None));
        let screen = SCREENS
            .iter()
            .find(is_own)
            .map_or(EXAMPLE, |screen| screen.name);
        let screen = screen.to_ascii_lowercase();
        let detail = match self {
            Self::Chat(detail) | Self::Playground(detail) | Self::Workflows(detail) => detail,
            Self::Documents | Self::Settings | Self::Example => &None,
        };
        let segments = detail.iter().flat_map(|detail| detail.split('/'));
        segments.fold(format!("#/{screen}"), |mut href, segment| {
            href.push('/');
            href.extend(form_urlencoded::byte_serialize(segment.as_bytes()));
            href
        })
    }

    /// The page of the manual that describes its screen.
    pub fn manual_page(&self) -> &'static str {
        match self {
            Self::Chat(_) => "chat.md",
            Self::Playground(_) => "playground.md",
            Self::Workflows(_) => "workflows.md",
            Self::Documents => "documents.md",
            Self::Settings => "servers.md",
            Self::Example => "steps.md",
        }
    }

    pub fn same_screen(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Keeps [`PageRoute::current`] in step with the address bar for the life of the page.
    pub(super) fn follow_address_bar() {
        window_event_listener(ev::hashchange, |_| {
            let route = Self::in_address_bar();
            if route != untrack(Self::current) {
                commit_focused_field();
                route.make_current();
            }
        });
    }

    fn in_address_bar() -> Self {
        let hash = location().hash().unwrap_or_default();
        let path = hash.trim_start_matches(['#', '/']);
        let (screen, detail) = path.split_once('/').unwrap_or((path, ""));
        let detail = form_urlencoded::parse(detail.as_bytes()).next();
        let detail = detail.map(|(text, _)| text.into_owned());
        let named = SCREENS
            .iter()
            .find(|it| it.name.to_ascii_lowercase() == screen);
        match named {
            Some(screen) => (screen.route)(detail),
            None if screen == EXAMPLE => Self::Example,
            None => Self::Chat(None),
        }
    }

    fn make_current(self) {
        CURRENT.with(|current| {
            if *current.read_untracked() != self {
                current.set(self);
            }
        });
    }
}

/// The page's address without its hash.
pub fn page_address() -> String {
    let href = location().href().unwrap_or_default();
    href.split('#').next().unwrap_or_default().to_owned()
}
