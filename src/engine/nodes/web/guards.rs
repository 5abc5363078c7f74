//! Which hosts a node may ask. URLs are parsed as `fetch` will parse them.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use url::{Host, Url};

/// Why `url` may not be asked, if so.
pub fn refusal(url: &str, allowed: Option<&[Arc<str>]>, block_private: bool) -> Option<String> {
    if allowed.is_none() && !block_private {
        return None;
    }
    let parsed = Url::parse(url).ok();
    let Some(host) = parsed.as_ref().and_then(Url::host) else {
        return Some("its host cannot be told, so the guards refuse it.".to_owned());
    };
    let name = host.to_string();
    let bare = |name: &str| name.trim().trim_matches(['[', ']']).to_lowercase();
    if allowed.is_some_and(|allowed| allowed.iter().all(|other| bare(other) != bare(&name))) {
        return Some(format!("the host {name} is not in allowedHosts."));
    }
    (block_private && !is_public(&host))
        .then(|| format!("the host {name} is not public, and blockPrivateAddresses is on."))
}

fn is_public(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => name.trim_end_matches('.').rsplit('.').next() != Some("localhost"),
        Host::Ipv4(ip) => is_public_v4(*ip),
        Host::Ipv6(ip) => ip
            .to_ipv4_mapped()
            .map_or_else(|| is_public_v6(*ip), is_public_v4),
    }
}

fn is_public_v4(ip: Ipv4Addr) -> bool {
    // This network, carrier-grade NAT, protocol assignments, benchmarking, multicast and above.
    let special = matches!(
        ip.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(special || ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_documentation())
}

/// Global unicast, less the ranges for protocols, documentation and 6to4.
fn is_public_v6(ip: Ipv6Addr) -> bool {
    match ip.segments() {
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
