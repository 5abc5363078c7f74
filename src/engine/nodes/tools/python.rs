//! The node that invokes a Python file of the workspace.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;

use crate::engine::config::Seconds;
use crate::engine::config::fields::{FieldKind, fields, key};
use crate::engine::event::RunEventKind;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose, keys};
use crate::engine::state::Shared;
use crate::engine::template::Template;
use crate::engine::tools::{PythonJob, PythonModule, PythonOutcome};
use crate::engine::{Error, Result};

pub const PYTHON_MODULE: NodeType = NodeType::new::<Invoke>(
    "PythonModule",
    "Calls the function Invoke of a Python file, in a sandbox, and gives its result.",
)
.called("Run Python", Purpose::Tools);

fields! {
    struct Invoke {
        /// The workspace file. It can import the standard library and the files beside it.
        #[label = "Python file"]
        path: Template = key(keys::MODULE_PATH).kind(FieldKind::ReadPath).required(),
        /// Passed to `Invoke` in order, each as a string.
        #[label = "Arguments"]
        args: Vec<Template> = key("args").common(),
        /// Passed to `Invoke` by name, each as a string.
        #[label = "Named arguments"]
        kwargs: IndexMap<String, Template> = key("kwargs").common(),
        /// Seconds for the run, without the time that Python takes to start.
        #[label = "Longest run"]
        timeout: Seconds = key("timeout").or("30"),
    }
}

impl Behaviour for Invoke {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::WORKSPACE);
        declaration.runs_python = true;
        declaration.python_modules.push(self.path.clone());
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let found = |path: String| PythonModule::find(node.workspace(), &path);
            let module = node.fill(&self.path).and_then(found);
            let module = module.map_err(|error| error.in_field(keys::MODULE_PATH))?;
            let args = node
                .fill_all(&self.args)
                .map_err(|it| it.in_field("args"))?;
            let mut kwargs = IndexMap::new();
            for (name, value) in &self.kwargs {
                kwargs.insert(
                    &**name,
                    node.fill(value).map_err(|it| it.in_field("kwargs"))?,
                );
            }
            if node.is_dry() {
                return Ok(node.stand_in());
            }
            let args = args.iter().map(|it| &**it).collect();
            let job = PythonJob::invoking(&module, args, kwargs, self.timeout.0);
            let PythonOutcome { printed, result } = node.run_python(job).await?;
            if !printed.is_empty() {
                node.emit(RunEventKind::Printed { text: printed });
            }
            result.map_err(Error::config)
        }
        .boxed_local()
    }
}
