"""Whole training runs: from a corpus to a backbone folder. Run again, each goes on."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from ..errors import ModelError, RequestError
from ..models.backbones.flow import Flow
from ..models.backbones.folders import LOADERS, find_backbone
from ..models.backbones.interface import Backbone
from ..models.backbones.mdm import Mdm
from ..models.backbones.motiondiffuse import MotionDiffuse
from ..models.bundle import Models
from ..models.store import ADAPTER_FILE, BACKBONE_FILE, REPERTOIRE_FILE, load_network, save_network
from ..models.text_cache import CachedEncoder
from ..prompt.vocabulary import key_words
from . import team
from .adapter_task import adapter_task
from .backbone_task import backbone_task
from .batches import ClipSource
from .corpora.folders import read_corpus
from .corpora.studio import SHORTEST_FRAMES
from .examples import (
    PATTERN_SHARE,
    WORDINGS,
    build_examples,
    described_examples,
    with_fewer_captions,
)
from .loop import Task, fit
from .published_tasks import mdm_task, motiondiffuse_task
from .repertoires import extended, repertoire
from .teaching import remembered, reworded, teaching_task

NETWORKS: dict[str, tuple[type[Backbone], Callable[..., Task]]] = {
    "ours": (Flow, backbone_task),
    "mdm": (Mdm, mdm_task),
    "motiondiffuse": (MotionDiffuse, motiondiffuse_task),
}
_TEXTS = "texts.safetensors"
_MOST_MEMORIES = 240


@dataclass(frozen=True)
class Plan:
    """`size` may overrule the network's width and layers, and the frames in a batch.

    `captions` limits their number. Each drill is put in so many `wordings`.
    """

    network: str
    steps: int
    adapter_steps: int
    size: dict[str, int]
    captions: int | None = None
    drills: float = PATTERN_SHARE
    wordings: int = WORDINGS
    teacher: Path | None = None

    def __post_init__(self) -> None:
        least = 320 if self.network == "motiondiffuse" else 64
        if (width := self.size.get("width", least)) % 64 or width < least:
            raise RequestError(f"The width must be a multiple of 64, from {least} up.")
        if not 0 <= self.drills < 1:
            raise RequestError("The share of drills must be at least 0 and under 1.")
        if self.wordings < 1:
            raise RequestError("A drill needs at least one wording.")
        if self.teacher and self.network != "ours":
            raise RequestError("Only a backbone of our own kind can learn from a teacher.")


def train(corpus: Path, folder: Path, plan: Plan) -> None:
    kind, make_task = NETWORKS[plan.network]
    teacher = plan.teacher and _our_backbone(plan.teacher, folder)
    takes = [take for take in read_corpus(corpus) if take.split == "train"]
    if not (examples := build_examples(takes, plan.drills, plan.wordings)):
        raise ModelError(f"{corpus} has no captioned training take that lasts over a second.")
    if plan.captions:
        examples = with_fewer_captions(examples, plan.captions)
    with team.joined() as device:
        checkpoint = _claim(folder, "pupil" if teacher else "backbone")
        encoder = CachedEncoder(folder / _TEXTS, device)
        if plan.adapter_steps:
            torch.manual_seed(0)
            task, file = adapter_task(ClipSource(examples, encoder), device), folder / ADAPTER_FILE
            save = partial(save_network, path=file)
            fit(task, plan.adapter_steps, file.with_suffix(".checkpoint"), save)
        source = ClipSource(examples, encoder, kind.reading)
        if kind is Flow and team.leads():
            repertoire(examples, encoder).save(folder / REPERTOIRE_FILE)
        if teacher:
            make_task = partial(make_task, teacher=load_network(Flow, teacher, device))
        torch.manual_seed(0)
        task = make_task(source, device, **plan.size)
        fit(task, plan.steps, checkpoint, lambda network: network.save(folder))


def finetune(clips: Path, start: Path, folder: Path, steps: int) -> None:
    """Teach the backbone in `start` the captioned `clips`."""
    marker = _our_backbone(start, folder)
    takes = [take for take in read_corpus(clips) if take.split == "train"]
    if not (lessons := described_examples(takes, SHORTEST_FRAMES)):
        raise ModelError(f"{clips} has no captioned clip to learn from.")
    words = {word for each in lessons for text in each.captions for word in key_words(text)}
    with team.joined() as device:
        checkpoint = _claim(folder, "finetune")
        encoder = CachedEncoder(folder / _TEXTS, device)
        models = Models.load(encoder, device, start)
        memories = ClipSource(remembered(models, words, min(10 * steps, _MOST_MEMORIES)), encoder)
        if models.repertoire and team.leads():
            extended(models.repertoire, lessons, encoder).save(folder / REPERTOIRE_FILE)
            save_network(models.adapter, folder / ADAPTER_FILE)
        source = ClipSource(list(map(reworded, lessons)), encoder)
        task = teaching_task(load_network(Flow, marker, device), source, memories)
        fit(task, steps, checkpoint, lambda network: network.save(folder))


def _our_backbone(start: Path, folder: Path) -> Path:
    """The file in `start` that a run into `folder` learns from."""
    marker = find_backbone(start)
    if marker.name != BACKBONE_FILE:
        raise ModelError(f"Only a backbone of our own kind can be learnt from, and {start} is not.")
    if marker.parent.resolve() == folder.resolve():
        raise ModelError(f"{folder} is the backbone to learn from. Train into another folder.")
    return marker


def _claim(folder: Path, run: str) -> Path:
    """The run's checkpoint. Another backbone is not written over, and a killed run is swept up."""
    checkpoint = folder / f"{run}.checkpoint"
    if not checkpoint.exists() and any((folder / name).exists() for name in LOADERS):
        raise ModelError(f"{folder} already holds a backbone. Train into another folder.")
    for leftover in folder.glob("**/.partial-*") if team.leads() else ():
        shutil.rmtree(leftover)
    team.wait()
    return checkpoint
