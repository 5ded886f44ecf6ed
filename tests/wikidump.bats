#!/usr/bin/env bats
load common

DUMP=$FIXTURES/wiki/dump.xml

escaped() {
    printf '%s' "$1" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g'
}

# page TITLE WIKITEXT [XML]: a page of the oldest schema, unless XML adds to it.
page() {
    printf '<page><title>%s</title><id>7</id>%s<revision><id>8</id><text>%s</text></revision></page>\n' \
        "$(escaped "$1")" "${3-}" "$(escaped "$2")"
}

# Puts the pages on standard input into a dump, from its second line on.
dump() {
    echo "<mediawiki${1:+ xml:lang=\"$1\"}>"
    cat
    echo '</mediawiki>'
}

# column NAME [OPTION...]: that column for the dump on standard input, with a slash between the rows.
column() {
    wikidump "${@:2}" 2>/dev/null | rec-cat --columns "$1" | tail -n +2 | paste -sd/
}

# reads WIKITEXT SENTENCES [OPTION...]
reads() {
    equal "$(page T "$1" | dump | column text "${@:3}")" "$2"
}

# many_pages COUNT: a line each. 5,000 make several batches.
many_pages() {
    seq "$1" | sed 's,.*,<page><title>P&</title><revision><text>Page & has a [[link &]]. It is one of many pages that are all alike but for their numbers.</text></revision></page>,'
}

@test "a row is a sentence with its links and their spans in bytes" {
    page Zürich "'''Zürich''' has [[lake]]s. See [[old_town#Gates|the gates]]." | dump | wikidump >out.tsv
    equal "$(cat out.tsv)" "$(tsv 'title|text|links|link_spans|kind|redirect' \
        'Zürich|Zürich has lakes.|Lake|text:12:17|article|' 'Zürich|See the gates.|Old\stown|text:4:13|article|')"
}

@test "the sample dump has articles, a disambiguation page and redirects, and the rest is counted" {
    wikidump --to articles "$DUMP" -o out.tsv 2>counts
    equal "$(tail -n +2 out.tsv | cut -f5 | uniq -c | xargs)" '13 article 1 disambiguation 4 redirect'
    grep -qxF "$(tsv 'NYC||||redirect|New York City')" out.tsv
    grep -q 'articles: 13, .*other namespaces: 1,' counts
    equal "$(wikidump --binary "$DUMP" | rec-cat)" "$(wikidump "$DUMP")"
}

@test "--to articles gives a line a paragraph, with spans in the whole text" {
    page T $'One [[a]].\n== Part ==\nTwo\n[[b]].' | dump >dump.xml
    equal "$(wikidump --to articles dump.xml | tail -1)" "$(tsv 'T|One a.\nTwo b.|A B|text:4:5 text:11:12|article|')"
}

@test "inline templates keep their words" {
    reads 'It has {{formatnum:4200}} goats.' 'It has 4200 goats.'
    reads 'a {{convert|7|km|mi}} path' 'a 7 km path'
    reads '{{As of|2010|5}}, {{nowrap|{{lang|fr|le [[a|b]]}}}} is {{convert|3|to|5|C}}.' 'As of May 2010, le b is 3 to 5 °C.'
    reads 'So {{math|1={{!}}x{{!}} = 10<sup>6</sup>}} holds.' 'So |x| = 10⁶ holds.'
}

@test "what is taken out leaves no empty brackets or stray commas" {
    reads 'Ann ({{IPA-de|an}}; born 1950) sang ({{audio|a.ogg}}) well {{cn}}.<ref>A {{b}}.</ref>' 'Ann (born 1950) sang well.'
    reads '<templatestyles src="x.css"/>Owls.' 'Owls.'
    reads 'A<!-- b --> [[File:c.jpg|thumb|A [[d]]]] [https://e.example f] g.[[Category:H]][[de:I]]__NOTOC__' 'A f g.'
}

@test "tables are left out, also when a template opens them" {
    reads $'{| class="x"\n|-\n| a\nb\n{|\n| c\n|}\n|}\nDone.' 'Done.'
    reads $'{{table start}}\n|-\n| a || b\nc\n|}\nDone.' 'Done.'
    reads $'{|\n| a\n|}  Done.\n\nYes.' 'Done./Yes.'
}

@test "a template that is never closed loses no text" {
    reads 'A {{oops B [[Elm|elms]] {{cn}} C' 'A oops B elms C'
}

@test "list items and code need --lists, except on a disambiguation page" {
    reads $'Trees:\n* Elm\n  x = 1;\nDone.' 'Trees:/Done.'
    reads $'Trees:\n* Elm\n  x = 1;\nDone.' 'Trees:/Elm/x = 1;/Done.' --lists
    reads $'Trees:\n* Elm\n{{disambig}}' 'Trees:/Elm'
}

@test "sentences do not end at abbreviations or numbering, or inside links and brackets" {
    reads 'Dr. J. Doe left the U.S. Army. He went to the U.S. The end.' 'Dr. J. Doe left the U.S. Army./He went to the U.S./The end.'
    reads 'See [[Help! Now]] (it is. Good) here. "Why?" Ask.' 'See Help! Now (it is. Good) here./"Why?"/Ask.'
    reads $'1. First one<br>\n2. Second<br>one' '1. First one/2. Second one'
    reads '柏林很大。它是首都。' '柏林很大。/它是首都。'
    equal "$(page T 'Im 20. Jahrhundert. Gut.' | dump de | column text)" 'Im 20. Jahrhundert./Gut.'
}

@test "a wiki's own namespace names sort its pages and links" {
    {
        echo '<siteinfo><namespaces><namespace key="14">Kategorie</namespace><namespace key="2">Benutzer</namespace></namespaces></siteinfo>'
        page 'Benutzer:A' 'Hallo.'
        page 'Other' 'Hallo.' '<ns>4</ns>'
        page 'Film: B' '[[Benutzer:A|Er]] sah [[Film: C]].[[Kategorie:D]]'
    } | dump de >dump.xml
    equal "$(wikidump dump.xml | tail -n +2 | cut -f1-3)" "$(tsv 'Film: B|Er sah Film: C.|Film:\sC')"
}

@test "redirects are found in old and new schemas" {
    {
        page A '#redirect [[b_c#D]]'
        page B '#WEITERLEITUNG [[E]]' '<redirect/>'
        page C '' '<redirect title="F &amp; G"/>'
    } | dump >dump.xml
    equal "$(column redirect <dump.xml)" 'B c/E/F & G'
}

@test "a page with a history gives its last revision" {
    equal "$(page T New. '<revision><text>Old.</text></revision>' | dump | column text)" New.
}

@test "titles and text are escaped once in every format" {
    page '"Q" & A' $'1 < 2 &amp; é\n== Empty ==\n== Part ==\nMore.' | dump >dump.xml
    equal "$(wikidump dump.xml | sed -n 2p | cut -f1,2)" "$(tsv '"Q" & A|1 < 2 & é')"
    equal "$(wikidump --to doc dump.xml)" '<doc id="7" url="?curid=7" title="&quot;Q&quot; &amp; A">
&quot;Q&quot; &amp; A

1 &lt; 2 &amp; é
Part.
More.

</doc>'
    equal "$(wikidump --to json dump.xml)" \
        '{"id": "7", "revid": "8", "url": "?curid=7", "title": "\"Q\" & A", "text": "1 < 2 & \u00E9\nPart.\nMore."}'
}

@test "compression, UTF-16, a byte-order mark and CRLF change nothing" {
    wikidump "$DUMP" -o expected.tsv
    gzip <"$DUMP" >a.gz
    bzip2 <"$DUMP" >a.bz2
    split -b 1000 --filter bzip2 "$DUMP" >multistream
    iconv -f UTF-8 -t UTF-16 "$DUMP" >utf16
    sed '1s/^/\xEF\xBB\xBF<?xml version="1.0"?>/; s/$/\r/' "$DUMP" >windows
    for file in a.gz a.bz2 multistream utf16 windows; do
        wikidump $file | cmp - expected.tsv
        wikidump <$file | cmp - expected.tsv
    done
}

@test "several dumps, as files or in one stream, keep every page" {
    wikidump "$DUMP" -o once.tsv
    tail -n +2 once.tsv | cat once.tsv - >twice.tsv
    wikidump "$DUMP" "$DUMP" | cmp - twice.tsv
    cat "$DUMP" "$DUMP" | wikidump | cmp - twice.tsv
}

@test "any number of threads gives the same bytes, in input order" {
    many_pages 20000 | dump >dump.xml
    wikidump --threads 1 dump.xml -o one.tsv
    tail -n +2 one.tsv | cut -f1 | uniq | cmp - <(seq -f P%g 20000)
    for threads in 2 7; do
        wikidump --threads $threads dump.xml | cmp - one.tsv
    done
}

@test "a cut dump is an error after its whole pages, unless --accept-cut takes them" {
    many_pages 5000 | dump | head -c -40 >cut.xml
    refuses 1 'cut.xml:5000: the dump is cut after this line' wikidump cut.xml -o out.tsv
    [[ ! -e out.tsv ]]
    run -1 bash -c 'wikidump cut.xml >piped.tsv'
    equal "$(grep -c ^P piped.tsv)" 9998
    refuses 1 'the stage that wrote this stream failed' rec-cat piped.tsv
    equal "$(wikidump --accept-cut cut.xml "$DUMP" | cut -f1 | uniq | grep -A1 -x P4999 | xargs)" 'P4999 Liverpool'
}

@test "a cut compressed dump is a cut dump, but a damaged one is never accepted" {
    many_pages 20000 | dump >dump.xml
    for program in gzip bzip2; do
        $program -1 <dump.xml >whole
        head -c -2000 whole >short
        refuses 1 'the dump is cut' wikidump short
        wikidump --accept-cut short -o out.tsv
        (($(wc -l <out.tsv) > 20000))
        printf 'damage' | dd of=whole bs=1 seek=$(($(stat -c%s whole) - 900)) conv=notrunc status=none
        refuses 1 'damaged' wikidump --accept-cut whole
    done
}

@test "damaged XML is refused with its line" {
    many_pages 5000 | dump >dump.xml
    sed '4000s,</title>,,' dump.xml >tag.xml
    sed '4000s/many/\xE9/' dump.xml >latin.xml
    sed '4000s/P3999//' dump.xml >untitled.xml
    refuses 1 'tag.xml:4000: not well-formed XML' wikidump --accept-cut tag.xml
    refuses 1 'latin.xml:4000: not well-formed XML' wikidump latin.xml
    refuses 1 "untitled.xml:4000: a page's title must have" wikidump untitled.xml
}

@test "other files and wrong calls are refused" {
    refuses 1 'test.csv:1: not a MediaWiki XML dump' wikidump "$FIXTURES/news/test.csv"
    refuses 1 'not a MediaWiki XML dump' wikidump /dev/null
    refuses 1 'something else follows </mediawiki>' wikidump <(cat "$DUMP" && echo more)
    refuses 1 'absent.xml: No such file' wikidump absent.xml
    refuses 2 '--to' wikidump --to html "$DUMP"
    refuses 2 '--binary excludes --to doc' wikidump --binary --to doc "$DUMP"
}

@test "no entity is declared, expanded or loaded" {
    echo 'Private.' >private.txt
    echo '<page><title>T</title><revision><text>&e;</text></revision></page>' | dump >undeclared.xml
    refuses 1 "undeclared.xml:2: not well-formed XML (Entity 'e' not defined)" wikidump undeclared.xml
    for definition in '"Private."' "SYSTEM \"$PWD/private.txt\""; do
        echo "<!DOCTYPE mediawiki [<!ENTITY e $definition>]>" | cat - undeclared.xml >declared.xml
        run -1 wikidump declared.xml
        [[ $output == *'no dump has a DOCTYPE'* && $output != *Private* ]]
    done
}

@test "a page over 16 MiB is refused" {
    { page A a. && echo '<page><title>B</title><revision><text>' && head -c 17M /dev/zero | tr '\0' b; } | dump >dump.xml
    refuses 1 'dump.xml:2: the next page is over the limit of 16 MiB' wikidump --accept-cut dump.xml
}

@test "--wikitext reads a stream of titles and wikitext" {
    printf '%s\n' '{"title": "A", "text": "An [[elm]].\n\nTall."}' '{"title": "B", "text": "#REDIRECT [[A]]"}' \
        '{"title": "Template:C", "text": "No."}' >pages.jsonl
    rec-import pages.jsonl -o pages.tsv
    equal "$(column text --wikitext <pages.tsv)" 'An elm./Tall./'
    equal "$(column kind --wikitext <pages.tsv)" article/article/redirect
    refuses 1 "'text'" wikidump --wikitext <(tsv title A)
}
