/* Turns roomd's messages into a pose graph: odometry joins successive frames, and hints close the
 * loops. A vertex is a keyframe or a frame with a hint; the comment above it names that frame.
 *
 *     cc g2o.c -o to-g2o -ljansson -lm
 *     roomd --source drive.csv --fast --print | ./to-g2o > drive.g2o
 *
 * Drives that share a place memory may follow one another in the input. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Odometry's errors add up as a random walk. Set these variances for your robot. */
#define METRES_PER_METRE 1e-3
#define RADIANS_PER_METRE 2e-4
#define RADIANS_PER_RADIAN 1e-3
#define LEAST_VARIANCE 1e-6

struct pose {
    double x, y, heading;
};

/* A chain is a stretch of unbroken odometry. */
struct vertex {
    char run[32];
    long long frame, epoch;
    struct pose odometry;
    int chain; /* its first vertex, which alone has the next two */
    int is_placed;
    struct pose origin; /* of the chain's odometry, once a hint has tied it to an earlier chain */
};

struct edge {
    int from, to;
    struct pose motion;
    double covariance[9];
};

static struct vertex *vertices;
static struct edge *edges;
static int vertex_count, edge_count;

static struct pose compose(struct pose a, struct pose b)
{
    double c = cos(a.heading), s = sin(a.heading), sum = a.heading + b.heading;
    return (struct pose){a.x + c * b.x - s * b.y, a.y + s * b.x + c * b.y,
                         atan2(sin(sum), cos(sum))};
}

static struct pose inverse(struct pose a)
{
    return compose((struct pose){0, 0, -a.heading}, (struct pose){-a.x, -a.y, 0});
}

static struct pose read_pose(const json_t *object)
{
    return (struct pose){json_number_value(json_object_get(object, "x")),
                         json_number_value(json_object_get(object, "y")),
                         json_number_value(json_object_get(object, "heading"))};
}

static void *grow(void *array, int count, size_t size)
{
    if (!(count & (count - 1)) && !(array = realloc(array, (2 * (size_t)count + 1) * size))) {
        perror("to-g2o");
        exit(1);
    }
    return array;
}

static void add_edge(struct edge edge)
{
    edges = grow(edges, edge_count, sizeof *edges);
    edges[edge_count++] = edge;
}

/* `named` has a "run" and a "frame". Looks no further back than `first`; -1 if there is none. */
static int find_vertex(const json_t *named, int first)
{
    const char *run = json_string_value(json_object_get(named, "run"));
    long long frame = json_integer_value(json_object_get(named, "frame"));
    for (int index = vertex_count - 1; run && index >= first && index >= 0; index--)
        if (vertices[index].frame == frame && !strcmp(vertices[index].run, run))
            return index;
    return -1;
}

static int add_vertex(const json_t *message, const json_t *odometry)
{
    if (find_vertex(message, vertex_count - 1) >= 0)
        return vertex_count - 1;
    struct vertex vertex = {.frame = json_integer_value(json_object_get(message, "frame")),
                            .epoch = json_integer_value(json_object_get(odometry, "epoch")),
                            .odometry = read_pose(odometry),
                            .chain = vertex_count};
    snprintf(vertex.run, sizeof vertex.run, "%s",
             json_string_value(json_object_get(message, "run")));
    const struct vertex *last = vertex_count ? &vertices[vertex_count - 1] : NULL;
    if (last && last->epoch == vertex.epoch && !strcmp(last->run, vertex.run)) {
        struct pose motion = compose(inverse(last->odometry), vertex.odometry);
        double metres = hypot(motion.x, motion.y),
               along = METRES_PER_METRE * metres + LEAST_VARIANCE;
        double turn =
            RADIANS_PER_METRE * metres + RADIANS_PER_RADIAN * fabs(motion.heading) + LEAST_VARIANCE;
        add_edge((struct edge){
            vertex_count - 1, vertex_count, motion, {along, 0, 0, 0, along, 0, 0, 0, turn}});
        vertex.chain = last->chain;
    }
    vertices = grow(vertices, vertex_count, sizeof *vertices);
    vertices[vertex_count] = vertex;
    return vertex_count++;
}

static struct pose first_guess(int vertex)
{
    return compose(vertices[vertices[vertex].chain].origin, vertices[vertex].odometry);
}

static void add_loop(int from, int to, const json_t *relative)
{
    struct edge edge = {.from = from, .to = to, .motion = read_pose(relative)};
    for (size_t index = 0; index < 9; index++)
        edge.covariance[index] =
            json_number_value(json_array_get(json_object_get(relative, "covariance"), index));
    add_edge(edge);
    struct vertex *chain = &vertices[vertices[to].chain];
    if (!chain->is_placed && vertices[from].chain != vertices[to].chain) {
        chain->origin =
            compose(compose(first_guess(from), edge.motion), inverse(vertices[to].odometry));
        chain->is_placed = 1;
    }
}

static void take(const json_t *message)
{
    const char *event = json_string_value(json_object_get(message, "event"));
    const json_t *holder =
        event && !strcmp(event, "added") ? json_object_get(message, "keyframe") : message;
    const json_t *odometry = json_object_get(holder, "odometry");
    if (!json_is_object(odometry) || !json_is_string(json_object_get(message, "run")))
        return;
    int to = add_vertex(message, odometry),
        from = find_vertex(json_object_get(message, "match"), 0);
    if (from >= 0 && json_is_object(json_object_get(message, "relative")))
        add_loop(from, to, json_object_get(message, "relative"));
}

/* g2o measures an edge's error along the axes of its end, so the covariance is turned by -heading.
 * It takes the upper triangle of the inverse. */
static void print_edge(const struct edge *edge)
{
    const double *v = edge->covariance, c = cos(edge->motion.heading),
                 s = sin(edge->motion.heading);
    double xx = c * c * v[0] + 2 * c * s * v[1] + s * s * v[4], yy = v[0] + v[4] - xx;
    double xy = c * s * (v[4] - v[0]) + (c * c - s * s) * v[1];
    double xh = c * v[2] + s * v[5], yh = c * v[5] - s * v[2], hh = v[8];
    double cofactors[] = {yy * hh - yh * yh, xh * yh - xy * hh, xy * yh - xh * yy,
                          xx * hh - xh * xh, xy * xh - xx * yh, xx * yy - xy * xy};
    double determinant = xx * cofactors[0] + xy * cofactors[1] + xh * cofactors[2];
    printf("EDGE_SE2 %d %d %.4f %.4f %.5f", edge->from, edge->to, edge->motion.x, edge->motion.y,
           edge->motion.heading);
    for (int index = 0; index < 6; index++)
        printf(" %.9g", cofactors[index] / determinant);
    putchar('\n');
}

int main(void)
{
    for (int next; (next = getchar()) != EOF;) {
        if (next != '{') /* a topic's name, or a line's end */
            continue;
        ungetc(next, stdin);
        json_t *message = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL);
        take(message);
        json_decref(message);
    }
    if (!vertex_count) {
        fputs("to-g2o: no keyframe or hint had odometry\n", stderr);
        return 1;
    }
    for (int index = 0; index < vertex_count; index++) {
        struct pose pose = first_guess(index);
        printf("# run %s frame %lld\nVERTEX_SE2 %d %.4f %.4f %.5f\n", vertices[index].run,
               vertices[index].frame, index, pose.x, pose.y, pose.heading);
        if (vertices[index].chain == index && !vertices[index].is_placed)
            printf("FIX %d\n", index);
    }
    for (int index = 0; index < edge_count; index++)
        print_edge(&edges[index]);
    free(vertices);
    free(edges);
    return fflush(stdout) != 0;
}
