//! Where the matches of a pattern, or of one side of a rule, end.

use std::ops::Range;

use super::table::Table;

/// The last basket of some matches, and the end of the positions that the one of them which starts
/// latest may go on to. Without a span, that is the end of the row.
#[derive(Clone, Copy, Default)]
pub struct End {
    pub at: u32,
    pub limit: u32,
}

/// Ends in ascending order. Their limits never fall.
#[derive(Default)]
pub struct Ends {
    pub all: Vec<End>,
    /// The first end of each row. May be left empty where each row has one.
    firsts: Vec<u32>,
    /// The head of the last row that [`Self::push`] added to.
    head: Option<u32>,
}

/// The ends of a node, and the table that they are in.
pub type Node<'a> = (&'a Table, &'a Ends);

/// The baskets in which to look for a further item.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    /// Those at the ends: the item joins the last element.
    #[default]
    Same,
    /// Those that may follow an end.
    Later,
    /// Those before or after, as far as the span allows.
    Around,
}

impl Ends {
    /// Those of the empty pattern.
    pub fn of_heads(table: &Table) -> Self {
        let rows = table.rows.starts.windows(2);
        Self { all: rows.map(|row| End { at: row[0], limit: row[1] }).collect(), ..Self::default() }
    }

    /// The number of rows.
    #[inline(always)]
    pub fn count(&self) -> usize {
        if self.firsts.is_empty() { self.all.len() } else { self.firsts.len() }
    }

    /// Which of all the ends are those of a row.
    #[inline(always)]
    pub fn of_row(&self, row: usize) -> Range<usize> {
        let Some(&first) = self.firsts.get(row) else {
            return row..row + 1;
        };
        first as usize..self.firsts.get(row + 1).map_or(self.all.len(), |&next| next as usize)
    }

    #[inline(always)]
    pub fn first(&self, row: usize) -> End {
        self.all[self.firsts.get(row).map_or(row, |&first| first as usize)]
    }

    /// The earliest end of each row.
    pub fn earliest(&self) -> impl Iterator<Item = End> + Clone {
        (0..self.count()).map(|row| self.first(row))
    }

    /// The number of rows in which this many baskets follow an end, within its limit.
    pub fn rows_followed_by(&self, baskets: usize) -> usize {
        let is_followed = |end: &End| (end.limit - end.at) as usize > baskets;
        (0..self.count()).filter(|&row| self.all[self.of_row(row)].iter().any(is_followed)).count()
    }

    /// The baskets that all rows go on with, `most` at most, as positions in the first row. Where
    /// times matter there are none.
    pub fn common_baskets(&self, table: &Table, most: u32) -> Range<u32> {
        let End { at: first, limit } = self.first(0);
        let is_common = |&ahead: &u32| {
            let basket = table.rows.basket(first + ahead);
            let is_equal = |at| {
                let other = table.rows.basket(at);
                other.len() == basket.len()
                    && (other == basket || other.iter().all(|item| basket.contains(item)))
            };
            let mut others = self.earliest().skip(1);
            !basket.is_empty()
                && others.all(|end| end.at + ahead < end.limit && is_equal(end.at + ahead))
        };
        let most = if table.limits.needs_times() { 0 } else { most.min(limit - first - 1) };
        first + 1..first + 1 + (1..=most).take_while(is_common).count() as u32
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.all.clear();
        self.firsts.clear();
        self.head = None;
    }

    /// Adds an end to a list that may have several in a row.
    #[inline(always)]
    pub fn push(&mut self, table: &Table, end: End) {
        self.push_in(table.head(end.at), end);
    }

    #[inline(always)]
    pub fn push_in(&mut self, head: u32, end: End) {
        if self.head.replace(head) != Some(head) {
            self.firsts.push(self.all.len() as u32);
        }
        self.all.push(end);
    }

    /// Calls `take` with each stretch of a row that is within reach, and the number of the end that
    /// it belongs to. Stretches ascend, do not overlap and are not empty.
    #[inline(always)]
    pub fn within(
        &self,
        table: &Table,
        row: usize,
        reach: Reach,
        mut take: impl FnMut(usize, Range<u32>),
    ) {
        let (mut own, bounds) = (self.of_row(row), &table.bounds);
        if reach != Reach::Same && !table.limits.has_maximum() {
            own.end = own.start + 1;
        }
        let mut covered = 0;
        for index in own.clone() {
            let End { at, limit } = self.all[index];
            let stretch = match reach {
                Reach::Same => at..at + 1,
                Reach::Later => {
                    // What the next end reaches is left to it, since its limit is no lower.
                    let last = index + 1 == own.end;
                    let taken = if last { limit } else { bounds.next(self.all[index + 1].at) };
                    bounds.next(at)..limit.min(taken).min(bounds.gap_end(at))
                }
                Reach::Around => table.span_start(at).max(covered)..limit,
            };
            covered = limit;
            if stretch.start < stretch.end {
                take(index, stretch);
            }
        }
    }

    /// Becomes the ends of an item that is at these ascending positions. Of ends with one limit,
    /// only the earliest is kept.
    pub fn of_item(&mut self, table: &Table, positions: &[u32]) {
        self.clear();
        for &at in positions {
            let limit = table.bounds.span_end(at).min(table.row_end(at));
            if self.all.last().is_none_or(|last| last.limit < limit) {
                self.push(table, End { at, limit });
            }
        }
    }

    /// Becomes the ends of an itemset in any order: that of `others` with an item that is at these
    /// ascending positions.
    pub fn join(&mut self, table: &Table, others: &Self, positions: &[u32]) {
        self.clear();
        let (mut others, mut positions) = (&others.all[..], positions);
        // The latest of each so far, and the limit of the last end that was kept.
        let (mut others_limit, mut own, mut reached) = (0, None, 0);
        loop {
            let at = match (others.first(), positions.first()) {
                (Some(other), Some(&own)) => other.at.min(own),
                (Some(other), None) => other.at,
                (None, Some(&own)) if own < others_limit => own,
                _ => return,
            };
            if let Some((other, rest)) = others.split_first().filter(|(other, _)| other.at == at) {
                (others_limit, others) = (other.limit, rest);
            }
            if positions.first() == Some(&at) {
                (own, positions) = (Some(at), &positions[1..]);
            }
            let Some(own) = own.filter(|_| at < others_limit) else { continue };
            let limit = others_limit.min(table.bounds.span_end(own));
            if limit > at.max(reached) && own > table.head(at) {
                self.push(table, End { at, limit });
                reached = limit;
            }
        }
    }

    /// Becomes those of `others` that an item at these ascending positions may follow.
    pub fn followed(&mut self, table: &Table, others: &Self, positions: &[u32]) {
        self.clear();
        let mut positions = positions.iter().peekable();
        for &end in &others.all {
            let next = table.bounds.next(end.at);
            while positions.next_if(|&&at| at < next).is_some() {}
            if positions.peek().is_some_and(|&&at| at < end.limit) {
                self.push(table, end);
            }
        }
    }
}
