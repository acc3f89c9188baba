"""A small convolutional network reads each slot's patches, and a transformer then judges all slots jointly."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks import TransformerBlock, make_conv_block
from vision.model import channels

POSITION_FREQUENCIES = (0.2, 0.45, 1.0)
"""In radians per hole pitch."""
PIXEL_COUNT, SHAPE_LENGTH, PATCH_WIDTH = 20, 5, 128
EMBEDDING_LENGTH, LOG_OFFSET = 16, 0.04
OFFSET_GAIN = 0.15
"""Brings POINT_OFFSETS to the range of the other outputs."""


class SlotNetwork(nn.Module):
    """Its inputs are those of `vision.model.patches.build_slot_inputs`."""

    def __init__(self, width: int = 160, depth: int = 4) -> None:
        super().__init__()
        frequencies = torch.block_diag(*[torch.tensor([POSITION_FREQUENCIES])] * 2)
        self.register_buffer("frequencies", frequencies, persistent=False)
        # Subtracts from each value of flattened RGB triples the mean of its pixel's three channels.
        self.register_buffer("to_chroma", torch.block_diag(*[torch.eye(3) - 1 / 3] * PIXEL_COUNT), persistent=False)
        self.patch_encoder = nn.Sequential(
            *(make_conv_block(*shape) for shape in ((6, 32, 2, 2), (32, 32), (32, 64, 2, 2), (64, 64))),
            nn.Flatten(),
            nn.Linear(4 * channels.PATCH_SIDE**2, PATCH_WIDTH),
        )
        self.patch_embedding = nn.Sequential(
            nn.Linear(2 * PATCH_WIDTH + SHAPE_LENGTH + 3, 256), nn.ReLU(), nn.Linear(256, width)
        )
        input_length = 9 * PIXEL_COUNT + 4 * len(POSITION_FREQUENCIES) + 3
        self.embedding = nn.Sequential(nn.Linear(input_length, 192), nn.ReLU(), nn.Linear(192, width))
        self.blocks = nn.ModuleList(TransformerBlock(width) for _ in range(depth))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, channels.POINT_LOG_ERRORS.stop)
        self.pair_head = nn.Linear(width, EMBEDDING_LENGTH + 1)
        gains = torch.ones(channels.POINT_LOG_ERRORS.stop)
        gains[channels.POINT_OFFSETS] = OFFSET_GAIN
        self.register_buffer("output_gains", gains, persistent=False)
        self.head.weight.data *= 0.2

    def embed_slots(self, patches: Tensor, pixels: Tensor, offsets: Tensor, kinds: Tensor, shapes: Tensor) -> Tensor:
        """One token for each slot, of any number of boards."""
        logs, phases = (pixels + LOG_OFFSET).log() + 0.8, offsets @ self.frequencies
        colors = [pixels * 3 - 1.4, logs, logs @ self.to_chroma * 3, phases.sin(), phases.cos(), kinds * 2]
        features = functional.relu(self.patch_encoder(patches)).reshape(-1, 2 * PATCH_WIDTH)
        return self.embedding(torch.cat(colors, 1)) + self.patch_embedding(torch.cat([features, shapes, kinds * 2], 1))

    def classify_tokens(self, tokens: Tensor, biases: Tensor) -> tuple[Tensor, Tensor]:
        """Each slot's channels, and its color embedding. `biases` is (board, head, slot, slot)."""
        for block in self.blocks:
            tokens = block(tokens, biases)
        tokens = self.norm(tokens)
        return self.head(tokens) * self.output_gains, self.pair_head(tokens)

    def forward(
        self, patches: Tensor, pixels: Tensor, offsets: Tensor, kinds: Tensor, shapes: Tensor, biases: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For one board."""
        tokens = self.embed_slots(patches, pixels, offsets, kinds, shapes)
        return self.classify_tokens(tokens.reshape(1, -1, int(tokens.shape[1])), biases)
