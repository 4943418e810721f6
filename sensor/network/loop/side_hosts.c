#include "sensor/network/loop/side_hosts.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"

struct sighting {
    char *name, *ja4; /* NULL in a free place */
    nanos time;
};

struct client {
    struct sighting sightings[SIDE_HOSTS_KEPT];
};

static void clear(struct sighting *sighting) {
    free(sighting->name);
    free(sighting->ja4);
}

static void forget_oldest(struct side_hosts *hosts) {
    struct client *client = table_oldest(&hosts->clients);
    for (size_t i = 0; i < SIDE_HOSTS_KEPT; i++)
        clear(&client->sightings[i]);
    table_remove(&hosts->clients, client);
}

/* That of the same host and library, or else a free or the oldest one. */
static struct sighting *place_for(struct client *client, struct hello hello) {
    struct sighting *oldest = client->sightings;
    for (size_t i = 0; i < SIDE_HOSTS_KEPT; i++) {
        struct sighting *each = &client->sightings[i];
        if (text_equal(each->name, hello.name) && ja4_library(each->ja4) == ja4_library(hello.ja4))
            return each;
        if (each->time < oldest->time)
            oldest = each;
    }
    return oldest;
}

void side_hosts_add(struct side_hosts *hosts, struct ip client, struct hello hello, nanos time) {
    struct client *known = table_get(&hosts->clients, &client, sizeof client, sizeof *known, NULL);
    table_touch(&hosts->clients, known);
    struct sighting *place = place_for(known, hello);
    clear(place);
    *place = (struct sighting){must_strdup(hello.name), must_strdup(hello.ja4), time};
    if (hosts->clients.count > hosts->cap)
        forget_oldest(hosts);
}

size_t side_hosts_since(const struct side_hosts *hosts, struct ip client, nanos since,
                        struct hello out[SIDE_HOSTS_KEPT]) {
    const struct client *known = table_find(&hosts->clients, &client, sizeof client);
    size_t count = 0;
    for (size_t i = 0; known && i < SIDE_HOSTS_KEPT; i++) {
        const struct sighting *each = &known->sightings[i];
        if (each->name && each->time >= since)
            out[count++] = (struct hello){each->name, each->ja4};
    }
    return count;
}

void side_hosts_free(struct side_hosts *hosts) {
    while (hosts->clients.count)
        forget_oldest(hosts);
    table_free(&hosts->clients);
}
