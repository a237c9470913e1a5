#include "cli/tour_options.h"

#include "cli/print.h"
#include "core/base/file.h"

#include <sys/stat.h>

bool recipe_from_options(struct recipe *recipe, const char *name,
                         const struct recipe_options *options, struct error *error)
{
    if (!recipe_named(recipe, name, error) ||
        (options->size && !recipe_set_size(recipe, options->size, error)))
        return false;
    for (int i = 0; i < options->settings.count; i++)
        if (!recipe_set(recipe, options->settings.items[i], error))
            return false;
    return recipe_check(recipe, error);
}

struct tour *tours_open(const char *const *names, int count, double fps, struct error *error)
{
    struct tour *tour = tour_open(names, count, fps, error);
    for (int i = 0; tour && i < tour->notice_count; i++) {
        fputs("Note: ", stderr);
        print_text(stderr, tour->notices[i]);
        fputc('\n', stderr);
    }
    return tour;
}

/* As after `--report *.csv`, where the output's own name was forgotten. */
static bool is_tour(const char *path)
{
    struct error ignored;
    struct tour *tour = tour_open(&path, 1, DEFAULT_FPS, &ignored);
    bool opened = tour != NULL;
    tour_free(tour);
    return opened;
}

bool output_check(const char *path, struct operands inputs, struct error *error)
{
    if (!*path)
        return fail(error, "the name of the output file is empty");
    if (!file_check_writable(path, error))
        return false;
    struct stat output, input;
    bool exists = !stat(path, &output);
    for (int i = 0; exists && i < inputs.count; i++)
        if (!stat(inputs.items[i], &input) && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return fail(error, "%s: is an input of this command, and would be overwritten", path);
    if (exists && S_ISREG(output.st_mode) && is_tour(path))
        return fail(error, "%s: is a tour, and would be overwritten", path);
    return true;
}
