//! The names of the built-in variables, for filling in, for checks and for completion.

use std::rc::Rc;

use serde_json::Value;

use super::config::Routes;
use super::template::Variable;

/// Name, format and help.
pub(super) const DATES: [(&str, &str, &str); 8] = [
    ("todays_date_pretty", "%B %d, %Y", "Today, in words."),
    ("todays_date_iso", "%Y-%m-%d", "Today, with hyphens."),
    ("YYYY_MM_DD", "%Y_%m_%d", "Today, with underscores."),
    ("current_time_12h", "%-I:%M %p", "The time, with AM or PM."),
    ("current_time_24h", "%H:%M", "The time on a 24-hour clock."),
    ("current_day_of_week", "%A", "The name of the day."),
    ("current_month_full", "%B", "The name of the month."),
    ("current_day_of_month", "%d", "The day of the month."),
];

/// Which messages a history variable holds.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Last(usize),
    Counted,
    TokenLimit,
    MinAndMax,
}

/// The endings of the history variables, with their help.
pub(super) const ENDINGS: [(&str, Extent, &str); 10] = [
    ("last_one", Extent::Last(1), "The last message"),
    ("last_two", Extent::Last(2), "The last 2 messages"),
    ("last_three", Extent::Last(3), "The last 3 messages"),
    ("last_four", Extent::Last(4), "The last 4 messages"),
    ("last_five", Extent::Last(5), "The last 5 messages"),
    ("last_ten", Extent::Last(10), "The last 10 messages"),
    ("last_twenty", Extent::Last(20), "The last 20 messages"),
    (
        "n_messages",
        Extent::Counted,
        "As many messages as the node says",
    ),
    (
        "estimated_token_limit",
        Extent::TokenLimit,
        "The messages within the node's token limit",
    ),
    (
        "min_n_max_tokens",
        Extent::MinAndMax,
        "The node's minimum of messages, and more if they fit",
    ),
];

const OTHERS: [(&str, &str); 8] = [
    ("chat_system_prompt", "The chat's system prompt."),
    (
        "templated_system_prompt",
        "The same, in the endpoint's prompt template.",
    ),
    (
        "chat_user_prompt_without_system",
        "All messages but the system ones.",
    ),
    (
        "templated_user_prompt_without_system",
        "The same, in the endpoint's prompt template.",
    ),
    (
        "messages",
        "The conversation, as a list of objects with role and content.",
    ),
    ("Discussion_Id", "The discussion id."),
    (
        "time_context_summary",
        "How long ago the user last wrote, as a sentence.",
    ),
    ("current_chat_summary", "The discussion's rolling summary."),
];

/// The variables that only the categorizer's own nodes have.
pub const CATEGORY_VARIABLES: [&str; 6] = [
    "category_colon_descriptions",
    "category_colon_descriptions_newline_bulletpoint",
    "categoriesSeparatedByOr",
    "categoryNameBulletpoints",
    "category_list",
    "category_descriptions",
];

/// The name and the help of each variable that every node has.
pub fn built_in() -> Vec<(String, String)> {
    let plain =
        ENDINGS.map(|(end, _, help)| (format!("chat_user_prompt_{end}"), format!("{help}.")));
    let templated = ENDINGS.map(|(end, _, help)| {
        (
            format!("templated_user_prompt_{end}"),
            format!("{help}, in the prompt template."),
        )
    });
    let fixed = OTHERS
        .into_iter()
        .chain(DATES.map(|(name, _, help)| (name, help)));
    let fixed = fixed.map(|(name, help)| (name.to_owned(), help.to_owned()));
    plain.into_iter().chain(fixed).chain(templated).collect()
}

/// The name, the label and the synonyms of the variables that most templates need, the most useful first.
const EVERYDAY: [(&str, &str, &str); 9] = [
    (
        "chat_user_prompt_last_one",
        "The user's message",
        "question request query input prompt last latest",
    ),
    (
        "chat_user_prompt_without_system",
        "The conversation",
        "history chat messages transcript context",
    ),
    (
        "chat_system_prompt",
        "The chat's system prompt",
        "instructions persona",
    ),
    (
        "chat_user_prompt_last_five",
        "The last 5 messages",
        "history recent",
    ),
    (
        "chat_user_prompt_last_ten",
        "The last 10 messages",
        "history recent",
    ),
    ("todays_date_pretty", "Today's date", "day now"),
    ("current_time_24h", "The time", "clock now hour"),
    ("current_chat_summary", "The summary so far", "memory"),
    (
        "time_context_summary",
        "Time since the last message",
        "ago pause",
    ),
];

/// The labels of the rest, but for those that [`ENDINGS`] describes well enough.
const LABELS: [(&str, &str); 11] = [
    ("chat_user_prompt_n_messages", "History by count"),
    ("chat_user_prompt_estimated_token_limit", "History by size"),
    (
        "chat_user_prompt_min_n_max_tokens",
        "History by count and size",
    ),
    ("messages", "The conversation as a list"),
    ("Discussion_Id", "The discussion's id"),
    ("todays_date_iso", "Today's date with hyphens"),
    ("YYYY_MM_DD", "Today's date with underscores"),
    ("current_time_12h", "The time with AM or PM"),
    ("current_day_of_week", "The day of the week"),
    ("current_month_full", "The month"),
    ("current_day_of_month", "The day of the month"),
];

/// How people look for a much used variable.
pub(crate) struct EverydayName {
    /// 0 for the most useful.
    pub rank: usize,
    /// Words with spaces between them.
    pub synonyms: &'static str,
}

pub(crate) fn everyday_name(name: &str) -> Option<EverydayName> {
    let (rank, (_, _, synonyms)) = EVERYDAY.iter().enumerate().find(|(_, it)| it.0 == name)?;
    Some(EverydayName { rank, synonyms })
}

/// A built-in variable's name by meaning.
pub(crate) fn label(name: &str) -> Option<String> {
    if let Some(rest) = name.strip_prefix("templated_") {
        return Some(format!("{}, templated", label(&format!("chat_{rest}"))?));
    }
    let everyday = EVERYDAY.iter().map(|(name, label, _)| (*name, *label));
    let listed = everyday
        .chain(LABELS)
        .find(|it| it.0 == name)
        .map(|it| it.1);
    let by_ending = || {
        let ending = name.strip_prefix("chat_user_prompt_")?;
        ENDINGS.iter().find(|it| it.0 == ending).map(|it| it.2)
    };
    listed.or_else(by_ending).map(str::to_owned)
}

pub(crate) const SYSTEM_PROMPT: &str = "chat_system_prompt";

/// Whether `name` is a variable with messages of the conversation.
pub(crate) fn holds_messages(name: &str) -> bool {
    name == "messages" || name.starts_with("chat_user_") || name.starts_with("templated_user_")
}

/// In a loop, the number of the round.
pub(crate) const ROUND: &str = "round";

/// The `N` of `agent<N><ending>`, where the ending is `Output` or `Input`.
pub fn agent_number(name: &str, ending: &str) -> Option<usize> {
    number_between(name, "agent", ending)
}

/// The `N` of `previous<N>Output`, which in a loop is a node's output in the round before.
pub(crate) fn previous_number(name: &str) -> Option<usize> {
    number_between(name, "previous", "Output")
}

pub(crate) fn previous_name(number: usize) -> String {
    format!("previous{number}Output")
}

/// Whether only the nodes of a loop have this variable.
pub(crate) fn is_of_loop(name: &str) -> bool {
    name == ROUND || previous_number(name).is_some()
}

/// What the editor calls a removed node's output, whose name would silently go to the next node.
pub(crate) fn removed_output_name(number: usize) -> String {
    format!("removedNode{number}Output")
}

pub(crate) fn removed_input_name(number: usize) -> String {
    format!("removedInput{number}")
}

pub(crate) fn is_of_removed(name: &str) -> bool {
    let output = number_between(name, "removedNode", "Output");
    output
        .or(number_between(name, "removedInput", ""))
        .is_some()
}

fn number_between(name: &str, start: &str, ending: &str) -> Option<usize> {
    let digits = name.strip_prefix(start)?.strip_suffix(ending)?;
    let number = digits.parse().ok();
    number.filter(|_| !digits.starts_with(['0', '+']))
}

/// In the order of [`CATEGORY_VARIABLES`].
pub fn category_variables(routes: &Routes) -> Vec<(&'static str, Variable)> {
    let names: Vec<_> = routes.0.keys().cloned().collect();
    let descriptions: Vec<_> = routes.0.values().map(|c| c.description.clone()).collect();
    let pairs = routes
        .0
        .iter()
        .map(|(name, c)| format!("{name}: {}", c.description));
    let pairs: Vec<_> = pairs.collect();
    let text = |text: String| Variable::Text(text.into());
    let bullets = |items: &[String]| text(format!("\n- {}", items.join("\n- ")));
    let list = |items: &[String]| Variable::Json(Rc::new(Value::from(items)));
    let values = [
        text(pairs.join("; ")),
        bullets(&pairs),
        text(names.join(" or ")),
        bullets(&names),
        list(&names),
        list(&descriptions),
    ];
    CATEGORY_VARIABLES.into_iter().zip(values).collect()
}

/// Whether `name` is a history variable that has the last message whole, whatever the node's limits.
pub(super) fn holds_last_message(name: &str) -> bool {
    let Some(("chat" | "templated", ending)) = name.split_once("_user_prompt_") else {
        return false;
    };
    let mut endings = ENDINGS.iter();
    endings.any(|(known, extent, _)| *known == ending && matches!(extent, Extent::Last(_)))
}
