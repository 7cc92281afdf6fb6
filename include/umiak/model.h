/* Running a model that Paddle saved, in any era. Its files are not trusted. */
#ifndef UMIAK_MODEL_H
#define UMIAK_MODEL_H

#include "umiak/records.h"

typedef struct um_model um_model;

/* `program` is a program file, a prefix to which ".json" or ".pdmodel" is added, or a folder that
 * holds one model. `parameters` is the file of all weights, or the folder with a file for each;
 * NULL looks beside the program. A model with operators that umiak lacks fails with
 * UM_UNIMPLEMENTED, and the message lists them all. A program is refused beyond 2 GiB, 2^22
 * variables, operators, arguments and attributes, or 64 nested blocks. The weights go to the
 * device that um_set_device chose, and the model always runs there. */
UM_API um_model *um_model_open(const char *program, const char *parameters);

/* The same from a program's bytes and those of its combined weights, which are copied. */
UM_API um_model *um_model_read(um_bytes program, um_bytes parameters);

UM_API void um_model_close(um_model *model);

/* The names of the inputs and the outputs, in order. NULL past the last. */
UM_API int um_model_input_count(const um_model *model);
UM_API int um_model_output_count(const um_model *model);
UM_API const char *um_model_input_name(const um_model *model, int index);
UM_API const char *um_model_output_name(const um_model *model, int index);

/* Takes a tensor for each input, and gives one for each output, in the thread's frame. They share
 * storage with nothing, and inputs may be on any device. No run changes a weight, so threads may
 * run one model at once. */
UM_API bool um_model_run(const um_model *model, um_tensor *const *inputs, um_tensor **outputs);

#endif
