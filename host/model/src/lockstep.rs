//! A `zip` for the innermost loops.

/// Visits each place with the value beside it, until either runs out.
///
/// [`Iterator::zip`] would do, but with optional values it is slower: the tags of the
/// nested options go through memory.
#[inline(always)]
pub fn lockstep<P, T>(
    places: impl IntoIterator<Item = P>,
    mut values: impl Iterator<Item = Option<T>>,
    mut visit: impl FnMut(P, Option<T>),
) {
    for place in places {
        match values.next() {
            Some(Some(value)) => visit(place, Some(value)),
            Some(None) => visit(place, None),
            None => break,
        }
    }
}
