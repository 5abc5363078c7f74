//! The files of another app's export, picked or inside a zip, which are read piece by piece.

use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::http::host_error;
use super::lazy;

#[wasm_bindgen]
extern "C" {
    type Exports;
    #[wasm_bindgen(method)]
    fn picked(this: &Exports, file: &File) -> ExportedFile;
    #[wasm_bindgen(catch, method)]
    async fn unzipped(this: &Exports, file: &File) -> Result<JsValue, JsValue>;

    pub(crate) type ExportedFile;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn path(this: &ExportedFile) -> String;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn bytes(this: &ExportedFile) -> f64;
    #[wasm_bindgen(method)]
    pub(crate) fn pieces(this: &ExportedFile) -> Pieces;
    #[wasm_bindgen(catch, method, js_name = dataUri)]
    async fn data_uri(this: &ExportedFile) -> Result<JsValue, JsValue>;

    pub(crate) type Pieces;
    #[wasm_bindgen(catch, method, js_name = next)]
    async fn next_piece(this: &Pieces) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub(crate) fn close(this: &Pieces);
}

/// The errors are sentences for the user.
impl ExportedFile {
    pub(crate) async fn picked(file: &File) -> Result<Self, String> {
        Ok(lazy::import::<Exports>("exports").await?.picked(file))
    }

    /// Only the zip's list of files is read.
    pub(crate) async fn all_in(zip: &File) -> Result<Vec<Self>, String> {
        let exports: Exports = lazy::import("exports").await?;
        let files = exports.unzipped(zip).await.map_err(|thrown| {
            let (name, why) = (zip.name(), host_error(thrown));
            format!("{name} is not a whole zip ({why}). Download it again.")
        })?;
        Ok(Array::from(&files)
            .iter()
            .map(JsCast::unchecked_into)
            .collect())
    }

    /// None if it is no image that this browser can read.
    pub(crate) async fn as_image(&self) -> Option<String> {
        self.data_uri().await.ok()?.as_string()
    }
}

impl Pieces {
    /// None at the end. The error is the cause.
    pub(crate) async fn next(&self) -> Result<Option<String>, String> {
        let piece = self.next_piece().await;
        piece
            .map(|it| it.as_string())
            .map_err(|thrown| host_error(thrown).to_string())
    }
}
