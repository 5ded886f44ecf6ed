# What the studies vary, beyond the tools' own options. With its variable empty, each changes nothing.

# $(call ablated,DEMOS). KER's examples are linked already.
ablate = prompt-ablate --setting $(call shell_word,$(ABLATE)) --seed $(seed) --task $(task) $(model)
ablated = $(if $(ABLATE),$(call stage,$(cell)/demos-ablated.tsv,$(call ablate_rows,$1)),$1)
ablate_rows = $(if $(filter %-label,$(ABLATE)),$(ablate) $1,$(if $(filter ker%,$(draw)),rec-cat,$(link_rows)) $1 | \
	$(ablate) --kb $(call once,index))

# $(call banded,CANDIDATES)
banded = $(if $(BAND),$(call stage,$(TASK)/relevance-band.tsv,rec-band --by relevance$(call option,--band,$(BAND)) $1),$1)

# The words that the model predicts for training rows, after one example of each class. A seed draws each class's
# label word from one band of their frequencies.
counting_demos = $(call stage,$(TASK)/counting-demos.tsv,rec-sample --per-class 1 --seed 1 $(train))
word_counts = $(call stage,$(TASK)/word-counts.tsv,rec-sample --per-class 100 --seed 2 --binary $(train) | \
	prompt-build --task $(task) $(model)$(given_template) --demos $(counting_demos) --binary | \
	$(foreach corpus,published,$(infer_tokens)) | verbalizer-count --task $(task) $(model))
band_words = $(if $(WORD_BAND), --verbalizer $(call for_every_class,$(drawn_words)))
drawn_words = $(call stage,$(TASK)/band-words-seed$(seed).tsv,rec-band --by frequency \
	--class class$(call option,--band,$(WORD_BAND)) $(call once,word_counts) | rec-sample --per-class 1 --class class --seed $(seed))
for_every_class = $(eval $1: | every-class)$(eval every-class: $(call once,word_counts) $(train))$1
distinct = <(rec-cat --columns $1 $2 | tail -n +2 | grep . | sort -u)
.PHONY: every-class
every-class:
	@lacking=$$(comm -23 $(call distinct,label,$(train)) $(call distinct,class,$(call once,word_counts)) | paste -sd,); \
	[[ -z $$lacking ]] || { echo "WORD_BAND has no label word for $$lacking: each word that the model predicts is likelier" \
		"for another class. Try another MODEL or TEMPLATE, or more training rows." >&2; exit 1; }
$(if $(and $(WORD_BAND),$(value VERBALIZER)),$(error WORD_BAND chooses the label words, so it cannot go with VERBALIZER))
