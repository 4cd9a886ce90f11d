//! Baskets from a table that comes in batches. Of each batch only its codes are kept.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::mem::take;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::BooleanBuffer;
use basketry_core::encode::{CompositeKeys, drop_empty, group, recode};
use basketry_core::{Control, Flow, MISSING};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;

use super::column::{Coder, Column, check};
use super::context::{Rows, Texts, numbers, positions, runs};
use crate::arrow::{Labels, Table, integers, unlist};
use crate::baskets::Encoded;
use crate::job::Job;

/// Numbers the baskets by their keys, which have one column or several.
#[derive(Default)]
struct Keys {
    columns: Vec<Coder>,
    /// With several columns: the rows of their codes.
    combined: CompositeKeys,
}

impl Keys {
    /// Appends the basket of each row, or [`MISSING`] if any part of its key is.
    fn code(&mut self, keys: &[ArrayRef], baskets: &mut Vec<u32>, control: &Control) -> Flow {
        match &mut self.columns[..] {
            [] => return Ok(()),
            [only] => return only.code(&keys[0], baskets, control),
            _ => {}
        }
        let mut parts = vec![Vec::new(); keys.len()];
        for ((coder, column), codes) in self.columns.iter_mut().zip(keys).zip(&mut parts) {
            coder.code(column, codes, control)?;
        }
        self.combined.code(&parts, baskets, control)
    }

    fn len(&self) -> usize {
        if let [only] = &self.columns[..] { only.len() } else { self.combined.len() }
    }

    /// The key of each basket.
    fn finish(self) -> Vec<ArrayRef> {
        if let [only] = &self.columns[..] {
            return vec![only.labels()];
        }
        let column = |(at, coder): (usize, &Coder)| {
            Labels::new(&coder.labels()).take(&self.combined.part(at))
        };
        self.columns.iter().enumerate().map(column).collect()
    }
}

#[pyclass(module = "basketry._core.encode")]
pub struct Builder {
    keys: Keys,
    items: Coder,
    /// Whether a row holds one item, and not a list.
    long: bool,
    cells: Vec<u32>,
    /// With keys: the basket of each cell.
    baskets: Vec<u32>,
    /// Without keys: where each row ends.
    offsets: Vec<usize>,
    /// The basket of each row of the last batch, if its rows are lists.
    last_lists: Vec<u32>,
    /// The first cell of the last batch.
    last_start: usize,
    texts: Texts,
    /// The rows that have no key.
    #[pyo3(get)]
    keyless: usize,
}

/// A batch: its key columns, the offsets of its lists if it has lists, and its items.
type Batch<'a> = (&'a [ArrayRef], Option<Vec<usize>>, ArrayRef);

fn split(frame: &Table) -> PyResult<Batch<'_>> {
    let unfit = || PyValueError::new_err("expected lists of items, or keys and items");
    let (items, keys) = frame.0.columns().split_last().ok_or_else(unfit)?;
    let (offsets, cells) = match items.data_type().is_nested() {
        true => unlist(items).map(|(offsets, cells)| (Some(offsets), cells))?,
        false if keys.is_empty() => return Err(unfit()),
        false => (None, items.clone()),
    };
    keys.iter().chain([&cells]).try_for_each(|column| check(column))?;
    Ok((keys, offsets, cells))
}

impl Builder {
    /// The last batch. Only in a long one are the items those of the rows.
    fn last_rows<'a>(&'a self, positions: &'a [u32]) -> Rows<'a> {
        let baskets = if self.long { &self.baskets[self.last_start..] } else { &self.last_lists };
        Rows { positions, baskets, items: &self.cells[self.last_start..] }
    }
}

#[pymethods]
impl Builder {
    #[new]
    fn new(like: Table, trim: bool) -> PyResult<Self> {
        let (keys, offsets, cells) = split(&like)?;
        let columns = keys.iter().map(|it| Coder::new(it.data_type(), trim)).collect();
        Ok(Self {
            keys: Keys { columns, combined: CompositeKeys::default() },
            items: Coder::new(cells.data_type(), trim),
            long: offsets.is_none(),
            cells: Vec::new(),
            baskets: Vec::new(),
            offsets: vec![0],
            last_lists: Vec::new(),
            last_start: 0,
            texts: Texts::default(),
            keyless: 0,
        })
    }

    fn push(&mut self, frame: Table, job: Job) -> PyResult<()> {
        let (keys, offsets, cells) = split(&frame)?;
        let coders = &self.keys.columns;
        let same_keys = coders.len() == keys.len()
            && coders.iter().zip(keys).all(|(coder, it)| coder.takes(it));
        if !(same_keys && self.items.takes(&cells) && self.long == offsets.is_none()) {
            return Err(PyValueError::new_err("the batches differ in their column types"));
        }
        job.run(|control| {
            let (before, mut of_lists) = (self.cells.len(), Vec::new());
            let baskets = if self.long { &mut self.baskets } else { &mut of_lists };
            let known = baskets.len();
            let (items, keyed) = rayon::join(
                || self.items.code(&cells, &mut self.cells, control),
                || self.keys.code(keys, baskets, control),
            );
            items.and(keyed)?;
            self.keyless += baskets[known..].iter().filter(|&&it| it == MISSING).count();
            match offsets {
                None => {}
                Some(ends) if keys.is_empty() => {
                    let first = self.offsets.len() as u32 - 1;
                    of_lists.extend((first..).take(ends.len() - 1));
                    self.offsets.extend(ends[1..].iter().map(|end| before + end));
                }
                Some(ends) => {
                    let rows = of_lists.iter().copied().zip(ends.windows(2));
                    self.baskets.extend(rows.flat_map(|(key, it)| repeat_n(key, it[1] - it[0])));
                }
            }
            (self.last_lists, self.last_start) = (of_lists, before);
            Ok(())
        })
    }

    fn used(&self) -> Table {
        let Rows { baskets, items, .. } = self.last_rows(&[]);
        let used = BooleanBuffer::collect_bool(items.len(), |at| {
            (baskets[at] != MISSING) & (items[at] != MISSING)
        });
        Table::new([("used", Arc::new(BooleanArray::new(used, None)) as ArrayRef)])
    }

    fn describe(
        &mut self,
        columns: Table,
        texts: Table,
        rows: Option<Table>,
        job: Job,
    ) -> PyResult<Table> {
        let mut tallies = take(&mut self.texts);
        let runs = job.run(|_| {
            let positions = positions(rows.as_ref(), self.last_rows(&[]).baskets.len());
            let rows = self.last_rows(&positions);
            Ok(rayon::join(|| runs(rows, &columns), || tallies.add(rows, &texts)).0)
        });
        self.texts = tallies;
        runs
    }

    fn tallied(&self, column: usize) -> Table {
        self.texts.counts(column)
    }

    fn counts(&self) -> Table {
        let mut counts = vec![0; self.items.len()];
        let cells = self.cells.iter().filter(|&&item| item != MISSING);
        cells.for_each(|&item| counts[item as usize] += 1);
        Table::new([("count", integers(counts))])
    }

    fn labels(&self) -> Table {
        Table::new([("item", self.items.labels())])
    }

    fn finish(&mut self, labels: Table, values: Option<Table>, job: Job) -> PyResult<Built> {
        let labels = labels.0.column(0);
        check(labels)?;
        let values = values
            .as_ref()
            .map(|table| &table.0.column(0).as_primitive::<Int64Type>().values()[..]);
        job.run(|control| {
            let Column { codes: renamed, labels } = Column::new(labels, control)?;
            let (mut offsets, mut codes) = (take(&mut self.offsets), take(&mut self.cells));
            recode(&mut codes, &renamed);
            let (keys, mut ids, mut values) =
                (take(&mut self.keys), Vec::new(), values.map(Cow::from));
            if !keys.columns.is_empty() {
                let (baskets, len) = (take(&mut self.baskets), keys.len());
                if let Some(values) = values.as_mut().filter(|_| !baskets.is_sorted()) {
                    control.limit("rows with values", codes.len(), u32::MAX as usize)?;
                    let rows: Vec<u32> = (0..codes.len() as u32).collect();
                    let (_, rows) = group(&baskets, len, &rows, control)?;
                    *values = rows.par_iter().map(|&row| values[row as usize]).collect();
                }
                let grouped;
                (grouped, ids) =
                    rayon::join(|| group(&baskets, len, &codes, control), || keys.finish());
                (offsets, codes) = grouped?;
            }
            let cells = codes.len();
            let kept = if self.long { drop_empty(&mut offsets, &mut codes) } else { None };
            if let Some(kept) = &kept {
                ids.iter_mut().for_each(|column| *column = Labels::new(column).take(kept));
            }
            let gone = cells - codes.len();
            let (baskets, missing, repeats) =
                Column { codes, labels }.into_baskets(offsets, values.as_deref(), control)?;
            let names: Vec<_> = (0..ids.len()).map(|at| at.to_string()).collect();
            let ids =
                (!ids.is_empty()).then(|| Table::new(names.iter().map(String::as_str).zip(ids)));
            let kept = kept.map(|kept| Table::new([("basket", numbers(kept))]));
            Ok((baskets, ids, kept, missing + gone, repeats))
        })
    }
}

/// The baskets, their keys, the numbers of those kept, and the missing and the repeated cells.
type Built = (Encoded, Option<Table>, Option<Table>, usize, usize);
