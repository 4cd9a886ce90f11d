//! Stores patterns as a trie, and turns them into columns.

use rayon::prelude::*;

use super::path::Path;
use crate::runtime::Budget;
use crate::runtime::unfilled::{Lists, Unfilled, UnfilledLists};
use crate::sink::Pieces;
use crate::{Control, Flow};

/// A piece ends at about this many items, so that its rows stay in the cache while they are filled.
const PIECE_ITEMS: usize = 1 << 14;
/// Or at this many patterns, if they are long. Each piece spells its first pattern out.
const PIECE_PATTERNS: usize = 1 << 9;

/// Cuts the pattern before it down to `kept` items, and adds one. Unless `count` is 0, the result
/// is a row.
#[derive(Clone, Copy)]
struct Change {
    kept: u32,
    code: u32,
    opens: bool,
    count: u32,
}

#[derive(Default, Clone)]
struct Piece {
    changes: Vec<Change>,
    patterns: usize,
    elements: usize,
    items: usize,
}

/// Patterns with their counts, in a fixed order.
pub struct Patterns(Vec<Piece>);

pub struct PatternSink<'a> {
    pieces: Pieces<'a, Piece>,
    current: Piece,
    /// How many steps the path has in common with the last pattern of the piece.
    shared: usize,
}

impl<'a> PatternSink<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { pieces: Pieces::new(budget), current: Piece::default(), shared: 0 }
    }

    /// Says that the path was cut down to this size.
    #[inline]
    pub fn cut(&mut self, size: usize) {
        self.shared = self.shared.min(size);
    }

    /// Takes the pattern, which must have grown since the last. Its items have `codes[rank]`.
    #[inline]
    pub fn take(&mut self, path: &Path, codes: &[u32], count: u32) -> Flow {
        let piece = &mut self.current;
        for (kept, step) in path.steps().iter().enumerate().skip(self.shared) {
            let count = if kept + 1 == path.size() { count } else { 0 };
            let code = codes[step.rank as usize];
            piece.changes.push(Change { kept: kept as u32, code, opens: step.opens, count });
        }
        self.shared = path.size();
        piece.patterns += 1;
        piece.elements += path.length();
        piece.items += path.size();
        if piece.items >= PIECE_ITEMS && piece.patterns >= PIECE_PATTERNS.max(path.size()) {
            self.end_piece();
            return self.pieces.check();
        }
        Ok(())
    }

    fn end_piece(&mut self) {
        let piece = &mut self.current;
        // Long patterns are far smaller here than as columns. Memory for those is checked once all
        // are found, so that too many results are reported as that.
        self.pieces.push(piece, piece.patterns as u64, size_of_val(&piece.changes[..]) as u64);
        piece.changes.clear();
        (piece.patterns, piece.elements, piece.items, self.shared) = (0, 0, 0, 0);
    }

    pub fn join(&mut self, mut later: Self) {
        self.end_piece();
        later.end_piece();
        self.pieces.append(later.pieces);
    }

    pub fn finish(mut self) -> Flow<Patterns> {
        self.end_piece();
        self.pieces.finish().map(Patterns)
    }
}

/// A table of patterns.
pub struct PatternColumns<T> {
    /// Where each pattern starts among the elements, and where the last ends.
    pub offsets: Vec<i64>,
    /// The items of each are in ascending order.
    pub elements: Lists<T>,
    pub counts: Vec<i64>,
    pub supports: Vec<f64>,
}

/// A pattern that is being spelled out.
#[derive(Default)]
struct Decoder {
    /// Its codes in the order of the changes, and the same with each element sorted.
    unsorted: Vec<u32>,
    codes: Vec<u32>,
    /// Where each element ends.
    ends: Vec<usize>,
}

impl Decoder {
    #[inline]
    fn apply(&mut self, Change { kept, code, opens, .. }: Change) {
        let kept = kept as usize;
        self.unsorted.truncate(kept);
        self.unsorted.push(code);
        self.codes.truncate(kept);
        self.codes.push(code);
        let mut was_cut = false;
        while self.ends.pop_if(|end| *end > kept).is_some() {
            was_cut = self.ends.last().map_or(0, |&start| start) < kept;
        }
        if was_cut {
            self.close_element(kept);
        }
        if !opens {
            self.ends.pop();
        }
        self.close_element(kept + 1);
    }

    #[inline]
    fn close_element(&mut self, end: usize) {
        let start = self.ends.last().map_or(0, |&start| start);
        self.codes[start..end].copy_from_slice(&self.unsorted[start..end]);
        self.codes[start..end].sort_unstable();
        self.ends.push(end);
    }
}

impl Patterns {
    /// Builds the columns, with `labels[item]` for each item, for data of `total` sequences.
    pub fn into_columns<T: Copy + Send + Sync>(
        self,
        labels: &[T],
        total: u32,
        control: &Control,
    ) -> Flow<PatternColumns<T>> {
        let sum = |part: fn(&Piece) -> usize| self.0.iter().map(part).sum::<usize>();
        let (rows, lists) = (sum(|piece| piece.patterns), sum(|piece| piece.elements));
        let cells = sum(|piece| piece.items);
        control.afford((24 * rows + 8 * lists + cells * size_of::<T>()) as u64)?;
        let mut offsets = Unfilled::new(rows + 1, control)?;
        let mut elements = UnfilledLists::new(lists, cells, control)?;
        let (mut counts, mut supports) =
            (Unfilled::new(rows, control)?, Unfilled::new(rows, control)?);
        let jobs: Vec<_> = {
            let (mut offsets, mut elements) = (offsets.writer(), elements.writer());
            let (mut counts, mut supports) = (counts.writer(), supports.writer());
            offsets.push(0);
            let mut end = 0;
            let jobs = self.0.into_iter().map(|piece| {
                let (rows, start) = (piece.patterns, end);
                end += piece.elements;
                let lists = (offsets.split(rows), elements.split(piece.elements, piece.items));
                (piece, start, lists, counts.split(rows), supports.split(rows))
            });
            jobs.collect()
        };
        jobs.into_par_iter().try_for_each(|job| {
            let (piece, mut end, (mut offsets, mut elements), mut counts, mut supports) = job;
            let mut pattern = Decoder::default();
            for change in piece.changes {
                pattern.apply(change);
                if change.count > 0 {
                    control.check()?;
                    elements.labelled(&pattern.codes, &pattern.ends, labels);
                    end += pattern.ends.len();
                    offsets.push(end as i64);
                    counts.push(change.count.into());
                    supports.push(f64::from(change.count) / f64::from(total));
                }
            }
            Ok(())
        })?;
        let (offsets, elements) = (offsets.finish(), elements.finish());
        Ok(PatternColumns {
            offsets,
            elements,
            counts: counts.finish(),
            supports: supports.finish(),
        })
    }
}
