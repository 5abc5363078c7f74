use leptos::prelude::*;

use super::{KeyField, Setup};
use crate::app::setup::origins::CallHelp;
use crate::browser::network;
use crate::engine::config::FileKind;
use crate::engine::{Error, ErrorKind};
use crate::ui::route::PageRoute;
use crate::ui::site;

/// Offers a fix for a failed run, or a link to the screen that has one.
///
/// Why a server could not be reached is already in the error, since the host finds that out.
#[component]
pub fn FailureHelp(error: Error) -> impl IntoView {
    match error.kind() {
        ErrorKind::Server { status: Some(400) } if error.cause().contains("context") => {
            let advice = "If the chat no longer fits, lower Context size under the model's button above, so that less of it is sent.";
            view! { <p>{advice}</p> }.into_any()
        }
        ErrorKind::Server {
            status: Some(401 | 403..=405),
        }
        | ErrorKind::Connection { .. } => call_help(error),
        ErrorKind::Missing { what: FileKind::Workflow, .. } if error.place().file.is_none() => {
            view! { <p>"If this chat's workflow or assistant was deleted, pick another above, and press Retry."</p> }.into_any()
        }
        ErrorKind::Missing { .. } => link(PageRoute::Workflows(None), "See what is missing"),
        _ => ().into_any(),
    }
}

fn call_help(error: Error) -> AnyView {
    let setup = Setup::get();
    let help = Memo::new(move |_| CallHelp::of(&error, &setup.files(), &network::page_origin()));
    let draw = move || match help.get() {
        Some(help) => view! {
            {help.advice.map(|advice| view! { <p>{advice}</p> })}
            {help.key_for.map(|origin| view! { <KeyField origin label="API key" /> })}
            {match help.file {
                Some(path) => link(PageRoute::Workflows(Some(path)), "Open the endpoint's file"),
                None => link(PageRoute::Settings, "Manage servers"),
            }}
        }
        .into_any(),
        None if setup.has_model() => link(PageRoute::Settings, "Manage servers"),
        None => link(PageRoute::Settings, "Connect a server in Settings"),
    };
    draw.into_any()
}

fn link(route: PageRoute, text: &'static str) -> AnyView {
    let is_there = route == PageRoute::Settings || !site::is_chat_only();
    is_there
        .then(|| view! { <p><a href=route.href()>{text}</a></p> })
        .into_any()
}
