/* Ports, inboxes, memory regions and multicast groups are files named by their number, so that a peer can map them. */
#include "nic.h"
#include <sys/stat.h>

const char *file_of(const char *kind, uint32_t number)
{
	static _Thread_local char path[4096];
	snprintf(path, sizeof path, "%s/ideal-nic-%s-%u", model.dir, kind, number);
	return path;
}

static int sized(int fd, size_t size) { return fd >= 0 && ftruncate(fd, size) ? close(fd), -1 : fd; }

/* Each caller appends one byte to the kind's file 0, so no number is ever given twice. */
int create_numbered(const char *kind, size_t size, uint32_t *number)
{
	int fd = open(file_of(kind, 0), O_WRONLY | O_CREAT | O_APPEND, 0600);
	if (fd < 0)
		return -1;
	bool counted = write(fd, "", 1) == 1;
	*number = 1 + lseek(fd, 0, SEEK_CUR);
	close(fd);
	return counted ? sized(open(file_of(kind, *number), O_RDWR | O_CREAT | O_EXCL, 0600), size) : -1;
}

/* The first `populate` bytes are faulted in now, to keep page faults out of a measurement. */
void *map_numbered(const char *kind, uint32_t number, size_t populate)
{
	struct stat file;
	void *memory = MAP_FAILED;
	int fd = number ? open(file_of(kind, number), O_RDWR) : -1;
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &file) && (memory = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) != MAP_FAILED)
		memory = mmap(memory, populate < (size_t)file.st_size ? populate : (size_t)file.st_size, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0);
	close(fd);
	return memory == MAP_FAILED ? NULL : memory;
}

bool read_numbered(const char *kind, uint32_t number, size_t offset, void *out, size_t size)
{
	int fd = number ? open(file_of(kind, number), O_RDONLY) : -1;
	if (fd < 0)
		return false;
	bool whole = pread(fd, out, size, offset) == (ssize_t)size;
	close(fd);
	return whole;
}

struct inbox *map_inbox(uint32_t number)
{
	return map_numbered("qp", number, model.copy_up_to ? offsetof(struct inbox, envelopes) : offsetof(struct inbox, sources));
}

struct inbox *create_inbox(uint32_t *number)
{
	struct inbox *inbox;
	int fd = create_numbered("qp", sizeof *inbox, number);
	if (fd < 0 || close(fd) || !(inbox = map_inbox(*number)))
		return NULL;
	inbox->owner = getpid();
	inbox->copies = model.copy_up_to;
	return inbox;
}

void destroy_inbox(struct inbox *inbox, uint32_t number)
{
	unlink(file_of("qp", number));
	munmap(inbox, sizeof *inbox);
}

/* Whoever names it first creates it. */
void *map_common(const char *kind, size_t size)
{
	int fd = sized(open(file_of(kind, 1), O_RDWR | O_CREAT, 0600), size);
	return fd < 0 || close(fd) ? NULL : map_numbered(kind, 1, PAGE);
}

struct group *map_group(const union ibv_gid *gid)
{
	char kind[64];
	snprintf(kind, sizeof kind, "group-%016llx%016llx", gid->global.subnet_prefix, gid->global.interface_id);
	return map_common(kind, sizeof(struct group));
}
