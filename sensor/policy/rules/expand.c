/* Paths that start with ~ or a variable, as any of the three shells writes one. */
#include "sensor/policy/rules/walk.h"

static const struct {
    const char *name, *path;
} usual_variables[] = {
    {"home", "~"},
    {"userprofile", "~"},
    {"homepath", "~"},
    {"pwd", "."},
    {"cd", "."},
    {"tmpdir", "/tmp/?"},
    {"temp", "/tmp/?"},
    {"tmp", "/tmp/?"},
    {"xdg_config_home", "~/.config"},
    {"xdg_cache_home", "~/.cache"},
    {"xdg_data_home", "~/.local/share"},
    {"histfile", "~/.bash_history"},
    {"profile", "~/documents/powershell/microsoft.powershell_profile.ps1"},
    {"kubeconfig", "~/.kube/config"},
    {"google_application_credentials", "~/.config/gcloud/application_default_credentials.json"},
    {"aws_web_identity_token_file", "/run/secrets/eks.amazonaws.com/serviceaccount/token"},
    {"aws_shared_credentials_file", "~/.aws/credentials"},
    {"azure_federated_token_file", "/run/secrets/azure/tokens/azure-identity-token"},
    {"codex_home", "~/.codex"},
    {"claude_config_dir", "~/.claude"},
    {"claude_project_dir", "."},
    {"appdata", "~/appdata/roaming"},
    {"localappdata", "~/appdata/local"},
    {"systemdrive", "/c"},
    {"systemroot", "/c/windows"},
    {"windir", "/c/windows"},
    {"programdata", "/c/programdata"},
    {"programfiles", "/c/program files"}};

/* Gives the name of the variable that starts `text`, and sets `rest` to what follows it. */
static struct cursor take_variable(const char *text, const char **rest) {
    const char *closer = *text == '%' ? "%" : *text == '`' ? "`" : "";
    const char *name = text + 1;
    if (*text == '$' && (*name == '{' || *name == '('))
        closer = *name++ == '{' ? "}" : ")";
    name += strncasecmp(name, "env:", 4) == 0 ? 4 : 0;
    size_t length = strspn(name, NAME_BYTES);
    const char *end = *closer ? strstr(name, closer) : NULL;
    *rest = end ? end + 1 : name + length;
    return cursor_of(name, length);
}

static const char *assigned_value(struct cursor name, struct text_list environment) {
    const char *text = (const char *)name.at;
    for (size_t i = 0; i < environment.count; i++)
        if (strncmp(environment.items[i], text, name.left) == 0 &&
            environment.items[i][name.left] == '=')
            return environment.items[i] + name.left + 1;
    return NULL;
}

const char *walk_value(struct walk *walk, const struct setting *setting, const char *text) {
    enum { MAX_VALUE = 1024 };
    const char *rest = text;
    const char *value =
        *text == '$' ? assigned_value(take_variable(text, &rest), setting->environment) : NULL;
    return value ? arena_printf(walk->arena, "%.*s%.*s", MAX_VALUE, value, MAX_VALUE, rest) : text;
}

static const char *value_of(struct cursor name, const struct setting *setting) {
    const char *text = (const char *)name.at;
    const char *assigned = assigned_value(name, setting->environment);
    if (assigned)
        return assigned;
    /* A POSIX script's own variables are in lower case. */
    for (size_t i = 0; (setting->windows || *text <= 'Z') && i < COUNT(usual_variables); i++)
        if (strncasecmp(usual_variables[i].name, text, name.left) == 0 &&
            !usual_variables[i].name[name.left])
            return usual_variables[i].path;
    return UNKNOWN_FOLDER "/";
}

const char *walk_path(struct walk *walk, const struct setting *setting, const char *text) {
    enum { MAX_EXPANSIONS = 3, MAX_LENGTH = 1024 };
    if (!walk->budget)
        return UNKNOWN_FOLDER;
    if (strnlen(text, MAX_LENGTH) == MAX_LENGTH)
        text = arena_text(walk->arena, text, MAX_LENGTH);
    for (unsigned i = 0; *text == '$' || *text == '`' || (*text == '%' && setting->windows); i++) {
        const char *rest;
        struct cursor name = take_variable(text, &rest);
        const char *value = i < MAX_EXPANSIONS ? value_of(name, setting) : UNKNOWN_FOLDER "/";
        text = arena_printf(walk->arena, "%.*s%s", MAX_LENGTH, value, rest);
    }
    if (*text == '~') {
        bool own = !text[1] || text[1] == '/' || text[1] == '\\';
        const char *home = setting->place == PLACE_HERE && walk->home ? walk->home : "/home/?";
        text = arena_printf(walk->arena, "%s%s", own ? home : "/home/", text + 1);
    }
    bool bounded = strnlen(setting->folder, MAX_LENGTH) < MAX_LENGTH;
    const char *path = path_normal(text, bounded ? setting->folder : UNKNOWN_FOLDER,
                                   setting->windows, walk->arena);
    walk->budget -= MIN(strlen(text) + strlen(setting->folder), walk->budget);
    return path;
}
