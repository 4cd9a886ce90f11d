//! The kernels that the compiler does not find on its own: sums across lanes, and lane masks.
//!
//! They enable no CPU features themselves, since that would keep them from being inlined. The
//! features come from [`super::Cpu::run`].

use std::arch::x86_64::*;

use bytemuck::cast;

use super::kernels::{BATCH, LINE, lines};

/// See [`super::kernels::weigh_batch`].
///
/// # Safety
/// The CPU must have AVX-512 F and VPOPCNTDQ.
#[inline(always)]
pub unsafe fn weigh_batch<const W: usize>(
    shifts: &[u64],
    own: &[u64],
    others: &[u64],
    floor: u32,
) -> ([u32; BATCH], u8) {
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        let (mut sums, others) = ([_mm512_setzero_si512(); BATCH], lines(others));
        if W > 0 {
            let (mut own_lanes, mut shift_lanes) = ([0; LINE], [0; LINE]);
            for lane in 0..LINE {
                (own_lanes[lane], shift_lanes[lane]) = (own[..W][lane % W], shifts[..W][lane % W]);
            }
            for (sum, &other) in sums.iter_mut().zip(&others[..W]) {
                let rows = _mm512_popcnt_epi64(_mm512_and_si512(cast(own_lanes), cast(other)));
                *sum = _mm512_sllv_epi64(rows, cast(shift_lanes));
            }
        } else {
            let (shifts, width) = (lines(shifts), shifts.len() / LINE);
            let own = &lines(own)[..width];
            let mut columns = [own; BATCH];
            for (at, column) in columns.iter_mut().enumerate() {
                *column = &others[at * width..][..width];
            }
            for line in 0..width {
                for (sum, column) in sums.iter_mut().zip(&columns) {
                    let rows =
                        _mm512_popcnt_epi64(_mm512_and_si512(cast(own[line]), cast(column[line])));
                    *sum = _mm512_add_epi64(*sum, _mm512_sllv_epi64(rows, cast(shifts[line])));
                }
            }
        }
        // Adds neighbouring lanes until each bitmap has one.
        let even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
        let odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
        let vectors = if W > 0 { W } else { BATCH };
        for left in [vectors / 2, vectors / 4, vectors / 8] {
            for at in 0..left {
                let (a, b) = (sums[2 * at], sums[2 * at + 1]);
                sums[at] = _mm512_add_epi64(
                    _mm512_permutex2var_epi64(a, even, b),
                    _mm512_permutex2var_epi64(a, odd, b),
                );
            }
        }
        let frequent = _mm512_cmpge_epu64_mask(sums[0], _mm512_set1_epi64(floor.into()));
        (cast(_mm512_cvtepi64_epi32(sums[0])), frequent)
    }
}

/// See [`super::kernels::at_least`].
///
/// # Safety
/// The CPU must have AVX-512 F.
#[inline(always)]
pub unsafe fn at_least(counts: &[u32; 16], floor: u32) -> u16 {
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe { _mm512_cmpge_epu32_mask(cast(*counts), _mm512_set1_epi32(floor as i32)) }
}
