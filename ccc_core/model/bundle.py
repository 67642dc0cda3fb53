"""Reads and writes a bundle: a folder with a model, its tokenizer and a manifest."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import count, takewhile
from pathlib import Path
from typing import Self

import orjson
from pydantic import ValidationError

from ccc_core.errors import CccError
from ccc_core.model.manifest import FORMAT_VERSION, Manifest
from ccc_core.storage.atomic import atomically

DEFAULT_BUNDLE = Path(__file__).parent / "default"
NAMES = DEFAULT, FAST, FULL, MULTILINGUAL = "default", "fast", "full", "multilingual"
FIRST_FILE = "first.onnx"
MODEL_FILE = "model.onnx"
POST_FILE = "post.onnx"
PAIR_FILE = "pair.onnx"
LINE_FILE = "line.npz"
TOKENIZER_FILE = "tokenizer.json"
MANIFEST_FILE = "manifest.json"
# Seals the rest of the manifest, where one flipped digit would silently move a threshold.
SEAL_KEY = "manifest_checksum"
# Git hosts warn of a file over 50 MB, so a longer one goes on in `NAME.2`, `NAME.3` and so on.
PART_BYTES = 49_500_000


class BundleError(CccError):
    """A bundle is missing, damaged, too new, or gives wrong scores on this machine."""

    def __init__(self, folder: Path, problem: str) -> None:
        super().__init__(f"model bundle {folder}: {' '.join(problem.split())}")


@dataclass(frozen=True)
class Bundle:
    """Held in memory, so the bytes that were checked are the bytes that run."""

    manifest: Manifest
    files: Mapping[str, bytes]

    @classmethod
    def read(cls, folder: Path) -> Self:
        manifest, folder = read_manifest(folder), _located(folder)
        names = [MODEL_FILE, TOKENIZER_FILE]
        names += [POST_FILE] * (manifest.cut_offs is not None)
        names += [name for name in (FIRST_FILE, LINE_FILE) if name in manifest.checksums]
        names += [PAIR_FILE] * ("in_context" in (manifest.outputs or ()))
        files = {name: _read(folder, name) for name in names}
        for name, checksum in checksums(files).items():
            if manifest.checksums.get(name) != checksum:
                raise BundleError(folder, f"{name} fails its checksum: damaged or partly copied")
        return cls(manifest, files)

    def write(self, folder: Path) -> None:
        """The folder appears whole or not at all, and never replaces one that has files."""
        require_vacant(folder)
        fields = self.manifest.model_dump(mode="json")
        sealed = fields | {SEAL_KEY: _seal(fields)}
        try:
            with atomically(folder) as draft:
                draft.mkdir()
                for name, content in self.files.items():
                    for part, piece in zip(_parts(draft, name), self._cut(content), strict=False):
                        part.write_bytes(piece)
                layout = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
                (draft / MANIFEST_FILE).write_bytes(orjson.dumps(sealed, option=layout))
        except OSError as error:
            raise BundleError(folder, f"cannot be written: {error.strerror}") from error

    def _cut(self, content: bytes) -> list[bytes]:
        """Before format 4, a file is whole however long it is."""
        if len(content) <= PART_BYTES or not self.manifest.cut_offs:
            return [content]
        return [content[at : at + PART_BYTES] for at in range(0, len(content), PART_BYTES)]


def checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def require_vacant(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BundleError(folder, "already exists; choose a new folder")


def multilingual_bundle() -> Path | None:
    """The bundle for other languages, if its package is installed."""
    package = find_spec("ccc_multilingual")
    return Path(package.origin).parent / "bundle" if package and package.origin else None


def bundle_path(given: Path | str) -> Path:
    """A bare name is the built-in bundle. `./fast` is a folder, which `Path` would forget."""
    path = Path(given)
    return path.absolute() if str(path) in NAMES and str(path) != str(given) else path


def _located(folder: Path) -> Path:
    if (name := str(folder)) not in NAMES:
        return folder
    if not (found := multilingual_bundle() if name == MULTILINGUAL else DEFAULT_BUNDLE):
        raise BundleError(folder, "is not installed; in a clone, run `pip install ./multilingual`")
    return found


def read_manifest(folder: Path) -> Manifest:
    manifest, name = _parse_manifest(_located(folder)), str(folder)
    if name not in (FAST, FULL) or not (cut_offs := manifest.cut_offs):
        return manifest
    chosen = cut_offs.model_copy(update={"suspicion": cut_offs.fast if name == FAST else None})
    return manifest.model_copy(update={"label": f"{manifest.label}-{name}", "cut_offs": chosen})


def _parse_manifest(folder: Path) -> Manifest:
    try:
        fields = orjson.loads(_read(folder, MANIFEST_FILE))
    except orjson.JSONDecodeError as error:
        raise BundleError(folder, f"{MANIFEST_FILE} is not valid JSON: {error}") from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise BundleError(folder, f"{MANIFEST_FILE} has no format version")
    if version > FORMAT_VERSION:
        problem = f"format version {version} is newer than {FORMAT_VERSION}; upgrade ccc-router"
        raise BundleError(folder, problem)
    if fields.pop(SEAL_KEY, None) != _seal(fields):
        raise BundleError(folder, f"{MANIFEST_FILE} fails its checksum: damaged or edited")
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise BundleError(folder, f"{MANIFEST_FILE}: {field}: {first['msg']}") from error


def _seal(fields: dict[str, object]) -> str:
    return hashlib.sha256(orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _parts(folder: Path, name: str) -> Iterator[Path]:
    yield folder / name
    yield from (folder / f"{name}.{number}" for number in count(2))


def _read(folder: Path, name: str) -> bytes:
    parts = _parts(folder, name)
    try:
        return b"".join(map(Path.read_bytes, [next(parts), *takewhile(Path.exists, parts)]))
    except OSError as error:
        raise BundleError(folder, f"cannot read {name}: {error.strerror}") from error
