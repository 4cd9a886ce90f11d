//! Turns labels into codes, and long tables into rows.

mod dictionary;
mod keys;
mod order;
mod shortcuts;
mod texts;
mod units;

pub use dictionary::Dictionary;
pub use keys::{CompositeKeys, drop_empty};
pub use order::{ranked, ranked_texts};
use rayon::prelude::*;
pub use texts::{TextTally, line_ends};
pub use units::whole_units;

use crate::data::baskets::STRIDE;
use crate::runtime::unfilled::Unfilled;
use crate::tidlist::prefetch;
use crate::{Baskets, Control, Flow, MISSING};

/// A column of cells as positions in `labels`. A label need not occur.
pub struct Coded<L> {
    pub codes: Vec<u32>,
    pub labels: Vec<L>,
}

/// Codes integers that lie close together, in ascending order and without hashing: a code is the
/// distance from the smallest. Gives `None` if they are too far apart.
pub fn code_by_distance<L>(cells: &[L], control: &Control) -> Flow<Option<Coded<L>>>
where
    L: Copy + Ord + Send + Sync + Into<i128> + TryFrom<i128>,
{
    // The smallest is usually among the first, which saves a pass over the codes.
    let guess: i128 = cells.iter().take(STRIDE / 8).min().map_or(0, |&it| it.into());
    let mut codes = Unfilled::new(cells.len(), control)?;
    let mut writer = codes.writer();
    let chunks = cells.chunks(STRIDE / 8).map(|it| (it, writer.split(it.len())));
    let chunks = chunks.collect::<Vec<_>>().into_par_iter();
    let ranges = chunks.map(|(cells, mut writer)| {
        crate::Cpu::best().run(
            #[inline(always)]
            || {
                writer.map(cells, |&cell| (cell.into() - guess) as u32);
                let widen = |(low, high): (L, L), &cell: &L| (low.min(cell), high.max(cell));
                cells.iter().fold((cells[0], cells[0]), widen)
            },
        )
    });
    let range = ranges.reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    drop(writer);
    let mut codes = codes.finish();
    let (low, high): (i128, i128) = range.map_or((0, -1), |it| (it.0.into(), it.1.into()));
    if high - low >= (256 + cells.len() / 2).min(Baskets::MAX_ITEMS) as i128 {
        return Ok(None);
    }
    if low != guess {
        codes.par_chunks_mut(STRIDE).for_each(|codes| {
            (codes.iter_mut()).for_each(|code| *code = code.wrapping_add((guess - low) as u32));
        });
    }
    let labels = (low..=high).filter_map(|label| L::try_from(label).ok());
    let labels = labels.collect();
    Ok(Some(Coded { codes, labels }))
}

/// Replaces each code by its entry in `table`. [`MISSING`] stays.
pub fn recode(codes: &mut [u32], table: &[u32]) {
    codes.par_chunks_mut(STRIDE).for_each(|codes| {
        codes.iter_mut().for_each(|code| *code = *table.get(*code as usize).unwrap_or(&MISSING));
    });
}

/// Gathers the `cells` of a long table into rows, by the number of each cell's basket.
/// Returns the offsets of the rows and their cells. A cell whose key is [`MISSING`] is left out.
///
/// # Panics
/// If another key is not below `baskets`.
pub fn group(
    keys: &[u32],
    baskets: usize,
    cells: &[u32],
    control: &Control,
) -> Flow<(Vec<usize>, Vec<u32>)> {
    /// How many cells ahead memory is requested.
    const AHEAD: usize = 32;
    control.afford(8 * baskets as u64 + 4 * cells.len() as u64)?;
    let key = |at: usize| *keys.get(at).unwrap_or(&MISSING) as usize;
    let present = || (0..keys.len()).filter(|&at| keys[at] != MISSING);
    let mut offsets = vec![0; baskets + 2];
    for at in present() {
        control.check()?;
        prefetch(&offsets[2..], key(at + AHEAD));
        offsets[key(at) + 2] += 1;
    }
    for basket in 2..offsets.len() {
        offsets[basket] += offsets[basket - 1];
    }
    if keys.is_sorted() {
        offsets.remove(0);
        let cells = cells[..offsets[baskets]].to_vec();
        return Ok((offsets, cells));
    }
    let mut grouped = vec![0; offsets.pop().unwrap_or(0)];
    let next = &mut offsets[1..];
    for at in present() {
        control.check()?;
        prefetch(next, key(at + 2 * AHEAD));
        prefetch(&grouped, *next.get(key(at + AHEAD)).unwrap_or(&0));
        grouped[next[key(at)]] = cells[at];
        next[key(at)] += 1;
    }
    Ok((offsets, grouped))
}
