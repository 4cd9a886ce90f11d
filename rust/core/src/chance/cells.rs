//! Baskets of like size, and how many pairs chance would put in them.

use rayon::prelude::*;

use crate::tidlist::prefetch;
use crate::{Baskets, Control, Flow, MISSING};

/// The baskets of one size class, or of one class and one group.
pub struct Cell {
    /// Two items in `m` and `n` of its baskets are expected together in `weight · m · n`. Over all
    /// pairs of items, that adds up to the pairs which the cell has.
    pub weight: f64,
    /// The column of each item that has one, ascending, with the number of baskets that hold it.
    pub held: Vec<(u32, u32)>,
}

/// Sizes up to 4 are classes of their own. Later ones end where the square passes a power of two.
fn size_class(size: usize) -> u32 {
    if size <= 4 { size as u32 } else { (size as u64).pow(2).next_power_of_two().ilog2() }
}

/// For each item of the baskets its position in `items`, or [`MISSING`].
pub fn columns(baskets: &Baskets, items: &[u32]) -> Vec<u32> {
    let mut columns = vec![MISSING; baskets.counts().len()];
    (0..).zip(items).for_each(|(column, &item)| columns[item as usize] = column);
    columns
}

/// The [`Cell::weight`] of baskets of these sizes, each 2 or more, with these counts of items.
pub fn weight(sizes: impl Iterator<Item = usize>, counts: impl Iterator<Item = u32>) -> f64 {
    let pairs: u128 = sizes.map(|size| size as u128 * (size as u128 - 1)).sum();
    let add = |(sum, squares), count: u128| (sum + count, squares + count * count);
    let (sum, squares) = counts.map(u128::from).fold((0, 0), add);
    pairs as f64 / (sum * sum - squares) as f64
}

/// The baskets that hold any pair, by group and then by size class.
pub struct Partition<'a> {
    order: Vec<u32>,
    classes: Vec<u32>,
    groups: Option<&'a [u32]>,
}

impl<'a> Partition<'a> {
    /// `groups` has a number for each basket, at most the number of baskets.
    pub fn new(baskets: &Baskets, groups: Option<&'a [u32]>, control: &Control) -> Flow<Self> {
        control.afford(20 * baskets.len() as u64)?;
        let sizes = baskets.offsets().par_windows(2).map(|ends| ends[1] - ends[0]);
        let classes: Vec<_> = sizes.map(size_class).collect();
        let paired = (0..).zip(&classes).filter_map(|(at, &class)| (class > 1).then_some(at));
        let mut order = sorted_by(&paired.collect::<Vec<_>>(), &classes);
        if let Some(groups) = groups {
            order = sorted_by(&order, groups);
        }
        Ok(Self { order, classes, groups })
    }

    /// The baskets of each cell.
    pub fn members(&self) -> impl Iterator<Item = &[u32]> {
        let key = |at: u32| (self.classes[at as usize], self.groups.map(|all| all[at as usize]));
        self.order.chunk_by(move |&first, &second| key(first) == key(second))
    }
}

/// The cells of the [`Partition`] by `groups`, with the counts of the items that have a column.
pub fn cells(
    baskets: &Baskets,
    groups: Option<&[u32]>,
    columns: &[u32],
    control: &Control,
) -> Flow<Vec<Cell>> {
    let partition = Partition::new(baskets, groups, control)?;
    let members: Vec<_> = partition.members().collect();
    let held = baskets.codes().len().min(members.len().saturating_mul(columns.len()));
    control.afford((8 * held + 48 * members.len()) as u64)?;
    let each = members.into_par_iter().map_init(
        || vec![0; columns.len()],
        |counts, members| tally(baskets, members, columns, counts, control),
    );
    each.collect()
}

/// A stable counting sort of baskets, by a small number that each has.
fn sorted_by(baskets: &[u32], keys: &[u32]) -> Vec<u32> {
    let mut starts = vec![0; keys.iter().max().map_or(0, |&most| most as usize + 2)];
    baskets.iter().for_each(|&basket| starts[keys[basket as usize] as usize + 1] += 1);
    (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
    let mut sorted = vec![0; baskets.len()];
    for &basket in baskets {
        let next: &mut usize = &mut starts[keys[basket as usize] as usize];
        sorted[*next] = basket;
        *next += 1;
    }
    sorted
}

/// The cell of these baskets. `counts` has a 0 for each item, before and after.
fn tally(
    baskets: &Baskets,
    members: &[u32],
    columns: &[u32],
    counts: &mut [u32],
    control: &Control,
) -> Flow<Cell> {
    let (mut items, mut sizes) = (Vec::new(), Vec::with_capacity(members.len()));
    visit_rows(baskets, members, control, |_, row| {
        sizes.push(row.len());
        for &item in row {
            if counts[item as usize] == 0 {
                items.push(item as usize);
            }
            counts[item as usize] += 1;
        }
    })?;
    let weight = weight(sizes.into_iter(), items.iter().map(|&item| counts[item]));
    let each = items.iter().map(|&item| (columns[item], std::mem::take(&mut counts[item])));
    let mut held: Vec<_> = each.filter(|&(column, _)| column != MISSING).collect();
    held.sort_unstable();
    held.shrink_to_fit();
    Ok(Cell { weight, held })
}

/// Calls `visit` with the position and the items of each of these baskets, fetching them ahead.
#[inline]
pub fn visit_rows(
    baskets: &Baskets,
    positions: &[u32],
    control: &Control,
    mut visit: impl FnMut(usize, &[u32]),
) -> Flow {
    for (at, &basket) in positions.iter().enumerate() {
        control.check()?;
        let later = |by: usize| *positions.get(at + by).unwrap_or(&basket) as usize;
        prefetch(baskets.offsets(), later(16));
        prefetch(baskets.codes(), baskets.offsets()[later(8)]);
        visit(basket as usize, baskets.row(basket as usize));
    }
    Ok(())
}
