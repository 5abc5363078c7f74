//! Nodes that put a question to an offline researcher server.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Patience, announce, download, seconds};
use crate::engine::config::Profile;
use crate::engine::config::fields::{Extended, fields, key};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::{Behaviour, Declaration, Shared};
use crate::engine::run::NodeRun;
use crate::engine::template::{Template, python};
use crate::engine::{Error, Result};

pub type QuickSearch = Extended<Research, Quick>;
pub type DeepResearch = Extended<Research, Deep>;

fields! {
    pub struct Research {
        /// The question.
        query: Template = key("promptToSearch").required(),
        /// How many rounds of searching the server may take.
        max_iterations: Option<i64> = key("maxIterations"),
        /// List the sources after the answer.
        include_sources: bool = key("includeSources").common(),
    }
}

fields! {
    pub struct Quick {
        /// Seconds to wait for the answer.
        timeout: f64 = key("timeoutSeconds").or("240"),
    }
}

fields! {
    pub struct Deep {
        /// Seconds to wait for the answer.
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
    }

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>> {
        self.base
            .ask(node, D::MODE, self.own.timeout())
            .boxed_local()
    }
}

#[derive(Deserialize)]
struct Findings {
    status: Option<String>,
    reason: Option<String>,
    no_information_found: Option<bool>,
    answer: Option<String>,
    sources: Option<Vec<Value>>,
}

impl Research {
    async fn ask(&self, node: &NodeRun, mode: &str, timeout: f64) -> Result<String> {
        let patience = Patience::InAll(seconds(timeout, "timeoutSeconds")?);
        let request = self.request(node, mode)?;
        if let Some(output) = announce(node, &request) {
            return Ok(output);
        }
        let url = request.url.clone();
        let page = download(node, request, patience, usize::MAX).await;
        let page = page.map_err(|missed| missed.into_error(node, &url))?;
        let findings: Findings = match serde_json::from_str(&page.body) {
            Ok(findings) => findings,
            Err(_) => return Err(page.refused(node, &url, ", and no findings")),
        };
        if page.status >= 300 || findings.status.as_deref() == Some("error") {
            let reason = findings
                .reason
                .map(|reason| format!(" and the reason {reason}"));
            return Err(page.refused(node, &url, &reason.unwrap_or_default()));
        }

        let answer = findings.answer.filter(|answer| !answer.is_empty());
        let Some(mut answer) = answer.filter(|_| findings.no_information_found != Some(true))
        else {
            return Ok("The researcher found nothing on this.".to_owned());
        };
        let sources = findings
            .sources
            .iter()
            .flatten()
            .filter(|source| source.is_object());
        let sources: String = sources.map(source_line).collect();
        if self.include_sources && !sources.is_empty() {
            answer.extend(["\n\nSources:", &sources]);
        }
        Ok(answer)
    }

    fn request(&self, node: &NodeRun, mode: &str) -> Result<HttpRequest> {
        let Profile { user, name, .. } = node.profile();
        if !user.use_researcher {
            let error = Error::config("the offline researcher is switched off. Set this to true.");
            return Err(error
                .in_field("useOfflineResearcherApi")
                .in_file(&Profile::user_path(name)));
        }
        let mut body = json!({"query": node.fill(&self.query)?, "mode": mode});
        if let Some(iterations) = self.max_iterations {
            body["max_iterations"] = iterations.into();
        }
        Ok(HttpRequest {
            method: "POST".to_owned(),
            headers: vec![("content-type".to_owned(), "application/json".to_owned())],
            body: Some(body.to_string()),
            ..HttpRequest::get(&format!(
                "http://{}:{}/search",
                user.researcher_host, user.researcher_port
            ))
        })
    }
}

fn source_line(source: &Value) -> String {
    let part = |key| {
        source
            .get(key)
            .filter(|value| !value.is_null())
            .map(python::print)
            .unwrap_or_default()
    };
    format!("\n- {} :: {}", part("book"), part("title"))
}
