#include "core/base/options.h"

#include "core/base/numbers.h"

#include <assert.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FIRST_LONG_CODE = 256, HELP_COLUMN = 28, LINE_WIDTH = 80 };

int usage_error(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", command);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry '%s --help'.\n", command);
    va_end(arguments);
    return EXIT_USAGE;
}

void print_help_entry(const char *term, const char *help)
{
    int column = printf("  %s", term);
    for (const char *word = help; *word; word += strspn(word, " ")) {
        int length = strcspn(word, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = MAX(HELP_COLUMN - column, word == help ? 2 : 1);
        column += printf("%*s%.*s", gap, "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_option(const struct option_spec *option)
{
    char letter[] = {'-', option->letter, ',', '\0'}, term[LINE_WIDTH];
    snprintf(term, sizeof term, "%3s --%s %s", option->letter ? letter : "", option->name,
             option->value ? option->value : "");
    print_help_entry(term, option->help);
}

static int print_help(const struct usage *usage)
{
    printf("Usage: %s [OPTION...]%s%s\n\n%s\n\nOptions:\n", usage->command,
           usage->operands ? " " : "", usage->operands ? usage->operands : "", usage->description);
    for (const struct option_spec *option = usage->options; option && option->name; option++)
        print_option(option);
    print_option(&(struct option_spec){.name = "help", .letter = 'h', .help = "show this help"});
    return EXIT_DONE;
}

static int store(const char *command, const struct option_spec *option, const char *value)
{
    double number;
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = value;
    } else if (option->list) {
        if (option->list->count == MAX_OPTION_REPEATS)
            return usage_error(command, "--%s is given too often", option->name);
        option->list->items[option->list->count++] = value;
    } else if (!number_parse(value, &number) || number < option->minimum ||
               number > option->maximum || (option->integer && number != floor(number))) {
        return usage_error(command, "--%s takes a %snumber from %.10g to %.10g, not '%s'",
                           option->name, option->integer ? "whole " : "", option->minimum,
                           option->maximum, value);
    } else if (option->integer) {
        *option->integer = (long)number;
    } else {
        *option->number = number;
    }
    return OPTIONS_PROCEED;
}

static int take_operands(const struct usage *usage, struct operands given,
                         struct operands *operands)
{
    if (given.count < usage->min_operands)
        return usage_error(usage->command, "expected %s", usage->operands);
    if (usage->max_operands != ANY_NUMBER_OF_OPERANDS && given.count > usage->max_operands)
        return usage_error(usage->command, "unexpected '%s'", given.items[usage->max_operands]);
    if (operands)
        *operands = given;
    return OPTIONS_PROCEED;
}

int options_parse(const struct usage *usage, int argc, char **argv, struct operands *operands)
{
    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_OPTIONS + 3] = ":h", *letters_end = letters + 2;
    int count = 0;
    for (const struct option_spec *option = usage->options; option && option->name; option++) {
        assert(count < MAX_OPTIONS);
        int code = option->letter ? option->letter : FIRST_LONG_CODE + count;
        table[++count] = (struct option){option->name, !option->flag, NULL, code};
        if (option->letter)
            letters_end += sprintf(letters_end, "%c%s", option->letter, option->flag ? "" : ":");
    }
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (code == 'h')
            return print_help(usage);
        if (code == ':')
            return usage_error(usage->command, "%s needs a value", argv[optind - 1]);
        int found = 0;
        while (found < count && table[found + 1].val != code)
            found++;
        if (found == count && optopt > 0 && optopt < FIRST_LONG_CODE)
            return usage_error(usage->command, "unknown option '-%c'", optopt);
        if (found == count)
            return usage_error(usage->command, "unknown option '%s'", argv[optind - 1]);
        int status = store(usage->command, &usage->options[found], optarg);
        if (status != OPTIONS_PROCEED)
            return status;
    }
    struct operands given = {(const char *const *)argv + optind, argc - optind};
    return take_operands(usage, given, operands);
}
