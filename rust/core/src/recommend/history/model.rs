//! What is learnt from past baskets: the best pair rules of each item, and the best sellers.

use rayon::prelude::*;

use super::History;
use crate::tidlist::prefetch;
use crate::{Control, Flow, ItemLists, MISSING};

/// How many rules of each item are kept.
const RULES: usize = 50;
/// A rule's confidence is taken as if its antecedent were in this many more baskets.
const DOUBT: f32 = 10.0;
/// An item's rules come from its latest baskets: at most this many, or this many cells.
const LATEST_BASKETS: usize = 4000;
const LATEST_CELLS: usize = 1 << 19;
/// How many of a customer's latest baskets count.
const LATEST_VISITS: usize = 200;

pub struct Model<'a> {
    pub history: History<'a>,
    /// For each item of the carts, its consequents with their confidences.
    pub rules: Vec<Vec<(u32, f32)>>,
    /// Each item's share of the baskets, by weight and recency.
    pub shares: Vec<f32>,
    /// The items that occur, by descending share.
    pub best_sellers: Vec<u32>,
    pub visits: Latest,
    /// For each basket, a weight that is 1 for the latest.
    pub recency: Vec<f32>,
}

/// For each key, the positions of its latest baskets, latest first.
pub struct Latest {
    starts: Vec<usize>,
    ends: Vec<usize>,
    positions: Vec<u32>,
}

impl Latest {
    /// `rooms` has the most baskets of each key, and `keys` gives those of a basket.
    fn new<'k>(
        order: &[u32],
        rooms: impl Iterator<Item = usize>,
        keys: impl Fn(usize) -> &'k [u32],
        control: &Control,
    ) -> Flow<Self> {
        let mut starts = vec![0];
        rooms.for_each(|room| starts.push(starts[starts.len() - 1] + room));
        let cells = starts[starts.len() - 1];
        control.afford(4 * cells as u64)?;
        let (mut ends, mut positions) = (starts[..starts.len() - 1].to_vec(), vec![0; cells]);
        for &basket in order.iter().rev() {
            control.check()?;
            for key in keys(basket as usize).iter().map(|&key| key as usize) {
                if key < ends.len() && ends[key] < starts[key + 1] {
                    positions[ends[key]] = basket;
                    ends[key] += 1;
                }
            }
        }
        Ok(Self { starts, ends, positions })
    }

    pub fn of(&self, key: u32) -> &[u32] {
        let key = key as usize;
        self.ends.get(key).map_or(&[], |&end| &self.positions[self.starts[key]..end])
    }
}

/// Large baskets hold everything, so they say less of each pair.
fn weight(size: usize) -> f32 {
    1.0 / size as f32
}

impl<'a> Model<'a> {
    pub fn new(history: History<'a>, carts: &ItemLists, control: &Control) -> Flow<Self> {
        let History { baskets, order, times, .. } = history;
        let mut wanted = vec![false; baskets.counts().len()];
        carts.mark(&mut wanted);
        let rooms = baskets.counts().iter().zip(&wanted);
        let rooms =
            rooms.map(|(&count, &wanted)| usize::from(wanted) * LATEST_BASKETS.min(count as usize));
        let now = order.last().map_or(0.0, |&last| times[last as usize]);
        let recency: Vec<_> =
            times.par_iter().map(|time| ((time - now) as f32).clamp(-60.0, 0.0).exp2()).collect();
        let (holders, (shares, visits)) = rayon::join(
            || Latest::new(order, rooms, |basket| baskets.row(basket), control),
            || (shares(history, &recency), visits(history, control)),
        );
        let rules = pair_rules(history, &holders?, control)?;
        let mut best_sellers: Vec<u32> =
            (0..).zip(&shares).filter(|(_, share)| **share > 0.0).map(|(item, _)| item).collect();
        best_sellers.sort_by(|&a, &b| shares[b as usize].total_cmp(&shares[a as usize]));
        Ok(Self { history, rules, shares, best_sellers, visits: visits?, recency })
    }
}

fn shares(history: History, recency: &[f32]) -> Vec<f32> {
    let (mut sums, mut total) = (vec![0.0; history.baskets.counts().len()], 0.0);
    for &basket in history.order {
        let row = history.baskets.row(basket as usize);
        let own = f64::from(recency[basket as usize] * weight(row.len().max(1)));
        row.iter().for_each(|&item| sums[item as usize] += own);
        total += own;
    }
    sums.into_iter().map(|sum| (sum / total) as f32).collect()
}

fn visits(history: History, control: &Control) -> Flow<Latest> {
    let customers = history.customers.unwrap_or_default();
    let mut counts = vec![0; customers.len()];
    let known = customers.iter().filter(|&&customer| customer != MISSING);
    known.for_each(|&customer| counts[customer as usize] += 1);
    let rooms = counts.into_iter().map(|count| LATEST_VISITS.min(count));
    Latest::new(
        history.order,
        rooms,
        |basket| customers.get(basket..=basket).unwrap_or_default(),
        control,
    )
}

fn pair_rules(history: History, holders: &Latest, control: &Control) -> Flow<Vec<Vec<(u32, f32)>>> {
    let (baskets, items) = (history.baskets, history.baskets.counts().len());
    let cells: usize = history.order.iter().map(|&basket| baskets.row(basket as usize).len()).sum();
    let filled = history.order.iter().filter(|&&basket| !baskets.row(basket as usize).is_empty());
    // The weight of the basket of an average cell.
    let doubt = DOUBT * filled.count() as f32 / cells.max(1) as f32;
    control.begin(items);
    let antecedents = (0..items as u32).into_par_iter().with_min_len(32);
    let rules = antecedents.map_init(
        || (vec![0f32; items], Vec::new(), Vec::new()),
        |(sums, seen, rules), antecedent| {
            control.check()?;
            let (own, mut cells, mut distinct) = (holders.of(antecedent), 0, 0);
            for (at, &basket) in own.iter().enumerate() {
                let later = |by: usize| *own.get(at + by).unwrap_or(&basket) as usize;
                prefetch(baskets.offsets(), later(16));
                prefetch(baskets.codes(), baskets.offsets()[later(8)]);
                let row = baskets.row(basket as usize);
                seen.resize(seen.len().max(distinct + row.len()), 0);
                for &item in row {
                    seen[distinct] = item;
                    distinct += usize::from(sums[item as usize] == 0.0);
                    sums[item as usize] += weight(row.len());
                }
                cells += row.len();
                if cells > LATEST_CELLS {
                    break;
                }
            }
            let all = std::mem::take(&mut sums[antecedent as usize]) + doubt;
            rules.clear();
            let others = seen[..distinct].iter().filter(|&&item| item != antecedent);
            // Positive floats sort as their bits do, and ties go to the earlier label.
            rules.extend(others.map(|&item| {
                u64::from(!std::mem::take(&mut sums[item as usize]).to_bits()) << 32
                    | u64::from(item)
            }));
            if rules.len() > RULES {
                rules.select_nth_unstable(RULES);
            }
            control.advance(1);
            let best = rules.iter().take(RULES);
            Ok(best
                .map(|&rule| (rule as u32, f32::from_bits(!(rule >> 32) as u32) / all))
                .collect())
        },
    );
    rules.collect()
}
