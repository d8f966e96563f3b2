"""Records what a Vulkan driver's samplers return: `record.py OUT.bin [POINTS]`. See README.md."""

import itertools
import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
import wgpu  # type: ignore[import-not-found]

FORMATS = ["rgba8unorm", "rgba16float", "rgba32float"]
ADDRESS_MODES = ["clamp-to-edge", "repeat", "mirror-repeat"]
FILTERS = ["nearest", "linear"]
# Width, height, depth and mip levels.
SHAPES = [(8, 4, 1, 3), (7, 5, 1, 1), (3, 4, 2, 1)]
SHADER = """
@group(0) @binding(0) var image: texture_{dimension}<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var<storage, read_write> points: array<vec4<f32>>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
    points[id.x] = textureSampleLevel(image, how, points[id.x].{axes}, points[id.x].w);
}}"""


def upload(device: Any, name: str, shape: tuple[int, ...], rng: Any) -> tuple[Any, bytes]:
    """A texture of random texels, and those texels, finest level first."""
    *size, levels = shape
    texture = device.create_texture(
        size=size,
        mip_level_count=levels,
        dimension="3d" if size[2] > 1 else "2d",
        format=name,
        usage="TEXTURE_BINDING|COPY_DST",
    )
    contents = b""
    for level in range(levels):
        width, height, depth = (max(side >> level, 1) for side in size)
        values = rng.uniform(-2, 2, (depth, height, width, 4))
        if name == "rgba8unorm":
            texels = (64 * (values + 2)).astype("u1")
        else:
            texels = values.astype("<f2" if name == "rgba16float" else "<f4")
        layout = {"bytes_per_row": texels[0, 0].nbytes, "rows_per_image": height}
        target = {"texture": texture, "mip_level": level}
        device.queue.write_texture(target, texels, layout, (width, height, depth))
        contents += texels.tobytes()
    return texture, contents


def sample(device: Any, texture: Any, sampler: Any, points: bytes) -> bytes:
    axes = "xyz" if texture.dimension == "3d" else "xy"
    shader = device.create_shader_module(code=SHADER.format(dimension=texture.dimension, axes=axes))
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": shader})
    buffer = device.create_buffer_with_data(data=points, usage="STORAGE|COPY_SRC")
    resources = [texture.create_view(), sampler, buffer]
    entries = [{"binding": index, "resource": it} for index, it in enumerate(resources)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    commands = device.create_command_encoder()
    compute = commands.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, group)
    compute.dispatch_workgroups(len(points) // 16)
    compute.end()
    device.queue.submit([commands.finish()])
    return bytes(device.queue.read_buffer(buffer))


def main(path: str, count: str = "16") -> None:
    adapters = wgpu.gpu.enumerate_adapters_sync()
    adapter = next(it for it in adapters if it.info["backend_type"] == "Vulkan")
    print(adapter.info["device"], adapter.info["description"])
    device = adapter.request_device_sync(required_features=["float32-filterable"])
    rng = np.random.default_rng(1)
    records = []
    for name, shape, mode, kind in itertools.product(FORMATS, SHAPES, ADDRESS_MODES, FILTERS):
        texture, texels = upload(device, name, shape, rng)
        modes = {f"address_mode_{axis}": mode for axis in "uvw"}
        filters = {f"{use}_filter": kind for use in ("mag", "min", "mipmap")}
        points = rng.uniform([-1.5, -1.5, -1.5, -0.5], 2.5, (int(count), 4)).astype("<f4")
        # A quarter lie on the edges and centres of texels, and on and between whole levels.
        halves = 2 * np.array([*shape[:3], 1])
        points[::4] = np.round(points[::4] * halves) / halves
        results = sample(
            device, texture, device.create_sampler(**modes, **filters), points.tobytes()
        )
        choices = FORMATS.index(name), ADDRESS_MODES.index(mode), FILTERS.index(kind)
        header = struct.pack("<8I", *choices, *shape, len(points))
        records += [header, texels, points.tobytes(), results]
    Path(path).write_bytes(b"".join(records))


if __name__ == "__main__":
    main(*sys.argv[1:])
