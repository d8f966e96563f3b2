//! A conformance kit: hard inputs, and what the references make of them.

mod kernels;
mod streams;

use half::f16;

use crate::arithmetic::canonical;
use crate::{Backend, Execution, Result, Threading};

/// One case of the kit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vector {
    /// `pyrowave` for a stream, or else the function under test, such as `mct::forward_rct`.
    pub kernel: &'static str,
    /// Lower-case letters, digits and hyphens, different for each case of a kernel.
    pub name: String,
    /// What a port that passes has got right.
    pub proves: String,
    /// The arguments that are not files.
    pub parameters: Vec<(&'static str, Parameter)>,
    /// What the kernel reads.
    pub inputs: Vec<VectorFile>,
    /// What it must write, in the `spec` arithmetic unless the file's name has another.
    pub outputs: Vec<VectorFile>,
}

/// An argument of a [`Vector`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Parameter {
    /// A size, count or offset.
    Integer(i64),
    /// One of several choices.
    Name(String),
}

/// An input or output of a [`Vector`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VectorFile {
    /// A file name whose extension is its format: `pwv1`, a pixel format, `u8`, `u32`, `f16` or `f32`.
    pub name: String,
    /// For an array, the length of each axis, outermost first. Empty for streams and pictures.
    pub shape: Vec<usize>,
    /// Little-endian, with one NaN for each type.
    pub bytes: Vec<u8>,
}

/// Builds the kit, which is the same on every machine.
///
/// # Errors
/// A kernel refused one of the cases, which would be a bug.
pub fn vectors() -> Result<Vec<Vector>> {
    let reference = Execution::default().with_backend(Backend::Reference);
    let execution = reference.with_threading(Threading::Single);
    Ok([streams::all(execution)?, kernels::all(execution)?].concat())
}

trait Element: Copy {
    const EXTENSION: &str;
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! elements {
    ($($element:ident: |$value:ident| $bits:expr;)*) => {$(
        impl Element for $element {
            const EXTENSION: &str = stringify!($element);
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                let $value = self;
                $bits.to_le_bytes()
            }
        }
    )*};
}

elements! {
    u8: |byte| byte;
    u32: |word| word;
    f16: |half| if half.is_nan() { 0x7e00 } else { half.to_bits() };
    f32: |float| canonical(float);
}

impl VectorFile {
    fn array<T: Element>(stem: &str, shape: &[usize], elements: &[T]) -> Self {
        let bytes = elements.iter().flat_map(|&element| element.bytes()).collect();
        Self { name: format!("{stem}.{}", T::EXTENSION), shape: shape.into(), bytes }
    }
}

impl Vector {
    fn new(kernel: &'static str, name: &str, proves: impl Into<String>) -> Self {
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let (parameters, inputs, outputs) = Default::default();
        Self {
            kernel,
            name: name.to_lowercase(),
            proves: proves.into(),
            parameters,
            inputs,
            outputs,
        }
    }

    fn integer(mut self, name: &'static str, value: i64) -> Self {
        self.parameters.push((name, Parameter::Integer(value)));
        self
    }

    fn choice(mut self, name: &'static str, value: &str) -> Self {
        self.parameters.push((name, Parameter::Name(value.into())));
        self
    }

    fn input<T: Element>(mut self, stem: &str, shape: &[usize], elements: &[T]) -> Self {
        self.inputs.push(VectorFile::array(stem, shape, elements));
        self
    }

    fn output<T: Element>(mut self, stem: &str, shape: &[usize], elements: &[T]) -> Self {
        self.outputs.push(VectorFile::array(stem, shape, elements));
        self
    }
}
