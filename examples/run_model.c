/* Runs a saved Paddle model from C, on float32 inputs that are all ones.
 *
 *     run_model ppocr_cls/inference.pdmodel 1,3,48,192
 */
#include <stdio.h>
#include <stdlib.h>

#include <umiak/umiak.h>

/* A tensor of ones, from a shape such as "1,3,48,192". */
static um_tensor *ones(char *text)
{
    int64_t dims[UM_MAX_RANK], rank = 0;
    while (*text && rank < UM_MAX_RANK) {
        dims[rank++] = strtoll(text, &text, 10);
        text += *text == ',';
    }
    return um_full((um_ints){dims, rank}, um_number(1), UM_FLOAT32);
}

static bool print(const char *name, um_tensor *output)
{
    double first = 0;
    if (um_numel(output) > 0 && !um_item(um_slice(um_flatten(output, 0, -1), 0, 0, 1, 1), &first))
        return false;
    um_ints shape = um_shape_of(output);
    printf("%s: %s [", name, um_dtype_name(um_dtype_of(output)));
    for (int axis = 0; axis < shape.count; axis++)
        printf("%s%lld", axis ? ", " : "", (long long)shape.at[axis]);
    printf(um_numel(output) > 0 ? "], starting with %g\n" : "]\n", first);
    return true;
}

static bool run(const um_model *model, char **shapes, um_tensor **inputs, um_tensor **outputs)
{
    um_frame frame = um_frame_open(); /* holds the inputs and the outputs */
    for (int i = 0; i < um_model_input_count(model); i++)
        inputs[i] = ones(shapes[i]);
    bool ok = um_model_run(model, inputs, outputs);
    for (int i = 0; ok && i < um_model_output_count(model); i++)
        ok = print(um_model_output_name(model, i), outputs[i]);
    um_frame_close(frame);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        puts(
            "usage: run_model MODEL [SHAPE...]\n"
            "MODEL is a program file or its folder. Each input needs a SHAPE, such as 1,3,48,192.");
        return 0;
    }
    um_model *model = um_model_open(argv[1], NULL);
    int n_inputs = um_model_input_count(model), n_outputs = um_model_output_count(model);
    um_tensor **tensors = calloc((size_t)n_inputs + (size_t)n_outputs + 1, sizeof(um_tensor *));
    bool ok = false;
    if (model && argc - 2 != n_inputs) {
        fprintf(stderr, "the model needs %d shapes\n", n_inputs);
        for (int i = 0; i < n_inputs; i++)
            fprintf(stderr, "  one for '%s'\n", um_model_input_name(model, i));
    } else if (!(ok = model && tensors && run(model, argv + 2, tensors, tensors + n_inputs))) {
        fprintf(stderr, "%s\n", tensors ? um_error_message() : "out of memory");
    }
    free(tensors);
    um_model_close(model);
    return !ok;
}
