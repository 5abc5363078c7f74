//! What the workflows need, what is wrong with them, and which hosts will be contacted.

use leptos::prelude::*;

use super::workspace::ReadRow;
use crate::app::setup::{MY_MODEL, current_user, is_built_in, servers, set_current_user, users};
use crate::app::workflows::report::{self, EndpointNeed, Needs, Report};
use crate::engine::{Problem, Severity};
use crate::ui::editor::seek_on_opening;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Notice, Section, toast_with_undo, wrapping_name};

pub(super) fn model_notice(report: Memo<Report>) -> AnyView {
    let needs = Memo::new(move |_| report.read().needs.clone());
    (move || {
        needs
            .read()
            .lacks_a_model()
            .then(|| lack_notice(&needs.read()))
    })
    .into_any()
}

pub(super) fn sections(report: Memo<Report>) -> AnyView {
    let needs = Memo::new(move |_| report.read().needs.clone());
    let problems = move || {
        report
            .read()
            .problems
            .iter()
            .map(problem_row)
            .collect_view()
    };
    let hosts = move || {
        needs
            .read()
            .hosts
            .iter()
            .map(|origin| host_row(origin))
            .collect_view()
    };
    let reads = move || {
        needs
            .get()
            .reads
            .into_iter()
            .map(|(path, presence)| view! { <ReadRow path presence /> })
            .collect_view()
    };
    let endpoints = move || {
        let (targets, endpoints) = (targets(), needs.get().endpoints.into_iter());
        endpoints
            .map(|it| endpoint_row(it, &targets))
            .collect_view()
    };
    view! {
        {listing("Problems", "A run fails when it reaches an error. With a warning it goes on.", move || !report.read().problems.is_empty(), problems)}
        {listing("Endpoints", "Each one can follow your model, or one of your servers.", move || !needs.read().endpoints.is_empty(), endpoints)}
        {listing("Files that nodes read", "A node that finds no file gives a short note, and the workflow goes on. A missing Python file is an error.", move || !needs.read().reads.is_empty(), reads)}
        {listing("Hosts", "These workflows contact nothing else, unless a node builds its address during a run.", move || !needs.read().hosts.is_empty(), hosts)}
    }
    .into_any()
}

/// A section that is drawn while it has rows.
fn listing(
    title: &'static str,
    about: &'static str,
    shown: impl Fn() -> bool + Send + Sync + 'static,
    rows: impl Into<ViewFn>,
) -> AnyView {
    fn draw(title: &'static str, about: &'static str, shown: Memo<bool>, rows: ViewFn) -> AnyView {
        let section = move || {
            let rows = rows.clone();
            shown.get().then(|| view! { <Section title about><ul class="item-list">{move || rows.run()}</ul></Section> })
        };
        section.into_any()
    }
    draw(title, about, Memo::new(move |_| shown()), rows.into())
}

pub(super) fn user_select() -> AnyView {
    let setup = Setup::get();
    let users = Memo::new(move |_| users(&setup.files()));
    let current = Memo::new(move |_| current_user(&setup.files()));
    let option = move |user: String| {
        let (value, label) = (user.clone(), user.clone());
        view! { <option value=value prop:selected=move || current.read().as_ref() == Some(&user)>{label}</option> }
    };
    let pick =
        move |event| setup.edit(|files| set_current_user(files, &event_target_value(&event)));
    view! {
        <Show when=move || !users.read().is_empty()>
            <label class="user-select">
                <span>"User"</span>
                <select on:change=pick>{move || users.get().into_iter().map(option).collect_view()}</select>
            </label>
        </Show>
    }
    .into_any()
}

fn lack_notice(needs: &Needs) -> AnyView {
    let setup = Setup::get();
    let endpoints = needs
        .endpoints
        .values()
        .filter(|need| !need.connected)
        .map(|need| need.name.as_str());
    let presets = needs
        .missing_presets
        .iter()
        .filter_map(|path| path.rsplit('/').next()?.strip_suffix(".json"));
    let line = |label: &str, names: Vec<&str>| {
        (!names.is_empty()).then(|| format!("{label}: {}.", names.join(", ")))
    };
    let lines = [
        line(
            "Endpoints that are missing or not connected",
            endpoints.collect(),
        ),
        line("Missing presets", presets.collect()),
    ];
    let text = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let hint = match setup.my_server() {
        Some(server) => view! { <span class="hint">{server.model}</span> }.into_any(),
        None => view! { <a href=PageRoute::Settings.href()>"Get a model first"</a> }.into_any(),
    };
    let use_mine = move |_| {
        let undo = setup.undoable_edit(report::use_my_model_for_all);
        toast_with_undo(
            "Those endpoints now use your model. Any address or key of their own is replaced.",
            undo,
        );
    };
    view! {
        <Notice warning=true>
            <p>{wrapping_name(&text)}</p>
            <div class="row">
                <button class="primary" disabled=move || !setup.has_model() on:click=use_mine>
                    "Use my model for all"
                </button>
                {hint}
            </div>
        </Notice>
    }
    .into_any()
}

pub fn badge(tone: &str, text: &'static str) -> AnyView {
    view! { <span class=format!("badge {tone}")>{text}</span> }.into_any()
}

/// A name with a line about it, and then `end`.
pub fn row(name: &str, about: &str, end: AnyView) -> AnyView {
    let (name, about) = (wrapping_name(name), wrapping_name(about));
    view! {
        <li>
            <div class="grow"><p>{name}</p> <p class="hint">{about}</p></div>
            {end}
        </li>
    }
    .into_any()
}

/// What an endpoint can be pointed at. Reactive.
fn targets() -> Vec<String> {
    let setup = Setup::get();
    let servers = servers::all(&setup.files()).into_iter().map(|it| it.name);
    let mine = setup.has_model().then(|| MY_MODEL.to_owned());
    mine.into_iter().chain(servers).collect()
}

fn endpoint_row((path, need): (String, EndpointNeed), targets: &[String]) -> AnyView {
    let setup = Setup::get();
    let state = match (&need.address, need.connected) {
        (None, _) => Some(badge("warning", "Missing")),
        (_, false) => Some(badge("warning", "Not connected")),
        (_, true) => None,
    };
    let has_own_address = need.address.is_some() && need.pointed_at.is_none();
    let following = need
        .pointed_at
        .filter(|target| need.connected && targets.contains(target));
    let option = |target: String| {
        let (value, selected) = (target.clone(), following.as_ref() == Some(&target));
        view! { <option value=value selected=selected>{target}</option> }
    };
    let point = move |event| {
        let target = event_target_value(&event);
        let undo = setup.undoable_edit(|files| report::map_endpoint(files, &path, &target));
        if has_own_address {
            let notice = format!("It now uses {target}, in place of its own address.");
            toast_with_undo(notice, undo);
        }
    };
    let end = view! {
        {state}
        <select class="endpoint-target" aria-label=format!("Server for {}", need.name) disabled=targets.is_empty() on:change=point prop:value=following.clone().unwrap_or_default()>
            <option value="" disabled selected=following.is_none()>"Point at…"</option>
            {targets.iter().cloned().map(option).collect_view()}
        </select>
    };
    let address = need.address.unwrap_or_default();
    row(
        &need.name,
        if is_built_in(&address) {
            "In this tab"
        } else {
            &address
        },
        end.into_any(),
    )
}

fn problem_row(problem: &Problem) -> AnyView {
    let severity = match problem.severity {
        Severity::Error => badge("danger", "Error"),
        Severity::Warning => badge("warning", "Warning"),
    };
    let place = problem.error.place();
    let open = place.file.clone().map(|path| {
        let error = problem.error.clone();
        view! { <a href=PageRoute::Workflows(Some(path)).href() on:click=move |_| seek_on_opening(&error)>"Open"</a> }
    });
    let mut cause = problem.error.cause().chars();
    let cause: String = cause
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(cause)
        .collect();
    row(&cause, &place.to_string(), (severity, open).into_any())
}

fn host_row(origin: &str) -> AnyView {
    let allowed = Setup::get()
        .access
        .origins()
        .iter()
        .any(|known| known == origin);
    let about = if allowed { "Allowed" } else { "Asks you first" };
    row(origin, about, ().into_any())
}
