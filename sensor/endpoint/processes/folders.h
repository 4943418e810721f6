/* Where folders are, by their inodes. A program that works through descriptors, as some agents do,
 * leaves records with only a file's name and its folder's inode. Other records show that folder's
 * path, before or afterwards. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Learns what the file event shows. Gives the folder that a relative path is a name in, or NULL. */
struct folder *folders_observe(struct tracker *tracker, struct source *source,
                               const struct event *event);
/* As much of the path of `name` in the folder as is known, in the tracker's scratch. It is relative
 * until all of it is known. */
const char *folder_path(struct tracker *tracker, const struct folder *folder, const char *name);
void folder_hold(struct folder **holder, struct folder *folder); /* like process_hold() */
void folder_release(struct tracker *tracker, struct folder *folder);
