/* A struct is packed as one bit for each field that is not zero, and then those fields. */
#include "sensor/endpoint/feeds/packed.h"

struct slot {
    uint16_t offset, size; /* a size of 0 marks a text */
};

#define TEXT(type, member)                                                                         \
    { offsetof(struct type, member), 0 }
#define BYTES(type, member)                                                                        \
    { offsetof(struct type, member), sizeof((struct type){0}.member) }

static const struct slot process_slots[] = {
    BYTES(event_process, pid),         BYTES(event_process, parent_pid),
    BYTES(event_process, start),       BYTES(event_process, unquoted),
    TEXT(event_process, name),         TEXT(event_process, path),
    TEXT(event_process, command_line), TEXT(event_process, unshuffled_line),
    TEXT(event_process, cwd),          TEXT(event_process, user),
    TEXT(event_process, login_user),   TEXT(event_process, guid),
    TEXT(event_process, parent_guid),
};

static const struct slot event_slots[] = {
    BYTES(event, kind),
    BYTES(event, time),
    TEXT(event, tool),
    BYTES(event, source),
    BYTES(event, record),
    BYTES(event, windows),
    BYTES(event, forked),
    TEXT(event, site),
    TEXT(event, host.name),
    TEXT(event, host.id),
    TEXT(event, container.id),
    TEXT(event, container.name),
    TEXT(event, container.image),
    TEXT(event, container.pod),
    TEXT(event, container.namespace_name),
    BYTES(event, container.privileged),
    BYTES(event, container.address),
    BYTES(event, container_action),
    BYTES(event, file.action),
    TEXT(event, file.path),
    TEXT(event, file.old_path),
    BYTES(event, file.folder),
    BYTES(event, file.inode),
    BYTES(event, net.transport),
    BYTES(event, net.client),
    BYTES(event, net.server),
    TEXT(event, net.name),
    BYTES(event, net.listed),
    TEXT(event, net.protocol),
    TEXT(event, net.ja4),
    TEXT(event, net.method),
    TEXT(event, net.path),
    TEXT(event, net.user),
    BYTES(event, net.bytes_sent),
    BYTES(event, net.bytes_received),
    BYTES(event, net.lease_length),
    TEXT(event, package.name),
    TEXT(event, package.version),
    TEXT(event, package.vendor),
    TEXT(event, operation.name),
    TEXT(event, operation.object),
    BYTES(event, operation.succeeded),
    BYTES(event, operation.failed),
    TEXT(event, agent.name),
    TEXT(event, agent.session),
    TEXT(event, agent.mcp_server),
    TEXT(event, agent.bypass),
    TEXT(event, agent.refused),
};

_Static_assert(COUNT(event_slots) <= 64, "each slot has a bit");

static bool is_set(const uint8_t *field, struct slot slot) {
    if (slot.size && slot.size != sizeof(uint64_t)) {
        uint8_t any = 0;
        for (size_t i = 0; i < slot.size; i++)
            any |= field[i];
        return any;
    }
    uint64_t word = 0;
    memcpy(&word, field, slot.size ? sizeof word : sizeof(const char *));
    return word;
}

static void pack_slots(const void *from, const struct slot *slots, size_t count,
                       struct buffer *out) {
    uint64_t present = 0;
    for (size_t i = 0; i < count; i++)
        present |= (uint64_t)is_set((const uint8_t *)from + slots[i].offset, slots[i]) << i;
    buffer_pack_number(out, present);
    for (; present; present &= present - 1) {
        struct slot slot = slots[__builtin_ctzll(present)];
        const void *field = (const uint8_t *)from + slot.offset;
        if (slot.size)
            buffer_add(out, field, slot.size);
        else
            buffer_pack_text(out, *(const char *const *)field);
    }
}

static void unpack_slots(struct cursor *from, const struct slot *slots, size_t count, void *out) {
    uint64_t present = cursor_unpack_number(from) & (UINT64_MAX >> (64 - count));
    for (; present; present &= present - 1) {
        struct slot slot = slots[__builtin_ctzll(present)];
        void *field = (uint8_t *)out + slot.offset;
        struct cursor bytes = cursor_take(from, slot.size);
        if (!slot.size)
            *(const char **)field = cursor_unpack_text(from);
        else if (!bytes.overrun)
            memcpy(field, bytes.at, slot.size);
    }
}

static void pack_addresses(const struct ip *addresses, size_t count, struct buffer *out) {
    buffer_pack_number(out, count);
    buffer_add(out, addresses, count * sizeof *addresses);
}

/* Every item takes at least a byte, which bounds what a damaged count can allocate. */
static size_t unpack_count(struct cursor *from) {
    uint64_t count = cursor_unpack_number(from);
    from->overrun |= count > from->left;
    return from->overrun ? 0 : count;
}

static const struct ip *unpack_addresses(struct cursor *from, size_t *count) {
    *count = unpack_count(from);
    return *count ? (const struct ip *)cursor_take(from, *count * sizeof(struct ip)).at : NULL;
}

void event_pack(const struct event *event, struct buffer *out) {
    pack_slots(event, event_slots, COUNT(event_slots), out);
    pack_slots(&event->process, process_slots, COUNT(process_slots), out);
    pack_addresses(event->host.addresses, event->host.address_count, out);
    pack_addresses(event->net.answers, event->net.answer_count, out);
    buffer_pack_number(out, event->ancestor_count);
    for (size_t i = 0; i < event->ancestor_count; i++)
        pack_slots(&event->ancestors[i], process_slots, COUNT(process_slots), out);
    buffer_pack_number(out, event->container.mount_count);
    for (size_t i = 0; i < event->container.mount_count; i++)
        buffer_pack_text(out, event->container.mounts[i]);
}

bool event_unpack(struct cursor bytes, struct arena *arena, struct event *out) {
    *out = (struct event){0};
    unpack_slots(&bytes, event_slots, COUNT(event_slots), out);
    unpack_slots(&bytes, process_slots, COUNT(process_slots), &out->process);
    out->host.addresses = unpack_addresses(&bytes, &out->host.address_count);
    out->net.answers = unpack_addresses(&bytes, &out->net.answer_count);
    out->ancestor_count = unpack_count(&bytes);
    if (out->ancestor_count) {
        struct event_process *ancestors =
            arena_alloc(arena, out->ancestor_count * sizeof *ancestors);
        for (size_t i = 0; i < out->ancestor_count; i++)
            unpack_slots(&bytes, process_slots, COUNT(process_slots), &ancestors[i]);
        out->ancestors = ancestors;
    }
    out->container.mount_count = unpack_count(&bytes);
    if (out->container.mount_count) {
        const char **mounts = arena_alloc(arena, out->container.mount_count * sizeof *mounts);
        for (size_t i = 0; i < out->container.mount_count; i++)
            mounts[i] = cursor_unpack_text(&bytes);
        out->container.mounts = mounts;
    }
    return !bytes.overrun;
}
