# What the file of $(TASK) says. These are functions, so that a loop over TASK can read other tasks.
task = $(if $(task.$(TASK)),,$(eval task.$(TASK) := $$(call outside,$$(task_file),the task $(TASK))))$(task.$(TASK))
task_file = $(call find,TASKS)/$(TASK).ini
task_key = $(strip $(shell sed -nE 's/\r$$//; s/^\s*$1\s*=//Ip' $(task)))

address = $(or $(call task_key,$1),$(error The task $(TASK) has no address for its $1 rows. Pass TRAIN=FILE TEST=FILE))
member = $(call task_key,$1_member)
# An archive that holds both kinds of rows is fetched once.
download = $(call stage,downloads/$(TASK)$(if $(member),,-$1)$(suffix $(address)),download.sh 'TRAIN=path/to/train.csv TEST=path/to/test.csv' $(call quote,$(address))$(foreach sum,$(call task_key,$1_sha256), $(call quote,$(sum))))

# $(call rows,train,TRAIN)
rows = $(call stage,$(TASK)/$1.tsv,rec-import --task $(task)$(call option,--member,$(member)) $(if $(value $2),$(call outside,$(call find,$2),$2),$(download)))

# $(call listed_train,TASK): its training file in FILES, if any.
listed_train = $(if $(value FILES),$(shell TRAIN= && given=$$(files-of.sh $(call quote,$(call find,FILES)) $1 TRAIN) && \
	eval "$$given" && printf %s "$$TRAIN")$(if $(filter 0,$(.SHELLSTATUS)),,$(error FILES cannot be read)))
# The training rows of a task other than the one that TRAIN is for.
listed_rows = $(eval listed := $$(call listed_train,$(TASK)))$(call rows,train,listed)

# $(call beside_task,ENDING): the file TASK.ENDING, if there is one.
beside_task = $(if $(shell ls -- $(call quote,$(call find,TASKS)/$(TASK).$1) 2>/dev/null),$(call outside,$(call find,TASKS)/$(TASK).$1))
