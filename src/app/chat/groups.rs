//! The groups in the list of chats: pinned ones, folders, and then the rest by date.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, FixedOffset, Month};

use super::library::Rank;
use crate::app::storage::Id;

/// In the order of the list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Group {
    Pinned,
    /// Its name in lower case, by which folders sort, and as it is written.
    Folder(String, String),
    Today,
    Yesterday,
    Week,
    Month,
    /// A year and a month in it.
    Earlier(Reverse<(i32, u32)>),
}

impl Group {
    fn of(rank: &Rank, folder: &str, now: DateTime<FixedOffset>) -> Self {
        let time = DateTime::from_timestamp_millis(rank.updated_at).unwrap_or_default();
        let day = time.with_timezone(now.offset()).date_naive();
        match (now.date_naive() - day).num_days() {
            _ if rank.is_pinned => Self::Pinned,
            _ if !folder.is_empty() => Self::Folder(folder.to_lowercase(), folder.to_owned()),
            ..=0 => Self::Today,
            1 => Self::Yesterday,
            2..=7 => Self::Week,
            8..=30 => Self::Month,
            _ => Self::Earlier(Reverse((day.year(), day.month()))),
        }
    }

    pub fn folder(&self) -> Option<&str> {
        match self {
            Self::Folder(_, name) => Some(name),
            _ => None,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Pinned => "Pinned".to_owned(),
            Self::Folder(_, name) => name.clone(),
            Self::Today => "Today".to_owned(),
            Self::Yesterday => "Yesterday".to_owned(),
            Self::Week => "Previous 7 days".to_owned(),
            Self::Month => "Previous 30 days".to_owned(),
            // An import gives this to a chat that has no date.
            Self::Earlier(Reverse((..=1970, _))) => "Undated".to_owned(),
            Self::Earlier(Reverse((year, month))) => {
                let name = Month::try_from(*month as u8).map_or("", |it| it.name());
                format!("{name} {year}")
            }
        }
    }
}

/// Within a group the chats keep the order of `ranks`.
pub(crate) fn grouped<'a>(
    ranks: &[Rank],
    folder_of: &dyn Fn(Id) -> &'a str,
    now: DateTime<FixedOffset>,
) -> BTreeMap<Group, Vec<Id>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for rank in ranks {
        let group = Group::of(rank, folder_of(rank.chat), now);
        groups.entry(group).or_default().push(rank.chat);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::{DateTime, Group, Id, Rank};

    #[test]
    fn a_chat_is_grouped_by_its_local_day_unless_it_is_pinned_or_filed() {
        let at = |time| DateTime::parse_from_rfc3339(time).unwrap();
        let cases = [
            ("2020-01-01T00:00:00Z", true, "Work", "Pinned"),
            ("2026-03-10T00:00:00Z", false, "apples", "apples"),
            ("2026-03-10T00:00:00Z", false, "Work", "Work"),
            ("2026-03-09T15:00:00Z", false, "", "Today"),
            ("2026-03-09T14:59:00Z", false, "", "Yesterday"),
            ("2026-03-03T00:00:00Z", false, "", "Previous 7 days"),
            ("2026-02-08T00:00:00Z", false, "", "Previous 30 days"),
            ("2026-02-07T00:00:00Z", false, "", "February 2026"),
            ("2025-12-31T00:00:00Z", false, "", "December 2025"),
            ("1970-01-01T00:00:00Z", false, "", "Undated"),
        ];
        let groups = cases.map(|(time, is_pinned, folder, _)| {
            let (updated_at, chat) = (at(time).timestamp_millis(), Id::default());
            let rank = Rank {
                is_pinned,
                updated_at,
                chat,
            };
            Group::of(&rank, folder, at("2026-03-10T08:00:00+09:00"))
        });
        assert!(groups.is_sorted());
        assert_eq!(groups.map(|it| it.label()), cases.map(|it| it.3));
    }
}
