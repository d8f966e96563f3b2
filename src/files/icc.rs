//! The little of an ICC profile that tells sRGB from the rest: its name, primaries and curve.

use super::rgb::{self, Curve, Gamut, Mix, Space};

/// From the profile connection space, which is XYZ with a D50 white, to linear sRGB.
const XYZ_TO_BT709: Mix = [
    [3.133_856, -1.616_867, -0.490_615],
    [-0.978_768, 1.916_142, 0.033_454],
    [0.071_945, -0.228_991, 1.405_243],
];

/// Every profile has these bytes at this offset.
const SIGNATURE: (usize, &[u8]) = (36, b"acsp");

pub(super) struct Profile<'a>(pub(super) &'a [u8]);

impl<'a> Profile<'a> {
    /// Finds the profile in a file that stores it uncompressed, as JPEG, WebP, TIFF and AVIF do.
    pub(super) fn find(file: &'a [u8]) -> Option<Self> {
        let (offset, signature) = SIGNATURE;
        let start = file.get(offset..)?.windows(signature.len()).position(|at| at == signature)?;
        Some(Self(&file[start..]))
    }

    /// The space of a profile that is made of primaries and a curve, or that calls itself sRGB.
    /// What is as good as sRGB comes back as exactly that.
    pub(super) fn space(&self) -> Option<Space> {
        self.measured_space().or_else(|| self.name().starts_with("sRGB").then_some(Space::SRGB))
    }

    /// The description that the profile gives of itself, in printable ASCII.
    pub(super) fn name(&self) -> String {
        let text = self.tag(b"desc").and_then(|tag| match tag.get(..4)? {
            b"mluc" => tag.get(number(tag, 24)?..)?.get(..number(tag, 20)?),
            _ => tag.get(12..)?.get(..number(tag, 8)?),
        });
        // Leaving out the zeros also turns UTF-16 into ASCII.
        let printable = text.unwrap_or(b"unnamed").iter().filter(|byte| (32..127).contains(*byte));
        printable.take(80).map(|&byte| char::from(byte)).collect()
    }

    fn measured_space(&self) -> Option<Space> {
        let is_grey = self.0.get(16..20)? == b"GRAY";
        let curve = curve(self.tag(if is_grey { b"kTRC" } else { b"gTRC" })?)?;
        let mut space = Space::SRGB;
        // A plain power of 2.2 is up to 0.009 from the curve of sRGB, and is meant as that.
        let is_near = |code| (curve.light(code) - Curve::Sdr.light(code)).abs() < 0.012;
        if ![0.1, 0.25, 0.5, 0.75, 0.9].into_iter().all(is_near) {
            space.curve = curve;
        }
        if !is_grey {
            let columns = [self.tag(b"rXYZ")?, self.tag(b"gXYZ")?, self.tag(b"bXYZ")?];
            let to_xyz = [8, 12, 16].map(|at| columns.map(|tag| fixed_point(tag, at) as f32));
            let mix = rgb::product(XYZ_TO_BT709, to_xyz);
            if !rgb::is_nearly_identity(mix) {
                space.gamut = Gamut::Other(mix);
            }
        }
        Some(space)
    }

    fn tag(&self, name: &[u8; 4]) -> Option<&'a [u8]> {
        let mut entries = self.0.get(132..)?.as_chunks::<12>().0.iter().take(number(self.0, 128)?);
        let entry = entries.find(|entry| entry.starts_with(name))?;
        self.0.get(number(entry, 4)?..)?.get(..number(entry, 8)?)
    }
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// A signed number with 16 bits of fraction, or 0 past the end.
fn fixed_point(bytes: &[u8], at: usize) -> f64 {
    f64::from(number(bytes, at).unwrap_or(0) as i32) / 65536.0
}

fn curve(tag: &[u8]) -> Option<Curve> {
    if tag.starts_with(b"curv") {
        let entries = tag.get(12..)?.as_chunks().0.get(..number(tag, 8)?)?;
        let value = |&bytes| f64::from(u16::from_be_bytes(bytes));
        return Some(match entries {
            [] => Curve::Power(1.0),
            [power] => Curve::Power(value(power) / 256.0),
            _ => Curve::Table(entries.iter().map(|entry| value(entry) / 65535.0).collect()),
        });
    }
    // The five parametric curves, with the letters that the standard gives their parameters.
    let kind = *tag.strip_prefix(b"para")?.get(5).filter(|&&kind| kind <= 4)?;
    let [g, a, b, c, d, e, f] = std::array::from_fn(|index| fixed_point(tag, 12 + 4 * index));
    let power = |x: f64| libm::pow((a * x + b).max(0.0), g);
    let light = |x: f64| match kind {
        0 => libm::pow(x, g),
        1 => power(x),
        2 => power(x) + c,
        3 if x < d => c * x,
        3 => power(x),
        _ if x < d => c * x + f,
        _ => power(x) + e,
    };
    Some(Curve::Table((0..=1023).map(|code| light(f64::from(code) / 1023.0)).collect()))
}
