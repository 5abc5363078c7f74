/// What a type of node is for. The editor groups the types by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Models,
    Flow,
    Text,
    Documents,
    Memory,
    Tools,
    Web,
}

impl Purpose {
    /// In the order of a menu.
    pub const ALL: [Self; 7] = [
        Self::Models,
        Self::Flow,
        Self::Text,
        Self::Documents,
        Self::Memory,
        Self::Tools,
        Self::Web,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Models => "Models",
            Self::Flow => "Flow",
            Self::Text => "Text",
            Self::Documents => "Documents and files",
            Self::Memory => "Memory",
            Self::Tools => "Tools and code",
            Self::Web => "Web",
        }
    }
}
