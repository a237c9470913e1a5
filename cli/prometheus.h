/* The daemon's status in Prometheus's text exposition format. */
#pragma once

#include <jansson.h>

void prometheus_show(const json_t *status);
