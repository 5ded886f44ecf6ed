#!/usr/bin/env bats
# The tasks that come with kict, on a few rows in each published layout.
load common

import() {
    rec-import --task "$1" "$FIXTURES/tasks/$1".*
}

# The prompt of the second row, with the first as its example.
second_prompt() {
    import "$1" >rows.tsv
    head -n 2 rows.tsv >demos.tsv
    prompt-build --task "$1" --model "$TINY_MODEL" --demos demos.tsv rows.tsv | rec-cat --columns prompt | sed -n 3p
}

@test "the classification tasks give the prompts of the paper's Table 8" {
    equal "$(second_prompt sst2)" \
        "Review: it's a warm, funny film.\nSentiment: Positive\n\nReview: the plot doesn't work.\nSentiment:"
    [[ $(second_prompt trec) == 'Classify the questions '*'Abbreviation.\n\nQuestion: When did the harbour open?\nAnswer Type: Number\n\nQuestion: Who built the town'"'"'s first mill?\nAnswer Type:' ]]
    [[ $(second_prompt mrpc) == *'similar?\n\nQuestion 1: "Sales rose, he said.\nQuestion 2: Sales went up, he said.\nOutput: Yes\n\n'* ]]
    [[ $(second_prompt mnli) == *'Output: entailment\n\nText 1: The mill is closed.\nText 2: The mill is open.\nOutput:' ]]
    [[ $(second_prompt qnli) == *'Output: Yes\n\nText 1: Who built the mill?\nText 2: The mill is old."\nOutput:' ]]
    [[ $(second_prompt rte) == *'Answer: True\n\nThe mill is closed.\nQuestion: The mill is open. True or False?\nAnswer:' ]]
    [[ $(second_prompt cb) == *'Answer: True\n\nThe mill is closed.\nQuestion: The mill is open. True, False, or Neither?\nAnswer:' ]]
}

@test "the question tasks give the prompts of the paper's Table 9" {
    [[ $(second_prompt commonsenseqa) == *'(D) lake (E) shoe\nAnswer: train station\n\nQuestion: Where is bread baked? (A) river '*' (E) oven\nAnswer:' ]]
    [[ $(second_prompt quartz) == *'Answer: faster\n\nQuestion: A longer string sounds Shorter strings give higher notes. (A) higher (B) lower\nAnswer:' ]]
    [[ $(second_prompt squad) == *'1850.\nAnswer: Ada\n\nQuestion: When was the mill built?\nContext: Zoë '*'1850.\nAnswer:' ]]
    [[ $(second_prompt quoref) == *'Answer: Ada; Ben\n\nQuestion: Whom did Ada meet?'* ]]
}

@test "labels are named, and quotes in the research tables are text" {
    equal "$(import sst2 | cells label)" 'positive negative positive negative'
    equal "$(import trec | cells label)" 'number human location description entity abbreviation'
    equal "$(import mrpc | cells label)" 'equivalent not_equivalent equivalent not_equivalent'
    equal "$(import mnli 2>notes | cells label)" 'entailment contradiction neutral entailment'
    grep -q 'left out 1 rows' notes
    equal "$(tsv 'question|sentence|label' '"Who"|"Ada"|0' | rec-import --task qnli | cells text)" '"Who" "Ada"'
    equal "$(rec-import --task qnli <<<$'question,sentence\n"Who, then?",Ada' | cells text)" 'Who, then? Ada'
}

@test "other layouts of the same rows give the same columns" {
    equal "$(rec-import --task sst2 <<<"1 it 's fine ." | rec-cat --columns label,text | tail -n 1)" "$(tsv "positive|it's fine.")"
    equal "$(tsv 'index|sentence1|sentence2|label' '0|A.|B.|not_entailment' | rec-import --task rte | cells hypothesis)" B.
    equal "$(rec-import --task mnli <<<'{"premise":"A.","hypothesis":"B.","label":2}' | cells label)" contradiction
    for file in '{"question":"Q","choices":{"label":["B","A"],"text":["x y","z"]},"answerKey":"A"}' \
        '{"question":"Q","options":["x y","z"],"label":"B"}' $'question,options,label\nQ,"[""x y"",""z""]",z'; do
        equal "$(rec-import --task commonsenseqa <<<"$file" | rec-cat --columns options,label | tail -n 1)" "$(tsv 'x\sy z|z')"
    done
    for file in '{"question":"Q","context":"a b c","answers":{"text":["b c"],"answer_start":[2]}}' \
        $'question,context,answer\nQ,a b c,b c'; do
        equal "$(rec-import --task squad <<<"$file" | rec-cat --columns answers,label,answer_span | tail -n 1)" \
            "$(tsv 'b\sc|b c|context:2:5')"
    done
}

@test "a line that is not UTF-8 is read in the task's encoding, and the others are not" {
    { cat "$FIXTURES/tasks/trec.label" && echo 'LOC:city Où ?'; } >mixed.label
    equal "$(rec-import --task trec mixed.label | rec-cat --columns text | sed -n '4p;8p')" $'Where is the café?\nOù?'
    echo 'No label' >>mixed.label
    refuses 1 'mixed.label:8: the line is not laid out as the first is' rec-import --task trec mixed.label
}

@test "offsets count characters, and one that is a little off finds the nearest occurrence" {
    equal "$(import squad | cells answer_span)" 'context:37:40 context:66:70 context:47:52'
    equal "$(import squad | cells answers)" 'Ada 1850 in\s1850 forty forty\sboats'
    equal "$(import quoref | cells answer_span)" 'context:37:62 context:0:4 context:0:11'
    equal "$(rec-import --task squad <<<$'question,context,answer\nQ,a b,z' 2>notes | cells answer_span)" ''
    grep -q '1 answers are not in their context' notes
}

@test "a file is read out of a zip or tar archive" {
    mkdir SST-2
    cp "$FIXTURES/tasks/sst2.tsv" SST-2/dev.tsv
    echo other >SST-2/a-dev.tsv
    python3 -m zipfile -c data.zip SST-2
    tar czf data.tgz SST-2
    for file in data.zip data.tgz SST-2/dev.tsv; do
        equal "$(rec-import --task sst2 --member dev.tsv $file)" "$(import sst2)"
    done
    refuses 1 "data.zip: holds no file 'train.tsv'" rec-import --member train.tsv data.zip
    python3 -m zipfile -c one.zip SST-2/dev.tsv
    refuses 1 'cut or damaged' rec-import --task sst2 --member dev.tsv <(head -c 80 one.zip)
}

@test "faulty options, answers and documents are refused" {
    while IFS='|' read -r task message file; do
        refuses 1 "$message" rec-import --task "$task" <<<"$file"
    done <<'END'
commonsenseqa|input:1: the label 'C' is neither|{"question":"Q","options":["x","y"],"label":"C"}
commonsenseqa|two or more options|{"question":"Q","options":["x"]}
commonsenseqa|an item of 'options' is empty|{"question":"Q","options":["x",""]}
commonsenseqa|is a Python list|{"question":"Q","options":"['x', 'y']"}
commonsenseqa|no column 'question.choices.text'|{"question":"Q"}
squad|an offset for all its answers|{"question":"Q","context":"a","answers":[{"text":"a","answer_start":0},{"text":"a"}]}
squad|no column 'context'|{"question":"Q"}
squad|lacks the array of objects 'qas'|{"data":[{"paragraphs":[{"context":"a"}]}]}
squad|the file may be cut|{"data":[{"paragraphs":
END
}

@test "no cut of a JSON document gives rows" {
    size=$(stat -c%s "$FIXTURES/tasks/squad.json")
    for ((kept = 1; kept < size - 1; kept += 61)); do
        refuses 1 'rec-import: ' rec-import --task squad <(head -c $kept "$FIXTURES/tasks/squad.json")
    done
}

@test "a task's kind and layout are checked" {
    while IFS='|' read -r message lines; do
        printf '[task]\n%b\n' "$lines" >t.ini
        refuses 1 "$message" rec-import --task t.ini <<<$'text\na'
    done <<'END'
'kind' must be|kind = poem
takes no 'classes'|kind = span\nclasses = a;b
'line' needs a group|classes = a;b\n[source]\nline = .*
'quotes' can only be|classes = a;b\n[source]\nquotes = maybe
END
    refuses 1 'has no classes, and so no label words' label-predict --task squad <<<'logp:a'
}

@test "a research table that was saved again, with quotes or with words for a header, gives the same rows" {
    equal "$(tsv '"sentence"|"label"' '"a ""fine"" film"|1' | rec-import --task sst2 | cells text)" 'a "fine" film'
    equal "$(tsv 'Sentence1|Sentence2|Gold Label' 'A.|B.|neutral' | rec-import --task mnli | cells label)" neutral
}

@test "the tasks of KPT++ and CoLA are read in their published layouts" {
    equal "$(import dbpedia | cells label)" 'NaturalPlace WrittenWork Company'
    equal "$(import dbpedia | sed 3q | sed 2d | cells content)" 'The Salt Road is a novel about a "lost" caravan.'
    equal "$(import yahoo | rec-cat --columns label,text | sed -n 4p)" "$(tsv 'Health|How do I ease a sore throat? It hurts. A lot. Help.')"
    equal "$(import amazon | cells text)" 'Sturdy: The kettle boils fast. I use it daily. Broke: twice: The lid fell off.'
    equal "$(rec-import --task amazon <<<'__label__1 Broke: twice: Off.' | rec-cat --columns label,text | sed 1d)" "$(tsv 'negative|Broke: twice: Off.')"
    equal "$(import cola | rec-cat --columns label,text | sed -n 3p)" "$(tsv 'unacceptable|"The mill was close it.')"
}

@test "an archive with a folder for each class gives a row for each file" {
    mkdir -p acl/train/{neg,pos,unsup} acl/test/pos train
    printf 'Dull.<br /><br />Very.' >acl/train/neg/0_2.txt
    printf '\xef\xbb\xbfFine.\r\nTruly.\r\n' >acl/train/pos/0_9.txt
    echo other | tee acl/train/{urls.txt,unsup/0_0.txt,pos/.hidden} >acl/test/pos/1_8.txt
    tar czf train/acl.tgz --sort=name acl
    rec-import --task imdb --member train/ "$PWD/train/acl.tgz" 2>notes | rec-cat --columns label,file,text >out
    equal "$(sed 1d out)" "$(tsv 'negative|0_2.txt|Dull. Very.' 'positive|0_9.txt|Fine.\nTruly.')"
    grep -q 'left out 1 rows' notes
    equal "$(rec-import --member test/ <train/acl.tgz | sed 1d)" "$(tsv '1|pos|1_8.txt|other')"
    equal "$(rec-import --task imdb --member train/ <<<$'review,sentiment\nFine.,positive' | cells text)" Fine.
    refuses 1 'holds no file dev/CLASS/NAME' rec-import --member dev/ train/acl.tgz
    refuses 1 'cut or damaged' rec-import --member train/ <(head -c 200 train/acl.tgz)
}

@test "an empty slot that the task requires is an error, but only in a template that has it" {
    printf '%s\n' '1,Mill,A firm.' '2, ,A school.' | rec-import --task dbpedia >rows.tsv
    build=(prompt-build --task dbpedia --model "$TINY_MODEL")
    refuses 1 "rows.tsv:3: 'title' is empty" "${build[@]}" rows.tsv
    refuses 1 "rows.tsv:3: 'title' is empty" "${build[@]}" --demos rows.tsv --fill x
    equal "$("${build[@]}" --template '{content} {answer}' rows.tsv | cells prompt)" 'A firm. A school.'
    equal "$("${build[@]}" --fill '' | cells prompt)" 'Title: \nArticle: \nAnswer:'
}
