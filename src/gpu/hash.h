/* A quick hash, for tables and for noticing damage. It takes a word at a time. */
#ifndef UM_GPU_HASH_H
#define UM_GPU_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t um_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static inline uint64_t um_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *at = bytes, *end = at + size;
    uint64_t word, tail = 0;
    for (; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        hash = um_hash_word(hash, word);
    }
    while (at < end)
        tail = tail << 8 | *at++;
    return um_hash_word(um_hash_word(hash, tail), size);
}

static inline uint64_t um_hash_text(uint64_t hash, const char *text)
{
    return um_hash_bytes(hash, text, strlen(text));
}

#endif
