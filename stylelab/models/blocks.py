"""The transformer block that BART, GPT-2 and BERT share.

States are flat, [tokens, width], so nothing is padded. Positions and attention are free to describe a tree of tokens,
which transformers' own models do not all allow.
"""

from dataclasses import dataclass, field

from torch import Tensor, nn
from torch.nn.functional import gelu

from stylelab.models.adapters import Adapted
from stylelab.models.attention import Sight, Texts


@dataclass
class Context:
    """What a stack holds of a batch between passes. Keys and values are [tokens, 2 * width]."""

    caching: bool = False
    cache: dict["Block", Tensor] = field(default_factory=dict)  # with room to grow
    memory: dict["Block", Tensor] = field(default_factory=dict)  # of an encoder's states
    sources: Texts | None = None  # what that encoder read
    paid: list[Tensor] | None = None  # if a list, each block adds the attention that first tokens pay

    def extend(self, block: "Block", new: Tensor, total: int) -> Tensor:
        """The keys and values so far, `total` tokens with the new ones."""
        if not self.caching:
            return block.stored(new)
        used, held = total - len(new), self.cache.get(block)
        if held is None or len(held) < total:
            self.cache[block] = block.stored(new[:1]).new_empty(2 * total + 64, new.shape[1])
            if held is not None:
                self.cache[block][:used] = held[:used]
        self.cache[block][used:total] = new
        return self.cache[block]


class Block(nn.Module):
    """Self-attention, cross-attention if it has the layers for it, and a feed-forward network."""

    def __init__(
        self, linears: dict[str, Adapted], norms: dict[str, nn.LayerNorm], heads: int, gpt: bool = False
    ) -> None:
        """A GPT normalises before each part, and approximates GELU; the others normalise after."""
        super().__init__()
        self.linears, self.norms, self.heads, self.gpt = nn.ModuleDict(linears), nn.ModuleDict(norms), heads, gpt

    @property
    def int8(self) -> bool:
        return self.linears["feed_in"].precision == "int8"

    def stored(self, held: Tensor) -> Tensor:
        """Keys and values as attention will read them. Half precision errs by less than int8 products do."""
        return held.bfloat16() if self.int8 and not held.requires_grad else held

    def remember(self, states: Tensor) -> Tensor:
        """An encoder's states as this block's keys and values."""
        return self.stored(self.linears["memory"].forward(states))

    def forward(self, x: Tensor, sight: Sight, context: Context, across: Sight | None = None) -> Tensor:
        """`sight` says which tokens each attends to, and `across` which of an encoder's."""
        for part, norm in self.norms.items():
            y = norm.forward(x) if self.gpt else x
            y = self.linears[f"{part}_in"].forward(y)
            if part == "self":
                queries, new = y.tensor_split([x.shape[1]], 1)
                held = context.extend(self, new, len(sight.parents))
                y = sight.attend(queries, held, self.heads)
                if context.paid is not None:
                    context.paid.append(sight.paid(queries, held, self.heads))
            elif across and part == "cross":
                y = across.attend(y, context.memory[self], self.heads)
            else:
                # The true GELU is four times as fast as a GPT's own, and differs by far less than int8 does.
                y = gelu(y, approximate="tanh" if self.gpt and not self.int8 else "none")
            y = self.linears[f"{part}_out"].forward(y).add_(x)
            x = y if self.gpt else norm.forward(y)
        return x


class Stack(nn.Module):
    """Embeddings and blocks. A GPT's one further norm comes last, and the others' first."""

    words: Tensor
    positions: Tensor

    def __init__(self, words: Tensor, positions: Tensor, norm: nn.LayerNorm, blocks: list[Block]) -> None:
        super().__init__()
        self.register_buffer("words", words)
        self.register_buffer("positions", positions)
        self.norm, self.blocks, self.gpt = norm, nn.ModuleList(blocks), blocks[0].gpt

    def embed(self, tokens: Tensor, positions: Tensor, more: Tensor | float = 0.0) -> Tensor:
        x = self.words[tokens] + self.positions[positions] + more
        return x if self.gpt else self.norm(x)

    def forward(self, x: Tensor, sight: Sight, context: Context, across: Sight | None = None, first: int = 0) -> Tensor:
        """The last states, from those that enter the block numbered `first`."""
        for block in list(self.blocks)[first:]:
            x = block.forward(x, sight, context, across)
        return self.norm(x) if self.gpt else x

    def encode(self, texts: Texts, context: Context, more: Tensor | float = 0.0) -> Tensor:
        """The states of tokens that each see their whole text."""
        return self.forward(self.embed(texts.tokens, texts.positions, more), texts.whole(), context)
