//! What a field is for, so that the checks, the report and renaming need not know its key.

use super::FileKind;

/// What a field is for, where its [`FieldKind`](super::fields::FieldKind) does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldRole {
    /// It names a file of this kind, or is an object whose values do.
    Names(FileKind),
    /// It names the folder of the workflows that the node runs.
    WorkflowFolder,
    /// A list of templates for the inputs of those workflows.
    Inputs {
        /// The `N` of the `agent<N>Input` that the first item becomes.
        first: usize,
    },
    /// Templates that are filled in inside those workflows, and may use their variables.
    ChildTemplates,
    /// It holds nodes, which run as a child workflow that is written in place.
    Nodes,
    /// It names an endpoint that is to give embeddings, not text.
    Embeddings,
    /// The path of a workspace file that the node writes.
    WritePath,
    /// Its text reaches the node's output, with no model in between.
    PassedOn,
    /// The longest reply of the node's model, in tokens.
    ReplyLimit,
    /// A number that makes sense from this value up. Other numbers start at 0.
    AtLeast(f64),
    /// A number from 0 to 1.
    Fraction,
    /// An object of sampler settings.
    Samplers,
    /// A list of numbers.
    Numbers,
    /// A prompt in whose place the latest messages are sent, if it is blank.
    HistoryIfBlank,
    /// It names a file of settings, which lies among the workflows.
    Settings,
}

/// What the text of a field names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Referent {
    File(FileKind),
    WorkspaceFile,
    WorkflowFolder,
}
