//! Finds texts of the chat in a request, whatever a template has put around them.

/// How many characters from either end of a text show that a part of it is there.
const SAMPLE_CHARS: usize = 32;
/// A template may indent a text, or escape it as JSON, so only what lies between these is compared.
const SEPARATORS: [char; 9] = ['\n', '\r', '\t', '"', '\'', '\\', '<', '>', '&'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    Absent,
    Part,
    Whole,
}

/// Searches a request from its end. Each text is looked for before the last one found, so a
/// repeated message counts only as often as it was sent, and the cost follows the request's size.
pub(super) struct Matcher<'a> {
    unsearched: &'a str,
}

impl<'a> Matcher<'a> {
    pub fn new(sent: &'a str) -> Self {
        Self { unsearched: sent }
    }

    pub fn find_previous(&mut self, text: &str) -> Presence {
        let before_verbatim = self.unsearched.trim_end().strip_suffix(text.trim());
        let before = before_verbatim.or_else(|| {
            runs(text).try_rfold(self.unsearched, |rest, run| {
                rest.rsplit_once(run).map(|(before, _)| before)
            })
        });
        match before {
            Some(before) => {
                self.unsearched = before;
                Presence::Whole
            }
            None if ends(text.trim()).any(|end| self.unsearched.contains(end)) => Presence::Part,
            None => Presence::Absent,
        }
    }
}

fn runs(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    // The engine takes the tag out, so it is never sent as it is.
    let runs = text.split(SEPARATORS).map(str::trim);
    runs.filter(|run| !run.is_empty() && !run.contains("[DiscussionId]"))
}

fn ends(text: &str) -> impl Iterator<Item = &str> {
    let first = text.char_indices().nth(SAMPLE_CHARS);
    let last = text.char_indices().nth_back(SAMPLE_CHARS);
    let first = first.and_then(|(end, _)| text.get(..end));
    let last = last.and_then(|(start, _)| text.get(start..));
    first.into_iter().chain(last)
}
