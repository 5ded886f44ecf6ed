#include "model/head.h"

Tensor head_features(const Model *model, HeadRoom room, Tensor states) {
    const Device *device = model->device;
    const OutputHead *head = &model->head;
    if (!linear_exists(&head->transform))
        return states;
    Tensor activated = tensor_top(room.activated, states.rows),
           features = tensor_top(room.features, states.rows);
    device->activate(activated, linear_apply(device, &head->transform, states, room.transformed),
                     head->activation);
    device->add_norm(features, activated, NO_TENSOR, NO_TENSOR, &head->norm);
    return features;
}

void head_logits(const Model *model, Tensor logits, Tensor features) {
    model->device->multiply(logits, features, model->head.table, TRANSPOSE_B);
    if (model->head.bias.data)
        model->device->add_bias(logits, model->head.bias);
}
