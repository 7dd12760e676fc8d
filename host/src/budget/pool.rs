//! Bytes that are handed out piece by piece, without deadlock.
//!
//! Every holder first states the most that it may need. A request for more is granted only if all
//! holders could then still finish one after another (the banker's algorithm); otherwise it waits.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

#[derive(Debug)]
pub struct Pool {
    capacity: usize,
    /// What the holders of one group may have together, so that one plugin cannot take everything.
    group_share: usize,
    reserve: Reserve,
    ledger: Mutex<Ledger>,
    freed: Notify,
}

/// Bytes that only holders' first steps may take, so that small work never waits for large.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reserve {
    pub total: usize,
    /// How much of each holder counts as its first steps.
    pub for_each: usize,
}

#[derive(Debug, Default)]
struct Ledger {
    holders: BTreeMap<u64, Holder>,
    next_id: u64,
    held: usize,
}

#[derive(Clone, Copy, Debug)]
struct Holder {
    group: Option<u64>,
    claim: usize,
    held: usize,
}

/// A holder's account. Dropping it gives everything back.
#[derive(Debug)]
pub struct Lease {
    pool: Arc<Pool>,
    id: u64,
    holder: Holder,
}

impl Pool {
    pub fn new(capacity: usize) -> Arc<Self> {
        Self::with_shares(capacity, capacity, Reserve::default())
    }

    pub fn with_shares(capacity: usize, group_share: usize, reserve: Reserve) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            group_share,
            reserve,
            ledger: Mutex::default(),
            freed: Notify::new(),
        })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The most that one holder can have.
    pub fn largest_claim(&self) -> usize {
        self.capacity - self.reserve.total
    }

    pub fn held(&self) -> usize {
        self.ledger().held
    }

    /// Opens an empty account that may grow to `claim`, or to the pool's limit if that is less.
    pub fn lease(self: &Arc<Self>, group: Option<u64>, claim: usize) -> Lease {
        let limit = self.largest_claim().min(group.map_or(usize::MAX, |_| self.group_share));
        let mut ledger = self.ledger();
        ledger.next_id += 1;
        Lease {
            pool: self.clone(),
            id: ledger.next_id,
            holder: Holder { group, claim: claim.min(limit), held: 0 },
        }
    }

    /// Takes all of `bytes` now, or nothing.
    pub fn try_take(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        let mut lease = self.lease(None, bytes);
        (bytes <= self.largest_claim() && lease.try_grow_to(bytes)).then_some(lease)
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The holder that needs least can go first under each of the three limits, so together they are safe too.
    fn is_safe(&self, ledger: &Ledger, changed: Holder) -> bool {
        let all = || ledger.holders.values().copied();
        let beyond_first_steps = |holder: Holder| Holder {
            claim: holder.claim.saturating_sub(self.reserve.for_each),
            held: holder.held.saturating_sub(self.reserve.for_each),
            ..holder
        };
        // If this holder can finish at once, what is left is a state that was safe before.
        let can_finish_first = ledger.held + (changed.claim - changed.held) <= self.largest_claim();
        let fits = can_finish_first
            || (all_can_finish(self.capacity, all())
                && all_can_finish(self.largest_claim(), all().map(beyond_first_steps)));
        fits && (changed.group.is_none()
            || all_can_finish(self.group_share, all().filter(|other| other.group == changed.group)))
    }
}

fn all_can_finish(capacity: usize, holders: impl Iterator<Item = Holder>) -> bool {
    let mut needs: Vec<_> =
        holders.map(|holder| (holder.claim - holder.held, holder.held)).collect();
    needs.sort_unstable();
    let free = capacity.checked_sub(needs.iter().map(|(_, held)| held).sum());
    free.and_then(|free| {
        needs.iter().try_fold(free, |free, &(need, held)| (need <= free).then_some(free + held))
    })
    .is_some()
}

impl Ledger {
    fn record(&mut self, id: u64, holder: Holder) {
        let before = if holder.held == 0 {
            self.holders.remove(&id)
        } else {
            self.holders.insert(id, holder)
        };
        self.held = self.held + holder.held - before.map_or(0, |before| before.held);
    }
}

impl Lease {
    /// Holds `bytes` in all, at most the claim, if that is safe right now.
    pub fn try_grow_to(&mut self, bytes: usize) -> bool {
        let grown = Holder { held: bytes.min(self.holder.claim), ..self.holder };
        if grown.held <= self.holder.held {
            return true;
        }
        let mut ledger = self.pool.ledger();
        ledger.record(self.id, grown);
        if self.pool.is_safe(&ledger, grown) {
            self.holder = grown;
            return true;
        }
        ledger.record(self.id, self.holder);
        false
    }

    /// Waits until it can hold `bytes` in all, at most the claim.
    pub async fn grow_to(&mut self, bytes: usize) {
        while !self.try_grow_to(bytes) {
            let pool = self.pool.clone();
            let freed = pool.freed.notified();
            // Bytes may have been freed before this began to listen.
            if !self.try_grow_to(bytes) {
                freed.await;
            }
        }
    }

    /// Keeps at most `bytes`, and gives up the right to grow.
    pub fn settle(&mut self, bytes: usize) {
        let held = bytes.min(self.holder.held);
        self.holder = Holder { claim: held, held, ..self.holder };
        self.pool.ledger().record(self.id, self.holder);
        self.pool.freed.notify_waiters();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.settle(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_a_grant_after_which_nobody_could_finish() {
        let pool = Pool::new(100);
        let (mut first, mut second) = (pool.lease(None, 80), pool.lease(None, 80));
        assert!(first.try_grow_to(50) && second.try_grow_to(20));
        assert!(!second.try_grow_to(21));
        drop(first);
        assert!(second.try_grow_to(80));
    }

    #[test]
    fn one_group_leaves_room_for_the_others() {
        let pool = Pool::with_shares(100, 70, Reserve::default());
        let mut hog = pool.lease(Some(1), 70);
        assert!(hog.try_grow_to(70));
        assert!(!pool.lease(Some(1), 70).try_grow_to(1));
        assert!(pool.lease(Some(2), 70).try_grow_to(30));
    }

    #[test]
    fn large_holders_leave_the_reserve_to_small_ones() {
        let pool = Pool::with_shares(100, 100, Reserve { total: 30, for_each: 5 });
        let (mut first, mut second) = (pool.lease(None, 70), pool.lease(None, 70));
        assert!(first.try_grow_to(70) && second.try_grow_to(10) && !second.try_grow_to(11));
        assert!(pool.lease(None, 70).try_grow_to(5));
    }

    #[test]
    fn random_holders_never_overrun_and_never_deadlock() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let pool = Pool::with_shares(100, 70, Reserve { total: 20, for_each: 5 });
            let mut leases: Vec<_> =
                (0..8).map(|_| pool.lease(Some(random.u64(..3)), random.usize(1..=70))).collect();
            while !leases.is_empty() {
                random.shuffle(&mut leases);
                let step = random.usize(1..20);
                let moved =
                    leases.iter_mut().any(|lease| lease.try_grow_to(lease.holder.held + step));
                assert!(moved && pool.held() <= 100, "{leases:?}");
                leases.retain(|lease| lease.holder.held < lease.holder.claim);
            }
            assert_eq!(pool.held(), 0);
        }
    }
}
