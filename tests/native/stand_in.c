/* A stand-in for a QNN library. Macros choose what is wrong with it. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef ID
#define ID 77
#endif
#ifndef MAJOR
#define MAJOR 2
#endif
#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_QUERY
#define ON_QUERY
#endif
#ifndef ON_CREATE
#define ON_CREATE
#endif
#ifndef ON_READ
#define ON_READ
#endif

int helper(void);

__attribute__((constructor)) static void load(void) { ON_LOAD; }

#ifndef SYSTEM
static struct { uint32_t id; const char *name; uint32_t core[3], own[3]; }
    provider = {ID, "STAND_IN", {MAJOR, 29, 0}, {2, 22, 1}};
#define QUERY QnnInterface_getProviders
#else
static uint32_t shape[] = {2, 3};
static struct {
    uint32_t version, pad, id; const char *name; uint32_t use, format, type;
    uint64_t encoding[5]; uint32_t rank, *shape; uint64_t rest[6];
} tensor = {.version = 2, .name = "x", .type = 0x408, .rank = 2, .shape = shape};
static struct { uint32_t version; const char *name; uint32_t inputs; void *input; uint64_t rest[7]; }
    graph = {3, "g\033[31m", 1, &tensor};
static struct {
    uint32_t version, pad, backend; const char *build; uint64_t rest[9]; uint32_t graphs; void *graph;
} info = {3, 0, ID, "stand-in", {0}, 1, &graph};
static struct {
    uint32_t version, pad, backend; const char *build; uint64_t rest[12]; uint32_t graphs; void *graph;
} early_info = {1, 0, ID, "stand-in", {0}, 1, &graph};

static uint64_t create(void) { ON_CREATE; return 0; }
static uint64_t release(void) { return 0; }
static uint64_t read_info(void *handle, void *data, uint64_t size, void **found) {
    *found = &info;
    ON_READ;
    return 0;
}
static struct { uint32_t id; const char *name; uint32_t version[3]; void *table[4]; }
    provider = {0, "STAND_IN", {1, 15, 0}, {create, read_info, 0, release}};
#define QUERY QnnSystemInterface_getProviders
#endif

static void *providers[] = {&provider};

uint64_t QUERY(void ***list, uint32_t *count) {
    *list = providers;
    *count = 1;
    ON_QUERY;
    return 0;
}
