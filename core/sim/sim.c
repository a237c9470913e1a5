#include "core/sim/sim.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/sim/render.h"
#include "core/sim/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WHEEL_SCALE 0.98
#define WHEEL_NOISE 0.04 /* a step's standard deviation, as a share of the step */
#define DRIFT_RADIANS_PER_METRE 0.004

/* Random streams: the route's, one for each frame's picture, then one for each frame's wheels. */
enum { WHEEL_STREAMS = ROUTE_STREAM + 1 + MAX_FRAMES };

struct sim {
    struct sim_settings settings;
    struct route route;
    struct lighting lighting;
    struct textures textures;
};

bool sim_is_named(const char *name)
{
    return !strcmp(name, "sim") || !strncmp(name, "sim:", strlen("sim:"));
}

static bool parse_count(const char *key, const char *value, double low, double high, double *count,
                        struct error *error)
{
    return (number_parse(value, count) && *count >= low && *count <= high &&
            *count == floor(*count)) ||
           fail(error, "%s must be a whole number from %.0f to %.0f", key, low, high);
}

static bool parse_choice(const char *key, const char *value, const char *const *choices, int count,
                         int *choice, struct error *error)
{
    for (*choice = 0; *choice < count; ++*choice)
        if (!strcasecmp(value, choices[*choice]))
            return true;
    fail(error, "%s must be %s", key, choices[0]);
    for (int i = 1; i < count; i++)
        fail(error, "%s%s%s", error->message, i + 1 < count ? ", " : " or ", choices[i]);
    return false;
}

static bool apply(struct sim_settings *settings, const char *key, const char *value,
                  struct error *error)
{
    static const char *const lights[SIM_LIGHT_COUNT] = {"day", "cloudy", "dusk", "night", "dark"};
    static const char *const directions[] = {"forward", "back"}, *const switches[] = {"off", "on"};
    double count = 0;
    int choice = 0;
    bool ok;
    if (!strcmp(key, "seed")) {
        ok = parse_count(key, value, 0, UINT32_MAX, &count, error);
        settings->seed = ok ? (uint64_t)count : 0;
    } else if (!strcmp(key, "frames")) {
        ok = parse_count(key, value, 1, MAX_FRAMES, &count, error);
        settings->frames = ok ? (int)count : 0;
    } else if (!strcmp(key, "light")) {
        ok = parse_choice(key, value, lights, COUNT_OF(lights), &choice, error);
        settings->light = choice;
    } else if (!strcmp(key, "room")) {
        ok = parse_choice(key, value, flat_room_names, FLAT_ROOM_COUNT, &settings->room, error);
    } else if (!strcmp(key, "direction")) {
        ok = parse_choice(key, value, directions, COUNT_OF(directions), &choice, error);
        settings->reversed = choice;
    } else if (!strcmp(key, "odometry")) {
        ok = parse_choice(key, value, switches, COUNT_OF(switches), &choice, error);
        settings->has_odometry = choice;
    } else if (!strcmp(key, "kidnap")) {
        ok = parse_count(key, value, 1, MAX_FRAMES, &count, error);
        settings->kidnap = ok ? (int)count : 0;
    } else {
        ok =
            fail(error,
                 "unknown key \"%s\": use seed, light, frames, room, direction, odometry or kidnap",
                 key);
    }
    return ok;
}

bool sim_parse(const char *name, struct sim_settings *settings, struct error *error)
{
    *settings = (struct sim_settings){.seed = 1, .light = SIM_DAY, .room = SIM_EVERY_ROOM};
    const char *colon = strchr(name, ':');
    char text[256], *rest;
    if (!memccpy(text, colon ? colon + 1 : "", '\0', sizeof text))
        return fail(error, "%.40s...: too long for the simulator's settings", name);
    for (char *key = strtok_r(text, ", ", &rest); key; key = strtok_r(NULL, ", ", &rest)) {
        char *value = strchrnul(key, '=');
        if (*value)
            *value++ = '\0';
        if (!apply(settings, key, value, error))
            return fail(error, "%s: %s", name, error->message);
    }
    return true;
}

struct sim *sim_new(const struct sim_settings *settings, struct error *error)
{
    struct sim *sim = allocate(1, sizeof *sim, error);
    if (!sim)
        return NULL;
    sim->settings = *settings;
    route_plan(&sim->route, settings);
    lighting_set(&sim->lighting, settings->light);
    textures_paint(&sim->textures);
    return sim;
}

void sim_free(struct sim *sim)
{
    free(sim);
}

int sim_frame_count(const struct sim *sim)
{
    return sim->settings.frames ? sim->settings.frames : route_lap_frames(&sim->route);
}

struct pose sim_pose(const struct sim *sim, int frame)
{
    const bool was_carried = sim->settings.kidnap && frame >= sim->settings.kidnap;
    return route_pose(&sim->route, frame + (was_carried ? route_lap_frames(&sim->route) / 3 : 0));
}

struct pose sim_wheel_motion(const struct sim *sim, int frame)
{
    if (frame == 0 || frame == sim->settings.kidnap)
        return (struct pose){0};
    const struct pose step = pose_between(sim_pose(sim, frame - 1), sim_pose(sim, frame));
    const double metres = hypot(step.x, step.y);
    struct random random = random_seeded(sim->settings.seed, WHEEL_STREAMS + frame);
    struct pose counted = {WHEEL_SCALE * step.x, WHEEL_SCALE * step.y,
                           WHEEL_SCALE * step.heading + DRIFT_RADIANS_PER_METRE * metres};
    counted.x += WHEEL_NOISE * metres * random_normal(&random);
    counted.y += WHEEL_NOISE * metres * random_normal(&random);
    counted.heading += WHEEL_NOISE * (fabs(step.heading) + metres / 2) * random_normal(&random);
    return counted;
}

const char *sim_room_name(struct pose pose)
{
    return flat_room_names[flat_room_at(pose.x, pose.y)];
}

void sim_render(const struct sim *sim, int frame, const struct image *target)
{
    struct random random = random_seeded(sim->settings.seed, ROUTE_STREAM + 1 + frame);
    render_view(&sim->textures, &sim->lighting, sim_pose(sim, frame), &random, target);
}
