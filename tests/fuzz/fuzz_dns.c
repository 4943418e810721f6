#include "parsers/wire/dns.h"
#include "tests/fuzz/wire.h"

static void read_rest(const struct dns_message *message) {
    require_clean_name(&message->name);
    require(message->question_end <= message->bytes.left);
    require(!dns_is_certain(message) || message->name.length);
    struct host_name alias;
    for (struct dns_alias_walk walk = dns_walk_aliases(message); dns_next_alias(&walk, &alias);)
        require_clean_name(&alias);
    struct dns_answers answers;
    dns_read_answers(message, &answers);
    require(answers.address_count <= DNS_MAX_ADDRESSES && answers.alias_count <= DNS_MAX_ALIASES);
    for (size_t i = 0; i < answers.alias_count; i++)
        require_clean_name(&answers.aliases[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct dns_message message;
    struct cursor input = cursor_of(data, size);
    struct dns_outline outline;
    bool outlined = dns_read_outline(data, size, &outline);
    for (size_t i = 0; outlined && i < outline.count; i++)
        require(outline.names[i].at >= data &&
                outline.names[i].at + outline.names[i].size <= data + size);
    if (dns_read_question(input, &message) == PARSE_OK)
        read_rest(&message);
    while (dns_read_stream(&input, &message) == PARSE_OK)
        read_rest(&message);
    return 0;
}
