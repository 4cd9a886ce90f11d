//! The walk, under every form of table, against counting each subset.

use itertools::Itertools;

use super::settings::Forced;
use super::*;
use crate::{Instruction, run};

const ITEMS: u32 = 9;

fn by_definition(rows: &[u32], query: &Query) -> Vec<(u32, u32)> {
    let count = |set: u32| rows.iter().filter(|&&row| row & set == set).count() as u32;
    let wanted = |&set: &u32| {
        let others = (0..ITEMS).filter(|item| set >> item & 1 == 0);
        let extended = others.map(|item| count(set | 1 << item)).max().unwrap_or(0);
        let ceiling = match query.kind {
            Kind::All => u32::MAX,
            Kind::Closed => count(set),
            Kind::Maximal => query.min_count,
        };
        count(set) >= query.min_count
            && extended < ceiling
            && query.sizes.admit(set.count_ones() as usize)
    };
    (1..1 << ITEMS).filter(wanted).map(|set| (set, count(set))).collect()
}

fn walked(rows: &[u32], query: &Query, forced: Forced, threads: usize) -> Vec<(u32, u32)> {
    let items = |row: u32| (0..ITEMS).filter(move |item| row >> item & 1 == 1);
    let mut offsets = vec![0];
    rows.iter()
        .for_each(|row| offsets.push(offsets[offsets.len() - 1] + row.count_ones() as usize));
    let codes = rows.iter().flat_map(|&row| items(row)).collect();
    let work = |control: &Control| {
        let (baskets, kept) = Baskets::new(offsets, codes, ITEMS as usize, control)?;
        let mut root = root_of(&baskets, query).expect("no required items");
        root.settings.forced = Some(forced);
        let budget = Budget::new(None, control);
        let sink = TrieSink::new(query.sizes, &budget);
        let sink = match Transposed::if_faster(&baskets, &root, query, None, control)? {
            Some(transposed) => transposed.search(query, sink, control)?,
            None => walk_items(&baskets, &root, query, sink, control)?.0,
        };
        let bits = kept.codes.iter().map(|item| 1u32 << item).collect_vec();
        sink.finish()?.into_columns(&bits, 1, (&[], &[]), control)
    };
    let found = run(Some(threads), |_| Instruction::Go, work).unwrap();
    let ends = found.items.offsets.iter().map(|&end| end as usize).tuple_windows();
    let sets = ends.map(|(start, end)| found.items.values[start..end].iter().sum());
    sets.zip(found.counts.iter().map(|&count| count as u32)).collect()
}

#[test]
fn every_form_finds_the_itemsets_of_the_definition_in_one_order_on_any_threads() {
    let mut rng = fastrand::Rng::with_seed(0);
    for kind in [Kind::All, Kind::Closed, Kind::Maximal].repeat(20) {
        let usual = [rng.u32(..512), rng.u32(..512), rng.u32(..512)];
        let row = |_| usual[rng.usize(..3)] ^ (rng.u32(..512) & rng.u32(..512));
        let rows = (0..60).map(row).collect_vec();
        let sizes = Sizes { min: rng.usize(1..7), max: rng.usize(6..10) };
        let query = Query { kind, sizes, ..Query::new(rng.u32(1..8)) };
        let expected = by_definition(&rows, &query);
        for forced in [Forced::Rows, Forced::Tree, Forced::Bitmaps, Forced::Transposed] {
            let found = walked(&rows, &query, forced, 1);
            assert_eq!(found, walked(&rows, &query, forced, 3), "{forced:?}");
            assert_eq!(found.into_iter().sorted().collect_vec(), expected, "{forced:?}");
        }
    }
}
