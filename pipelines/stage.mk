# A stage is a command whose file is named by a hash of all that decides its contents: the command, which names
# the stages that it reads, the outside files that it names, and the versions of its tools. So a changed setting
# gives new names to exactly the stages that depend on it, and no file is ever stale.

# Raise a tool's number when the same input makes it write something else. A relink alone reruns nothing.
VERSIONS := conve-train=1 entity-link=1 kb-import=1 kb-index=1 ker-embed=1 ker-score=1 kpc-prior=1 kpt-build=1 \
	label-choose=1 label-cluster=1 label-eval=1 label-majority=1 label-predict=1 lm-embed=1 lm-generate=1 lm-infer=1 \
	knn-select=1 prompt-ablate=1 prompt-build=1 rec-band=1 rec-cat=1 rec-import=1 rec-sample=1 verbalizer-count=1 wikidump=1 \
	lm-pack=1 lm-predict=1 lm-train=1 metaicl-build=1 selfsup-build=1 label-compare=1 pdr-filter=1 pgr-filter=1 \
	template-import=1 verbalizer-expand=1 verbalizer-import=1 verbalizer-search=1

hash = $(shell printf %s $(call quote,$1) | sha256sum | cut -c1-10)

# $(call outside,PATH,WHAT) quotes the path of a file or folder that no stage makes, and takes its fingerprint:
# a file's contents, or the sizes and times of a folder's files or of a file too large to read on every run.
# An encoder keeps settings one folder down, so those count too.
outside = $(call outside_as,outside.$(call hash,$1),$(call shell_word,$1),$2)
outside_as = $(eval OUTSIDE += $1)$(eval $1 := $$2)$(eval fingerprint.$1 := $(call fingerprint,$2,$3))$2
fingerprint = $(or $(shell if [[ -d $1 ]]; then cd $1 && shopt -s nullglob && stat -Lc '%n %s %.Y' -- * */*.json | sha256sum; \
	elif [[ -f $1 ]]; then find -L $1 -size +256M -printf '%s %T@' | grep . || sha256sum <$1; fi),$(error $2: there is no file or folder $1))

# $(call each_file,NAME,FUNCTION) calls FUNCTION on each outside file in the variable NAME, which holds one path,
# or several with spaces between them. A path may have wildcards.
each_file = $(if $(value $1),$(if $(shell ls -d -- $(call quote,$(call find,$1)) 2>/dev/null),$(call $2,$(call outside,$(call find,$1),$1)),$(each_listed)))
each_listed = $(foreach given,$(call typed,$1),$(foreach file,$(or $(call matches,$(given)),$(given)),$(call $2,$(call outside,$(call find_path,$(file)),$1))))
matches = $(shell cd $(call quote,$(KICT_CALLER)) && compgen -G $(call quote,$1) | LC_ALL=C sort)

identity = $1 $(sort $(filter $(addsuffix =%,$1),$(VERSIONS)) \
	$(foreach name,$(OUTSIDE),$(if $(findstring $($(name)),$1),$(fingerprint.$(name)))))

# $(call stage,FOLDER/NAME.TYPE,COMMAND) defines the rule and gives the file's name. The command gets "-o FILE".
# With a third argument, it writes a folder that holds those files.
stage = $(call stage_at,$(basename $1)-$(call hash,$(call identity,$2))$(suffix $1),$(strip $(value 3)),$2)
stage_at = $(if $(files.$1),,$(eval $(call stage_rule,$1,$(or $(addprefix $1/,$2),$1))))$1

# The command stays in a variable, so that make never reads a user's text as its own.
define stage_rule
STAGES += $1
command.$1 := $$3 -o $1
$(foreach file,$2,$(eval files.$(file) := $(file)))
files.$1 := $2
$2 &: $$(foreach word,$$3,$$(files.$$(word)))
	@mkdir -p $(dir $1)
	$$(if $$(call has_twin,$1),rec-cat $$(twin.$1) -o $1,$$(command.$1))
	$$(if $$(twin.$1),@mkdir -p twins && ln -sfr $1 $$(twin.$1))
endef

# $(call pass,FOLDER/NAME.tsv,COMMAND,INPUT) is a stage for a long pass over the stage INPUT. Different draws often
# pick the same examples, so if the command has already met an input with the same bytes, that result is copied.
pass = $(call with_twin,$(call stage,$1,$2),$(call hash,$(call identity,$(subst $3,,$2))),$3)
with_twin = $(eval twin.$1 = twins/$2-$$(shell sha256sum 2>/dev/null <$3 | cut -c1-20))$1
has_twin = $(if $(twin.$1),$(shell [[ -e $(twin.$1) && ! $(twin.$1) -ef $1 ]] && echo yes))

# $(call resumable,FOLDER/NAME,COMMAND) is a stage of lm-train. Its checkpoint and the log of its losses lie beside it.
MODEL_FILES := config.json model.safetensors losses.tsv
resumable = $(foreach aside,$1-run-$(call hash,$(call identity,$2)),$(call stage,$1,$2 --checkpoint $(aside).checkpoint >$(aside).log,$(MODEL_FILES)))

# $(call pruned,FOLDER/NAME,COMMAND,FILES) is a stage whose command fills the folder @WORK@. Only FILES are kept.
pruned = $(foreach work,$1-work-$(call hash,$(call identity,$2)),$(call stage,$1,mkdir -p $(work) && $(subst @WORK@,$(work),$2) && keep.sh $(work) $3,$(notdir $3)))

# $(call once,NAME) expands the variable NAME when it is first needed, and never again.
once = $(if $(filter simple,$(flavor once.$1)),,$(eval once.$1 := $$($1)))$(once.$1)

# $(call options_in,NAME): a tool's options in that variable. The file of --valid is an input like any other: it is
# found from where make was called, and fingerprinted.
options_in = $(foreach word,$(subst --valid ,--valid=,$(strip $($1))),$(if $(filter --valid=%,$(word)),$(valid_option),$(word)))
valid_option = --valid $(call outside,$(call find_path,$(patsubst --valid=%,%,$(word))),$1)

# $(call once_for,NAME,KEY): the same, once for each KEY.
once_for = $(if $(filter simple,$(flavor once.$1.$2)),,$(eval once.$1.$2 := $$($1)))$(once.$1.$2)

# $(call option,--name,VALUE) is empty if VALUE is.
option = $(if $2, $1 $(call shell_word,$2))

# Quotes a value only if the shell needs it.
shell_word = $(or $(shell [[ $(call quote,$1) =~ ^[[:alnum:]/._+-]+$$ ]] && printf %s $(call quote,$1)),$(call quote,$1))

is_number = $(shell [[ $(call quote,$1) =~ ^[0-9]+$$ ]] && echo yes)

# The model as it was published. Those that are trained from it have its tokenizer.
model.published = $(call outside,$(value MODEL_FOLDER),MODEL)
model = --model $(call once,model.published)
