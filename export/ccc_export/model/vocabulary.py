"""Prunes the encoder's vocabulary, which is four fifths of its weights."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import orjson
import wordfreq
from tokenizers import Tokenizer

from ccc_core.errors import CccError

_COMMON_WORDS = 40_000
_CAPITALISED_SHARE = 0.15
# These put no space before a word, and a piece that starts with one is another piece.
_UNSPACED, _NO_SPACE = ("ja", "zh"), "、"


def prune(
    tokenizer: Tokenizer, size: int, languages: Iterable[str], texts: Mapping[str, Sequence[str]]
) -> tuple[Tokenizer, list[int]]:
    """Keeps the pieces that those languages use most, and gives their former ids.

    Use is judged by `wordfreq`'s word lists, and by `texts`, which are by language.
    """
    spec = orjson.loads(tokenizer.to_str()) | {"truncation": None, "padding": None}
    if spec["model"]["type"] != "Unigram":
        raise CccError("only a SentencePiece vocabulary, such as XLM-R's, can be pruned")
    tokenizer = Tokenizer.from_str(orjson.dumps(spec).decode())
    use: Counter[int] = Counter()
    for language in languages:
        for counted in (_common_words(language), dict.fromkeys(texts.get(language, ()), 1.0)):
            use |= _shares(tokenizer, counted)

    pieces = spec["model"]["vocab"]
    # The special tokens that frame a window come first, and so keep their ids.
    framing = [each for each in spec["added_tokens"] if each["id"] <= spec["model"]["unk_id"]]
    letters = [at for at, (piece, _) in enumerate(pieces) if len(piece) == 1 and ord(piece) < 0x530]
    ranked = [*(each["id"] for each in framing), *letters, *(at for at, _ in use.most_common())]
    kept = sorted(list(dict.fromkeys(ranked))[:size])
    spec["model"]["vocab"], spec["added_tokens"] = [pieces[at] for at in kept], framing
    return Tokenizer.from_str(orjson.dumps(spec).decode()), kept


def _common_words(language: str) -> dict[str, float]:
    if language not in wordfreq.available_languages():
        return {}
    frequencies = wordfreq.get_frequency_dict(language)
    words = {word: frequencies[word] for word in wordfreq.top_n_list(language, _COMMON_WORDS)}
    if language in _UNSPACED:
        return {_NO_SPACE + word: share for word, share in words.items()}
    return {word.title(): share * _CAPITALISED_SHARE for word, share in words.items()} | words


def _shares(tokenizer: Tokenizer, counted: Mapping[str, float]) -> Counter[int]:
    counts: dict[int, float] = {}
    encodings = tokenizer.encode_batch(list(counted), add_special_tokens=False)
    for encoding, count in zip(encodings, counted.values(), strict=True):
        for piece in encoding.ids:
            counts[piece] = counts.get(piece, 0) + count
    total = sum(counts.values())
    return Counter({piece: round(1e12 * count / total) for piece, count in counts.items()})
