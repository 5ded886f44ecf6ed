"""compare_training.py MODEL OBJECTIVE ROWS.jsonl RATE [STEPS]: lm-train against PyTorch.

Checks each tensor's gradient, the loss curve, and the loss that transformers gives the saved model.
"""

import os
import subprocess
import sys

import torch
import training
from safetensors.torch import load_file


def kict(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def train(model, output, *options):
    """The losses of the training rows, and of the same rows after the last step."""
    log = kict(
        "lm-train",
        "--model",
        model,
        "--objective",
        objective,
        "--precision",
        "f32",
        "--dropout",
        "0",
        "--batch",
        "100",
        *options,
        "rows.tsv",
        "-o",
        output,
    )
    rows = [line.split("\t") for line in log.splitlines()[1:]]
    return [float(row[4]) for row in rows if row[2] == "train"], float(rows[-1][4])


def gradient_error(student):
    """The largest relative error of a tensor. Some, as a key's bias, have a true gradient of 0."""
    os.makedirs("gradient", exist_ok=True)
    kict(os.environ["BUILD"] + "/unit/gradients", "start", "rows.tsv", "gradient")
    found = load_file("gradient/model.safetensors")
    student.model.double()
    student.loss(rows).backward()
    expected = {name: tensor.grad for name, tensor in student.model.named_parameters(remove_duplicate=False)}
    whole = torch.stack([g.norm() for g in expected.values() if g is not None]).norm()
    errors = {}
    for name, gradient in found.items():
        if expected[name].norm() < 1e-9 * whole:
            assert gradient.norm() < 1e-5 * whole, name
        else:
            errors[name] = ((gradient - expected[name]).norm() / expected[name].norm()).item()
    assert len(found) == sum(tensor.grad is not None for tensor in student.model.parameters())
    student.model.float().zero_grad()
    return max(errors.values())


model, objective, path, rate = sys.argv[1:5]
steps = sys.argv[5] if sys.argv[5:] else "20"
rows = training.read_rows(path)
kict("rec-import", path, "-o", "rows.tsv")
pair = ["--columns", "text,context"] if objective == "classes" and "context" in rows[0] else []
train(model, "start", "--steps", "1", "--rate", "0", *pair)
student = training.Student("start", objective)
gradient = gradient_error(student)
losses, last = train(
    "start", "trained", "--steps", steps, "--rate", rate, "--valid", "rows.tsv", "--valid-every", steps, *pair
)
curve = max(abs(a - b) for a, b in zip(losses, student.curve(rows, int(steps), float(rate)), strict=True))
saved = abs(training.Student("trained", objective).loss(rows).item() - last)
print(f"{os.path.basename(model)} {objective}: gradient {gradient:.1e}, curve {curve:.1e}, saved {saved:.1e}")
assert gradient < 1e-3 and curve < 2e-3 and saved < 1e-4 and last < losses[0]
