//! The keys that say which basket a row of a table belongs to.

use std::iter::once;

use super::Dictionary;
use crate::{Control, Flow, MISSING};

/// Numbers keys of several parts, each of which is a code, as they are first seen.
#[derive(Default)]
pub struct CompositeKeys(Dictionary);

impl CompositeKeys {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends the basket of each row, or [`MISSING`] if any part of its key is.
    /// `parts` has a column of codes for each part.
    pub fn code(&mut self, parts: &[Vec<u32>], baskets: &mut Vec<u32>, control: &Control) -> Flow {
        let (len, width) = (parts.first().map_or(0, Vec::len), parts.len());
        let mut rows = vec![0; len * width];
        for (at, codes) in parts.iter().enumerate() {
            rows.chunks_mut(width).zip(codes).for_each(|(row, &code)| row[at] = code);
        }
        let key = |at: usize| {
            let row = &rows[at * width..][..width];
            (!row.contains(&MISSING)).then(|| bytemuck::cast_slice(row))
        };
        self.0.code(len, key, |_| None, baskets, control)
    }

    /// One part of each basket's key.
    pub fn part(&self, at: usize) -> Vec<u32> {
        self.0.labels().map(|key| bytemuck::pod_read_unaligned(&key[4 * at..][..4])).collect()
    }
}

/// Removes the baskets in which every cell is missing, and returns the others if there are any such.
pub fn drop_empty(offsets: &mut Vec<usize>, codes: &mut Vec<u32>) -> Option<Vec<u32>> {
    let holds = |ends: &[usize]| codes[ends[0]..ends[1]].iter().any(|&code| code != MISSING);
    if offsets.windows(2).all(holds) {
        return None;
    }
    let numbered = (0..).zip(offsets.windows(2));
    let kept: Vec<u32> =
        numbered.filter_map(|(basket, ends)| holds(ends).then_some(basket)).collect();
    // The cells of a removed basket pass to the next, and leave with its own missing ones.
    *offsets = once(0).chain(kept.iter().map(|&basket| offsets[basket as usize + 1])).collect();
    codes.truncate(offsets[kept.len()]);
    Some(kept)
}
