# Turns the schemas into rows of a C table (-v to=c) or into the body of kict-streams(5) (-v to=man).
# A schema is a "# description" line, then a line for each column: name, type, required or optional, meaning.
# A fifth field, "common", marks a name that users' own columns may have: see schema_type_among.
BEGIN { FS = "\t" }

FNR == 1 {
    stream = FILENAME
    gsub(/^.*\/|\.schema$/, "", stream)
    if (to == "man")
        printf "%s.Ss %s\n%s\n.Bl -tag -width Ds\n", (NR > 1 ? ".El\n" : ""), stream, sentences(substr($0, 3))
    next
}

$1 in types && types[$1] != $2 {
    printf "%s:%d: '%s' is %s in another stream\n", FILENAME, FNR, $1, types[$1] >"/dev/stderr"
    exit 1
}

{ types[$1] = $2 }
to == "c" { printf "{\"%s\", \"%s\", TYPE_%s, %s, %s},\n", stream, $1, toupper($2), $3 == "required" ? "true" : "false", $5 == "common" ? "true" : "false" }
to == "man" { printf ".It Cm %s Pq %s, %s\n%s\n", $1, $2, $3, sentences($4) }
END { if (to == "man") print ".El" }

function sentences(text) {
    gsub(/Eq\. /, "Eq.\\ ", text)
    gsub(/\. /, ".\n", text)
    return text
}
