#include "check.h"
#include "paddle/json.h"

static um_json_document document;

static const um_json *parse(const char *text)
{
    um_json_free(&document);
    return um_json_parse((um_bytes){(const uint8_t *)text, strlen(text)}, &document) ? document.root
                                                                                     : NULL;
}

static bool is_refused(const char *text, const char *cause)
{
    return !parse(text) && strstr(um_error_message(), cause);
}

static bool reads_real(const char *text, double value)
{
    const um_json *number = parse(text);
    return um_json_is(number, UM_JSON_REAL) && number->real == value;
}

static bool reads_integer(const char *text, int64_t value)
{
    const um_json *number = parse(text);
    return um_json_is(number, UM_JSON_INTEGER) && number->integer == value;
}

static void test_numbers(void)
{
    CHECK(reads_integer("9223372036854775807", INT64_MAX));
    CHECK(reads_integer("-9223372036854775808", INT64_MIN));
    CHECK(reads_real("9223372036854775808", 0x1p63));
    CHECK(reads_real("1.0", 1) && reads_real("-12.5E+2", -1250) && reads_real("1e-99999999999", 0));
    CHECK(reads_real("9.999999747378752e-06", 1e-5F) && reads_real("5e-324", 0x1p-1074));
    CHECK(is_refused("01", "leading zero") && is_refused("1e999", "too large"));
    CHECK(is_refused("[1.]", "a digit") && is_refused("[-]", "a digit"));
    char digits[UM_JSON_MOST_DIGITS + 2] = {0};
    CHECK(is_refused(memset(digits, '1', sizeof digits - 1), "digits"));
}

static void test_strings(void)
{
    const char *text = um_json_text(parse("\"a\\n\\\"\\/\\u00e9\\u4E2D\\ud83d\\ude00é\""));
    CHECK(text && strcmp(text, "a\n\"/é中😀é") == 0);
    CHECK(is_refused("\"\\ud83d.\"", "surrogate") && is_refused("\"\\ude00\"", "surrogate"));
    CHECK(is_refused("\"\\u0000\"", "U+0000") && is_refused("\"\\x\"", "escape"));
    CHECK(is_refused("\"\\u12g4\"", "hexadecimal") && is_refused("\"a\nb\"", "end of a string"));
}

static void test_containers(void)
{
    char text[] = " {\"a\": [1, [2, {}], null], \"b\": {\"c\": true, \"\\u0064\": -1.5e1}}";
    const um_json *root = parse(text), *list = um_json_member(root, "a");
    CHECK(list && list->count == 3 && um_json_is(um_json_item(list, 2), UM_JSON_NULL));
    CHECK(um_json_is(um_json_member(um_json_member(root, "b"), "d"), UM_JSON_REAL));
    CHECK(!um_json_item(list, 3) && !um_json_member(root, "c") && !um_json_member(list, "a"));
    for (size_t size = strlen(text); size-- > 0;) {
        text[size] = 0;
        CHECK(!parse(text));
    }
    CHECK(is_refused("[1,]", "a value") && is_refused("{} {}", "2 trailing bytes"));
}

static void test_nesting(void)
{
    char text[2 * UM_JSON_MOST_DEPTH + 3] = {0};
    memset(text, '[', UM_JSON_MOST_DEPTH + 1);
    memset(text + UM_JSON_MOST_DEPTH + 1, ']', UM_JSON_MOST_DEPTH);
    CHECK(parse(text + 1) != NULL);
    CHECK(is_refused(text, "nested more than"));
}

static void test_writing(void)
{
    const double values[] = {0, -0.1, 1e-5F, 0x1p-1074, -0x1.fffffffffffffp1023};
    for (int i = 0; i < COUNT(values); i++) {
        char text[64] = {0};
        um_json_put_real(&(um_writer){(uint8_t *)text, 0}, values[i]);
        CHECK(reads_real(text, values[i]));
    }
    char text[64] = {0};
    um_json_put_text(&(um_writer){(uint8_t *)text, 0}, "a\"\\\n中");
    const char *again = um_json_text(parse(text));
    CHECK(again && strcmp(again, "a\"\\\n中") == 0);
}

int main(void)
{
    RUN(test_numbers());
    RUN(test_strings());
    RUN(test_containers());
    RUN(test_nesting());
    RUN(test_writing());
    um_json_free(&document);
    return failures != 0;
}
