/* Recognises rooms in its own process, in raw grey frames at 5 a second on standard input.
 *
 *     cc recognise.c -o recognise $(pkg-config --cflags --libs roomd)
 *     ffmpeg -i drive.mp4 -r 5 -s 640x480 -f rawvideo -pix_fmt gray - | ./recognise MODEL 640 480
 */
#include <roomd.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 4 || atoi(argv[2]) < 1 || atoi(argv[3]) < 1) {
        fprintf(stderr, "usage: recognise MODEL WIDTH HEIGHT < FRAMES\n");
        return 2;
    }
    struct roomd_picture picture = {.width = atoi(argv[2]), .height = atoi(argv[3])};
    size_t size = (size_t)picture.width * picture.height;
    uint8_t *pixels = malloc(size);
    picture.pixels = pixels;

    struct roomd_error error = {"no memory for a frame of that size"};
    struct roomd *roomd = pixels ? roomd_new(argv[1], &error) : NULL;
    bool ok = roomd != NULL;
    for (int frame = 0; ok && fread(pixels, size, 1, stdin) == 1; frame++) {
        struct roomd_result result;
        ok = roomd_recognise(roomd, &picture, frame / 5.0, &result, &error);
        if (ok)
            printf("%d\t%s\t%s\t%.3f\n", frame, result.state, result.room ? result.room : "",
                   result.confidence);
    }
    if (!ok)
        fprintf(stderr, "recognise: %s\n", error.message);
    roomd_free(roomd);
    free(pixels);
    return !ok;
}
