//! Suggests a spelling, and shortens a text, for messages and names.

/// The known name of which `name` is most likely a misspelling.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let distance = |known: &str| strsim::osa_distance(&name, &known.to_lowercase());
    let tolerance = (name.chars().count() + 1) / 3;
    let near = known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= tolerance);
    let best = near.min_by_key(|known| distance(known))?;
    (distance(best) <= tolerance).then_some(best)
}

/// Cuts text that is longer than `bytes`, and marks the cut.
pub fn abridge(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        let cut = (0..=bytes).rfind(|&cut| text.is_char_boundary(cut));
        text.truncate(cut.unwrap_or(0));
        text.push('…');
    }
    text
}
