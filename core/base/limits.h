/* Sizes past which input is refused. All are far above real use. */
#pragma once

enum {
    MAX_ROOMS = 256,
    MAX_ROOM_NAME_BYTES = 200,
    MAX_MAP_NAME_BYTES = 127,
    MAX_FRAMES = 500000, /* in all the tours of one command */
    MAX_IMAGE_SIDE = 32768,
    MAX_IMAGE_PIXELS = 256 << 20,
    MIN_WORKING_SIDE = 64,
    MAX_WORKING_SIDE = 1280,
};
