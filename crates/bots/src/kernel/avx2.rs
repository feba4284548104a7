//! Lanes of 16, 32 and 64 rows in AVX2's registers.
//!
//! Every `unsafe` block here calls intrinsics that need AVX2. That is sound because the types are
//! private to this module and reached only from functions that enable AVX2, which [`run`] calls
//! once it has found the processor to have it.
#![allow(unsafe_code)]

mod changes;

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul};
use std::sync::LazyLock;

use super::lanes::{Lanes, Reals};
use super::{Job, Outcome};
use crate::FeatureSet;

static PRESENT: LazyLock<bool> = LazyLock::new(|| {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
});

pub(super) fn is_present() -> bool {
    *PRESENT
}

/// Does the job in the narrowest lanes that suit it and hold `rows`, unless the processor cannot.
#[inline]
pub(super) fn run(job: &Job, rows: usize, outcome: &mut impl Outcome) -> bool {
    if is_present() {
        // SAFETY: the processor has each feature that the function enables.
        unsafe { run_narrowest(job, rows, outcome) }
    }
    is_present()
}

#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
fn run_narrowest(job: &Job, rows: usize, outcome: &mut impl Outcome) {
    let features = job.weights.features();
    match (rows.max(job.board.stack_height() + 4), job.board.width()) {
        (..=16, ..=15) if FeatureSet::DELLACHERIE.covers(features) => changes::run(job, outcome),
        (..=16, 10) if FeatureSet::DT.covers(features) => run_nine::<16>(job, outcome),
        (17..=32, 10) if FeatureSet::DT.covers(features) => run_nine::<32>(job, outcome),
        (..=16, 10) if features == FeatureSet::TUNED => run_tuned::<16>(job, outcome),
        (17..=32, 10) if features == FeatureSet::TUNED => run_tuned::<32>(job, outcome),
        (..=16, 10) => run_ten_wide(job, outcome),
        (..=16, _) => run_in::<16>(job, outcome),
        (17..=32, _) => run_in::<32>(job, outcome),
        _ => run_in::<64>(job, outcome),
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
fn run_in<const BITS: usize>(job: &Job, outcome: &mut impl Outcome) {
    job.run::<Rows<BITS>>(job.board.width(), job.weights.features(), outcome);
}

// The usual cases have copies of their own, in which loops unroll and tests for features vanish.

#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
#[inline(never)]
fn run_ten_wide(job: &Job, outcome: &mut impl Outcome) {
    job.run::<Rows<16>>(10, job.weights.features(), outcome);
}

#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
#[inline(never)]
fn run_nine<const BITS: usize>(job: &Job, outcome: &mut impl Outcome) {
    job.run::<Rows<BITS>>(10, FeatureSet::DT, outcome);
}

#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
#[inline(never)]
fn run_tuned<const BITS: usize>(job: &Job, outcome: &mut impl Outcome) {
    job.run::<Rows<BITS>>(10, FeatureSet::TUNED, outcome);
}

/// Counts live in a lane's lowest 16 bits, so one set of instructions serves them at any width.
#[derive(Clone, Copy)]
struct Rows<const BITS: usize>(__m256i);

macro_rules! operator {
    ($($trait:ident $method:ident $intrinsic:ident,)+) => {$(
        impl<const BITS: usize> $trait for Rows<BITS> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )+};
}

operator! {
    BitAnd bitand _mm256_and_si256,
    BitOr bitor _mm256_or_si256,
    BitXor bitxor _mm256_xor_si256,
    Add add _mm256_add_epi16,
}

macro_rules! binary {
    ($($method:ident $intrinsic:ident,)+) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )+};
}

/// Each byte of `index`, from 0 to 15, picks a byte of `table`. A negative one gives 0.
#[inline(always)]
fn look_up(table: [u8; 16], index: __m256i) -> __m256i {
    unsafe {
        let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table.as_ptr().cast()));
        _mm256_shuffle_epi8(table, index)
    }
}

impl<const BITS: usize> Rows<BITS> {
    /// The low and the high half of each byte.
    #[inline(always)]
    fn nibbles(self) -> [__m256i; 2] {
        unsafe {
            let low = _mm256_set1_epi8(0x0f);
            [_mm256_and_si256(self.0, low), _mm256_and_si256(_mm256_srli_epi16::<4>(self.0), low)]
        }
    }
}

impl<const BITS: usize> Lanes for Rows<BITS> {
    const LANES: usize = 256 / BITS;
    const ROWS: usize = BITS;
    type Reals = Floats<BITS>;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        Self(unsafe {
            match BITS {
                16 => _mm256_set1_epi16(value as i16),
                32 => _mm256_set1_epi32(value as i32),
                _ => _mm256_set1_epi64x(value as i64),
            }
        })
    }

    #[inline(always)]
    fn load(counts: &[u16]) -> Self {
        // The slice's bounds check covers exactly the bytes that are read.
        let counts = counts[..Self::LANES].as_ptr();
        Self(unsafe {
            match BITS {
                16 => _mm256_loadu_si256(counts.cast()),
                32 => _mm256_cvtepu16_epi32(_mm_loadu_si128(counts.cast())),
                _ => _mm256_cvtepu16_epi64(_mm_loadl_epi64(counts.cast())),
            }
        })
    }

    #[inline(always)]
    fn any(self) -> bool {
        unsafe { _mm256_testz_si256(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self(unsafe {
            match BITS {
                16 => _mm256_cmpeq_epi16(self.0, other.0),
                32 => _mm256_cmpeq_epi32(self.0, other.0),
                _ => _mm256_cmpeq_epi64(self.0, other.0),
            }
        })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn lowered(self) -> Self {
        Self(unsafe {
            match BITS {
                16 => _mm256_srli_epi16::<1>(self.0),
                32 => _mm256_srli_epi32::<1>(self.0),
                _ => _mm256_srli_epi64::<1>(self.0),
            }
        })
    }

    #[inline(always)]
    fn raised(self, rows: Self) -> Self {
        const POWERS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        Self(unsafe {
            match BITS {
                // AVX2 cannot shift 16-bit lanes each by its own amount, but it can multiply them.
                16 => {
                    let twice = _mm256_or_si256(rows.0, _mm256_slli_epi16::<8>(rows.0));
                    let index = _mm256_sub_epi8(twice, _mm256_set1_epi16(8 << 8));
                    let power = look_up(POWERS, _mm256_min_epi8(index, _mm256_set1_epi8(15)));
                    _mm256_mullo_epi16(self.0, power)
                }
                32 => _mm256_sllv_epi32(self.0, rows.0),
                _ => _mm256_sllv_epi64(self.0, rows.0),
            }
        })
    }

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        Self(unsafe {
            match BITS {
                16 => _mm256_add_epi16(self.0, other.0),
                32 => _mm256_add_epi32(self.0, other.0),
                _ => _mm256_add_epi64(self.0, other.0),
            }
        })
    }

    #[inline(always)]
    fn height(self) -> Self {
        const LOW: [u8; 16] = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];
        const HIGH: [u8; 16] = [0, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8];
        let ([low, high], floors) = (self.nibbles(), Self::splat(0x3830_2820_1810_0800).0);
        Self(unsafe {
            let within = _mm256_max_epu8(look_up(LOW, low), look_up(HIGH, high));
            // A byte that has any bit adds the row at which it begins.
            let mut height = _mm256_add_epi8(within, _mm256_sign_epi8(floors, within));
            if BITS > 32 {
                height = _mm256_max_epu8(height, _mm256_srli_epi64::<32>(height));
            }
            if BITS > 16 {
                height = _mm256_max_epu8(height, _mm256_srli_epi32::<16>(height));
            }
            _mm256_max_epu8(height, _mm256_srli_epi16::<8>(height))
        }) & Self::splat(0xff)
    }

    /// A count in each byte.
    #[inline(always)]
    fn tally(self) -> Self {
        const ONES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let [low, high] = self.nibbles();
        Self(look_up(ONES, low)) + Self(look_up(ONES, high))
    }

    #[inline(always)]
    fn total(self) -> Self {
        Self(unsafe {
            let pairs = _mm256_maddubs_epi16(self.0, _mm256_set1_epi8(1));
            match BITS {
                16 => pairs,
                32 => _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)),
                _ => _mm256_sad_epu8(self.0, _mm256_setzero_si256()),
            }
        })
    }

    binary! {
        beyond _mm256_subs_epu16,
        most _mm256_max_epu16,
        least _mm256_min_epu16,
        times _mm256_mullo_epi16,
    }

    #[inline(always)]
    fn reals(self) -> Floats<BITS> {
        unsafe {
            let (even, odd) = match BITS {
                16 => (
                    _mm256_and_si256(self.0, _mm256_set1_epi32(0xffff)),
                    _mm256_srli_epi32::<16>(self.0),
                ),
                32 => (self.0, self.0),
                _ => {
                    let twice = _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6);
                    (_mm256_permutevar8x32_epi32(self.0, twice), self.0)
                }
            };
            Floats(_mm256_cvtepi32_ps(even), _mm256_cvtepi32_ps(odd))
        }
    }
}

/// Sixteen lanes are the even ones and then the odd. Fewer leave the second half unused, and the
/// compiler drops the work on it.
#[derive(Clone, Copy)]
struct Floats<const BITS: usize>(__m256, __m256);

impl<const BITS: usize> Add for Floats<BITS> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        unsafe { Self(_mm256_add_ps(self.0, other.0), _mm256_add_ps(self.1, other.1)) }
    }
}

impl<const BITS: usize> Mul for Floats<BITS> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        unsafe { Self(_mm256_mul_ps(self.0, other.0), _mm256_mul_ps(self.1, other.1)) }
    }
}

impl<const BITS: usize> Reals for Floats<BITS> {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        unsafe { Self(_mm256_set1_ps(value), _mm256_set1_ps(value)) }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        unsafe { Self(_mm256_sqrt_ps(self.0), _mm256_sqrt_ps(self.1)) }
    }

    #[inline(always)]
    fn unless(self, lost: Self) -> Self {
        unsafe {
            let (worst, zero) = (_mm256_set1_ps(f32::NEG_INFINITY), _mm256_setzero_ps());
            Self(
                _mm256_blendv_ps(self.0, worst, _mm256_cmp_ps::<_CMP_GT_OQ>(lost.0, zero)),
                _mm256_blendv_ps(self.1, worst, _mm256_cmp_ps::<_CMP_GT_OQ>(lost.1, zero)),
            )
        }
    }

    #[inline(always)]
    fn store(self, out: &mut [f32]) {
        // The slice's bounds check covers exactly the bytes that are written.
        let out = out[..256 / BITS].as_mut_ptr();
        unsafe {
            match BITS {
                16 => {
                    let low = _mm256_unpacklo_ps(self.0, self.1);
                    let high = _mm256_unpackhi_ps(self.0, self.1);
                    _mm256_storeu_ps(out, _mm256_permute2f128_ps::<0x20>(low, high));
                    _mm256_storeu_ps(out.add(8), _mm256_permute2f128_ps::<0x31>(low, high));
                }
                32 => _mm256_storeu_ps(out, self.0),
                _ => _mm_storeu_ps(out, _mm256_castps256_ps128(self.0)),
            }
        }
    }

    #[inline(always)]
    fn highest(self) -> (f32, usize) {
        unsafe {
            let mut top = if BITS == 16 { _mm256_max_ps(self.0, self.1) } else { self.0 };
            top = _mm256_max_ps(top, _mm256_permute2f128_ps::<1>(top, top));
            top = _mm256_max_ps(top, _mm256_permute_ps::<0b01_00_11_10>(top));
            top = _mm256_max_ps(top, _mm256_permute_ps::<0b10_11_00_01>(top));
            let even = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, top));
            let odd = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.1, top));
            let lane = match BITS {
                16 => (2 * even.trailing_zeros()).min(2 * odd.trailing_zeros() + 1),
                _ => even.trailing_zeros(),
            };
            (_mm256_cvtss_f32(top), lane as usize)
        }
    }
}
