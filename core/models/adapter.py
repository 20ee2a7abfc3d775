"""Motion-Adapter (arXiv 2604.16135): which parts of a moving body a text is about."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..motion.skeleton import JOINT_COUNT, PARENTS, REST, SIDES, Part, indices
from .standardiser import Standardiser
from .text import TEXT_WIDTH, TextBatch

NODE_PARTS = (Part.LEFT_ARM, Part.RIGHT_ARM, Part.LEGS, Part.LEGS, Part.LEGS)
"""Module 3's nodes: the arms, the legs, and the root, which goes with the legs."""

_HEADS = 8
_LIMBS = ((("collar", "shoulder"), ("elbow", "wrist")), (("hip", "knee"), ("ankle", "foot")))
_PAIRS = [
    *(indices(f"{side}_{a}", f"{side}_{b}") for limb in _LIMBS for side in SIDES for a, b in limb),
    indices("pelvis", "spine1"),
    indices("spine2", "spine3"),
    indices("neck", "head"),
]
# The root's three pairs make every group three wide; a repeat changes no maximum.
_NODES = [[0, 1, 1], [2, 3, 3], [4, 5, 5], [6, 7, 7], [8, 9, 10]]


def _membership(groups: list[list[int]]) -> Tensor:
    """[members, groups] ones and zeros."""
    return F.one_hot(torch.tensor(groups)).amax(dim=1).T.float()


class Adapter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.config: dict[str, int] = {}
        self.text_scale = Standardiser(TEXT_WIDTH)
        self.words = nn.Sequential(nn.Linear(TEXT_WIDTH, 256), nn.GELU())
        bones = F.one_hot(torch.tensor(PARENTS[:JOINT_COUNT]).clamp(min=0), JOINT_COUNT).float()
        joints = bones + bones.T + torch.eye(JOINT_COUNT)
        to_pairs, to_nodes = _membership(_PAIRS), _membership(_NODES)
        pairs = to_pairs.T @ joints @ to_pairs
        nodes = to_nodes.T @ pairs @ to_nodes
        self.down = nn.ModuleList(
            [
                _Module(3, 64, 9, joints, torch.arange(JOINT_COUNT)[:, None], halves=True),
                _Module(64, 128, 5, joints, torch.tensor(_PAIRS), halves=True),
                _Module(128, 256, 3, pairs, torch.tensor(_NODES), halves=True),
            ]
        )
        self.up = nn.ModuleList(
            [
                _Module(256, 128, 5, nodes, to_nodes.argmax(1, keepdim=True), halves=False),
                _Module(128, 64, 9, pairs, to_pairs.argmax(1, keepdim=True), halves=False),
            ]
        )
        self.output = nn.Linear(64, 2 * 3)
        self.rest: Tensor
        self.register_buffer("rest", torch.tensor(REST[:JOINT_COUNT]).float(), persistent=False)

    def attention(self, joints: Tensor, text: TextBatch) -> Tensor:
        """[clips, 5 nodes, tokens] attention in module 3, for [clips, frames, 22, 3] joints.

        A node that the text is not about attends to no token, so a row may sum to less than one.
        """
        return self._encode(joints, self._words(text), text.valid)[1]

    def forward(self, joints: Tensor, text: TextBatch) -> tuple[Tensor, Tensor]:
        """The rebuilt joints, for frames a multiple of eight, and the `attention`."""
        words = self._words(text)
        x, attention = self._encode(joints, words, text.valid)
        for module in self.up:
            x, _ = module(x, words, text.valid)
        rebuilt = self.output(x).unflatten(-1, (2, 3)).transpose(2, 3).flatten(1, 2)
        return self.rest + rebuilt, attention

    def _words(self, text: TextBatch) -> Tensor:
        return self.words(self.text_scale(text.tokens))

    def _encode(self, joints: Tensor, words: Tensor, valid: Tensor) -> tuple[Tensor, Tensor]:
        x = 4 * (joints - self.rest)
        for module in self.down:
            x, attention = module(x, words, valid)
        return x, attention


class _Module(nn.Module):
    """Skeletal and temporal convolution, pooling or upsampling of joints, and cross-attention.

    Each output joint is the maximum of its row of `sources`; a row of one copies.
    """

    adjacency: Tensor
    sources: Tensor

    def __init__(
        self, inputs: int, width: int, kernel: int, adjacency: Tensor, sources: Tensor, halves: bool
    ) -> None:
        super().__init__()
        linked = adjacency.clamp(max=1) + 2 * torch.eye(len(adjacency))
        self.register_buffer("adjacency", linked / linked.sum(1, keepdim=True), persistent=False)
        self.register_buffer("sources", sources, persistent=False)
        self.halves = halves
        self.skeletal = nn.Linear(inputs, width)
        self.joint_identity = nn.Parameter(0.5 * torch.randn(len(adjacency), width))
        self.temporal = nn.Conv2d(
            width, width, (kernel, 1), (2 if halves else 1, 1), ((kernel - 1) // 2, 0)
        )
        self.node_identity = nn.Parameter(0.5 * torch.randn(len(sources), width))
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(256, 2 * width)
        self.merge = nn.Linear(width, width)

    def forward(self, x: Tensor, words: Tensor, valid: Tensor) -> tuple[Tensor, Tensor]:
        """[clips, frames, joints, width] features, and [clips, joints, tokens] attention."""
        x = F.gelu(self.skeletal(self.adjacency @ x) + self.joint_identity)
        if not self.halves:
            x = x.repeat_interleave(2, dim=1)
        x = F.gelu(self.temporal(x.permute(0, 3, 1, 2))).permute(0, 2, 3, 1)
        x = self.norm(x[:, :, self.sources].amax(dim=3) + self.node_identity)

        query = self.query(x).flatten(1, 2).unflatten(-1, (_HEADS, -1)).transpose(1, 2)
        key, value = self.key_value(words).unflatten(-1, (2, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        scores = (query @ key.mT * query.shape[-1] ** -0.5).float()
        scores = scores.masked_fill(~valid[:, None, None], -torch.inf)
        # One more score, for no token at all, lets a node ignore the text.
        attention = F.pad(scores, (0, 1), value=2.0).softmax(-1)[..., :-1]
        attended = (attention.to(value.dtype) @ value).transpose(1, 2).reshape(x.shape)
        return x + self.merge(attended), attention.unflatten(2, x.shape[1:3]).mean(dim=(1, 2))
