//! Panels that open beside a button. The browser closes them on Esc and on a click outside.

use std::sync::atomic::{AtomicUsize, Ordering};

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ToggleEvent};

use super::{Glyph, Icon, commit_focused_field, event_within};

/// A button with a panel, whose children exist only while it is open.
///
/// The button shows `icon`, then `text` if there is any. `label` is its name and its tooltip.
#[component]
pub fn Popover(
    icon: Icon,
    #[prop(into)] label: Signal<String>,
    #[prop(into, optional)] text: Option<Signal<String>>,
    children: ChildrenFn,
) -> impl IntoView {
    glyph_popover(icon.glyph(), label, text, ViewFn::from(move || children()))
}

/// A [`Popover`] with any drawing.
pub(crate) fn glyph_popover(
    icon: Glyph,
    label: Signal<String>,
    text: Option<Signal<String>>,
    content: ViewFn,
) -> AnyView {
    static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
    let id = format!("popover-{}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
    let target = id.clone();
    let open = RwSignal::new(false);
    let button = NodeRef::<html::Button>::new();
    let panel = NodeRef::<html::Div>::new();
    let before_toggle = move |event: leptos::ev::Event| {
        if let (Some(Some(button)), Some(Some(panel))) = (button.try_get(), panel.try_get()) {
            let opening = event.unchecked_ref::<ToggleEvent>().new_state() == "open";
            if opening {
                place(&panel, &button);
            } else if panel.matches(":focus-within").unwrap_or_default() {
                commit_focused_field();
            }
            open.set(opening);
        }
    };
    // Before the item acts, since what it does may move or remove the menu.
    let refocus_on_choice = move |event: leptos::ev::MouseEvent| {
        if let Some(button) = button.get().filter(|_| event_within(&event, ".menu-item")) {
            _ = button.focus();
        }
    };
    let close_on_choice = move |event: leptos::ev::MouseEvent| {
        let panel = panel.try_get().flatten();
        if let Some(panel) = panel.filter(|_| event_within(&event, ".menu-item")) {
            _ = panel.hide_popover();
        }
    };
    view! {
        <button
            type="button"
            class=if text.is_some() { "quiet popover-button" } else { "icon-button" }
            node_ref=button
            popovertarget=target
            aria-label=label
            title=label
        >
            {icon.view()}
            {text.map(|text| view! { <span class="truncate">{text}</span> })}
        </button>
        <div
            class="popover"
            id=id
            popover="auto"
            node_ref=panel
            on:beforetoggle=before_toggle
            on:click:capture=refocus_on_choice
            on:click=close_on_choice
        >
            {move || open.get().then(|| content.run())}
        </div>
    }
    .into_any()
}

/// Tells the style sheet where the button is, and on which sides of it there is more room.
fn place(panel: &HtmlElement, button: &Element) {
    let Some(page) = document().document_element() else {
        return;
    };
    let rect = button.get_bounding_client_rect();
    let room_below = f64::from(page.client_height()) - rect.bottom();
    let room_right = f64::from(page.client_width()) - rect.right();
    let (above, leftward) = (rect.top() > room_below, rect.left() > room_right);
    let x = if leftward { room_right } else { rect.left() };
    let y = if above {
        room_below + rect.height()
    } else {
        rect.bottom()
    };
    _ = panel.class_list().toggle_with_force("above", above);
    _ = panel.class_list().toggle_with_force("leftward", leftward);
    for (name, distance) in [("--x", x), ("--y", y)] {
        _ = panel
            .style()
            .set_property(name, &format!("{}px", distance.round() as i32));
    }
}

/// A "more" button with a list of [`MenuItem`]s.
#[component]
pub fn Menu(#[prop(into)] label: Signal<String>, children: ChildrenFn) -> impl IntoView {
    view! {
        <Popover icon=Icon::More label>
            <div class="menu">{children()}</div>
        </Popover>
    }
    .into_any()
}

/// A click on it closes the panel that it is in.
#[component]
pub fn MenuItem(
    icon: Icon,
    #[prop(into)] label: Signal<String>,
    #[prop(into)] on_click: Callback<()>,
    #[prop(optional)] danger: bool,
) -> impl IntoView {
    view! {
        <button type="button" class="menu-item" class:danger=danger on:click=move |_| on_click.run(())>
            {icon.view()}
            {label}
        </button>
    }
    .into_any()
}
