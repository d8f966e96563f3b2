//! Results as the dataclasses of `bitmirror._records`.

/// `record!(py, "Class", field: value, ...)`, or `record!(py, "Class", from source: field, ...)`.
macro_rules! record {
    ($py:expr, $class:literal, from $source:ident: $($field:ident),+ $(,)?) => {
        record!($py, $class, $($field: $source.$field),+)
    };
    ($py:expr, $class:literal, $($field:ident: $value:expr),+ $(,)?) => {{
        static CLASS: pyo3::sync::PyOnceLock<pyo3::Py<pyo3::PyAny>> = pyo3::sync::PyOnceLock::new();
        let class = CLASS.import($py, "bitmirror._records", $class)?;
        // A frozen dataclass's own `__init__` is slow enough to show beside a frame's decoding.
        let record = class.call_method1(pyo3::intern!($py, "__new__"), (class,))?;
        let fields = record.getattr(pyo3::intern!($py, "__dict__"))?;
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)+
        PyResult::Ok(record)
    }};
}

pub(crate) use record;
