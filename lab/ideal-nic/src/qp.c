/* Creating, connecting and destroying queue pairs. */
#include "nic.h"

enum { KNOWN_SEND_OPS = 2 * IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD - 1 };

/* Clears what the mask or the type makes meaningless, so that a call and its extended twin look the same. */
static struct ibv_qp_init_attr_ex meaning_of(const struct ibv_qp_init_attr_ex *asked)
{
	struct ibv_qp_init_attr_ex init = { .qp_context = asked->qp_context, .cap = asked->cap, .qp_type = asked->qp_type,
		.sq_sig_all = asked->sq_sig_all, .comp_mask = asked->comp_mask };
	if (init.qp_type == IBV_QPT_XRC_RECV) {
		init.xrcd = asked->comp_mask & IBV_QP_INIT_ATTR_XRCD ? asked->xrcd : NULL;
		return init;
	}
	init.pd = asked->comp_mask & IBV_QP_INIT_ATTR_PD ? asked->pd : NULL;
	init.send_ops_flags = asked->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS ? asked->send_ops_flags : 0;
	init.send_cq = asked->send_cq;
	if (init.qp_type != IBV_QPT_XRC_SEND)
		init.recv_cq = asked->recv_cq, init.srq = asked->srq;
	return init;
}

static bool has_room(const struct ibv_cq *cq) { return cq && ((const struct cq *)cq)->count < MAX_QPS_PER_CQ; }

static int check_creation(const struct adapter *adapter, const struct ibv_qp_init_attr_ex *init)
{
	enum ibv_qp_type type = init->qp_type;
	bool xrc = type == IBV_QPT_XRC_SEND || type == IBV_QPT_XRC_RECV;
	bool known = type == IBV_QPT_UC || type == IBV_QPT_UD || xrc || (type == IBV_QPT_RAW_PACKET && adapter->link == ROCE);
	if ((type != IBV_QPT_RC && (adapter->link == IWARP || !known)) ||
	    init->comp_mask & ~(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_XRCD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
	    init->send_ops_flags & ~(uint64_t)KNOWN_SEND_OPS)
		return EOPNOTSUPP;
	if (type == IBV_QPT_XRC_RECV)
		return init->xrcd ? 0 : EINVAL;
	if ((init->cap.max_inline_data > model.max_inline && !model.clamp_inline) || init->cap.max_send_wr > adapter->max_qp_wr ||
	    (init->cap.max_recv_wr > adapter->max_qp_wr && !init->srq))
		return EINVAL;
	return init->pd && has_room(init->send_cq) && (xrc || has_room(init->recv_cq)) ? 0 : EINVAL;
}

static void set_up_receiving(struct qp *qp, struct inbox *inbox)
{
	struct srq *srq = (struct srq *)qp->verbs.srq;
	bool datagram = qp->verbs.qp_type == IBV_QPT_UD;
	qp->receiver = (struct receiver){ .inbox = inbox, .queue = srq ? &srq->queue : &qp->queue, .qp_num = qp->verbs.qp_num,
		.datagram = datagram, .plain = !srq && !is_connectionless(qp->verbs.qp_type) && !model.copy_up_to };
	qp->queue.inbox = inbox;
	qp->queue.depth = qp->verbs.recv_cq ? qp->init.cap.max_recv_wr : 0;
	qp->queue.keeps_buffers = !qp->receiver.plain;
	if (srq)
		inbox->srq = srq->number, srq->users++;
}

static struct qp *new_qp(struct ibv_context *context, const struct ibv_qp_init_attr_ex *init)
{
	struct cq *send_cq = (struct cq *)init->send_cq, *recv_cq = (struct cq *)init->recv_cq;
	struct qp *qp = mmap(NULL, sizeof *qp, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	uint32_t number;
	if (qp == MAP_FAILED)
		return NULL;
	struct inbox *inbox = create_inbox(&number);
	if (!inbox)
		return munmap(qp, sizeof *qp), NULL;
	memcpy(&qp->init, init, sizeof qp->init);
	if (qp->init.cap.max_inline_data > model.max_inline)
		qp->init.cap.max_inline_data = model.max_inline;
	while (qp->ring_mask + 1 < qp->init.cap.max_send_wr && send_cq)
		qp->ring_mask = 2 * qp->ring_mask + 1;
	qp->verbs = (struct ibv_qp){ .context = context, .pd = init->pd, .qp_context = init->qp_context, .send_cq = init->send_cq,
		.recv_cq = init->recv_cq, .srq = init->srq, .qp_type = init->qp_type, .qp_num = number, .handle = inbox->index = track(QP, qp) };
	qp->adapter = adapter_of(context->device);
	inbox->turn = next_turn(context);
	qp->port = port_of(context->device, qp->attr.port_num = 1);
	inbox->port = qp->port->number;
	inbox->pd = init->pd ? ((struct pd *)init->pd)->protection : 0;
	if (model.copy_up_to && send_cq)
		qp->inline_copies = calloc(qp->init.cap.max_send_wr, qp->init.cap.max_inline_data);
	if ((qp->send_ops = init->send_ops_flags))
		offer_work_requests(qp);
	if (init->qp_type == IBV_QPT_RAW_PACKET)
		start_steering(qp);
	set_up_receiving(qp, inbox);
	if (send_cq)
		join_cq(send_cq, qp, recv_cq == send_cq ? &qp->receiver : NULL);
	if (recv_cq && recv_cq != send_cq)
		join_cq(recv_cq, NULL, &qp->receiver);
	return qp;
}

struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *asked)
{
	struct ibv_qp_init_attr_ex init = meaning_of(asked);
	uint64_t pinned = qp_bytes(&init);
	struct qp *qp = NULL;
	int error = injected("create_qp") ?: check_creation(adapter_of(context->device), &init) ?: pin(pinned, queues_of(context));
	if (!error && !(qp = new_qp(context, &init)))
		error = errno, unpin(pinned, queues_of(context));
	if (qp)
		asked->cap = qp->init.cap, qp->pinned = pinned;
	record(error, "create_qp qp=%u type=%s pd=%u xrcd=%u send_cq=%u recv_cq=%u srq=%u max_send_wr=%u max_recv_wr=%u "
	       "max_send_sge=%u max_recv_sge=%u max_inline_data=%u sq_sig_all=%d%s", index_of(QP, qp), name_of(qp_type_names, init.qp_type),
	       index_of(PD, init.pd), index_of(XRCD, init.xrcd), index_of(CQ, init.send_cq), index_of(CQ, init.recv_cq),
	       index_of(SRQ, init.srq), init.cap.max_send_wr, init.cap.max_recv_wr, init.cap.max_send_sge, init.cap.max_recv_sge,
	       init.cap.max_inline_data, init.sq_sig_all, strcmp(getenv("MLX5_SCATTER_TO_CQE") ?: "", "0") ? "" : " scatter_to_cqe=0");
	return (struct ibv_qp *)qp;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init)
{
	struct ibv_qp_init_attr_ex ex = { .qp_context = init->qp_context, .send_cq = init->send_cq, .recv_cq = init->recv_cq,
		.srq = init->srq, .cap = init->cap, .qp_type = init->qp_type, .sq_sig_all = init->sq_sig_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD, .pd = pd };
	struct ibv_qp *qp = create_qp_ex(pd->context, &ex);
	init->cap = ex.cap;
	return qp;
}

static int check_change(const struct qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	if ((mask & IBV_QP_PORT && !is_port(attr->port_num)) || (mask & IBV_QP_PKEY_INDEX && attr->pkey_index >= model.pkey_count))
		return EINVAL;
	if (model.described && ((mask & IBV_QP_MAX_QP_RD_ATOMIC && attr->max_rd_atomic > qp->adapter->max_rd_atomic) ||
				(mask & IBV_QP_MAX_DEST_RD_ATOMIC && attr->max_dest_rd_atomic > qp->adapter->max_rd_atomic)))
		return EINVAL;
	/* A raw QP takes only the service level from an address. */
	return mask & IBV_QP_AV && !qp->steering ? check_address(qp->verbs.context, &attr->ah_attr) : 0;
}

static int connect_to(struct qp *qp, uint32_t number)
{
	struct route *peer = route_to(qp, number);
	struct port *port = peer ? map_numbered("port", peer->inbox->port, PAGE) : NULL;
	if (!port)
		return EINVAL;
	if (qp->peer_port)
		munmap(qp->peer_port, sizeof *port);
	qp->peer = peer, qp->peer_port = port;
	return 0;
}

static void keep(struct ibv_qp_attr *kept, const struct ibv_qp_attr *attr, int mask)
{
#define KEEP(bit, field) if (mask & IBV_QP_##bit) kept->field = attr->field
	KEEP(STATE, qp_state);
	KEEP(ACCESS_FLAGS, qp_access_flags);
	KEEP(PKEY_INDEX, pkey_index);
	KEEP(PORT, port_num);
	KEEP(QKEY, qkey);
	KEEP(AV, ah_attr);
	KEEP(PATH_MTU, path_mtu);
	KEEP(TIMEOUT, timeout);
	KEEP(RETRY_CNT, retry_cnt);
	KEEP(RNR_RETRY, rnr_retry);
	KEEP(RQ_PSN, rq_psn);
	KEEP(MAX_QP_RD_ATOMIC, max_rd_atomic);
	KEEP(MIN_RNR_TIMER, min_rnr_timer);
	KEEP(SQ_PSN, sq_psn);
	KEEP(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic);
	KEEP(DEST_QPN, dest_qp_num);
	KEEP(RATE_LIMIT, rate_limit);
#undef KEEP
}

/* Brings what peers see, and the choice of send path, into line with the attributes. */
static void apply(struct qp *qp)
{
	struct inbox *inbox = qp->queue.inbox;
	enum ibv_qp_type type = qp->verbs.qp_type;
	enum ibv_qp_state state = qp->verbs.state = qp->attr.qp_state;
	qp->port = port_of(qp->verbs.context->device, qp->attr.port_num);
	inbox->port = qp->port->number;
	inbox->access = qp->attr.qp_access_flags;
	inbox->qkey = qp->attr.qkey;
	inbox->takes_datagrams = is_connectionless(type) && qp->port->active && (state == IBV_QPS_RTR || state == IBV_QPS_RTS);
	if (state == IBV_QPS_RESET)
		qp->broken = false;
	if (qp->peer) {
		qp->unreachable = !qp->peer_port->active || strcmp(qp->port->cable.network, qp->peer_port->cable.network);
		find_paths(qp);
	}
	qp->can_send = is_connectionless(type) ? state == IBV_QPS_RTS : qp->peer && type != IBV_QPT_XRC_RECV;
	qp->plain = qp->can_send && (type == IBV_QPT_RC || (type == IBV_QPT_UC && !model.drop_every)) && !qp->broken &&
		    !model.copy_up_to && !gpu_regions && !qp->peer->srq && qp->port->active && !qp->unreachable &&
		    !model.described && qp->adapter->read_slowdown == 1 && qp->adapter->send_slowdown == 1;
}

int ibv_modify_qp(struct ibv_qp *verbs, struct ibv_qp_attr *attr, int mask)
{
	struct qp *qp = (struct qp *)verbs;
	int error = injected("modify_qp") ?: check_change(qp, attr, mask) ?: mask & IBV_QP_DEST_QPN ? connect_to(qp, attr->dest_qp_num) : 0;
	if (!error) {
		keep(&qp->attr, attr, mask);
		apply(qp);
	}
	return record(error, "modify_qp qp=%u%s", verbs->handle, describe_qp_attr(attr, mask));
}

int ibv_query_qp(struct ibv_qp *verbs, struct ibv_qp_attr *attr, UNUSED int mask, struct ibv_qp_init_attr *init)
{
	const struct qp *qp = (struct qp *)verbs;
	*init = qp->init;
	*attr = qp->attr;
	attr->cap = init->cap;
	attr->cur_qp_state = attr->qp_state = qp->broken ? IBV_QPS_ERR : verbs->state;
	return record_call("query_qp", 0, " qp=%u", verbs->handle);
}

int ibv_destroy_qp(struct ibv_qp *verbs)
{
	struct qp *qp = (struct qp *)verbs;
	struct inbox *inbox = qp->queue.inbox;
	int error = release("destroy_qp", QP, qp, 0);
	if (error)
		return error;
	if (getenv("IDEAL_NIC_TALLY"))
		fprintf(stderr, "ideal-nic: qp=%u post_calls=%lu requests=%lu signaled=%lu inline=%lu bytes=%lu received=%lu\n",
			verbs->qp_num, qp->post_calls, qp->posted, qp->signaled_tail, qp->inlined, qp->bytes, qp->receiver.received);
	leave_cq((struct cq *)verbs->send_cq, qp, &qp->receiver);
	leave_cq((struct cq *)verbs->recv_cq, qp, &qp->receiver);
	if (verbs->srq)
		((struct srq *)verbs->srq)->users--;
	/* Senders of datagrams must not wait for a receiver that has gone. */
	if (is_connectionless(verbs->qp_type))
		inbox->takes_datagrams = false, inbox->receives_posted = inbox->taken = INT64_MAX;
	destroy_inbox(inbox, verbs->qp_num);
	unpin(qp->pinned, queues_of(verbs->context));
	land_held_byte(qp);
	close_window(qp);
	close_routes(qp);
	if (qp->peer_port)
		munmap(qp->peer_port, sizeof *qp->peer_port);
	free(qp->inline_copies);
	free(qp->batch);
	free(qp->steering);
	return munmap(qp, sizeof *qp);
}
