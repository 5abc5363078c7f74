//! Gets a model's file, from an address or from the user's disk.

use futures::StreamExt;
use js_sys::{Array, Uint8Array, decode_uri_component};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use wasm_streams::ReadableStream;
use wasm_streams::readable::IntoStream;
use web_sys::{Blob, File, RequestCredentials, Url};

use super::shards;
use crate::app::in_tab;
use crate::browser::http::AbortOnDrop;

/// A download is handed to the browser in blobs of this size, which it may keep on disk.
const PART_BYTES: u64 = 16 << 20;
const NO_ROOM: &str = "The browser has no room for the model. Free some disk space.";

/// What looks like a model, in one file or split into several. Only their first bytes have been read.
#[derive(Clone)]
pub struct ModelFile {
    pub name: String,
    /// None if the server does not give the size.
    pub bytes: Option<u64>,
    origins: Vec<Origin>,
}

#[derive(Clone)]
enum Origin {
    Address(Url),
    Disk(File),
}

impl ModelFile {
    /// For a split model, the address of any of its files.
    pub async fn at(address: &str) -> Result<Self, String> {
        let url = Url::new(&in_tab::download_address(address)).ok();
        let url = url.filter(|url| matches!(url.protocol().as_str(), "http:" | "https:"));
        let url = url.ok_or("Give the whole address of a .gguf file, starting with https://.")?;
        let name = file_name(&url);
        let origins = in_tab::shard_paths(&url.pathname())
            .into_iter()
            .filter_map(|path| {
                url.set_pathname(&path);
                Url::new(&url.href()).ok().map(Origin::Address)
            });
        Self::checked(&name, origins.collect()).await
    }

    pub async fn on_disk(file: File) -> Result<Self, String> {
        Self::among(vec![file]).await
    }

    /// One file, or all those of a split model.
    pub(crate) async fn among(files: Vec<File>) -> Result<Self, String> {
        let named = Vec::from_iter(files.into_iter().map(|it| (it.name(), Origin::Disk(it))));
        let origins = in_tab::in_order(&named)?;
        Self::checked(named.first().map_or("", |(name, _)| name), origins).await
    }

    async fn checked(file_name: &str, origins: Vec<Origin>) -> Result<Self, String> {
        let (name, mut bytes) = (in_tab::model_name(file_name).to_owned(), Some(0));
        for origin in &origins {
            bytes = origin
                .check()
                .await?
                .zip(bytes)
                .map(|(own, before)| own + before);
            in_tab::check_total(&name, bytes.unwrap_or_default())?;
        }
        Ok(Self {
            name,
            bytes,
            origins,
        })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.origins.first(), Some(Origin::Address(_)))
    }

    /// The whole model. `progress` gets the bytes so far. Dropping the future cancels the download.
    pub async fn fetch(&self, progress: impl Fn(u64)) -> Result<Blob, String> {
        let (mut files, mut before) = (Vec::new(), 0);
        for origin in &self.origins {
            let file = origin.fetch(&|bytes| progress(before + bytes)).await?;
            before += file.size() as u64;
            in_tab::check_total(&self.name, before)?;
            files.push(file);
        }
        shards::join(&files).ok_or_else(|| NO_ROOM.to_owned())
    }
}

impl Origin {
    /// Gives its size, if that is known.
    async fn check(&self) -> Result<Option<u64>, String> {
        let (name, start, bytes) = match self {
            Self::Address(url) => {
                let (mut download, mut start) = (Download::start(url).await?, Vec::new());
                while start.len() < in_tab::MAGIC.len()
                    && let Some(chunk) = download.next().await?
                {
                    start.extend(chunk.to_vec());
                }
                (download.name, start, download.bytes)
            }
            Self::Disk(file) => (file.name(), start_of(file).await?, Some(file.size() as u64)),
        };
        in_tab::check(&name, &start, bytes).map(|()| bytes)
    }

    async fn fetch(&self, progress: &dyn Fn(u64)) -> Result<Blob, String> {
        let mut download = match self {
            Self::Disk(file) => return Ok(file.clone().into()),
            Self::Address(url) => Download::start(url).await?,
        };
        let (parts, chunks) = (Array::new(), Array::new());
        let mut received = 0;
        while let Some(chunk) = download.next().await? {
            chunks.push(&chunk);
            received += u64::from(chunk.length());
            in_tab::check(&download.name, in_tab::MAGIC, Some(received))?;
            if received >= u64::from(parts.length() + 1) * PART_BYTES {
                parts.push(&join(&chunks)?.into());
                chunks.set_length(0);
            }
            progress(received);
        }
        join(&parts.concat(&chunks))
    }
}

async fn start_of(file: &File) -> Result<Vec<u8>, String> {
    let read = async {
        let start = file.slice_with_i32_and_i32(0, in_tab::MAGIC.len() as i32)?;
        JsFuture::from(start.array_buffer()).await
    };
    let gone = |_| {
        format!(
            "{} cannot be read. Check that it is still there.",
            file.name()
        )
    };
    Ok(Uint8Array::new(&read.await.map_err(gone)?).to_vec())
}

/// Its body stays in JavaScript's memory: the engine's HTTP path would copy gigabytes through ours.
struct Download {
    name: String,
    host: String,
    bytes: Option<u64>,
    body: Option<IntoStream<'static>>,
    _abort: AbortOnDrop,
}

impl Download {
    async fn start(url: &Url) -> Result<Self, String> {
        let (name, host) = (file_name(url), url.host());
        let abort = AbortOnDrop::new();
        let request = gloo_net::http::Request::get(&url.href())
            .credentials(RequestCredentials::Omit)
            .abort_signal(Some(&abort.signal()));
        let response = request.send().await.map_err(|_| {
            format!("{host} cannot be reached, or does not let other sites read its files (CORS). Check the address, or download the file and choose it from your disk.")
        })?;
        if !response.ok() {
            let status = response.status();
            return Err(format!(
                "{host} answered with status {status} for {name}. Check the address. If the model needs a login, download the file and choose it from your disk."
            ));
        }
        let length = response.headers().get("content-length");
        Ok(Self {
            name,
            host,
            bytes: length.and_then(|length| length.parse().ok()),
            body: (response.body()).map(|body| ReadableStream::from_raw(body).into_stream()),
            _abort: abort,
        })
    }

    async fn next(&mut self) -> Result<Option<Uint8Array>, String> {
        let Some(body) = &mut self.body else {
            return Ok(None);
        };
        let chunk = body.next().await.transpose().map_err(|_| {
            format!(
                "The download from {} broke off. Check your connection and try again.",
                self.host
            )
        })?;
        Ok(chunk.map(JsValue::unchecked_into))
    }
}

fn file_name(url: &Url) -> String {
    let path = url.pathname();
    let name = path.rsplit('/').find(|part| !part.is_empty());
    name.map_or(url.host(), |name| {
        decode_uri_component(name).map_or(name.to_owned(), String::from)
    })
}

fn join(parts: &Array) -> Result<Blob, String> {
    Blob::new_with_blob_sequence(parts).map_err(|_| NO_ROOM.to_owned())
}
