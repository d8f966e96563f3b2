//! The detile kernel.

use super::sizes::{TILE_GROUP, TIMED_SIZE};
use super::subject::Subject;
use crate::Result;
use crate::cases::detile::{self as inputs, Tiled};
use crate::detile::{self, Tables};
use crate::gpu::device::Dispatch;
use crate::gpu::job::{Element, Job, JobContext, Layout};

pub(super) const SUBJECTS: &[Subject] = &[Subject {
    name: "detile",
    entries: &["detile"],
    cases: |context| inputs::surfaces()?.into_iter().map(|case| job(context, case)).collect(),
    workloads: |context| {
        let size = (TIMED_SIZE.0 as u32, TIMED_SIZE.1 as u32);
        Ok(vec![job(context, Tiled::new(27, 4, size, 1)?)?])
    },
}];

fn job(context: JobContext, case: Tiled) -> Result<Job> {
    let (parameters, tables) = (case.dispatch.parameters, case.tables());
    let [x_terms, y_terms] = match tables {
        Tables::Xor { x_terms, y_terms } => [x_terms, y_terms],
        Tables::Block(table) => [table, &[0]],
    };
    let [width, height, layers, channels] =
        [parameters.width, parameters.height, case.layers, parameters.bytes_per_element / 4]
            .map(|count| count as usize);
    let mut builder = context.begin_job(&case.name);
    let layout = Layout { element: Element::U32, channels, width, height, layers };
    let buffers = [
        &builder.input_buffer(&case.bytes)?,
        &context.constants(x_terms)?,
        &context.constants(y_terms)?,
        &builder.output_buffer("linear", layout)?,
        &context.constants(&parameters.push_constants(tables)?)?,
    ];
    let threads = [width * channels, height, layers];
    let dispatch =
        Dispatch::covering(context.kernel("detile")?, threads, TILE_GROUP).bind(&buffers, &[]);
    Ok(builder.finish(vec![dispatch], move |[linear], execution| {
        detile::detile(&case.bytes, case.tables(), &parameters, case.layers, linear, execution)
    }))
}
