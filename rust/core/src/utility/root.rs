//! The root of a search: chooses and orders the items, and builds the first table on all threads.

use std::ops::Range;

use rayon::prelude::*;

use super::bounds::{Extent, Survey};
use super::merge::Merger;
use super::results::Results;
use super::search::Search;
use super::selection::Selection;
use super::table::{Part, Row, Table};
use crate::sink::Path;
use crate::{Baskets, Control, Flow, Kind, Query};

/// The most parts of the first table. Which rows merge decides the order of the results, so the
/// number of parts follows the data and never the threads.
const MAX_PARTS: usize = 32;
/// The fewest cells that are worth a part.
const PART_CELLS: usize = 1 << 16;

/// What an item is to the root.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Tail,
    /// In no result, but it can still keep one from being closed.
    Passed,
    /// In every result.
    Required,
    Excluded,
}

struct Root<'a> {
    baskets: &'a Baskets,
    values: &'a [i64],
    /// The baskets with the required items, unless that is all of them.
    holding: Option<Vec<u32>>,
    /// Stretches of those baskets.
    parts: Vec<Range<usize>>,
    roles: Vec<Role>,
    control: &'a Control,
}

/// Runs the query into `results`.
pub fn search<R: Results>(
    baskets: &Baskets,
    query: &Query,
    results: R,
    control: &Control,
) -> Flow<R> {
    if query.containing.iter().any(|item| query.excluding.contains(item)) {
        return Ok(results);
    }
    let mut root = Root::new(baskets, query, control);
    let required: Vec<_> = root.items(Role::Required).collect();
    let mut search = Search::new(results, Path::of(&required), query, control);
    if !required.is_empty() {
        search.offer(root.utility(), root.len() as u32)?;
    }
    if search.levels() == 0 {
        return Ok(search.results);
    }
    let selection = root.select(&search)?;
    let mut table =
        root.table(&selection, query.sizes.min.saturating_sub(required.len()).max(1))?;

    let extent = search.extent(table.items.len(), table.width);
    let surveys =
        table.parts.par_iter().map(|part| survey(extent, control, part.rows(), Survey::add));
    let surveys = surveys.collect::<Flow<Vec<_>>>()?;
    search.survey = Survey::of_parts(&surveys, extent);
    if !search.is_closed() {
        search.offer_children(&table)?;
    }
    if search.narrow() {
        let children = search.children(&table)?;
        table.parts.par_iter_mut().zip(surveys).try_for_each(|(part, mut survey)| {
            let own = |number| children.binary_search_by_key(&number, |child| child.number).is_ok();
            survey.tail.retain(|column| own(column.number));
            part.index(
                extent.tail,
                survey.tail.iter().map(|child| (child.number, child.tally.rows)),
            );
            control.check()
        })?;
        control.begin(children.len());
        search.visit_children(&table, children)?;
    }
    Ok(search.results)
}

/// Surveys many rows, each by way of `add`.
fn survey<'a>(
    extent: Extent,
    control: &Control,
    rows: impl Iterator<Item = Row<'a>>,
    mut add: impl FnMut(&mut Survey, Row<'a>, Extent),
) -> Flow<Survey> {
    let mut survey = Survey::default();
    survey.begin(extent);
    for row in rows {
        control.check()?;
        add(&mut survey, row, extent);
    }
    Ok(survey.finish(extent))
}

impl<'a> Root<'a> {
    fn new(baskets: &'a Baskets, query: &Query, control: &'a Control) -> Self {
        let holding = (!query.containing.is_empty()).then(|| baskets.holding(&query.containing));
        let len = holding.as_ref().map_or(baskets.len(), Vec::len);
        let mut roles = vec![Role::Tail; baskets.counts().len()];
        query.containing.iter().for_each(|&item| roles[item as usize] = Role::Required);
        if query.kind == Kind::Closed {
            let among = holding.as_ref().map(|holding| baskets.counts_among(holding));
            let counts = among.as_deref().unwrap_or(baskets.counts());
            let in_all = roles.iter_mut().zip(counts).filter(|(_, count)| **count as usize == len);
            in_all.for_each(|(role, _)| *role = Role::Required);
        }
        query.excluding.iter().for_each(|&item| roles[item as usize] = Role::Excluded);

        // Each part has its own tally of every item, which must not outweigh its cells.
        let cells = baskets.codes().len() as f64 * len as f64 / baskets.len().max(1) as f64;
        let parts =
            1 << (cells as usize / PART_CELLS.max(16 * roles.len())).clamp(1, MAX_PARTS).ilog2();
        let parts = match holding {
            None => baskets.split(parts),
            Some(_) => {
                (0..parts).map(|part| len * part / parts..len * (part + 1) / parts).collect()
            }
        };
        let values = baskets.values().expect("baskets with values");
        Self { baskets, values, holding, parts, roles, control }
    }

    /// The number of baskets.
    fn len(&self) -> usize {
        self.holding.as_ref().map_or(self.baskets.len(), Vec::len)
    }

    fn items(&self, role: Role) -> impl Iterator<Item = u32> {
        (0..self.roles.len() as u32).filter(move |&item| self.roles[item as usize] == role)
    }

    /// Some baskets as they are, with a column for every item.
    fn rows(&self, part: &Range<usize>) -> impl Iterator<Item = Row<'_>> + use<'_> {
        part.clone().map(|at| {
            let basket = self.holding.as_ref().map_or(at, |holding| holding[at] as usize);
            let columns = self.baskets.row(basket);
            let values = &self.values[self.baskets.offsets()[basket]..][..columns.len()];
            Row { prefix: 0, weight: 1, columns, values, passed: &[] }
        })
    }

    /// The utility of the required items.
    fn utility(&self) -> i64 {
        let of_part = |part| -> i64 {
            let cells = self.rows(part).flat_map(|row| row.columns.iter().zip(row.values));
            let own = cells.filter(|&(&item, _)| self.roles[item as usize] == Role::Required);
            own.map(|(_, value)| value).sum()
        };
        self.parts.par_iter().map(of_part).sum()
    }

    /// Surveys the items in their roles. Rows are in no order, so the subtrees' bounds mean nothing.
    fn survey(&self, extent: Extent) -> Flow<Survey> {
        let surveys = self.parts.par_iter().map(|part| {
            let (mut columns, mut values, mut passed) = (Vec::new(), Vec::new(), Vec::new());
            survey(extent, self.control, self.rows(part), |survey, row, extent| {
                let room = columns.len().max(row.columns.len());
                columns.resize(room, 0);
                values.resize(room, 0);
                passed.resize(room, 0);
                let (mut prefix, mut tail, mut others) = (0, 0, 0);
                for (&item, &value) in row.columns.iter().zip(row.values) {
                    let role = self.roles[item as usize];
                    (columns[tail], values[tail], passed[others]) = (item, value, item);
                    tail += usize::from(role == Role::Tail);
                    others += usize::from(role == Role::Passed);
                    prefix += value * i64::from(role == Role::Required);
                }
                let (columns, values, passed) =
                    (&columns[..tail], &values[..tail], &passed[..others]);
                survey.add(Row { prefix, weight: 1, columns, values, passed }, extent);
            })
        });
        Ok(Survey::of_parts(&surveys.collect::<Flow<Vec<_>>>()?, extent))
    }

    /// Drops the items that no result can have, again and again while that lowers the bounds of
    /// the others. Those that are left become the tail.
    fn select(&mut self, search: &Search<impl Results>) -> Flow<Selection> {
        let (items, size) = (self.roles.len(), search.path.len() + 1);
        let mut survey = loop {
            let mut survey = self.survey(search.extent(items, items))?;
            let mut dropped = 0;
            let hopeless = survey.tail.extract_if(.., |column| {
                !search.suffices(column.tally.anywhere, column.tally.count, size)
            });
            for column in hopeless {
                self.roles[column.number as usize] = Role::Passed;
                dropped += column.tally.rows as usize;
            }
            if dropped <= survey.cells / 16 {
                break survey;
            }
        };
        let mut selection = Selection::default();
        selection.select(items, &mut survey, |tally| tally.anywhere);
        self.items(Role::Required).for_each(|item| selection.absorb(item));
        for column in &survey.passed {
            if search.suffices(column.tally.anywhere, column.tally.count, size) {
                selection.pass(column.number);
            }
        }
        let bytes = survey.cells * Part::CELL_BYTES + survey.rows * Part::ROW_BYTES;
        self.control.afford(bytes as u64).map(|()| selection)
    }

    /// The baskets with at least `fewest` of the selected tail items.
    fn table(&self, selection: &Selection, fewest: usize) -> Flow<Table> {
        let parts = self.parts.par_iter().map(|baskets| {
            let mut part = Part::default();
            let rows = self.rows(baskets).take_while(|_| self.control.check().is_ok());
            Merger::default().fill(&mut part, rows, (baskets.len(), fewest), selection);
            part
        });
        let mut table = Table { parts: parts.collect(), ..Table::default() };
        selection.name_columns(&mut table, |item| item);
        self.control.check().map(|()| table)
    }
}
