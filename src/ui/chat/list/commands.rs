//! The screens, workflows and models that the words in the search box name.

use leptos::prelude::*;

use super::arrows::move_focus;
use crate::app::setup::{Choice, Model};
use crate::engine::fold::has_words;
use crate::ui::backup::go_to_import;
use crate::ui::chat::composer::focus_composer;
use crate::ui::open_chat::OpenChat;
use crate::ui::route::{PageRoute, SCREENS};
use crate::ui::setup::{ModelEntry, Setup};
use crate::ui::widgets::{Glyph, Icon};

const MOST_SHOWN: usize = 6;

#[derive(Clone, PartialEq)]
enum Command {
    /// By its index in [`SCREENS`].
    Screen(usize),
    Import,
    Workflow(Choice),
    Model(ModelEntry),
}

impl Command {
    fn all() -> impl Iterator<Item = Self> {
        let workflows = Setup::get().choices().into_iter().map(Self::Workflow);
        let models = ModelEntry::all().into_iter().map(Self::Model);
        (0..SCREENS.len())
            .map(Self::Screen)
            .chain([Self::Import])
            .chain(workflows)
            .chain(models)
    }

    /// Its icon, its name and its kind.
    fn look(&self) -> (Glyph, &str, &'static str) {
        match self {
            Self::Screen(index) => (SCREENS[*index].icon, SCREENS[*index].name, "Screen"),
            Self::Import => (Icon::Upload.glyph(), "Import chats", "Settings"),
            Self::Workflow(choice) => (Icon::Workflow.glyph(), &choice.label, "Workflow"),
            Self::Model(entry) => (Icon::Chip.glyph(), Model::label(&entry.model), "Model"),
        }
    }

    fn run(&self, open: OpenChat) {
        let to_chat = || {
            if !matches!(PageRoute::current(), PageRoute::Chat(_)) {
                PageRoute::Chat(None).go();
            }
            request_animation_frame(focus_composer);
        };
        match self {
            Self::Screen(index) => (SCREENS[*index].route)(None).go(),
            Self::Import => go_to_import(),
            Self::Workflow(choice) => {
                to_chat();
                open.choose_workflow(choice.workflow.clone());
            }
            Self::Model(entry) => {
                to_chat();
                open.choose_model(entry);
            }
        }
    }
}

pub(super) fn view(query: RwSignal<String>) -> AnyView {
    let open = OpenChat::expect();
    let all = Memo::new(|_| Vec::from_iter(Command::all()));
    let found = Memo::new(move |_| {
        let (all, query) = (all.read(), query.read());
        let found = all.iter().filter(|it| has_words(it.look().1, &query));
        Vec::from_iter(found.take(MOST_SHOWN).cloned())
    });
    let button = move |command: Command| {
        let (icon, name, kind) = command.look();
        let name = name.to_owned();
        let run = move |_| {
            query.set(String::new());
            command.run(open);
        };
        view! {
            <button class="menu-item chat-command" on:click=run on:keydown=move_focus>
                {icon.view()} <span class="truncate grow" dir="auto">{name}</span> " " <small>{kind}</small>
            </button>
        }
    };
    view! { <div class="chat-commands">{move || found.get().into_iter().map(button).collect_view()}</div> }.into_any()
}
