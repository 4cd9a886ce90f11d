//! Baskets as bytes, and their way to the shards.
//!
//! A packed basket is a run of positive numbers, seven bits a byte, that a zero ends. Before
//! routing, each is an item's code plus one. After it, they are the steps between the items'
//! ranks, most frequent item first: the steps are short, and what a shard needs is a prefix.

use crate::{Baskets, Control, Flow, MISSING, Renumbering};

const MORE: u8 = 0x80;

#[inline]
fn write(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Calls `take` with the numbers of each packed basket.
fn read(bytes: &[u8], control: &Control, mut take: impl FnMut(&[u32])) -> Flow {
    let (mut numbers, mut number, mut shift) = (Vec::new(), 0, 0);
    for &byte in bytes {
        number |= u32::from(byte & !MORE) << shift;
        if byte >= MORE {
            shift += 7;
            continue;
        } else if number > 0 {
            numbers.push(number);
        } else {
            control.check()?;
            take(&numbers);
            numbers.clear();
        }
        (number, shift) = (0, 0);
    }
    Ok(())
}

/// The baskets as [`route`] takes them.
pub fn pack(baskets: &Baskets, control: &Control) -> Flow<Vec<u8>> {
    let mut bytes = Vec::with_capacity(baskets.codes().len() + baskets.len());
    for basket in 0..baskets.len() {
        control.check()?;
        baskets.row(basket).iter().for_each(|&item| write(&mut bytes, item + 1));
        bytes.push(0);
    }
    Ok(bytes)
}

/// Where baskets go. Ranks number the items against the SA-SET order, from the most frequent.
pub struct Routes {
    /// For each rank, the shard that owns it.
    pub owners: Vec<u32>,
    pub shards: usize,
    /// Whether a shard needs the items that come before its own in the SA-SET order.
    pub whole: bool,
    /// Baskets that lack one of these ranks go nowhere.
    pub required: Vec<u32>,
}

/// For each shard, the packed baskets that hold one of its items, each once.
///
/// `ranks` has the rank of each code in `packed`, or [`MISSING`] for an item to leave out.
pub fn route(
    packed: &[u8],
    ranks: &[u32],
    routes: &Routes,
    control: &Control,
) -> Flow<Vec<Vec<u8>>> {
    let mut parts = vec![Vec::new(); routes.shards];
    let mut last_sent = vec![0u64; routes.shards];
    let (mut basket, mut row, mut steps, mut ends) = (0, Vec::new(), Vec::new(), Vec::new());
    read(packed, control, |numbers| {
        basket += 1;
        row.clear();
        row.extend(
            numbers
                .iter()
                .map(|&number| ranks[number as usize - 1])
                .filter(|&number| number != MISSING),
        );
        row.sort_unstable();
        if routes.required.iter().any(|rank| row.binary_search(rank).is_err()) {
            return;
        }
        steps.clear();
        ends.clear();
        let mut reached = 0;
        for &rank in &row {
            write(&mut steps, rank + 1 - reached);
            reached = rank + 1;
            ends.push(steps.len());
        }
        for (&rank, &end) in row.iter().zip(&ends).rev() {
            let shard = routes.owners[rank as usize] as usize;
            if std::mem::replace(&mut last_sent[shard], basket) != basket {
                parts[shard].extend_from_slice(if routes.whole { &steps } else { &steps[..end] });
                parts[shard].push(0);
            }
        }
    })?;
    Ok(parts)
}

/// The baskets of one shard, from the parts that [`route`] made for it.
///
/// `codes` has the item of each rank.
pub fn gather(parts: &[&[u8]], codes: &[u32], control: &Control) -> Flow<(Baskets, Renumbering)> {
    let bytes = || parts.iter().copied().flatten();
    let baskets = bytes().filter(|&&byte| byte == 0).count();
    let cells = bytes().filter(|&&byte| byte < MORE).count() - baskets;
    control.afford((8 * baskets + 4 * cells) as u64)?;
    let (mut offsets, mut items) = (Vec::with_capacity(baskets + 1), Vec::with_capacity(cells));
    offsets.push(0);
    for part in parts {
        read(part, control, |steps| {
            let mut reached = 0;
            items.extend(steps.iter().map(|&step| {
                reached += step as usize;
                codes[reached - 1]
            }));
            offsets.push(items.len());
        })?;
    }
    let distinct = codes.iter().max().map_or(0, |&last| last as usize + 1);
    Baskets::new(offsets, items, distinct, control)
}
