/* The steps of the recurrent layers. */
#define RECURRENT_LOOPS NULL
