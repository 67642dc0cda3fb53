import re
from dataclasses import replace

import pytest

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, BundleError, OnnxScorer
from ccc_core.model.bundle import Bundle, checksums


def flip_a_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def halve(content):
    return content[: len(content) // 2]


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("model.onnx", flip_a_byte, "model.onnx fails its checksum"),
        ("model.onnx", halve, "model.onnx fails its checksum"),
        ("tokenizer.json", flip_a_byte, "tokenizer.json fails its checksum"),
        ("manifest.json", halve, "not valid JSON"),
        ("manifest.json", lambda _: b"[]", "no format version"),
        ("manifest.json", lambda old: old.replace(b" 0.0", b" 0.1", 1), "json fails its checksum"),
        ("manifest.json", lambda old: old.replace(b'n": 3,', b'n": 4,', 1), "version 4 is newer"),
    ],
)
def test_damage_is_refused_in_one_line(bundle_copy, file, damage, cause):
    path = bundle_copy / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BundleError, match=cause) as refusal:
        OnnxScorer(bundle_copy)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("file", ["model.onnx", "pair.onnx", "tokenizer.json", "manifest.json"])
def test_a_missing_file_is_named(bundle_copy, file):
    (bundle_copy / file).unlink()
    with pytest.raises(BundleError, match=f"cannot read {file}"):
        OnnxScorer(bundle_copy)


def test_a_model_that_misses_a_probe_is_refused(tmp_path):
    bundle = Bundle.read(DEFAULT_BUNDLE)
    probe = bundle.manifest.probes[0]
    scores = probe.scores.model_copy(update={"toxicity": probe.scores.toxicity + 0.11})
    probes = [probe.model_copy(update={"scores": scores})]
    replace(bundle, manifest=bundle.manifest.model_copy(update={"probes": probes})).write(tmp_path)
    with pytest.raises(BundleError, match="probe 1 gives toxicity"):
        OnnxScorer(tmp_path)


def test_a_model_that_the_runtime_cannot_load_is_refused(tmp_path):
    bundle = Bundle.read(DEFAULT_BUNDLE)
    sums = checksums(b"not a graph", bundle.tokenizer, bundle.pair)
    manifest = bundle.manifest.model_copy(update={"checksums": sums})
    Bundle(manifest, b"not a graph", bundle.tokenizer, bundle.pair).write(tmp_path)
    with pytest.raises(BundleError, match="cannot be run"):
        OnnxScorer(tmp_path)


def test_an_unknown_provider_is_refused_with_the_known_ones():
    with pytest.raises(CccError, match=r"no provider 'Abacus'.*CPUExecutionProvider"):
        OnnxScorer(provider="Abacus")


def test_the_default_bundle_is_small_and_safely_named(default_scorer):
    assert sum(file.stat().st_size for file in DEFAULT_BUNDLE.iterdir()) < 30e6
    assert re.fullmatch(r"[\w.-]+", default_scorer.name)
