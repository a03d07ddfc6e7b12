//! Codes for text. A code is used again only after a sweep finds that the device cannot hold it.

use std::sync::Arc;

use hashbrown::HashMap;
use symbiote_model::Watermark;

/// The text at which a sweep is due, however few the codes.
const SWEEP_BYTES: usize = 8 << 20;

pub struct Dictionary {
    codes: HashMap<Arc<str>, i32>,
    /// By code: the text, and the latest time of a row that has it.
    entries: Vec<Option<(Arc<str>, i64)>>,
    /// The first codes are those of the program's literals, and are never swept.
    literals: usize,
    free: Vec<i32>,
    bytes: usize,
    /// The codes and the bytes at which the next sweep is due.
    limits: (usize, usize),
}

impl Dictionary {
    pub fn new(literals: &[String], sweep_codes: usize) -> Self {
        let mut dictionary = Self {
            codes: HashMap::new(),
            entries: Vec::new(),
            literals: literals.len(),
            free: Vec::new(),
            bytes: 0,
            limits: (sweep_codes, SWEEP_BYTES),
        };
        for literal in literals {
            dictionary.code(literal, i64::MIN);
        }
        dictionary
    }

    /// The code of a text that a row of this time has.
    #[inline]
    pub fn code(&mut self, text: &str, time: i64) -> i32 {
        if let Some(&code) = self.codes.get(text) {
            if let Some((_, latest)) = &mut self.entries[code as usize] {
                *latest = time.max(*latest);
            }
            return code;
        }
        let code = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() as i32 - 1
        });
        let text = Arc::<str>::from(text);
        self.bytes += text.len();
        self.entries[code as usize] = Some((text.clone(), time));
        self.codes.insert(text, code);
        code
    }

    /// A code that equals a literal's only if the text is that literal. It adds no entry.
    #[inline]
    pub fn literal_code(&self, text: &str) -> i32 {
        // They are few, and most texts differ from each in length or at once.
        let is_it = |entry: &Option<(Arc<str>, i64)>| {
            entry.as_ref().is_some_and(|(literal, _)| {
                literal.len() == text.len() && literal.bytes().eq(text.bytes())
            })
        };
        self.entries[..self.literals].iter().position(is_it).map_or(-1, |code| code as i32)
    }

    pub fn text(&self, code: i32) -> Option<&str> {
        Some(&self.entries.get(usize::try_from(code).ok()?)?.as_ref()?.0)
    }

    pub fn is_due(&self) -> bool {
        self.codes.len() > self.limits.0 || self.bytes > self.limits.1
    }

    /// Frees each code whose rows are all behind the horizon.
    pub fn sweep(&mut self, horizon: Watermark) {
        for (code, entry) in self.entries.iter_mut().enumerate().skip(self.literals).rev() {
            if let Some((text, _)) = entry.take_if(|(_, latest)| Watermark::at(*latest) < horizon) {
                self.codes.remove(&text);
                self.bytes -= text.len();
                self.free.push(code as i32);
            }
        }
        // What survives is live, so the next sweep waits until it has a fair chance.
        self.limits = (self.limits.0.max(2 * self.codes.len()), self.limits.1.max(2 * self.bytes));
    }
}
