"""The paper's protocol on our corpus: every method on every pair of actions, repeated."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from ..files import replacing
from ..models.adapter import Adapter
from ..models.bundle import Models
from ..models.store import load_network, save_network
from ..models.text import TextBatch
from ..motion.clip import Motion
from ..motion.kinematics import Kinematics
from ..motion.signals import length
from ..motion.skeleton import JOINT_COUNT, Floats
from ..prompt.plan import plan
from ..prompt.request import Request
from ..prompt.splitter import caption
from ..sampling.sampler import Sampling
from ..sampling.schedule import Recipe
from ..training.adapter_task import adapter_task
from ..training.batches import ClipSource
from ..training.corpora.take import Take
from ..training.examples import build_examples
from ..training.loop import Task, fit
from . import metrics, physical
from .baselines import AsPublished, FixedMasks, cut_and_join, up_to_verb
from .judge import Judge, judge_task, judged_features
from .prompts import PAIRS, REPORT, SECONDS, TUNING, sentence, upper_comes_first
from .references import References

type Scores = dict[str, list[float]]
"""Each measure's value in each repeat."""

_BATCH = 22
_JUDGE_COMPOUNDS = 2652


@dataclass(frozen=True)
class Effort:
    repeats: int = 20
    every_nth_pair: int = 1
    judge_steps: int = 800
    adapter_steps: int = 600
    every_nth_example: int = 1


QUICK = Effort(repeats=2, every_nth_pair=7, judge_steps=120, adapter_steps=20, every_nth_example=20)


@dataclass
class Benchmark:
    """`cache` keeps the two networks that are trained for it, and `results` the finished rows."""

    models: Models
    takes: list[Take]
    cache: Path
    results: Path
    effort: Effort
    wording: int

    def __post_init__(self) -> None:
        self.pairs = range(0, len(PAIRS), self.effort.every_nth_pair)
        self.sentences = [sentence(pair, self.wording) for pair in self.pairs]
        self.training_takes = [take for take in self.takes if take.split == "train"]
        self.methods: dict[str, Callable[[Sequence[int], int], list[Floats]]] = {
            "Real references": self._real,
            "Backbone alone": lambda *job: self._points(
                Sampling(self.models, self._requests(*job, compose=False))
            ),
            "Fixed upper and lower masks": self._fixed,
            "Two clips cut and joined": self._joined,
            "As published": lambda *job: self._points(
                AsPublished(self._published, self._requests(*job))
            ),
            "Ours without step limits": lambda *job: self._points(
                Sampling(self.models, self._requests(*job), Recipe(find_until=0, join_below=0))
            ),
            "Ours": lambda *job: self._points(Sampling(self.models, self._requests(*job))),
        }
        # In one go, because a caching encoder writes its file whenever it meets a new text.
        actions = [(text, action.text) for text in self.sentences for action in plan(Request(text))]
        texts = [text for each in actions for text in (each[0], caption(each[1]))]
        self.models.encoder([*texts, *(up_to_verb(*each) for each in actions)])
        self.models.encoder(texts, self.models.backbone.reading)

    def row(self, method: str) -> Scores:
        stored = self.results / f"{method}.json"
        if stored.exists():
            return dict(json.loads(stored.read_bytes()))
        scores = defaultdict(list)
        for repeat in tqdm(range(self.effort.repeats), method, unit="repeat"):
            clips = [
                clip
                for pairs in batched(self.pairs, _BATCH, strict=False)
                for clip in self.methods[method](pairs, repeat)
            ]
            for name, value in self._score(clips, repeat).items():
                scores[name].append(value)
        with replacing(stored) as file:
            file.write_text(json.dumps(scores))
        return scores

    @cached_property
    def references(self) -> References:
        return References(
            [take for take in self.takes if take.split != "train"], np.random.default_rng(0)
        )

    def _score(self, clips: list[Floats], repeat: int) -> dict[str, float]:
        rng = np.random.default_rng(repeat)
        joints = [clip[:, :JOINT_COUNT] for clip in clips]
        shown = np.array(
            [
                [item.shown_by(body) for item in PAIRS[pair]]
                for pair, body in zip(self.pairs, map(Kinematics, joints), strict=True)
            ]
        )
        motions = self._embed(clips)
        tops = metrics.r_precision(motions, self._texts, rng)
        return {
            "Both actions": float(shown.all(axis=1).mean()),
            **{f"R@{top}": share for top, share in enumerate(tops, start=1)},
            "MM-Dist": float(length(motions - self._texts).mean()),
            "FID": metrics.frechet_distance(motions, self._real_embeddings),
            "Diversity": metrics.diversity(motions, rng),
            **{
                name: float(np.mean([measure(each) for each in joints]))
                for name, measure in physical.MEASURES.items()
            },
        }

    def _requests(
        self, pairs: Sequence[int], repeat: int, *, compose: bool = True
    ) -> list[Request]:
        return [
            Request(sentence(pair, self.wording), SECONDS, repeat * len(PAIRS) + pair, compose)
            for pair in pairs
        ]

    @staticmethod
    def _points(sampling: Sampling) -> list[Floats]:
        return [motion.points for motion in sampling.run()]

    def _real(self, pairs: Sequence[int], repeat: int) -> list[Floats]:
        return [
            self.references.compound(pair, np.random.default_rng([repeat, pair])) for pair in pairs
        ]

    def _fixed(self, pairs: Sequence[int], repeat: int) -> list[Floats]:
        order = tuple(map(upper_comes_first, pairs))
        return self._points(
            FixedMasks(self.models, self._requests(pairs, repeat), upper_first=order)
        )

    def _joined(self, pairs: Sequence[int], repeat: int) -> list[Floats]:
        def finished(half: int) -> list[Motion]:
            requests = zip(self._requests(pairs, repeat), pairs, strict=True)
            singles = [
                replace(each, prompt=PAIRS[pair][half].phrase(self.wording))
                for each, pair in requests
            ]
            return Sampling(self.models, singles).run()

        return list(map(cut_and_join, finished(0), finished(1)))

    @cached_property
    def _published(self) -> Models:
        """Our backbone, with an adapter trained on reconstruction alone."""
        file, device = self.cache / "published-adapter.safetensors", self.models.device
        examples = build_examples(self.training_takes)[:: self.effort.every_nth_example]
        single_actions = [replace(each, captions=each.captions[:3]) for each in examples]
        torch.manual_seed(0)
        task = adapter_task(
            ClipSource(single_actions, self.models.encoder), device, as_published=True
        )
        _fit(task, self.effort.adapter_steps, file)
        return replace(self.models, adapter=load_network(Adapter, file, device))

    @cached_property
    def _judge(self) -> Judge:
        file, rng = self.cache / "judge.safetensors", np.random.default_rng(0)
        references = References(self.training_takes, rng)
        pairs = np.resize(self.pairs, _JUDGE_COMPOUNDS // self.effort.every_nth_pair)
        features = judged_features([references.compound(pair, rng) for pair in pairs])
        texts = self.models.encoder(
            [sentence(pair, wording) for pair in pairs for wording in (TUNING, REPORT)]
        )
        torch.manual_seed(0)
        task = judge_task(
            features, [list(two) for two in batched(texts, 2, strict=True)], self.models.device
        )
        _fit(task, self.effort.judge_steps, file)
        return load_network(Judge, file, self.models.device)

    @cached_property
    def _real_embeddings(self) -> Floats:
        """Other draws than those of the references' own row."""
        draws = (self._real(self.pairs, self.effort.repeats + draw) for draw in range(4))
        return np.concatenate([self._embed(clips) for clips in draws])

    @cached_property
    def _texts(self) -> Floats:
        text = TextBatch.of(self.models.encoder(self.sentences), self.models.device)
        return self._judge.texts(text).cpu().numpy()

    def _embed(self, clips: list[Floats]) -> Floats:
        return self._judge.motions(judged_features(clips).to(self.models.device)).cpu().numpy()


def _fit(task: Task, steps: int, file: Path) -> None:
    fit(task, steps, file.with_suffix(".checkpoint"), partial(save_network, path=file))
