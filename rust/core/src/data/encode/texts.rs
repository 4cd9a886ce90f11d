//! Counts the texts that come with each item, such as its names.

use foldhash::HashMap;

/// Nearly all rows of an item have the same text, so the first one seen is tried before any hashing.
#[derive(Default)]
pub struct TextTally {
    firsts: Vec<Option<(Box<str>, u64)>>,
    others: HashMap<u32, HashMap<Box<str>, u64>>,
}

impl TextTally {
    #[inline]
    pub fn add(&mut self, item: u32, text: &str) {
        if self.firsts.len() <= item as usize {
            self.firsts.resize(item as usize + 1, None);
        }
        let (first, rows) = self.firsts[item as usize].get_or_insert_with(|| (text.into(), 0));
        if **first == *text {
            *rows += 1;
            return;
        }
        let others = self.others.entry(item).or_default();
        match others.get_mut(text) {
            Some(rows) => *rows += 1,
            None => _ = others.insert(text.into(), 1),
        }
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
