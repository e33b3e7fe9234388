"""Prints expected.h: the network of modules.cc, computed by PyTorch."""

import math

import torch
from torch.nn import functional


def wave(phase: int, *shape: int) -> torch.Tensor:
    """Returns sin(phase + i * i) / 2 for each element i."""
    values = [math.sin(phase + i * i) / 2 for i in range(math.prod(shape))]
    return torch.tensor(values, dtype=torch.float32).reshape(shape)


def block(x: torch.Tensor, inputs: int, outputs: int, phase: int) -> torch.Tensor:
    weight, bias = wave(phase, outputs, inputs, 3, 3), wave(phase + 1, outputs)
    return functional.max_pool2d(functional.conv2d(x, weight, bias, padding=1).relu(), 2)


def probabilities(temperature: float) -> str:
    features = block(block(wave(0, 2, 1, 8, 8), 1, 4, 1), 4, 6, 3).flatten(1)
    logits = functional.linear(features, wave(5, 3, 24), wave(6, 3))
    values = (logits / temperature).softmax(-1).flatten().tolist()
    return ",\n".join(f"    {value:.7f}F" for value in values)


def main() -> None:
    print(f"// Printed by make_expected.py, with PyTorch {torch.__version__}.")
    print("#ifndef COCO_EXAMPLES_MODULES_EXPECTED_H_\n#define COCO_EXAMPLES_MODULES_EXPECTED_H_\n")
    print("// clang-format off")
    for temperature in (1, 4):
        values = probabilities(temperature)
        print(f"inline constexpr float kAtTemperature{temperature}[] = {{\n{values}}};")
    print("// clang-format on\n\n#endif  // COCO_EXAMPLES_MODULES_EXPECTED_H_")


if __name__ == "__main__":
    main()
