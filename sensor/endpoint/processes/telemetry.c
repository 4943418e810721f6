#include "sensor/endpoint/processes/telemetry.h"

#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/emit.h"
#include "sensor/endpoint/processes/operations.h"

enum { NAME_SHOWN = 100 };
/* Agents repeat these with every tool call, and one fact stands for this long. */
#define REPEATS_WITHIN (10 * MINUTE)

struct report {
    struct tracker *tracker;
    char partition[PARTITION_SIZE];
    struct fact base; /* its id tells the host and the run */
};

static const char *shown(const struct report *report, const char *name) {
    return arena_text(&report->tracker->scratch, name, strnlen(name, NAME_SHOWN));
}

static void put_once(const struct report *report, struct fact *fact) {
    fact->id = hash_number(fact->id + fact->kind, (uint64_t)(fact->cited.time / REPEATS_WITHIN));
    if (fact_queue_is_earliest(report->tracker->queue, fact->id, fact->cited.time))
        fact_queue_put_earliest(report->tracker->queue, report->partition, fact, FOR_PARTITION);
}

static void put_act(const struct report *report, const struct finding *finding, uint32_t flags) {
    struct fact fact = report->base;
    fact.id = hash_text(hash_number(fact.id, (uint64_t)fact.cited.time), finding->command);
    fact.flags |= flags;
    fact.process.command = finding->command;
    fact_set_finding(&fact, finding);
    fact_queue_put(report->tracker->queue, report->partition, &fact, FOR_PARTITION);
    operations_note_command(report->tracker, &fact);
}

static void report_settings(const struct report *report, const struct event_agent *agent) {
    struct fact fact = report->base;
    fact.kind = FACT_AGENT;
    fact.flags |= FACT_STILL_RUNNING;
    put_once(report, &fact);
    if (agent->mcp_server) {
        fact = report->base;
        fact.kind = FACT_MCP;
        fact.mcp.name = shown(report, agent->mcp_server);
        fact.id = hash_text(fact.id, fact.mcp.name);
        put_once(report, &fact);
    }
    if (agent->bypass) {
        fact = report->base;
        fact_set_finding(&fact, &(struct finding){.signal = SIGNAL_OVERPRIVILEGED,
                                                  .what = "runs with its approval prompts off",
                                                  .object = shown(report, agent->bypass)});
        put_once(report, &fact);
    }
    if (agent->refused)
        put_act(report,
                &(struct finding){.what = "was refused the use of a tool",
                                  .object = shown(report, agent->refused)},
                0);
}

static void report_tool_call(const struct report *report, const struct event *event) {
    const struct rules *rules = report->tracker->policy->rules;
    struct arena *arena = &report->tracker->scratch;
    if (event->kind == EVENT_FILE) {
        struct finding finding = rules_judge_file(rules, &event->file, NULL, event->windows, arena);
        finding.object = finding.object ?: event->file.path;
        if (finding.signal)
            put_act(report, &finding, FACT_ON_FILE);
    } else if (event->process.command_line) {
        struct command_context context = {.windows = event->windows};
        struct findings findings = rules_judge_process(rules, &event->process, &context, arena);
        for (size_t i = 0; i < findings.count; i++)
            put_act(report, &findings.items[i], 0);
    }
}

void telemetry_observe(struct tracker *tracker, struct identity host, const struct event *event) {
    if (event->time < tracker->since)
        return;
    struct report report = {.tracker = tracker};
    uint64_t run = hash_text(hash_text(0, event->agent.name), event->agent.session);
    report.base =
        (struct fact){.id = hash_text(hash_text(run, host.name), host.id),
                      .kind = FACT_ACTION,
                      .flags = FACT_SELF_REPORTED,
                      .cited = {event->time, event->source, event->record},
                      .tool = host.tool,
                      .host = host,
                      .root = {shown(&report, event->agent.name), (uint32_t)run | PID_STAND_IN, 0},
                      .process = {.user = event->process.user, .cwd = event->process.cwd}};
    host_partition(&host, report.partition);
    if (event->kind == EVENT_PROCESS_RUNNING)
        report_settings(&report, &event->agent);
    else
        report_tool_call(&report, event);
}
