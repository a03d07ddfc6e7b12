//! Which topics a subscription covers.
//!
//! rumqttc's own `matches` knows no `$share` or `$SYS`, and panics if a topic starts outside ASCII.

/// Whether a subscription to `filter` may bring a message of `topic`.
pub fn covers(filter: &str, topic: &[u8]) -> bool {
    let shared = filter.strip_prefix("$share/").and_then(|rest| rest.split_once('/'));
    let filter = shared.map_or(filter, |(_group, filter)| filter);
    if filter.starts_with('$') && !filter.starts_with("$SYS/") {
        // Only the broker knows what its own prefixes mean, such as `$queue/`.
        return true;
    }
    if filter.starts_with(['#', '+']) && topic.starts_with(b"$") {
        return false;
    }
    let mut levels = topic.split(|&byte| byte == b'/');
    for wanted in filter.split('/') {
        match (wanted, levels.next()) {
            ("#", _) => return true,
            (_, Some(level)) if wanted == "+" || wanted.as_bytes() == level => {}
            _ => return false,
        }
    }
    levels.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_filter_covers_what_a_broker_would_send_for_it() {
        for (filter, covered, others) in [
            ("a/b", "a/b", "a a/b/c a/c A/b /a/b"),
            ("a/+", "a/b a/", "a a/b/c b/b"),
            ("a/#", "a a/b a/b/c", "ab b/a"),
            ("#", "a é/b /", "$SYS/load"),
            ("$SYS/+", "$SYS/load", "a/load"),
            ("$share/group/a/+", "a/b", "b/b group/a/b"),
            ("$queue/a", "a", ""),
        ] {
            let is_covered = |topic: &str| covers(filter, topic.as_bytes());
            assert!(covered.split_whitespace().all(is_covered), "{filter}");
            assert!(!others.split_whitespace().any(is_covered), "{filter}");
        }
    }
}
