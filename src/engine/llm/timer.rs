//! Waiting for something, but not for ever.

use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, LocalBoxFuture, poll_fn, select};

use crate::engine::Host;

/// A silence is noticed at most one tick late.
const TICKS: u32 = 10;
/// A browser's timer fires at once if it is set to more than about 24 days.
const LONGEST_TICK: Duration = Duration::from_secs(24 * 60 * 60);

/// The output of `future`, or none if `time` passes first. No timer is set if it is ready at once.
pub async fn within<T>(
    host: &dyn Host,
    time: Duration,
    future: impl Future<Output = T>,
) -> Option<T> {
    let timer = async { host.sleep(time).await };
    match select(pin!(future), pin!(timer)).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}

/// Notices when a server falls silent. One slow timer ticks across all waits, since a timer for
/// each network read would cost more than the read.
pub struct Watch<'a> {
    pub host: &'a dyn Host,
    allowed: Option<Duration>,
    tick: Option<LocalBoxFuture<'static, ()>>,
}

impl<'a> Watch<'a> {
    pub fn new(host: &'a dyn Host, allowed: Option<Duration>) -> Self {
        Self {
            host,
            allowed,
            tick: None,
        }
    }

    /// The output of `future`, or none if it takes longer than is allowed.
    pub async fn wait_for<T>(&mut self, mut future: impl Future<Output = T> + Unpin) -> Option<T> {
        let Some(allowed) = self.allowed else {
            return Some(future.await);
        };
        let period = (allowed / TICKS).min(LONGEST_TICK);
        // A tick that is already running began before this silence, so it does not count.
        let mut ticks_left = TICKS + u32::from(self.tick.is_some());
        poll_fn(|context| {
            if let Poll::Ready(output) = future.poll_unpin(context) {
                return Poll::Ready(Some(output));
            }
            while ticks_left > 0 {
                let tick = self.tick.get_or_insert_with(|| self.host.sleep(period));
                std::task::ready!(tick.poll_unpin(context));
                self.tick = None;
                ticks_left -= 1;
            }
            Poll::Ready(None)
        })
        .await
    }
}
