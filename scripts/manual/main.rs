//! `manual-site FOLDER` writes the manual into FOLDER: a page for each `docs/*.md`, and the README's
//! section "Manual" as the front page. That section also gives the order of the pages.

#[path = "../../src/engine/documents/anchors.rs"]
mod anchors;
mod page;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use page::{Page, escaped};

const FRAME: &str = include_str!("../../www/manual/page.html");
const FRONT_PAGE: &str = "index";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::args().nth(1).ok_or("Name the folder to write to.")?);
    let front = Page::of(FRONT_PAGE, &contents()?);
    let mut pages = Vec::new();
    for entry in fs::read_dir("docs")? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(name) = file.strip_suffix(".md") {
            pages.push(Page::of(
                name,
                &fs::read_to_string(Path::new("docs").join(&file))?,
            ));
        }
    }
    let place = |page: &Page| front.linked_pages.iter().position(|it| *it == page.name);
    pages.sort_by_key(|page| (place(page).unwrap_or(usize::MAX), page.name.clone()));

    fs::create_dir_all(&out)?;
    for page in pages.iter().chain([&front]) {
        let html = FRAME
            .replace("{title}", &escaped(&page.title))
            .replace("{pages}", &navigation(&pages, page))
            .replace("{content}", &page.html);
        fs::write(out.join(format!("{}.html", page.name)), html)?;
        for image in &page.images {
            fs::copy(Path::new("docs").join(image), out.join(image))
                .map_err(|error| format!("docs/{}.md shows {image}: {error}", page.name))?;
        }
    }
    Ok(())
}

/// The README's section, as if it were a page in `docs/`.
fn contents() -> Result<String, Box<dyn Error>> {
    let readme = fs::read_to_string("README.md")?;
    let mut sections = readme.split("\n## ");
    let section = sections.find(|it| it.lines().next() == Some("Manual"));
    let section = section.ok_or("README.md has no section \"Manual\" to list the pages.")?;
    Ok(format!("# {}", section.replace("](docs/", "](")))
}

/// A link to each page, with the sections of the `open` one below it.
fn navigation(pages: &[Page], open: &Page) -> String {
    let section = |(anchor, title): &(String, String)| {
        format!("<li><a href=\"#{anchor}\">{}</a></li>", escaped(title))
    };
    let item = |page: &Page| {
        let (name, title) = (escaped(&page.name), escaped(&page.title));
        if page.name != open.name {
            return format!("<li><a href=\"{name}.html\">{title}</a></li>\n");
        }
        let sections: String = page.sections.iter().map(section).collect();
        format!(
            "<li><a href=\"{name}.html\" aria-current=\"page\">{title}</a><ul>{sections}</ul></li>\n"
        )
    };
    pages.iter().map(item).collect()
}
