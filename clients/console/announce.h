/* Tells the user how to open the console. */
#pragma once

#include "clients/console/certificate.h"

/* The URLs go to standard output, one a line. Advice goes to standard error, with a QR code if
 * that is a terminal and a phone could use the URL. */
void announce(const struct guard *guard, const struct ip *listening, int port,
              const struct certificate *certificate);
