"""Read a Word file as it shows with every tracked change accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

from data.readers.columns import Rows
from data.readers.documents import Document, refusing_damage

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Each holds a copy of what is also elsewhere.
_COPIES = (f"{_W}moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_UNSHOWN = (f"{_W}del", f"{_W}txbxContent")


def word_blocks(data: bytes) -> list[str | Rows]:
    return word_document(data).blocks


def word_document(data: bytes) -> Document:
    import docx

    with refusing_damage("Word"):
        file = docx.Document(io.BytesIO(data))
        reading = _Reading(file.styles.element)
        blocks = list(reading.blocks(file.element.body))
        return Document(blocks, reading.unshown + [comment.text for comment in file.comments])


def with_name_marked(runs: list[tuple[str, bool]]) -> str:
    """A bold name may be all that marks the speaker. A tab says the same in plain text."""
    text = "".join(words for words, _ in runs)
    # A stamp in plain type may come first.
    plain = (
        i
        for i, (words, bold) in enumerate(runs)
        if not bold and not re.fullmatch(r"[\W\d]*", words)
    )
    plain_from = next(plain, 0) if any(bold for _, bold in runs[:3]) else 0
    lead = "".join(words for words, _ in runs[:plain_from])
    rest = text[len(lead) :]
    if (
        lead.strip()
        and (lead[-1] + rest[0]).strip() != lead[-1] + rest[0]
        and rest.strip()[0] not in ":：[(（【-–—0123456789"
        and lead.strip()[-1].isalnum()
        and not rest.lstrip(" ").startswith(("\n", "\t"))
    ):
        return f"{lead.rstrip(' ')}\t{rest.lstrip(' ')}"
    return text


class _Reading:
    def __init__(self, styles: Any) -> None:
        self._styles = {x.get(f"{_W}styleId"): x for x in styles.iter(f"{_W}style")}
        self.unshown: list[str] = []

    def blocks(self, parent: Any) -> Iterator[str | Rows]:
        for element in parent:
            if element.tag == f"{_W}p":
                yield self._paragraph(element)
            elif element.tag == f"{_W}tbl":
                yield [
                    [
                        "\n".join(map(self._paragraph, x.findall(f".//{_W}p")))
                        for x in row.iter(f"{_W}tc")
                    ]
                    for row in element.iter(f"{_W}tr")
                ]
            elif element.tag not in (*_COPIES, *_UNSHOWN):
                yield from self.blocks(element)

    def _paragraph(self, paragraph: Any) -> str:
        style = self._style(paragraph.find(f"{_W}pPr/{_W}pStyle"))
        runs, unshown = [], []
        for run in paragraph.iter(f"{_W}r"):
            words = "".join(
                (x.text or "")
                if x.tag in (f"{_W}t", f"{_W}delText")
                else _CHARACTERS.get(x.tag, "")
                for x in run
            )
            around = {x.tag for x in run.iterancestors(*_COPIES, *_UNSHOWN)}
            formats = (run, self._style(run.find(f"{_W}rPr/{_W}rStyle")), style)
            if not around and not _is_on("vanish", formats):
                runs.append((words, _is_on("b", formats)))
            elif around.isdisjoint(_COPIES):
                unshown.append(words)
        self.unshown += ["".join(unshown)] * bool(unshown)
        text = with_name_marked(runs)
        name = "" if style is None else style.find(f"{_W}name").get(f"{_W}val", "")
        return f"# {text}" if text.strip() and name.lower().startswith("heading") else text

    def _style(self, reference: Any) -> Any:
        return None if reference is None else self._styles.get(reference.get(f"{_W}val"))


def _is_on(switch: str, formats: tuple[Any, ...]) -> bool:
    """The nearest that sets it decides, and it can set it to off."""
    for owner in formats:
        if owner is not None and (found := owner.find(f"{_W}rPr/{_W}{switch}")) is not None:
            return found.get(f"{_W}val") not in ("0", "false", "off")
    return False
