//! A node's way to MCP servers and Python, and the steps of a model's calls.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, try_join_all};

use super::NodeRun;
use super::context::ReplyState;
use crate::engine::conversation::ToolCall;
use crate::engine::event::{
    FAILED_RESULT, Fingerprint, NodeInfo, RunEventKind, TOOL_CALL, ToolRequest,
};
use crate::engine::limits::TOOL_RESULT_CHARACTERS;
use crate::engine::llm::Finish;
use crate::engine::nodes::context::{
    EffectContext, NodeContext, ToolContext, ToolStep, WorkflowContext,
};
use crate::engine::services::{PermissionDenied, PermissionRequest};
use crate::engine::text::cut_with_note;
use crate::engine::tools::{ChatTools, McpClient, PythonJob, PythonOutcome};
use crate::engine::{Error, ErrorKind, Result};

/// Some providers refuse an empty result.
const NO_RESULT: &str = "(no output)";

impl ToolContext for NodeRun {
    fn chat_tools(&self) -> &ChatTools {
        &self.run().runtime.chat_tools
    }

    fn is_in_tool(&self) -> bool {
        self.is_in_tool
    }

    fn mcp_client(&self, server: &str) -> Result<McpClient> {
        self.run()
            .runtime
            .mcp_client(&self.profile().config, server)
    }

    fn ask_permission<'a>(
        &'a self,
        request: PermissionRequest<'a>,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>> {
        self.run().runtime.client.ask(request).boxed_local()
    }

    fn run_python<'a>(&'a self, job: PythonJob<'a>) -> LocalBoxFuture<'a, Result<PythonOutcome>> {
        Box::pin(async move {
            let runner = self.run().runtime.script_runner.as_deref().ok_or_else(|| {
                Error::config("Python cannot run here, since this engine has no runner for it. In JavaScript, give it the option `python`.")
            })?;
            job.run(runner, &self.chat_tools().sandbox).await
        })
    }

    fn run_tool_steps<'a>(
        &'a self,
        steps: Vec<ToolStep<'a>>,
    ) -> LocalBoxFuture<'a, Result<Vec<Arc<str>>>> {
        let round = self.next_round();
        let run = |(number, step)| {
            let path = self.path.child(round, number);
            let mut call = Self::at(&self.frame, self.index, path);
            call.is_in_tool = true;
            call.run_as_tool(step)
        };
        try_join_all((1..).zip(steps).map(run)).boxed_local()
    }

    fn pass_on_calls(&self, calls: &[ToolCall]) {
        if let ReplyState::Streamed(reply) = &mut *self.run().reply.borrow_mut()
            && self.replies()
        {
            reply.tool_calls = calls.to_vec();
            if calls.is_empty() && reply.finish == Finish::ToolCalls {
                reply.finish = Finish::Stop;
            }
        }
    }
}

impl NodeRun {
    /// It shares the node and the variables of the step whose model has called.
    async fn run_as_tool(self, step: ToolStep<'_>) -> Result<Arc<str>> {
        self.run().count_node()?;
        self.emit(RunEventKind::NodeStarted(NodeInfo {
            title: step.name.to_owned(),
            node_type: TOOL_CALL.to_owned(),
            file: String::new(),
            responder: false,
            silent: true,
            inputs: vec![step.arguments.as_str().into()],
        }));
        let fingerprint = Fingerprint::of(&[step.origin, step.name, &step.arguments]);
        let given = self.run().replay.outputs.get(&self.path);
        let recorded = self.recorded(&|| fingerprint.clone());
        self.emit(RunEventKind::ToolCalled(ToolRequest {
            origin: step.origin.to_owned(),
            fingerprint,
            reused: recorded.is_some(),
        }));
        let output = match (given, recorded) {
            (Some(output), _) => output.clone(),
            (_, Some(answer)) => answer.text.as_str().into(),
            _ if self.is_dry() => self.stand_in().into(),
            _ => self.result_of(step.body.run(&self).await)?.into(),
        };
        self.emit(RunEventKind::NodeFinished {
            output: output.clone(),
            given: given.is_some(),
        });
        Ok(output)
    }

    fn result_of(&self, ended: Result<String>) -> Result<String> {
        const QUOTED: usize = 2000;
        let result = match ended {
            Ok(result) if result.trim().is_empty() => NO_RESULT.to_owned(),
            Ok(result) => result,
            Err(error) if *error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => {
                let words = error.to_string();
                self.warn(format!(
                    "The call failed: {}",
                    cut_with_note(&words, QUOTED)
                ));
                [FAILED_RESULT, &words].concat()
            }
        };
        Ok(cut_with_note(&result, TOOL_RESULT_CHARACTERS))
    }
}
