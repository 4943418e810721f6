/* A doubly linked list, from oldest to newest. The list is any struct with the pointers `oldest`
 * and `newest`, and a node any struct with `older` and `newer`. A zeroed list is empty. Arguments
 * are evaluated more than once. */
#pragma once

#define LIST_LINK_NEWEST(list, node)                                                               \
    do {                                                                                           \
        (node)->older = (list)->newest;                                                            \
        (node)->newer = NULL;                                                                      \
        *((list)->newest ? &(list)->newest->newer : &(list)->oldest) = (node);                     \
        (list)->newest = (node);                                                                   \
    } while (0)

#define LIST_UNLINK(list, node)                                                                    \
    do {                                                                                           \
        *((node)->older ? &(node)->older->newer : &(list)->oldest) = (node)->newer;                \
        *((node)->newer ? &(node)->newer->older : &(list)->newest) = (node)->older;                \
    } while (0)
