//! Turns a trie into columns.

use rayon::prelude::*;

use super::decode::Decoder;
use super::trie::Trie;
use crate::runtime::unfilled::{Lists, Unfilled, UnfilledLists};
use crate::tidlist::Code;
use crate::{Control, Cpu, Flow, Mean};

/// A table of itemsets. The items of each are in ascending order.
pub struct ItemsetColumns<T> {
    pub items: Lists<T>,
    pub counts: Vec<i64>,
    pub supports: Vec<f64>,
    /// A column per measure asked for.
    pub measures: Vec<Vec<f64>>,
}

impl Trie {
    /// Builds the columns, with `labels[item]` for each item and supports out of `total` baskets.
    ///
    /// `measures` need the `item_counts`. Each comes with a value that every itemset is known to
    /// reach, so that rounding never shows one below its threshold.
    pub fn into_columns<T: Copy + Send + Sync>(
        self,
        labels: &[T],
        total: u64,
        measures: (&[(Mean, f64)], &[u32]),
        control: &Control,
    ) -> Flow<ItemsetColumns<T>> {
        match labels.len() < u16::MAX.into() {
            true => self.fill::<u16, T>(labels, total, measures, control),
            false => self.fill::<u32, T>(labels, total, measures, control),
        }
    }

    fn fill<C: Code, T: Copy + Send + Sync>(
        self,
        labels: &[T],
        total: u64,
        (measures, item_counts): (&[(Mean, f64)], &[u32]),
        control: &Control,
    ) -> Flow<ItemsetColumns<T>> {
        let rows = self.len();
        let cells = self.pieces.iter().map(|piece| piece.items as usize).sum();
        control.afford((cells * size_of::<T>() + rows * 8 * (3 + measures.len())) as u64)?;
        let mut items = UnfilledLists::new(rows, cells, control)?;
        let mut counts = Unfilled::new(rows, control)?;
        let mut supports = Unfilled::new(rows, control)?;
        let scores = measures.iter().map(|_| Unfilled::new(rows, control));
        let mut scores = scores.collect::<Flow<Vec<_>>>()?;

        let jobs: Vec<_> = {
            let (mut items, mut counts) = (items.writer(), counts.writer());
            let mut supports = supports.writer();
            let mut scores: Vec<_> = scores.iter_mut().map(Unfilled::writer).collect();
            let jobs = self.pieces.into_iter().map(|piece| {
                let rows = piece.itemsets as usize;
                let items = items.split(rows, piece.items as usize);
                let scores: Vec<_> = scores.iter_mut().map(|score| score.split(rows)).collect();
                (piece, items, counts.split(rows), supports.split(rows), scores)
            });
            jobs.collect()
        };
        jobs.into_par_iter().try_for_each_init(Decoder::<C>::default, |decoder, job| {
            let (piece, mut items, mut counts, mut supports, mut scores) = job;
            control.check()?;
            let rows = decoder.decode(&piece, self.sizes);
            items.labelled(&rows.codes, &rows.ends, labels);
            Cpu::best().run(
                #[inline(always)]
                || {
                    counts.map(&rows.counts, |&count| count.into());
                    supports.map(&rows.counts, |&count| f64::from(count) / total as f64);
                },
            );
            for (scores, &(mean, least)) in scores.iter_mut().zip(measures) {
                let mut start = 0;
                for (&end, &count) in rows.ends.iter().zip(rows.counts.iter()) {
                    let own = rows.codes[start..end]
                        .iter()
                        .map(|&code| item_counts[code.into() as usize]);
                    scores.push(mean.measure(count, own).max(least));
                    start = end;
                }
            }
            Ok(())
        })?;
        Ok(ItemsetColumns {
            items: items.finish(),
            counts: counts.finish(),
            supports: supports.finish(),
            measures: scores.into_iter().map(Unfilled::finish).collect(),
        })
    }
}
