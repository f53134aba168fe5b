/* Memory regions, and the window through which a QP reaches one of its peer's. */
#include "nic.h"

/* Files are numbered from 2, so no peer can open this key. */
enum { PRIVATE_RKEY = 1, REMOTE_CHANGE = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC };

struct mr { struct ibv_mr verbs; struct region *region; };

/* A remotely accessible region is moved, contents kept, onto a file: one header page, then its pages. */
static int share(struct mr *mr, unsigned access)
{
	uint64_t start = (uint64_t)mr->verbs.addr, end = start + mr->verbs.length;
	char *first = (char *)(start & -PAGE);
	size_t span = ((end + PAGE - 1) & -PAGE) - (uint64_t)first;
	int error = 0, fd = create_numbered("mr", PAGE + span, &mr->verbs.rkey);
	if (fd < 0)
		return errno;
	errno = ENOMEM; /* A short write sets none. */
	if (pwrite(fd, first, span, PAGE) != (ssize_t)span ||
	    mmap(first, span, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, PAGE) == MAP_FAILED ||
	    (mr->region = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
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

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned access)
{
	struct mr *mr = calloc(1, sizeof *mr);
	mr->verbs = (struct ibv_mr){ .context = pd->context, .pd = pd, .addr = address, .length = length, .rkey = PRIVATE_RKEY };
	int error = injected("reg_mr") ?: iova != (uint64_t)address ? EOPNOTSUPP : check_access(access);
	if (!error && access & (REMOTE_CHANGE | IBV_ACCESS_REMOTE_READ))
		error = share(mr, access);
	if (error) {
		free(mr), mr = NULL;
	} else {
		mr->verbs.lkey = mr->verbs.handle = track(MR, mr);
		if (mr->region)
			mr->region->index = mr->verbs.handle;
	}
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
	if (mr->region) {
		mr->region->access = 0;
		munmap(mr->region, PAGE);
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
