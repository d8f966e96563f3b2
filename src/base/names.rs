//! The words for an enum's values, which the command and the bindings all take.

/// Gives an enum `ALL`, `name`, `Display` and `FromStr`.
macro_rules! names {
    ($type:ident, $what:literal, { $($variant:ident: $name:literal),* }) => {
        impl $type {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word that it prints as, and is parsed from.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == text).ok_or_else(|| {
                    let known = [$($name),*].join(", ");
                    $crate::Error::argument(format!("unknown {} '{text}': expected one of {known}", $what))
                })
            }
        }
    };
}

pub(crate) use names;
