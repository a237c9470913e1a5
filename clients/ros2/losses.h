/* Images that never arrive. Best-effort DDS drops a whole image when one of its datagrams finds the
 * socket's buffer full, and Cyclone DDS counts none of it. A zeroed struct is the start. */
#pragma once

#include <stdint.h>

enum { LOSS_WINDOW = 16 };

struct losses {
    int64_t overflows, stamp;  /* at the last image */
    int64_t gaps[LOSS_WINDOW]; /* between the latest stamps */
    int64_t count;
};

/* Takes each image's stamp and the kernel's count of dropped datagrams. Returns how many images
 * were lost before this one: if that count rose, as many as fit in the gap, and at least one. The
 * camera's period is taken to be the shortest recent gap. */
int64_t losses_before(struct losses *losses, int64_t stamp, int64_t overflows);
