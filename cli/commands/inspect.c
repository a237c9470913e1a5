/* roomctl inspect: what a model file holds. */
#include "cli/command.h"
#include "cli/print.h"
#include "cli/summary.h"

#include <inttypes.h>

enum { KEY_COLUMNS = 22 };

static void print_parameters(const struct model_summary *summary)
{
    const struct framing *framing = &summary->framing;
    printf("\n%-*s version %d, %.2f MiB\n", KEY_COLUMNS, "File", summary->format_version,
           (double)summary->file_size / (1 << 20));
    printf("%-*s %dx%d, ", KEY_COLUMNS, "Working size", framing->width, framing->height);
    if (framing->aspect)
        printf("after cropping to an aspect of %.3f\n", framing->aspect);
    else
        puts("without cropping");
    printf("%-*s %d numbers\n", KEY_COLUMNS, "Embedding", summary->embedding_size);
    printf("%-*s %" PRIu64 "\n\nRecipe:\n", KEY_COLUMNS, "Seed", summary->seed);
    struct recipe_setting setting;
    for (int i = 0; recipe_describe(&summary->recipe, i, &setting); i++)
        printf("  %-*s %s\n", KEY_COLUMNS - 2, setting.key, setting.value);
}

static int run(int argc, char **argv)
{
    bool json = false;
    const struct option_spec options[] = {{"json", NULL, "print it as JSON", .flag = &json}, {0}};
    const struct usage usage = {
        "roomctl inspect",
        "MODEL",
        "Checks a model file, and shows its rooms, how well training could tell them\n"
        "apart, and every parameter of its recipe.",
        1,
        1,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;

    struct error error;
    struct model *model = model_load(operands.items[0], &error);
    if (!model)
        return command_failed(&error);
    if (json) {
        print_json(stdout, summary_json(model_summary(model)));
    } else {
        summary_print(model_summary(model));
        print_parameters(model_summary(model));
    }
    model_free(model);
    return EXIT_DONE;
}

const struct command inspect_command = {COMMANDS_MODELS, "Show what a model holds", run};
