#include "cli/tour_options.h"

#include "cli/import/bag_reader.h"
#include "cli/note.h"
#include "core/base/file.h"
#include "core/tour/listing.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool recipe_from_options(struct recipe *recipe, const char *name,
                         const struct recipe_options *options, struct error *error)
{
    if (!recipe_named(recipe, name, error) ||
        (options->size && !recipe_set_size(recipe, options->size, error)) ||
        !camera_setup_change(&recipe->camera, options->mount, options->crop, error))
        return false;
    for (int i = 0; i < options->settings.count; i++)
        if (!recipe_set(recipe, options->settings.items[i], error))
            return false;
    return recipe_check(recipe, error);
}

struct tour *tours_open(const char *const *names, int count, double fps, struct error *error)
{
    struct tour *tour =
        check_no_bags(names, count, error) ? tour_open(names, count, fps, error) : NULL;
    for (int i = 0; tour && i < tour->notice_count; i++)
        note("%s", tour->notices[i]);
    return tour;
}

/* As after `-o *.csv`, where the output's own name was forgotten. The name counts too, since a tour
 * whose images are on an unplugged disk does not open. */
static bool is_tour(const char *path)
{
    if (entry_kind_of(path) != ENTRY_OTHER || !fnmatch("*.[ct]sv", path, FNM_CASEFOLD))
        return true;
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

static bool is_web_page(const char *path)
{
    if (!fnmatch("*.htm?(l)", path, FNM_CASEFOLD | FNM_EXTMATCH))
        return true;
    static const char doctype[] = "<!DOCTYPE html>";
    char start[sizeof doctype] = "";
    FILE *file = fopen(path, "r");
    bool is_page = file && fgets(start, sizeof start, file) && !strcmp(start, doctype);
    if (file)
        fclose(file);
    return is_page;
}

bool report_check(const char *path, struct operands inputs, struct error *error)
{
    if (!output_check(path, inputs, error))
        return false;
    struct stat status;
    return stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
           is_web_page(path) || fail(error, "%s: is not a report, and would be overwritten", path);
}
