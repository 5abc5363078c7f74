//! The icons: strokes on a grid of 20 by 20, in the colour of the text.

use leptos::prelude::*;

/// The drawing of an icon. New ones are added here, since [`Icon`] is released and cannot grow.
#[derive(Clone, Copy)]
pub(crate) struct Glyph(&'static str);

#[rustfmt::skip]
impl Glyph {
    pub const BOOK: Self = Self("M10 5.5C8 4 5 3.8 2.5 4.5v11c2.5-.7 5.5-.5 7.5 1 2-1.5 5-1.7 7.5-1v-11C15 3.8 12 4 10 5.5zv11");
    pub const COLUMNS: Self = Self("M3 4h14v12H3zM10 4v12");
    pub const GEAR: Self = Self("M8.5 2.5h3l.5 2.2 1.6.9 2.1-.7 1.5 2.6-1.6 1.6v1.8l1.6 1.6-1.5 2.6-2.1-.7-1.6.9-.5 2.2h-3L8 15.3l-1.6-.9-2.1.7-1.5-2.6 1.6-1.6V9.1L2.8 7.5l1.5-2.6 2.1.7L8 4.7zM8 10a2 2 0 1 0 4 0a2 2 0 1 0 -4 0");
    pub const GLOBE: Self = Self("M2.5 10a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0 -15 0h15M10 2.5c-4 4-4 11 0 15c4-4 4-11 0-15");
    pub const QUESTION: Self = Self("M2.5 10a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0 -15 0M7.8 8a2.2 2.2 0 1 1 3.2 2q-1 .5-1 1.3M10 13.8v.1");
    pub const WRENCH: Self = Self("M13.5 3.1a4.5 4.5 0 0 0-5.2 6L3.5 14a1.8 1.8 0 0 0 2.5 2.5l4.9-4.8a4.5 4.5 0 0 0 6-5.2L14 9.3 11.2 8.8 10.7 6z");
}

impl Glyph {
    /// Hidden from screen readers, so its parent must have the accessible name.
    pub fn view(self) -> AnyView {
        view! {
            <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
                <path d=self.0 />
            </svg>
        }
        .into_any()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    ArrowDown,
    ArrowUp,
    Attach,
    Bulb,
    Chat,
    Check,
    ChevronDown,
    ChevronLeft,
    ChevronRight,
    Chip,
    Clock,
    Close,
    Code,
    Copy,
    Download,
    Edit,
    Error,
    Eye,
    File,
    Flask,
    Folder,
    Image,
    Info,
    Link,
    Logo,
    Menu,
    More,
    Person,
    Pin,
    Play,
    Plus,
    Redo,
    Refresh,
    Search,
    Server,
    Sliders,
    Steps,
    Stop,
    Trash,
    Undo,
    Upload,
    Warning,
    Workflow,
}

impl Icon {
    /// Hidden from screen readers, so its parent must have the accessible name.
    pub fn view(self) -> AnyView {
        self.glyph().view()
    }

    pub(crate) const fn glyph(self) -> Glyph {
        Glyph(self.path())
    }

    #[rustfmt::skip]
    const fn path(self) -> &'static str {
        match self {
            Self::ArrowDown => "M10 4v12M5 11l5 5 5-5",
            Self::ArrowUp => "M10 16V4M5 9l5-5 5 5",
            Self::Attach => "M14.5 7v6a4.5 4.5 0 0 1-9 0V5.5a3 3 0 0 1 6 0V13a1.5 1.5 0 0 1-3 0V7",
            Self::Bulb => "M8 17.5h4M7.5 14.5v-2a5.3 5.3 0 1 1 5 0v2z",
            Self::Chat => "M5 3.5h10q2 0 2 2v6.5q0 2-2 2H9.5L6 17v-3H5q-2 0-2-2V5.5q0-2 2-2z",
            Self::Check => "M4 10.5l4 4 8-9",
            Self::ChevronDown => "M5 7.5l5 5 5-5",
            Self::ChevronLeft => "M12.5 5l-5 5 5 5",
            Self::ChevronRight => "M7.5 5l5 5-5 5",
            Self::Chip => "M7 5h6q2 0 2 2v6q0 2-2 2h-6q-2 0-2-2v-6q0-2 2-2zM8 2v3M12 2v3M8 15v3M12 15v3M2 8h3M2 12h3M15 8h3M15 12h3",
            Self::Clock => "M2.5 10a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0 -15 0M10 6v4l2.5 2",
            Self::Close => "M5 5l10 10M15 5L5 15",
            Self::Code => "M6.5 6l-4 4 4 4M13.5 6l4 4-4 4M11 4.5l-2 11",
            Self::Copy => "M9 7h6q2 0 2 2v6q0 2-2 2h-6q-2 0-2-2v-6q0-2 2-2zM13 4.5Q13 3 11 3H5Q3 3 3 5v6q0 2 1.5 2",
            Self::Download => "M10 3v10M6 9l4 4 4-4M3.5 14v1q0 2 2 2h9q2 0 2-2v-1",
            Self::Edit => "M3.5 16.5l.8-3.8 9-9q1.5-1.2 3 0t0 3l-9 9zM12 5l3 3",
            Self::Error => "M2.5 10a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0 -15 0M10 6v4.5M10 13.6v.1",
            Self::Eye => "M2 10q3-5.5 8-5.5t8 5.5q-3 5.5-8 5.5T2 10zM8 10a2 2 0 1 0 4 0a2 2 0 1 0 -4 0",
            Self::File => "M11.5 2.5h-5q-2 0-2 2v11q0 2 2 2h7q2 0 2-2v-9zM11 3v4h4",
            Self::Flask => "M7 3h6M8 3v5l-4.2 7q-.8 2 1.2 2h10q2 0 1.2-2L12 8V3M5.5 12.5h9",
            Self::Folder => "M2.5 6q0-2 2-2h3l2 2h6q2 0 2 2v6q0 2-2 2h-11q-2 0-2-2z",
            Self::Image => "M5 3.5h10q2 0 2 2v9q0 2-2 2h-10q-2 0-2-2v-9q0-2 2-2zM3 14l4.5-4.5 7 7M12 7.5a1 1 0 1 0 2 0a1 1 0 1 0 -2 0",
            Self::Info => "M2.5 10a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0 -15 0M10 9.5V14M10 6.3v.1",
            Self::Link => "M8 12l4-4M9 5.5l1-1a3.9 3.9 0 0 1 5.5 5.5l-1 1M11 14.5l-1 1A3.9 3.9 0 0 1 4.5 10l1-1",
            Self::Logo => "M7 3v7M7 16v1M13 3v1M13 10v7M3 7h1M10 7h7M3 13h7M16 13h1",
            Self::Menu => "M3 5.5h14M3 10h14M3 14.5h14",
            Self::More => "M3.9 10a0.6 0.6 0 1 0 1.2 0a0.6 0.6 0 1 0 -1.2 0M9.4 10a0.6 0.6 0 1 0 1.2 0a0.6 0.6 0 1 0 -1.2 0M14.9 10a0.6 0.6 0 1 0 1.2 0a0.6 0.6 0 1 0 -1.2 0",
            Self::Person => "M7 6.5a3 3 0 1 0 6 0a3 3 0 1 0 -6 0M4 17q.5-5 6-5t6 5",
            Self::Pin => "M7 3h6M8 3v5l-3 4h10l-3-4V3M10 12v5.5",
            Self::Play => "M6 4l10 6-10 6z",
            Self::Plus => "M10 4v12M4 10h12",
            Self::Redo => "M13 4l3.5 3.5L13 11M16.5 7.5H8a4.2 4.2 0 0 0 0 8.5h4",
            Self::Refresh => "M16.3 11.5A6.5 6.5 0 1 1 15.5 6.5M16 2.5V7h-4.5",
            Self::Search => "M3.5 9a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0 -11 0M13 13l4 4",
            Self::Server => "M4.5 3.5h11q1.5 0 1.5 1.5v2.5q0 1.5-1.5 1.5h-11q-1.5 0-1.5-1.5v-2.5q0-1.5 1.5-1.5zM4.5 11h11q1.5 0 1.5 1.5v2.5q0 1.5-1.5 1.5h-11q-1.5 0-1.5-1.5v-2.5q0-1.5 1.5-1.5zM6 6.25h.1M6 13.75h.1",
            Self::Sliders => "M3 6h2M9 6h8M3 14h8M15 14h2M5 6a2 2 0 1 0 4 0a2 2 0 1 0 -4 0M11 14a2 2 0 1 0 4 0a2 2 0 1 0 -4 0",
            Self::Steps => "M3 5h7M6 10h8M11 15h6",
            Self::Stop => "M6.5 5.5h7q1 0 1 1v7q0 1-1 1h-7q-1 0-1-1v-7q0-1 1-1z",
            Self::Trash => "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5l.7 10q.1 1.5 1.6 1.5h5.4q1.5 0 1.6-1.5l.7-10M8.5 9v4.5M11.5 9v4.5",
            Self::Undo => "M7 4L3.5 7.5 7 11M3.5 7.5H12a4.2 4.2 0 0 1 0 8.5H8",
            Self::Upload => "M10 13V3M6 7l4-4 4 4M3.5 14v1q0 2 2 2h9q2 0 2-2v-1",
            Self::Warning => "M10 3l7.8 13.5H2.2zM10 8.5v3M10 14v.1",
            Self::Workflow => "M4.5 3h3q1.5 0 1.5 1.5v3q0 1.5-1.5 1.5h-3q-1.5 0-1.5-1.5v-3q0-1.5 1.5-1.5zM12.5 11h3q1.5 0 1.5 1.5v3q0 1.5-1.5 1.5h-3q-1.5 0-1.5-1.5v-3q0-1.5 1.5-1.5zM6 9v3q0 2 2 2h3",
        }
    }
}
