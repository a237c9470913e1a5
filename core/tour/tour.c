/* Opens each recording with the reader for its kind, and reads frames from wherever they are. */
#include "core/tour/tour.h"

#include "core/base/parallel.h"
#include "core/image/codec.h"
#include "core/sim/sim.h"
#include "core/tour/builder.h"
#include "core/tour/listing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_recording(struct builder *builder, const char *name, struct error *error)
{
    struct stat status;
    if (sim_is_named(name))
        return read_sim_tour(builder, name, error);
    if (stat(name, &status))
        return fail_at(name, error);
    if (S_ISDIR(status.st_mode))
        return read_folder_tour(builder, name, error);
    switch (entry_kind_of(name)) {
    case ENTRY_IMAGE:
    case ENTRY_FOREIGN_IMAGE:
        return read_image_file(builder, name, NO_ROOM, error);
    case ENTRY_VIDEO:
        return read_video_file(builder, name, NO_ROOM, error);
    case ENTRY_Y4M:
        return read_y4m_file(builder, name, NO_ROOM, error);
    default:
        return read_csv_tour(builder, name, error);
    }
}

struct tour *tour_open(const char *const *names, int count, double fps, struct error *error)
{
    struct tour *tour = allocate(1, sizeof *tour, error);
    if (!tour || !(tour->files = allocate(1, sizeof *tour->files, error))) {
        free(tour);
        return NULL;
    }
    tour->files->spool = -1;
    struct builder builder = {.tour = tour, .fps = fps};
    bool ok = count > 0 || fail(error, "no tour was given");
    for (int i = 0; ok && i < count; i++) {
        builder_begin(&builder, i);
        ok = read_recording(&builder, names[i], error) &&
             (builder.offered || fail(error, "%s: has no frames", names[i]));
    }
    ok = ok && (tour->frame_count || fail(error, "%s: all its pictures are missing", names[0]));
    builder_finish(&builder);
    if (ok)
        return tour;
    tour_free(tour);
    return NULL;
}

void tour_free(struct tour *tour)
{
    if (!tour)
        return;
    struct tour_files *files = tour->files;
    for (struct clip *clip = files->clips, *next; clip; clip = next) {
        next = clip->next;
        if (clip->close)
            clip->close(clip);
        free(clip);
    }
    for (int i = 0; i < files->text_count; i++)
        free(files->texts[i]);
    if (files->spool >= 0)
        close(files->spool);
    free(files->texts);
    free(files->origins);
    free(files);
    free(tour->frames);
    free(tour->rooms);
    free(tour->notices);
    free(tour);
}

void tour_set_camera(struct tour *tour, const struct camera_setup *camera)
{
    tour->camera = *camera;
    for (int i = 0; i < tour->frame_count; i++)
        tour->frames[i].camera.mount = camera->mount;
}

static bool blame_line(const struct origin *origin, struct error *error)
{
    return origin->list ? fail(error, "%s:%d: %s", origin->list, origin->line, error->message)
                        : false;
}

struct measuring {
    const struct origin *origins;
    double *aspects;
};

static bool measure_frame(void *context, size_t frame, int thread, struct error *error)
{
    (void)thread;
    const struct measuring *measuring = context;
    const struct origin *origin = &measuring->origins[frame];
    int width = 0, height = 0;
    if (!origin->clip && !image_measure_file(origin->path, &width, &height, error))
        return blame_line(origin, error);
    measuring->aspects[frame] = origin->clip ? origin->clip->aspect : (double)width / height;
    return true;
}

bool tour_aspect(const struct tour *tour, double *aspect, struct error *error)
{
    double *aspects = allocate(tour->frame_count, sizeof *aspects, error);
    struct measuring measuring = {tour->files->origins, aspects};
    bool ok =
        aspects && parallel_for(tour->frame_count, measure_frame, &measuring, NULL, NULL, error);
    *aspect = ok ? aspects[0] : 0;
    for (int frame = 1; ok && frame < tour->frame_count; frame++)
        if (!image_aspects_match(aspects[frame], aspects[0]))
            *aspect = 0;
    free(aspects);
    *aspect = crop_aspect(&tour->camera.crop, *aspect);
    return ok;
}

bool tour_read(const struct tour *tour, int frame, double aspect, const struct image *target,
               struct error *error)
{
    const struct origin *origin = &tour->files->origins[frame];
    struct cropping cropping;
    if (!crop_begin(&cropping, &tour->camera.crop, aspect, target, error))
        return false;
    const struct clip *clip = origin->clip;
    bool ok = clip ? clip->read(clip, origin->position, cropping.aspect, &cropping.whole, error)
                   : image_load(origin->path, cropping.aspect, &cropping.whole, error);
    crop_end(&cropping);
    return ok || blame_line(origin, error);
}

const char *tour_frame_name(const struct tour *tour, int frame, char *name, size_t size)
{
    const struct origin *origin = &tour->files->origins[frame];
    if (origin->clip)
        snprintf(name, size, "%s frame %" PRId64, origin->clip->name, origin->number);
    else
        snprintf(name, size, "%s", origin->path);
    return name;
}
