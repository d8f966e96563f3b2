//! From MSL to the C++ that the `host` and `cuda` devices compile.
//!
//! MSL is C++ with a library, so the work is done by the headers in `runtime/`. What they cannot
//! express is rewritten token by token: `rules.rs` has the closed list, and `entries.rs` wraps each
//! kernel. Every token stays on its line, so a compiler's messages point into the user's file.

mod entries;
mod implicit;
mod layout;
mod rules;
mod tokens;

use super::source::Source;
use crate::Result;
pub(super) use entries::{Binding, Entry, Table};
pub(super) use implicit::{with_explicit_parameters, with_function_constant};
pub(super) use layout::{Contents, Member};
use tokens::Tokens;

macro_rules! runtime {
    ($($file:literal),*) => {
        concat!($("#line 1 \"metal_stdlib/", $file, "\"\n", include_str!(concat!("runtime/", $file))),*)
    };
}

const METAL_STDLIB: &str = runtime!(
    "bindings.h",
    "scalars.h",
    "vectors.h",
    "functions.h",
    "matrices.h",
    "textures.h",
    "threads.h",
    "simdgroups.h"
);

/// A whole translation unit, and the kernels in it.
pub(super) struct Translation {
    pub text: String,
    pub entries: Vec<Entry>,
}

/// The name of each kernel that `source` defines, and its parameters if they can be read. The file
/// need not keep to the subset.
pub(super) fn kernels(source: &Source) -> Vec<(String, Option<Entry>)> {
    let tokens = Tokens::new(source);
    let kernel = |name| (tokens.text(name).to_owned(), entries::read(&tokens, name).ok());
    entries::find(&tokens).map(kernel).collect()
}

/// Whether `source` calls a simdgroup function.
pub(super) fn uses_simdgroups(source: &Source) -> bool {
    let tokens = Tokens::new(source);
    (0..tokens.len()).any(|at| tokens.text(at).starts_with("simd_") && tokens.text(at + 1) == "(")
}

/// Translates `source`, giving its function constants the values of `constants`, by index.
pub(super) fn translate(source: &Source, constants: &[bool]) -> Result<Translation> {
    let mut tokens = Tokens::new(source);
    let is_wanted = |&name: &usize| {
        source.kernels.as_ref().is_none_or(|wanted| wanted.iter().any(|k| k == tokens.text(name)))
    };
    let entries = entries::find(&tokens).filter(is_wanted).map(|name| entries::read(&tokens, name));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    rules::apply(&mut tokens, constants)?;
    // Inside `metal`, its names hide the global ones that CUDA and libc declare. In a namespace
    // without a name, no code is generated for functions that the wanted kernels do not call.
    let mut text = format!(
        "{METAL_STDLIB}namespace metal::shader {{ namespace {{\n{}{tokens}\n}} }}\n",
        source.line_directive(1)
    );
    for entry in &entries {
        text += &source.line_directive(entry.line);
        text += &entry.wrapper(&tokens)?;
    }
    Ok(Translation { text, entries })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str) -> String {
        let source = Source::new("test.metal", text);
        let mut tokens = Tokens::new(&source);
        rules::apply(&mut tokens, &[true]).unwrap();
        let output = tokens.to_string();
        assert_eq!(output.matches('\n').count(), text.matches('\n').count());
        output.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn refusal(text: &str) -> String {
        translate(&Source::new("test.metal", text), &[]).err().unwrap().to_string()
    }

    #[test]
    fn address_spaces_become_storage_or_vanish() {
        assert_eq!(
            rewritten(
                "constant int N = 2; void f(const constant S *s, constant T &t, thread U &u);"
            ),
            "constexpr int N = 2; void f(const S *s, const T &t, U &u);"
        );
        assert_eq!(
            rewritten(
                "void f(threadgroup int a[4]) { threadgroup int b[2 * N]; threadgroup int *c; }"
            ),
            "void f( int a[4]) { MSL_SHARED int msl_declared_b[2 * N]; MSL_SHARE(b) int *c; }"
        );
        assert_eq!(
            rewritten("void f() { threadgroup array<int, 2 * N> a, b[2]; }"),
            "void f() { MSL_SHARED array<int, 2 * N> msl_declared_a, msl_declared_b[2]; \
             MSL_SHARE(a) MSL_SHARE(b) }"
        );
    }

    #[test]
    fn only_overloads_that_become_equal_collapse() {
        assert_eq!(
            rewritten("struct A {\nint f() device { return 1; }\nint f() thread { return 1; }\n};"),
            "struct A { int f() { return 1; } };"
        );
        let distinct = "int f(device int &) { return 1; } int f(thread int &) { return 2; }";
        assert_eq!(rewritten(distinct).matches("int f").count(), 2);
    }

    #[test]
    fn literals_are_never_double() {
        assert_eq!(
            rewritten("f(1.0, .5h, 1e-3, 2.f, 0x1e, 0x1p-2, 3u)"),
            "f(1.0f, metal::half(.5f), 1e-3f, 2.f, 0x1e, 0x1p-2f, 3u)"
        );
    }

    #[test]
    fn swizzles_spare_members_comments_and_strings() {
        assert_eq!(
            rewritten("struct S { int rgb; }; /* a.xy */ f(a.wzy, s.rgb, a.x, \"a.xy\")"),
            "struct S { int rgb; }; /* a.xy */ f(a.swizzle(3, 2, 1), s.rgb, a.x, \"a.xy\")"
        );
        assert_eq!(rewritten("#define F(v) v.yx"), "#define F(v) v.swizzle(1, 0)");
    }

    #[test]
    fn function_constants_get_their_values() {
        assert_eq!(
            rewritten("constant bool A [[function_constant(0)]], B [[ function_constant(1) ]];"),
            "constexpr bool A = true, B = false ;"
        );
        assert_eq!(
            rewritten(
                "constant bool A [[function_constant(0)]], B [[function_constant(1)]]; \
                 f(is_function_constant_defined(A), is_function_constant_defined(B));"
            ),
            "constexpr bool A = true, B = false; f(true, false);"
        );
    }

    #[test]
    fn what_is_outside_the_subset_is_refused_at_its_line() {
        assert!(refusal("\n#include \"mine.h\"").starts_with("test.metal:2: "));
        assert!(refusal("kernel void k(\n\nuint a [[stage_in]]) {}").starts_with("test.metal:3: "));
        assert!(refusal("kernel void k(device int *a) {}").contains("attribute"));
        assert!(refusal("kernel void k(device int *a [[buffer(8)]]) {}").contains("buffer(8)"));
    }

    #[test]
    fn every_prefix_of_a_shader_is_handled() {
        let text = "\u{feff}#include <metal_stdlib>\r\n// é\nconstant bool A [[function_constant(0)]];\
            struct S { int f() thread { return 'a'; } }; /* c */\
            [[kernel]] void k(device S *s [[buffer(0)]]) { threadgroup int t; \"\\\"\"; v.xy; 1e+3; }";
        for (end, _) in text.char_indices() {
            let source = with_explicit_parameters(&Source::new("test.metal", &text[..end]));
            let _ = translate(&with_function_constant(&source), &[]);
        }
        assert!(
            matches!(&kernels(&Source::new("test.metal", text))[..], [(k, Some(_))] if k == "k")
        );
    }
}
