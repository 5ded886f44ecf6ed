#!/usr/bin/env bats
load common
load model

# translated TASK TEMPLATE: its pattern and its cut.
translated() {
    template-import --task "$1" <<<"$2" | sed -n '/^\[template 1]/,$s/^[a-z]*=//p' | paste -sd'|'
}

@test "OpenPrompt's tags become the task's slots" {
    equal "$(translated agnews ' A {"mask"} news : {"placeholder": "text_a"} {"placeholder": "text_b"}')" 'A {answer} news : {text}|text'
    equal "$(translated dbpedia "{'placeholder':'text_b'} { \"text\": \"So,\" } {\"meta\": \"title\", 'shortenable': False} is {'mask':None}.")" \
        '{content} So, {title} is {answer}.|content'
    equal "$(translated agnews '{{"x"}} {text} # {answer}')" '{{"x"}} {text}\s# {answer}|text'
}

@test "what cannot be kept is named" {
    equal "$(translated dbpedia '{"placeholder": "text_a", "post_processing": "lambda x: x.strip('\'', .'\'')"} {"special": "<sep>"} {"mask"}' 2>notes)" \
        '{title} {answer}|title'
    equal "$(grep -c 'template 1 goes without its "\(special\|post_processing\)"' notes)" 2
}

@test "the result is a task whose long texts lose their tails, and never the template" {
    template-import --task dbpedia "$FIXTURES/verbalizers/templates.txt" -o own.ini
    echo "1,Mill,$(repeated 200 ' word')" | rec-import --task own.ini |
        prompt-build --task own.ini --template 2 --model "$FAMILIES/roberta" --window 40 >out
    [[ $(cells prompt <out) == 'Mill word word '*' It is all' && $(cells prompt <out | wc -w) -lt 40 ]]
    equal "$(cells after <out)" ' .'
}

@test "a template that cannot be used is refused by its line" {
    while IFS='|' read -r message line; do
        refuses 1 "standard input:2: $message" template-import --task agnews <<<$'{text} {answer}\n'"$line"
    done <<'END'
"soft" cannot be imported|{"placeholder": "text_a"} {"soft"} {"mask"}
"placeholder" cannot be imported|{"placeholder": "text_c"} {"mask"}
a tag is not a list|{"placeholder" "text_a"} {"mask"}
a template needs exactly one|{"placeholder": "text_a"} {"mask"} {"mask"}
a template needs exactly one|It was {"mask"}
a brace opens or closes no slot|{text} {"mask"
END
    refuses 1 'holds no template' template-import --task agnews /dev/null
}
