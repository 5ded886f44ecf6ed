"""KPT++'s Eq. 9 to 11, and the soft verbalizer, in PyTorch: one row at a time, in f64 and without dropout."""

import csv
from pathlib import Path

import families
import torch
import transformers
from tokenizers import Tokenizer


def read_tsv(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def curve(folder, objective, rows, words, steps):
    """Each step's loss on all the rows, and the words' last weights. The rates are 0.003 and 0.06."""
    model, tokenizer = (
        families.load_with_head(folder).double(),
        Tokenizer.from_file(str(Path(folder) / "tokenizer.json")),
    )
    classes = list(dict.fromkeys(word["class"] for word in words))
    members = [[i for i, word in enumerate(words) if word["class"] == name] for name in classes]
    tokens = [tokenizer.encode(" " + word["word"], add_special_tokens=False).ids for word in words]
    decoder, features = model.get_output_embeddings(), []
    decoder.register_forward_hook(lambda _, given, __: features.append(given[0]))
    if objective == "soft":
        own = torch.stack([decoder.weight[tokens[listed[0]]].mean(0) for listed in members])
    else:
        own = torch.tensor([float(word["weight"]) for word in words], dtype=torch.float64)
    own = torch.nn.Parameter(own.detach().clone())

    def loss_of(row):
        ids, slot = families.masked_input(tokenizer, row["prompt"], row["after"])
        at_mask = model(torch.tensor([ids])).logits[0, slot].log_softmax(-1)
        if objective == "soft":
            scores = own @ features.pop()[0, slot]
        else:
            logps = torch.stack([at_mask[ids].mean() for ids in tokens])
            scores = torch.stack([own[listed].softmax(0) @ logps[listed] for listed in members])
        return -scores.log_softmax(0)[classes.index(row["label"])]

    tensors = list(model.parameters())
    groups = [{"params": [t for t in tensors if t.dim() == 2], "weight_decay": 0.01}]
    groups += [{"params": [t for t in tensors if t.dim() == 1]}, {"params": [own], "lr": 0.06}]
    optimiser = torch.optim.AdamW(groups, lr=0.003, weight_decay=0)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 0, steps)
    losses = []
    for _ in range(steps):
        loss = torch.stack([loss_of(row) for row in rows]).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*tensors, own], 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
    return losses, [] if objective == "soft" else own.tolist()
