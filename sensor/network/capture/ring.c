#include "sensor/network/capture/ring.h"

#include <limits.h>
#include <pcap/pcap.h>

#include "sensor/network/capture/live.h"

enum { SNAP_LENGTH = 262144, LINKTYPE_RAW_IP = 101 };

struct delivery {
    struct ring *ring;
    packet_fn *each;
    void *context;
};

static bool explain_refusal(const struct ring *ring, int status, struct error *error) {
    const char *name = ring->interface;
    switch (status) {
    case PCAP_ERROR_NO_SUCH_DEVICE:
        return error_set(error, "there is no interface \"%s\"; 'ip link' lists them", name);
    case PCAP_ERROR_IFACE_NOT_UP:
        return error_set(error, "interface %s is down; run 'ip link set %s up'", name, name);
    case PCAP_ERROR_PERM_DENIED:
    case PCAP_ERROR_PROMISC_PERM_DENIED:
        return error_set(error, "no permission to capture on %s; run as root or with CAP_NET_RAW",
                         name);
    default:
        return error_set(error, "cannot capture on %s: %s", name, pcap_geterr(ring->pcap));
    }
}

static bool set_filter(struct ring *ring, const char *filter, struct error *error) {
    struct bpf_program code = {0};
    bool set = pcap_compile(ring->pcap, &code, filter, 1, PCAP_NETMASK_UNKNOWN) == 0 &&
               pcap_setfilter(ring->pcap, &code) == 0;
    pcap_freecode(&code);
    return set || error_set(error, "cannot use the filter \"%s\" on %s: %s", filter,
                            ring->interface, pcap_geterr(ring->pcap));
}

bool capture_filter_check(const char *filter, struct error *error) {
    pcap_t *model = filter ? pcap_open_dead(DLT_EN10MB, SNAP_LENGTH) : NULL;
    if (!model)
        return true;
    struct bpf_program code = {0};
    /* Some words mean something only on a real interface, so only the syntax is judged here. */
    bool sound = pcap_compile(model, &code, filter, 0, PCAP_NETMASK_UNKNOWN) == 0 ||
                 !strstr(pcap_geterr(model), "syntax error") ||
                 error_set(error, "the filter \"%s\" is not valid: %s; see 'man pcap-filter'",
                           filter, pcap_geterr(model));
    pcap_freecode(&code);
    pcap_close(model);
    return sound;
}

bool ring_open(struct ring *ring, const char *interface, const char *filter, uint64_t size,
               struct error *error) {
    char cause[PCAP_ERRBUF_SIZE];
    ring->interface = interface;
    ring->pcap = pcap_create(interface, cause);
    if (!ring->pcap)
        return error_set(error, "cannot capture on %s: %s", interface, cause);
    pcap_set_snaplen(ring->pcap, SNAP_LENGTH);
    pcap_set_promisc(ring->pcap, 1);
    pcap_set_timeout(ring->pcap, RING_BLOCK_WAIT_MS);
    pcap_set_buffer_size(ring->pcap, (int)MIN(size, INT_MAX / 2));
    int status = pcap_set_tstamp_precision(ring->pcap, PCAP_TSTAMP_PRECISION_NANO);
    if (status == 0)
        status = pcap_activate(ring->pcap);
    if (status < 0)
        return explain_refusal(ring, status, error);
    if (pcap_setnonblock(ring->pcap, 1, cause) != 0)
        return error_set(error, "cannot capture on %s: %s", interface, cause);
    int link = pcap_datalink(ring->pcap);
    ring->link = link == DLT_RAW ? LINKTYPE_RAW_IP : (uint32_t)link;
    ring->socket = pcap_get_selectable_fd(ring->pcap);
    return !filter || set_filter(ring, filter, error);
}

void ring_close(struct ring *ring) {
    if (ring->pcap)
        pcap_close(ring->pcap);
    ring->pcap = NULL;
}

static bool accept_packet(struct ring *ring, const struct pcap_pkthdr *header, const u_char *data,
                          struct packet *out) {
    nanos time = header->ts.tv_sec * SECOND + header->ts.tv_usec;
    if (time < ring->skip_until && ring->skip_until - time < MINUTE)
        return false;
    ring->skip_until = 0;
    ring->packets++;
    *out = (struct packet){.data = data,
                           .captured = header->caplen,
                           .length = header->len,
                           .time = time,
                           .link = ring->link,
                           .source = ring->interface};
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libpcap sets the signature */
static void deliver(u_char *user, const struct pcap_pkthdr *header, const u_char *data) {
    const struct delivery *delivery = (const void *)user;
    struct packet packet;
    if (accept_packet(delivery->ring, header, data, &packet))
        delivery->each(delivery->context, &packet);
}

size_t ring_read(struct ring *ring, size_t limit, packet_fn *each, void *context) {
    if (ring->broken)
        return 0;
    struct delivery delivery = {ring, each, context};
    int count = pcap_dispatch(ring->pcap, (int)limit, deliver, (u_char *)&delivery);
    ring->broken = count < 0; /* libpcap itself sits out an interface that is only down */
    return ring->broken ? 0 : (size_t)count;
}

bool ring_next(struct ring *ring, struct packet *out) {
    while (!ring->broken) {
        struct pcap_pkthdr *header;
        const u_char *data;
        int count = pcap_next_ex(ring->pcap, &header, &data);
        ring->broken = count < 0;
        if (count <= 0)
            break;
        if (accept_packet(ring, header, data, out))
            return true;
    }
    return false;
}

void ring_publish_counts(struct ring *ring) {
    ring->counts.packets = ring->packets;
    struct pcap_stat totals;
    if (ring->broken || pcap_stats(ring->pcap, &totals) != 0)
        return;
    ring->counts.kernel_drops += totals.ps_drop - ring->last_kernel_drops;
    ring->last_kernel_drops = totals.ps_drop;
    /* A driver may reset the card's counters, which would look like four billion drops. */
    if (totals.ps_ifdrop > ring->last_interface_drops &&
        totals.ps_ifdrop - ring->last_interface_drops < INT32_MAX)
        ring->counts.interface_drops += totals.ps_ifdrop - ring->last_interface_drops;
    ring->last_interface_drops = totals.ps_ifdrop;
}
