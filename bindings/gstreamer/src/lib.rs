//! GStreamer elements for PyroWave. They translate caps, buffers and events, and leave all work on
//! the video to the `bitmirror` crate. `docs/reference/gstreamer.md` describes them.

mod caps;
mod decoder;
mod depayloader;
mod encoder;
mod formats;
mod input;
mod mux;
mod parse;
mod payloader;
mod threads;

use std::fmt::Display;

use gst::glib;
use gst::prelude::*;

fn register(plugin: &gst::Plugin) -> Result<(), glib::BoolError> {
    use gst::Rank;

    for (name, rank, class) in [
        ("bitmirrordec", Rank::PRIMARY, decoder::Element::static_type()),
        ("bitmirrorenc", Rank::SECONDARY, encoder::Element::static_type()),
        ("pyrowaveparse", Rank::PRIMARY, parse::Element::static_type()),
        ("pyrowavemux", Rank::SECONDARY, mux::Element::static_type()),
        ("rtppyrowavepay", Rank::SECONDARY, payloader::Element::static_type()),
        ("rtppyrowavedepay", Rank::SECONDARY, depayloader::Element::static_type()),
    ] {
        gst::Element::register(Some(plugin), name, rank, class)?;
    }
    parse::register_type_finder(plugin)
}

gst::plugin_define!(
    bitmirror,
    env!("CARGO_PKG_DESCRIPTION"),
    register,
    env!("CARGO_PKG_VERSION"),
    // GStreamer knows a fixed list of licences, of which this is one of our two.
    "MIT/X11",
    "bitmirror",
    env!("CARGO_PKG_NAME"),
    "https://docs.rs/bitmirror"
);

fn metadata(name: &str, class: &str, description: &str) -> gst::subclass::ElementMetadata {
    gst::subclass::ElementMetadata::new(name, class, description, "The bitmirror project")
}

/// The templates of an element that always has one sink pad and one source pad.
fn pad_templates(sink: &gst::Caps, source: &gst::Caps) -> [gst::PadTemplate; 2] {
    [("sink", gst::PadDirection::Sink, sink), ("src", gst::PadDirection::Src, source)].map(
        |(name, direction, caps)| {
            gst::PadTemplate::new(name, direction, gst::PadPresence::Always, caps)
                .expect("the name suits a pad that is always there")
        },
    )
}

/// Starts a pad from one of those templates.
fn pad<Element: gst::subclass::prelude::ElementImpl>(name: &str) -> gst::PadBuilder<gst::Pad> {
    let template =
        Element::pad_templates().iter().find(|template| template.name_template() == name);
    gst::Pad::builder_from_template(template.expect("every element has both templates"))
}

fn add_pads(element: &impl IsA<gst::Element>, pads: [&gst::Pad; 2]) {
    for pad in pads {
        element.add_pad(pad).expect("a new element has no pad of that name");
    }
}

/// Reports damaged data, after which the element goes on.
fn warn(element: &impl IsA<gst::Element>, damage: impl Display) {
    gst::element_warning!(element.as_ref(), gst::StreamError::Decode, ("{damage}"));
}

/// Reports a fault after which the element cannot go on.
fn fail(element: &impl IsA<gst::Element>, fault: impl Display) -> gst::FlowError {
    gst::element_error!(element.as_ref(), gst::StreamError::Failed, ("{fault}"));
    gst::FlowError::Error
}

/// Locks an element's state. After a panic gstreamer-rs refuses every further call, so nothing uses
/// the state that the panic left.
fn lock<T>(state: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    state.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
