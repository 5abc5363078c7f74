//! New: a name and a recipe, and then the editor.

use leptos::prelude::*;

use crate::app::workflows::recipes::Recipe;
use crate::ui::form::FormDialog;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::Icon;

#[component]
pub(super) fn NewButton() -> impl IntoView {
    let is_open = RwSignal::new(false);
    let close = Callback::new(move |()| _ = is_open.try_set(false));
    view! {
        <button class="primary" on:click=move |_| is_open.set(true)>{Icon::Plus.view()} "New"</button>
        {move || is_open.get().then(|| untrack(|| dialog(close)))}
    }
    .into_any()
}

fn dialog(close: Callback<()>) -> AnyView {
    let (setup, chosen) = (Setup::get(), RwSignal::new(Recipe::Blank));
    let name = TypedText::at("new-workflow/name", String::new());
    let act = Callback::new(move |()| {
        let file = chosen.get().file(&name.get(), &setup.files());
        let (path, text) = file.map_err(|error| error.to_string())?;
        name.typed.clear();
        setup.edit(|files| files.insert(&path, text));
        PageRoute::Workflows(Some(path)).go();
        Ok(())
    });
    let spare_name = move || chosen.get().spare_name(&setup.files());
    view! {
        <FormDialog title="New workflow" verb="Create" act close typed=Some(name.typed) discarded="Discarded the name.">
            <label class="field">
                <span>"Name"</span>
                <input type="text" autofocus placeholder=spare_name prop:value=move || name.get() on:input=name.on_input() />
            </label>
            <div class="field" role="radiogroup" aria-label="Start from">
                <span>"Start from"</span>
                {Recipe::ALL.map(|recipe| option(recipe, chosen))}
            </div>
        </FormDialog>
    }
    .into_any()
}

fn option(recipe: Recipe, chosen: RwSignal<Recipe>) -> AnyView {
    let about = format!("recipe-{recipe:?}");
    view! {
        <label class="recipe">
            <input type="radio" name="recipe" aria-label=recipe.title() aria-describedby=about.clone()
                prop:checked=move || chosen.get() == recipe on:change=move |_| chosen.set(recipe) />
            <svg viewBox="0 0 56 32" aria-hidden="true"><path d=diagram(recipe) /></svg>
            <span><strong>{recipe.title()}</strong> <small id=about>{recipe.about()}</small></span>
        </label>
    }
    .into_any()
}

/// Its steps as boxes and lines.
fn diagram(recipe: Recipe) -> &'static str {
    match recipe {
        Recipe::Blank => "M21 11h14v10H21z",
        Recipe::Steps => "M8 11h14v10H8zM22 16h12M34 11h14v10H34z",
        Recipe::Branches => {
            "M8 16l7-7 7 7-7 7zM22 16h5M34 8h-7v16h7M34 3h14v10H34zM34 19h14v10H34z"
        }
        Recipe::Rounds => "M8 6h14v10H8zM22 11h12M34 6h14v10H34zM41 16v11H15v-8M12 22l3-3 3 3",
        Recipe::Documents => "M8 7h9l5 5v13H8zM12 16h6M12 20h6M22 16h12M34 11h14v10H34z",
    }
}
