//! Rules as offers of single items, ranked, in a trie of their antecedents.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::{Baskets, Control, Flow, ItemLists};

/// An item of a rule's consequent.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub rule: u32,
    pub item: u32,
}

/// An item with a place in the ranking of offers. Lower places are better.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub place: u32,
    pub item: u32,
}

/// An antecedent, or the start of one.
#[derive(Clone)]
pub(super) struct Node {
    /// The best place here or below.
    pub best: u32,
    pub offers: Range<u32>,
    pub children: Range<u32>,
}

/// What rules offer to some baskets.
///
/// Offers rank by score, then item, then the shorter antecedent, then its label order. So the best
/// items for a basket are the first distinct ones among the offers that match it.
pub struct Offers<'a> {
    pub(super) baskets: &'a Baskets,
    antecedents: &'a ItemLists,
    consequents: &'a ItemLists,
    /// For each consequent item, its code in the baskets, if they hold it.
    pub(super) in_baskets: &'a [Option<u32>],
    pub(super) ranking: Vec<Offer>,
    /// The root comes first. A node's children lie together, best first.
    pub(super) nodes: Vec<Node>,
    /// For each node, its `best` and the basket item that leads to it.
    pub(super) entrances: Vec<Placed>,
    /// The offers of each node, best first.
    pub(super) placed: Vec<Placed>,
    /// The child of a node by a basket item.
    pub(super) child: HashMap<(u32, u32), u32>,
}

impl<'a> Offers<'a> {
    /// Ranks the rules by descending `merits`, which hold no NaN.
    ///
    /// The antecedents have the codes of the baskets. The consequents have codes of their own, as
    /// they may offer what no basket holds.
    pub fn new(
        baskets: &'a Baskets,
        antecedents: &'a ItemLists,
        (consequents, in_baskets): (&'a ItemLists, &'a [Option<u32>]),
        merits: &[f64],
        control: &Control,
    ) -> Flow<Self> {
        let cells = antecedents.codes().len() + consequents.codes().len();
        control.limit("items in its rules", cells, u32::MAX as usize - 2)?;
        control.afford(48 * cells as u64)?;
        let mut offers = Self {
            baskets,
            antecedents,
            consequents,
            in_baskets,
            ranking: Vec::new(),
            nodes: Vec::new(),
            entrances: Vec::new(),
            placed: Vec::new(),
            child: HashMap::default(),
        };
        offers.ranking = offers.ranked(merits, control)?;
        offers.grow_trie(control)?;
        Ok(offers)
    }

    /// The antecedent of a rule, in label order.
    pub(super) fn antecedent(&self, rule: u32) -> &[u32] {
        self.antecedents.row(rule as usize)
    }

    /// The offers of the rules whose antecedent items all occur, best first.
    fn ranked(&self, merits: &[f64], control: &Control) -> Flow<Vec<Offer>> {
        let mut offers = Vec::new();
        for (rule, &merit) in (0..).zip(merits) {
            control.check()?;
            if self.antecedents.is_complete(rule as usize) {
                let items = self.consequents.row(rule as usize).iter();
                // Adding 0 makes -0 equal to 0.
                offers.extend(items.map(|&item| (merit + 0.0, Offer { rule, item })));
            }
        }
        offers.par_sort_unstable_by(|(merit, a), (other, b)| {
            other.total_cmp(merit).then(a.item.cmp(&b.item)).then_with(|| {
                let (a, b) = (self.antecedent(a.rule), self.antecedent(b.rule));
                (a.len(), a).cmp(&(b.len(), b))
            })
        });
        Ok(offers.into_iter().map(|it| it.1).collect())
    }

    /// Paths start at their rarest item, so that few baskets get far.
    fn grow_trie(&mut self, control: &Control) -> Flow {
        // Offers go in best first, so a node's best place is that of the offer that creates it.
        let mut created = vec![(None, Placed { place: 0, item: 0 })];
        let (mut path, mut ends) = (Vec::new(), Vec::with_capacity(self.ranking.len()));
        for (place, offer) in (0..).zip(&self.ranking) {
            control.check()?;
            path.clear();
            path.extend(self.antecedent(offer.rule));
            path.sort_unstable_by_key(|&item| self.baskets.rank(item));
            let node = path.iter().fold(0, |parent, &item| {
                *self.child.entry((parent, item)).or_insert_with(|| {
                    created.push((Some(parent), Placed { place, item }));
                    created.len() as u32 - 1
                })
            });
            ends.push((node, place, offer.item));
        }

        // Renumber the nodes so that siblings lie together.
        let mut order: Vec<_> = (0..created.len() as u32).collect();
        order.par_sort_by_key(|&node| created[node as usize].0);
        let mut number = vec![0; order.len()];
        (0..).zip(&order).for_each(|(new, &old)| number[old as usize] = new);
        self.entrances = order.iter().map(|&node| created[node as usize].1).collect();
        let leaf = |it: &Placed| Node { best: it.place, offers: 0..0, children: 0..0 };
        self.nodes = self.entrances.iter().map(leaf).collect();
        self.child.clear();
        for (node, &old) in (0..).zip(&order) {
            control.check()?;
            if let (Some(parent), Placed { item, .. }) = created[old as usize] {
                let parent = number[parent as usize];
                extend(&mut self.nodes[parent as usize].children, node);
                self.child.insert((parent, item), node);
            }
        }
        ends.iter_mut().for_each(|end| end.0 = number[end.0 as usize]);
        ends.par_sort_unstable();
        for (at, (node, place, item)) in (0..).zip(ends) {
            extend(&mut self.nodes[node as usize].offers, at);
            self.placed.push(Placed { place, item });
        }
        Ok(())
    }
}

/// Makes `range` end with `last`, and start there if it is empty.
fn extend(range: &mut Range<u32>, last: u32) {
    *range = if range.start == range.end { last } else { range.start }..last + 1;
}
