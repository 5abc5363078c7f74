//! Model files that run in the tab: which are offered, and which can be used.
//!
//! Errors are sentences for the user.

/// In tokens. A longer history would take a browser minutes to read.
pub const CONTEXT: usize = 4096;
/// The largest file that wllama reads.
const MOST_BYTES: u64 = (1 << 31) - 1;
/// wllama's memory ends at 4 GB, and holds the context too.
const MOST_BYTES_IN_ALL: u64 = 3_500_000_000;

pub const MAGIC: &[u8] = b"GGUF";

pub struct Suggestion {
    pub title: &'static str,
    pub about: &'static str,
    pub url: &'static str,
    /// Roughly. It is shown before any request is made.
    pub bytes: u64,
}

pub const SUGGESTIONS: [Suggestion; 2] = [
    Suggestion {
        title: "Qwen2.5 0.5B",
        about: "Quick, for trying workflows out",
        url: "https://huggingface.co/Qwen/Qwen2.5-0.5B-Instruct-GGUF/resolve/main/qwen2.5-0.5b-instruct-q8_0.gguf",
        bytes: 680_000_000,
    },
    Suggestion {
        title: "Qwen2.5 1.5B",
        about: "Better answers, and slower",
        url: "https://huggingface.co/Qwen/Qwen2.5-1.5B-Instruct-GGUF/resolve/main/qwen2.5-1.5b-instruct-q4_k_m.gguf",
        bytes: 1_100_000_000,
    },
];

/// The download URL of the file. People often copy the URL of its page on the model hub instead.
pub fn download_address(typed: &str) -> String {
    let typed = typed.trim();
    if typed.starts_with("https://huggingface.co/") {
        typed.replacen("/blob/", "/resolve/", 1)
    } else {
        typed.to_owned()
    }
}

/// What workflows call the model in this file.
pub fn model_name(file_name: &str) -> &str {
    match (Shard::of(file_name), file_name.rsplit_once('.')) {
        (Some(shard), _) => shard.model,
        (_, Some((stem, ending))) if !stem.is_empty() && ending.eq_ignore_ascii_case("gguf") => {
            stem
        }
        _ => file_name,
    }
}

/// Checks what is known of a file before it is fetched whole. `start` is its first bytes.
pub fn check(file_name: &str, start: &[u8], bytes: Option<u64>) -> Result<(), String> {
    let fault = if !start.starts_with(MAGIC) {
        "is not a GGUF model. Choose the model's file that ends in .gguf."
    } else if bytes.is_some_and(|bytes| bytes > MOST_BYTES) {
        "is larger than the 2 GB that a tab can read in one file. Choose a smaller or a split model, or run it on a server."
    } else {
        return Ok(());
    };
    Err(format!("{file_name} {fault}"))
}

/// For all the files of a model together.
pub(crate) fn check_total(model: &str, bytes: u64) -> Result<(), String> {
    if bytes <= MOST_BYTES_IN_ALL {
        return Ok(());
    }
    Err(format!(
        "{model} is larger than the 3.5 GB that a tab can run. Choose a smaller model, or run it on a server."
    ))
}

/// The paths of all the files of the model that has one at `path`, in order.
pub(crate) fn shard_paths(path: &str) -> Vec<String> {
    match Shard::of(path) {
        Some(shard) => (1..=shard.count)
            .map(|number| shard.name_of(number))
            .collect(),
        None => vec![path.to_owned()],
    }
}

/// The picked `files` in the order of their model, if they are the whole of one.
pub(crate) fn in_order<T: Clone>(files: &[(String, T)]) -> Result<Vec<T>, String> {
    const ONE_MODEL: &str =
        "These files are not one model. Choose one file, or all the parts of a split model.";
    let shards = Vec::from_iter(
        files
            .iter()
            .filter_map(|(name, file)| Some((Shard::of(name)?, file))),
    );
    let Some((first, _)) = shards.first() else {
        return match files {
            [(_, only)] => Ok(vec![only.clone()]),
            _ => Err(ONE_MODEL.to_owned()),
        };
    };
    let is_its_own =
        |(shard, _): &(Shard, _)| (shard.model, shard.count) == (first.model, first.count);
    if shards.len() < files.len() || !shards.iter().all(is_its_own) {
        return Err(ONE_MODEL.to_owned());
    }
    let numbered = |number| match shards.iter().find(|(shard, _)| shard.number == number) {
        Some((_, file)) => Ok(T::clone(file)),
        None => Err(format!(
            "{} is split into {} files, and {} is missing. Choose them all at once.",
            first.model,
            first.count,
            first.name_of(number)
        )),
    };
    (1..=first.count).map(numbered).collect()
}

/// One file of a split model, named as in `model-00001-of-00003.gguf`.
struct Shard<'a> {
    model: &'a str,
    number: u32,
    count: u32,
    /// It may start with the ` (1)` that a browser adds to a second download.
    ending: &'a str,
}

impl<'a> Shard<'a> {
    fn of(name: &'a str) -> Option<Self> {
        let five_digits = |text: &str| text.parse().ok().filter(|_| text.len() == 5);
        let (head, tail) = name.rsplit_once("-of-")?;
        let (model, number) = head.rsplit_once('-')?;
        let (count, ending) = tail.split_at(
            tail.find(|c: char| !c.is_ascii_digit())
                .unwrap_or(tail.len()),
        );
        let (number, count) = (five_digits(number)?, five_digits(count)?);
        (count > 1).then_some(Self {
            model,
            number,
            count,
            ending,
        })
    }

    fn name_of(&self, number: u32) -> String {
        format!(
            "{}-{number:05}-of-{:05}{}",
            self.model, self.count, self.ending
        )
    }
}
