# The task's training and test rows.
include task.mk

kind := $(or $(shell echo $(call quote,$(call task_key,kind)) | tr A-Z a-z),classes)
$(if $(filter classes options span spans,$(kind)),,$(error The 'kind' of the task $(TASK) must be classes, options, span or spans))
has_classes := $(filter classes,$(kind))

train := $(call rows,train,TRAIN)
test := $(call rows,test,TEST)
ifneq ($(LIMIT),)
test := $(call stage,$(TASK)/test-sample.tsv,rec-sample$(call option,-n,$(LIMIT)) --order input $(test))
endif
