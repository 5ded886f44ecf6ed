# gnuplot -c losses.gp LOSSES NAME: KICT's Figure 10. A panel for each objective, from lm-train's losses.tsv.
set datafile separator tab
set datafile columnheaders

objectives = ""
add(name) = strstrt(objectives." ", " ".name." ") ? objectives : objectives." ".name
stats ARG1 using (objectives = add(strcol("objective")), column("step")) nooutput

set terminal svg size 380 * words(objectives), 340 font "sans-serif,12" noenhanced background "white"
set multiplot layout 1, words(objectives)
set border 3
set rmargin 3
set tics nomirror out
set grid ytics linecolor "#dddddd"
set key outside top center horizontal samplen 1.5
set xlabel "step"
set ylabel "loss, nats for each token"
set xrange [0:STATS_max]
set xtics ceil(STATS_max / 4.0)
set offsets 0, 0, graph 0.05, graph 0.05

do for [objective in objectives] {
    set title ARG2.": ".objective
    loss(split) = strcol("split") eq split && strcol("objective") eq objective ? column("loss") : NaN
    set datafile missing NaN
    plot ARG1 using "step":(loss("train")) with lines linecolor "#a6c8e6" title "training", \
        ARG1 using "step":(loss("valid")) with linespoints linecolor "#c03020" linewidth 2 pointtype 7 pointsize 0.6 title "held out"
}
