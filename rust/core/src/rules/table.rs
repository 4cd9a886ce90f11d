//! Stores rules, and turns them into columns.

use rayon::prelude::*;

use crate::count::memo::Memo;
use crate::runtime::Budget;
use crate::runtime::buffer::{Buffer, LANES, copy_row};
use crate::runtime::unfilled::{Lists, Unfilled, UnfilledLists};
use crate::sink::Pieces;
use crate::{Baskets, Control, Cpu, Flow, Index};

/// A piece ends at about this many items, so that its rows stay in the cache while they are filled.
const PIECE_ITEMS: usize = 1 << 14;

/// Stands for the count of a consequent until [`RuleTable::count_consequents`].
pub const UNCOUNTED: u32 = 0;

/// The numbers of baskets with both sides of a rule, and with each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counts {
    pub both: u32,
    pub antecedent: u32,
    pub consequent: u32,
}

#[derive(Clone, Copy)]
struct Rule {
    counts: Counts,
    antecedent_start: u32,
    antecedent_len: u32,
    consequent_end: u32,
}

#[derive(Default, Clone)]
struct Piece {
    rules: Vec<Rule>,
    /// Successive rules with one antecedent share it.
    antecedents: Vec<u32>,
    consequents: Vec<u32>,
    antecedent_items: usize,
}

/// Rules with their counts, in a fixed order.
pub struct RuleTable(Vec<Piece>);

pub struct RuleSink<'a> {
    pieces: Pieces<'a, Piece>,
    current: Piece,
    /// Where the current antecedent is stored, once it is.
    antecedent_start: Option<u32>,
}

impl<'a> RuleSink<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { pieces: Pieces::new(budget), current: Piece::default(), antecedent_start: None }
    }

    /// Says that the rules from now on have another antecedent.
    #[inline]
    pub fn next_antecedent(&mut self) {
        self.antecedent_start = None;
    }

    #[inline(always)]
    pub fn take(&mut self, antecedent: &[u32], consequent: &[u32], counts: Counts) -> Flow {
        let piece = &mut self.current;
        let antecedent_start = *self.antecedent_start.get_or_insert_with(|| {
            piece.antecedents.extend(antecedent);
            (piece.antecedents.len() - antecedent.len()) as u32
        });
        consequent.iter().for_each(|&item| piece.consequents.push(item));
        piece.antecedent_items += antecedent.len();
        let (antecedent_len, consequent_end) =
            (antecedent.len() as u32, piece.consequents.len() as u32);
        piece.rules.push(Rule { counts, antecedent_start, antecedent_len, consequent_end });
        if piece.antecedent_items + piece.consequents.len() >= PIECE_ITEMS {
            self.end_piece();
            return self.pieces.check();
        }
        Ok(())
    }

    fn end_piece(&mut self) {
        let piece = &mut self.current;
        let (rules, items) = (piece.rules.len(), piece.antecedent_items + piece.consequents.len());
        piece.antecedents.extend([0; LANES]);
        self.pieces.push(piece, rules as u64, (72 * rules + 8 * items) as u64);
        piece.rules.clear();
        piece.antecedents.clear();
        piece.consequents.clear();
        piece.antecedent_items = 0;
        self.next_antecedent();
    }

    pub fn join(&mut self, mut later: Self) {
        self.end_piece();
        later.end_piece();
        self.pieces.append(later.pieces);
    }

    pub fn finish(mut self) -> Flow<RuleTable> {
        self.end_piece();
        self.pieces.finish().map(RuleTable)
    }
}

/// A table of rules. The items of each side are in ascending order.
pub struct RuleColumns<T> {
    pub antecedents: Lists<T>,
    pub consequents: Lists<T>,
    /// The counts of both sides, of the antecedent, of the consequent, and of all baskets.
    pub counts: [Vec<i64>; 4],
    /// Support, confidence and lift.
    pub measures: [Vec<f64>; 3],
}

impl RuleTable {
    /// The number of rules.
    pub fn len(&self) -> usize {
        self.0.iter().map(|piece| piece.rules.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Gives the consequents that are [`UNCOUNTED`] their counts.
    pub(super) fn count_consequents(&mut self, baskets: &Baskets, control: &Control) -> Flow {
        let mut wanted = vec![false; baskets.counts().len()];
        for piece in self.0.iter_mut().filter(|piece| piece.consequents.len() > piece.rules.len()) {
            piece
                .uncounted()
                .flat_map(|(items, _)| items)
                .for_each(|&item| wanted[item as usize] = true);
        }
        if !wanted.contains(&true) {
            return Ok(());
        }
        let index = Index::new(baskets, &wanted, control)?;
        let memo = Memo::new(&index);
        self.0.par_iter_mut().try_for_each(|piece| {
            piece.uncounted().try_for_each(|(items, count)| {
                *count = memo.count(items);
                control.check()
            })
        })
    }

    /// Builds the columns, with `labels[item]` for each item, for data of `total` baskets.
    pub fn into_columns<T: Copy + Send + Sync>(
        self,
        labels: &[T],
        total: u64,
        control: &Control,
    ) -> Flow<RuleColumns<T>> {
        let rows = self.len();
        let left = self.0.iter().map(|piece| piece.antecedent_items).sum();
        let right = self.0.iter().map(|piece| piece.consequents.len()).sum();
        control.afford((72 * rows + (left + right) * size_of::<T>()) as u64)?;
        let mut antecedents = UnfilledLists::new(rows, left, control)?;
        let mut consequents = UnfilledLists::new(rows, right, control)?;
        let (count, measure) = (|| Unfilled::new(rows, control), || Unfilled::new(rows, control));
        let mut counts = [count()?, count()?, count()?, count()?];
        let mut measures = [measure()?, measure()?, measure()?];

        let jobs: Vec<_> = {
            let (mut antecedents, mut consequents) = (antecedents.writer(), consequents.writer());
            let mut counts = counts.each_mut().map(Unfilled::writer);
            let mut measures = measures.each_mut().map(Unfilled::writer);
            let jobs = self.0.into_iter().map(|piece| {
                let rows = piece.rules.len();
                let antecedents = antecedents.split(rows, piece.antecedent_items);
                let consequents = consequents.split(rows, piece.consequents.len());
                let counts = counts.each_mut().map(|writer| writer.split(rows));
                let measures = measures.each_mut().map(|writer| writer.split(rows));
                (piece, antecedents, consequents, counts, measures)
            });
            jobs.collect()
        };
        let scratch = || (Buffer::default(), Vec::new());
        jobs.into_par_iter().try_for_each_init(scratch, |(codes, ends), job| {
            let (piece, mut antecedents, mut consequents, mut counts, mut measures) = job;
            control.check()?;
            Cpu::best().run(
                #[inline(always)]
                || {
                    piece.spell_out_antecedents(codes, ends);
                    antecedents.labelled(codes, ends, labels);
                    ends.clear();
                    ends.extend(piece.rules.iter().map(|rule| rule.consequent_end as usize));
                    consequents.labelled(&piece.consequents, ends, labels);
                    let (rules, all) = (&piece.rules[..], total as f64);
                    counts[0].map(rules, |rule| rule.counts.both.into());
                    counts[1].map(rules, |rule| rule.counts.antecedent.into());
                    counts[2].map(rules, |rule| rule.counts.consequent.into());
                    counts[3].map(rules, |_| total as i64);
                    let real = |Rule { counts, .. }: &Rule| {
                        [counts.both, counts.antecedent, counts.consequent].map(f64::from)
                    };
                    measures[0].map(rules, |rule| real(rule)[0] / all);
                    measures[1].map(rules, |rule| real(rule)[0] / real(rule)[1]);
                    measures[2]
                        .map(rules, |rule| real(rule)[0] * all / (real(rule)[1] * real(rule)[2]));
                },
            );
            Ok(())
        })?;
        Ok(RuleColumns {
            antecedents: antecedents.finish(),
            consequents: consequents.finish(),
            counts: counts.map(Unfilled::finish),
            measures: measures.map(Unfilled::finish),
        })
    }
}

impl Piece {
    /// The items of each consequent that has no count yet, and the place for it.
    fn uncounted(&mut self) -> impl Iterator<Item = (&[u32], &mut u32)> {
        let (items, mut start) = (&self.consequents, 0);
        self.rules.iter_mut().filter_map(move |rule| {
            let end = rule.consequent_end as usize;
            let own = &items[std::mem::replace(&mut start, end)..end];
            (rule.counts.consequent == UNCOUNTED).then_some((own, &mut rule.counts.consequent))
        })
    }

    /// Writes each rule's antecedent to `codes`, and where it ends to `ends`.
    #[inline(always)]
    fn spell_out_antecedents(&self, codes: &mut Buffer<u32>, ends: &mut Vec<usize>) {
        codes.clear();
        ends.clear();
        let (room, mut end) = (codes.room(self.antecedent_items + LANES), 0);
        ends.resize(self.rules.len(), 0);
        for (rule, own_end) in self.rules.iter().zip(ends) {
            let own = &self.antecedents[rule.antecedent_start as usize..];
            let len = rule.antecedent_len as usize;
            copy_row(own, len, &mut room[end..]);
            end += len;
            *own_end = end;
        }
        codes.commit(end);
    }
}
