/* What the readers of Windows' event logs share. They take a flat record, as xml.c gives it and as
 * NXLog writes it, or Winlogbeat's before or after Elastic's pipeline has moved the fields. */
#pragma once
#include "parsers/feeds/formats.h"

const char *windows_provider(const struct value *record);
int64_t windows_event_id(const struct value *record);
const char *windows_computer(const struct value *record);
const struct value *windows_data(const struct value *record); /* what holds the event's fields */
/* `name` is Windows', and `moved` is where Elastic's pipeline puts it. NULL for an unknown. */
const struct value *windows_field(const struct value *record, const char *name, const char *moved);
const char *windows_text(const struct value *record, const char *name, const char *moved);
/* DOMAIN\NAME, or `name` alone, which may be NULL. */
const char *windows_account(struct arena *arena, const char *domain, const char *name);
/* NXLog lets the logging process's ProcessID displace the event's, which survives only in the
 * message, after `label`. */
uint32_t windows_pid_in_message(struct arena *arena, const struct value *record, const char *label);
bool is_process_audit(const struct value *record); /* 4688 or 4689 */
