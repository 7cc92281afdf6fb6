/* A model is a program, built for testing, and a scope that no run writes to. */
#include "paddle/model.h"

#include <stdio.h>

#include "graph/residence.h"
#include "graph/scope.h"
#include "paddle/files.h"

struct um_model {
    um_program *program;
    um_built *built;
    um_scope *weights;
    const um_device *device;
    um_tensor **fetches; /* borrowed from `built` */
};

void um_model_close(um_model *model)
{
    if (!model)
        return;
    um_free(model->fetches);
    um_scope_free(model->weights);
    um_drop(model->built);
    um_program_release(model->program);
    um_free(model);
}

static um_model *kept_if(bool ok, um_model *model)
{
    if (!ok)
        um_model_close(model);
    return ok ? model : NULL;
}

/* Replaces whatever was built before. */
static bool build(um_model *model, um_description *description)
{
    um_program *program = um_program_new();
    UM_REPLACE(model->built, program ? um_build(description, program, true) : NULL);
    um_program_release(model->program);
    model->program = program;
    um_free(model->fetches);
    int count = model->built ? model->built->outputs.count : 0;
    model->fetches = model->built ? um_alloc_zeroed((size_t)count, sizeof(um_tensor *)) : NULL;
    for (int i = 0; model->fetches && i < count; i++)
        model->fetches[i] = model->built->outputs.at[i].tensor;
    return model->fetches != NULL;
}

/* A model without its weights. It takes over the description. */
static um_model *model_of(um_description *description, const char *source)
{
    um_model *model = description ? um_alloc_zeroed(1, sizeof *model) : NULL;
    bool ok = model && (model->weights = um_scope_new()) && build(model, description);
    if (!ok)
        um_error_prefix(source);
    um_drop(description);
    return kept_if(ok, model);
}

/* The passes try things that may fail, so an error that the caller has yet to read is set aside. */
static bool freeze(um_model *model)
{
    um_status earlier = um_error_status();
    char message[1024];
    snprintf(message, sizeof message, "%s", um_error_message());
    um_error_clear();
    bool ok = um_freeze(model->built, &model->weights, model->device);
    if (ok && earlier != UM_OK)
        um_error_set(earlier, "%s", message);
    return ok;
}

static bool upload_weights(const um_model *model)
{
    bool ok = true;
    for (int i = 0; ok && model->device != &um_cpu && i < model->built->weights.count; i++) {
        const char *name = model->built->weights.at[i].name;
        um_tensor *weight = um_scope_find(model->weights, name);
        um_frame frame = um_frame_open();
        ok = !weight || um_scope_set(model->weights, name, um_resident(weight, model->device));
        um_frame_close(frame);
    }
    return ok;
}

/* A model is read and rewritten on the CPU. Returns what `finish` goes back to. */
static const um_device *start(um_model_options *options)
{
    options->device = options->device ? options->device : um_get_device();
    return um_device_switch(&um_cpu);
}

static um_model *finish(um_model *model, bool has_weights, um_model_options options,
                        const um_device *before)
{
    if (has_weights)
        model->device = options.device;
    bool ok =
        has_weights &&
        (options.is_as_written || (freeze(model) && build(model, model->built->description))) &&
        upload_weights(model);
    um_device_switch(before);
    return kept_if(ok, model);
}

um_model *um_model_open_with(const char *program, const char *parameters, um_model_options options)
{
    um_path file;
    if (!um_find_program(program, &file))
        return NULL;
    const um_device *before = start(&options);
    um_model *model = model_of(um_describe_file(file.text), file.text);
    return finish(model,
                  model && um_load_weights(model->built, file.text, parameters, model->weights),
                  options, before);
}

um_model *um_model_read_with(um_bytes program, um_bytes parameters, um_model_options options)
{
    const um_device *before = start(&options);
    um_model *model = model_of(um_describe_bytes(program, "the program"), "the program");
    return finish(
        model, model && um_read_weights(model->built, parameters, "the parameters", model->weights),
        options, before);
}

um_model *um_model_open(const char *program, const char *parameters)
{
    return um_model_open_with(program, parameters, (um_model_options){0});
}

um_model *um_model_read(um_bytes program, um_bytes parameters)
{
    return um_model_read_with(program, parameters, (um_model_options){0});
}

const um_built *um_model_built(const um_model *model)
{
    return model->built;
}

int um_model_input_count(const um_model *model)
{
    return model ? model->built->inputs.count : 0;
}

int um_model_output_count(const um_model *model)
{
    return model ? model->built->outputs.count : 0;
}

const char *um_model_input_name(const um_model *model, int index)
{
    bool exists = index >= 0 && index < um_model_input_count(model);
    return exists ? model->built->inputs.at[index].name : NULL;
}

const char *um_model_output_name(const um_model *model, int index)
{
    bool exists = index >= 0 && index < um_model_output_count(model);
    return exists ? model->built->outputs.at[index].name : NULL;
}

bool um_model_run(const um_model *model, um_tensor *const *inputs, um_tensor **outputs)
{
    if (!um_present(model) || !um_list_present(inputs, model->built->inputs.count))
        return false;
    um_scope *feeds = um_scope_new();
    bool ok = feeds != NULL;
    for (int i = 0; ok && i < model->built->inputs.count; i++)
        ok = um_scope_set(feeds, model->built->inputs.at[i].name, inputs[i]);
    const um_device *before = um_device_switch(model->device);
    ok = ok && um_run(model->program, feeds, model->weights, model->fetches,
                      model->built->outputs.count, outputs);
    um_device_switch(before);
    um_scope_free(feeds);
    return ok;
}
