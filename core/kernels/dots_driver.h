/* The `dots` kernel around a level's own dot_lanes(), which scores one vector against LANES
 * columns. Included after that function, so that it is inlined. */
#pragma once

static void dots(const uint8_t *vectors, int count, const struct dot_matrix *matrix,
                 const uint8_t *choices, int16_t *scores)
{
    const int size = matrix->size, columns = matrix->columns;
    const int8_t *weights = matrix->weights;
    const int16_t *biases = matrix->biases;
    for (int v = 0; v < count; v++, vectors += size) {
        size_t first = choices ? (size_t)choices[v] * columns : 0;
        for (size_t c = first; c < first + columns; c += LANES, scores += LANES)
            dot_lanes(vectors, size, weights + c * size, biases + c, scores);
    }
}
