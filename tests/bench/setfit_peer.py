"""setfit_peer.py EXAMPLES ROWS PREDICTIONS: SetFit on all-mpnet-base-v2, on CSV files with `text` and `label`.

It trains with SetFit's own defaults, but for at most SETFIT_STEPS steps if that is set. It prints its seconds,
less its imports.
"""

import csv
import os
import sys
import tempfile
import time
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments


def read(path: str) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def main(examples_path: str, rows_path: str, predictions_path: str) -> None:
    started = time.perf_counter()
    examples, rows = read(examples_path), read(rows_path)
    classes = sorted({row["label"] for row in examples})
    columns = {"text": [r["text"] for r in examples], "label": [classes.index(r["label"]) for r in examples]}
    model = SetFitModel.from_pretrained("sentence-transformers/all-mpnet-base-v2")
    same_class_pairs = sum(n * (n + 1) // 2 for n in map(columns["label"].count, range(len(classes))))
    other_pairs = len(examples) * (len(examples) + 1) // 2 - same_class_pairs
    most_steps = int(os.environ.get("SETFIT_STEPS") or 0)
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(output_dir=folder, save_strategy="no", report_to="none")
        if 0 < most_steps < 2 * max(same_class_pairs, other_pairs) / arguments.embedding_batch_size:
            arguments.max_steps = most_steps
        Trainer(model=model, args=arguments, train_dataset=Dataset.from_dict(columns)).train()
    shares = model.predict_proba([row["text"] for row in rows], as_numpy=True)
    lines = [f"{r['label']}\t{classes[p.argmax()]}\t{p.max()}\n" for r, p in zip(rows, shares, strict=True)]
    Path(predictions_path).write_text("label\tprediction\tconfidence\n" + "".join(lines))
    print(time.perf_counter() - started)


main(*sys.argv[1:])
