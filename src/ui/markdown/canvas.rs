//! Keeps the DOM in step with a stream of pieces. Only the open piece's nodes are ever touched.

use leptos::prelude::Owner;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::elements::{Elements, append, content_of, mark_prose, turn};
use crate::app::markdown::direction::{self, Tally};
use crate::app::markdown::{Kind, Node, Piece, Stream, citation};

/// Blocks are kept in groups of about this many. The browser skips the groups that are out of view,
/// so a frame costs the same at the end of a long reply as at its start.
const GROUP_BLOCKS: u32 = 64;

pub struct Canvas {
    root: Element,
    stream: Stream,
    elements: Elements,
    /// As drawn: its nodes are the last children of `last_block` and of the last group.
    open: Piece,
    last_block: Option<LastBlock>,
    /// The numbers that can be cited.
    citable: Vec<usize>,
}

/// The last finished block, which later pieces may add to.
#[derive(Clone)]
struct LastBlock {
    element: Element,
    /// Where it keeps its children.
    content: Element,
    /// The words of its finished children, if it is a list or table: all its rows decide its direction.
    words: Option<Tally>,
}

impl LastBlock {
    fn new(element: Element, node: &Node) -> Self {
        let words = match node {
            Node::Parent(kind @ (Kind::List(_) | Kind::Table(_)), children) => {
                Some(Tally::of_block(kind, children))
            }
            _ => None,
        };
        let content = content_of(&element);
        Self {
            element,
            content,
            words,
        }
    }

    fn direction_with(&self, more: &[Node]) -> Option<&'static str> {
        self.words?.direction_with(more)
    }
}

impl Canvas {
    /// `owner` owns the controls within the text.
    pub fn new(root: &Element, owner: Owner) -> Self {
        // Leptos reuses the element when it draws another text in the same place.
        root.set_text_content(None);
        Self {
            root: root.clone(),
            stream: Stream::default(),
            elements: Elements::new(owner),
            open: Piece::default(),
            last_block: None,
            citable: Vec::new(),
        }
    }

    /// If the numbers are new, the next draw starts over.
    pub fn cite(&mut self, numbers: Vec<usize>) {
        if numbers != self.citable {
            (self.citable, self.stream) = (numbers, Stream::default());
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.elements.clear();
        self.root.set_text_content(None);
        (self.open, self.last_block) = Default::default();
    }

    pub fn draw(&mut self, text: &str, ended: bool) {
        if let Err(error) = self.try_draw(text, ended) {
            web_sys::console::error_1(&error);
        }
    }

    fn try_draw(&mut self, text: &str, ended: bool) -> Result<(), JsValue> {
        let mut update = self.stream.update(text, ended);
        if update.restart {
            self.clear();
        }
        for Piece { more, blocks } in update.finished.iter_mut().chain([&mut update.open]) {
            citation::link(more, &self.citable);
            citation::link(blocks, &self.citable);
        }
        for piece in update.finished {
            let group = self.show(piece)?;
            let Piece { more, blocks } = std::mem::take(&mut self.open);
            if let Some(node) = blocks.last() {
                self.last_block = group
                    .last_element_child()
                    .map(|last| LastBlock::new(last, node));
            } else if let Some(last) = &mut self.last_block {
                last.words = last.words.map(|words| words.with(&more));
            }
            self.elements.finish(&self.root);
        }
        if update.open != self.open {
            self.show(update.open)?;
        }
        Ok(())
    }

    /// Draws `piece` in the place of the open one, and returns the group that it is in.
    fn show(&mut self, piece: Piece) -> Result<Element, JsValue> {
        let old = std::mem::take(&mut self.open);
        let needs_room = old.blocks.is_empty() && !piece.blocks.is_empty();
        let group = match self.root.last_element_child() {
            Some(group) if !needs_room || group.child_element_count() < GROUP_BLOCKS => group,
            _ => append(&self.root, "div", "markdown-group")?,
        };
        if let Some(last) = self.last_block.clone() {
            self.patch(&last.content, &old.more, &piece.more)?;
            let (was, is) = (
                last.direction_with(&old.more),
                last.direction_with(&piece.more),
            );
            turn(&last.element, was, is)?;
        }
        self.patch(&group, &old.blocks, &piece.blocks)?;
        self.open = piece;
        Ok(group)
    }

    /// Turns the last children of `parent`, which show `old`, into those that show `new`.
    /// What stays the same stays in place, and so do the selection and scroll positions in it.
    fn patch(&mut self, parent: &Element, old: &[Node], new: &[Node]) -> Result<(), JsValue> {
        let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let backwards = std::iter::successors(parent.last_child(), |node| node.previous_sibling());
        let changed: Vec<_> = backwards.take(old.len() - same).collect();
        let mut new = new.get(same..).unwrap_or_default().iter();
        for (drawn, old) in changed.iter().rev().zip(old.iter().skip(same)) {
            match (old, new.next()) {
                (_, None) => _ = parent.remove_child(drawn)?,
                (_, Some(new)) if old == new => {}
                (Node::Text(old), Some(Node::Text(new))) => set_text(drawn, old, new)?,
                (Node::Lines(old), Some(Node::Lines(new))) => {
                    set_text(&drawn.first_child().ok_or("no text in code")?, old, new)?;
                }
                (Node::Parent(was, old), Some(Node::Parent(is, new))) if was == is => {
                    self.patch(&content_of(drawn.unchecked_ref()), old, new)?;
                    let direction = |children| direction::of_block(is, children);
                    turn(drawn.unchecked_ref(), direction(old), direction(new))?;
                    mark_prose(drawn.unchecked_ref(), is, new)?;
                }
                (_, Some(new)) => _ = parent.replace_child(&self.elements.build(new)?, drawn)?,
            }
        }
        self.elements.fill(parent, new.as_slice())
    }
}

fn set_text(drawn: &web_sys::Node, old: &str, new: &str) -> Result<(), JsValue> {
    let drawn: &web_sys::CharacterData = drawn.unchecked_ref();
    match new.strip_prefix(old) {
        Some(added) => drawn.append_data(added)?,
        None => drawn.set_data(new),
    }
    Ok(())
}
