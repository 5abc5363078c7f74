//! The tools that a node offers its model, and the nodes that call an MCP tool or Python themselves.

mod mcp_call;
mod names;
mod python;
mod tool;
mod toolbox;

pub use mcp_call::MCP_TOOL_CALL;
pub use python::PYTHON_MODULE;
pub(super) use toolbox::Toolbox;

use super::Declaration;
use super::declaration::Search;
use crate::engine::state::Shared;
use crate::engine::template::Template;
use crate::engine::tools::ToolSource;

impl Declaration<'_> {
    /// The node's model may call the tools of `source`.
    pub(super) fn offers(&mut self, source: &ToolSource) {
        match source {
            ToolSource::Mcp(mcp) => self.calls_mcp_server(Template::plain(&mcp.server)),
            ToolSource::Workflow(workflow) => self.runs("", &workflow.name),
            ToolSource::Documents(documents) => {
                self.reads(Shared::WORKSPACE);
                self.searches.push(Search {
                    folder: Template::plain(&documents.folder),
                    embeds: true,
                    own_endpoint: None,
                });
            }
            ToolSource::Python(_) => self.runs_python = true,
        }
    }

    fn calls_mcp_server(&mut self, name: Template) {
        self.reads(Shared::OUTSIDE_WORLD);
        self.writes(Shared::OUTSIDE_WORLD);
        self.mcp_servers.push(name);
    }
}
