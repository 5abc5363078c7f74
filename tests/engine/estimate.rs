//! The guess at a text's tokens.

use tabloom::engine::conversation::estimate;

#[test]
fn an_accent_does_not_change_which_characters_part_words() {
    for between in (0..128).map(char::from) {
        let text = format!("{between}e{between}").repeat(100);
        assert_eq!(estimate(&text), estimate(&text.replace('e', "é")));
    }
}
