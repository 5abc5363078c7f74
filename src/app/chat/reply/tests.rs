use proptest::prelude::{
    ProptestConfig, Strategy, any, prop, prop_assert_eq, prop_oneof, proptest,
};
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::History;
use crate::app::chat::{Header, Message, Tree};
use crate::app::storage::Id;
use crate::engine::conversation::Role;
use crate::engine::memory::ChatBranch;

const TEXTS: [&str; 5] = [
    "",
    "one",
    "two",
    "three",
    "[DiscussionId]pets[/DiscussionId]",
];

#[derive(Clone, Debug)]
enum Change {
    /// After the message that is shown last.
    Send {
        text: &'static str,
        has_image: bool,
    },
    Branch(Index),
    Show(Index),
    Rewrite(Index, &'static str),
    RewriteLast(&'static str),
    Remove(Index),
    /// Another tab's copy of a message, with the same revision.
    MergeLonger(Index),
    /// Another tab has added one after this message, without knowing of this tab's.
    MergeConcurrent(Index),
    NameUser(&'static str),
}

fn change() -> impl Strategy<Value = Change> {
    let (text, index) = (|| prop::sample::select(&TEXTS[..]), any::<Index>);
    prop_oneof![
        8 => (text(), prop::bool::weighted(0.2)).prop_map(|(text, has_image)| Change::Send { text, has_image }),
        1 => index().prop_map(Change::Branch),
        1 => index().prop_map(Change::Show),
        1 => (index(), text()).prop_map(|(at, text)| Change::Rewrite(at, text)),
        2 => text().prop_map(Change::RewriteLast),
        1 => index().prop_map(Change::Remove),
        1 => index().prop_map(Change::MergeLonger),
        1 => index().prop_map(Change::MergeConcurrent),
        1 => text().prop_map(Change::NameUser),
    ]
}

#[derive(Clone, Debug)]
struct Turn {
    is_in_other_chat: bool,
    /// Since that chat's turn before.
    changes: Vec<Change>,
    /// A message other than the last, as on Regenerate.
    answers: Option<Index>,
}

fn turn() -> impl Strategy<Value = Turn> {
    let changes = prop::collection::vec(change(), 0..4);
    let answers = prop::option::weighted(0.2, any::<Index>());
    (prop::bool::weighted(0.1), changes, answers).prop_map(
        |(is_in_other_chat, changes, answers)| Turn {
            is_in_other_chat,
            changes,
            answers,
        },
    )
}

#[derive(Default)]
struct Chat {
    header: Header,
    tree: Tree,
    newest: Id,
}

impl Chat {
    fn message(&mut self, text: &str) -> Message {
        self.newest = self.newest.successor(0, 0);
        let mut message = Message::new(Role::User, text);
        message.id = self.newest;
        message
    }

    fn pick(&self, index: Index) -> Option<Message> {
        let all = Vec::from_iter(self.tree.messages());
        (!all.is_empty()).then(|| (*index.get(&all)).clone())
    }

    fn last(&self) -> Option<Id> {
        self.tree.branch(self.header.selected).pop()
    }

    fn add(&mut self, parent: Option<Id>, message: Message) {
        self.header.selected = Some(message.id);
        self.tree.add(parent, message);
    }

    fn apply(&mut self, change: Change) -> Option<()> {
        match change {
            Change::Send { text, has_image } => {
                let mut message = self.message(text);
                message.images.extend(has_image.then_some(message.id));
                self.add(self.last(), message);
            }
            Change::Branch(at) => {
                let message = self.message("instead");
                self.add(self.tree.parent(self.pick(at)?.id), message);
            }
            Change::Show(at) => self.header.selected = Some(self.pick(at)?.id),
            Change::Rewrite(at, text) => {
                _ = self
                    .tree
                    .update(self.pick(at)?.id, |it| it.text = text.into())
            }
            Change::RewriteLast(text) => {
                _ = self.tree.update(self.last()?, |it| it.text = text.into())
            }
            Change::Remove(at) => _ = self.tree.remove(self.pick(at)?.id),
            Change::MergeLonger(at) => {
                let mut copy = self.pick(at)?;
                copy.text.push_str(" and more");
                self.tree.merge(vec![copy]);
            }
            Change::MergeConcurrent(at) => {
                let mut copy = self.message("meanwhile");
                copy.parent = Some(self.pick(at)?.id);
                self.tree.merge(vec![copy]);
            }
            Change::NameUser(name) => self.header.speakers.user = name.into(),
        }
        Some(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_kept_history_equals_a_new_one(
        turns in prop::collection::vec(turn(), 1..20),
        system_prompt in prop::sample::select(&TEXTS[..]),
    ) {
        let (mut chats, mut kept) = (<[Chat; 2]>::default(), History::default());
        chats[0].header.system_prompt = system_prompt.into();
        for Turn { is_in_other_chat, changes, answers } in turns {
            let chat = &mut chats[usize::from(is_in_other_chat)];
            changes.into_iter().for_each(|change| _ = chat.apply(change));
            let (header, tree) = (&chat.header, &chat.tree);
            let last = answers.and_then(|at| Some(chat.pick(at)?.id)).or(chat.last());
            kept.follow(header, tree, last);
            let seen = |it: &History| {
                let ids = (it.path().to_vec(), it.said().to_vec());
                (ids, it.turn(header).messages, it.image_places(header, tree), it.ready(header))
            };
            prop_assert_eq!(seen(&kept), seen(&History::of(header, tree, last)));
            let path = last.map(|id| tree.path(id)).unwrap_or_default();
            prop_assert_eq!(kept.path(), Vec::from_iter(path.iter().map(|it| it.id)));

            let turn = kept.turn(header);
            let branch = ChatBranch { ready: kept.ready(header), ..ChatBranch::default() };
            prop_assert_eq!(turn.discussion_in(&branch), turn.discussion());
        }
    }
}
