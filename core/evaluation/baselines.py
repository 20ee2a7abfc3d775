"""The other ways to make a compound clip, to compare ours with."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..models.adapter import NODE_PARTS
from ..motion import features
from ..motion.clip import Motion
from ..motion.planting import with_true_lengths
from ..motion.skeleton import ARMS, Floats, Part, with_trunk
from ..sampling.denoiser import advance
from ..sampling.sampler import Sampling
from ..sampling.tracks import Track
from ..training.batches import Clip, splice

_KEPT_ABOVE = 0.9


@dataclass
class FixedMasks(Sampling):
    """Our sampler, told which action is the upper body's instead of asking the adapter."""

    upper_first: tuple[bool, ...] = ()

    def claims(self, clean: Tensor, tracks: list[Track]) -> list[Track]:
        regions = [ARMS, frozenset({Part.LEGS})][:: 1 if self.upper_first[tracks[0].clip] else -1]
        return [replace(track, parts=parts) for track, parts in zip(tracks, regions, strict=True)]


def cut_and_join(upper: Motion, lower: Motion) -> Floats:
    """[frames, 26, 3]: one finished clip's upper body on another's legs."""
    clips = (Clip(features.encode(motion.points), "", ARMS) for motion in (upper, lower))
    return with_true_lengths(features.decode(splice(*clips)))


class AsPublished(Sampling):
    """The paper's sampler, for requests of one length with two simultaneous actions each."""

    @torch.inference_mode()
    def run(self) -> list[Motion]:
        layout, denoiser = self.stage([*self.wholes, *self.solos[0::2], *self.solos[1::2]])
        x = layout.windows(self.noise)[: len(self.wholes)]
        masks = x.new_zeros(2, len(x), 1, features.FEATURE_COUNT)
        for t, t_next in self.recipe.schedule():
            clean = denoiser.estimate(x.repeat(3, 1, 1), t).unflatten(0, (3, -1))
            x, *by_action = advance(x, clean, t, t_next)
            if t >= self.recipe.find_until:
                masks = self._masks(clean[0])
            if t >= self.recipe.join_below:
                for x_i, mask in zip(by_action, masks, strict=True):
                    x = x * (1 - mask) + x_i * mask
        return self.finish(x, self.solos)

    def _masks(self, clean: Tensor) -> Tensor:
        """[2 actions, clips, 1, 83] from the attention paid to each verb in the sentence."""
        attention = self.models.adapter.attention(self.joints(clean), self.encode(self.wholes))
        masks = clean.new_zeros(2, len(clean), 1, features.FEATURE_COUNT)
        for number, track in enumerate(self.solos):
            paid = attention[track.clip, :, self._verb_token(track)]
            on = (paid - paid.min()) / (paid.max() - paid.min() + 1e-12) > _KEPT_ABOVE
            for region in (with_trunk(ARMS), {Part.LEGS}):
                if on[[part in region for part in NODE_PARTS]].sum() >= 2:
                    masks[number % 2, track.clip, 0, features.columns_of(region).tolist()] = 1
        return masks

    def _verb_token(self, track: Track) -> int:
        prefix = up_to_verb(self.requests[track.clip].prompt, track.texts[0])
        return len(self.models.encoder([prefix])[0]) - 2


def up_to_verb(sentence: str, action: str) -> str:
    """Encoded by itself, this ends with the verb's token and then the end token."""
    return sentence[: sentence.index(action)] + action.split()[0]
