//! The page's side of tools: which are on in the chat, the user's approval of calls, and the list of MCP servers.

mod approval;
mod offer;
pub(crate) mod servers;

pub(crate) use approval::{Answer, ApprovalQueue, Approvals, ToolQuestion};
pub(crate) use offer::{Offer, ToolsOn};

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::storage::record::Record;
use crate::engine::tools::Account;

/// By the server's address. They hold tokens, so no backup has them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SignIns(pub BTreeMap<String, Account>);

impl Record for Account {
    const VERSION: u32 = 1;
}

impl Record for SignIns {
    const VERSION: u32 = 1;
}

#[cfg(test)]
mod tests {
    use super::{Account, Approvals, SignIns, ToolsOn};
    use crate::app::storage::record::is_written_back_whole;

    #[test]
    fn the_samples_of_each_format_are_read() {
        is_written_back_whole::<ToolsOn>(include_str!("../../../tests/formats/tools-on.v1.json"));
        is_written_back_whole::<Approvals>(include_str!(
            "../../../tests/formats/tool-approvals.v1.json"
        ));
        is_written_back_whole::<SignIns>(include_str!("../../../tests/formats/sign-ins.v1.json"));
        is_written_back_whole::<Account>(include_str!("../../../tests/formats/account.v1.json"));
    }
}
