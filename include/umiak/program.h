/* Programs: ops recorded on symbolic tensors, and run later on real ones. */
#ifndef UMIAK_PROGRAM_H
#define UMIAK_PROGRAM_H

#include "umiak/callback.h"

typedef struct um_program um_program;

/* A map from names to tensors: the parameters of programs, or the feeds of one run. */
typedef struct um_scope um_scope;

UM_API um_program *um_program_new(void);

/* A program lives until it is released and none of its symbolic tensors is left. */
UM_API void um_program_release(um_program *program);

/* A copy that grows on its own, from which the original's tensors can be fetched. With `for_test`
 * it leaves out optimizer steps. */
UM_API um_program *um_program_clone(um_program *program, bool for_test);

/* Makes this thread's ops go to `program`, even those without a symbolic operand, until the next
 * call. NULL means eager mode. Returns the previous one. The caller keeps the program alive. */
UM_API um_program *um_program_build(um_program *program);

/* A value that each run is fed by name. Dims may be -1. The dtype, shape and LoD depth are
 * advisory: every op checks the real values again when it runs. */
UM_API um_tensor *um_program_input(um_program *program, const char *name, um_dtype dtype,
                                   um_ints shape, int lod_levels);

/* A value that lives in the run's scope under `name`. Writing to it updates the scope, and
 * um_copy_ creates it there, which is how a startup program initialises it. */
UM_API um_tensor *um_program_variable(um_program *program, const char *name, um_dtype dtype,
                                      um_ints shape);

/* Makes a symbolic tensor stand for `value` from here on, with that value's dtype, shape and LoD,
 * where um_copy_ would broadcast and cast. Its views keep what they showed. If it is a variable,
 * the scope is updated. A branch or a loop may assign to an input that is never fed. */
UM_API bool um_program_assign(um_tensor *target, um_tensor *value);

/* A conditional: begin, build the true branch, else, build the false branch, end. Only the taken
 * branch runs. Both give `count` results. If anything between fails, call um_cond_abandon. */
UM_API bool um_cond_begin(um_program *program, um_tensor *predicate);
UM_API bool um_cond_else(um_program *program, um_tensor *const *results, int count);
UM_API bool um_cond_end(um_program *program, um_tensor *const *results, int count,
                        um_tensor **outputs);
UM_API void um_cond_abandon(um_program *program);

/* A loop: begin, build the condition, while, build the body, end. If anything after a successful
 * begin fails, call um_loop_abandon.
 *
 * `variables` are new tensors that start as `initial`, become `next` after each round, and stand
 * for the results once the loop has ended. Each keeps its dtype and shape; `shapes`, unless it is
 * NULL, declares those shapes, with -1 for a dim that changes. What the loop writes in place is
 * carried from round to round as well, so a loop may have no variables. */
UM_API bool um_loop_begin(um_program *program, um_tensor *const *initial, const um_ints *shapes,
                          int count, um_tensor **variables);
UM_API bool um_loop_while(um_program *program, um_tensor *predicate);
UM_API bool um_loop_end(um_program *program, um_tensor *const *next, int count);
UM_API void um_loop_abandon(um_program *program);

/* Makes the innermost open conditional or loop as loose as the blocks of Paddle 1: what it computes
 * may be read after it, which fails in a run that never computed that, and the branches' results
 * may differ in dtype and rank. */
UM_API bool um_program_loosen(um_program *program);

/* `interrupted` is asked after each round of any loop, and fails the run by returning true. */
UM_API void um_set_interrupt_hook(bool (*interrupted)(void));

/* The same, but between all the steps of a run or of a backward pass. */
UM_API void um_set_step_hook(bool (*interrupted)(void));

/* Tensor arrays, for loops to fill. An array is a 0-d int64 tensor whose value is its length. A
 * write gives a new array, and appends if `index` is the length. Gradients flow through the items.
 * In a program, a read's result is declared to have `dtype` and `shape`. */
UM_API um_tensor *um_array_new(void);
UM_API um_tensor *um_array_write(um_tensor *array, um_tensor *index, um_tensor *item);
UM_API um_tensor *um_array_read(um_tensor *array, um_tensor *index, um_dtype dtype, um_ints shape);

/* Appends a step that calls `callback` on the real values of `inputs`. What that does with ops is
 * on the tape. Each output is declared like one of `likes`. A call without outputs is a side
 * effect, which every run has. */
UM_API bool um_program_call(um_program *program, um_callback callback, um_tensor *const *inputs,
                            int n_inputs, um_tensor *const *likes, int n_outputs,
                            um_tensor **outputs);

/* `describe` is called as each op is appended, to write where in the user's code it comes from.
 * A failure at run time quotes that. */
UM_API void um_set_origin_hook(void (*describe)(char *text, size_t size));

UM_API um_scope *um_scope_new(void);
UM_API void um_scope_free(um_scope *scope);

/* The scope retains the tensor. */
UM_API bool um_scope_set(um_scope *scope, const char *name, um_tensor *tensor);

/* Fails with UM_NOT_FOUND if the name is absent. */
UM_API um_tensor *um_scope_get(um_scope *scope, const char *name);

/* Runs what the fetches and the program's side effects need. The results share storage with
 * nothing else. `feeds` and `scope` may be NULL. Threads may run one program at once.
 * It runs on the device that um_set_device chose, and moves the scope's variables there, so threads
 * may share a scope only once they are. Counters and shapes stay on the host. */
UM_API bool um_run(um_program *program, um_scope *feeds, um_scope *scope, um_tensor *const *fetches,
                   int n_fetches, um_tensor **results);

/* The same, but on the tape, so that gradients of the results reach the feeds and the variables. */
UM_API bool um_run_recorded(um_program *program, um_scope *feeds, um_scope *scope,
                            um_tensor *const *fetches, int n_fetches, um_tensor **results);

#endif
