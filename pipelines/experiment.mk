# One run of KICT's methods.
include run.mk knowledge.mk training.mk variations.mk methods.mk finetune.mk

target := $(K)shot
recorded = $(RECORDED) $(if $(trainings),$(OF_TRAINING)) $(if $(filter full-finetune,$(methods)),$(OF_FULL))
include results.mk
