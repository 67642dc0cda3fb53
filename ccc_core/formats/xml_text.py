"""An export's text, without what XML forbids. Forums write out whatever a commenter pasted."""

import codecs
import re
from io import BufferedReader

_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]{1,8})|([0-9]{1,8}));")
_OPEN_REFERENCE = re.compile(r"&#?\w{0,9}\Z")


class XmlText:
    """A file for the parser. Raises `LookupError` if it declares an unknown encoding."""

    def __init__(self, file: BufferedReader) -> None:
        declared = _ENCODING.match(file.peek())
        encoding = declared[1].decode() if declared else "utf-8"
        "".encode(encoding)  # Refuses the codecs that are not for text, such as `zip`.
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        self._file, self._held_back = file, ""

    def read(self, size: int = -1, /) -> str:
        while True:
            chunk = self._file.read(size)
            text = self._held_back + self._decoder.decode(chunk, final=not chunk)
            cut = _OPEN_REFERENCE.search(text) if chunk else None
            text, self._held_back = (text[: cut.start()], cut[0]) if cut else (text, "")
            if text or not chunk:
                return _FORBIDDEN.sub(_stand_in, _REFERENCE.sub(_resolved_if_forbidden, text))


def _resolved_if_forbidden(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    character = chr(code) if code <= 0x10FFFF else "\0"
    return character if _FORBIDDEN.match(character) else reference[0]


def _stand_in(forbidden: re.Match[str]) -> str:
    """It must split no word. Nor may it be nothing, which could join `]]` and `>`."""
    return " " if forbidden[0].isspace() else "\N{ZERO WIDTH SPACE}"
