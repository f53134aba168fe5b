/* Locked memory, as libmlx5 sizes its buffers (rdma-core, providers/mlx5) and as the kernel charges them to a process. */
#include "nic.h"

/* Sizes in bytes. A send request is a whole number of blocks, and each of its parts is a whole number of segments. */
enum { SEGMENT = 16, BLOCK = 64, CQE = 64, SRQ_ENTRY = 32, INLINE_HEADER = 4, DATAGRAM_ADDRESS = 48, ETHERNET_HEADER = 32,
       WINDOW_BINDING = 192, DOORBELLS_PER_PAGE = PAGE / 64 };

static pthread_mutex_t pinned_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t pinned, peak;

static uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }
static uint64_t power_of_two(uint64_t value) { return value < 2 ? value : 2ull << (63 - __builtin_clzll(value - 1)); }

/* A QP that does not list its operations must have room for the largest, which binds a memory window. */
static uint64_t request_header(const struct ibv_qp_init_attr_ex *init)
{
	uint64_t ops = init->send_ops_flags;
	if (is_connectionless(init->qp_type))
		return SEGMENT + (init->qp_type == IBV_QPT_UD ? DATAGRAM_ADDRESS : ETHERNET_HEADER);
	uint64_t operation = !(init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ? WINDOW_BINDING :
		ops & (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD) ? 3 * SEGMENT :
		ops & ~(IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM) ? 2 * SEGMENT : SEGMENT;
	return operation + (init->qp_type == IBV_QPT_XRC_SEND ? SEGMENT : 0);
}

uint64_t qp_bytes(const struct ibv_qp_init_attr_ex *init)
{
	const struct ibv_qp_cap *cap = &init->cap;
	uint64_t gather = cap->max_send_sge * SEGMENT, inlined = cap->max_inline_data ? INLINE_HEADER + cap->max_inline_data : 0;
	uint64_t request = round_up(request_header(init) + (gather > inlined ? gather : inlined), BLOCK);
	uint64_t receives = init->srq ? 0 : power_of_two(cap->max_recv_wr) * power_of_two((cap->max_recv_sge ?: 1) * SEGMENT);
	return init->qp_type == IBV_QPT_XRC_RECV ? 0 : round_up(power_of_two(cap->max_send_wr * request) + receives, PAGE);
}

uint64_t cq_bytes(uint64_t entries) { return round_up(power_of_two(entries + 1) * CQE, PAGE); }
uint64_t srq_bytes(uint64_t depth) { return round_up(power_of_two(2 * depth + 1) * SRQ_ENTRY, PAGE); }

/* Pages count once for each region that holds them. */
uint64_t region_bytes(const void *address, size_t length) { return round_up((uint64_t)address % PAGE + length, PAGE); }

/* Each queue also has a doorbell record, in pages that its context's queues share. `queues` is NULL for a region. */
int pin(uint64_t bytes, unsigned *queues)
{
	pthread_mutex_lock(&pinned_lock);
	uint64_t total = pinned + bytes + (queues && *queues % DOORBELLS_PER_PAGE == 0 ? PAGE : 0);
	bool fits = total <= model.memlock_bytes;
	if (fits) {
		pinned = total;
		peak = total > peak ? total : peak;
		if (queues)
			++*queues;
	}
	pthread_mutex_unlock(&pinned_lock);
	return fits ? 0 : ENOMEM;
}

void unpin(uint64_t bytes, unsigned *queues)
{
	pthread_mutex_lock(&pinned_lock);
	pinned -= bytes + (queues && --*queues % DOORBELLS_PER_PAGE == 0 ? PAGE : 0);
	pthread_mutex_unlock(&pinned_lock);
}

__attribute__((destructor)) static void report_peak(void)
{
	if (model.report_pinned && peak)
		fprintf(stderr, "ideal-nic: pinned at most %lu KiB\n", peak / 1024);
}
