/* Records here are written with ' for ". */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/output/format/format.h"
#include "tests/unit/unit.h"

static const char alert[] =
    "{'type':'alert','schema':1,'id':'a2','session':'s1','revision':2,'group':'g1',"
    "'rules_version':'r1','time':'2026-10-05T09:00:12.020000Z','start':'2026-10-05T09:00:00Z',"
    "'last_seen':'2026-10-05T09:00:12.020000Z','end':null,'state':'open','host':'dev-01',"
    "'host_id':'d1','addresses':['10.20.1.11'],'user':'ana','agent':'claude-code',"
    "'providers':['anthropic'],'stage':'active','verdict':'suspicious','severity':'medium',"
    "'confidence':'medium','route':'review','summary':'It calls.','signals':['harness','llm'],"
    "'attack':['T1071.001','T1610'],'process':{'pid':7,'name':'claude'},'evidence':["
    "{'signal':'harness','time':'2026-10-05T09:00:00Z','source':'edr','record':4,'summary':'Ran.',"
    "'process':{'pid':7,'name':'claude','command_line':'claude -c'}},"
    "{'signal':'llm','time':'2026-10-05T09:00:11Z','source':'eth1','record':null,'summary':'Asked.'"
    ","
    "'protocol':'dns','name':'api.anthropic.com','server_ip':'10.20.0.53'},"
    "{'signal':'llm','time':'2026-10-05T09:00:12Z','source':'eth1','record':null,'summary':'Met.',"
    "'protocol':'tls','transport':'tcp','name':'api.anthropic.com','client_ip':'10.20.1.11',"
    "'client_port':50000,'server_ip':'2001:db8::1','server_port':443,'community_id':'1:x='}]}";
static const char withdrawal[] =
    "{'type':'correction','id':'c1','time':'2026-10-05T09:05:00Z','session':'s1','host':'dev-01',"
    "'change':'merged','superseded_by':'s2','stage':null,'severity':null,'summary':'Merged.',"
    "'previous':{'stage':'lifecycle','severity':'high'}}";
static const char clearing[] =
    "{'type':'health','id':'h2','time':'2026-10-05T09:05:00Z','sensor':'tap-1','subject':'eth1',"
    "'condition':'packet-loss','state':'cleared','severity':'medium','summary':'Over.'}";
static const char risky[] =
    "{'type':'alert','id':'a3','session':'s1','revision':3,'stage':'active','agent':'unknown',"
    "'verdict':'suspicious','likely_agent':'codex','signals':['tunnel','persistence'],"
    "'new_signals':['tunnel'],'attack':['T1572','AML.T0051'],'mcp_servers':['github','jira'],"
    "'unlisted_hosts':['gw.example'],'bytes_out':3000000,'bytes_in':517}";
static const char quiet_session[] =
    "{'type':'session','id':'s3','session':'s3','revision':0,'stage':'session','route':'review',"
    "'state':'ended','bytes_out':3000000,'bytes_in':517}";
static const char approved_session[] =
    "{'type':'session','id':'s1','session':'s1','revision':2,'stage':'active','route':'close',"
    "'verdict':'benign'}";
static const char superseded_session[] =
    "{'type':'session','id':'s1','session':'s1','state':'superseded','superseded_by':'s2',"
    "'stage':'active','confidence':'medium','attack':['T1610']}";
static const char assignment[] =
    "{'type':'audit','id':'u1','action':'assign','actor':'lead','session':'s1',"
    "'details':{'assignee':'ben'}}";
static const char hostile[] =
    "{'type':'alert','id':'a1','stage':'session','agent':'x','host':'a|b\\\\c\\nCEF:0|',"
    "'user':'u act=allow\\r\\u001b[2J','summary':'one\\ntwo'}";

/* For JSON formats `want` is the value at `path`, or NULL for none; for others, a part of the line.
 */
static struct row {
    const char *name, *record;
    enum format format;
    const char *path, *want;
} rows[] = {
    {"OCSF class", alert, FORMAT_OCSF, "class_uid", "2004"},
    {"OCSF version", alert, FORMAT_OCSF, "metadata.version", "'1.8.0'"},
    {"OCSF later alerts update", alert, FORMAT_OCSF, "type_uid", "200402"},
    {"OCSF first alerts create", hostile, FORMAT_OCSF, "type_uid", "200401"},
    {"OCSF updates keep the status", alert, FORMAT_OCSF, "status_id", NULL},
    {"OCSF milliseconds", alert, FORMAT_OCSF, "time", "1791190812020"},
    {"OCSF finding is the session", alert, FORMAT_OCSF, "finding_info.uid", "'s1'"},
    {"OCSF message is the alert", alert, FORMAT_OCSF, "metadata.uid", "'a2'"},
    {"OCSF severity", alert, FORMAT_OCSF, "severity_id", "3"},
    {"OCSF verdict", alert, FORMAT_OCSF, "verdict_id", "4"},
    {"OCSF verdict needs its profile", alert, FORMAT_OCSF, "metadata.profiles", "['incident']"},
    {"OCSF techniques", alert, FORMAT_OCSF, "finding_info.attacks",
     "[{'technique':{'uid':'T1071'},'sub_technique':{'uid':'T1071.001'}},"
     "{'technique':{'uid':'T1610'}}]"},
    {"OCSF command line", alert, FORMAT_OCSF, "evidences.0.process.cmd_line", "'claude -c'"},
    {"OCSF lookup", alert, FORMAT_OCSF, "evidences.1.query.hostname", "'api.anthropic.com'"},
    {"OCSF connection", alert, FORMAT_OCSF, "evidences.2.connection_info",
     "{'protocol_name':'tcp','community_uid':'1:x=','direction_id':2}"},
    {"OCSF merging closes", withdrawal, FORMAT_OCSF, "type_uid", "200403"},
    {"OCSF clearing closes", clearing, FORMAT_OCSF, "type_uid", "200403"},
    {"OCSF condition", clearing, FORMAT_OCSF, "finding_info.uid", "'tap-1/packet-loss/eth1'"},
    {"OCSF sessions never create", quiet_session, FORMAT_OCSF, "activity_id", "2"},
    {"OCSF approved sessions close", approved_session, FORMAT_OCSF, "status", "'Resolved'"},
    {"OCSF assignee", assignment, FORMAT_OCSF, "assignee.name", "'ben'"},
    {"OCSF assigning starts work", assignment, FORMAT_OCSF, "status_id", "2"},
    {"OCSF signals", risky, FORMAT_OCSF, "metadata.labels", "['tunnel','persistence']"},
    {"OCSF ATLAS ids stay whole", risky, FORMAT_OCSF, "finding_info.attacks.1",
     "{'technique':{'uid':'AML.T0051'}}"},
    {"OCSF new risk", risky, FORMAT_OCSF, "unmapped.new_signals", "['tunnel']"},
    {"OCSF MCP servers", risky, FORMAT_OCSF, "unmapped.mcp_servers", "['github','jira']"},
    {"ECS signals", risky, FORMAT_ECS, "tags", "['tunnel','persistence']"},
    {"ECS new risk", risky, FORMAT_ECS, "agenttap.new_signals", "['tunnel']"},
    {"ECS unlisted hosts", risky, FORMAT_ECS, "related.hosts", "['gw.example']"},
    {"ECS kind", alert, FORMAT_ECS, "event.kind", "'alert'"},
    {"ECS corrections are no alerts", withdrawal, FORMAT_ECS, "event.kind", "'event'"},
    {"ECS nanoseconds", alert, FORMAT_ECS, "event.duration", "12020000000"},
    {"ECS has no nulls", alert, FORMAT_ECS, "event.end", NULL},
    {"ECS prefers the connection", alert, FORMAT_ECS, "destination.ip", "'2001:db8::1'"},
    {"ECS SNI", alert, FORMAT_ECS, "tls.client.server_name", "'api.anthropic.com'"},
    {"ECS techniques", alert, FORMAT_ECS, "threat.technique.id", "['T1071','T1610']"},
    {"ECS related", alert, FORMAT_ECS, "related.hosts", "['dev-01','api.anthropic.com']"},
    {"ECS keeps the record", alert, FORMAT_ECS, "agenttap.route", "'review'"},
    {"JSON keeps text", hostile, FORMAT_JSON, "summary", "'one\\ntwo'"},
    {"CEF header", alert, FORMAT_CEF, NULL,
     "|alert:active|claude-code on dev-01 (ana): active|5|rt=1791190812020 "},
    {"CEF IPv4", alert, FORMAT_CEF, NULL, " src=10.20.1.11 spt=50000 "},
    {"CEF IPv6", alert, FORMAT_CEF, NULL, " c6a3=2001:db8::1 c6a3Label=server_ip dpt=443 "},
    {"CEF lists", alert, FORMAT_CEF, NULL, " cs5=harness,llm cs5Label=signals "},
    {"CEF uploads are in", risky, FORMAT_CEF, NULL, " in=3000000 out=517 "},
    {"CEF techniques", risky, FORMAT_CEF, NULL, " flexString1=T1572,AML.T0051 "},
    {"CEF repeats no key", superseded_session, FORMAT_CEF, NULL,
     " flexString1Label=attack flexString2=s2 flexString2Label=superseded_by"},
    {"CEF keys of our own", risky, FORMAT_CEF, NULL,
     " AgenttapNewSignals=tunnel AgenttapLikelyAgent=codex AgenttapMcpServers=github,jira "
     "AgenttapUnlistedHosts=gw.example"},
    {"CEF header escapes", hostile, FORMAT_CEF, NULL, "|x on a\\|b\\\\c"},
    {"CEF value escapes", hostile, FORMAT_CEF, NULL, " shost=a|b\\\\c\\nCEF:0| "},
    {"CEF forges no key", hostile, FORMAT_CEF, NULL, " suser=u act\\=allow\\r\\\\x1b[2J "},
    {"text forges no line", hostile, FORMAT_TEXT, NULL, "one\\x0atwo"},
    {"text lists risks", risky, FORMAT_TEXT, NULL, "new risk: tunnel"},
    {"text lists techniques", risky, FORMAT_TEXT, NULL, "ATT&CK: T1572"},
    {"text guesses the agent", risky, FORMAT_TEXT, NULL, "likely agent: codex"},
    {"text lists MCP servers", risky, FORMAT_TEXT, NULL, "MCP servers: github"},
    {"text lists other hosts", risky, FORMAT_TEXT, NULL, "unlisted hosts: gw.example"},
    {"text totals a session", quiet_session, FORMAT_TEXT, NULL, "ended; 3.0 MB sent"},
    {"text cites", alert, FORMAT_TEXT, NULL, "Ran.  [edr:4]"},
    {"text names the successor", withdrawal, FORMAT_TEXT, NULL, "superseded by s2"},
};

static json_t *parse(const char *text) {
    char *copy = must_strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    free(copy);
    assert_non_null(value);
    return value;
}

static const json_t *find(const json_t *value, const char *path) {
    char *copy = must_strdup(path), *rest = copy;
    for (const char *step; (step = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
    free(copy);
    return value;
}

static void check_row(void **state) {
    const struct row *row = *state;
    json_t *record = parse(row->record);
    struct buffer line = {0};
    assert_true(format_record(row->format, record, &line));
    assert_null(strpbrk(line.data, row->format == FORMAT_TEXT ? "\r\x1b" : "\n\r\x1b"));
    json_t *document = row->path ? parse(line.data) : NULL;
    json_t *want = row->path && row->want ? parse(row->want) : NULL;
    const json_t *found = row->path ? find(document, row->path) : NULL;
    if (row->path ? found != want && !json_equal(found, want) : !strstr(line.data, row->want))
        fail_msg("wanted %s in %s", row->want, line.data);
    json_decref(want);
    json_decref(document);
    json_decref(record);
    buffer_free(&line);
}

static void sheds_repeats_before_signals(void **state) {
    (void)state;
    json_t *record = parse(alert);
    struct buffer line = {0};
    format_record(FORMAT_JSON, record, &line);
    size_t limit = line.size - 1;
    buffer_truncate(&line, 0);
    assert_true(format_record_within(FORMAT_JSON, record, limit, &line));
    assert_true(line.size <= limit);
    json_t *smaller = parse(line.data);
    assert_int_equal(record_number(smaller, "evidence_omitted"), 1);
    assert_string_equal(record_text(find(smaller, "evidence.1"), "summary"), "Asked.");
    assert_int_equal(json_array_size(find(record, "evidence")), 3);
    json_decref(smaller);
    json_decref(record);
    buffer_free(&line);
}

static void only_json_has_coverage(void **state) {
    (void)state;
    json_t *record = record_new("coverage");
    struct buffer line = {0};
    assert_false(format_record(FORMAT_OCSF, record, &line));
    assert_false(format_record(FORMAT_CEF, record, &line));
    assert_int_equal(line.size, 0);
    assert_true(format_covers(FORMAT_JSON, record));
    json_decref(record);
}

static void a_correction_is_as_severe_as_what_it_corrects(void **state) {
    (void)state;
    json_t *record = parse(withdrawal);
    assert_int_equal(format_severity(record), SEVERITY_HIGH);
    json_decref(record);
}

int main(void) {
    enum { OTHERS = 3 };
    struct CMUnitTest tests[OTHERS + COUNT(rows)] = {
        cmocka_unit_test(sheds_repeats_before_signals), cmocka_unit_test(only_json_has_coverage),
        cmocka_unit_test(a_correction_is_as_severe_as_what_it_corrects)};
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[OTHERS + i] = (struct CMUnitTest){rows[i].name, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
