#include "adapters/system/trouble.h"

void trouble_report(struct trouble *trouble, struct log_port log, const char *message,
                    const struct error *cause)
{
    if (!text_equal(trouble->reported.message, cause->message)) {
        trouble->reported = *cause;
        LOG(log, LOG_WARNING, message, {"error", cause->message});
    }
}

void trouble_end(struct trouble *trouble, struct log_port log, const char *message)
{
    if (trouble->reported.message[0] != '\0') {
        trouble->reported.message[0] = '\0';
        LOG(log, LOG_INFO, message, {NULL, NULL});
    }
}
