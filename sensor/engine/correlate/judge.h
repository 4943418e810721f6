/* Replays a session's evidence to find its stage and verdict, and the moments that raise an alert.
 */
#pragma once
#include "sensor/engine/correlate/model.h"

void session_judge(struct session *session, const struct host_model *host,
                   const struct evaluation *evaluation);
