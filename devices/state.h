/* How a camera, or any other source of frames, is doing. */
#pragma once

enum source_state {
    SOURCE_STARTING,
    SOURCE_OK,
    SOURCE_ABSENT,
    SOURCE_BUSY,
    SOURCE_FORBIDDEN,
    SOURCE_UNSUPPORTED,
    SOURCE_STALLED,
    SOURCE_FAULTY,
    SOURCE_WAITING, /* for a producer */
    SOURCE_FROZEN,
};
