//! The numbers behind the plan, and the environment variables with which tests and benchmarks
//! overrule it. They change the speed of a search and the order of its rows, never the rows.

/// A form to use whatever it costs, wherever it can serve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Forced {
    Rows,
    Tree,
    Bitmaps,
    Transposed,
}

pub struct Settings {
    /// From `BASKETRY_FORM`, such as `tree`.
    pub forced: Option<Forced>,
    /// Whether only the first table is forced, as by `first tree`.
    pub first_only: bool,
    /// With the changes in `BASKETRY_COSTS`, such as `word=0.5,row=20`.
    pub costs: Costs,
}

impl Settings {
    pub fn from_environment() -> Self {
        let [form, changes] =
            ["BASKETRY_FORM", "BASKETRY_COSTS"].map(|name| std::env::var(name).unwrap_or_default());
        let forced = match form.trim_start_matches("first ") {
            "rows" => Some(Forced::Rows),
            "tree" => Some(Forced::Tree),
            "bitmaps" => Some(Forced::Bitmaps),
            "transposed" => Some(Forced::Transposed),
            _ => None,
        };
        let mut costs = Costs::default();
        for (name, value) in changes.split(',').filter_map(|change| change.split_once('=')) {
            if let (Some(cost), Ok(value)) = (costs.named(name), value.parse()) {
                *cost = value;
            }
        }
        Self { forced, first_only: form.starts_with("first "), costs }
    }
}

macro_rules! costs {
    ($($(#[$meaning:meta])* $name:ident = $value:literal;)*) => {
        /// In CPU cycles, unless they say otherwise. `benches/plan.py` fits them.
        pub struct Costs {
            $($(#[$meaning])* pub $name: f64,)*
        }

        impl Default for Costs {
            fn default() -> Self {
                Self { $($name: $value,)* }
            }
        }

        impl Costs {
            fn named(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

costs! {
    /// To count a pair of bitmaps, and for each of their words.
    pair = 2.0;
    word = 0.35;
    /// How many times more that is, once a table that cannot be merged outgrows the cache.
    uncached = 4.3;
    /// To make a crosswise copy, for each 64 columns of a line.
    tile = 1000.0;
    /// To count in it: for each word of the node, for each block, and for each row of a block.
    listed_word = 7.0;
    sums = 70.0;
    added_row = 2.5;
    /// To visit a node of rows, for each of its rows, and for each of their cells.
    node = 200.0;
    row = 30.0;
    cell = 3.0;
    /// To drop the rows that add to no count, for each cell.
    dropped_cell = 2.0;
    /// To repack 64 columns, for each word read, and for each row kept.
    repack = 1500.0;
    repacked_word = 50.0;
    repacked_row = 3.0;
    /// To merge a row, the share of rows that merging leaves, and the words that weights add.
    merged_row = 12.0;
    left_by_merging = 0.6;
    weight_words = 6.0;
    /// A cell of a tree's heads, in cells of the other forms, and a rare cell, in those of heads.
    tree_cell = 2.0;
    rare_cell = 1.5;
    /// The first of those, beside bitmaps, if passed items are counted.
    passed_tree_cell = 5.0;
    /// For each cell, what the other forms take to count all pairs.
    paired_cell = 8.0;
    /// The columns up to which bitmaps beat a tree, as they merge equal rows themselves.
    tree_columns = 64.0;
}
