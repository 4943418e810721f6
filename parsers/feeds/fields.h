/* The conversions that all formats share. Each gives NULL or zero for what is absent or invalid. */
#pragma once
#include "parsers/feeds/event.h"
#include "parsers/feeds/syntax/value.h"

nanos field_time(const struct value *value); /* for times other than the record's own */
nanos field_lease_length(const char *seconds);
uint32_t field_pid(const struct value *value);
uint32_t field_stand_in_pid(const struct value *key); /* from the tool's own key for a process */
/* A GUID in lower case and without braces; any other key as it is. All zeros means unknown. */
const char *field_guid(struct arena *arena, const struct value *key);
const char *field_user(struct arena *arena,
                       const struct value *name_or_uid); /* NULL for an unset login uid */
struct ip field_ip(const struct value *value);
struct endpoint field_endpoint(const struct value *address, const struct value *port);
uint8_t field_transport(const struct value *name_or_number); /* TCP or UDP, else 0 */
/* Lower case, without a port or final dot. An address is no name. */
const char *field_name(struct arena *arena, const char *text);
const char *field_container_id(struct arena *arena, const char *text);
const char *field_image(struct arena *arena, const char *repository, const char *tag);
/* A relative POSIX path joined to `folder`, if that is known. */
const char *field_path(struct arena *arena, const char *folder, const char *path);

/* Leaves out what cannot identify a host, such as loopback. */
void event_add_address(struct arena *arena, struct event *event, const struct value *address);
void event_add_answer(struct arena *arena, struct event *event,
                      const char *text); /* if an address */
/* Each address among the words of `text`, which spaces, commas or semicolons divide. */
void event_add_answers(struct arena *arena, struct event *event, const char *text);
/* The pod and namespace that the kubelet puts among a container's labels. */
void event_set_pod(struct event *event, const struct value *labels);
void event_add_mount(struct arena *arena, struct event *event, const char *source);
/* False, adding nothing, for a process of which nothing is known or when the list is full. */
bool event_add_ancestor(struct arena *arena, struct event *event, struct event_process ancestor);
/* Sets the method, the path and the name from a cleartext request's target and Host header. */
void event_set_request(struct arena *arena, struct event *event, const char *method,
                       const char *target, const char *host);
bool action_of_ocsf_activity(int64_t activity, enum file_action *out); /* of the file class */
/* What opening a file with these Linux flags means. False for a handle that can do neither. */
bool action_of_open_flags(uint64_t flags, enum file_action *out);
bool looks_like_windows(const struct event *event); /* by its paths */
