//! Saves a chat's options as an assistant.

use leptos::prelude::*;

use crate::app::setup::Model;
use crate::app::storage::typed::of_chat;
use crate::app::tools::{Offer, ToolsOn};
use crate::app::workflows::assistant::Assistant;
use crate::ui::form::FormDialog;
use crate::ui::open_chat::OpenChat;
use crate::ui::setup::{Setup, tools};
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::{Icon, toast_with_undo};

pub(super) fn button(open: OpenChat) -> AnyView {
    let is_open = RwSignal::new(false);
    let close = Callback::new(move |()| _ = is_open.try_set(false));
    view! {
        <div class="row"><button on:click=move |_| is_open.set(true)>{Icon::Person.view()} "Save as an assistant"</button></div>
        {move || is_open.get().then(|| untrack(|| dialog(open, close)))}
    }
    .into_any()
}

fn dialog(open: OpenChat, close: Callback<()>) -> AnyView {
    let (setup, header, server) = (Setup::get(), open.header(), open.model());
    let name = TypedText::at(&(of_chat(open.id()) + "assistant"), String::new());
    let (files, tools_on) = (setup.files(), tools::tools_on());
    let tools = tools_on
        .among(&files)
        .filter(|_| ToolsOn::apply_to(&header.workflow));
    let tools: Vec<Offer> = tools.cloned().collect();
    let names = Vec::from_iter(tools.iter().map(|tool| tool.words().0)).join(", ");
    let about = format!(
        "It is a workflow of one step, with this system prompt{}. Type / in the message box to pick it.",
        if tools.is_empty() {
            String::new()
        } else {
            format!(" and these tools: {names}")
        }
    );
    let keeps_model = RwSignal::new(true);
    let model_switch = server.as_ref().map(|server| {
        let label = format!("Always use {}, with these samplers", Model::label(&server.model));
        view! { <label class="check"><input type="checkbox" bind:checked=keeps_model /> {label}</label> }
    });
    let act = Callback::new(move |()| {
        let typed = name.get();
        let assistant = Assistant {
            name: typed.trim(),
            system_prompt: &header.system_prompt,
            tools: tools.iter().map(Offer::entry).collect(),
            server: server.as_ref().filter(|_| keeps_model.get()),
        };
        let files = assistant
            .files(&setup.files())
            .map_err(|it| it.to_string())?;
        name.typed.clear();
        toast_with_undo(
            format!("Saved the assistant “{}”", assistant.name),
            setup.undoable_write(&files),
        );
        Ok(())
    });
    view! {
        <FormDialog title="Save as an assistant" verb="Save" act close typed=Some(name.typed) discarded="Discarded the name.">
            <label class="field">
                <span>"Name"</span>
                <input autofocus dir="auto" prop:value=move || name.get() on:input=name.on_input() />
            </label>
            {model_switch}
            <p class="hint">{about}</p>
        </FormDialog>
    }
    .into_any()
}
