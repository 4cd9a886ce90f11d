//! Baskets from a table that comes in batches. Of each batch only its codes are kept.

use std::iter::{once, repeat_n};
use std::mem::take;

use arrow_array::ArrayRef;
use basketry_core::encode::{Dictionary, group, recode};
use basketry_core::{Control, Flow, MISSING};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::column::{Coder, Column, check};
use crate::arrow::{Labels, Table, unlist};
use crate::baskets::Encoded;
use crate::job::Job;

/// Numbers the baskets by their keys, which have one column or several.
#[derive(Default)]
struct Keys {
    columns: Vec<Coder>,
    /// With several columns: the rows of their codes.
    combined: Dictionary,
}

impl Keys {
    /// Appends the basket of each row, or [`MISSING`] if any part of its key is.
    fn code(&mut self, keys: &[ArrayRef], baskets: &mut Vec<u32>, control: &Control) -> Flow {
        match &mut self.columns[..] {
            [] => return Ok(()),
            [only] => return only.code(&keys[0], baskets, control),
            _ => {}
        }
        let (len, width) = (keys[0].len(), keys.len());
        let (mut rows, mut codes) = (vec![0; len * width], Vec::new());
        for (at, (coder, column)) in self.columns.iter_mut().zip(keys).enumerate() {
            coder.code(column, &mut codes, control)?;
            rows.chunks_mut(width).zip(codes.drain(..)).for_each(|(row, code)| row[at] = code);
        }
        let row =
            |at: usize| Some(&rows[at * width..][..width]).filter(|it| !it.contains(&MISSING));
        self.combined.code(len, |at| row(at).map(bytemuck::cast_slice), |_| None, baskets, control)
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
            let code = |row: &[u8]| bytemuck::pod_read_unaligned(&row[4 * at..][..4]);
            let codes: Vec<u32> = self.combined.labels().map(code).collect();
            Labels::new(&coder.labels()).take(&codes)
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

#[pymethods]
impl Builder {
    #[new]
    fn new(like: Table, trim: bool) -> PyResult<Self> {
        let (keys, offsets, cells) = split(&like)?;
        let columns = keys.iter().map(|it| Coder::new(it.data_type(), trim)).collect();
        Ok(Self {
            keys: Keys { columns, combined: Dictionary::default() },
            items: Coder::new(cells.data_type(), trim),
            long: offsets.is_none(),
            cells: Vec::new(),
            baskets: Vec::new(),
            offsets: vec![0],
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
                    self.offsets.extend(ends[1..].iter().map(|end| before + end));
                }
                Some(ends) => {
                    let rows = of_lists.into_iter().zip(ends.windows(2));
                    self.baskets.extend(rows.flat_map(|(key, it)| repeat_n(key, it[1] - it[0])));
                }
            }
            Ok(())
        })
    }

    fn labels(&self) -> Table {
        Table::new([("item", self.items.labels())])
    }

    fn finish(
        &mut self,
        labels: Table,
        job: Job,
    ) -> PyResult<(Encoded, Option<Table>, usize, usize)> {
        let labels = labels.0.column(0);
        check(labels)?;
        job.run(|control| {
            let Column { codes: renamed, labels } = Column::new(labels, control)?;
            let (mut offsets, mut codes) = (take(&mut self.offsets), take(&mut self.cells));
            recode(&mut codes, &renamed);
            let keys = take(&mut self.keys);
            let mut ids = Vec::new();
            if !keys.columns.is_empty() {
                let (baskets, len) = (take(&mut self.baskets), keys.len());
                let grouped;
                (grouped, ids) =
                    rayon::join(|| group(&baskets, len, &codes, control), || keys.finish());
                (offsets, codes) = grouped?;
            }
            let gone = if self.long { drop_empty(&mut offsets, &mut codes, &mut ids) } else { 0 };
            let (baskets, missing, repeats) =
                Column { codes, labels }.into_baskets(offsets, control)?;
            let names: Vec<_> = (0..ids.len()).map(|at| at.to_string()).collect();
            let ids =
                (!ids.is_empty()).then(|| Table::new(names.iter().map(String::as_str).zip(ids)));
            Ok((baskets, ids, missing + gone, repeats))
        })
    }
}

/// Removes the baskets in which every cell is missing, and returns how many cells went with them.
fn drop_empty(offsets: &mut Vec<usize>, codes: &mut Vec<u32>, ids: &mut [ArrayRef]) -> usize {
    let holds = |it: &[usize]| codes[it[0]..it[1]].iter().any(|&code| code != MISSING);
    if offsets.windows(2).all(holds) {
        return 0;
    }
    let kept: Vec<u32> =
        (0..).zip(offsets.windows(2)).filter(|(_, it)| holds(it)).map(|it| it.0).collect();
    ids.iter_mut().for_each(|column| *column = Labels::new(column).take(&kept));
    // The cells of a removed basket pass to the next, and leave with its own missing ones.
    *offsets = once(0).chain(kept.iter().map(|&basket| offsets[basket as usize + 1])).collect();
    codes.drain(offsets[kept.len()]..).len()
}
