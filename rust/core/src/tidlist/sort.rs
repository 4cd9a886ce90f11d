//! Sorts the distinct cells of a short row with few unpredictable branches.

use super::kernels::keep_loop_rolled;
use super::{Code, Cpu};

const LANES: usize = 16;
/// How many cells past a row's end may be read and written.
pub const SORT_PADDING: usize = 2 * LANES;

/// Writes the first `len` of `cells` to `sorted`, in ascending order. Call it inside [`Cpu::run`].
#[inline(always)]
pub fn sort_row<C: Code>(cpu: Cpu, cells: &[C], len: usize, sorted: &mut [C]) {
    #[cfg(target_arch = "x86_64")]
    if size_of::<C>() == 2 && cpu.has_avx2() && len <= 2 * LANES {
        let cells = bytemuck::cast_slice(cells).first_chunk().expect("padding");
        let sorted = bytemuck::cast_slice_mut(sorted).first_chunk_mut().expect("padding");
        // SAFETY: `has_avx2` covers the features that the callee needs.
        return unsafe { super::avx2::sort(cells, len, sorted) };
    }
    let _ = cpu;
    if len > 8 * LANES {
        sorted[..len].copy_from_slice(&cells[..len]);
        return sorted[..len].sort_unstable();
    }
    // A cell's place is the number of smaller cells.
    for first in (0..len).step_by(LANES) {
        let lanes: [C; LANES] = *cells[first..].first_chunk().expect("padding");
        let mut places = [C::zero(); LANES];
        for &other in &cells[..len] {
            for lane in 0..LANES {
                places[lane] = places[lane] + C::of(u32::from(other < lanes[lane]));
            }
            keep_loop_rolled();
        }
        for (&cell, place) in cells[first..len].iter().zip(places) {
            sorted[place.into() as usize] = cell;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_sorts_rows_of_every_length() {
        let mut cells: Vec<u16> = (0..200).map(|at| at * 327).collect();
        for (len, cpu) in itertools::iproduct!(0..140, Cpu::available()) {
            fastrand::Rng::with_seed(len as u64).shuffle(&mut cells);
            let (mut sorted, mut expected) = ([0; 200], cells[..len].to_vec());
            sort_row(cpu, &cells, len, &mut sorted);
            expected.sort_unstable();
            assert_eq!(sorted[..len], expected, "{cpu:?}");
        }
    }
}
