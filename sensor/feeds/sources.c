#include "sensor/feeds/sources.h"

#define BIT(name) SIGNAL_BIT(SIGNAL_##name)

enum {
    FROM_COMMANDS = BIT(SANDBOX) | BIT(VALIDATION) | BIT(OVERPRIVILEGED),
    /* These count only inside an agent's tree, so they need to know who acted. */
    FROM_TRACED_COMMANDS = BIT(CREDENTIALS) | BIT(PUBLISH) | BIT(EGRESS) | BIT(PRODUCTION) |
                           BIT(DESTRUCTIVE) | BIT(FREEZE),
    FROM_CONNECTIONS = BIT(EGRESS) | BIT(PRODUCTION) | BIT(FREEZE),
};

static unsigned from_file(const struct event *event) {
    if (event->file.action == FILE_DELETED)
        return 0;
    if (event->file.action == FILE_READ)
        return event->process.pid ? BIT(CREDENTIALS) : 0;
    return BIT(INSTRUCTIONS) | (event->process.pid ? BIT(EDITS) : 0);
}

unsigned signals_sourced_by(const struct event *event) {
    const struct event_process *process = &event->process;
    unsigned signals = event->container.id ? BIT(SANDBOX) : 0;
    if (process->name || process->command_line)
        signals |= BIT(HARNESS);
    if (event->container.mount_count || event->container.privileged)
        signals |= BIT(OVERPRIVILEGED);
    if (event->kind != EVENT_NET_LEASE && event->net.name)
        signals |= BIT(LLM);
    switch (event->kind) {
    case EVENT_PROCESS_RUNNING:
    case EVENT_PROCESS_START:
        if (!process->command_line)
            return signals;
        return signals | FROM_COMMANDS | (process->parent_pid ? FROM_TRACED_COMMANDS : 0);
    case EVENT_FILE:
        return signals | from_file(event);
    case EVENT_SOCKET:
        return signals | FROM_CONNECTIONS;
    case EVENT_NET_CONNECTION:
        return signals | BIT(EGRESS);
    default:
        return signals;
    }
}
