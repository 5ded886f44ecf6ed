# Joins the streams of several cells. Before each file, `template` and `seed` say whose it is.
BEGIN { OFS = "\t" }
NR == 1 { print "run_template", "run_seed", $0 }
FNR > 1 { print template, seed, $0 }
