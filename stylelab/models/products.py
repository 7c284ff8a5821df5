"""Multiplying by a frozen weight matrix, in the way that suits the device.

With few tokens a product waits for memory, so smaller weights are faster weights.
"""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import linear

Precision = Literal["float32", "bfloat16", "int8"]
Product = Callable[[Tensor], Tensor]  # [tokens, in] -> [tokens, out], both float32


def fastest(device: torch.device) -> Precision:
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512") and torch.backends.mkldnn.is_available()
    return "int8" if device.type == "cpu" and x86 else "float32"


def product(weight: Tensor, bias: Tensor | None, precision: Precision) -> Product:
    """The product with a weight [out, in], plus a bias, on the weight's device."""
    bias = weight.new_zeros(len(weight), dtype=torch.float32) if bias is None else bias.float()
    if precision == "int8":
        return Int8(weight, bias)
    stored = weight.to(getattr(torch, precision))
    return lambda x: linear(x.to(stored.dtype), stored) + bias


class Int8:
    """oneDNN's integer product."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        from stylelab.models.kernels import rounded  # no other precision needs the compiler

        self.rounded, self.bias = rounded, bias
        # Without VNNI instructions, pairs of products are summed in 16 bits, which only 7-bit inputs cannot overflow.
        self.top = 127 if torch.cpu._is_vnni_supported() else 63
        parts = [self._bytes(part.float(), 127, len(part)) for part in weight.split(256)]  # each stays in the cache
        unsigned, scales = map(torch.cat, zip(*parts, strict=True))
        signed = unsigned.sub_(128).view(torch.int8)
        self.scales, self.zeros = scales[:, 0], torch.zeros(len(weight), dtype=torch.long)
        self.shift = -(self.top + 1) * signed.sum(1, dtype=torch.int32) * self.scales  # inputs stay unsigned
        self.packed = torch.ops.onednn.qlinear_prepack(signed, [16, weight.shape[1]])

    def _bytes(self, x: Tensor, top: int, rows: int) -> tuple[Tensor, Tensor]:
        unsigned, scales = self.rounded(x.detach().contiguous().numpy(), top, rows)
        return torch.from_numpy(unsigned), torch.from_numpy(scales)

    def __call__(self, x: Tensor) -> Tensor:
        # oneDNN spends a millisecond writing code for each new number of rows, so few different numbers are used.
        step = 1 << max((count := x.shape[0]).bit_length() - 4, 2)
        unsigned, scale = self._bytes(x, self.top, count + -count % step)
        y = torch.ops.onednn.qlinear_pointwise.default(
            unsigned, 1.0, 0, self.packed, self.scales, self.zeros, self.shift, 1.0, 0, torch.float32, "none", [], ""
        ).resize_(count, len(self.zeros))
        return torch.addcmul(self.bias, y, scale, out=y)
