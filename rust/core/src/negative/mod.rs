//! Rare, negative, taxonomy and indirect patterns.
