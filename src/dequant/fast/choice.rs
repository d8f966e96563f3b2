//! The choice between the unpackers.

/// Evaluates `$body` in a function of its own, with `$unpacker` the best one for the token `$simd`.
macro_rules! with_unpacker {
    ($simd:expr, |$unpacker:ident| $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        if let Some($unpacker) = $simd.vbmi2() {
            return $unpacker.outlined(
                #[inline(always)]
                move || $body,
            );
        }
        let $unpacker = $crate::dequant::fast::shuffle::ShuffleUnpacker($simd.width256());
        $unpacker.outlined(
            #[inline(always)]
            move || $body,
        )
    }};
}
pub(super) use with_unpacker;
