"""kptpp_peer.py MODEL JUDGE THRESHOLDS PRECISION REPORT: kptpp.sh's run in tuned PyTorch, on the files here.

Batches hold rows of like length, the head runs only at the mask, and AdamW is fused. Training uses autocast,
and the passes without gradients use weights of the lower precision.
The report is its seconds, its trials and its accuracy.
"""

import copy
import sys
import time
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "reference"))
import families
from lm_infer_peer import TYPES
from models_peer import in_batches, padded
from prompt_tuning import read_tsv

BATCH, STEP_ROWS, EPOCHS, MARGIN = 16, 30, 5, 0.5
folder, judge_folder, thresholds, precision, report = sys.argv[1:]
transformers.RobertaForMaskedLM  # noqa: B018 - imports the model's code before the clock starts
started = time.perf_counter()
tokenizer = Tokenizer.from_file(str(Path(folder) / "tokenizer.json"))
words = read_tsv("words.tsv")
classes = list(dict.fromkeys(word["class"] for word in words))
class_of = torch.tensor([classes.index(word["class"]) for word in words])
names = torch.tensor([class_of.tolist().index(number) for number in range(len(classes))])
word_ids, in_word = padded(
    [tokenizer.encode(" " + word["word"], add_special_tokens=False).ids for word in words]
)


class Prompts:
    def __init__(self, name):
        rows = read_tsv(f"{name}.tsv")
        self.ids, self.slots = zip(
            *(families.masked_input(tokenizer, r["prompt"], r["after"]) for r in rows), strict=True
        )
        self.labels = torch.tensor([classes.index(row["label"]) for row in rows])

    def logps(self, model, numbers):
        """Each word's mean log-probability at the masks of these rows."""

        def states(batch):
            rows = [numbers[i] for i in batch]
            found = model.base_model(*padded([self.ids[row] for row in rows]))[0]
            return found[range(len(rows)), [self.slots[row] for row in rows]]

        head = model.cls if hasattr(model, "cls") else model.lm_head
        at_mask = head(in_batches(states, [self.ids[row] for row in numbers], BATCH)).float().log_softmax(-1)
        return (at_mask[:, word_ids] * in_word).sum(-1) / in_word.sum(-1)

    @torch.no_grad()
    def all_logps(self, model):
        return self.logps(model, range(len(self.ids)))


def lowered(model):
    return copy.deepcopy(model).to(TYPES[precision]).eval()


def autocast():
    return torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16")


@torch.no_grad()
def grammatical():
    judge = families.load(judge_folder, transformers.AutoModelForSequenceClassification).to(TYPES[precision])
    rows = [tokenizer.encode(f"This topic is about {word['word']}.").ids for word in words]
    logits = in_batches(lambda batch: judge(*padded([rows[i] for i in batch])).logits, rows, 128)
    logps = logits.float().log_softmax(-1)[:, judge.config.label2id["acceptable"]]
    return logps - logps[names[class_of]] >= -MARGIN


def pdr_scores(logps):
    unit = torch.nn.functional.normalize(logps.double().exp(), dim=0, eps=1e-300)
    r, own = unit.T @ unit[:, names], torch.nn.functional.one_hot(class_of).bool()
    d = 5 / (len(classes) - 2 + 1e-4) + 1
    return r[own] / (r.masked_fill(own, 0).pow(d).sum(1) / (len(classes) - 1)).pow(1 / d) + logps.std(0)


def class_scores(logps, weights, kept):
    members = torch.nn.functional.one_hot(class_of).bool() & kept[:, None]
    return logps.float() @ weights[:, None].masked_fill(~members, -torch.inf).softmax(0)


def tune(start, kept, train, valid):
    """Yields, after each epoch, its standing on the validation rows, the model and the words' weights."""
    model, weights = copy.deepcopy(start), torch.zeros(len(words), requires_grad=True)
    tensors = list(model.parameters())
    groups = [{"params": [t for t in tensors if t.dim() == 2], "weight_decay": 0.01}]
    groups += [{"params": [t for t in tensors if t.dim() == 1]}, {"params": [weights], "lr": 0.06}]
    optimiser = torch.optim.AdamW(groups, lr=3e-5, weight_decay=0, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(
        optimiser, 0, EPOCHS * -(-len(train.ids) // STEP_ROWS)
    )
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(train.ids)).split(STEP_ROWS):
            with autocast():
                logps = train.logps(model.train(), rows.tolist())
            torch.nn.functional.cross_entropy(class_scores(logps, weights, kept), train.labels[rows]).backward()
            torch.nn.utils.clip_grad_norm_([*tensors, weights], 1, foreach=True)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        with autocast():
            logps = valid.all_logps(model.eval())
        scores = class_scores(logps, weights.detach(), kept)
        loss = torch.nn.functional.cross_entropy(scores, valid.labels)
        yield ((scores.argmax(1) == valid.labels).sum().item(), -loss.item()), model, weights


def main():
    torch.manual_seed(42)
    start = families.load_with_head(folder)
    fitting, pdr = grammatical(), pdr_scores(Prompts("support").all_logps(lowered(start)))
    pdr[names] = torch.inf
    trials = {tuple((fitting & (pdr >= float(least))).tolist()): None for least in thresholds.split(",")}
    train, valid, test, best = Prompts("train"), Prompts("valid"), Prompts("test"), None
    for kept in map(torch.tensor, trials):
        for standing, model, weights in tune(start, kept, train, valid):
            if not best or standing > best[0]:
                best = standing, lowered(model), weights.detach().clone(), kept
    right = class_scores(test.all_logps(best[1]), *best[2:]).argmax(1) == test.labels
    Path(report).write_text(f"{time.perf_counter() - started} {len(trials)} {100 * right.float().mean()}")


main()
