//! Numbers labels in the order in which they are first seen, over any number of batches.
//!
//! With a million labels, nearly every look-up misses the cache twice: in the table, and in the
//! label it points to. So labels are looked up a block at a time, and each of those two reads is
//! requested for the whole block before any is awaited. A standard map has no way to do that.

use std::hash::{BuildHasher, Hasher};

use rayon::prelude::*;

use super::shortcuts::{Key, Shortcuts, fill_repeats};
use crate::data::baskets::STRIDE;
use crate::tidlist::prefetch;
use crate::{Baskets, Control, Flow, MISSING};

const BLOCK: usize = 64;
/// The cells that one task looks up.
const TASK: usize = 2048;
/// The bits of a slot that hold a position. The others hold as much of the label's hash.
const POSITION: u64 = (1 << 40) - 1;
/// A label's code and length, which precede it.
const HEADER: usize = 8;

/// Distinct strings of bytes, each with a code.
pub struct Dictionary {
    /// An open-addressed table, at most half full, of positions in `records`. 0 is empty.
    slots: Vec<u64>,
    records: Vec<u8>,
    len: usize,
    hasher: foldhash::fast::RandomState,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self { slots: vec![0; 1024], records: Vec::new(), len: 0, hasher: Default::default() }
    }
}

impl Dictionary {
    pub const MAX_LABEL_BYTES: usize = 65_536;

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The labels, in the order of their codes.
    pub fn labels(&self) -> impl Iterator<Item = &[u8]> {
        self.positions().map(|position| self.record(position).1)
    }

    /// Appends to `codes` those of `cell(0)` to `cell(len - 1)`, with [`MISSING`] for `None`.
    /// `key` may give a cell a key, which only cells equal to it share.
    pub fn code<'a>(
        &mut self,
        len: usize,
        cell: impl Fn(usize) -> Option<&'a [u8]> + Sync,
        key: impl Fn(usize) -> Option<Key> + Sync,
        codes: &mut Vec<u32>,
        control: &Control,
    ) -> Flow {
        let before = codes.len();
        if codes.capacity() < before + len {
            control.afford(4 * (2 * before).max(before + len) as u64)?;
            codes.reserve(len);
        }
        // All threads look up a stretch of cells, and then one adds the labels that were new.
        // Stretches start short, since at first every label is.
        let (mut start, mut shortcuts) = (0, Shortcuts::new(len));
        while start < len {
            control.check()?;
            let stretch = start.max(self.len).clamp(TASK, 2 * STRIDE).min(len - start);
            codes.resize(before + start + stretch, MISSING);
            let codes = &mut codes[before..];
            let tasks = codes[start..].par_chunks_mut(TASK).enumerate();
            let look_up = |(task, codes): (usize, &mut [u32])| {
                let first = start + task * TASK;
                let (unknown, repeats) = shortcuts.take(&key, first, codes);
                (self.look_up(&cell, (first, codes), &unknown), repeats)
            };
            let (new, repeats): (Vec<_>, Vec<_>) = tasks.map(look_up).unzip();
            for block in new.concat().chunks(BLOCK) {
                self.make_room(control)?;
                let (labels, hashes) = self.fetch(block.iter().map(|&at| cell(at)));
                for ((&at, label), hash) in block.iter().zip(labels).zip(hashes) {
                    codes[at] = self.add(label.unwrap_or_default(), hash, control)?;
                }
            }
            if repeats.contains(&true) {
                codes[start..].par_chunks_mut(TASK).for_each(fill_repeats);
            }
            shortcuts.learn((start..start + stretch).map(|at| (key(at), codes[at])));
            start += stretch;
        }
        Ok(())
    }

    /// Sets the codes of the `unknown` ones of the cells from `start` on, and returns those whose
    /// labels are new.
    fn look_up<'a>(
        &self,
        cell: impl Fn(usize) -> Option<&'a [u8]>,
        (start, codes): (usize, &mut [u32]),
        unknown: &[usize],
    ) -> Vec<usize> {
        let mut new = Vec::new();
        for block in unknown.chunks(BLOCK) {
            let (labels, hashes) = self.fetch(block.iter().map(|&at| cell(at)));
            for ((&at, label), &hash) in block.iter().zip(&labels).zip(&hashes) {
                match label.map_or(Ok(MISSING), |label| self.find(label, hash)) {
                    Ok(code) => codes[at - start] = code,
                    Err(_) => new.push(at),
                }
            }
        }
        new
    }

    /// Hashes a block of labels, and brings what finding them will read into the cache.
    #[inline(always)]
    fn fetch<'a>(
        &self,
        cells: impl Iterator<Item = Option<&'a [u8]>>,
    ) -> ([Option<&'a [u8]>; BLOCK], [u64; BLOCK]) {
        let (mut labels, mut hashes) = ([None; BLOCK], [0; BLOCK]);
        for (label, cell) in labels.iter_mut().zip(cells) {
            *label = cell.inspect(|bytes| prefetch(bytes, 0));
        }
        for (hash, label) in hashes.iter_mut().zip(&labels) {
            *hash = label.map_or(0, |label| self.hash(label));
            prefetch(&self.slots, self.home(*hash));
        }
        if self.len > STRIDE / 4 {
            for &hash in &hashes {
                let position = (self.slots[self.probe(self.home(hash), hash)] & POSITION) as usize;
                prefetch(&self.records, position.wrapping_sub(HEADER));
                prefetch(&self.records, position + 16);
            }
        }
        (labels, hashes)
    }

    #[inline(always)]
    fn hash(&self, label: &[u8]) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(label);
        // Serial numbers differ in few bits, and runs of full slots are slow. This spreads them.
        let mixed = hasher.finish().wrapping_mul(0x9E37_79B9_7F4A_7C15);
        mixed ^ mixed >> 32
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// The first slot from `at` on that is empty, or whose label may have this hash.
    #[inline(always)]
    fn probe(&self, mut at: usize, hash: u64) -> usize {
        while self.slots[at] != 0 && self.slots[at] ^ hash > POSITION {
            at = self.home(at as u64 + 1);
        }
        at
    }

    /// The label's code, or else the empty slot where it belongs.
    #[inline(always)]
    fn find(&self, label: &[u8], hash: u64) -> Result<u32, usize> {
        let mut at = self.probe(self.home(hash), hash);
        while self.slots[at] != 0 {
            let (code, found) = self.record((self.slots[at] & POSITION) as usize);
            if found == label {
                return Ok(code);
            }
            at = self.probe(self.home(at as u64 + 1), hash);
        }
        Err(at)
    }

    #[inline(always)]
    fn record(&self, position: usize) -> (u32, &[u8]) {
        let header = &self.records[position - HEADER..position];
        let [code, len]: [u32; 2] = bytemuck::pod_read_unaligned(header);
        (code, &self.records[position..position + len as usize])
    }

    fn positions(&self) -> impl Iterator<Item = usize> {
        let after = |&position: &usize| Some(position + self.record(position).1.len() + HEADER);
        let mut next = Some(HEADER);
        (0..self.len).filter_map(move |_| next.inspect(|position| next = after(position)))
    }

    #[inline(always)]
    fn add(&mut self, label: &[u8], hash: u64, control: &Control) -> Flow<u32> {
        self.find(label, hash).or_else(|slot| {
            control.limit("bytes in one label", label.len(), Self::MAX_LABEL_BYTES)?;
            control.limit("distinct labels", self.len + 1, Baskets::MAX_BASKETS)?;
            if self.records.capacity() < self.records.len() + HEADER + label.len() {
                control.afford(2 * self.records.len() as u64)?;
            }
            let code = self.len as u32;
            self.records.extend_from_slice(bytemuck::bytes_of(&[code, label.len() as u32]));
            self.slots[slot] = hash & !POSITION | self.records.len() as u64;
            self.records.extend_from_slice(label);
            self.len += 1;
            Ok(code)
        })
    }

    /// Makes sure that a block of labels can be added.
    fn make_room(&mut self, control: &Control) -> Flow {
        // A table that fits in the cache can afford to be emptier, and so quicker.
        let slots_per_label = if self.slots.len() < STRIDE { 8 } else { 2 };
        if (self.len + BLOCK) * slots_per_label <= self.slots.len() {
            return Ok(());
        }
        control.afford(16 * self.slots.len() as u64)?;
        let mut slots = vec![0; 2 * self.slots.len()];
        let (mask, mut positions) = (slots.len() - 1, self.positions());
        let mut block = Vec::with_capacity(BLOCK);
        for _ in 0..self.len.div_ceil(BLOCK) {
            control.check()?;
            let hashed =
                positions.by_ref().take(BLOCK).map(|it| (self.hash(self.record(it).1), it));
            block.extend(hashed.inspect(|&(hash, _)| prefetch(&slots, hash as usize & mask)));
            for (hash, position) in block.drain(..) {
                let mut at = hash as usize & mask;
                while slots[at] != 0 {
                    at = (at + 1) & mask;
                }
                slots[at] = hash & !POSITION | position as u64;
            }
        }
        drop(positions);
        self.slots = slots;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn codes_number_the_labels_as_first_seen_across_batches() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut cell = || {
            (random.u8(..) > 9)
                .then(|| "x".repeat(random.usize(..9)) + &random.u16(..9000).to_string())
        };
        let runs = (0..).flat_map(|run| std::iter::repeat_n(cell(), 1 + run % 7 / 5 * 2));
        let cells: Vec<_> = runs.take(300_000).collect();
        let (mut dictionary, mut codes) = (Dictionary::default(), Vec::new());
        for batch in cells.chunks(170_001) {
            let cell = |at: usize| batch[at].as_deref().map(str::as_bytes);
            let key = |at| {
                let (bytes, mut key): (&[u8], _) = (cell(at)?, [0; 16]);
                key[..bytes.len()].copy_from_slice(bytes);
                (at % 5 > 0).then_some(Key::from_le_bytes(key))
            };
            let code =
                |control: &Control| dictionary.code(batch.len(), cell, key, &mut codes, control);
            crate::run(Some(3), |_| crate::Instruction::Go, code).unwrap();
        }

        let (mut seen, labels) = (HashMap::new(), dictionary.labels().collect::<Vec<_>>());
        for (cell, &code) in cells.iter().zip(&codes) {
            let next = seen.len() as u32;
            assert_eq!(code, cell.as_ref().map_or(MISSING, |it| *seen.entry(it).or_insert(next)));
            assert_eq!(labels.get(code as usize).copied(), cell.as_deref().map(str::as_bytes));
        }
        assert_eq!((codes.len(), labels.len()), (cells.len(), seen.len()));
    }
}
