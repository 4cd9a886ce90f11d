//! The itemset and rule miners.

pub mod groups;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use basketry_core::rules::{self as core_rules, By, RuleQuery, RuleTable};
use basketry_core::{
    self as core, Control, Correlation, Flow, Kind, Mean, Query, Ratio, Sizes, Trie,
};
use num_bigint::BigUint;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrow::{Table, floats, integers, with_labels};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::Job;

#[pymodule(submodule)]
pub mod mining {
    #[pymodule_export]
    use super::{
        count_itemsets, expand_closed,
        groups::{itemsets_by_group, rules_by_group},
        itemsets, rules,
    };
    #[pymodule_export]
    use crate::scan::Scan;
}

fn choose<T: Copy>(name: &str, options: &[(&str, T)]) -> PyResult<T> {
    let found = options.iter().find(|option| option.0 == name);
    found.map(|option| option.1).ok_or_else(|| PyValueError::new_err(name.to_owned()))
}

/// A `fractions.Fraction`.
#[derive(FromPyObject, Clone, Copy)]
struct Fraction {
    numerator: u64,
    denominator: u64,
}

impl From<Fraction> for Ratio {
    fn from(it: Fraction) -> Self {
        Self::new(it.numerator, it.denominator)
    }
}

/// A `basketry.mining.query.ItemsetQuery`.
#[derive(FromPyObject)]
pub struct ItemsetOptions {
    kind: String,
    min_count: u32,
    min_size: usize,
    max_size: Option<usize>,
    containing: Vec<u32>,
    excluding: Vec<u32>,
    /// The columns to add and their thresholds. With any, the itemsets are correlated ones.
    measures: Vec<(String, Fraction)>,
    upper_bound: bool,
    top: Option<usize>,
    pub max_results: Option<u64>,
}

impl ItemsetOptions {
    pub fn query(&self) -> PyResult<Query> {
        let kinds = [("all", Kind::All), ("closed", Kind::Closed), ("maximal", Kind::Maximal)];
        let means = [
            ("cosine", Mean::Geometric),
            ("all_confidence", Mean::Maximum),
            ("kulczynski", Mean::Harmonic),
            ("max_confidence", Mean::Minimum),
        ];
        let thresholds = (self.measures.iter())
            .map(|(name, least)| Ok((choose(name, &means)?, (*least).into())))
            .collect::<PyResult<Vec<_>>>()?;
        let upper_bound = self.upper_bound;
        Ok(Query {
            kind: choose(&self.kind, &kinds)?,
            min_count: self.min_count,
            sizes: Sizes { min: self.min_size, max: self.max_size.unwrap_or(usize::MAX) },
            containing: self.containing.clone(),
            excluding: self.excluding.clone(),
            correlation: (!thresholds.is_empty())
                .then_some(Correlation { thresholds, upper_bound }),
        })
    }

    fn find(
        &self,
        data: &Encoded,
        query: &Query,
        limit: Option<u64>,
        control: &Control,
    ) -> Flow<Table> {
        let trie = match self.top {
            Some(top) => core::top_itemsets(&data.baskets, query, top, limit, control)?,
            None => core::itemsets(&data.baskets, query, limit, control)?,
        };
        self.table(data, query, trie, control)
    }

    /// The table of itemsets that `query`, made from these options, found in `data`.
    pub fn table(
        &self,
        data: &Encoded,
        query: &Query,
        trie: Trie,
        control: &Control,
    ) -> Flow<Table> {
        let thresholds = query.correlation.iter().flat_map(|it| &it.thresholds);
        let measures: Vec<_> = (self.measures.iter().zip(thresholds))
            .map(|((name, _), &(mean, least))| (name.as_str(), mean, least.to_f64()))
            .collect();
        itemset_table(data, trie, data.baskets.total().into(), &measures, control)
    }
}

/// The columns `items`, `count` and `support`, and one for each measure, given with its threshold.
pub fn itemset_table(
    data: &Encoded,
    trie: Trie,
    total: u64,
    measures: &[(&str, Mean, f64)],
    control: &Control,
) -> Flow<Table> {
    let means: Vec<_> = measures.iter().map(|it| (it.1, it.2)).collect();
    with_labels!(data.labels, labels => {
        let found = trie.into_columns(labels.values, total, (&means, data.baskets.counts()), control)?;
        let columns = [
            ("items", labels.lists(found.items)),
            ("count", integers(found.counts)),
            ("support", floats(found.supports)),
        ];
        let scores = measures.iter().map(|it| it.0).zip(found.measures.into_iter().map(floats));
        Ok(Table::new(columns.into_iter().chain(scores)))
    })
}

#[pyfunction]
fn itemsets(data: &Encoded, options: ItemsetOptions, job: Job) -> PyResult<Table> {
    let query = options.query()?;
    job.run(|control| options.find(data, &query, options.max_results, control))
}

#[pyfunction]
fn count_itemsets(data: &Encoded, options: ItemsetOptions, job: Job) -> PyResult<(BigUint, u64)> {
    let (query, limit) = (options.query()?, options.max_results);
    let total = job.run(|control| core::count_itemsets(&data.baskets, &query, limit, control))?;
    Ok((total.itemsets, total.visited))
}

#[pyfunction]
fn expand_closed(
    closed: &Encoded,
    counts: Table,
    total: u64,
    limit: Option<u64>,
    job: Job,
) -> PyResult<Table> {
    let counts = counts.0.column(0).as_primitive::<UInt32Type>().values();
    job.run(|control| {
        let itemsets = core::ItemLists::from_baskets(&closed.baskets, |item| item, control)?;
        let trie = core::expand_closed(&itemsets, counts, limit, control)?;
        itemset_table(closed, trie, total, &[], control)
    })
}

/// A `basketry.mining.query.RuleQuery`.
#[derive(FromPyObject)]
pub struct RuleOptions {
    min_count: u32,
    min_confidence: Fraction,
    min_lift: Fraction,
    max_size: Option<usize>,
    max_consequent_size: Option<usize>,
    antecedent: Option<Vec<u32>>,
    consequent: Option<Vec<u32>>,
    excluding: Vec<u32>,
    top: Option<usize>,
    by: String,
    pub max_results: Option<u64>,
}

impl RuleOptions {
    pub fn query(&self, items: usize) -> PyResult<RuleQuery> {
        let allowed = |listed: &Option<Vec<u32>>| {
            let mut allowed = vec![listed.is_none(); items];
            listed.iter().flatten().for_each(|&item| allowed[item as usize] = true);
            self.excluding.iter().for_each(|&item| allowed[item as usize] = false);
            allowed
        };
        let measures = [
            ("leverage", By::Leverage),
            ("support", By::Support),
            ("confidence", By::Confidence),
            ("lift", By::Lift),
        ];
        let by = choose(&self.by, &measures)?;
        Ok(RuleQuery {
            min_count: self.min_count,
            min_confidence: self.min_confidence.into(),
            min_lift: self.min_lift.into(),
            max_size: self.max_size.unwrap_or(usize::MAX),
            max_consequent_size: self.max_consequent_size.unwrap_or(usize::MAX),
            antecedent: allowed(&self.antecedent),
            consequent: allowed(&self.consequent),
            top: self.top.map(|top| (top, by)),
        })
    }
}

/// The usual columns of rules, for data of `total` baskets.
pub fn rule_table(data: &Encoded, rules: RuleTable, total: u64, control: &Control) -> Flow<Table> {
    with_labels!(data.labels, labels => {
        let found = rules.into_columns(labels.values, total, control)?;
        let sides = [found.antecedents, found.consequents].map(|side| labels.lists(side));
        let columns = sides.into_iter().chain(found.counts.map(integers)).chain(found.measures.map(floats));
        let names = [
            "antecedent", "consequent", "count", "antecedent_count", "consequent_count", "total",
            "support", "confidence", "lift",
        ];
        Ok(Table::new(names.into_iter().zip(columns)))
    })
}

#[pyfunction]
fn rules(
    data: &Encoded,
    options: RuleOptions,
    itemsets: Option<&ItemLists>,
    job: Job,
) -> PyResult<Table> {
    let baskets = &*data.baskets;
    let (query, limit) = (options.query(baskets.counts().len())?, options.max_results);
    job.run(|control| {
        let rules = match itemsets {
            None => core_rules::rules(baskets, &query, limit, control)?,
            Some(given) => core_rules::rules_from(baskets, given, &query, limit, control)?,
        };
        rule_table(data, rules, baskets.total().into(), control)
    })
}
