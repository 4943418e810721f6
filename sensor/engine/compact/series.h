/* Sorts facts into series: those so alike that one can stand for several in every record. */
#pragma once
#include "sensor/engine/compact/held.h"

void sort_into_series(struct compaction *compaction);
