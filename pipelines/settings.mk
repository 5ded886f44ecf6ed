# What can be set on make's command line. An empty value leaves the choice to the task or the tool.
MODEL = openai-community/gpt2
KB = wordnet
METHODS = icl cbu ker kpc ker+kpc kpc-ctx batch$(if $(has_classes), proto) recommended
SEEDS = 12 24 42 90 100
LIMIT =
TRAIN =
TEST =
ALPHA = 0.3
GAMMA = 0.01
CANDIDATES =
ORDER = random
TEMPLATE = default
VERBALIZER =
ABLATE =
BAND =
WORD_BAND =
PRECISION =
TRAINED = no
METRIC = task
ENCODER = sentence-transformers/all-MiniLM-L6-v2
QUESTIONS = 1000
CONVE = $(if $(filter wikipedia,$(value KB)),--width 768 --negatives 64 --rate 0.001)
STEPS = 400
BATCH = 4
RATE = 1e-5
LM_TRAIN =
HELD_OUT = 6
MEP = hidden
META_TASKS =
FULL_MODEL = FacebookAI/roberta-base
FULL_ROWS =
FULL_TRAIN =
TEMPLATES =
TEMPLATE_FILE =
WORDNET = $(if $(value CONCEPTNET)$(value WORD_VECTORS),,/usr/share/wordnet)
CONCEPTNET =
WORD_VECTORS =
EXPAND =
SUPPORT = 200
MARGIN =
SIMILARITY =
THRESHOLDS = 1,1.2,1.5
QUANTILE = $(if $(filter 0,$(K)),0.5)
FREQUENCY = $(if $(filter $(TASK),$(SENTIMENT)),0,0.5)
MAX_TOKENS = $(if $(filter $(TASK),$(SENTIMENT)),,128)
FIRST_TOKEN = no
TUNE =
COMPARE = kpt-verbalizer kptpp
SHOTS = 1 5 10 20
MODELS =
JUDGE =
JUDGE_MODEL = $(MASKED_MODEL)
JUDGE_TRAIN =
WIKI = enwiki
DUMP =
WIKIDUMP =
TRIPLES =
NAMES =
RELATION_NAMES =
WIKIMEDIA = https://dumps.wikimedia.org
WIKIDATA5M = https://zenodo.org/record/5546383/files/wikidata5m_transductive.tar.gz \
	https://www.dropbox.com/s/lnbhc8yuhit4wm5/wikidata5m_alias.tar.gz?dl=1
ON =
FILES =
TASKS = $(KICT_PIPELINES)/tasks

# KPT++'s default MODEL, and the tasks that KPT gives longer texts, smaller batches and no frequency refinement.
MASKED_MODEL := FacebookAI/roberta-base
SENTIMENT := amazon imdb sst2

OF_WIKIPEDIA := WIKI DUMP WIKIDUMP TRIPLES NAMES RELATION_NAMES WIKIMEDIA WIKIDATA5M
OF_TRAINING := STEPS BATCH RATE LM_TRAIN HELD_OUT MEP META_TASKS
OF_FULL := FULL_MODEL FULL_ROWS FULL_TRAIN
OF_KPTPP := TEMPLATES TEMPLATE_FILE WORDNET CONCEPTNET WORD_VECTORS EXPAND SUPPORT MARGIN SIMILARITY THRESHOLDS QUANTILE \
	FREQUENCY MAX_TOKENS FIRST_TOKEN TUNE COMPARE JUDGE JUDGE_MODEL JUDGE_TRAIN
RECORDED := TASK K MODEL KB METHODS SEEDS LIMIT TRAIN TEST ALPHA GAMMA CANDIDATES ORDER TEMPLATE VERBALIZER \
	ABLATE BAND WORD_BAND PRECISION METRIC ENCODER QUESTIONS CONVE $(if $(filter wikipedia,$(value KB)),$(OF_WIKIPEDIA))

# Exporting a value would expand it.
unexport $(RECORDED) $(OF_WIKIPEDIA) $(OF_TRAINING) $(OF_FULL) $(OF_KPTPP) SHOTS MODELS ON TRAINED FILES TASKS RUNS

# The methods that tables mark.
export READ_TEST_TEXTS := batch ker ker+kpc ker-random kict kpt+ker proto

SHELL := bash
.SHELLFLAGS := -o pipefail -c
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules

# Set by the outer make, and inherited by the one that runs in $(RUNS).
ifndef KICT_PIPELINES
export KICT_PIPELINES := $(CURDIR)
export KICT_CALLER := $(or $(PWD),$(CURDIR))
endif

quote = '$(subst ','\'',$1)'

# A variable's value as it was typed: a "$" in a user's path or template is not make's.
typed = $(if $(filter command,$(origin $1)),$(value $1),$($1))

# The absolute path in the variable $1. A relative one counts from where make was called, or else from here.
# A value that names no file stays as it is.
find = $(call find_path,$(call typed,$1))
find_path = $(shell path=$(call quote,$1); \
	for from in $(call quote,$(KICT_CALLER)) $(call quote,$(KICT_PIPELINES)); do \
		cd "$$from" && [[ -e $$path ]] && exec realpath -s -- "$$path"; \
	done; printf %s "$$path")
