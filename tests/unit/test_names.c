#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/tour/names.h"

static struct error error;
static char name[MAX_ROOM_NAME_BYTES + 1];

static void names_are_trimmed_and_composed(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {" living \t room\u00a0", "living room"},
        {"Ku\u0308che", "K\u00fcche"},
        {"\ufeffhall\u200b", "hall"},
        {"\u3000台所", "台所"},
        {"<b>\"a\",'b'</b>", "<b>\"a\",'b'</b>"},
        {"آشپز\u200cخانه", "آشپز\u200cخانه"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_succeeds(room_name_clean(cases[i][0], name, &error), error);
        assert_string_equal(name, cases[i][1]);
    }
}

static void bad_names_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {" \u00a0", "empty"},
        {"K\xfc"
         "che",
         "UTF-8"},
        {"cut\xe2\x82", "UTF-8"},
        {"\xed\xa0\x80", "UTF-8"},
        {"a\nb", "U+000A"},
        {"\033[2J", "U+001B"},
        {"a\xc2\x9b", "U+009B"},
        {"a\u2028", "U+2028"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails_with(room_name_clean(cases[i][0], name, &error), error, cases[i][1]);
}

static void the_length_limit_is_exact(void **state)
{
    (void)state;
    char text[10 * MAX_ROOM_NAME_BYTES] = {0};
    for (size_t length = 1; length < sizeof text; length++) {
        text[length - 1] = 'a';
        assert_int_equal(room_name_clean(text, name, &error), length <= MAX_ROOM_NAME_BYTES);
    }
}

static void case_alone_makes_no_new_room(void **state)
{
    (void)state;
    assert_true(room_names_match("Kitchen", "kitchen"));
    assert_true(room_names_match("КУХНЯ", "кухня"));
    assert_true(room_names_match("Straße", "STRASSE"));
    assert_false(room_names_match("Küche", "Kuche"));
    assert_false(room_names_match("room 1", "room 10"));
}

static void natural_order_is_total(void **state)
{
    (void)state;
    static const char *const sorted[] = {
        "",
        "0",
        "002",
        "2",
        "9",
        "010",
        "99999999999999999999",
        "100000000000000000000",
        "A",
        "a",
        "a.jpg",
        "a2",
        "a2b",
        "A10",
        "b",
        "é",
    };
    for (size_t i = 0; i < COUNT_OF(sorted); i++)
        for (size_t j = 0; j < COUNT_OF(sorted); j++) {
            int order = natural_compare(sorted[i], sorted[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_trimmed_and_composed),
        cmocka_unit_test(bad_names_are_refused),
        cmocka_unit_test(the_length_limit_is_exact),
        cmocka_unit_test(case_alone_makes_no_new_room),
        cmocka_unit_test(natural_order_is_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
