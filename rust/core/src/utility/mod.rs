//! High-utility itemsets.
