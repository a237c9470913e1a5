/* The client's side of the input socket. It sends to the daemon that a feed hears, and follows it
 * through restarts. Any thread may call. */
#pragma once

#include "wire/feed.h"
#include "wire/reading.h"

struct sender;

/* The feed must outlive it. */
struct sender *sender_new(const struct feed *feed, struct error *error);
void sender_free(struct sender *sender);

/* For the feed's thread, after each feed_next(): connects when the daemon is a new one. */
void sender_follow(struct sender *sender);

/* Never waits. While no daemon is heard, the latest reading of each kind is kept for the next one,
 * and each new daemon is told the map's name. False for a reading that roomd would refuse, and if
 * its input socket cannot be reached from here. */
bool sender_send(struct sender *sender, const struct reading *reading, struct error *error);
