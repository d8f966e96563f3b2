//! One case of the conformance kit.

use half::f16;

use crate::base::arithmetic::canonical;
use crate::oracle::dispatch::Word;

/// PyroWave's specification lets a decoder saturate beyond this value, either way.
const LEGAL_RANGE: f32 = 4.0;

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
    /// Whether its values pass ±4, where a PyroWave decoder may saturate and so fail the case.
    pub optional: bool,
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
    /// A file name whose extension is its format: `pwv1`, `bin` for a bare frame, a pixel format,
    /// `u8`, `u32`, `f16` or `f32`.
    pub name: String,
    /// For an array, the length of each axis, outermost first. Empty for streams and pictures.
    pub shape: Vec<usize>,
    /// The contents. Numbers are little-endian, and all NaNs of one type have the same bits.
    pub bytes: Vec<u8>,
    /// The members of a parameter block. Empty for other files.
    pub fields: Vec<Field>,
}

/// One member of a parameter block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// What it holds.
    pub name: &'static str,
    /// `u32`, `i32` or `f32`.
    pub scalar: &'static str,
    /// Its offset from the start of the block, in bytes.
    pub offset: usize,
}

pub(super) trait Element: Copy {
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
    /// A stream or its pictures.
    pub(super) fn plain(name: String, bytes: Vec<u8>) -> Self {
        Self { name, shape: Vec::new(), bytes, fields: Vec::new() }
    }

    pub(super) fn array<T: Element>(stem: &str, shape: &[usize], elements: &[T]) -> Self {
        let bytes = elements.iter().flat_map(|&element| element.bytes()).collect();
        Self { shape: shape.into(), ..Self::plain(format!("{stem}.{}", T::EXTENSION), bytes) }
    }
}

/// The layout of a struct of 32-bit members, from the name and the type of each.
fn fields(members: impl IntoIterator<Item = (&'static str, &'static str)>) -> Vec<Field> {
    let members = members.into_iter().enumerate();
    members.map(|(index, (name, scalar))| Field { name, scalar, offset: 4 * index }).collect()
}

impl Vector {
    pub(super) fn new(kernel: &'static str, name: &str, proves: impl Into<String>) -> Self {
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let (parameters, inputs, outputs) = Default::default();
        Self {
            kernel,
            name: name.to_lowercase(),
            proves: proves.into(),
            optional: false,
            parameters,
            inputs,
            outputs,
        }
    }

    pub(super) fn integer(mut self, name: &'static str, value: i64) -> Self {
        self.parameters.push((name, Parameter::Integer(value)));
        self
    }

    pub(super) fn choice(mut self, name: &'static str, value: &str) -> Self {
        self.parameters.push((name, Parameter::Name(value.into())));
        self
    }

    pub(super) fn input<T: Element>(mut self, stem: &str, shape: &[usize], elements: &[T]) -> Self {
        self.inputs.push(VectorFile::array(stem, shape, elements));
        self
    }

    /// Adds an input of 32-bit words that the original kernel takes as a struct with these members.
    pub(super) fn struct_input<T: Element, const N: usize>(
        mut self,
        stem: &str,
        names: [&'static str; N],
        values: [T; N],
    ) -> Self {
        let fields = fields(names.map(|name| (name, T::EXTENSION)));
        self.inputs.push(VectorFile { fields, ..VectorFile::array(stem, &[N], &values) });
        self
    }

    /// Adds the constants that the original kernel takes, as the input `parameters.u32`.
    pub(super) fn parameter_block(mut self, members: &[(&'static str, Word)]) -> Self {
        let fields = fields(members.iter().map(|&(name, word)| match word {
            Word::Unsigned(_) => (name, "u32"),
            Word::Signed(_) => (name, "i32"),
            Word::Float(_) => (name, "f32"),
        }));
        let words: Vec<_> = members.iter().map(|(_, word)| word.to_bits()).collect();
        let file = VectorFile::array("parameters", &[words.len()], &words);
        self.inputs.push(VectorFile { fields, ..file });
        self
    }

    /// Marks the case as optional if a decoder may saturate any of `values`.
    pub(super) fn optional_by<'a>(mut self, values: impl IntoIterator<Item = &'a f32>) -> Self {
        self.optional |= !values.into_iter().all(|value| value.abs() <= LEGAL_RANGE);
        self
    }

    pub(super) fn output<T: Element>(
        mut self,
        stem: &str,
        shape: &[usize],
        elements: &[T],
    ) -> Self {
        self.outputs.push(VectorFile::array(stem, shape, elements));
        self
    }
}
