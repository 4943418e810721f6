/* Policy from the rules folder. Any thread may match names and addresses; processes, commands and
 * files are for one thread at a time. Texts in results live as long as the rules or the arena. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/policy/config/config.h"
#include "sensor/policy/formats/formats.h"
#include "sensor/policy/signals.h"

struct rules;

/* The built-in rules, then each folder, then the config's `llm_domains` and `harness_keywords`.
 * The config must outlive the rules. */
struct rules *rules_load(const struct config *config, struct text_list folders,
                         struct error *error);
void rules_free(struct rules *rules);                 /* accepts NULL */
const char *rules_version(const struct rules *rules); /* a hash of what was loaded */
struct feed_formats *rules_feed_formats(const struct rules *rules);
const struct verbs *rules_verbs(const struct rules *rules);

struct signal_traits {
    const char *label, *meaning; /* a name and a sentence for people */
    const char *attack;          /* its ATT&CK technique, or NULL */
    bool risk;                   /* an approval covers it only through `allow_signals` */
    enum severity severity;      /* of a risk that no approval covers */
    bool act;                    /* it makes a session `active` */
};

/* A stored signal that no rule declares any more counts as a risk, and has no label. */
const struct signal_traits *rules_signal(const struct rules *rules, enum signal signal);
signal_set rules_signals(const struct rules *rules); /* all that are declared */
signal_set rules_risk_signals(const struct rules *rules);

/* Names on the wire are lower case, with no port or final dot. */

enum name_kind {
    NAME_API,
    NAME_AGENT,
    NAME_GATEWAY,
    NAME_CHAT,
    NAME_SITE,
    NAME_TELEMETRY,
    NAME_MODELS,
    NAME_KIND_COUNT
};
enum name_sharing { NAME_DEDICATED, NAME_MIXED, NAME_SHARED };

struct provider_name {
    const char *provider;
    enum name_kind kind;
    enum name_sharing sharing;
};

const char *name_kind_name(enum name_kind kind);
/* Runs for every name on the wire; `name` needs no NUL. NULL if no provider has it. */
const struct provider_name *rules_provider(const struct rules *rules, const char *name,
                                           size_t length);
static inline bool name_kind_is_llm(enum name_kind kind) {
    return kind == NAME_API || kind == NAME_AGENT || kind == NAME_GATEWAY;
}
/* Whether the name can count as `llm` or as chat use. */
static inline bool provider_name_matters(const struct provider_name *name) {
    return name && (name_kind_is_llm(name->kind) || name->kind == NAME_CHAT) &&
           name->sharing != NAME_SHARED;
}
bool rules_is_cover_name(const struct rules *rules, const char *name, size_t length); /* ECH */
/* Whether a cleartext request asks a model for inference. `path` has no query. */
bool rules_is_inference(const struct rules *rules, struct cursor method, struct cursor path,
                        uint16_t port);
/* "package-registry", "code-hosting", "webhook", "paste", "tunnel", "encrypted-dns",
 * "cloud-metadata" and so on, or NULL. The name, the address or the port may be unknown. */
const char *rules_destination(const struct rules *rules, const char *name, struct endpoint server);
/* Whether the address is on a container runtime's default bridge. */
bool rules_is_bridge_address(const struct rules *rules, struct ip ip);
/* A number from rules/loop.yaml. Loading fails unless every key in that file has one. */
double rules_threshold(const struct rules *rules, const char *key);

/* Processes. */

enum process_role {
    PROCESS_PLAIN,
    PROCESS_BROWSER,
    PROCESS_NON_AGENT, /* calls providers and is known not to be a coding agent */
    PROCESS_FORWARDER, /* carries other programs' traffic */
    PROCESS_VERSION_CONTROL,
    PROCESS_CONTAINER_RUNTIME,
};

struct process_match {
    const char *agent; /* or NULL */
    bool editor;       /* the agent is an editor or an editor's plug-in, open all day */
    bool agent_helper; /* what runs under this process is the editor's agent at work */
    bool inquiry;      /* this run of the agent only prints its version or its help */
    enum process_role role;
};

/* Runs for every process in a feed. Any of the process's fields may be missing. */
struct process_match rules_match_process(const struct rules *rules,
                                         const struct event_process *process, bool windows);
const char *rules_agent_of_container(const struct rules *rules, const char *name,
                                     const char *image);
bool rules_agent_uses_provider(const struct rules *rules, const char *agent, const char *provider);
bool rules_agent_has_back_end(const struct rules *rules, const char *agent, const char *name);
bool rules_is_runtime_package(const struct rules *rules, const struct event_package *package);

/* Sentences about an agent or a provider in the approval that nothing can match. */
struct text_list rules_approval_warnings(const struct rules *rules, const struct approval *approval,
                                         struct arena *arena);

/* The MCP server that the process starts, safe to print; or NULL. */
const char *rules_mcp_server(const struct rules *rules, const struct event_process *process,
                             bool windows, struct arena *arena);
/* Whether the name is a remote MCP server's. Any thread; `name` needs no NUL. */
bool rules_is_mcp_host(const struct rules *rules, const char *name, size_t length);

/* A port on loopback that leads somewhere else. */
struct forward {
    uint16_t port;
    const char *host;          /* where it leads, safe to print; or NULL */
    const struct asset *asset; /* the protected asset there, or NULL */
    bool detached;             /* it outlives the process, as with ssh -f */
};

struct forwards {
    struct forward *items;
    size_t count;
};

/* Those that the process itself opens, as `ssh -L` does. Cheap enough for every process. */
struct forwards rules_forwards(const struct rules *rules, const struct event_process *process,
                               bool windows, struct arena *arena);

/* Actions, judged as if an agent took them. */

struct finding {
    enum signal signal;
    const char *rule;          /* its id */
    const char *what;          /* follows a subject: "ran the tests", "attempted to drop a table" */
    const char *object;        /* what was acted on, safe to print; or NULL */
    const struct asset *asset; /* the protected asset concerned, or NULL */
    const char *container_name, *container_image; /* for `sandbox`, where the command gives them */
    /* The command that matched, redacted, without the agent's wrapper or its neighbours. It has
     * the rest of its pipeline where that is part of the act. NULL for files and containers. */
    const char *command;
};

struct findings {
    struct finding *items;
    size_t count;
};

struct command_context {
    /* May be NULL. It can show that a database is a test's, or that this is housekeeping. */
    const struct event_process *parent;
    const char *workspace;    /* the agent's working folder, or NULL for the process's own */
    struct forwards forwards; /* those that are open on the host */
    bool windows;
};

/* Reads the command line as a shell would. Gives the signals of the rules that fit,
 * `overprivileged` for an agent's own flags, `production`, and `egress` for cloud metadata. */
struct findings rules_judge_process(const struct rules *rules, const struct event_process *process,
                                    const struct command_context *context, struct arena *arena);
/* Gives a file rule's signal, a risk before any other, or SIGNAL_NONE. The object is the path
 * without a temporary suffix. A file that its own tool handles, as ssh does a key, gives nothing,
 * nor does one in an agent's own folders. `process` may be NULL. Runs for every file event. */
struct finding rules_judge_file(const struct rules *rules, const struct event_file *file,
                                const struct event_process *process, bool windows,
                                struct arena *arena);
/* Gives `overprivileged`. */
struct findings rules_judge_container(const struct rules *rules,
                                      const struct event_container *container, struct arena *arena);

/* The command line without keys, passwords, tokens, environments, prompts or SQL values, cut to a
 * length fit for evidence. NULL if the process has none. */
const char *rules_redact_command(const struct rules *rules, const struct event_process *process,
                                 bool windows, struct arena *arena);
