use leptos::prelude::*;

use super::Icon;

/// An error, shown where it happened. Line breaks in its text are kept.
#[component]
pub fn Alert(children: Children) -> impl IntoView {
    callout("callout danger", "alert", Icon::Error, children)
}

/// An [`Alert`] with an error's words, which it starts with a capital.
pub fn error_alert(text: String) -> AnyView {
    view! { <Alert><p class="sentence">{text}</p></Alert> }.into_any()
}

/// Something worth knowing that is not a failure.
#[component]
pub fn Notice(#[prop(optional)] warning: bool, children: Children) -> impl IntoView {
    if warning {
        callout("callout warning", "status", Icon::Warning, children)
    } else {
        callout("callout", "status", Icon::Info, children)
    }
}

fn callout(class: &'static str, role: &'static str, icon: Icon, children: Children) -> AnyView {
    view! {
        <div class=class role=role>
            {icon.view()}
            <div class="callout-body">{children()}</div>
        </div>
    }
    .into_any()
}

/// The content of a notice that offers one action.
pub fn text_with_button(text: String, action: &'static str, act: Callback<()>) -> AnyView {
    view! {
        <div class="notice-row">
            <p class="grow">{text}</p>
            <button class="small" on:click=move |_| act.run(())>{action}</button>
        </div>
    }
    .into_any()
}
