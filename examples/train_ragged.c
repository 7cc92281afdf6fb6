/* Trains a classifier on ragged batches, without Python and without padding.
 *
 * A document is a run of word ids, of any length. Some of its words belong to its topic and the
 * rest are noise. The model embeds each word, averages each document, and scores the topics. */
#include <stdio.h>
#include <stdlib.h>

#include <umiak/umiak.h>

enum { TOPICS = 4, WORDS = 200, WIDTH = 16, BATCH = 64, SHORTEST = 4, LONGEST = 24, STEPS = 200 };

static const um_adam_options adam = {
    .learning_rate = 0.02, .beta1 = 0.9, .beta2 = 0.999, .epsilon = 1e-8};

typedef struct {
    um_tensor *words, *topics;
} batch;

typedef struct {
    um_tensor *value;
    um_adam_state state;
} parameter;

enum { TABLE, WEIGHT, BIAS, PARAMETERS };

/* Word w belongs to topic w % TOPICS. */
static int64_t draw_word(int64_t topic)
{
    int64_t word = rand() % WORDS;
    return rand() % 3 == 0 ? word : word - word % TOPICS + topic;
}

static batch draw_batch(void)
{
    int64_t words[BATCH * LONGEST], lengths[BATCH], topics[BATCH], count = 0;
    for (int i = 0; i < BATCH; i++) {
        topics[i] = rand() % TOPICS;
        lengths[i] = SHORTEST + rand() % (LONGEST - SHORTEST + 1);
        for (int k = 0; k < lengths[i]; k++)
            words[count++] = draw_word(topics[i]);
    }
    um_tensor *rows = um_from_data(UM_INT64, UM_INTS(count), words);
    return (batch){um_ragged(rows, &(um_ints){lengths, BATCH}, 1),
                   um_from_data(UM_INT64, UM_INTS(BATCH), topics)};
}

static parameter new_parameter(um_ints shape)
{
    return (parameter){um_set_requires_grad(um_normal(shape, 0, 0.1, UM_FLOAT32), true),
                       {um_zeros(shape, UM_FLOAT32), um_zeros(shape, UM_FLOAT32),
                        um_full(UM_INTS(1), um_number(adam.beta1), UM_FLOAT32),
                        um_full(UM_INTS(1), um_number(adam.beta2), UM_FLOAT32)}};
}

static um_tensor *score(const parameter *model, um_tensor *words)
{
    um_tensor *embedded = um_embedding(words, model[TABLE].value, -1, true);
    um_tensor *documents = um_sequence_pool(embedded, UM_POOL_AVERAGE, 0);
    return um_linear(documents, model[WEIGHT].value, model[BIAS].value);
}

/* A failure anywhere flows down as NULL, so only the ends of the formulas are checked. */
static bool train_step(const parameter *model, double *mean_loss)
{
    um_frame frame = um_frame_open();
    batch data = draw_batch();
    um_tensor *losses = um_cross_entropy(score(model, data.words), data.topics, -1);
    um_tensor *loss = um_mean(losses, UM_NO_INTS, false);
    bool ok = um_item(loss, mean_loss) && um_backward(loss, NULL, 0);
    for (const parameter *p = model; ok && p < model + PARAMETERS; p++) {
        ok = um_adam_(p->value, um_grad_of(p->value), p->state, adam);
        um_clear_grad(p->value, false);
    }
    um_frame_close(frame);
    return ok;
}

static bool evaluate(const parameter *model, double *accuracy)
{
    batch unseen = draw_batch();
    um_tensor *guesses = um_argmax(score(model, unseen.words), UM_INTS(1), false);
    um_tensor *hits = um_cast(um_equal(guesses, unseen.topics), UM_FLOAT32);
    return um_item(um_mean(hits, UM_NO_INTS, false), accuracy);
}

static bool train(double *accuracy)
{
    parameter model[PARAMETERS] = {[TABLE] = new_parameter(UM_INTS(WORDS, WIDTH)),
                                   [WEIGHT] = new_parameter(UM_INTS(WIDTH, TOPICS)),
                                   [BIAS] = new_parameter(UM_INTS(TOPICS))};
    for (int step = 0; step <= STEPS; step++) {
        double loss;
        if (!train_step(model, &loss))
            return false;
        if (step % 25 == 0)
            printf("step %3d  loss %.4f\n", step, loss);
    }
    return evaluate(model, accuracy);
}

int main(void)
{
    um_seed(1);
    double accuracy = 0;
    um_frame frame = um_frame_open();
    if (train(&accuracy))
        printf("held-out accuracy: %.1f%% (%s, %d threads)\n", 100 * accuracy, um_instruction_set(),
               um_num_threads());
    else
        fprintf(stderr, "%s: %s\n", um_status_name(um_error_status()), um_error_message());
    um_frame_close(frame);
    return accuracy >= 0.9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
