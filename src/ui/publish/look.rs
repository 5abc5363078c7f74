//! What the owner chooses for the visitor's page, and its preview.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::form::{LastSite, area};
use crate::app::publish::VisitorPage;
use crate::ui::site::{self, OWN_TITLE, given};
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::{Icon, picked_files, read_bytes, toast};

/// It goes into the site's file, which every visitor waits for.
const LOGO_KB: f64 = 200.0;
const OWN_ACCENT: &str = "#5147d1";

#[derive(Clone, Copy)]
pub(super) struct LookForm {
    accent: TypedText,
    logo: TypedText,
    /// One on each line.
    starters: TypedText,
}

impl LookForm {
    pub fn new(site: LastSite) -> Self {
        let last = Memo::new(move |_| VisitorPage::read(&site.files.read()).unwrap_or_default());
        Self {
            accent: site.text_box("accent", move || last.get().accent),
            logo: site.text_box("logo", move || last.get().logo),
            starters: site.text_box("starters", move || last.get().starters.join("\n")),
        }
    }

    pub fn add_to(self, page: VisitorPage) -> VisitorPage {
        let (accent, logo, starters) = (self.accent.get(), self.logo.get(), self.starters());
        VisitorPage {
            accent,
            logo,
            starters,
            ..page
        }
    }

    /// Once it is in the setup.
    pub fn clear(self) {
        for text in [self.accent, self.logo, self.starters] {
            text.typed.clear();
        }
    }

    pub fn view(self) -> AnyView {
        let set_logo = move |logo: String| {
            self.logo.typed.set(
                &self.logo.saved.try_get_untracked().unwrap_or_default(),
                &logo,
            )
        };
        let pick = move |event| {
            for file in picked_files(&event) {
                spawn_local(async move { data_address(&file).await.map_or_else(toast, set_logo) });
            }
        };
        let accent = move || given(&self.accent.get()).unwrap_or(OWN_ACCENT.to_owned());
        view! {
            {area("Questions to click, one on each line", self.starters)}
            <div class="row publish-look">
                <label class="check"><input type="color" prop:value=accent on:input=self.accent.on_input() />"Colour"</label>
                <label class="button file-button">
                    {Icon::Image.view()} "Choose a logo"
                    <input type="file" accept="image/*" on:change=pick />
                </label>
                <button class="quiet" hidden=move || self.logo.get().is_empty() on:click=move |_| set_logo(String::new())>"Remove the logo"</button>
            </div>
        }
        .into_any()
    }

    /// The first screen as a visitor gets it, with none of its controls alive.
    pub fn preview(self, title: TypedText, greeting: TypedText) -> AnyView {
        let frame = NodeRef::<html::Div>::new();
        Effect::new(move || {
            if let Some(frame) = frame.get() {
                site::set_accent(&frame, &self.accent.get());
            }
        });
        let starter = |text: String| view! { <span class="button" dir="auto">{text}</span> };
        view! {
            <figure class="field site-preview" aria-label="Preview">
                <figcaption>"What a visitor sees"</figcaption>
                <div node_ref=frame>
                    <div class="greeting">
                        {move || site::logo(&self.logo.get())}
                        <h2>{move || given(&title.get()).unwrap_or(OWN_TITLE.to_owned())}</h2>
                        <p class="muted site-greeting">{move || greeting.get()}</p>
                        <div class="row">{move || self.starters().into_iter().map(starter).collect_view()}</div>
                    </div>
                    <div class="composer-box row">
                        <span class="grow muted">{site::QUESTION_PROMPT}</span>
                        <span class="button primary composer-submit">{Icon::ArrowUp.view()}</span>
                    </div>
                </div>
            </figure>
        }
        .into_any()
    }

    fn starters(self) -> Vec<String> {
        self.starters
            .get()
            .lines()
            .filter_map(|line| given(line.trim()))
            .collect()
    }
}

async fn data_address(file: &File) -> Result<String, String> {
    let (name, media_type) = (file.name(), file.type_());
    if !media_type.starts_with("image/") {
        return Err(format!(
            "{name} is no picture. Choose an SVG, PNG, JPEG or WebP file."
        ));
    }
    if file.size() > LOGO_KB * 1000.0 {
        return Err(format!(
            "{name} is over {LOGO_KB} kB, the limit for a logo. Choose a smaller picture."
        ));
    }
    Ok(format!(
        "data:{media_type};base64,{}",
        BASE64_STANDARD.encode(read_bytes(file).await?)
    ))
}
