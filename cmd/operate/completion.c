/* Shell completion. The scripts only pass the line to `__complete`, which answers from the
 * commands' own tables in the protocol that kubectl expects of a plugin: a word on each line, and
 * then ":" and a number that says whether the shell should offer files. */
#include <stdio.h>
#include <string.h>

#include "cmd/operate/session.h"
#include "core/model/syntax.h"

enum directive {
    DIRECTIVE_FILES = 0,
    DIRECTIVE_NO_FILES = 4,
};

struct question {
    const struct command *command; /* NULL until one has been typed. */
    const struct flag *flag;       /* The one whose value comes next, or NULL. */
    struct session_flags session;
    const char *prefix;
    struct arena arena;
};

static void offer(const struct question *question, const char *word)
{
    if (string_starts_with(word, question->prefix)) {
        (void)puts(word);
    }
}

static void offer_flags(struct question *question)
{
    for (const struct flag_group *group = question->command->groups; group->flags != NULL;
         group++) {
        for (const struct flag *flag = group->flags; flag->name != NULL; flag++) {
            if (flag->help != NULL) {
                offer(question, arena_format(&question->arena, "--%s", flag->name));
            }
        }
    }
    offer(question, "--help");
}

/* A cluster that cannot be read offers nothing. A name that is not valid could mean something to
 * the shell. */
static void offer_names(struct question *question, bool of_nodes)
{
    CLEANUP(session_fini) struct session session;
    struct error error;
    struct string_list names = {0};
    bool readable = session_init(&session, &question->session, &error);
    for (enum kind kind = 0; readable && kind < KIND_COUNT; kind++) {
        if (of_nodes ? kind == KIND_NODE : kind_names(kind)->runs_as_policy) {
            readable = session_list_names(&session, kind, NULL, &names, &error);
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        if (syntax_check_subdomain(names.items[i], &error)) {
            offer(question, names.items[i]);
        }
    }
}

/* By the word that help has for it. */
static enum directive offer_values(struct question *question, const char *placeholder)
{
    if (strstr(placeholder, "FILE") != NULL || strstr(placeholder, "FOLDER") != NULL ||
        strstr(placeholder, "PATH") != NULL) {
        return DIRECTIVE_FILES;
    }
    if (strchr(placeholder, '|') != NULL) {
        struct string_list words = arena_split(&question->arena, placeholder, '|');
        for (size_t i = 0; i < words.count; i++) {
            offer(question, words.items[i]);
        }
    } else if (question->flag == NULL) {
        offer_names(question, strstr(placeholder, "NODE") != NULL);
    }
    return DIRECTIVE_NO_FILES;
}

static void take_word(struct question *question, const struct command *const *commands,
                      const char *word)
{
    const struct flag *flag = question->flag;
    question->flag = NULL;
    if (flag == NULL && question->command != NULL) {
        const char *value = strchr(word, '=');
        flag = flags_find(question->command->groups,
                          arena_string_sized(&question->arena, word, strcspn(word, "=")));
        if (value == NULL) {
            question->flag = flag != NULL && flag_takes_value(flag) ? flag : NULL;
            return;
        }
        word = value + 1;
    } else if (flag != NULL && string_equal(word, "=")) { /* As bash splits "--flag=value". */
        question->flag = flag;
        return;
    }
    if (flag != NULL && string_equal(flag->name, "kubeconfig")) {
        question->session.cluster.kubeconfig = word;
    } else if (flag != NULL && string_equal(flag->name, "context")) {
        question->session.cluster.context = word;
    }
    for (; question->command == NULL && *commands != NULL; commands++) {
        question->command = string_equal(word, (*commands)->name) ? *commands : NULL;
    }
}

static enum directive answer(struct question *question, const struct command *const *commands)
{
    if (question->command == NULL) {
        for (; *commands != NULL; commands++) {
            offer(question, (*commands)->name);
        }
    } else if (question->flag != NULL) {
        /* A hidden flag may have no placeholder. */
        return offer_values(question, string_or_empty(question->flag->placeholder));
    } else if (question->prefix[0] == '-' || question->command->operand == NULL) {
        offer_flags(question);
    } else {
        return offer_values(question, question->command->operand);
    }
    return DIRECTIVE_NO_FILES;
}

bool completion_answer(const struct command *const *commands, struct string_list line)
{
    bool for_kubectl =
        line.count > 0 && string_equal(basename(line.items[0]), "kubectl_complete-warden");
    if (!for_kubectl && (line.count < 2 || !string_equal(line.items[1], "__complete"))) {
        return false;
    }
    size_t first = for_kubectl ? 1 : 2;
    struct question question = {.prefix = line.count > first ? line.items[line.count - 1] : ""};
    for (size_t i = first; i + 1 < line.count; i++) {
        take_word(&question, commands, line.items[i]);
    }
    (void)printf(":%d\n", (int)answer(&question, commands));
    arena_fini(&question.arena);
    return true;
}

static const struct pair SCRIPTS[] = {
    {"bash", "_node_warden() {\n"
             "    mapfile -t COMPREPLY < <(\"$1\" __complete \\\n"
             "        \"${COMP_WORDS[@]:1:COMP_CWORD}\" 2>/dev/null)\n"
             "    ((${#COMPREPLY[@]})) || return\n"
             "    [[ ${COMPREPLY[-1]} == :0 ]] && compopt -o default\n"
             "    unset 'COMPREPLY[-1]'\n"
             "}\n"
             "complete -F _node_warden node-warden kubectl-warden\n"},
    {"zsh",
     "#compdef node-warden kubectl-warden\n"
     "_node-warden() {\n"
     "    local -a lines\n"
     "    lines=(\"${(@f)$(\"$words[1]\" __complete \"${(@)words[2,CURRENT]}\" 2>/dev/null)}\")\n"
     "    if [[ $lines[-1] == :0 ]]; then _files; else compadd -- $lines[1,-2]; fi\n"
     "}\n"
     "compdef _node-warden node-warden kubectl-warden\n"
     "if [[ $funcstack[1] == _node-warden ]]; then _node-warden; fi\n"},
    {"fish", "function __node_warden\n"
             "    set -l words (commandline -opc)\n"
             "    set -l prefix (commandline -ct)\n"
             "    set -l lines ($words[1] __complete $words[2..] \"$prefix\" 2>/dev/null)\n"
             "    string match -v -- ':*' $lines\n"
             "    test \"$lines[-1]\" = :0; and __fish_complete_path \"$prefix\"\n"
             "end\n"
             "complete -c node-warden -f -a '(__node_warden)'\n"
             "complete -c kubectl-warden -f -a '(__node_warden)'\n"},
};

static enum exit_status run(const void *options, const char *shell, struct error *error)
{
    (void)options;
    for (size_t i = 0; i < COUNT_OF(SCRIPTS); i++) {
        if (string_equal(shell, SCRIPTS[i].key)) {
            (void)fputs(SCRIPTS[i].value, stdout);
            return EXIT_OK;
        }
    }
    error_set(error, "\"%s\" is not one of %s", shell, COMPLETION_COMMAND.operand);
    return EXIT_ERROR;
}

const struct command COMPLETION_COMMAND = {
    .name = "completion",
    .operand = "bash|zsh|fish",
    .summary = "Print a shell's completion script",
    .description = "The script completes commands, flags, and the names of nodes and policies. For "
                   "`kubectl warden`, kubectl's own completion does the same once this program is "
                   "also on the PATH as kubectl_complete-warden.",
    .examples = {{"Set up completion in fish", "completion fish | source"},
                 {"In bash", "completion bash >> ~/.bash_completion"}},
    .run = run,
};
