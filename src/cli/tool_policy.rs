//! Nobody is there to approve a model's call of an MCP tool, so an option decides.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, ready};

use crate::engine::services::{Permission, PermissionDenied, PermissionRequest};

pub(super) struct ToolPolicy {
    pub allows_calls: bool,
}

impl Permission for ToolPolicy {
    fn ask<'a>(
        &'a self,
        request: PermissionRequest<'a>,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>> {
        let answer = match request {
            PermissionRequest::CallTool { .. } if !self.allows_calls => Err(PermissionDenied(
                "the command was not given --allow-tools.".to_owned(),
            )),
            _ => Ok(()),
        };
        ready(answer).boxed_local()
    }
}
