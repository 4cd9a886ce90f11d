//! The innermost loops. All must be called inside [`Cpu::run`].
//!
//! A width `W` is the number of words of a bitmap, or 0 for any number of whole lines.

use super::{Code, Cpu};

/// Words in a cache line, and in the widest vector.
pub const LINE: usize = 8;
/// Bitmaps that are counted together.
pub const BATCH: usize = 8;
/// In a map of columns, a column that is left out.
pub const DROPPED: u32 = u32::MAX;

#[inline(always)]
pub fn lines(words: &[u64]) -> &[[u64; LINE]] {
    words.as_chunks().0
}

/// Like [`std::array::from_fn`], which is not always inlined and then lacks the CPU's features.
#[inline(always)]
pub fn words_of<const N: usize>(word: impl Fn(usize) -> u64) -> [u64; N] {
    let mut words = [0; N];
    for (at, slot) in words.iter_mut().enumerate() {
        *slot = word(at);
    }
    words
}

/// Stops the compiler from vectorising across the turns of a loop, with gathers, when each turn is
/// a vector already.
#[inline(always)]
pub fn keep_loop_rolled() {
    std::hint::black_box(());
}

/// The number of baskets in both bitmaps, where a row weighs 2 to the power of its word's shift.
#[inline(always)]
pub fn weigh<const W: usize>(cpu: Cpu, shifts: &[u64], a: &[u64], b: &[u64]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if W == 0 && cpu.has_avx2() && !cpu.has_avx512() {
        // SAFETY: `has_avx2` covers the features that the callee needs.
        return unsafe { super::avx2::weigh(shifts, a, b) };
    }
    let _ = cpu;
    let weight = |word: u64, shift: u64| u64::from(word.count_ones()) << (shift & 63);
    let mut sum = 0;
    if W > 0 {
        let (shifts, a, b) = (&shifts[..W], &a[..W], &b[..W]);
        for word in 0..W {
            sum += weight(a[word] & b[word], shifts[word]);
        }
        return sum as u32;
    }
    let (mut sums, shifts) = ([0; LINE], lines(shifts));
    let (a, b) = (&lines(a)[..shifts.len()], &lines(b)[..shifts.len()]);
    for line in 0..shifts.len() {
        for lane in 0..LINE {
            sums[lane] += weight(a[line][lane] & b[line][lane], shifts[line][lane]);
        }
        keep_loop_rolled();
    }
    for lane in sums {
        sum += lane;
    }
    sum as u32
}

/// [`weigh`] of `own` and each of the first bitmaps of `others`, and a bit for each that reaches
/// `floor`.
#[inline(always)]
pub fn weigh_batch<const W: usize>(
    cpu: Cpu,
    shifts: &[u64],
    own: &[u64],
    others: &[u64],
    floor: u32,
) -> ([u32; BATCH], u8) {
    #[cfg(target_arch = "x86_64")]
    if cpu.has_avx512() {
        // SAFETY: `has_avx512` covers the features that the callee needs.
        return unsafe { super::avx512::weigh_batch::<W>(shifts, own, others, floor) };
    } else if cpu.has_avx2() {
        // SAFETY: `has_avx2` covers the features that the callee needs.
        return unsafe { super::avx2::weigh_batch::<W>(shifts, own, others, floor) };
    }
    let (mut counts, mut frequent) = ([0; BATCH], 0);
    for (at, count) in counts.iter_mut().enumerate() {
        *count = weigh::<W>(cpu, shifts, own, &others[at * shifts.len()..]);
        frequent |= u8::from(*count >= floor) << at;
    }
    (counts, frequent)
}

/// A bit for each count that reaches `floor`.
#[inline(always)]
pub fn at_least(cpu: Cpu, counts: &[u32; 16], floor: u32) -> u16 {
    #[cfg(target_arch = "x86_64")]
    if cpu.has_avx512() {
        // SAFETY: `has_avx512` covers the features that the callee needs.
        return unsafe { super::avx512::at_least(counts, floor) };
    } else if cpu.has_avx2() {
        let ([low, high], reach) = (bytemuck::cast(*counts), super::avx2::at_least);
        // SAFETY: `has_avx2` covers the features that the callee needs.
        return u16::from_le_bytes(unsafe { [reach(low, floor), reach(high, floor)] });
    }
    let _ = cpu;
    let (mut any, mut frequent) = (false, 0);
    for &count in counts {
        any |= count >= floor;
    }
    if any {
        for (at, &count) in counts.iter().enumerate() {
            frequent |= u16::from(count >= floor) << at;
        }
    }
    frequent
}

#[inline(always)]
pub fn widened<C: Code, const N: usize>(cells: &[C; N]) -> [u32; N] {
    let mut wide = [0; N];
    for lane in 0..N {
        wide[lane] = cells[lane].into();
    }
    wide
}

/// Replaces each cell by what `map` has for it, moves those that are not [`DROPPED`] to the front,
/// and returns how many they are.
#[inline(always)]
pub fn renumber<C: Code>(cpu: Cpu, cells: &mut [C], map: &[u32]) -> usize {
    let mut len = 0;
    let vectors = if cpu.has_avx2() { cells.len() / 8 } else { 0 };
    #[cfg(target_arch = "x86_64")]
    for vector in 0..vectors {
        let (eight, mut mapped) = (&cells[8 * vector..][..8], [0; 8]);
        for lane in 0..8 {
            mapped[lane] = map[eight[lane].into() as usize];
        }
        // SAFETY: `has_avx2` covers the features that the callee needs.
        let (kept, count) = unsafe { super::avx2::close_up(mapped) };
        for (cell, kept) in cells[len..len + 8].iter_mut().zip(kept) {
            *cell = C::of(kept);
        }
        len += count;
    }
    for at in 8 * vectors..cells.len() {
        let mapped = map[cells[at].into() as usize];
        cells[len] = C::of(mapped);
        len += usize::from(mapped != DROPPED);
    }
    len
}

/// Sets `out` to `combine` of `a` and `b`, word by word.
#[inline(always)]
pub fn combine<const W: usize>(
    out: &mut [u64],
    a: &[u64],
    b: &[u64],
    combine: impl Fn(u64, u64) -> u64,
) {
    if W > 0 {
        let (a, b) = (&a[..W], &b[..W]);
        let words: [u64; W] = words_of(|word| combine(a[word], b[word]));
        return out[..W].copy_from_slice(&words);
    }
    let out = out.as_chunks_mut::<LINE>().0;
    let (a, b) = (&lines(a)[..out.len()], &lines(b)[..out.len()]);
    for line in 0..out.len() {
        out[line] = words_of(|lane| combine(a[line][lane], b[line][lane]));
        keep_loop_rolled();
    }
}

/// The positions of the bits that are set, in ascending order.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize % 64);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every instruction set against a count of single bits.
    fn check<const W: usize>(width: usize) {
        let mut rng = fastrand::Rng::with_seed(width as u64);
        for _ in 0..50 {
            let shifts: Vec<_> = (0..width).map(|_| rng.u64(..12)).collect();
            let words: Vec<_> =
                (0..width * (BATCH + 1)).map(|_| rng.u64(..) & rng.u64(..)).collect();
            let (own, others) = words.split_at(width);
            let expected: [u32; BATCH] = std::array::from_fn(|at| {
                let has = |words: &[u64], row: usize| words[row / 64] >> (row % 64) & 1 == 1;
                let both =
                    (0..64 * width).filter(|&row| has(own, row) && has(&others[at * width..], row));
                both.map(|row| 1 << shifts[row / 64]).sum()
            });
            let floor = expected[rng.usize(..BATCH)];
            let frequent: Vec<_> = (0..BATCH).filter(|&at| expected[at] >= floor).collect();
            for cpu in Cpu::available() {
                let (counts, bits, single, both) = cpu.run(
                    #[inline(always)]
                    || {
                        let (counts, bits) = weigh_batch::<W>(cpu, &shifts, own, others, floor);
                        let mut both = vec![0; width];
                        combine::<W>(&mut both, own, others, |a, b| a & b);
                        (counts, bits, weigh::<W>(cpu, &shifts, own, others), both)
                    },
                );
                assert_eq!((counts, single), (expected, expected[0]), "{cpu:?}");
                assert_eq!(ones(bits.into()).collect::<Vec<_>>(), frequent, "{cpu:?}");
                assert!(both.iter().enumerate().all(|(at, &word)| word == own[at] & others[at]));
            }
        }
    }

    #[test]
    fn every_instruction_set_counts_alike() {
        check::<1>(1);
        check::<2>(2);
        check::<4>(4);
        check::<8>(8);
        check::<0>(16);
        check::<0>(72);
    }

    #[test]
    fn every_instruction_set_renumbers_alike() {
        // Every set of dropped lanes, and a few cells past the last whole vector.
        let cells: Vec<u32> = (0..256 * 8 + 5).collect();
        let dropped = |cell: u32| (cell / 8) >> (cell % 8) & 1 == 1;
        let map: Vec<_> =
            cells.iter().map(|&cell| if dropped(cell) { DROPPED } else { 2 * cell }).collect();
        let expected: Vec<_> = map.iter().copied().filter(|&cell| cell != DROPPED).collect();
        for cpu in Cpu::available() {
            let mut out = cells.clone();
            let len = renumber(cpu, &mut out, &map);
            assert_eq!(out[..len], expected, "{cpu:?}");
        }
    }

    #[test]
    fn every_instruction_set_compares_alike() {
        let counts = [0, 7, 8, u32::MAX, 6, 7, 0, 0, 1, 2, 3, 4, 5, 6, 1 << 31, 7];
        for cpu in Cpu::available() {
            assert_eq!(at_least(cpu, &counts, 7), 0b1100_0000_0010_1110, "{cpu:?}");
            assert_eq!(at_least(cpu, &[6; 16], 7), 0, "{cpu:?}");
        }
    }
}
