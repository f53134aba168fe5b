/* Memory regions, and the window through which a QP reaches one of its peer's. */
#include "nic.h"

/* Files are numbered from 2, so no peer can open this key. */
enum { PRIVATE_RKEY = 1, REMOTE_CHANGE = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC };

struct mr { struct ibv_mr verbs; struct region *region; size_t mapped, pinned; struct mr *next_on_gpu; };

struct mr *_Atomic gpu_regions;
static atomic_flag gpu_lock;

void *gpu_alias(uint64_t address)
{
	lock(&gpu_lock);
	const struct mr *mr = gpu_regions;
	while (mr && (address < mr->region->start || address >= mr->region->end))
		mr = mr->next_on_gpu;
	unlock(&gpu_lock);
	return mr ? (char *)mr->region + PAGE + (address - (mr->region->start & -PAGE)) : NULL;
}

static void set_on_gpu(struct mr *mr, bool on_gpu)
{
	lock(&gpu_lock);
	struct mr *first = gpu_regions, **link = &first;
	while (*link && *link != mr)
		link = &(*link)->next_on_gpu;
	*link = on_gpu ? mr : mr->next_on_gpu;
	gpu_regions = first;
	unlock(&gpu_lock);
}

/* GPU memory is whatever the CPU cannot read. The kernel answers that without a signal. */
static bool is_on_gpu(const void *address) { return address && access(address, F_OK) && errno == EFAULT; }

/*
 * A remotely accessible region is moved, contents kept, onto a file: one header page, then its pages.
 * So is GPU memory, which the device then reaches through a second mapping.
 */
static int share(struct mr *mr, unsigned access, bool on_gpu)
{
	uint64_t start = (uint64_t)mr->verbs.addr, end = start + mr->verbs.length;
	char *first = (char *)(start & -PAGE);
	size_t span = ((end + PAGE - 1) & -PAGE) - (uint64_t)first;
	int error = 0, fd = create_numbered("mr", PAGE + span, &mr->verbs.rkey);
	if (fd < 0)
		return errno;
	errno = ENOMEM; /* A short write sets none. */
	mr->mapped = on_gpu ? PAGE + span : PAGE;
	if ((on_gpu && mprotect(first, span, PROT_READ)) || pwrite(fd, first, span, PAGE) != (ssize_t)span ||
	    mmap(first, span, on_gpu ? PROT_NONE : PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, PAGE) == MAP_FAILED ||
	    (mr->region = mmap(NULL, mr->mapped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0)) == MAP_FAILED)
		error = errno, unlink(file_of("mr", mr->verbs.rkey));
	else
		*mr->region = (struct region){ start, end, access, ((struct pd *)mr->verbs.pd)->protection, .owner = getpid() };
	close(fd);
	return error;
}

static int check_access(unsigned access)
{
	if (access & IBV_ACCESS_ON_DEMAND && !model.odp)
		return EOPNOTSUPP;
	return model.copy_up_to && access & REMOTE_CHANGE && !(access & IBV_ACCESS_LOCAL_WRITE) ? EINVAL : 0;
}

static struct mr *new_mr(struct ibv_pd *pd, void *address, size_t length, unsigned access, int *error)
{
	bool on_gpu = is_on_gpu(address);
	struct mr *mr = calloc(1, sizeof *mr);
	mr->verbs = (struct ibv_mr){ .context = pd->context, .pd = pd, .addr = address, .length = length, .rkey = PRIVATE_RKEY };
	mr->pinned = on_gpu || access & IBV_ACCESS_ON_DEMAND ? 0 : region_bytes(address, length);
	*error = *error ?: check_access(access) ?: pin(mr->pinned, NULL);
	if (!*error && (on_gpu || access & (REMOTE_CHANGE | IBV_ACCESS_REMOTE_READ)) && (*error = share(mr, access, on_gpu)))
		unpin(mr->pinned, NULL);
	if (*error)
		return free(mr), NULL;
	mr->verbs.lkey = mr->verbs.handle = track(MR, mr);
	if (mr->region)
		mr->region->index = mr->verbs.handle;
	if (on_gpu)
		set_on_gpu(mr, true);
	return mr;
}

/* A dma-buf tells its size through lseek. */
static int check_dmabuf(int fd, uint64_t offset, size_t length, uint64_t iova)
{
	char name[64] = "";
	if (readlink(text("/proc/self/fd/%d", fd), name, sizeof name - 1) < 0)
		return EBADF;
	off_t size = strstr(name, "dmabuf") ? lseek(fd, 0, SEEK_END) : -1;
	if (size < 0 || offset + length > (uint64_t)size || offset % PAGE != iova % PAGE)
		return EINVAL;
	return is_on_gpu((void *)iova) ? 0 : EOPNOTSUPP;
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access)
{
	int error = injected("reg_dmabuf_mr") ?: access & IBV_ACCESS_ON_DEMAND ? EINVAL : check_dmabuf(fd, offset, length, iova);
	struct mr *mr = new_mr(pd, (void *)iova, length, access, &error);
	record(error, "reg_dmabuf_mr mr=%u pd=%u offset=%lu length=%zu access=%s", index_of(MR, mr), pd->handle, offset, length,
	       flags_of(access_names, access));
	return (struct ibv_mr *)mr;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned access)
{
	int error = injected("reg_mr") ?: iova != (uint64_t)address ? EOPNOTSUPP : !model.peer_memory && is_on_gpu(address) ? EFAULT : 0;
	struct mr *mr = new_mr(pd, address, length, access, &error);
	record(error, "reg_mr mr=%u pd=%u length=%zu access=%s page_aligned=%s", index_of(MR, mr), pd->handle, length,
	       flags_of(access_names, access), (uint64_t)address % PAGE ? "no" : "yes");
	return (struct ibv_mr *)mr;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	return ibv_reg_mr_iova2(pd, address, length, (uint64_t)address, access);
}

struct ibv_mr *alloc_null_mr(struct ibv_pd *pd)
{
	struct mr *mr = NULL;
	int error = injected("alloc_null_mr");
	if (!error) {
		mr = calloc(1, sizeof *mr);
		mr->verbs = (struct ibv_mr){ .context = pd->context, .pd = pd, .length = SIZE_MAX, .lkey = NULL_KEY, .rkey = PRIVATE_RKEY };
		mr->verbs.handle = track(MR, mr);
	}
	record(error, "alloc_null_mr mr=%u pd=%u", index_of(MR, mr), pd->handle);
	return (struct ibv_mr *)mr;
}

int ibv_dereg_mr(struct ibv_mr *verbs)
{
	struct mr *mr = (struct mr *)verbs;
	int error = release("dereg_mr", MR, mr, 0);
	if (error)
		return error;
	unpin(mr->pinned, NULL);
	if (mr->region) {
		mr->region->access = 0;
		if (mr->mapped > PAGE)
			set_on_gpu(mr, false);
		munmap(mr->region, mr->mapped);
		unlink(file_of("mr", verbs->rkey));
	}
	return free(mr), 0;
}

void close_window(const struct qp *qp)
{
	if (qp->window.region)
		munmap(qp->window.region, PAGE + qp->window.end - (qp->window.start & -PAGE));
}

bool open_window(struct qp *qp, uint32_t rkey)
{
	struct region *region = map_numbered("mr", rkey, SIZE_MAX);
	if (!region)
		return false;
	close_window(qp);
	qp->window = (typeof(qp->window)){ rkey, region->start, region->end, region };
	return true;
}
