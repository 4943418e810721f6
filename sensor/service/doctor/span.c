#include "sensor/service/doctor/checks.h"

enum { FEW_FLOWS = 20 };

#define NEVER 2.0 /* a share that nothing reaches */

/* A fault that shows as a share of the packets or of the connections. */
struct symptom {
    const char *check;
    uint64_t count, total;
    double warning, problem;
    const char *found; /* follows "N of M (P%)" */
    const char *fix;
    const char *clear; /* what to say when it is absent, or NULL for nothing */
};

static void check_symptom(struct diagnoses *all, const struct symptom *symptom) {
    if (!symptom->total)
        return;
    double share = (double)symptom->count / (double)symptom->total;
    /* A capture's first and last moments cut a connection or two short. */
    if (share >= symptom->warning && (symptom->count > 2 || share >= symptom->problem))
        diagnose(
            all,
            (struct diagnosis){symptom->check,
                               share >= symptom->problem ? DIAGNOSIS_PROBLEM : DIAGNOSIS_WARNING,
                               .fix = symptom->fix},
            "%ju of %ju (%.1f%%) %s", (uintmax_t)symptom->count, (uintmax_t)symptom->total,
            100 * share, symptom->found);
    else if (symptom->clear)
        diagnose(all, (struct diagnosis){.check = symptom->check}, "%s (%ju of %ju affected).",
                 symptom->clear, (uintmax_t)symptom->count, (uintmax_t)symptom->total);
}

static void check_symptoms(struct diagnoses *all, const struct sample *sample) {
    const struct flow_stats *flows = &sample->flows;
    const struct symptom symptoms[] = {
        {"one-way", flows->one_way_flows, flows->tcp_flows, 0.05, 0.5,
         "TCP connections show one direction only. Without the client's side no name can be read, "
         "and without the server's an agent's loop cannot be measured.",
         "Mirror both directions of the port. Behind a tap or an asymmetric route, give each "
         "interface with its own -i.",
         "Connections show both directions"},
        {"duplicates", flows->duplicates, flows->packets, 0.05, NEVER,
         "packets repeat one already seen. They are ignored, but use up the mirror's capacity.",
         "Mirror each packet at one point only, such as the uplink and not the VLANs behind it.",
         "Packets arrive once"},
        {"snap-length", flows->truncated, flows->packets, 0.001, 0.05,
         "packets are cut short by the snap length, and a name past the cut is lost.",
         "Capture whole packets (tcpdump -s 0), and turn off truncation on the mirror.",
         "Packets are whole"},
        {"gaps", flows->gaps, flows->tcp_flows, 0.02, 0.2,
         "TCP connections lack packets that the other end received, so they were lost on the way "
         "to the sensor.",
         "The mirror port is probably overloaded. Mirror fewer ports, or use a faster link or a "
         "tap.",
         "Connections have no gaps"},
        {"drops", sample->dropped, sample->now ? flows->packets + sample->dropped : 0, 0.0001, 0.01,
         "packets were dropped by this machine's kernel or card, with one thread reading.",
         "Raise capture.buffer, give watch more --threads, or set capture.filter.",
         "This machine keeps up"},
        {"names-lost", flows->names_lost, flows->tcp_flows, 0.02, 0.2,
         "TCP connections lost the bytes that held their name.",
         "Mend any packet loss or short snap length first.", NULL},
        {"hidden-names", flows->names_hidden, flows->flows, 0.05, NEVER,
         "connections hide their name, by Encrypted Client Hello or by sending none.",
         "They are named from the client's own lookups, so keep DNS unencrypted and mirrored.",
         NULL},
        {"link-type", flows->unknown_link, flows->packets, 0, 0.5,
         "packets have a link type that agenttap does not read.",
         "Capture on an Ethernet interface, or convert the file with editcap.", NULL},
        {"not-ip", flows->not_ip, flows->packets, 0.5, 0.95,
         "packets hold no IP that agenttap can reach.",
         "Mirror a port that carries the hosts' traffic, at a point where it is not in MACsec.",
         NULL},
        {"malformed", flows->malformed, flows->packets, 0.01, 0.2, "packets are malformed.",
         "Check the cable, and what the mirror wraps its packets in.", NULL},
        {"packet-times", flows->absurd_times, flows->packets, 0.001, 0.2,
         "packets have a time far from the others'.", "Set the capturing machine's clock by NTP.",
         NULL},
        {"memory", flows->flows_evicted + flows->buffers_evicted, flows->flows, 0.001, 0.1,
         "connections were forgotten early for lack of memory.", "Raise limits.memory.", NULL}};
    for (size_t i = 0; i < COUNT(symptoms); i++)
        check_symptom(all, &symptoms[i]);
}

void check_span(struct diagnoses *all, const struct sample *sample, const struct survey *survey) {
    const struct flow_stats *flows = &sample->flows;
    if (!flows->packets) {
        diagnose(all,
                 (struct diagnosis){"traffic", DIAGNOSIS_PROBLEM,
                                    .fix =
                                        "Check that the mirror is on and leads to this interface, "
                                        "and that no filter takes everything out."},
                 "There is not one packet.");
        return;
    }
    const char *seen = arena_printf(
        &all->arena, "%ju packets in %s, with %ju flows and %ju names from %ju clients",
        (uintmax_t)flows->packets, duration_words(flows->last - flows->first, &all->arena),
        (uintmax_t)flows->flows, (uintmax_t)flows->names, (uintmax_t)flows->clients);
    if (!flows->tcp_flows && !flows->names)
        diagnose(all,
                 (struct diagnosis){
                     "traffic", DIAGNOSIS_PROBLEM,
                     .fix = "A port that mirrors nothing still gets broadcasts. Check "
                            "the mirror, and that a virtual switch allows promiscuous mode."},
                 "Saw %s, but no TCP data and no name.", seen);
    else if (flows->flows < FEW_FLOWS)
        diagnose(all, (struct diagnosis){"traffic", .status = DIAGNOSIS_NOTE},
                 "Saw %s. That is little to judge by.", seen);
    else
        diagnose(all, (struct diagnosis){.check = "traffic"}, "Saw %s.", seen);
    check_symptoms(all, sample);
    if (!survey->lookups && flows->tcp_flows >= FEW_FLOWS)
        diagnose(all,
                 (struct diagnosis){"no-dns", DIAGNOSIS_WARNING,
                                    .fix = "Mirror the path from the hosts to their resolver too."},
                 "There is no DNS, so a connection that shows no name cannot be given one.");
    if (survey->full)
        diagnose(all, (struct diagnosis){"sample-size", .status = DIAGNOSIS_NOTE},
                 "The sample has more hosts or connections than the doctor keeps, so the checks of "
                 "hosts and clocks cover only the first of them.");
}
