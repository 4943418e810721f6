/* The client/server protocol of MySQL and MariaDB. Each command starts its packets at number 0,
 * and waits for its reply. */
#include "parsers/wire/database/protocol.h"

enum {
    HEADER_SIZE = 4,
    BYTES_RECOGNISED = 6,
    BYTES_READ = 32,
    ATTRIBUTES_READ = 4096,
    LOGIN_FIXED_SIZE = 32,
    LOGIN_FILLER_SIZE = 19, /* MariaDB uses the last 4 of MySQL's 23 */
    CLIENT_COMPRESS = 0x20,
    CLIENT_PROTOCOL_41 = 0x200,
    CLIENT_SSL = 0x800,
    CLIENT_ZSTD = 1 << 26,
    COMMAND_QUERY = 3,
    COMMAND_SHUTDOWN = 8,
    COMMAND_PREPARE = 0x16,
    COMMAND_EXECUTE = 0x17,
    COMMAND_SEND_LONG_DATA = 0x18,
    COMMAND_CLOSE = 0x19,
    COMMAND_LAST = 0x20,
    COMMAND_BULK_EXECUTE = 0xfa,
    REPLY_OK = 0,
    REPLY_ERROR = 0xff,
    ERROR_PROGRESS = 0xffff, /* MariaDB's report on a long statement, which is no error */
    STATUS_IN_TRANSACTION = 1,
    STATUS_MORE_RESULTS = 8,
};

/* MariaDB's id for the statement that was prepared last. */
static const uint64_t latest_id = UINT32_MAX;

static uint64_t take_little_endian(struct cursor *from, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)cursor_uint(from, 1) << 8 * i;
    return value;
}

static uint64_t take_length(struct cursor *from) {
    uint32_t first = cursor_uint(from, 1);
    return first < 0xfc ? first : take_little_endian(from, first == 0xfe ? 8 : first - 0xfa);
}

/* HandshakeResponse41, or the SSLRequest that is its start. */
static bool read_login(struct cursor body, uint64_t *capabilities) {
    static const char zeros[LOGIN_FILLER_SIZE];
    *capabilities = take_little_endian(&body, 4);
    cursor_take(&body, 5); /* the largest packet, the character set */
    return (*capabilities & CLIENT_PROTOCOL_41) &&
           prefix_expect(&body, zeros, sizeof zeros) == PARSE_OK;
}

static enum parse_status recognise(struct cursor bytes) {
    size_t size = take_little_endian(&bytes, 3);
    uint32_t number = cursor_uint(&bytes, 1);
    if (bytes.overrun || (number <= 1 && bytes.left == 0))
        return PARSE_NEED_MORE;
    uint64_t capabilities;
    if (number == 1 && size >= LOGIN_FIXED_SIZE && size <= UINT16_MAX) {
        if (bytes.left < LOGIN_FIXED_SIZE)
            return PARSE_NEED_MORE;
        return read_login(bytes, &capabilities) ? PARSE_OK : PARSE_OTHER;
    }
    uint32_t command = cursor_uint(&bytes, 1);
    if (number || size <= BYTES_RECOGNISED ||
        (command != COMMAND_QUERY && command != COMMAND_PREPARE))
        return PARSE_OTHER;
    if (bytes.left < BYTES_RECOGNISED)
        return PARSE_NEED_MORE;
    /* See attributes_size(). Up to 8 attributes have one byte of null flags, and then a 1. */
    if (bytes.at[1] == 1 && bytes.at[0] > 0)
        return bytes.at[0] <= 8 && bytes.at[3] == 1 ? PARSE_OK : PARSE_OTHER;
    cursor_take(&bytes, bytes.at[1] == 1 ? 2 : 0);
    return expect_text(bytes, MIN(bytes.left, BYTES_RECOGNISED));
}

/* The size of a value of this type in the binary protocol, or 0 if it starts with its length. */
static size_t value_size(uint32_t type) {
    static const uint8_t sizes[] = {
        [1] = 1, [2] = 2, [3] = 4, [4] = 4, [5] = 8, [8] = 8, [9] = 4, [13] = 2};
    return type < COUNT(sizes) ? sizes[type] : 0;
}

/* MySQL 8 clients put a count of attributes and a 1 before the text, where no SQL has a 1. */
static size_t attributes_size(struct cursor body) {
    if (body.left < 2 || body.at[1] != 1)
        return 0;
    struct cursor rest = body;
    size_t count = cursor_uint(&rest, 2) >> 8;
    struct cursor nulls = cursor_take(&rest, (count + 7) / 8);
    cursor_take(&rest, count > 0);
    uint8_t types[UINT8_MAX];
    for (size_t i = 0; i < count; i++) {
        types[i] = (uint8_t)take_little_endian(&rest, 2);
        cursor_take(&rest, take_length(&rest)); /* the name */
    }
    for (size_t i = 0; i < count && !rest.overrun; i++)
        if (!(nulls.at[i / 8] >> i % 8 & 1))
            cursor_take(&rest, value_size(types[i]) ? value_size(types[i]) : take_length(&rest));
    return body.left - rest.left;
}

static void begin_request(struct database_reader *reader) {
    struct mysql_state *state = &reader->state.mysql;
    /* With two commands under way, it cannot be told where the second reply starts. */
    if (state->awaits_reply && !reader->server_spoke_last) {
        statements_lose_track(reader);
    } else {
        while (reader->answered.request < reader->sent.request)
            statements_end_reply(reader);
        reader->server.held_size = reader->server.skip = 0;
    }
    state->awaits_reply = true;
    state->prepares = state->rolls_back = false;
}

static void read_query(struct database_reader *reader, struct cursor start, size_t size) {
    if (sql_starts_with(start, SQL_MYSQL, "rollback to") ||
        sql_starts_with(start, SQL_MYSQL, "rollback work to"))
        statements_end_transaction(reader, DATABASE_ATTEMPTED);
    reader->state.mysql.rolls_back = sql_starts_with(start, SQL_MYSQL, "rollback");
    reader->text_left = size;
}

static void read_prepare(struct database_reader *reader, struct cursor text, bool whole) {
    struct sql_action action = statements_judge(reader, text, whole);
    prepared_set(reader, latest_id, &action);
    statements_offer(reader, &action);
    reader->state.mysql.prepares = reader->state.mysql.ids_unseen = true;
}

/* Without the server's side, the first id that is run after a prepare is taken for its own. */
static void read_execute(struct database_reader *reader, uint64_t id) {
    if (reader->state.mysql.ids_unseen)
        prepared_set(reader, id, prepared_find(reader, latest_id));
    reader->state.mysql.ids_unseen = false;
    statements_send(reader, prepared_find(reader, id));
}

/* The protocol's own command does what the statement does. */
static void read_shutdown(struct database_reader *reader) {
    struct sql_action action = statements_judge(reader, cursor_of("SHUTDOWN", 8), true);
    statements_send(reader, &action);
}

static void read_command(struct database_reader *reader, uint32_t command, struct cursor body,
                         size_t size) {
    if (command == COMMAND_CLOSE)
        prepared_set(reader, take_little_endian(&body, 4), NULL);
    if (command == COMMAND_CLOSE || command == COMMAND_SEND_LONG_DATA)
        return; /* these have no reply */
    begin_request(reader);
    if (command == COMMAND_PREPARE)
        read_prepare(reader, body, body.left == size);
    else if (command == COMMAND_EXECUTE || command == COMMAND_BULK_EXECUTE)
        read_execute(reader, take_little_endian(&body, 4));
    else if (command == COMMAND_SHUTDOWN && size <= 1)
        read_shutdown(reader);
    statements_end_request(reader);
}

static size_t bytes_wanted(uint32_t command) {
    if (command == COMMAND_PREPARE)
        return DATABASE_WINDOW - HEADER_SIZE;
    return command == COMMAND_QUERY ? ATTRIBUTES_READ : BYTES_READ;
}

static enum parse_status read_request(struct database_reader *reader, struct cursor *stream) {
    size_t size = take_little_endian(stream, 3);
    uint32_t number = cursor_uint(stream, 1);
    struct cursor ahead = *stream;
    size_t wanted = bytes_wanted(number == 0 && ahead.left ? ahead.at[0] : 0);
    struct cursor body = cursor_take(&ahead, MIN(size, wanted));
    if (body.overrun)
        return PARSE_NEED_MORE;
    uint64_t capabilities;
    if (number == 1 && reader->sent.request == 0 && read_login(body, &capabilities))
        reader->over = capabilities & (CLIENT_SSL | CLIENT_COMPRESS | CLIENT_ZSTD);
    if (number != 0 || size == 0) { /* part of a login, a file or a very long command */
        reader->client.skip = size;
        return PARSE_OK;
    }
    uint32_t command = cursor_uint(&body, 1);
    if (command > COMMAND_LAST && command != COMMAND_BULK_EXECUTE)
        return PARSE_BAD;
    size_t lead = command == COMMAND_QUERY ? attributes_size(body) : 0;
    if (command == COMMAND_QUERY && lead + 1 < size) {
        cursor_take(&body, lead);
        cursor_take(stream, lead + 1);
        begin_request(reader);
        read_query(reader, body, size - lead - 1);
    } else {
        reader->client.skip = size;
        read_command(reader, command, body, size - 1);
    }
    return PARSE_OK;
}

/* True if the next statement's reply follows. */
static bool read_ok(struct database_reader *reader, struct cursor body) {
    struct mysql_state *state = &reader->state.mysql;
    if (state->prepares) {
        prepared_set(reader, take_little_endian(&body, 4), prepared_find(reader, latest_id));
        state->ids_unseen = false;
        return false;
    }
    take_length(&body); /* rows affected */
    take_length(&body); /* the last id inserted */
    uint64_t status = take_little_endian(&body, 2);
    if (state->rolls_back)
        statements_end_transaction(reader, DATABASE_FAILED);
    state->rolls_back = false;
    bool follows_statement = reader->answered.place > 0;
    /* A later statement of a script may be the COMMIT or the ROLLBACK. */
    if (follows_statement && !(status & STATUS_IN_TRANSACTION))
        statements_end_transaction(reader, DATABASE_ATTEMPTED);
    statements_complete(reader);
    if (!(status & STATUS_IN_TRANSACTION))
        statements_end_transaction(reader, DATABASE_SUCCEEDED);
    return status & STATUS_MORE_RESULTS;
}

/* Reads only as far as the first row set, since no destructive statement needs one to succeed. */
static enum parse_status read_reply(struct database_reader *reader, struct cursor *stream) {
    struct mysql_state *state = &reader->state.mysql;
    if (!state->awaits_reply) {
        prefix_take(stream, SIZE_MAX);
        return PARSE_OK;
    }
    size_t size = take_little_endian(stream, 3);
    uint32_t number = cursor_uint(stream, 1);
    struct cursor body = cursor_take(stream, MIN(size, BYTES_READ));
    if (body.overrun)
        return PARSE_NEED_MORE;
    if (size == 0 || (number == 0 && reader->answered.place == 0))
        return PARSE_BAD;
    reader->server.skip = size - body.left;
    uint32_t type = cursor_uint(&body, 1);
    if (type == REPLY_ERROR && cursor_uint(&body, 2) == ERROR_PROGRESS)
        return PARSE_OK;
    if (type == REPLY_ERROR) {
        statements_refuse(reader);
        statements_end_transaction(reader, DATABASE_ATTEMPTED); /* a deadlock rolls it back */
        state->ids_unseen = false;
    }
    state->awaits_reply = type == REPLY_OK && read_ok(reader, body);
    return PARSE_OK;
}

const struct database_protocol mysql_protocol = {DATABASE_MYSQL, SQL_MYSQL, recognise, read_request,
                                                 read_reply};
