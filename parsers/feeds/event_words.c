#include "parsers/feeds/event_words.h"

#include "parsers/feeds/event.h"

const char *const container_action_words[] = {
    [CONTAINER_CREATED] = "created",
    [CONTAINER_STARTED] = "started",
    [CONTAINER_LISTED] = "listed",
    [CONTAINER_STOPPED] = "stopped",
    NULL,
};

const char *const file_action_words[] = {
    [FILE_CREATED] = "created",
    [FILE_WRITTEN] = "written",
    [FILE_RENAMED] = "renamed",
    [FILE_READ] = "read",
    [FILE_DELETED] = "deleted",
    [FILE_FOLDER_SEEN] = "folder-seen",
    NULL,
};

const char *const event_kind_words[] = {
    [EVENT_DEVICE] = "device",
    [EVENT_PACKAGE] = "package",
    [EVENT_CONTAINER] = "container",
    [EVENT_PROCESS_RUNNING] = "running",
    [EVENT_PROCESS_START] = "start",
    [EVENT_FILE] = "file",
    [EVENT_DNS] = "dns",
    [EVENT_SOCKET] = "socket",
    [EVENT_PROCESS_EXIT] = "exit",
    [EVENT_NET_LEASE] = "lease",
    [EVENT_NET_LOOKUP] = "lookup",
    [EVENT_NET_CONNECTION] = "connection",
    [EVENT_NET_OPERATION] = "operation",
    NULL,
};
