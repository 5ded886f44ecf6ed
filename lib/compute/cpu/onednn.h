/* Matrix products on oneDNN 2.6 or 3.x. A call inside a parallel region must follow omp_set_num_threads(1). */
#pragma once

#include "compute/device.h"

void onednn_start(void);

/* The widest instructions that oneDNN will use here. It follows ONEDNN_MAX_CPU_ISA. */
typedef enum { ISA_OTHER, ISA_AVX2, ISA_AVX512, ISA_BF16 } Isa;
Isa onednn_isa(void);

/* An f32 product of operands of one type. `flags` are those of `multiply`. Where the processor has no bf16,
 * the operands are widened, which gives the same numbers more slowly. */
void onednn_multiply(Tensor out, Tensor a, Tensor b, unsigned flags);
void onednn_linear_unpacked(Tensor out, Tensor operand, Tensor matrix, Tensor bias);

/* A right-hand side in the layout that oneDNN likes best. */
typedef struct OnednnWeight OnednnWeight;
OnednnWeight *onednn_weight_new(int inputs, int outputs, DType type);
void onednn_weight_pack(OnednnWeight *weight, Tensor matrix, int first_column);
void onednn_weight_free(OnednnWeight *weight);
void onednn_linear(Tensor out, Tensor operand, const OnednnWeight *weight, Tensor bias);
