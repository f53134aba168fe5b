/* Device memory is a mapping that allows no access, so a CPU that touches it faults. Copies open it for a moment. */
#include "gpu.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

static struct allocation { uint64_t start; size_t size; enum kind kind; struct allocation *next; } *allocations;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

long setting(const char *name, long fallback) { return getenv(name) ? strtol(getenv(name), NULL, 0) : fallback; }

void record(const char *format, ...)
{
	const char *file = getenv("STAND_IN_GPU_RECORD");
	FILE *out = file ? fopen(file, "a") : NULL;
	if (!out)
		return;
	va_list arguments;
	va_start(arguments, format);
	vfprintf(out, format, arguments);
	va_end(arguments);
	fputc('\n', out);
	fclose(out);
}

int gpu_count(void) { return setting("STAND_IN_GPU_COUNT", 2); }
int check_gpu(int gpu) { return gpu >= 0 && gpu < gpu_count() ? OK : INVALID_DEVICE; }
int gpu_name(int gpu, char *name, int room) { return check_gpu(gpu) ?: (snprintf(name, room, "Stand-in GPU"), OK); }
int gpu_address(int gpu, char *address, int room) { return check_gpu(gpu) ?: (snprintf(address, room, "0000:%02X:00.0", 0x1b + 0x20 * gpu), OK); }

int allocate(int gpu, enum kind kind, size_t size, uint64_t *address)
{
	static const char *const kinds[] = { "device", "managed", "host" };
	if (!size)
		return INVALID_VALUE;
	void *memory = size > (size_t)setting("STAND_IN_GPU_MIB", 4096) << 20 ? MAP_FAILED :
		mmap(NULL, size, kind == DEVICE_MEMORY ? PROT_NONE : PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return OUT_OF_MEMORY;
	struct allocation *a = malloc(sizeof *a);
	pthread_mutex_lock(&lock);
	*a = (struct allocation){ *address = (uint64_t)memory, size, kind, allocations };
	allocations = a;
	pthread_mutex_unlock(&lock);
	record("allocate gpu=%d kind=%s size=%zu", gpu, kinds[kind], size);
	return OK;
}

/* The link to the allocation that holds the whole range, or to NULL. The caller unlocks. */
static struct allocation **lock_range(uint64_t address, size_t size)
{
	pthread_mutex_lock(&lock);
	struct allocation **link = &allocations;
	while (*link && (address < (*link)->start || address + size > (*link)->start + (*link)->size))
		link = &(*link)->next;
	return link;
}

static int unlocked(int result) { return pthread_mutex_unlock(&lock), result; }

int release(uint64_t address, bool host)
{
	struct allocation **link = lock_range(address, 1), *a = *link;
	if (!a || a->start != address || host != (a->kind == HOST_MEMORY))
		return unlocked(INVALID_VALUE);
	*link = a->next;
	munmap((void *)a->start, a->size);
	record("free size=%zu", a->size);
	free(a);
	return unlocked(OK);
}

static int copy(uint64_t address, void *to, const void *from, size_t size)
{
	const struct allocation *a = *lock_range(address, size);
	if (!a)
		return unlocked(INVALID_VALUE);
	mprotect((void *)a->start, a->size, PROT_READ | PROT_WRITE);
	memcpy(to, from, size);
	if (a->kind == DEVICE_MEMORY)
		mprotect((void *)a->start, a->size, PROT_NONE);
	return unlocked(OK);
}

int copy_to(uint64_t address, const void *from, size_t size) { return copy(address, (void *)address, from, size); }
int copy_from(void *to, uint64_t address, size_t size) { return copy(address, to, (void *)address, size); }

/* The descriptor has a dma-buf's name and size, which is all that the ideal NIC asks of it. */
int export_dmabuf(uint64_t address, size_t size, uint64_t offset, int *fd)
{
	const struct allocation *a = *lock_range(address, size);
	if (!a || a->kind != DEVICE_MEMORY)
		return unlocked(INVALID_VALUE);
	if ((*fd = memfd_create("dmabuf", MFD_CLOEXEC)) < 0 || ftruncate(*fd, offset + size))
		return unlocked(OUT_OF_MEMORY);
	record("export offset=%lu size=%zu", offset, size);
	return unlocked(OK);
}
