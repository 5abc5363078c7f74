//! Reads curl's arguments as their author wrote them, so that no variable's value can be a flag.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(super) struct Switches: u8 {
        const DATA_IN_QUERY = 1;
        const FOLLOW = 1 << 1;
        const FAIL = 1 << 2;
        const INCLUDE_HEAD = 1 << 3;
        const SILENT = 1 << 4;
        const SHOW_ERROR = 1 << 5;
    }
}

/// What an argument that is no flag stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Url,
    Method,
    Header,
    Login,
    MaxTime,
    Data(Data),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Data {
    Plain,
    /// It may start with `@`.
    Raw,
    UrlEncoded,
    Json,
}

#[derive(Clone, Copy)]
enum Flag {
    Switch(Switches),
    Takes(Meaning),
}

/// By their long and short names.
#[rustfmt::skip]
const FLAGS: [(&str, Option<char>, Flag); 18] = [
    ("url", None, Flag::Takes(Meaning::Url)),
    ("request", Some('X'), Flag::Takes(Meaning::Method)),
    ("header", Some('H'), Flag::Takes(Meaning::Header)),
    ("user", Some('u'), Flag::Takes(Meaning::Login)),
    ("max-time", Some('m'), Flag::Takes(Meaning::MaxTime)),
    ("data", Some('d'), Flag::Takes(Meaning::Data(Data::Plain))),
    ("data-ascii", None, Flag::Takes(Meaning::Data(Data::Plain))),
    ("data-binary", None, Flag::Takes(Meaning::Data(Data::Plain))),
    ("data-raw", None, Flag::Takes(Meaning::Data(Data::Raw))),
    ("data-urlencode", None, Flag::Takes(Meaning::Data(Data::UrlEncoded))),
    ("json", None, Flag::Takes(Meaning::Data(Data::Json))),
    ("get", Some('G'), Flag::Switch(Switches::DATA_IN_QUERY)),
    ("location", Some('L'), Flag::Switch(Switches::FOLLOW)),
    ("fail", Some('f'), Flag::Switch(Switches::FAIL)),
    ("include", Some('i'), Flag::Switch(Switches::INCLUDE_HEAD)),
    ("silent", Some('s'), Flag::Switch(Switches::SILENT)),
    ("show-error", Some('S'), Flag::Switch(Switches::SHOW_ERROR)),
    // `fetch` always unpacks.
    ("compressed", None, Flag::Switch(Switches::empty())),
];

pub(crate) struct Argument<'a> {
    /// Its place in the list.
    pub index: usize,
    /// Without the flags that it is joined to, as in `-sXPOST`.
    pub text: &'a str,
    pub meaning: Meaning,
}

#[derive(Default)]
pub(crate) struct Reading<'a> {
    pub arguments: Vec<Argument<'a>>,
    pub(super) switches: Switches,
    /// The first flag that is unknown or lacks its value, in words.
    pub(super) fault: Option<String>,
}

impl<'a> Reading<'a> {
    /// It reads on after a fault.
    pub fn of(words: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut reading, mut words) = (Self::default(), words.into_iter().enumerate());
        let mut flags_ended = false;
        while let Some((index, word)) = words.next() {
            let value = match word.strip_prefix('-').filter(|_| !flags_ended) {
                Some("-") => {
                    flags_ended = true;
                    continue;
                }
                Some(flags) => reading.flags(flags),
                None => Some((Meaning::Url, Some(word))),
            };
            let Some((meaning, joined)) = value else {
                continue;
            };
            match joined.map(|text| (index, text)).or_else(|| words.next()) {
                Some((index, text)) => reading.arguments.push(Argument {
                    index,
                    text,
                    meaning,
                }),
                None => reading.fail(format!(
                    "{word} needs a value. Add it as the next argument."
                )),
            }
        }
        reading
    }

    /// Reads a word after its first hyphen. Returns what its last flag takes, with that value if
    /// the word holds it.
    fn flags(&mut self, word: &'a str) -> Option<(Meaning, Option<&'a str>)> {
        if let Some(name) = word.strip_prefix('-').or(word.is_empty().then_some("")) {
            let flag = FLAGS.iter().find(|(long, ..)| *long == name);
            return Some((self.apply(flag.map(|it| it.2), word)?, None));
        }
        word.char_indices().find_map(|(at, letter)| {
            let flag = FLAGS.iter().find(|(_, short, _)| *short == Some(letter));
            let (name, rest) = word[at..].split_at(letter.len_utf8());
            let meaning = self.apply(flag.map(|it| it.2), name)?;
            Some((meaning, Some(rest).filter(|it| !it.is_empty())))
        })
    }

    /// Returns what the flag takes, if anything.
    fn apply(&mut self, flag: Option<Flag>, name: &str) -> Option<Meaning> {
        match flag {
            Some(Flag::Takes(meaning)) => return Some(meaning),
            Some(Flag::Switch(switch)) => self.switches |= switch,
            None => {
                let known = FLAGS.map(|(long, short, _)| match short {
                    Some(short) => format!("-{short}"),
                    None => format!("--{long}"),
                });
                let known = known.join(", ");
                self.fail(format!(
                    "CurlCommand does not know the flag -{name}. Remove it, or use one of {known}."
                ));
            }
        }
        None
    }

    fn fail(&mut self, cause: String) {
        self.fault.get_or_insert(cause);
    }
}
