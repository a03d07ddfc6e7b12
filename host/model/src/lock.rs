//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Takes a lock, even if its last holder panicked. A panic is the failure of one query or link, and
/// must not spread to those that share something with it.
pub fn lock<T: ?Sized>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
