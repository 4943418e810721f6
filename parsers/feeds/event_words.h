/* What `decode --events` and mappings call an event's kinds and actions. Each list ends in NULL. */
#pragma once

extern const char *const event_kind_words[];
extern const char *const file_action_words[];
extern const char *const container_action_words[];
