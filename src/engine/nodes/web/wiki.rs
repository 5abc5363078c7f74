//! Nodes that search an offline Wikipedia server.

use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use super::{Patience, announce, download};
use crate::engine::Result;
use crate::engine::config::fields::{FieldRole, fields, key};
use crate::engine::config::{Early, User};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::{Template, python};

const PATIENCE: Patience = Patience::Silence(Duration::from_secs(60));

pub const BEST_FULL_ARTICLE: NodeType = NodeType::new::<BestFullArticle>(
    "OfflineWikiApiBestFullArticle",
    "Gives the offline wiki's best article for a query.",
)
.called("Get the best wiki article", Purpose::Web);

fields! {
    pub struct BestFullArticle {
        /// What to search for.
        #[label = "Search for"]
        query: Template = key("promptToSearch").required(),
    }
}

pub const FULL_ARTICLE: NodeType = NodeType::new::<FullArticle>(
    "OfflineWikiApiFullArticle",
    "Gives the offline wiki's first article for a query.",
)
.called("Get the first wiki article", Purpose::Web);

fields! {
    pub struct FullArticle {
        /// What to search for.
        #[label = "Search for"]
        query: Template = key("promptToSearch").required(),
    }
}

pub const TOP_N_FULL_ARTICLES: NodeType = NodeType::new::<TopNFullArticles>(
    "OfflineWikiApiTopNFullArticles",
    "Gives the offline wiki's best few articles, with their titles.",
)
.called("Get several wiki articles", Purpose::Web);

fields! {
    pub struct TopNFullArticles {
        /// What to search for.
        #[label = "Search for"]
        query: Template = key("promptToSearch").required(),
        /// How popular an article must be, from 0 to 1.
        #[label = "Least popularity"]
        percentile: Early<f64> = key("percentile").or("0.5") => FieldRole::Fraction,
        /// How many results the server considers.
        #[label = "Results to consider"]
        results: Early<i64> = key("num_results").or("10"),
        /// How many articles it returns.
        #[label = "Articles"]
        articles: Early<i64> = key("top_n_articles").or("3").common(),
    }
}

pub const PARTIAL_ARTICLE: NodeType = NodeType::new::<PartialArticle>(
    "OfflineWikiApiPartialArticle",
    "Gives summaries from the offline wiki, with their titles.",
)
.called("Get wiki summaries", Purpose::Web);

fields! {
    pub struct PartialArticle {
        /// What to search for.
        #[label = "Search for"]
        query: Template = key("promptToSearch").required(),
        /// How popular an article must be, from 0 to 1.
        #[label = "Least popularity"]
        percentile: Early<f64> = key("percentile").or("0.5") => FieldRole::Fraction,
        /// How many summaries the server returns.
        #[label = "Summaries"]
        results: Early<i64> = key("num_results").or("1").common(),
    }
}

struct Search<'a> {
    route: &'static str,
    query: &'a Template,
    /// What follows the query in the URL.
    parameters: String,
    /// What stands between titled articles. With none, the output is the first one's text.
    separator: Option<&'static str>,
}

fn parameters(percentile: f64, results: i64) -> String {
    format!(
        "&percentile={}&num_results={results}",
        python::float_form(percentile)
    )
}

/// The four nodes differ only in what they ask.
trait WikiNode {
    fn search(&self, node: &dyn NodeContext) -> Search<'_>;
}

impl WikiNode for BestFullArticle {
    fn search(&self, _: &dyn NodeContext) -> Search<'_> {
        Search {
            route: "top_article",
            query: &self.query,
            parameters: parameters(0.5, 10),
            separator: None,
        }
    }
}

impl WikiNode for FullArticle {
    fn search(&self, _: &dyn NodeContext) -> Search<'_> {
        Search {
            route: "articles",
            query: &self.query,
            parameters: parameters(0.5, 1),
            separator: None,
        }
    }
}

impl WikiNode for TopNFullArticles {
    fn search(&self, node: &dyn NodeContext) -> Search<'_> {
        let common = parameters(node.resolve(&self.percentile), node.resolve(&self.results));
        Search {
            route: "top_n_articles",
            query: &self.query,
            parameters: format!("{common}&num_top_articles={}", node.resolve(&self.articles)),
            separator: Some("\n\n--- END ARTICLE ---\n\n"),
        }
    }
}

impl WikiNode for PartialArticle {
    fn search(&self, node: &dyn NodeContext) -> Search<'_> {
        Search {
            route: "summaries",
            query: &self.query,
            parameters: parameters(node.resolve(&self.percentile), node.resolve(&self.results)),
            separator: Some("\n\n--- END SUMMARY ---\n\n"),
        }
    }
}

macro_rules! wiki_behaviour {
    ($($node:ty),+) => {$(
        impl Behaviour for $node {
            fn declare(&self, declaration: &mut Declaration) {
                declaration.reads(Shared::OUTSIDE_WORLD);
                if let Some(server) = server(&declaration.profile.user) {
                    declaration.contacts(&server);
                }
            }

            fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
                self.search(node).run(node).boxed_local()
            }
        }
    )+};
}
wiki_behaviour!(
    BestFullArticle,
    FullArticle,
    TopNFullArticles,
    PartialArticle
);

/// None while the wiki is switched off.
fn server(user: &User) -> Option<String> {
    let (host, port) = (&user.wiki_host, &user.wiki_port);
    user.use_wiki.then(|| format!("http://{host}:{port}"))
}

struct Article {
    title: String,
    text: String,
}

impl Search<'_> {
    async fn run(self, node: &dyn NodeContext) -> Result<String> {
        let Some(server) = server(&node.profile().user) else {
            return Ok("The offline wiki is switched off by useOfflineWikiApi.".to_owned());
        };
        let query = node.fill(self.query)?;
        let Self {
            route, parameters, ..
        } = &self;
        let url = format!("{server}/{route}?prompt={}{parameters}", encode(&query));
        let request = HttpRequest::get(&url);
        if let Some(output) = announce(node, &request) {
            return Ok(output);
        }
        let page = download(node, request, PATIENCE, usize::MAX).await;
        let page = page.map_err(|missed| missed.into_error(node, &url))?;
        let articles = match page.status {
            200 => articles(&page.body)
                .ok_or_else(|| page.refused(node, &url, ", but not with articles"))?,
            404 => Vec::new(),
            _ => return Err(page.refused(node, &url, "")),
        };
        let titled = |Article { title, text }: &Article| format!("Title: {title}\n{text}");
        Ok(match (articles.first(), self.separator) {
            (None, _) => format!("The wiki has nothing on \"{query}\"."),
            (Some(first), None) => first.text.clone(),
            (_, Some(separator)) => articles
                .iter()
                .map(titled)
                .collect::<Vec<_>>()
                .join(separator),
        })
    }
}

/// A list of articles, or one.
fn articles(json: &str) -> Option<Vec<Article>> {
    let article = |item: &Value| {
        Some(Article {
            title: item["title"].as_str().unwrap_or_default().to_owned(),
            text: item["text"].as_str()?.to_owned(),
        })
    };
    match serde_json::from_str(json).ok()? {
        Value::Array(items) => items.iter().map(article).collect(),
        item => Some(vec![article(&item)?]),
    }
}

/// As a form's value, but with `~` kept and `*` escaped, as the server's own clients write it.
fn encode(query: &str) -> String {
    let encoded: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
    encoded.replace("%7E", "~").replace('*', "%2A")
}
