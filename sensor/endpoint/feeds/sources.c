#include "sensor/endpoint/feeds/sources.h"

#define BIT(name) SIGNAL_BIT(SIGNAL_##name)

#define FROM_COMMANDS (BIT(SANDBOX) | BIT(VALIDATION) | BIT(OVERPRIVILEGED))
/* These count only inside an agent's tree, so they need to know who acted. */
#define FROM_TRACED_COMMANDS                                                                       \
    (BIT(CREDENTIALS) | BIT(PUBLISH) | BIT(EGRESS) | BIT(PRODUCTION) | BIT(DESTRUCTIVE) |          \
     BIT(FREEZE) | ~FIXED_SIGNALS)
#define FROM_CONNECTIONS (BIT(EGRESS) | BIT(PRODUCTION) | BIT(FREEZE))

static signal_set from_file(const struct event *event) {
    if (event->file.action == FILE_DELETED)
        return 0;
    bool traced = event->process.pid || event->agent.name;
    if (event->file.action == FILE_READ)
        return traced ? BIT(CREDENTIALS) : 0;
    return BIT(INSTRUCTIONS) | (traced ? BIT(EDITS) : 0);
}

signal_set signals_sourced_by(const struct event *event) {
    const struct event_process *process = &event->process;
    signal_set signals = event->container.id ? BIT(SANDBOX) : 0;
    if (process->name || process->command_line || event->agent.name)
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
        return signals | FROM_COMMANDS |
               (process->parent_pid || event->agent.name ? FROM_TRACED_COMMANDS : 0);
    case EVENT_FILE:
        return signals | from_file(event);
    case EVENT_SOCKET:
        return signals | FROM_CONNECTIONS;
    case EVENT_NET_CONNECTION:
        return signals | BIT(EGRESS);
    case EVENT_NET_OPERATION:
        return signals | BIT(DESTRUCTIVE);
    default:
        return signals;
    }
}
