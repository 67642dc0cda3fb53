import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, BundleError, OnnxScorer
from ccc_core.model.bundle import Bundle, checksums, read_manifest
from ccc_stream.settings.models import ModelSettings
from tests.support import TINY_BUNDLE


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
        ("post.onnx", flip_a_byte, "post.onnx fails its checksum"),
        ("tokenizer.json", flip_a_byte, "tokenizer.json fails its checksum"),
        ("manifest.json", halve, "not valid JSON"),
        ("manifest.json", lambda _: b"[]", "no format version"),
        ("manifest.json", lambda old: old.replace(b" 0.0", b" 0.1", 1), "json fails its checksum"),
        ("manifest.json", lambda old: old.replace(b'n": 4,', b'n": 5,', 1), "version 5 is newer"),
    ],
)
def test_damage_is_refused_in_one_line(bundle_copy, file, damage, cause):
    path = bundle_copy / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BundleError, match=cause) as refusal:
        OnnxScorer(bundle_copy)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "file", ["model.onnx", "post.onnx", "pair.onnx", "tokenizer.json", "manifest.json"]
)
def test_a_missing_file_is_named(bundle_copy, file):
    (bundle_copy / file).unlink()
    with pytest.raises(BundleError, match=f"cannot read {file}"):
        OnnxScorer(bundle_copy)


def test_a_long_file_is_kept_in_parts_and_each_is_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("ccc_core.model.bundle.PART_BYTES", 10**7)
    (bundle := Bundle.read(DEFAULT_BUNDLE)).write(tmp_path)
    assert max(file.stat().st_size for file in tmp_path.iterdir()) == 10**7
    assert Bundle.read(tmp_path) == bundle
    (tmp_path / "model.onnx.3").unlink()
    with pytest.raises(BundleError, match=r"model\.onnx fails its checksum"):
        Bundle.read(tmp_path)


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
    files = {**bundle.files, "model.onnx": b"not a graph"}
    manifest = bundle.manifest.model_copy(update={"checksums": checksums(files)})
    Bundle(manifest, files).write(tmp_path)
    with pytest.raises(BundleError, match="cannot be run"):
        OnnxScorer(tmp_path)


def test_an_unknown_provider_is_refused_with_the_known_ones():
    with pytest.raises(CccError, match=r"no provider 'Abacus'.*CPUExecutionProvider"):
        OnnxScorer(provider="Abacus")


def test_the_default_bundle_is_small_and_safely_named(default_scorer):
    assert sum(file.stat().st_size for file in DEFAULT_BUNDLE.iterdir()) < 35e6
    assert re.fullmatch(r"[\w.-]+", default_scorer.name)


def test_the_english_names_share_their_weights_and_differ_in_their_suspicion(default_scorer):
    default, fast, full = (read_manifest(Path(name)) for name in ("default", "fast", "full"))
    assert default == default_scorer.manifest
    assert default.checksums == fast.checksums == full.checksums
    assert len({default.name, fast.name, full.name}) == 3
    assert fast.cut_offs.suspicion.sentence > default.cut_offs.suspicion.sentence
    assert full.cut_offs.suspicion is None


def test_a_folder_does_not_shadow_a_built_in_name(tmp_path, monkeypatch):
    shutil.copytree(TINY_BUNDLE, tmp_path / "fast")
    built_in, own = read_manifest(Path("fast")).name, OnnxScorer(TINY_BUNDLE).name
    monkeypatch.chdir(tmp_path)
    for given, name in (("fast", built_in), ("./fast", own), ("fast/", own)):
        assert OnnxScorer(given).name == ModelSettings(model=given).scorer().name == name


def test_a_bundle_that_is_not_installed_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("ccc_core.model.bundle.find_spec", lambda _: None)
    with pytest.raises(CccError, match=r"not installed.*pip install \./multilingual"):
        OnnxScorer("multilingual")
