# Continued pre-training. A corpus is STEPS x BATCH full sequences, shared evenly among its objectives, so all
# corpora cost the same. A trained model serves every task and seed. Everything here depends on $(corpus).
objectives.kpt = mep edg kqa
objectives.kpt-no-mep = edg kqa
objectives.kpt-no-edg = mep kqa
objectives.kpt-no-kqa = mep edg
objectives.lm = lm
objectives.selfsup = next-sentence masked-words last-phrase shuffled
objectives.metaicl = metaicl
CORPORA := $(sort $(patsubst objectives.%,%,$(filter objectives.%,$(.VARIABLES))))

include metaicl.mk

# $(call divide,A,B), rounded up.
divide = $(shell echo $$((($1 + $2 - 1) / $2)))

# Two neighbouring rows in every hundred are held out.
split.train = sed '2~100d;3~100d'
split.held-out = sed -n '1p;2~100p;3~100p'
count.train = $(call divide,$(STEPS) * $(BATCH),$(words $(objectives.$(corpus))))
count.held-out = $(HELD_OUT)
count = $(count.$(split))

# $(call texts,OTHER COLUMNS)
texts = rec-cat --columns $1text $(call table,sentences.tsv) | $(split.$(split))
# More examples than the sequences can hold, in random order. Each objective draws its own.
drawn = rec-sample -n $(shell echo $$((128 * $(count)))) --seed $(firstword $(shell cksum <<<$(objective))) --binary
answered = rec-cat --columns prompt,answer --binary | $(drawn)
kpt_build = $(link) --binary | kpt-build --objective $(objective)$1 --binary
selfsup_build = selfsup-build --objective $(objective)$1 --binary | $(answered)
more_questions = $(if $(filter wordnet,$(value KB)),, --questions $(call outside,$(KICT_PIPELINES)/wikidata-questions.tsv))
in_articles := id,

examples.mep = $(call texts,) | $(drawn) | $(call kpt_build,$(if $(filter intact,$(MEP)), --intact))
examples.edg = $(call texts,) | $(drawn) | $(call kpt_build,)
# Few of Wikipedia's sentences give a question, and linking them all is worth it only for a large corpus.
asked_about = $(if $(and $(filter wikipedia,$(value KB)),$(filter 1,$(call divide,$(count),10000))), | rec-sample -n $(shell echo $$((1024 * $(count)))) --binary)
examples.kqa = $(call texts,)$(asked_about) | $(call kpt_build, --kb $(call once,index)$(more_questions)) | $(answered)
examples.lm = $(call texts,) | $(drawn)
# Only Wikipedia has documents of several sentences. Elsewhere a sentence's next is the next row.
examples.next-sentence = $(if $(filter wikipedia,$(value KB)),$(next_in_article),$(examples.shuffled))
next_in_article = $(call texts,$(in_articles)) | $(call selfsup_build, --document id)
examples.masked-words = $(examples.shuffled)
examples.last-phrase = $(examples.shuffled)
examples.shuffled = $(call texts,) | $(call selfsup_build,)
examples.metaicl = rec-cat --binary $(episodes) | rec-sample -n $(count) --binary

# $(call sequences,SPLIT): a file for each objective.
sequences = $(check_training)$(foreach split,$1,$(foreach objective,$(objectives.$(corpus)),$(packed)))
packed = $(call stage,corpora/$(objective)-$(split).bin,$(examples.$(objective)) | lm-pack $(model) --objective $(objective) -n $(count) --binary)
held_out = $(if $(filter-out 0,$(HELD_OUT)),$(call stage,corpora/$(corpus)-valid.bin,rec-cat --binary $(call sequences,held-out)))

is_count = $(shell [[ $(call quote,$1) =~ ^[1-9][0-9]{0,8}$$ ]] && echo yes)
check_training = $(strip \
	$(foreach name,STEPS BATCH,$(if $(call is_count,$($(name))),,$(error $(name) takes a whole number from 1)))\
	$(if $(call is_count,$(HELD_OUT:0=1)),,$(error HELD_OUT takes a whole number))\
	$(if $(filter hidden intact,$(MEP)),,$(error MEP takes hidden or intact)))

lm_train = lm-train $(model) --steps $(STEPS) --batch $(BATCH)$(call option,--rate,$(RATE)) --betas 0.9,0.98 --warmup 0.1\
	$(strip $(foreach file,$(held_out),--valid $(file) --valid-every $(call divide,$(STEPS),10)) $(call options_in,LM_TRAIN) $(call sequences,train))

announced = $(eval trainings += $(corpus))$(if $(wildcard $1),,$(info $(training_notice)))$1
training_notice = The model $(corpus) will be trained for $(STEPS) steps of $(BATCH) sequences. On a processor that can take\
	hours: STEPS sets the budget, and a run that is stopped goes on from its checkpoint.
trainings :=

$(foreach name,$(CORPORA),$(eval model.$(name) = $$(check_training)$$(call announced,$$(call resumable,models/$$(corpus),$$(lm_train)))))

# RUNS/CORPUS-model links to the latest model of each corpus that a run has used.
link_models = $(foreach name,$(trainings),[[ $$(readlink $(name)-model) == $(once.model.$(name)) ]] || \
	ln -sfT $(once.model.$(name)) $(name)-model;)
