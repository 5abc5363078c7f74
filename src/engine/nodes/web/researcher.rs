//! Nodes that put a question to an offline researcher server.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};

use super::{Patience, announce, download, seconds};
use crate::engine::config::fields::{Extended, fields, key};
use crate::engine::config::{Profile, User};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::{Template, python};
use crate::engine::{Error, Result};

pub const QUICK_SEARCH: NodeType = NodeType::new::<QuickSearch>(
    "OfflineResearcherApiQuickSearch",
    "Has the offline researcher answer a question quickly.",
)
.called("Research quickly", Purpose::Web);

pub const DEEP_RESEARCH: NodeType = NodeType::new::<DeepResearch>(
    "OfflineResearcherApiDeepResearch",
    "Has the offline researcher answer a question in depth.",
)
.called("Research in depth", Purpose::Web);

pub type QuickSearch = Extended<Research, Quick>;
pub type DeepResearch = Extended<Research, Deep>;

fields! {
    pub struct Research {
        /// The question.
        #[label = "Question"]
        query: Template = key("promptToSearch").required(),
        /// How many rounds of searching the server may take.
        #[label = "Most rounds"]
        max_iterations: Option<i64> = key("maxIterations"),
        /// List the sources after the answer.
        #[label = "List the sources"]
        include_sources: bool = key("includeSources").common(),
    }
}

fields! {
    pub struct Quick {
        /// Seconds to wait for the answer.
        #[label = "Longest wait"]
        timeout: f64 = key("timeoutSeconds").or("240"),
    }
}

fields! {
    pub struct Deep {
        /// Seconds to wait for the answer.
        #[label = "Longest wait"]
        timeout: f64 = key("timeoutSeconds").or("600"),
    }
}

trait Depth {
    const MODE: &str;
    fn timeout(&self) -> f64;
}

impl Depth for Quick {
    const MODE: &str = "quick";

    fn timeout(&self) -> f64 {
        self.timeout
    }
}

impl Depth for Deep {
    const MODE: &str = "deep";

    fn timeout(&self) -> f64 {
        self.timeout
    }
}

impl<D: Depth> Behaviour for Extended<Research, D> {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::OUTSIDE_WORLD);
        if let Some(server) = server(&declaration.profile.user) {
            declaration.contacts(&server);
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        self.base
            .ask(node, D::MODE, self.own.timeout())
            .boxed_local()
    }
}

/// None while the researcher is switched off.
fn server(user: &User) -> Option<String> {
    let (host, port) = (&user.researcher_host, &user.researcher_port);
    user.use_researcher.then(|| format!("http://{host}:{port}"))
}

impl Research {
    async fn ask(&self, node: &dyn NodeContext, mode: &str, timeout: f64) -> Result<String> {
        let patience = Patience::InAll(seconds(timeout, "timeoutSeconds")?);
        let request = self.request(node, mode)?;
        if let Some(output) = announce(node, &request) {
            return Ok(output);
        }
        let url = request.url.clone();
        let page = download(node, request, patience, usize::MAX).await;
        let page = page.map_err(|missed| missed.into_error(node, &url))?;
        let Ok(findings @ Value::Object(_)) = serde_json::from_str(&page.body) else {
            return Err(page.refused(node, &url, ", and no findings"));
        };
        if page.status >= 300 || findings["status"] == "error" {
            let reason = printed(&findings["reason"]).map(|why| format!(" and the reason {why}"));
            return Err(page.refused(node, &url, &reason.unwrap_or_default()));
        }
        Ok(self.output(&findings))
    }

    fn output(&self, findings: &Value) -> String {
        let answer = printed(&findings["answer"]).unwrap_or_default();
        if answer.is_empty() || findings["no_information_found"] == true {
            return "The researcher found nothing on this.".to_owned();
        }
        let sources = findings["sources"].as_array().into_iter().flatten();
        let sources: String = sources.filter(|s| s.is_object()).map(source_line).collect();
        if self.include_sources && !sources.is_empty() {
            return format!("{answer}\n\nSources:{sources}");
        }
        answer
    }

    fn request(&self, node: &dyn NodeContext, mode: &str) -> Result<HttpRequest> {
        let Profile { user, name, .. } = node.profile();
        let Some(server) = server(user) else {
            let error = Error::config("the offline researcher is switched off. Set this to true.");
            return Err(error
                .in_field("useOfflineResearcherApi")
                .in_file(&Profile::user_path(name)));
        };
        let mut body = json!({"query": node.fill(&self.query)?, "mode": mode});
        if let Some(iterations) = self.max_iterations {
            body["max_iterations"] = iterations.into();
        }
        Ok(HttpRequest {
            method: "POST".to_owned(),
            headers: vec![("content-type".to_owned(), "application/json".to_owned())],
            body: Some(body.to_string()),
            ..HttpRequest::get(&format!("{server}/search"))
        })
    }
}

fn source_line(source: &Value) -> String {
    let [book, title] = ["book", "title"].map(|key| printed(&source[key]).unwrap_or_default());
    format!("\n- {book} :: {title}")
}

/// None for a value that is null or missing.
fn printed(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| python::print(value))
}
