#!/usr/bin/env bats
# lm-train against PyTorch: gradients, the loss of each step, and the saved model.
load ../common
load ../model

# follows MODEL OBJECTIVE RATE [STEPS]
follows() {
    "$PYTHON" "$BATS_TEST_DIRNAME/compare_training.py" "$1" "$2" "$FIXTURES/training/$2.jsonl" "${@:3}" | sed 's/^/# /' >&3
}

@test "every family follows PyTorch with every objective" {
    for family in "${CAUSAL[@]}" "${MASKED[@]}"; do
        for objective in tokens classes choices spans; do
            follows "$FAMILIES/$family" $objective 3e-3
        done
    done
}

@test "GPT-2 follows PyTorch on weighted tokens" {
    follows "$(lm-fetch openai-community/gpt2)" tokens 3e-5
}

@test "RoBERTa follows PyTorch on spans" {
    follows "$(lm-fetch FacebookAI/roberta-base)" spans 1e-5 5
}

@test "BERT follows PyTorch on the classes of pairs" {
    follows "$(lm-fetch google-bert/bert-base-uncased)" classes 1e-5 5
}
