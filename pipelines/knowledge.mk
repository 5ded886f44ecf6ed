# The knowledge base, and what is made from it alone. All tasks share these stages.
TABLES := entities.tsv aliases.tsv relations.tsv triples.tsv sentences.tsv redirects.tsv

$(if $(filter wikipedia,$(value KB)),,$(foreach name,$(OF_WIKIPEDIA),\
	$(if $(and $(filter command,$(origin $(name))),$(value $(name))),$(error $(name) has a meaning only with KB=wikipedia))))

ifeq ($(value KB),wordnet)
kb := kb/wordnet
tables = $(call stage,$(kb)/tables,kb-import --from wordnet $(call outside,/usr/share/wordnet,WordNet (run: make deps)),$(TABLES))
else ifeq ($(value KB),wikipedia)
kb := kb/wikipedia
include wikipedia.mk
else
kb := kb/own
tables = $(call outside,$(call find,KB),KB)
endif

table = $(call once,tables)/$1
index = $(call stage,$(kb)/index.kb,kb-index $(call once,tables))
conve_options = $(call options_in,CONVE)
training = conve-train $(conve_options) $(call table,triples.tsv)
vectors = $(call stage,$(kb)/entities.vec,$(training) --checkpoint $(kb)/entities-$(call hash,$(call identity,$(training))).checkpoint)
random_vectors = $(call stage,$(kb)/random.vec,conve-train $(conve_options) --epochs 0 $(call table,triples.tsv))

link = entity-link --kb $(call once,index)
# A million of Wikipedia's sentences give far more questions than a prior needs.
sentences = $(if $(filter wikipedia,$(value KB)),rec-sample -n 1000000 --order input,rec-cat) --binary $(call table,sentences.tsv)
all_questions = $(call stage,$(kb)/questions.bin,$(sentences) | \
	$(link) --binary | kpt-build --kb $(call once,index) --objective kqa --binary)
questions = $(call stage,$(kb)/questions.tsv,rec-sample$(call option,-n,$(QUESTIONS)) $(all_questions))
