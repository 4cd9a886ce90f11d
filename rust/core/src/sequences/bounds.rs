//! Time limits, turned into positions.

use super::Limits;
use super::rows::Rows;

/// For each basket, the positions in its row that the limits allow. Without its limit, a list is
/// empty. The head of a row has no time, and reaches the whole row.
#[derive(Default)]
pub struct Bounds {
    next: Vec<u32>,
    previous_end: Vec<u32>,
    gap_start: Vec<u32>,
    gap_end: Vec<u32>,
    span_start: Vec<u32>,
    span_end: Vec<u32>,
}

impl Bounds {
    pub fn new(rows: &Rows, limits: Limits) -> Self {
        let both = |time: Option<u64>| match time.map(i128::from) {
            Some(time) => {
                rayon::join(|| first_from(rows, -time, false), || first_from(rows, time + 1, true))
            }
            None => Default::default(),
        };
        let (gap_start, gap_end) = both(limits.max_gap);
        let (span_start, span_end) = both(limits.max_span);
        let (mut previous_end, mut next) = Default::default();
        if limits.min_gap > 1 {
            previous_end = first_from(rows, 1 - i128::from(limits.min_gap), false);
            next = first_from(rows, limits.min_gap.into(), false);
        }
        Self { next, previous_end, gap_start, gap_end, span_start, span_end }
    }

    /// The first position that may follow this one.
    #[inline(always)]
    pub fn next(&self, at: u32) -> u32 {
        self.next.get(at as usize).copied().unwrap_or(at + 1)
    }

    /// The end of the positions that may precede this one.
    #[inline(always)]
    pub fn previous_end(&self, at: u32) -> u32 {
        self.previous_end.get(at as usize).copied().unwrap_or(at)
    }

    #[inline(always)]
    pub fn gap_start(&self, at: u32) -> u32 {
        self.gap_start.get(at as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn gap_end(&self, at: u32) -> u32 {
        self.gap_end.get(at as usize).copied().unwrap_or(u32::MAX)
    }

    #[inline(always)]
    pub fn span_start(&self, at: u32) -> Option<u32> {
        self.span_start.get(at as usize).copied()
    }

    #[inline(always)]
    pub fn span_end(&self, at: u32) -> u32 {
        self.span_end.get(at as usize).copied().unwrap_or(u32::MAX)
    }
}

/// For each basket, the first position in its row that is at least `later` by time, or else the
/// row's end. A head gets the row's first basket, or its end if `is_end`.
fn first_from(rows: &Rows, later: i128, is_end: bool) -> Vec<u32> {
    let time = |at: u32| i128::from(rows.times[at as usize]);
    let mut found = Vec::with_capacity(rows.times.len());
    for row in (0..rows.len()).map(|row| rows.row(row)) {
        found.push(if is_end { row.end } else { row.start });
        let mut first = row.start;
        for at in row.clone() {
            while first < row.end && time(first) < time(at) + later {
                first += 1;
            }
            found.push(first);
        }
    }
    found
}
