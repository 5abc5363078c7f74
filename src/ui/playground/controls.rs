//! Small controls that the playground's panes share. A choice is identified by its index.

use chrono::DateTime;
use leptos::html;
use leptos::prelude::*;
use web_sys::{HtmlDetailsElement, HtmlInputElement};

use crate::app::playground::describe;
use crate::browser::clock;
use crate::engine::Error;
use crate::ui::secrets;
use crate::ui::setup::FailureHelp;
use crate::ui::widgets::{Alert, Icon, chosen_index, scroll_to_nearest};

/// The options, and the index of the chosen one.
pub type Choices = (Vec<String>, usize);

/// The choices of a select whose first is the default.
pub fn after_default(
    default: &str,
    others: impl Iterator<Item = String>,
    chosen: Option<usize>,
) -> Choices {
    (
        [default.to_owned()].into_iter().chain(others).collect(),
        chosen.map_or(0, |it| it + 1),
    )
}

#[component]
pub fn Segmented(
    label: &'static str,
    #[prop(into)] choices: Signal<Choices>,
    #[prop(into)] on_choice: Callback<usize>,
) -> impl IntoView {
    let options = move || {
        let (options, chosen) = choices.get();
        let option = |(index, text): (usize, String)| {
            let choose = move |_| on_choice.run(index);
            view! {
                <label>
                    <input type="radio" name=label prop:checked=index == chosen on:change=choose />
                    {text}
                </label>
            }
        };
        options.into_iter().enumerate().map(option).collect_view()
    };
    view! { <div class="segmented" role="radiogroup" aria-label=label>{options}</div> }.into_any()
}

#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] choices: Signal<Choices>,
    #[prop(into)] on_choice: Callback<usize>,
) -> impl IntoView {
    let options = move || {
        let (options, chosen) = choices.get();
        let option = |(index, text): (usize, String)| {
            view! { <option prop:selected=index == chosen>{text}</option> }
        };
        options.into_iter().enumerate().map(option).collect_view()
    };
    let choose = move |event| on_choice.run(chosen_index(&event));
    view! { <select aria-label=label on:change=choose>{options}</select> }.into_any()
}

/// A select whose first option is the default, which gives None.
pub fn optional_select<T: Clone + PartialEq + Send + Sync + 'static>(
    label: impl Into<String>,
    default: impl Fn() -> String + Send + Sync + 'static,
    offered: Memo<Vec<T>>,
    name: fn(&T) -> String,
    chosen: Memo<Option<T>>,
    choose: impl Fn(Option<T>) + Send + Sync + 'static,
) -> AnyView {
    let choices = Signal::derive(move || {
        let (offered, chosen) = (offered.get(), chosen.get());
        let at = offered.iter().position(|it| Some(it) == chosen.as_ref());
        after_default(&default(), offered.iter().map(name), at)
    });
    let on_choice =
        move |index: usize| choose(offered.get_untracked().get(index.wrapping_sub(1)).cloned());
    view! { <Select label choices on_choice /> }.into_any()
}

/// A text box that grows with its text.
#[component]
pub fn TextBox(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_input: Callback<String>,
    #[prop(into, optional)] placeholder: String,
) -> impl IntoView {
    let value = Memo::new(move |_| value.get());
    view! {
        <textarea
            class="playground-text"
            rows="1"
            aria-label=label
            placeholder=placeholder
            prop:value=value
            on:input=move |event| on_input.run(event_target_value(&event))
        />
    }
    .into_any()
}

/// A time in seconds since 1970, shown as the local time to the minute.
#[component]
pub fn TimeBox(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<Option<i64>>,
    #[prop(into)] on_change: Callback<Option<i64>>,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    // The input counts its local time as if that were UTC.
    let held = |input: &HtmlInputElement| {
        let millis = Some(input.value_as_number()).filter(|millis| millis.is_finite());
        millis.map(|millis| millis as i64 / 1000)
    };
    Effect::new(move || {
        let local = value.get().map(|time| time + offset(time));
        let local = local.map(|time| time - time.rem_euclid(60));
        // Setting it again would interrupt the typing of a year.
        if let Some(input) = input.get().filter(|input| held(input) != local) {
            input.set_value_as_number(local.map_or(f64::NAN, |time| time as f64 * 1000.0));
        }
    });
    let change = move |event| {
        let local = held(&event_target(&event));
        on_change.run(local.map(|time| time - offset(time - offset(time))));
    };
    view! { <input type="datetime-local" aria-label=label node_ref=input on:change=change /> }
        .into_any()
}

/// The seconds by which the local time is ahead at `time`.
fn offset(time: i64) -> i64 {
    let at = DateTime::from_timestamp(time, 0);
    at.map_or(0, |at| clock::utc_offset(at).local_minus_utc().into())
}

/// A part that is drawn only while it is open. `summary` says what it holds.
#[component]
pub fn Fold(
    title: &'static str,
    #[prop(into, optional)] summary: Signal<String>,
    #[prop(optional)] open: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let is_open = RwSignal::new(open);
    let is_drawn = Memo::new(move |_| is_open.get());
    let toggle = move |event| is_open.set(event_target::<HtmlDetailsElement>(&event).open());
    view! {
        <details class="playground-fold" open=open on:toggle=toggle>
            <summary>
                {Icon::ChevronRight.view()}
                <strong>{title}</strong>
                <span class="muted truncate">{summary}</span>
            </summary>
            <div class="stack">{move || is_drawn.get().then(|| untrack(|| children()))}</div>
        </details>
    }
    .into_any()
}

/// A quiet button with an icon and a word.
#[component]
pub fn Action(
    icon: Icon,
    #[prop(into)] label: String,
    #[prop(into)] on_click: Callback<()>,
) -> impl IntoView {
    view! {
        <button type="button" class="quiet" on:click=move |_| on_click.run(())>
            {icon.view()}
            {label}
        </button>
    }
    .into_any()
}

pub fn failure_alert(error: Error) -> AnyView {
    let error = secrets::masked(&error).unwrap_or(error);
    let text = describe(&error);
    view! { <Alert><p class="sentence">{text}</p> <FailureHelp error /></Alert> }.into_any()
}

/// For a section that appears at a click. On a phone it may lie far from the button.
pub fn brought_into_view() -> NodeRef<html::Section> {
    let section = NodeRef::<html::Section>::new();
    section.on_load(|section| scroll_to_nearest(&section));
    section
}
