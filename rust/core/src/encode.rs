//! Turns labels into codes, and long tables into rows.

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::baskets::STRIDE;
use crate::unfilled::Unfilled;
use crate::{Baskets, Control, Flow, MISSING};

/// A column of cells as positions in `labels`, or [`MISSING`]. A label need not occur.
pub struct Coded<L> {
    pub codes: Vec<u32>,
    pub labels: Vec<L>,
}

/// How labels are numbered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Ascending,
    FirstSeen,
}

/// Codes the cells `cell(0)` to `cell(len - 1)`.
pub fn intern<L: Copy + Hash + Ord + Send + Sync>(
    len: usize,
    cell: impl Fn(usize) -> Option<L> + Sync,
    order: Order,
    control: &Control,
) -> Flow<Coded<L>> {
    let share = len.div_ceil(rayon::current_num_threads()).max(STRIDE / 4);
    let mut codes = vec![0; len];
    let shares = codes.par_chunks_mut(share).enumerate().map(|(n, codes)| {
        let mut dictionary = Dictionary::default();
        for (code, at) in codes.iter_mut().zip(n * share..) {
            control.check()?;
            *code = cell(at).map_or(MISSING, |label| dictionary.code(label));
        }
        Ok(dictionary.labels)
    });
    let shares: Vec<Vec<L>> = shares.collect::<Flow<_>>()?;

    let mut all = Dictionary::default();
    let mut recodings = Vec::new();
    for labels in shares {
        control.limit("distinct labels", labels.len(), Baskets::MAX_ITEMS)?;
        let recoding = labels.iter().map(|&it| control.check().map(|()| all.code(it)));
        recodings.push(recoding.collect::<Flow<Vec<u32>>>()?);
        control.limit("distinct labels", all.labels.len(), Baskets::MAX_ITEMS)?;
    }
    let mut labels = all.labels;
    if order == Order::Ascending {
        let sorted = sort(&mut labels);
        (recodings.iter_mut().flatten()).for_each(|code| *code = sorted[*code as usize]);
    }
    let shares = codes.par_chunks_mut(share).zip(recodings);
    shares.for_each(|(codes, recoding)| {
        for code in codes {
            *code = *recoding.get(*code as usize).unwrap_or(&MISSING);
        }
    });
    Ok(Coded { codes, labels })
}

/// Sorts the labels, and returns where each went.
fn sort<L: Copy + Ord + Send>(labels: &mut [L]) -> Vec<u32> {
    let mut numbered: Vec<(L, u32)> = labels.iter().copied().zip(0..).collect();
    numbered.par_sort_unstable();
    let mut moved = vec![0; labels.len()];
    for (to, (label, from)) in numbered.into_iter().enumerate() {
        labels[to] = label;
        moved[from as usize] = to as u32;
    }
    moved
}

struct Dictionary<L> {
    codes: HashMap<L, u32>,
    labels: Vec<L>,
}

impl<L> Default for Dictionary<L> {
    fn default() -> Self {
        Self { codes: HashMap::default(), labels: Vec::new() }
    }
}

impl<L: Copy + Hash + Eq> Dictionary<L> {
    #[inline]
    fn code(&mut self, label: L) -> u32 {
        *self.codes.entry(label).or_insert_with(|| {
            self.labels.push(label);
            self.labels.len() as u32 - 1
        })
    }
}

/// Codes integers in ascending order. Where they lie close together, a code is the distance from
/// the smallest, and nothing is hashed.
pub fn intern_integers<L>(cells: &[L], control: &Control) -> Flow<Coded<L>>
where
    L: Copy + Hash + Ord + Send + Sync + Into<i128> + TryFrom<i128>,
{
    let hashed = || intern(cells.len(), |at| Some(cells[at]), Order::Ascending, control);
    let mut codes = Unfilled::new(cells.len(), control)?;
    let mut writer = codes.writer();
    let chunks = cells.chunks(STRIDE / 8).map(|it| (it, writer.split(it.len())));
    let chunks = chunks.collect::<Vec<_>>().into_par_iter();
    let ranges = chunks.map(|(cells, mut writer)| {
        crate::Cpu::best().run(
            #[inline(always)]
            || {
                writer.map(cells, |&cell| cell.into() as u32);
                let widen = |(low, high): (L, L), &cell: &L| (low.min(cell), high.max(cell));
                cells.iter().fold((cells[0], cells[0]), widen)
            },
        )
    });
    let range = ranges.reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    drop(writer);
    let mut codes = codes.finish();
    let (low, high): (i128, i128) = range.map_or((0, -1), |it| (it.0.into(), it.1.into()));
    if high - low >= (256 + cells.len() / 4).min(Baskets::MAX_ITEMS) as i128 {
        drop(codes);
        return hashed();
    }
    // Small ids serve as they are, which saves a pass over the codes.
    let low = if (0..256).contains(&low) { 0 } else { low };
    if low != 0 {
        codes.par_chunks_mut(STRIDE).for_each(|codes| {
            (codes.iter_mut()).for_each(|code| *code = code.wrapping_sub(low as u32));
        });
    }
    let labels = (low..=high).filter_map(|label| L::try_from(label).ok());
    let labels = labels.collect();
    Ok(Coded { codes, labels })
}

/// Gathers the `cells` of a long table into rows, by the number of each cell's basket.
/// Returns the offsets of the rows and their cells.
///
/// # Panics
/// If a key is not below `baskets`.
pub fn group(
    keys: &[u32],
    baskets: usize,
    cells: &[u32],
    control: &Control,
) -> Flow<(Vec<usize>, Vec<u32>)> {
    let mut offsets = vec![0; baskets + 2];
    for keys in keys.chunks(STRIDE) {
        control.check()?;
        keys.iter().for_each(|&key| offsets[key as usize + 2] += 1);
    }
    for basket in 2..offsets.len() {
        offsets[basket] += offsets[basket - 1];
    }
    let mut grouped = vec![0; cells.len()];
    for (&key, &cell) in keys.iter().zip(cells) {
        control.check()?;
        let next = &mut offsets[key as usize + 1];
        grouped[*next] = cell;
        *next += 1;
    }
    offsets.pop();
    Ok((offsets, grouped))
}
