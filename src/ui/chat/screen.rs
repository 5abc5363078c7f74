//! The chat screen's layout, or the welcome until there is a model.

use leptos::prelude::*;

use super::composer::Composer;
use super::conversation::Conversation;
use super::inspector::{Inspector, InspectorPane, Pane, PaneButton};
use crate::app::setup::{Model, WorkflowChoice};
use crate::app::workflows::assistant::with_own_model;
use crate::ui::open_chat::OpenChat;
use crate::ui::route::PageRoute;
use crate::ui::setup::welcome::Welcome;
use crate::ui::setup::{ModelEntry, ModelOwner, ModelPicker, Setup, WorkflowSelect};
use crate::ui::site;
use crate::ui::steps::Viewing;
use crate::ui::widgets::Icon;

#[component]
pub fn ChatScreen() -> impl IntoView {
    let open = OpenChat::expect();
    // Stored chats can be read with no model.
    let can_chat =
        move || Setup::get().has_model() || open.id().is_some() || site::assistant().asks_first();
    let welcome = || view! { <Welcome on_ready=|| PageRoute::Chat(None).replace() /> };
    view! {
        <Show when=can_chat fallback=welcome>
            <Chat />
        </Show>
    }
    .into_any()
}

#[component]
fn Chat() -> impl IntoView {
    let open = OpenChat::expect();
    provide_context(Inspector(RwSignal::new(None)));
    Viewing::provide(open);
    name_tab_after(open);
    let workflow = Memo::new(move |_| open.header().workflow);
    let fixed = Memo::new(move |_| with_own_model(&Setup::get().files(), &workflow.read()));
    own_model(open, fixed);
    view! {
        <div class="chat">
            <div class="screen">
                {if site::is_chat_only() { visitors_bar() } else { bar(open, workflow, fixed) }}
                {move || view! { <Conversation chat=open.id() /> }}
                <Composer />
            </div>
            <InspectorPane />
        </div>
    }
    .into_any()
}

/// A change of model that is made while a chat is open is that chat's.
fn own_model(open: OpenChat, fixed: Memo<Option<(String, String)>>) {
    provide_context(ModelOwner {
        model: Memo::new(move |_| open.model()),
        has_choice: Memo::new(move |_| {
            fixed.read().is_none() && ModelEntry::all().len() > 1 && !site::is_chat_only()
        }),
        use_model: Callback::new(move |()| open.use_model()),
    });
    Effect::watch(
        || Setup::get().model_changed.track(),
        move |(), _, _| open.keep_model(),
        false,
    );
}

fn bar(
    open: OpenChat,
    workflow: Memo<WorkflowChoice>,
    fixed: Memo<Option<(String, String)>>,
) -> AnyView {
    let about = move || Setup::get().description(&workflow.read());
    view! {
        <div class="screen-bar">
            <h1 class="visually-hidden">"Chat"</h1>
            <div class="chat-pickers">
                <WorkflowSelect value=workflow on_change=move |it| open.choose_workflow(it) attr:aria-describedby="workflow-about" />
                <span id="workflow-about" class="hint truncate" dir="auto" title=about>{about}</span>
                {move || fixed.get().map_or_else(|| view! { <ModelPicker /> }.into_any(), fixed_model)}
            </div>
            <PaneButton pane=Pane::Memory icon=Icon::Bulb />
            <PaneButton pane=Pane::Options icon=Icon::Sliders />
        </div>
    }
    .into_any()
}

/// In place of the picker, which would change nothing.
fn fixed_model((path, model): (String, String)) -> AnyView {
    view! {
        <a class="button quiet popover-button" href=PageRoute::Workflows(Some(path)).href() title="This assistant always uses this model">
            {Icon::Chip.view()} <span class="truncate">{Model::label(&model).to_owned()}</span>
        </a>
    }
    .into_any()
}

/// A visitor can change a model that they have chosen themselves.
fn visitors_bar() -> AnyView {
    let has_own_model = || Setup::get().has_model() && !site::assistant().page.auto_connect;
    view! {
        <div class="screen-bar">
            <h1 class="site-name truncate">{site::title()}</h1>
            <Show when=has_own_model><div class="chat-pickers site-model"><ModelPicker /></div></Show>
        </div>
    }
    .into_any()
}

fn name_tab_after(open: OpenChat) {
    let site = StoredValue::new(document().title());
    Effect::new(move || match open.header().title.as_str() {
        "" => document().set_title(&site.read_value()),
        title => document().set_title(&format!("{title} · {}", site.get_value())),
    });
    on_cleanup(move || document().set_title(&site.read_value()));
}
