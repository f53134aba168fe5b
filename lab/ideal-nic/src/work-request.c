/* The ibv_wr_* calls, which perftest uses on adapters that it knows. They build a list for post_send, so both are recorded alike. */
#include "nic.h"

/* One spare entry takes the calls that overflow the queue, since they have no way to fail. */
struct batch { uint32_t count; int error; struct request { struct ibv_send_wr wr; struct ibv_sge sge; } *last, requests[]; };

static struct batch *batch_of(struct ibv_qp_ex *qp) { return ((struct qp *)qp)->batch; }

static struct ibv_send_wr *add(struct ibv_qp_ex *qp, enum ibv_wr_opcode opcode)
{
	struct batch *batch = batch_of(qp);
	struct request *request = batch->last = &batch->requests[batch->count];
	if (batch->count == ((struct qp *)qp)->init.cap.max_send_wr)
		batch->error = ENOMEM;
	else if (batch->count++)
		request[-1].wr.next = &request->wr;
	request->wr = (struct ibv_send_wr){ .wr_id = qp->wr_id, .sg_list = &request->sge, .opcode = opcode,
		.send_flags = qp->wr_flags & ~IBV_SEND_INLINE };
	return &request->wr;
}

static struct ibv_send_wr *add_rdma(struct ibv_qp_ex *qp, enum ibv_wr_opcode opcode, uint32_t rkey, uint64_t address)
{
	struct ibv_send_wr *wr = add(qp, opcode);
	wr->wr.rdma = (typeof(wr->wr.rdma)){ address, rkey };
	return wr;
}

static void wr_send(struct ibv_qp_ex *qp) { add(qp, IBV_WR_SEND); }
static void wr_send_imm(struct ibv_qp_ex *qp, __be32 immediate) { add(qp, IBV_WR_SEND_WITH_IMM)->imm_data = immediate; }
static void wr_rdma_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address) { add_rdma(qp, IBV_WR_RDMA_READ, rkey, address); }
static void wr_rdma_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address) { add_rdma(qp, IBV_WR_RDMA_WRITE, rkey, address); }

static void wr_rdma_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, __be32 immediate)
{
	add_rdma(qp, IBV_WR_RDMA_WRITE_WITH_IMM, rkey, address)->imm_data = immediate;
}

static void wr_atomic_cmp_swp(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, uint64_t compare, uint64_t swap)
{
	struct ibv_send_wr *wr = add(qp, IBV_WR_ATOMIC_CMP_AND_SWP);
	wr->wr.atomic = (typeof(wr->wr.atomic)){ address, compare, swap, rkey };
}

static void wr_atomic_fetch_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, uint64_t addend)
{
	struct ibv_send_wr *wr = add(qp, IBV_WR_ATOMIC_FETCH_AND_ADD);
	wr->wr.atomic = (typeof(wr->wr.atomic)){ address, addend, 0, rkey };
}

static void wr_set_ud_addr(struct ibv_qp_ex *qp, struct ibv_ah *ah, uint32_t number, uint32_t qkey)
{
	struct ibv_send_wr *wr = &batch_of(qp)->last->wr;
	wr->wr.ud = (typeof(wr->wr.ud)){ ah, number, qkey };
}

static void wr_set_xrc_srqn(struct ibv_qp_ex *qp, uint32_t number) { batch_of(qp)->last->wr.qp_type.xrc.remote_srqn = number; }

static void wr_set_sge_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *list)
{
	struct request *request = batch_of(qp)->last;
	if ((request->wr.num_sge = count))
		request->sge = *list;
}

static void wr_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t address, uint32_t length)
{
	wr_set_sge_list(qp, 1, &(struct ibv_sge){ address, length, lkey });
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_data_buf *list)
{
	wr_set_sge_list(qp, count, &(struct ibv_sge){ count ? (uint64_t)list->addr : 0, count ? list->length : 0, 0 });
	batch_of(qp)->last->wr.send_flags |= IBV_SEND_INLINE;
}

static void wr_set_inline_data(struct ibv_qp_ex *qp, void *address, size_t length)
{
	wr_set_inline_data_list(qp, 1, &(struct ibv_data_buf){ address, length });
}

static void wr_start(struct ibv_qp_ex *qp) { batch_of(qp)->count = batch_of(qp)->error = 0; }

static int wr_complete(struct ibv_qp_ex *qp)
{
	struct batch *batch = batch_of(qp);
	struct ibv_send_wr *bad;
	return batch->error ?: batch->count ? ibv_post_send(&qp->qp_base, &batch->requests[0].wr, &bad) : 0;
}

void offer_work_requests(struct qp *qp)
{
	qp->batch = calloc(1, sizeof *qp->batch + (qp->init.cap.max_send_wr + 1) * sizeof(struct request));
	qp->ex = (struct ibv_qp_ex){ .qp_base = qp->verbs, .wr_start = wr_start, .wr_complete = wr_complete, .wr_abort = wr_start,
		.wr_send = wr_send, .wr_send_imm = wr_send_imm, .wr_rdma_read = wr_rdma_read, .wr_rdma_write = wr_rdma_write,
		.wr_rdma_write_imm = wr_rdma_write_imm, .wr_atomic_cmp_swp = wr_atomic_cmp_swp, .wr_atomic_fetch_add = wr_atomic_fetch_add,
		.wr_set_ud_addr = wr_set_ud_addr, .wr_set_xrc_srqn = wr_set_xrc_srqn, .wr_set_sge = wr_set_sge,
		.wr_set_sge_list = wr_set_sge_list, .wr_set_inline_data = wr_set_inline_data, .wr_set_inline_data_list = wr_set_inline_data_list };
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *verbs)
{
	struct qp *qp = (struct qp *)verbs;
	record(0, "qp_to_qp_ex qp=%u send_ops=%s", verbs->handle, flags_of(send_op_names, qp->send_ops));
	return qp->batch ? &qp->ex : NULL;
}
