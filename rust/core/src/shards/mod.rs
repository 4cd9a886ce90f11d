//! Shards of a search that runs on many machines.
