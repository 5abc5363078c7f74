//! The chat's Tools button, the question before a call, and the MCP servers in Settings.
//!
//! All but the button itself is in the part `tools`, which a chat without tools never loads.

mod adding;
mod approval;
mod panel;
mod server;
mod sign_in;
mod trial;

use leptos::prelude::*;

use super::open_chat::OpenChat;
use super::parts::{draw_with, part};
use super::setup::{Setup, tools};
use super::widgets::{Glyph, glyph_popover};
use crate::app::tools::{ToolQuestion, ToolsOn};

part!(tools, panel_view: fn() -> AnyView = panel::view);
part!(tools, approval_view: fn(ToolQuestion) -> AnyView = approval::view);
part!(tools, servers_view: fn() -> AnyView = server::section);

pub(crate) fn tools_button() -> AnyView {
    let open = OpenChat::expect();
    let count = move || {
        let count = tools::tools_on().among(&Setup::get().files()).count();
        (count > 0 && ToolsOn::apply_to(&open.header().workflow)).then(|| count.to_string())
    };
    let text = Signal::stored("Tools".to_owned());
    let panel = ViewFn::from(|| draw_with(panel_view(), |draw| draw()));
    let button = glyph_popover(Glyph::WRENCH, text, Some(text), panel);
    let style = move || count().map(|count| format!("--count: '{count}'"));
    view! { <div class="tools-button" style=style>{button}</div> }.into_any()
}

/// On any screen, since the editor, the playground and suites call tools too.
pub(crate) fn approval_question() -> AnyView {
    let question = Memo::new(|_| tools::question());
    let dialog =
        |question: ToolQuestion| draw_with(approval_view(), move |draw| draw(question.clone()));
    (move || question.get().map(dialog)).into_any()
}

pub(crate) fn servers_section() -> AnyView {
    draw_with(servers_view(), |draw| draw())
}
