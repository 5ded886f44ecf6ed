"""What PyTorch and transformers compute for lm-train's objectives, one row at a time and in f32."""

import json
from pathlib import Path

import families
import torch
import transformers
from tokenizers import Tokenizer

KINDS = {
    "classes": transformers.AutoModelForSequenceClassification,
    "choices": transformers.AutoModelForMultipleChoice,
    "spans": transformers.AutoModelForQuestionAnswering,
}


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


class Student:
    """A model with its loss. A folder with a head must hold every tensor that transformers expects."""

    def __init__(self, folder, objective):
        self.objective, self.masked = objective, families.is_masked(folder)
        self.tokenizer = Tokenizer.from_file(str(Path(folder) / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        if objective == "tokens":
            self.model = families.load_with_head(folder)
            return
        transformers.logging.disable_progress_bar()
        kind = KINDS["classes" if objective == "choices" and not self.masked else objective]
        self.model, found = kind.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
        assert not found["missing_keys"] and not found["unexpected_keys"], found

    def inputs(self, first, second=None):
        """The model's arguments, the position of the second text, and that text's encoding."""
        if second is None:
            return {"input_ids": torch.tensor([self.tokenizer.encode(first).ids])}, 0, None
        family = self.model.config.model_type
        ids = self.tokenizer.encode(first if self.masked else first + "\n").ids
        separator = ids[-1:] if self.masked else []
        ids += separator * (family != "bert")
        rest = self.tokenizer.encode(second, add_special_tokens=False)
        arguments = {"input_ids": torch.tensor([ids + rest.ids + separator])}
        if family == "bert":
            arguments["token_type_ids"] = torch.tensor([[0] * len(ids) + [1] * (len(rest.ids) + 1)])
        return arguments, len(ids), rest

    def logits(self, row):
        """Of a row's classes or choices."""
        if self.objective == "classes":
            return self.model(
                **self.inputs(*(row[name] for name in self.model.config.kict["columns"]))[0]
            ).logits[0]
        each = [self.inputs(row["text"], option)[0] for option in row["options"]]
        each = [{name: ids[None] for name, ids in one.items()} for one in each] if self.masked else each
        return torch.cat([self.model(**one).logits[0] for one in each])

    def row_loss(self, row):
        """The weighted sum of the row's losses, and the sum of their weights."""
        entropy = torch.nn.functional.cross_entropy
        if self.objective == "tokens":
            logits, weights = self.model(torch.tensor([row["tokens"]])).logits[0], torch.tensor(row["weights"])
            return (
                entropy(logits, torch.tensor(row["targets"]), reduction="none") * weights
            ).sum(), weights.sum()
        if self.objective == "spans":
            arguments, start, context = self.inputs(row["question"], row["context"])
            at = row["context"].index(row["label"])
            first, last = (
                torch.tensor([start + context.char_to_token(i)]) for i in (at, at + len(row["label"]) - 1)
            )
            return self.model(**arguments, start_positions=first, end_positions=last).loss, 1
        known = row["options"] if self.objective == "choices" else list(self.model.config.id2label.values())
        return entropy(self.logits(row), torch.tensor(known.index(row["label"]))), 1

    def loss(self, rows):
        sums, weights = zip(*map(self.row_loss, rows), strict=True)
        return sum(sums) / sum(weights)

    def curve(self, rows, steps, rate):
        """The loss of each step on all the rows, with lm-train's other defaults and no dropout."""
        tensors = list(self.model.parameters())
        groups = [
            {"params": [t for t in tensors if t.dim() == axes], "weight_decay": decay}
            for axes, decay in ((1, 0), (2, 0.01))
        ]
        optimiser = torch.optim.AdamW(groups, lr=rate)
        schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
        losses = []
        for _ in range(steps):
            loss = self.loss(rows)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(tensors, 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        return losses
