/* A plan: the steps that one list of fetches needs. It is immutable and knows no shapes, so
 * threads share it and a new batch size costs nothing. */
#ifndef UM_GRAPH_PLAN_H
#define UM_GRAPH_PLAN_H

#include "core/program.h"

typedef struct {
    um_value value; /* its name and tensor are borrowed from the program */
    int made_at;    /* the first step that gives it; 0 if none does */
    int last_use;   /* the step after which it is released */
    bool differentiated;
    bool is_taped;        /* it is differentiated, or a gradient can flow from it to one that is */
    bool is_read_by_host; /* or may be: it leads to an attribute, a branch or a callback */
} um_planned_value;

typedef struct {
    um_step *step;

    /* For a step of a conditional or a loop, the next of them; for the last, the first. */
    int partner;

    struct um_group *group; /* that starts here, or NULL */
} um_planned_step;

typedef struct {
    um_object object;
    um_planned_step *steps;
    um_planned_value *values;
    int n_steps, n_values;
    int tape_end; /* the last backward step, or the end of a loop around it; -1 if there is none */
    int n_fetches, fetches[];
} um_plan;

/* An owned reference to the plan for these values, from the program's cache if it is there.
 * The caller holds the program's plans_lock. */
um_plan *um_plan_for(um_program *program, const int *fetches, int n_fetches);

#endif
