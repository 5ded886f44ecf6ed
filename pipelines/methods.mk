# A method is a draw of examples, a wording, a prior and a way to combine words. Methods that agree on the first
# two name the same stages, so they share one pass of the model. Everything here depends on $(seed) and $(draw).
cell = $(TASK)/$(K)shot-$(draw)$(if $(and $(filter nearest,$(draw)),$(if $(CANDIDATES),,all)),,-seed$(seed))

# Draws.
sample = rec-sample -n $(K) --seed $(seed)
comma := ,
link_rows = $(link)$(call option,--columns,$(subst ;,$(comma),$(call task_key,linked)))
linked_train = $(call stage,$(TASK)/train-linked.tsv,$(link_rows) $(train))
linked_test = $(call stage,$(TASK)/test-linked.tsv,$(link_rows) $(test))
candidates_of = $(if $(CANDIDATES),$(call stage,$(TASK)/candidates-seed$(seed).tsv,rec-sample$(call option,-n,$(CANDIDATES)) --seed $(seed) $1),$1)
candidates = $(call candidates_of,$(call once,linked_train))
relevance = $(call stage,$(TASK)/relevance.tsv,ker-score --vectors $(call once,$1) --targets $(call once,linked_test)$(call once,ker_options) $(candidates))
ker_options = $(call option,--alpha,$(ALPHA))$(call option,--gamma,$(GAMMA))
by_relevance = $(sample) --weight relevance$(call option,--order,$(ORDER)) $(call banded,$(relevance))

draw.uniform = $(sample) $(train)
draw.balanced = $(sample)$(if $(has_classes), --balanced) $(train)
draw.ker = $(call by_relevance,vectors)
draw.ker-random = $(call by_relevance,random_vectors)
demos = $(call ablated,$(or $(demos.$(draw)),$(call stage,$(cell)/demos.tsv,$(draw.$(draw)))))
targets = $(or $(targets.$(draw)),$(test))

# In the draw "nearest", each target lists its own examples.
encoder = --model $(call outside,$(shell lm-fetch $(call quote,$(call find,ENCODER))),ENCODER)
embedded = $(call stage,$(TASK)/$1-vectors.bin,lm-embed $(call once,encoder)$(precision) --binary $2)
demos.nearest = $(call candidates_of,$(train))
targets.nearest = --demos-column demos $(call stage,$(cell)/neighbours.tsv,knn-select -n $(K) \
	--candidates $(call embedded,train,$(demos)) --binary $(call embedded,test,$(test)) | rec-cat --drop vector)

# Wordings. The balanced draw is the recommended method's, which has its own label words and template where the
# task has them, unless VERBALIZER or TEMPLATE gives some.
$(if $(value VERBALIZER),$(if $(has_classes),,$(error The task $(TASK) has no classes, so VERBALIZER has no meaning for it)))
given_words := $(if $(value VERBALIZER), --verbalizer $(call outside,$(call find,VERBALIZER),VERBALIZER))
more_words_file := $(call beside_task,words.tsv)
more_words := $(or $(given_words),$(if $(more_words_file), --verbalizer $(more_words_file)))
words = --task $(task)$(or $(band_words),$(if $(filter balanced,$(draw)),$(more_words),$(given_words)))

given_template := $(call option,--template,$(call typed,TEMPLATE))
own_template := $(shell [[ $(call quote,$(call typed,TEMPLATE)) =~ ^(default)?$$ ]] && grep -il '^\s*\[template recommended]' $(task))
template = $(if $(and $(filter balanced,$(draw)),$(own_template)), --template recommended,$(given_template))

# The weights are the published ones, unless a method names a corpus to train on.
corpus := published
scorer = --model $(call once,model.$(corpus))
prompt = prompt-build $(words) $(model)$(template) --demos $(demos) --binary
infer = lm-infer $(if $(has_classes),$(words),--options) $(scorer)$(precision) --binary

prompts = $(call stage,$(cell)/prompts.bin,$(prompt) $(targets))
scores = $(call pass,$(cell)/scores.tsv,$(infer) $(prompts) | rec-cat --drop prompt,$(prompts))

# Priors. Without classes there are no label words: a prior covers all tokens, and applies to an answer's first.
infer_tokens = lm-infer --vocabulary $(scorer)$(precision) --binary
infer_prior = $(if $(has_classes),$(infer)$1,$(infer_tokens))

prior.content-free = $(call stage,$(cell)/prior-content-free.tsv,$(prompt) --fill N/A --fill '' --fill '[MASK]' | $(call infer_prior,) | kpc-prior)
prior.questions = $(call stage,$(TASK)/prior-questions.tsv,$(call infer_prior, --vocabulary) $(call once,questions) | kpc-prior)
prior.questions-in-context = $(call stage,$(cell)/prior-questions.tsv,rec-cat --columns question --binary $(call once,questions) | \
	$(prompt) --fill-column question | $(call infer_prior, --vocabulary) | kpc-prior)
prior.targets = $(call stage,$(cell)/prior-targets.tsv,$(if $(has_classes),kpc-prior --mean geometric $(scores),$(infer_tokens) $(prompts) | kpc-prior --mean geometric))
prior.training-texts = $(call stage,$(cell)/prior-training-texts.tsv,rec-sample -n 200 --binary $(train) | \
	$(prompt) | $(call infer_prior,) | kpc-prior)

# $(call predict,DRAW,PRIOR,OPTIONS)
predict = $(foreach draw,$1,$(call predictions_by,$(call decide.$(kind),$(if $2, --prior $(prior.$2)),$3)))
predictions_by = $(call stage,$(cell)/predictions-$(method).tsv,$1)
decide.classes = label-predict $(words)$1$2 $(scores)
decide.options = label-choose$(if $1, $(model))$1$2 $(scores)
decide.span = lm-generate $(scorer)$(precision) --max-tokens 32$1$2 --binary $(prompts) | rec-cat --drop prompt
decide.spans = $(decide.span)

method.icl = $(call predict,uniform,,)
method.cbu = $(call predict,uniform,content-free,)
method.kpc = $(call predict,uniform,questions,)
method.kpc-ctx = $(call predict,uniform,questions-in-context,)
method.batch = $(call predict,uniform,targets,)
method.ker = $(call predict,ker,,)
method.ker+kpc = $(call predict,ker,questions,)
method.ker-random = $(call predict,ker-random,,)
method.kate = $(call predict,$(if $(filter 0,$(K)),uniform,nearest),,)
method.proto = $(if $(has_classes),$(foreach draw,uniform,$(call predictions_by,label-cluster $(words) --seed $(seed) $(scores))),\
	$(error The method 'proto' clusters the scores of classes, and the task $(TASK) has none))
method.recommended = $(call predict,balanced,training-texts,$(if $(has_classes), --combine mixture,$(if $(filter span%,$(kind)), --spans-of context)))

# $(call trained,CORPUS,METHOD)
trained = $(foreach corpus,$1,$(method.$2))
$(foreach name,$(CORPORA),$(eval method.$(name) = $$(call trained,$(name),icl)))
method.kpt+ker = $(call trained,kpt,ker)
method.kpt+kpc = $(call trained,kpt,kpc)
method.kict = $(call trained,kpt,ker+kpc)
