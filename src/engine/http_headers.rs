//! What an HTTP header can hold. `fetch` refuses the rest too, but does not say which header.

pub(crate) fn is_name(name: &str) -> bool {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !name.is_empty() && name.chars().all(is_token)
}

/// Why one of these cannot be sent, if so. A value may be a key, so it is not quoted.
pub(crate) fn refusal(headers: &[(String, String)]) -> Option<String> {
    headers.iter().find_map(|(name, value)| {
        if !is_name(name) {
            return Some(format!(
                "\"{name}\" cannot be a header's name. Use letters, digits and hyphens."
            ));
        }
        let is_allowed = |c: &char| matches!(c, '\t' | ' '..='~' | '\u{80}'..='\u{ff}');
        let character = match value.chars().find(|c| !is_allowed(c))? {
            '\r' | '\n' => "a line break".to_owned(),
            c if c.is_control() => "a control character".to_owned(),
            c => format!("the character {c}"),
        };
        Some(format!(
            "the header \"{name}\" holds {character}, but a header takes only one line of Latin-1. \
             Send this text in the URL or the body, or encode it with Jinja2's urlencode."
        ))
    })
}
