/* Keeping OpenBLAS on the caller's thread, and within the memory that there is.
 *
 * Its own threads spin while they wait, which beside other work makes training many times slower,
 * and their number would show in the last bits of a model. Each also maps 128 MiB, and under a
 * limit on the address space retries that for ever. */
#include "core/base/parallel.h"
#include "core/learn/linear_algebra.h"

#include <cblas.h>
#include <sched.h>
#include <sys/mman.h>

enum { BUFFER_BYTES = 130 << 20 };

/* Exported by OpenBLAS, though not in its header. A freed buffer stays mapped, for the next call.
 */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

static cpu_set_t processors;

/* OpenBLAS starts a thread for each processor before main(). Only the pre-init array runs earlier,
 * and the environment cannot be changed there, so the process has one processor until it is done.
 */
static void hide_processors(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (!sched_getaffinity(0, sizeof processors, &processors))
        sched_setaffinity(0, sizeof one, &one);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    hide_processors;

__attribute__((constructor)) static void show_processors(void)
{
    sched_setaffinity(0, sizeof processors, &processors);
    openblas_set_num_threads(1);
}

bool linear_algebra_start(struct error *error)
{
    const int threads = parallel_thread_count();
    void *buffers[MAX_THREADS];
    int count = 0;
    for (; count < threads; count++) {
        void *trial =
            mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (trial == MAP_FAILED)
            break;
        munmap(trial, BUFFER_BYTES);
        buffers[count] = blas_memory_alloc(0);
    }
    for (int i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
    return count == threads || fail(error, "out of memory: training needs 128 MiB of address space "
                                           "for each processor, beside its data; see 'ulimit -v'");
}
