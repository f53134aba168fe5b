/* Post and poll with the record and injected failures. They replace the plain ones only when either is asked for. */
#include "nic.h"

enum { RECORDED_REQUESTS = 256, RECORDED_BYTES = 16 };

static const char *describe_local(const struct ibv_sge *sge, int count, bool inlined)
{
	struct ibv_mr mr;
	if (!count)
		return " num_sge=0 length=0";
	const char *place = !find_mr(sge, inlined, &mr) ? "mr=0 local=none" :
		mr.lkey == NULL_KEY ? text("mr=%u local=null", mr.handle) :
				      text("mr=%u local=%ld", mr.handle, (int64_t)(sge->addr - (uint64_t)mr.addr));
	return text(" num_sge=%d length=%u %s", count, sge->length, place);
}

static const char *describe_target(const struct qp *qp, const struct ibv_send_wr *wr)
{
	struct region region;
	if (qp->verbs.qp_type == IBV_QPT_UD)
		return text(" ah=%u dest_qp=%s qkey=%#x", index_of(AH, wr->wr.ud.ah), peer_index(wr->wr.ud.remote_qpn), wr->wr.ud.remote_qkey);
	if (is_send(wr->opcode))
		return "";
	if (rkey_of(wr) == NULL_KEY)
		return " remote_mr=0 remote=null";
	if (!read_numbered("mr", rkey_of(wr), 0, &region, sizeof region))
		return " remote_mr=0 remote=none";
	return text(" remote_mr=%u remote=%ld", region.index, (int64_t)(wr->wr.rdma.remote_addr - region.start));
}

static const char *describe_operands(const struct ibv_send_wr *wr)
{
	if (wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP)
		return text(" compare=%lu swap=%lu", wr->wr.atomic.compare_add, wr->wr.atomic.swap);
	if (wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
		return text(" add=%lu", wr->wr.atomic.compare_add);
	return has_immediate(wr->opcode) ? text(" imm=%#x", be32toh(wr->imm_data)) : "";
}

static const char *describe_payload(const struct ibv_send_wr *wr)
{
	static const char zeros[RECORDED_BYTES];
	if (!(is_send(wr->opcode) || is_write(wr->opcode)) || !wr->num_sge || !wr->sg_list->length)
		return "";
	return text(" data=%s", hex(local_bytes(wr) ?: zeros, wr->sg_list->length < RECORDED_BYTES ? wr->sg_list->length : RECORDED_BYTES));
}

/* Requests are recorded before they are posted, since the peer's answer may overwrite the payload at once. */
static int watched_post_send(struct ibv_qp *verbs, struct ibv_send_wr *first, struct ibv_send_wr **bad)
{
	struct qp *qp = (struct qp *)verbs;
	if (model.record_fd && qp->recorded_sends < RECORDED_REQUESTS) {
		unsigned count = 0, position = 0;
		for (const struct ibv_send_wr *wr = first; wr; wr = wr->next)
			count++;
		for (const struct ibv_send_wr *wr = first; wr && qp->recorded_sends < RECORDED_REQUESTS; wr = wr->next)
			write_line(0, "post_send qp=%u request=%u list=%u/%u opcode=%s flags=%s%s%s%s%s%s", verbs->handle,
				   ++qp->recorded_sends, ++position, count, name_of(opcode_names, wr->opcode),
				   flags_of(send_flag_names, wr->send_flags),
				   describe_local(wr->sg_list, wr->num_sge, wr->send_flags & IBV_SEND_INLINE),
				   describe_target(qp, wr), describe_operands(wr),
				   verbs->qp_type == IBV_QPT_XRC_SEND ? text(" srqn=%s", peer_index(wr->qp_type.xrc.remote_srqn)) : "",
				   describe_payload(wr));
	}
	int error = injected("post_send");
	if (error)
		*bad = first;
	else
		error = post_send(verbs, first, bad);
	return error ? record(error, "post_send qp=%u", verbs->handle) : 0;
}

static void record_receives(const char *start, unsigned index, unsigned *recorded, const struct ibv_recv_wr *first)
{
	unsigned count = 0, position = 0;
	if (!model.record_fd || *recorded >= RECORDED_REQUESTS)
		return;
	for (const struct ibv_recv_wr *wr = first; wr; wr = wr->next)
		count++;
	for (const struct ibv_recv_wr *wr = first; wr && *recorded < RECORDED_REQUESTS; wr = wr->next)
		write_line(0, "%s=%u request=%u list=%u/%u%s", start, index, ++*recorded, ++position, count,
			   describe_local(wr->sg_list, wr->num_sge, false));
}

static int watched_post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	record_receives("post_recv qp", verbs->handle, &((struct qp *)verbs)->recorded_receives, wr);
	int error = injected("post_recv");
	if (error)
		*bad = wr;
	else
		error = post_recv(verbs, wr, bad);
	return error ? record(error, "post_recv qp=%u", verbs->handle) : 0;
}

static int watched_post_srq_recv(struct ibv_srq *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	record_receives("post_srq_recv srq", verbs->handle, &((struct srq *)verbs)->recorded_receives, wr);
	int error = injected("post_srq_recv");
	if (error)
		*bad = wr;
	else
		error = post_srq_recv(verbs, wr, bad);
	return error ? record(error, "post_srq_recv srq=%u", verbs->handle) : 0;
}

static bool is_new_batch_size(struct cq *cq, int size)
{
	for (int i = 0; i < cq->recorded.count; i++)
		if (cq->recorded.sizes[i] == size)
			return false;
	cq->recorded.sizes = reallocarray(cq->recorded.sizes, cq->recorded.count + 1, sizeof size);
	cq->recorded.sizes[cq->recorded.count++] = size;
	return true;
}

static int watched_poll_cq(struct ibv_cq *verbs, int room, struct ibv_wc *wc)
{
	int error = injected("poll_cq");
	if (is_new_batch_size((struct cq *)verbs, room) || error)
		record(error, "poll_cq cq=%u entries=%d", verbs->handle, room);
	return error ? -error : poll_cq(verbs, room, wc);
}

void watch_requests(struct ibv_context_ops *ops)
{
	ops->post_send = watched_post_send;
	ops->post_recv = watched_post_recv;
	ops->post_srq_recv = watched_post_srq_recv;
	ops->poll_cq = watched_poll_cq;
}
