//! Each operation of each instruction set against its scalar definition.

mod moves;
mod texels;
mod vectors;
mod widths;

use std::io::Write;

use super::Isa;
use crate::Backend;

/// Makes a module with one test for each fast backend, which calls `$test` with that backend.
macro_rules! on_every_backend {
    ($name:ident, $test:expr) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;
            $crate::simd::tests::on_every_backend!(@each $test,
                portable Portable, sse41 Sse41, avx2 Avx2, avx512 Avx512, neon Neon, simd128 Simd128);
        }
    };
    (@each $test:expr, $($name:ident $backend:ident),*) => {$(
        #[test]
        fn $name() {
            if $crate::simd::tests::runs_here($crate::Backend::$backend) {
                $test($crate::Backend::$backend);
            }
        }
    )*};
}
pub(crate) use on_every_backend;

/// Whether this CPU has `backend`. If not, says so past the harness, which hides a passing test's
/// output.
#[allow(clippy::explicit_write)]
pub(crate) fn runs_here(backend: Backend) -> bool {
    let present = Isa::detect(backend).is_some();
    if !present {
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        writeln!(std::io::stderr(), "SKIPPED {test}: this CPU has no {backend}").unwrap();
    }
    present
}

on_every_backend!(operations_match_scalars, |backend| {
    let isa = Isa::detect(backend).unwrap();
    vectors::check(isa);
    widths::check(isa);
    texels::check(isa);
    moves::check(isa);
});
