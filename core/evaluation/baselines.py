"""The other ways to make a compound clip, to compare ours with."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..models.adapter import NODE_PARTS
from ..motion import features
from ..motion.clip import Motion
from ..motion.planting import with_true_lengths
from ..motion.skeleton import ARMS, Floats, Part, with_trunk
from ..prompt.splitter import caption
from ..sampling.sampler import Sampling
from ..sampling.tracks import Track
from ..training.batches import Clip, splice

_KEPT_ABOVE = 0.9


@dataclass
class FixedMasks(Sampling):
    """Our sampler, told which action is the upper body's instead of asking the adapter."""

    upper_first: tuple[bool, ...] = ()

    def claims(self, sketches: list[Floats], tracks: list[Track]) -> list[Track]:
        upper = (self.upper_first[track.clip] == (track.actions == (0,)) for track in tracks)
        regions = (ARMS if flag else frozenset({Part.LEGS}) for flag in upper)
        return [replace(track, parts=parts) for track, parts in zip(tracks, regions, strict=True)]


def cut_and_join(upper: Motion, lower: Motion) -> Floats:
    """[frames, 26, 3]: one finished clip's upper body on another's legs."""
    clips = (Clip(features.encode(motion.points), "", ARMS) for motion in (upper, lower))
    return with_true_lengths(features.decode(splice(*clips)))


class AsPublished(Sampling):
    """The paper's sampler, for requests of one length with two simultaneous actions each."""

    @torch.inference_mode()
    def run(self) -> list[Motion]:
        sentences = (caption(str(request.prompt)) for request in self.requests)
        self.wholes = [replace(t, caption=c) for t, c in zip(self.wholes, sentences, strict=True)]
        denoiser = self.stage([*self.wholes, *self.solos])
        # By clip, a layout has the whole prompt's strip and then each action's.
        shape, width = (len(self.wholes), 3, -1), self.canvas.width
        x = denoiser.layout.spread(self.canvas.noise)
        masks = x.new_zeros(2, len(self.wholes), 1, width)
        for step in self.steps:
            clean = denoiser.estimate(x, step)
            x, *by_action = denoiser.advance(x, clean, step).unflatten(0, shape).unbind(1)
            if step.level >= self.recipe.find_until:
                masks = self._masks(clean.unflatten(0, shape)[:, 0])
            if step.level >= self.recipe.join_below:
                for x_i, mask in zip(by_action, masks, strict=True):
                    x = x * (1 - mask) + x_i * mask
            x = denoiser.layout.spread(joined := x.flatten(0, 1))
        return self.finish(self.native(joined), self.solos)

    def _masks(self, clean: Tensor) -> Tensor:
        """[2 actions, clips, 1, width] from the attention paid to each verb in the sentence."""
        joints = self.joints(self.native(clean.flatten(0, 1)))
        attention = self.models.adapter.attention(joints, self.captions.words(self.wholes))
        masks = clean.new_zeros(2, len(clean), 1, self.canvas.width)
        for number, track in enumerate(self.solos):
            paid = attention[track.clip, :, self._verb_token(track)]
            on = (paid - paid.min()) / (paid.max() - paid.min() + 1e-12) > _KEPT_ABOVE
            for region in (with_trunk(ARMS), {Part.LEGS}):
                if on[[part in region for part in NODE_PARTS]].sum() >= 2:
                    columns = features.columns_of(region)[self.backbone.space.follows]
                    masks[number % 2, track.clip, 0, columns.tolist()] = 1
        return masks

    def _verb_token(self, track: Track) -> int:
        action = self.plans[track.clip][track.actions[0]]
        prefix = up_to_verb(str(self.requests[track.clip].prompt), action.text)
        return len(self.models.encoder([prefix])[0]) - 2


def up_to_verb(sentence: str, action: str) -> str:
    """Encoded by itself, this ends with the verb's token and then the end token."""
    return sentence[: sentence.index(action)] + action.split()[0]
