"""lm-train's step in tuned PyTorch. Prints the step and the tokens seen after each."""

import argparse
import csv

import torch
import transformers

parser = argparse.ArgumentParser()
parser.add_argument("--model")
parser.add_argument("--precision")
parser.add_argument("--dropout", type=float)
for name in ("--steps", "--batch", "--rows"):
    parser.add_argument(name, type=int)
parser.add_argument("sequences")
args = parser.parse_args()

config = transformers.AutoConfig.from_pretrained(args.model)
config.update({key: args.dropout for key in config.to_dict() if key.endswith(("pdrop", "dropout"))})
model = transformers.AutoModelForCausalLM.from_pretrained(
    args.model, config=config, dtype=torch.float32
).train()
for block in model.modules():
    if type(getattr(block, "act", None)).__name__ == "NewGELUActivation":
        block.act = torch.nn.GELU("tanh")  # the same function in one kernel
optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5, weight_decay=0.01, fused=True)
with open(args.sequences) as file:
    rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def column(some, name, kind):
    values = [torch.tensor([kind(value) for value in row[name].split()]) for row in some]
    return torch.nn.utils.rnn.pad_sequence(values, batch_first=True)


seen = 0
for step in range(args.steps):
    batch = rows[step * args.batch : (step + 1) * args.batch]
    total = column(batch, "weights", float).sum()
    for first in range(0, len(batch), args.rows):
        some = batch[first : first + args.rows]
        weights = column(some, "weights", float)
        scored = weights > 0
        with torch.autocast("cpu", torch.bfloat16, enabled=args.precision == "bf16"):
            states = model.base_model(column(some, "tokens", int), use_cache=False).last_hidden_state
            logits = model.lm_head(states[scored])
            losses = torch.nn.functional.cross_entropy(
                logits, column(some, "targets", int)[scored], reduction="none"
            )
        ((losses * weights[scored]).sum() / total).backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
    optimiser.step()
    optimiser.zero_grad()
    seen += sum(len(row["tokens"].split()) for row in batch)
    print(step + 1, seen, flush=True)
