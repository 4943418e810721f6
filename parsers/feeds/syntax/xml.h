/* A Windows event in XML into a value tree. */
#pragma once
#include "parsers/feeds/syntax/value.h"

/* Gives one flat object: <Data Name="X"> as X, any other element that has text by its own name,
 * and attributes as ELEMENT.ATTRIBUTE. NULL with the cause in `fault` for bad XML. */
const struct value *xml_read_event(struct arena *arena, const char *text, size_t size,
                                   const char **fault);
