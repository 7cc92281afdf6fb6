/* What the passes over a frozen model share. They rewrite block 0 of a description that has been
 * built once, and so is known to be well formed. Whatever they cannot prove safe stays as it is. */
#ifndef UM_PADDLE_PASSES_PASSES_H
#define UM_PADDLE_PASSES_PASSES_H

#include "cpu/frozen.h"
#include "paddle/model.h"
#include "paddle/operation.h"

enum { UM_ELSEWHERE = INT32_MAX }; /* the place of an operator in another block */

/* How all the blocks use one name. */
typedef struct {
    const char *name;
    int reads, writes;
    int reader, writer; /* the place of the last of each */
    um_tensor *value;   /* owned: a weight, or what was folded from weights */
    bool is_weight;     /* in the file */
} um_uses;

typedef struct {
    um_description *description;
    um_described_op *ops; /* one that is taken out has no type */
    int n_ops;
    UM_LIST(um_uses) uses; /* sorted by name */

    /* Elements that the passes may still compute. It grows with the weights, so that a small file
     * cannot make opening it slow or large. */
    int64_t allowance;
    bool is_out_of_memory;
    const um_device *device; /* that will run the model. The passes work on the CPU */
} um_rewriter;

/* Returns `ok`. A failure only means that there is nothing to rewrite, unless memory ran out. */
static inline bool um_attempted(um_rewriter *r, bool ok)
{
    r->is_out_of_memory |= !ok && um_error_status() == UM_RESOURCE_EXHAUSTED;
    if (!r->is_out_of_memory)
        um_error_clear();
    return ok && !r->is_out_of_memory;
}

/* ---- uses.c ---- */

/* Takes the weights' values from the scope. */
bool um_find_uses(um_rewriter *r, const um_built *built, const um_scope *weights);
um_uses *um_uses_of(const um_rewriter *r, const char *name);

/* A variable's value, if no run can change it. */
um_tensor *um_constant_named(const um_rewriter *r, const char *name);

/* Whether a variable keeps its value from that place on. */
bool um_is_settled(const um_rewriter *r, const char *name, int place);

/* The variable of an operator's chief result. NULL if anything reads another of its results, or if
 * anything else gives that variable a value. */
um_uses *um_only_result(const um_rewriter *r, const um_described_op *op);

/* Takes an operator out, and frees the constants that only it read. */
void um_remove_operator(um_rewriter *r, um_described_op *op);

/* Takes operators out, and puts `op` where the last of them was. If memory ran out before that was
 * complete, it only frees its lists. */
void um_replace_operators(um_rewriter *r, um_described_op *const *old, int count,
                          um_described_op op, bool is_complete);

/* ---- attention.c ---- */

/* Turns a softmax and the products around it into one operator. */
void um_fuse_attention(um_rewriter *r, um_described_op *op);

/* ---- constants.c ---- */

/* An operator, ready to be applied to constants and to a stand-in for its one other input. */
um_operation *um_operation_on(um_rewriter *r, const um_described_op *op, um_named_tensor stand_in);

/* The chief result of that, in the frame. NULL if the operator fails, or would overspend. */
um_tensor *um_evaluate(um_rewriter *r, const um_described_op *op, um_named_tensor stand_in);

/* False if that is too many, or none: the other dims of an empty tensor may be huge. */
bool um_spend(um_rewriter *r, int64_t elements);
bool um_spend_on_inputs(um_rewriter *r, const um_operation *o); /* false for NULL too */

bool um_is_one_of(const char *type, const char *const *types);

/* Turns the operator's result into a constant, if its inputs are. */
void um_fold_constant(um_rewriter *r, um_described_op *op);

/* ---- layers.c ---- */

/* Turns a convolution or a product with a constant weight, and what follows it, into one layer. */
void um_fuse_layer(um_rewriter *r, um_described_op *op);

/* ---- pointwise.c ---- */

/* x * scale + shift, with a vector of each. */
typedef struct {
    um_tensor *scale, *shift;
} um_affine;

/* These say what an operator does to the variable `like.name`, of which `like.tensor` is one pixel
 * or row of zeros. They are false if it does something else. */
bool um_read_affine(um_rewriter *r, const um_described_op *op, um_named_tensor like,
                    um_affine *map);
bool um_read_activation(um_rewriter *r, const um_described_op *op, um_named_tensor like,
                        um_activation *activation);

/* Makes the map a part of the activation before it, if its channels are all alike. */
bool um_extend_activation(um_activation *activation, um_affine map);

/* ---- series.c ---- */

enum { UM_LONGEST_SERIES = 64 };

typedef struct {
    um_operator kind;
    const um_frozen_layer *layers[UM_LONGEST_SERIES];
    int count; /* 0 on an accelerator, which goes by the formula */
    bool convolves;
    um_layer_formula formula;
    bool channels_last;
    const char *gate; /* NULL, or the slot of the gate if the image is the product of X and Y */
} um_layer_operator;

bool um_run_layer_operator(um_operation *o);

/* Joins a layer that convolves to the next, if only that reads its result. */
void um_join_layers(um_rewriter *r, um_described_op *op);

/* Hands the product that ends a squeeze-and-excite block to the layers that read it. */
void um_absorb_gate(um_rewriter *r, um_described_op *op);

#endif
