/* Readers for the values that only rule files have. */
#pragma once
#include "sensor/policy/config/schema.h"

field_reader read_lowered;       /* struct text_list, in lower case and with forward slashes */
field_reader read_paths;         /* the same, as path patterns */
field_reader read_program_names; /* the same, without .exe */
field_reader read_host_patterns; /* struct text_list */
field_reader read_hosts;         /* struct target_list, of host patterns and networks */
field_reader read_ports;         /* struct ports */
field_reader read_commands;      /* struct patterns, each starting with a program */
field_reader read_arguments;     /* struct patterns, of arguments alone */
