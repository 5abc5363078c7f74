//! One tool of an MCP server, with a form that tries it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value;
use web_sys::{HtmlDetailsElement, SubmitEvent};

use crate::app::tools::servers::blank_arguments;
use crate::engine::config::parse_json;
use crate::engine::text::cut_with_note;
use crate::engine::tools::{McpServer, McpTool};
use crate::ui::setup::{Setup, tools};
use crate::ui::storage::typed::{TypedText, place_in};
use crate::ui::widgets::{Icon, error_alert, toast_with_undo};

const SHOWN_CHARACTERS: usize = 20_000;

#[derive(Clone)]
enum Trial {
    Idle,
    Running,
    Ended(Result<String, String>),
}

pub(super) fn tool(server: &str, url: &str, tool: &McpTool) -> AnyView {
    let (server, url, tool) = (
        server.to_owned(),
        StoredValue::new(url.to_owned()),
        StoredValue::new(tool.clone()),
    );
    let (is_open, digest) = (RwSignal::new(false), tool.read_value().digest());
    let is_allowed = Memo::new(move |_| {
        tools::approvals().digest(&url.read_value(), &tool.read_value().name) == Some(&digest)
    });
    let ask_again = move |_| {
        let (url, tool) = (url.get_value(), tool.get_value());
        tools::change_approvals(|all| all.set(&url, &tool.name, None));
        toast_with_undo(
            format!("Calls of {} wait for you again.", tool.name),
            move || {
                tools::change_approvals(|all| all.set(&url, &tool.name, Some(&tool.digest())));
            },
        );
    };
    let body = move || {
        is_open.get().then(|| view! {
            <div class="stack">
                <p class="tool-text" dir="auto" tabindex="0" hidden=tool.read_value().description.is_empty()>{tool.get_value().description}</p>
                <div class="row" hidden=move || !is_allowed.get()>
                    <button class="small" on:click=ask_again>"Ask before each call"</button>
                </div>
                {untrack(|| form(server.clone(), &tool.read_value()))}
            </div>
        })
    };
    view! {
        <details class="step-text mcp-tool" on:toggle=move |event| _ = is_open.try_set(event_target::<HtmlDetailsElement>(&event).open())>
            <summary>
                {Icon::ChevronRight.view()}
                <code class="truncate">{tool.get_value().name}</code>
                <span class="badge" hidden=move || !is_allowed.get()>"Always allowed"</span>
            </summary>
            {body}
        </details>
    }
    .into_any()
}

fn form(server: String, tool: &McpTool) -> AnyView {
    let place = place_in(&McpServer::path(&server), &tool.name);
    let arguments = TypedText::at(&place, Signal::stored(blank_arguments(tool)));
    let (name, trial) = (tool.name.clone(), RwSignal::new(Trial::Idle));
    let label = format!("Arguments of {name}");
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        trial.set(Trial::Running);
        let (server, name, arguments) = (server.clone(), name.clone(), untrack(|| arguments.get()));
        spawn_local(async move {
            _ = trial.try_set(Trial::Ended(call(&server, &name, &arguments).await))
        });
    };
    let outcome = move || match trial.get() {
        Trial::Idle => ().into_any(),
        Trial::Running => view! { <p class="muted" role="status">"Calling it…"</p> }.into_any(),
        Trial::Ended(Ok(result)) => {
            view! { <pre class="tool-text" role="status" dir="auto" tabindex="0">{result}</pre> }
                .into_any()
        }
        Trial::Ended(Err(why)) => error_alert(why),
    };
    view! {
        <form class="stack" on:submit=submit>
            <label class="field">
                <span>"Arguments, as JSON"</span>
                <textarea class="mono" rows="4" spellcheck="false" aria-label=label prop:value=move || arguments.get() on:input=arguments.on_input() />
            </label>
            <div class="field">
                <span>"Schema"</span>
                <pre class="tool-text tool-schema" tabindex="0">{format!("{:#}", tool.parameters)}</pre>
            </div>
            <div class="row">
                <button type="submit" class="small" disabled=move || matches!(*trial.read(), Trial::Running)>{Icon::Play.view()} "Try it"</button>
            </div>
            {outcome}
        </form>
    }
    .into_any()
}

/// Gives what a model would get.
async fn call(server: &str, tool: &str, arguments: &str) -> Result<String, String> {
    let Value::Object(arguments) = parse_json(arguments).map_err(|it| it.to_string())? else {
        return Err("write the arguments as a JSON object, in { and }.".to_owned());
    };
    let client = untrack(|| Setup::get().engine())
        .mcp_client(server)
        .map_err(|it| it.to_string())?;
    let result = client.call(tool, &arguments, client.server.timeout).await;
    match result.map_err(|it| it.to_string())?.into_words() {
        Ok(words) => Ok(cut_with_note(&words, SHOWN_CHARACTERS)),
        Err(words) => Err(format!(
            "the tool failed: {}",
            cut_with_note(&words, SHOWN_CHARACTERS)
        )),
    }
}
