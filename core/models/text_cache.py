"""Text features kept in a file, for training and for machines without CLIP."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from .store import read_tensors, write_tensors
from .text import Reading

_BATCH = 128


class CachedEncoder:
    """A `TextEncoder` that loads CLIP only for texts which its file lacks, and then adds them."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self._path, self._device = path, device
        self._known: dict[str, Tensor] = {}
        if path.exists():
            tensors, counts = read_tensors(path)
            rows = tensors["tokens"].split(list(counts.values()))
            self._known = dict(zip(counts, rows, strict=True))

    def __call__(self, texts: Sequence[str], reading: Reading = Reading.WORDS) -> list[Tensor]:
        if missing := {text for text in texts if _key(text, reading) not in self._known}:
            self._add(sorted(missing, key=lambda text: (len(text), text)), reading)
        return [self._known[_key(text, reading)] for text in texts]

    def _add(self, texts: list[str], reading: Reading) -> None:
        from .clip import ClipEncoder

        clip = ClipEncoder(self._device)
        for start in tqdm(range(0, len(texts), _BATCH), "Encoding captions", unit="batch"):
            batch = texts[start : start + _BATCH]
            for text, rows in zip(batch, clip(batch, reading), strict=True):
                self._known[_key(text, reading)] = rows.half().cpu()
        counts = {text: len(rows) for text, rows in self._known.items()}
        write_tensors(self._path, {"tokens": torch.cat(list(self._known.values()))}, counts)


def _key(text: str, reading: Reading) -> str:
    return text if reading is Reading.WORDS else f"{reading}\n{text}"
