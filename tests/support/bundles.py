"""Other versions of the default model, and the ways in which a copy of one goes wrong."""

import json

from ccc_core.model import DEFAULT_BUNDLE, recalibrate


def eager_bundle(folder, floor=-100):
    """Its threshold lies below every score, so it sends all replies to thread review."""
    recalibrate(DEFAULT_BUNDLE, [floor - n for n in range(500)], folder)
    return folder


def flip_a_byte(folder):
    model = bytearray((folder / "model.onnx").read_bytes())
    model[len(model) // 2] ^= 1
    (folder / "model.onnx").write_bytes(model)


def copy_half(folder):
    model = (folder / "model.onnx").read_bytes()
    (folder / "model.onnx").write_bytes(model[: len(model) // 2])
    (folder / "tokenizer.json").unlink()


def raise_the_format(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))


DAMAGES = {
    flip_a_byte: "model.onnx fails its checksum",
    copy_half: "cannot read tokenizer.json",
    raise_the_format: "format version 99 is newer",
}
