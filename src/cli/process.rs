//! What Node gives the command: files, the terminal, signals and an HTTP server.

use futures::future::LocalBoxFuture;
use js_sys::{Array, Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::browser::http::host_error;
use crate::browser::vectors_in;
use crate::engine::host::HostError;
use crate::engine::services::Embedder;
use crate::engine::{Error, ErrorKind, Result};

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Passed,
    Failed,
    CouldNotRun,
}

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Process;

    #[wasm_bindgen(method)]
    pub fn print(this: &Process, text: &str);
    #[wasm_bindgen(method, js_name = printError)]
    pub fn print_error(this: &Process, text: &str);
    /// Of standard input (0), output (1) or error (2).
    #[wasm_bindgen(method, js_name = isTerminal)]
    pub fn is_terminal(this: &Process, descriptor: u8) -> bool;
    #[wasm_bindgen(method)]
    pub fn variable(this: &Process, name: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    fn input(this: &Process) -> Promise;
    #[wasm_bindgen(method)]
    fn interruption(this: &Process) -> Promise;

    /// None if nothing is there.
    #[wasm_bindgen(method)]
    pub fn size(this: &Process, path: &str) -> Option<f64>;
    #[wasm_bindgen(method, js_name = isFolder)]
    pub fn is_folder(this: &Process, path: &str) -> bool;
    #[wasm_bindgen(method, catch, js_name = list)]
    fn try_list(this: &Process, folder: &str) -> Result<Vec<String>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn try_read(this: &Process, path: &str) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn try_write(this: &Process, path: &str, bytes: &[u8]) -> Result<(), JsValue>;

    /// Resolves to the JSON that `www/shared/pdf-text.ts` gives.
    #[wasm_bindgen(method, js_name = readPdf)]
    fn pdf_text(this: &Process, bytes: Uint8Array) -> Promise;
    /// Resolves to a `Float32Array` for each text.
    #[wasm_bindgen(method, js_name = embed)]
    fn embeddings(this: &Process, model: &str, texts: Array) -> Promise;

    #[wasm_bindgen(method, getter, js_name = runPython)]
    pub fn python_runner(this: &Process) -> Function;

    /// Resolves to the port. `on_request` gets a [`Connection`].
    #[wasm_bindgen(method)]
    pub fn listen(this: &Process, host: &str, port: u16, on_request: &Function) -> Promise;

    /// One request, and the means to answer it.
    pub type Connection;

    #[wasm_bindgen(method, getter)]
    pub fn method(this: &Connection) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn url(this: &Connection) -> String;
    #[wasm_bindgen(method)]
    pub fn header(this: &Connection, name: &str) -> Option<String>;
    /// Resolves to the next bytes of the body, or to undefined at its end.
    #[wasm_bindgen(method)]
    pub fn read(this: &Connection) -> Promise;
    /// `headers` has each name followed by its value.
    #[wasm_bindgen(method)]
    pub fn begin(this: &Connection, status: u16, headers: Vec<String>);
    #[wasm_bindgen(method)]
    pub fn send(this: &Connection, bytes: &[u8]);
    #[wasm_bindgen(method)]
    pub fn end(this: &Connection);
    /// Resolves when the response has ended, or the client has left.
    #[wasm_bindgen(method, getter)]
    pub fn closed(this: &Connection) -> Promise;
}

impl Process {
    /// A line on standard error.
    pub(super) fn say(&self, line: &str) {
        self.print_error(&format!("{}\n", self.printable(line)));
    }

    /// Without the control characters by which a model's text could steer the terminal.
    pub(super) fn printable(&self, text: &str) -> String {
        text.replace(|it: char| it.is_control() && !"\n\t".contains(it), "")
    }

    pub(super) async fn read_input(&self) -> Result<String> {
        let text = JsFuture::from(self.input()).await;
        Ok(text
            .map_err(failure("read", "standard input"))?
            .as_string()
            .unwrap_or_default())
    }

    /// Resolves at Ctrl+C, or when the process is told to end. From the call on, neither ends it.
    pub(super) fn interrupted(&self) -> JsFuture {
        JsFuture::from(self.interruption())
    }

    /// The names in a folder, sorted.
    pub(super) fn list(&self, folder: &str) -> Result<Vec<String>> {
        let mut names = self.try_list(folder).map_err(failure("listed", folder))?;
        names.sort();
        Ok(names)
    }

    pub(super) fn read(&self, path: &str) -> Result<Vec<u8>> {
        if self.size(path).is_none() {
            return Err(Error::config("there is no such file. Check the path.").in_file(path));
        }
        self.try_read(path).map_err(failure("read", path))
    }

    /// Makes the folders on the way.
    pub(super) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.try_write(path, content.as_ref())
            .map_err(failure("written", path))
    }

    pub(super) async fn read_pdf(&self, bytes: Vec<u8>) -> Result<String, String> {
        let text = JsFuture::from(self.pdf_text(bytes.as_slice().into())).await;
        Ok(text
            .map_err(|it| host_error(it).0)?
            .as_string()
            .unwrap_or_default())
    }
}

/// For the model that the page runs in its tab.
impl Embedder for Process {
    fn embed<'a>(
        &'a self,
        model: &'a str,
        texts: &'a [&'a str],
    ) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>, HostError>> {
        let vectors = JsFuture::from(
            self.embeddings(model, texts.iter().copied().map(JsValue::from).collect()),
        );
        Box::pin(async { Ok(vectors_in(&vectors.await.map_err(host_error)?)) })
    }
}

fn failure(verb: &str, path: &str) -> impl FnOnce(JsValue) -> Error {
    move |thrown| {
        let cause = format!("this cannot be {verb} ({}).", host_error(thrown));
        Error::new(ErrorKind::Storage, cause).in_file(path)
    }
}
