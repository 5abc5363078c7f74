//! Runs a workflow's nodes concurrently where the result is the same as that of running them in order.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

use super::context::RunContext;
use super::frame::{Frame, Invocation};
use super::{NodeRun, forecast, rebuild};
use crate::engine::analysis::dependencies;
use crate::engine::nodes::{Access, Declaration, Node, Workflow};
use crate::engine::{Error, ErrorKind, Result, limits};

/// How many unfinished nodes are considered at once. It keeps scheduling linear in their number.
const LOOK_AHEAD: usize = 256;

/// Returns the output of the responder, once the nodes after it have run too.
pub(super) fn run_workflow(
    run: &Rc<RunContext>,
    workflow: Rc<Workflow>,
    invocation: Invocation,
) -> LocalBoxFuture<'static, Result<String>> {
    let frame = Rc::new(Frame::new(run, workflow, invocation));
    async move {
        check_depth(&frame)?;
        if !frame.invocation.rebuilds.is_empty() {
            return rebuild::run_writers(&frame).await;
        }
        forecast::check(&frame)?;
        let Workflow {
            nodes, responder, ..
        } = &*frame.workflow;
        run_overlapped(&frame, *responder).await?;
        let output = NodeRun::execute(&frame, *responder).await?;
        for index in responder + 1..nodes.len() {
            match NodeRun::execute(&frame, index).await {
                Ok(_) => {}
                Err(error) if stops_callers(&error) => return Err(error),
                // The responder's output is kept. The failure has been reported as an event.
                Err(_) => break,
            }
        }
        Ok(output.to_string())
    }
    .boxed_local()
}

/// Returns the output of every node. Any failure fails it, since a loop needs its whole round.
pub(super) async fn run_all(frame: &Rc<Frame>) -> Result<Vec<Arc<str>>> {
    check_depth(frame)?;
    run_overlapped(frame, frame.outputs.len()).await?;
    Ok(frame
        .outputs
        .iter()
        .filter_map(OnceCell::get)
        .cloned()
        .collect())
}

fn stops_callers(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Locked | ErrorKind::Limit)
}

fn check_depth(frame: &Frame) -> Result<()> {
    let limit = limits::WORKFLOW_DEPTH;
    if frame.invocation.caller.depth() <= limit {
        return Ok(());
    }
    let cause = format!(
        "workflows are nested deeper than the limit of {limit}. Look for one that always calls itself."
    );
    Err(Error::new(ErrorKind::Limit, cause).in_file(&frame.workflow.path))
}

struct Unfinished {
    index: usize,
    access: Access,
    outputs: BTreeSet<usize>,
    /// None until it starts.
    cancel: Option<AbortHandle>,
}

/// What the node at `index` waits for, with the prompt overrides that it gets from a caller.
pub(super) fn frame_dependencies<'a>(
    frame: &'a Frame,
    index: usize,
    node: &Node,
) -> Declaration<'a> {
    let (workflow, profile) = (&frame.workflow, &frame.run.profile);
    let mut declaration = dependencies(node, workflow, profile);
    if let Some((overrides, caller)) = frame.overrides_for(index) {
        declaration.needs(&overrides.needs(caller.custom_variables()));
        // An override may also name any variable that this node sees.
        declaration.needs(&workflow.variables.needs);
        declaration.needs(&profile.user.variables.needs);
    }
    declaration
}

/// Runs the first `count` nodes. The first failure cancels the others, except earlier ones with
/// lasting side effects.
async fn run_overlapped(frame: &Rc<Frame>, count: usize) -> Result<()> {
    let (workflow, profile) = (&frame.workflow, &frame.run.profile);
    let look_ahead = if profile.user.sequential_nodes {
        1
    } else {
        LOOK_AHEAD
    };
    let nodes = workflow.nodes.iter().take(count);
    let mut upcoming = nodes.enumerate().map(|(index, node)| {
        let declaration = frame_dependencies(frame, index, node);
        Unfinished {
            index,
            access: declaration.access,
            outputs: declaration.outputs,
            cancel: None,
        }
    });
    let mut unfinished = VecDeque::new();
    let mut running = FuturesUnordered::new();
    let mut outcome = Ok(());
    loop {
        if outcome.is_ok() {
            unfinished.extend(upcoming.by_ref().take(look_ahead - unfinished.len()));
        }
        let mut earlier = Access::default();
        for node in &mut unfinished {
            let is_waiting = node.cancel.is_none();
            if is_waiting && !node.access.waits_for(earlier) && has_its_outputs(frame, node) {
                let index = node.index;
                let (run, cancel) = abortable(NodeRun::execute(frame, index));
                node.cancel = Some(cancel);
                running.push(run.map(move |ended| (index, ended)));
            }
            earlier.add(node.access);
        }
        match running.next().await {
            None => return outcome,
            Some((index, Ok(Ok(_)))) => unfinished.retain(|node| node.index != index),
            Some((index, Ok(Err(error)))) => {
                cancel_after_failure(&mut unfinished, index);
                outcome = Err(error);
            }
            Some((_, Err(_cancelled))) => {}
        }
    }
}

/// Cancels every node after the last one that comes before `failed` and has lasting side effects.
fn cancel_after_failure(unfinished: &mut VecDeque<Unfinished>, failed: usize) {
    let must_finish = |node: &Unfinished| node.index < failed && node.access.lasts();
    let kept = unfinished
        .iter()
        .rposition(must_finish)
        .map_or(0, |at| at + 1);
    let started = unfinished.drain(kept..).filter_map(|node| node.cancel);
    started.for_each(|node| node.abort());
}

fn has_its_outputs(frame: &Frame, node: &Unfinished) -> bool {
    let mut earlier_numbers = node.outputs.range(1..node.index + 1);
    earlier_numbers.all(|number| frame.outputs[number - 1].get().is_some())
}
