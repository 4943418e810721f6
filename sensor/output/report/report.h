/* What a hunt writes for people. */
#pragma once
#include <stdio.h>

#include "sensor/base/input/input.h"
#include "sensor/output/report/results.h"
#include "sensor/policy/rules/rules.h"

/* Coverage and gaps, then sessions by severity, each with a short timeline. */
void report_text(FILE *out, const struct results *results, const json_t *coverage);
/* One self-contained page. Reads `files` again to hash them. */
MUST_USE bool report_html(const char *path, const struct rules *rules,
                          const struct results *results, const json_t *coverage,
                          const struct input_files *files, struct error *error);
/* For each session, its cited packets and feed records, raw, with a manifest. */
MUST_USE bool report_evidence(const char *folder, const struct results *results,
                              const struct input_files *files, struct error *error);
