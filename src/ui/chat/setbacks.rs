//! A reply's countdown to a retry, and the button that drops a parameter which a server refused.

use leptos::prelude::*;

use super::message::Row;
use super::row_memo::row_memo;
use crate::app::setup::parameters;
use crate::engine::log::RefusedParameter;
use crate::ui::parts::{act_with, part};
use crate::ui::setup::Setup;
use crate::ui::widgets::{retry_countdown, toast_with_undo};

part!(extras, parameter_remover: fn(Row, &RefusedParameter) -> Option<()> = leave_out);

pub(super) fn countdown(row: Row) -> AnyView {
    let pause = row_memo(move || row.open.replies.pause(row.chat, row.id));
    retry_countdown(pause.into())
}

/// For a failed reply. `retry` asks again.
pub(super) fn leave_out_button(row: Row, retry: impl Fn() + Copy + Send + 'static) -> AnyView {
    let button = move |refusal: RefusedParameter| {
        let label = format!("Go on without {}", refusal.parameter);
        let go_on = move |_| {
            let refusal = refusal.clone();
            act_with(parameter_remover(), move |leave_out| {
                let open = row.open;
                // The user may have pressed twice, or left, while the part loaded.
                if untrack(|| open.id() == Some(row.chat) && !open.replies.is_live(row.chat)) {
                    leave_out(row, &refusal);
                    retry();
                }
            });
        };
        view! { <button class="small" on:click=go_on>{label}</button> }
    };
    let refusal = row_memo(move || row.open.replies.refusal(row.id));
    (move || refusal.get().map(button)).into_any()
}

fn leave_out(row: Row, refusal: &RefusedParameter) -> Option<()> {
    let (setup, header) = (Setup::get(), row.open.chats.header(row.chat)?);
    let profile = setup.engine().profile(header.workflow.user.as_deref());
    let path = profile.ok()?.endpoint_path(&refusal.endpoint);
    let key = &refusal.parameter;
    let undo = setup.undoable_edit(|files| parameters::leave_out(files, &path, key));
    toast_with_undo(format!("This model is no longer sent {key}."), undo);
    Some(())
}
