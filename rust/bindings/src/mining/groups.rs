//! Runs a miner on each group of some baskets, and joins the tables.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_select::concat::concat;
use basketry_core::rules::{RuleQuery, rules};
use basketry_core::{Control, Flow, Query};
use pyo3::prelude::*;

use super::{ItemsetOptions, RuleOptions, rule_table};
use crate::arrow::{Labels, Table, lists, unlist};
use crate::baskets::Encoded;
use crate::job::Job;

/// One group's baskets. Their labels are the codes of their items in the whole data.
pub struct Group {
    pub number: usize,
    pub data: Encoded,
    /// What is left of the limit on the rows of all groups.
    pub limit: Option<u64>,
    codes: UInt32Array,
}

impl Group {
    /// The group's own codes of those of these items that it holds.
    fn local(&self, items: &[u32]) -> Vec<u32> {
        let codes = self.codes.values();
        items.iter().filter_map(|item| Some(codes.binary_search(item).ok()? as u32)).collect()
    }

    /// A query on the whole data in this group's terms. `min_counts` has one for each group.
    pub fn query(&self, whole: &Query, min_counts: &[u32]) -> Query {
        let required = Some(self.local(&whole.containing));
        let required = required.filter(|local| local.len() == whole.containing.len());
        let min_count = required.as_ref().and(min_counts.get(self.number).copied());
        Query {
            min_count: min_count.unwrap_or(self.data.baskets.len() as u32 + 1),
            containing: required.unwrap_or_default(),
            excluding: self.local(&whole.excluding),
            ..whole.clone()
        }
    }
}

/// The rows that `mine` finds in each group, and the `group` of each row. `members` has a list of
/// basket positions per group. The list columns of the tables hold items.
pub fn by_group(
    data: &Encoded,
    members: &Table,
    limit: Option<u64>,
    job: Job,
    mine: impl Fn(&Group, &Control) -> Flow<Table> + Sync,
) -> PyResult<(Table, Table)> {
    let (offsets, positions) = unlist(members.0.column(0))?;
    let positions = positions.as_primitive::<UInt32Type>().values();
    let mut members: Vec<_> = offsets.windows(2).map(|ends| &positions[ends[0]..ends[1]]).collect();
    // With no group, one of no baskets gives the columns.
    members.resize(members.len().max(1), &[]);
    job.run(|control| {
        let tables = data.baskets.each_group(
            &members,
            limit,
            control,
            |number, (baskets, items), limit| {
                let codes = UInt32Array::from(items.codes);
                let data = Encoded { baskets: Arc::new(baskets), labels: Labels::new(&codes) };
                let table = mine(&Group { number, data, limit, codes }, control)?;
                Ok((table.0.num_rows() as u64, table))
            },
        )?;
        let bytes: usize = tables.iter().map(|table| table.0.get_array_memory_size()).sum();
        control.afford((bytes * (1 + data.labels.width() / 4)) as u64)?;
        let groups =
            (0..).zip(&tables).flat_map(|(group, table)| repeat_n(group, table.0.num_rows()));
        let groups: ArrayRef = Arc::new(UInt32Array::from_iter_values(groups.collect::<Vec<_>>()));
        Ok((joined(&tables, &data.labels), Table::new([("group", groups)])))
    })
}

fn joined(tables: &[Table], labels: &Labels) -> Table {
    let schema = tables[0].0.schema();
    Table::new(schema.fields().iter().enumerate().map(|(at, field)| {
        let parts: Vec<&dyn Array> = tables.iter().map(|table| &**table.0.column(at)).collect();
        let column = concat(&parts).expect("parts of one type");
        let Some(items) = column.as_list_opt::<i64>() else { return (&**field.name(), column) };
        let cells = labels.take(items.values().as_primitive::<UInt32Type>().values());
        (&**field.name(), lists(items.value_offsets().to_vec(), cells))
    }))
}

#[pyfunction]
pub fn itemsets_by_group(
    data: &Encoded,
    options: ItemsetOptions,
    members: Table,
    min_counts: Vec<u32>,
    job: Job,
) -> PyResult<(Table, Table)> {
    let whole = options.query()?;
    by_group(data, &members, options.max_results, job, |group, control| {
        options.find(&group.data, &group.query(&whole, &min_counts), group.limit, control)
    })
}

#[pyfunction]
pub fn rules_by_group(
    data: &Encoded,
    options: RuleOptions,
    members: Table,
    min_counts: Vec<u32>,
    job: Job,
) -> PyResult<(Table, Table)> {
    let whole = options.query(data.baskets.counts().len())?;
    by_group(data, &members, options.max_results, job, |group, control| {
        let local = |allowed: &[bool]| {
            group.codes.values().iter().map(|&item| allowed[item as usize]).collect()
        };
        let query = RuleQuery {
            min_count: min_counts.get(group.number).copied().unwrap_or(1),
            antecedent: local(&whole.antecedent),
            consequent: local(&whole.consequent),
            ..whole
        };
        let baskets = &group.data.baskets;
        let found = rules(baskets, &query, group.limit, control)?;
        rule_table(&group.data, found, baskets.total().into(), control)
    })
}
