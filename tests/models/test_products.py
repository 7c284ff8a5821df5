import os
import subprocess
import sys

import pytest
import torch

from stylelab.models import adapters
from stylelab.models.products import fastest, product

int8 = pytest.mark.skipif(fastest(torch.device("cpu")) != "int8", reason="this processor has no int8 path")


def error(found, wanted):
    return ((found - wanted).norm() / wanted.norm()).item()


@pytest.fixture
def operands():
    torch.manual_seed(0)
    return torch.randn(9, 192), torch.randn(300, 192), torch.randn(300)


@pytest.mark.parametrize("precision", ["float32", "bfloat16", pytest.param("int8", marks=int8)])
def test_a_product_is_close_to_the_exact_one(operands, precision):
    x, weight, bias = operands
    assert error(product(weight, bias, precision)(x), x @ weight.T + bias) < 0.02


@int8
def test_one_huge_feature_does_not_drown_the_rest(operands):
    x, weight, bias = operands
    x[:, 5], weight[:, 5] = 100, 0  # unrotated, the other features would round to about one bit: an error of 0.23
    assert error(product(weight, bias, "int8")(x), x @ weight.T + bias) < 0.15


@int8
def test_a_tokens_result_does_not_depend_on_its_batch(operands):
    x, weight, bias = operands
    x[1], x[2] = 1000 * x[1], 0
    multiply = product(weight, bias, "int8")
    torch.testing.assert_close(multiply(x)[:1], multiply(x[:1]))
    torch.testing.assert_close(multiply(x)[2], bias)


@int8
def test_int8_does_not_overflow_on_a_processor_without_vnni():
    code = """
import torch
from stylelab.models.products import product
torch.cpu._is_vnni_supported = lambda: False
x = torch.zeros(4, 256)
x[:, :4] = 1  # rotated, every feature is at the top of its range
print(product(x.clone(), None, "int8")(x).mean().item())
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout
    assert float(printed) == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("precision", ["float32", pytest.param("int8", marks=int8)])
def test_gradients_pass_through_a_frozen_layer(operands, precision):
    x, weight, bias = operands
    down, up = torch.randn(4, 192).requires_grad_(), torch.randn(300, 4) / 10
    layer = adapters.place(adapters.Adapted(weight, bias), torch.device("cpu"), precision)
    layer.add(down.detach(), up)
    found = torch.autograd.grad(layer(x.requires_grad_()).square().sum(), [x, layer.down[0]])
    wanted = torch.autograd.grad((x @ (weight + adapters.SCALE * up @ down).T + bias).square().sum(), [x, down])
    assert max(map(error, found, wanted)) < 0.03


@int8
@pytest.mark.parametrize("width", [3, 10, 67, 384])
def test_int8_takes_any_width_and_any_number_of_tokens(width):
    torch.manual_seed(0)
    weight = torch.randn(20, width)
    multiply = product(weight, None, "int8")
    for x in (torch.randn(count, width) for count in (1, 5, 67, 131)):
        assert error(multiply(x), x @ weight.T) < 0.03
