#!/usr/bin/env bats
# sheet-read and sheet-write.
load common

# chosen OPTION...: the columns that sheet-read reports.
chosen() {
    sheet-read --evidence evidence.tsv "$@" 2>&1 >/dev/null | sed -n "s/^sheet-read: .*: the text is //p" | paste -sd'|'
}

predicted() {
    awk 'NR == 1 { print $0 "\tprediction\tp:a\tp:b"; next } { print $0 "\ta\t" (NR % 2 ? "0.6\t0.4" : "0.9\t0.1") }'
}

@test "the text and the label are found when there is no doubt" {
    printf '%s\n' 'no,day,from,body,team,urgent' '1,2026-01-01,Shop A,the box never came,post,yes' \
        '2,2026-01-02,Shop B,I was charged twice,money,no' '3,2026-01-03,Shop C,where is my box,post,yes' >examples.csv
    printf '%s\n' 'urgent,note,body' 'no,seen by the night shift,help' >rows.csv
    equal "$(chosen --examples examples.csv rows.csv)" "'body', and the label 'team'|'body'"
    equal "$(chosen --examples examples.csv --text note --label urgent rows.csv)" "'body', and the label 'urgent'|'note'"
    sed '$s/post//' examples.csv >partly.csv && echo '4,2026-01-04,Shop D,a fee was added,money,no' >>partly.csv
    equal "$(chosen partly.csv)" "'body', and the label 'team'"
    equal "$(cells role <evidence.tsv)" 'name example example name example unlabelled'
    printf '%s\n' 'id,内容' '1,我的包裹还没有到' >wide.csv
    equal "$(chosen --labels a,b wide.csv)" "'内容'"
}

@test "where there is doubt, the message names the option" {
    printf '%s\n' 'subject,body,team,urgent' 'a box is lost,it never came here,post,yes' \
        'a fee was added,I was charged twice,money,no' 'my box is late,where is it now,post,no' >both.csv
    echo 'one more text' >rows.txt
    refuses 1 'subject, body; name one or several with --text' sheet-read both.csv
    refuses 1 'team, urgent; name one with --label' sheet-read --evidence out --text body --examples both.csv rows.txt
    refuses 1 'partly filled in; name one with --label' sheet-read --evidence out --text subject,body both.csv
    refuses 1 "but not 'bod'" sheet-read --text subject,bod both.csv
    refuses 1 "no column 'x' for --text" sheet-read --text x rows.txt
    refuses 1 "no column 'x' for --label" sheet-read --evidence out --label x both.csv
    refuses 1 'both the text and the label' sheet-read --evidence out --text body --label body both.csv
    [[ ! -e out ]]
    equal "$(sheet-read --text Subject,body both.csv | sed -n 2p | cut -f1)" 'a box is lost\nit never came here'
}

@test "a column that only might be the text or the label is never taken" {
    tsv column message >chosen.tsv
    printf '%s\n' ticket,status 1,open 2,closed >status.csv
    refuses 1 "has no column 'message'" sheet-read --like chosen.tsv status.csv
    printf '%s\n' ticket 101 102 >ids.csv
    refuses 1 "has no column 'message'" sheet-read --like chosen.tsv ids.csv
    printf '%s\n' guest,feedback 'the one in room 4,Too slow' 'the two upstairs,Really great' >short.csv
    refuses 1 'guest, feedback; name one' sheet-read short.csv
    echo 'one more text' >rows.txt
    printf '%s\n' text,team,priority one,post,high two,money,high three,shop,low >single.csv
    refuses 1 'team, priority; name one' sheet-read --evidence out --examples single.csv rows.txt
    printf '%s\n' text,label,team one,inbox,post two,inbox,money three,starred, >mail.csv
    refuses 1 'label, team; name one' sheet-read --evidence out mail.csv
}

@test "a class has its commonest spelling, a name in plain words, and each example once" {
    printf '%s\n' text,label 'one,Card_Arrival' 'two,card_arrival ' 'two,card_arrival' ',topUp' 'three,topUp' >in.csv
    sheet-read --evidence evidence.tsv in.csv >/dev/null
    equal "$(cat evidence.tsv)" "$(tsv 'role|label|text' 'name|card_arrival|card arrival' 'example|card_arrival|one' \
        'example|card_arrival|two' 'name|topUp|top up' 'example|topUp|three')"
}

@test "the labels of a file are not used beside --examples or --labels" {
    printf '%s\n' text,label one,a two,b >examples.csv
    printf '%s\n' text,label three,c >rows.csv
    sheet-read --evidence evidence.tsv --examples examples.csv rows.csv >/dev/null
    equal "$(cells label <evidence.tsv)" 'a a b b '
    sheet-read --evidence evidence.tsv --labels y,x rows.csv >/dev/null
    equal "$(cells label <evidence.tsv)" 'y x '
}

@test "NA is a gap only in a column that has no empty cell" {
    printf '%s\n' text,label one,EU two,AS three,NA >in.csv
    sheet-read --evidence evidence.tsv in.csv >/dev/null
    equal "$(cells label <evidence.tsv)" 'AS AS EU EU '
    echo four, >>in.csv
    sheet-read --evidence evidence.tsv in.csv >/dev/null
    equal "$(cells label <evidence.tsv)" 'AS AS EU EU NA NA '
}

@test "a long file gives a sample of its unlabelled rows" {
    seq -f 'text number %g' 4100 >rows.txt
    equal "$(sheet-read --labels a,b --evidence evidence.tsv rows.txt | wc -l) $(wc -l <evidence.tsv)" '4101 4003'
}

@test "a pipe holds a table if it shows a header, and otherwise lines" {
    equal "$(printf 'Well, it broke\nagain\n' | sheet-read | cells text)" 'Well, it broke again'
    equal "$(printf 'Hi,need refund\nPlease call, text, or email me\n' | sheet-read | wc -l)" 3
    equal "$(printf 'text\none\n""\n\ntwo\n' | sheet-read | cells text)" 'one  two'
    equal "$(printf 'Export\n\nid;Text\n1;it broke\n' | sheet-read | cells text)" 'it broke'
    equal "$(printf 'id,message\n1,it broke\n' | sheet-read | cells text)" 'it broke'
    equal "$(printf 'body\nit broke\n' | sheet-read --text body | cells text)" 'it broke'
}

@test "a user's columns come back as they were, whatever their names" {
    printf '%s\n' 'vector,text,tokens,id' '007," a ""b""' 'c\d ",1.50,' 'x,   ,,2' >in.csv
    sheet-read in.csv | predicted | sheet-write -o out.CSV
    equal "$(cat out.CSV)" "$(printf '%s\n' vector,text,tokens,id,prediction,confidence,p:a,p:b '007," a ""b""' \
        'c\d ",1.50,,a,0.900000,0.900000,0.100000' 'x,"   ",,2,,,,')"
    sheet-read in.csv | predicted | sheet-write --to jsonl | tail -n 1 >out
    equal "$(cat out)" '{"vector":"x","text":"   ","tokens":"","id":"2","prediction":null,"confidence":null,"p:a":null,"p:b":null}'
}

@test "JSON values keep their types" {
    own='{"id":7,"text":"a \"b\"","tags":["x y",1],"ok":true,"rate":0.1,"none":null'
    echo "$own}" | sheet-read | predicted >rows.tsv
    equal "$(sheet-write --to jsonl rows.tsv)" "$own"',"prediction":"a","confidence":0.900000,"p:a":0.900000,"p:b":0.100000}'
    equal "$(sheet-write rows.tsv | tail -n 1 | cut -f1-6)" "$(tsv '7|a "b"|["x y",1]|true|0.1|')"
}

@test "a formula stays text in CSV, and a doubtful row has no prediction" {
    printf '%s\n' text =1+1 @x | sheet-read | predicted | sheet-write --to csv --min-confidence 0.7 >out.csv 2>notes
    equal "$(tail -n 2 out.csv | cut -d, -f1-3)" "'=1+1,a,0.900000"$'\n'"'@x,,0.600000"
    grep -q '1 rows are below' notes
}

@test "earlier predictions are replaced only on request" {
    printf '%s\n' text,prediction,p:old,note one,x,1,y >in.csv
    refuses 1 "already has a column 'prediction'" sheet-read in.csv
    equal "$(sheet-read --replace in.csv | predicted | sheet-write | head -n 1)" "$(tsv 'text|note|prediction|confidence|p:a|p:b')"
}

@test "what sheet-write wrote as TSV is read back as it was" {
    printf '%s\n' id,text '1,"C:\new' 'line"' | sheet-read | predicted | sheet-write -o first.tsv
    sheet-read --replace first.tsv | predicted | sheet-write | cmp - first.tsv
    printf '%s\n' text,confidence one,high | refuses 1 "'confidence'; rename it" sheet-read --replace
}

@test "a wrong call, or a label with too many values, is refused" {
    { echo text,label && seq 1001 | sed 's/.*/row &,&/'; } >in.csv
    refuses 1 'more classes than the limit' sheet-read --evidence out in.csv
    head -n 2 in.csv | refuses 1 'fewer than two classes' sheet-read --evidence out
    refuses 2 'two classes or more' sheet-read --evidence out --labels a in.csv
    refuses 2 "has 'A' twice" sheet-read --evidence out --labels a,A in.csv
    refuses 2 'cannot write a .xlsx file' sheet-write -o out.xlsx
    refuses 2 --min-confidence sheet-write --min-confidence 80
}
