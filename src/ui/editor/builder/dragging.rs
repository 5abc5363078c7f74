//! A step on its way to another gap, by the browser's drag and drop.

use leptos::ev::DragEvent;
use leptos::prelude::*;

use super::Builder;
use crate::engine::nodes::NodeId;

#[derive(Clone, Copy, Default)]
pub(super) struct Drag {
    step: RwSignal<Option<NodeId>>,
    /// Where it would land.
    gap: RwSignal<Option<NodeId>>,
}

impl Drag {
    pub fn start(self, event: &DragEvent, step: NodeId) {
        if let Some(data) = event.data_transfer() {
            // Some browsers start no drag without data. No text box takes this type.
            _ = data.set_data("application/x-tabloom-step", "step");
            data.set_effect_allowed("move");
        }
        self.step.set(Some(step));
    }

    /// Takes `gap` as the target, unless it lies inside the dragged step.
    pub fn hover(self, event: &DragEvent, gap: NodeId) {
        let fits = self
            .step
            .read_untracked()
            .as_ref()
            .is_some_and(|step| !step.holds(&gap.list));
        if fits {
            event.prevent_default();
        }
        let gap = fits.then_some(gap);
        if *self.gap.read_untracked() != gap {
            self.gap.set(gap);
        }
    }

    pub fn release(self, event: &DragEvent, builder: Builder) {
        if let Some((step, gap)) = self.step.get_untracked().zip(self.gap.get_untracked()) {
            event.prevent_default();
            builder.move_step(step, gap);
            builder.focus_open_card();
        }
        self.end();
    }

    pub fn end(self) {
        self.step.try_set(None);
        self.gap.try_set(None);
    }

    /// Reactive, as are the next two.
    pub fn is_on(self) -> bool {
        self.step.read().is_some()
    }

    pub fn is_of(self, step: &NodeId) -> bool {
        self.step.read().as_ref() == Some(step)
    }

    pub fn is_over(self, gap: &NodeId) -> bool {
        self.gap.read().as_ref() == Some(gap)
    }
}
