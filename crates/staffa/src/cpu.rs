//! What the program was built for, and whether this CPU has it.

#[cfg(target_feature = "avx2")]
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (built for x86-64-v3)");
#[cfg(not(target_feature = "avx2"))]
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (not built for x86-64-v3)");

pub const UNSUPPORTED: &str = "This build of Staffa needs an x86-64-v3 CPU (AVX2, BMI2, FMA), and this one is older.\n\
    Build it with RUSTFLAGS=\"-C target-cpu=x86-64\" to run it here.\n";

/// `is_x86_feature_detected!` would not do: it is constantly true for the features of the build's own target.
#[cfg(all(target_arch = "x86_64", target_feature = "avx2"))]
pub fn is_supported() -> bool {
    use std::arch::x86_64::{__cpuid, __cpuid_count};

    const FMA_MOVBE_OSXSAVE_AVX_F16C: u32 = 1 << 12 | 1 << 22 | 1 << 27 | 1 << 28 | 1 << 29;
    const BMI1_AVX2_BMI2: u32 = 1 << 3 | 1 << 5 | 1 << 8;
    // Without `black_box` this test compiles to ANDN, which is one of the instructions in question.
    let has = |bits: u32, wanted: u32| std::hint::black_box(bits & wanted) == wanted;
    __cpuid(0).eax >= 7
        && has(__cpuid(1).ecx, FMA_MOVBE_OSXSAVE_AVX_F16C)
        && has(__cpuid_count(7, 0).ebx, BMI1_AVX2_BMI2)
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "avx2")))]
pub fn is_supported() -> bool {
    true
}
