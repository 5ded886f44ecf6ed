# KPT++'s label words: a list, and the filters that $(method) puts it through.
filters.kpt-verbalizer = kpt
filters.kptpp = pgr pdr
filters.kptpp-wordnet = pgr pdr
filters.kptpp-no-pgr = pdr
filters.kptpp-no-pdr = pgr
filters.kptpp-no-both =
KNOWLEDGEABLE := $(sort $(patsubst filters.%,%,$(filter filters.%,$(.VARIABLES))))
uses = $(filter $1,$(filters.$(method)))

# $(call sifted,FOLDER/NAME,COMMAND): the words that stay. Beside them are those that were dropped.
sifted = $(call pruned,$1,$2 --dropped @WORK@/dropped.tsv -o @WORK@/words.tsv,words.tsv dropped.tsv)/words.tsv

# Lists. The classes' names are the task's words, unless a file has better ones for a mask.
names_file := $(call beside_task,names.tsv)
names := --task $(task)$(if $(names_file), --verbalizer $(names_file))
source_option = $(if $(call typed,$2), $1 $(call outside,$(call find,$2),$2))
sources = $(call source_option,--wordnet,WORDNET)$(call source_option,--conceptnet,CONCEPTNET)$(call source_option,--vectors,WORD_VECTORS)
expansion = $(call sifted,$(TASK)/words-expanded,verbalizer-expand --task $(task) $(strip $1 $(EXPAND) $(names_file)))

# VERBALIZER may be a folder that is laid out as OpenPrompt's scripts/TextClassification.
given_file = $(or $(shell given=$(call quote,$(call find,VERBALIZER)); [[ -d $$given ]] || exec printf %s "$$given"; \
	ls -d -- "$$given"/$(TASK){,_*}/knowledgeable_verbalizer.* 2>/dev/null | head -n 1),\
	$(error The folder VERBALIZER holds no $(TASK)/knowledgeable_verbalizer.txt))
list.given = $(call sifted,$(TASK)/words-given,verbalizer-import --task $(task) $(call outside,$(given_file),VERBALIZER))
list.expanded = $(call expansion,$(sources))
list.wordnet = $(call expansion,--wordnet $(call outside,$(call find_path,$(or $(call typed,WORDNET),/usr/share/wordnet)),WORDNET))
main_list := $(if $(value VERBALIZER),given,expanded)
list = $(call once,list.$(if $(filter kptpp-wordnet,$(method)),wordnet,$(main_list)))

$(if $(filter yes no,$(FIRST_TOKEN)),,$(error FIRST_TOKEN takes yes or no))
first_token := $(if $(filter yes,$(FIRST_TOKEN)), --first-token)
infer = lm-infer$(first_token)$(precision) --binary

# One pass over the support set gives the words' scores and their priors, for every K and method.
support = $(call once_for,scored_support,$(list).$(cloze).$(seed))
scored_support = $(call pruned,$(of_template)/support-seed$(seed),$(prompt) $(support_rows) | \
	$(infer) $(model) --verbalizer $(list) --vocabulary -o @WORK@/all.bin && kpc-prior @WORK@/all.bin -o @WORK@/prior.tsv && \
	rec-cat --drop vocabulary --binary @WORK@/all.bin -o @WORK@/scores.bin,prior.tsv scores.bin)

# The judge reads the list once for each template.
grammatical = $(if $(call uses,pgr),$(call once_for,judged,$(list).$(cloze)),$(list))
judged = $(call sifted,$(of_template)/words-pgr,pgr-filter $(call once,judge) $(template)$(call option,--margin,$(MARGIN))$(precision) $(list))

# Without QUANTILE, only the lowest threshold applies here, and the training chooses among all.
comma := ,
lowest_threshold = $(firstword $(shell printf '%s\n' $(subst $(comma), ,$(THRESHOLDS)) | LC_ALL=C sort -g))
options.pdr = $(or $(call option,--quantile,$(QUANTILE)),$(call option,--threshold,$(call once,lowest_threshold)))
options.kpt = $() --no-deviation --prior $(support)/prior.tsv$(call option,--frequency,$(FREQUENCY))
thresholds = $(if $(call uses,pdr),$(if $(QUANTILE),,$(call option,--thresholds,$(THRESHOLDS))))

refined = $(if $(call uses,pdr kpt),$(call once_for,distributed,$(method).$(cloze).$(seed)),$(grammatical))
distributed = $(call sifted,$(of_template)/words-$(call uses,pdr kpt)-seed$(seed),pdr-filter \
	--support $(support)/scores.bin$(call option,--similarity,$(SIMILARITY))$(options.$(call uses,pdr kpt)) $(grammatical))
