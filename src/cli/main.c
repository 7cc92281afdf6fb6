/* The umiak command. */
#include <errno.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "umiak/runtime.h"

enum { FAILED = 1, MISUSED = 2 };

static const char usage[] =
    "usage: umiak inspect MODEL [--dot]\n"
    "       umiak run     MODEL [NAME=]FILE.npy... [--out FOLDER]\n"
    "       umiak bench   MODEL [[NAME=]FILE.npy...] [--shape [NAME=]1,3,224,224] [--runs N]\n"
    "\n"
    "Looks into, runs or times a model that Paddle saved. MODEL is its folder, its program\n"
    "file, or the prefix of its files. Without a NAME, inputs are taken in their order.\n"
    "\n"
    "  inspect  its inputs, outputs and operators, and those that umiak lacks\n"
    "  run      writes each output to FOLDER/NAME.npy, and its offsets to NAME.lod0.npy\n"
    "  bench    its latency, and the time of each type of operator\n"
    "\n"
    "  --as-written       runs each operator by itself, with nothing folded or fused\n"
    "  --device NAME      cpu, gpu or opencl, or one of several, as in gpu:1\n"
    "  --dot              draws the model in Graphviz's language instead\n"
    "  --json             prints JSON\n"
    "  --lengths [NAME=]3,2   cuts an input's rows into sequences; a / begins the next level\n"
    "  --out FOLDER       by default the current one\n"
    "  --params PATH      the weights, if they are not beside the program\n"
    "  --runs N           by default as many as take a second, and at least 10\n"
    "  --shape [NAME=]DIMS    of an input without a file: reals are random, integers zero\n"
    "  --threads N        at most so many\n"
    "  --help, --version\n"
    "\n"
    "The exit status is 0, or 1 for a failure or a model that umiak cannot run, or 2 for a\n"
    "mistake in the arguments.\n";

static const struct command {
    const char *name, *takes;
    bool (*act)(const options *);
} commands[] = {
    {"inspect", " --json --dot ", inspect_model},
    {"run", " --as-written --device --json --lengths --out --params --threads ", run_model},
    {"bench", " --as-written --device --json --lengths --params --runs --shape --threads ",
     bench_model},
};

static bool takes(const struct command *command, const char *option)
{
    const char *found = strchr(option, ' ') ? NULL : strstr(command->takes, option);
    return found && found[-1] == ' ' && found[strlen(option)] == ' ';
}

static bool read_count(const char *option, const char *text, int *count)
{
    char *end;
    long value = strtol(text, &end, 10);
    *count = (int)value;
    return (end != text && !*end && value >= 1 && value <= 10000000) ||
           um_invalid("%s takes a number from 1 to 10000000, not '%s'", option, text);
}

static bool read_value(const char *option, const char *value, options *given)
{
    if (!value)
        return um_invalid("%s needs a value", option);
    if (um_same_text(option, "--runs") || um_same_text(option, "--threads"))
        return read_count(option, value,
                          um_same_text(option, "--runs") ? &given->runs : &given->threads);
    if (um_same_text(option, "--shape") || um_same_text(option, "--lengths")) {
        word_list *list = um_same_text(option, "--shape") ? &given->shapes : &given->lengths;
        return UM_PUSH(*list, value);
    }
    *(um_same_text(option, "--out")      ? &given->out
      : um_same_text(option, "--device") ? &given->device
                                         : &given->parameters) = value;
    return true;
}

static bool read_arguments(const struct command *command, char **arguments, options *given)
{
    bool ok = true;
    for (const char *argument; ok && (argument = *arguments++);) {
        if (*argument != '-' && !given->model)
            given->model = argument;
        else if (*argument != '-' && command->act != inspect_model)
            ok = UM_PUSH(given->files, argument);
        else if (!takes(command, argument))
            ok = um_invalid("%s does not take '%s'", command->name, argument);
        else if (um_same_text(argument, "--json") || um_same_text(argument, "--dot"))
            *(um_same_text(argument, "--json") ? &given->json : &given->dot) = true;
        else if (um_same_text(argument, "--as-written"))
            given->as_written = true;
        else
            ok = read_value(argument, *arguments++, given);
    }
    return ok && (given->model || um_invalid("%s needs a model", command->name)) &&
           (!(given->json && given->dot) || um_invalid("--json and --dot exclude each other"));
}

um_model *open_model(const options *given)
{
    um_model_options chosen = {given->as_written, um_device_open(given->device)};
    return chosen.device ? um_model_open_with(given->model, given->parameters, chosen) : NULL;
}

static int complain(int status)
{
    fflush(stdout);
    fputs("umiak: ", stderr);
    print_plain(stderr, um_error_message());
    fputs(status == MISUSED ? "; see umiak --help\n" : "\n", stderr);
    return status;
}

static int carry_out(const struct command *command, char **arguments)
{
    options given = {.out = ".", .device = "cpu"};
    um_frame frame = um_frame_open();
    int status = 0;
    if (!read_arguments(command, arguments, &given))
        status = complain(MISUSED);
    else if ((given.threads && !um_set_num_threads(given.threads)) || !command->act(&given))
        status = complain(FAILED);
    um_frame_close(frame);
    um_free(given.files.at);
    um_free(given.shapes.at);
    um_free(given.lengths.at);
    return status;
}

static int dispatch(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        if (um_same_text(arguments[i], "--help") || um_same_text(arguments[i], "-h"))
            return fputs(usage, stdout) < 0;
    if (count == 2 && um_same_text(arguments[1], "--version"))
        return printf("umiak %s\n", um_version()) < 0;
    for (int i = 0; count > 1 && i < UM_COUNT(commands); i++)
        if (um_same_text(arguments[1], commands[i].name))
            return carry_out(&commands[i], arguments + 2);
    um_error_set(UM_INVALID_ARGUMENT, "the command is inspect, run or bench, not '%s'",
                 count > 1 ? arguments[1] : "");
    return complain(MISUSED);
}

int main(int count, char **arguments)
{
    int status = dispatch(count, arguments);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    um_error_set(UM_RESOURCE_EXHAUSTED, "cannot print: %s", strerror(errno));
    return complain(FAILED);
}
