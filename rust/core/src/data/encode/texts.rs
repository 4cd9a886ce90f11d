//! Counts in text: its line ends, and the texts that come with each item, such as its names.

use foldhash::HashMap;

/// The numbers of line feeds, and of carriage returns before anything but a line feed.
pub fn line_ends(text: &[u8]) -> (usize, usize) {
    // Counts that fit in a byte take one vector lane each.
    const RUN: usize = 192;
    let last = |byte| usize::from(text.last() == Some(&byte));
    let (mut feeds, mut returns) = (last(b'\n'), last(b'\r'));
    for (run, after) in text.chunks(RUN).zip(text.get(1..).unwrap_or(&[]).chunks(RUN)) {
        let (mut run_feeds, mut run_returns) = (0u8, 0u8);
        for (&byte, &next) in run.iter().zip(after) {
            run_feeds = run_feeds.wrapping_add(u8::from(byte == b'\n'));
            run_returns = run_returns.wrapping_add(u8::from((byte == b'\r') & (next != b'\n')));
        }
        feeds += usize::from(run_feeds);
        returns += usize::from(run_returns);
    }
    (feeds, returns)
}

/// Nearly all rows of an item have the same text, so the first one seen is tried before any hashing.
#[derive(Default)]
pub struct TextTally {
    firsts: Vec<Option<(Box<str>, u64)>>,
    /// For each item, a key that stood for its first text.
    keys: Vec<Option<u128>>,
    others: HashMap<u32, HashMap<Box<str>, u64>>,
}

impl TextTally {
    /// Counts a text. Equal keys stand for equal texts, until they are forgotten.
    #[inline]
    pub fn add<'t>(&mut self, item: u32, key: u128, text: impl Fn() -> &'t str) {
        if self.firsts.len() <= item as usize {
            self.firsts.resize(item as usize + 1, None);
            self.keys.resize(item as usize + 1, None);
        }
        let (first, rows) = self.firsts[item as usize].get_or_insert_with(|| (text().into(), 0));
        let known = &mut self.keys[item as usize];
        if *known == Some(key) || **first == *text() {
            (*known, *rows) = (Some(key), *rows + 1);
            return;
        }
        let text = text();
        let others = self.others.entry(item).or_default();
        match others.get_mut(text) {
            Some(rows) => *rows += 1,
            None => _ = others.insert(text.into(), 1),
        }
    }

    pub fn forget_keys(&mut self) {
        self.keys.fill(None);
    }

    /// Each item with each of its texts and that one's number of rows, in no order.
    pub fn counts(&self) -> impl Iterator<Item = (u32, &str, u64)> {
        let firsts = (0..).zip(&self.firsts);
        let firsts = firsts
            .flat_map(|(item, first)| first.iter().map(move |(text, rows)| (item, &**text, *rows)));
        let others = self.others.iter();
        firsts.chain(others.flat_map(|(&item, texts)| {
            texts.iter().map(move |(text, &rows)| (item, &**text, rows))
        }))
    }
}
