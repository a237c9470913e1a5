/* Runs read_bag.py, and reads the records that it sends. */
#pragma once

#include "core/base/options.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct bag_reader {
    pid_t child;
    FILE *records;
    char *line;
    size_t line_capacity;
    /* After a record with a "picture": its bytes, until the next record. */
    uint8_t *bytes;
    size_t size, capacity;
};

/* `scratch` is a folder that the reader may fill. `options` is topics.Options of topics.py. */
bool bag_reader_start(struct bag_reader *reader, struct operands bags, const json_t *options,
                      const char *scratch, struct error *error);
/* Also after a failure. */
void bag_reader_stop(struct bag_reader *reader);

/* The next record, to json_decref(); "topics" is the last. NULL for a failure, also the reader's.
 */
json_t *bag_reader_next(struct bag_reader *reader, struct error *error);

/* Fails with a pointer to `import` if a file or folder is a bag, going by names. */
bool check_no_bags(const char *const *paths, int count, struct error *error);
