/* Joins the DDS domain as the environment variables of ROS 2 ask. */
#pragma once

#include "core/base/error.h"

#include <dds/dds.h>

struct ros_domain {
    dds_entity_t entity, participant;
    double joined;
    struct error problem; /* a setting that cannot be followed, or empty */
};

/* Uses the addresses of the last network_refresh(). */
bool ros_domain_join(struct ros_domain *domain, struct error *error);
/* Deletes every reader and writer too. Accepts a zeroed domain. */
void ros_domain_leave(struct ros_domain *domain);

/* False, with the reason, if ROS 2 is set up so that it cannot hear us, or if nobody is there. */
bool ros_domain_check(const struct ros_domain *domain, struct error *problem);

/* Whether a Cyclone DDS call succeeded. `doing` goes after "cannot". */
bool ros_check(dds_return_t result, const char *doing, struct error *error);
