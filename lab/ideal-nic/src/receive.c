/* Receive queues: a QP's own, and shared ones. */
#include "nic.h"

static inline int post_receives(struct receive_queue *queue, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	for (; wr && queue->posted - queue->taken < queue->depth; wr = wr->next) {
		if (queue->keeps_buffers)
			queue->buffers[queue->posted % RING] = wr->num_sge ? *wr->sg_list : (struct ibv_sge){ 0 };
		queue->ids[queue->posted++ % RING] = wr->wr_id;
	}
	atomic_store_explicit(&queue->inbox->receives_posted, queue->posted, memory_order_release);
	return wr ? *bad = wr, ENOMEM : 0;
}

int post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	return verbs->srq ? *bad = wr, EINVAL : post_receives(&((struct qp *)verbs)->queue, wr, bad);
}

int post_srq_recv(struct ibv_srq *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct receive_queue *queue = &((struct srq *)verbs)->queue;
	lock(&queue->lock);
	int error = post_receives(queue, wr, bad);
	unlock(&queue->lock);
	return error;
}

/* An XRC SRQ gets its messages in its own inbox. A basic one uses only the counters there, and its QPs get the messages. */
static struct srq *new_srq(const struct ibv_srq_init_attr_ex *init, struct ibv_cq *xrc_cq)
{
	struct srq *srq = calloc(1, sizeof *srq);
	struct inbox *inbox = create_inbox(&srq->number);
	if (!inbox)
		return free(srq), NULL;
	srq->verbs = (struct ibv_srq){ .context = init->pd->context, .srq_context = init->srq_context, .pd = init->pd,
		.handle = inbox->index = track(SRQ, srq) };
	srq->attr = (struct ibv_srq_attr){ .max_wr = init->attr.max_wr, .max_sge = 1 };
	srq->queue.inbox = inbox;
	srq->queue.depth = init->attr.max_wr;
	srq->queue.keeps_buffers = true;
	if ((srq->cq = (struct cq *)xrc_cq)) {
		inbox->is_xrc_srq = true;
		inbox->pd = ((struct pd *)init->pd)->protection;
		srq->receiver = (struct receiver){ .inbox = inbox, .queue = &srq->queue, .xrc = true };
		join_cq(srq->cq, NULL, &srq->receiver);
	}
	return srq;
}

struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *init)
{
	enum ibv_srq_type type = init->comp_mask & IBV_SRQ_INIT_ATTR_TYPE ? init->srq_type : IBV_SRQT_BASIC;
	bool xrc = type == IBV_SRQT_XRC;
	struct ibv_pd *pd = init->comp_mask & IBV_SRQ_INIT_ATTR_PD ? init->pd : NULL;
	struct ibv_xrcd *xrcd = xrc && init->comp_mask & IBV_SRQ_INIT_ATTR_XRCD ? init->xrcd : NULL;
	struct ibv_cq *cq = xrc && init->comp_mask & IBV_SRQ_INIT_ATTR_CQ ? init->cq : NULL;
	struct srq *srq = NULL;
	int error = injected("create_srq") ?: !xrc && type != IBV_SRQT_BASIC ? EOPNOTSUPP : 0;
	if (!error && (!pd || init->attr.max_wr - 1 >= MAX_DEPTH || init->attr.max_sge > 1 ||
		       (xrc && (!xrcd || !cq || ((struct cq *)cq)->count == MAX_QPS_PER_CQ))))
		error = EINVAL;
	error = error ?: pin(srq_bytes(init->attr.max_wr), queues_of(context));
	if (!error && !(srq = new_srq(init, cq)))
		error = errno, unpin(srq_bytes(init->attr.max_wr), queues_of(context));
	record(error, "create_srq srq=%u type=%s pd=%u xrcd=%u cq=%u max_wr=%u max_sge=%u srq_limit=%u", index_of(SRQ, srq),
	       xrc ? "XRC" : type == IBV_SRQT_BASIC ? "BASIC" : "TM", index_of(PD, pd), index_of(XRCD, xrcd), index_of(CQ, cq),
	       init->attr.max_wr, init->attr.max_sge, init->attr.srq_limit);
	return (struct ibv_srq *)srq;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init)
{
	struct ibv_srq_init_attr_ex ex = { .srq_context = init->srq_context, .attr = init->attr, .comp_mask = IBV_SRQ_INIT_ATTR_PD, .pd = pd };
	return create_srq_ex(pd->context, &ex);
}

int get_srq_num(struct ibv_srq *verbs, uint32_t *number)
{
	struct srq *srq = (struct srq *)verbs;
	return record_call("get_srq_num", srq->cq ? 0 : EOPNOTSUPP, " srq=%u", verbs->handle) ?: (*number = srq->number, 0);
}

int ibv_query_srq(struct ibv_srq *verbs, struct ibv_srq_attr *attr)
{
	*attr = ((struct srq *)verbs)->attr;
	return record_call("query_srq", 0, " srq=%u", verbs->handle);
}

int ibv_destroy_srq(struct ibv_srq *verbs)
{
	struct srq *srq = (struct srq *)verbs;
	int error = release("destroy_srq", SRQ, srq, srq->users ? EBUSY : 0);
	if (error)
		return error;
	unpin(srq_bytes(srq->attr.max_wr), queues_of(verbs->context));
	leave_cq(srq->cq, NULL, &srq->receiver);
	destroy_inbox(srq->queue.inbox, srq->number);
	return free(srq), 0;
}
