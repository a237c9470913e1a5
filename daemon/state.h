#pragma once

#include "wire/state.h"
