//! Results as the dataclasses of `bitmirror._records`.

/// `record!(py, "Class", field: value, ...)`, or `record!(py, "Class", from source: field, ...)`.
macro_rules! record {
    ($py:expr, $class:literal, from $source:ident: $($field:ident),+ $(,)?) => {
        record!($py, $class, $($field: $source.$field),+)
    };
    ($py:expr, $class:literal, $($field:ident: $value:expr),+ $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)+
        $py.import("bitmirror._records")?.call_method($class, (), Some(&fields))
    }};
}

pub(crate) use record;
