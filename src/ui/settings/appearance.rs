//! Light, dark, or as the system is.

use leptos::prelude::*;

use crate::browser::storage::{preference, set_preference};
use crate::ui::widgets::Section;

const THEME: &str = "theme";
const THEMES: [(&str, &str); 3] = [("system", "System"), ("light", "Light"), ("dark", "Dark")];

/// Gives the page the theme that was last chosen.
pub fn restore_theme() {
    if let Some(theme) = preference(THEME) {
        show_theme(&theme);
    }
}

fn show_theme(theme: &str) {
    if let Some(page) = document().document_element() {
        _ = page.set_attribute("data-theme", theme);
    }
}

#[component]
pub fn Appearance() -> impl IntoView {
    let page = document().document_element();
    let shown = page.and_then(|page| page.get_attribute("data-theme"));
    let option = |(theme, label): (&'static str, &'static str)| {
        let checked = shown.as_deref().unwrap_or("system") == theme;
        let choose = move |_| {
            show_theme(theme);
            set_preference(THEME, theme);
        };
        view! {
            <label>
                <input type="radio" name="theme" checked=checked on:change=choose />
                {label}
            </label>
        }
    };
    let options = THEMES.into_iter().map(option).collect_view();
    view! {
        <Section title="Appearance">
            <div class="segmented" role="radiogroup" aria-label="Theme">
                {options}
            </div>
        </Section>
    }
    .into_any()
}
