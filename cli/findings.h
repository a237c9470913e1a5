/* All that `roomctl eval` found, and the three ways to show it. */
#pragma once

#include "core/score/evaluation.h"
#include "core/score/hint_score.h"

struct findings {
    const char *model_path;
    const char *const *tour_names; /* one for each recording */
    double fps;
    const struct evaluation *evaluation;
    const struct hint_score *hints; /* NULL if they were not scored */
    const char *pairs_path;         /* NULL if they were scored against poses */
    double min_hint_score;
};

void findings_print(const struct findings *findings);
void findings_print_json(const struct findings *findings);
bool findings_write_report(const struct findings *findings, const char *path, struct error *error);
