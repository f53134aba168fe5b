/*
 * The send queue. A request takes effect as it is posted, and only its completion waits for the link.
 * `plain` marks an RC or UC QP with no copying, SRQ, GPU memory or fault: the path whose cost must stay at a few nanoseconds.
 */
#include "nic.h"

static bool copied_whole(uint32_t length) { return length - 1ull < model.copy_up_to; }

/* Returns when the last byte has left the port. */
static uint64_t occupy_port(struct port *port, uint64_t now, uint64_t length)
{
	uint64_t busy = length * port->ns_per_byte * 1000;
	if (port->stall_ps) {
		uint64_t now_ps = (now - port->link.epoch_ns) * 1000, free = port->link.free_ps;
		busy += stall_for(port, free > now_ps ? free : now_ps);
	}
	return occupy(&port->link, now, busy);
}

/* A read or an atomic starts only when fewer than max_rd_atomic are outstanding on its QP. */
static uint64_t limit_reads(struct qp *qp, uint64_t left, uint64_t wire_ns)
{
	uint64_t earliest = qp->read_done[(qp->reads - (qp->attr.max_rd_atomic ?: 1)) % MAX_READS] + wire_ns;
	left = earliest > left ? earliest : left;
	qp->read_done[qp->reads++ % MAX_READS] = left + 2 * model.latency_ns;
	return left;
}

/* Returns when the request's last byte arrives. A slowdown makes it take the time of more bytes. */
SPECIALISED uint64_t transmit(struct qp *qp, const struct ibv_send_wr *wr, uint64_t length, bool plain)
{
	bool read = wr->opcode == IBV_WR_RDMA_READ, on_gpu = !plain && length && gpu_regions && gpu_alias(wr->sg_list->addr);
	struct port *port = read ? qp->peer_port : qp->port;
	if (qp->held.due)
		land_held_byte(qp);
	if (!plain)
		length *= (on_gpu ? model.gpu_slowdown : 1) * (read ? qp->adapter->read_slowdown : is_send(wr->opcode) ? qp->adapter->send_slowdown : 1);
	uint64_t now = now_ns(), left = occupy_port(port, now, length);
	if (!plain) {
		uint64_t crossed = cross_path(&qp->paths[read ? IN : OUT], now, length, on_gpu ? GPU_MEMORY : HOST_MEMORY);
		left = crossed > left ? crossed : left;
	}
	if (read || is_atomic(wr->opcode))
		left = limit_reads(qp, left, length * port->ns_per_byte);
	return left + model.latency_ns;
}

/* Returns when a raw QP's rate limit, in kb/s, has let the frame out. */
static uint64_t pace_packet(struct qp *qp, uint32_t length)
{
	uint64_t now = (now_ns() - qp->port->link.epoch_ns) * 1000;
	qp->paced_until_ps = (qp->paced_until_ps > now ? qp->paced_until_ps : now) + length * 8000000000ull / qp->attr.rate_limit;
	return qp->port->link.epoch_ns + qp->paced_until_ps / 1000;
}

static inline char *remote_memory(struct qp *qp, uint32_t rkey, uint64_t address, uint32_t length)
{
	if (qp->window.rkey != rkey && !open_window(qp, rkey))
		return NULL;
	if (address < qp->window.start || address > qp->window.end || length > qp->window.end - address)
		return NULL;
	return (char *)qp->window.region + PAGE + (address - (qp->window.start & -PAGE));
}

/* The program may reuse an inline buffer at once, but the receiver reads it later. */
static struct source source_of(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length)
{
	void *data = local_bytes(wr);
	if (wr->send_flags & IBV_SEND_INLINE)
		data = memcpy(qp->inline_copies + qp->posted % qp->init.cap.max_send_wr * qp->init.cap.max_inline_data, data, length);
	return (struct source){ (uint64_t)data, flip_for(qp, length), qp->queue.inbox->owner };
}

/* Leaves a message for a receive to take, and notes the ticket that the completion must wait for. */
SPECIALISED int deliver(struct qp *qp, struct route *route, const struct ibv_send_wr *wr, uint32_t length, uint64_t due, bool plain)
{
	struct inbox *inbox = route->inbox;
	uint64_t stamp = due << STAMP_BITS | (has_immediate(wr->opcode) ? HAS_IMMEDIATE : 0) | (is_write(wr->opcode) ? IS_WRITE : 0);
	bool datagram = qp->verbs.qp_type == IBV_QPT_UD, many_senders = !plain && (is_connectionless(qp->verbs.qp_type) || qp->verbs.qp_type == IBV_QPT_XRC_SEND);
	if (many_senders) {
		lock(&inbox->senders_lock);
		if ((route->sent = inbox->sent) >= inbox->taken + RING)
			return unlock(&inbox->senders_lock), ENOMEM;
		if (datagram)
			address_datagram(&inbox->envelopes[route->sent % RING], qp, wr, length);
		else if (qp->peer)
			inbox->envelopes[route->sent % RING].qp_num = qp->peer->number;
	}
	if (!plain && is_send(wr->opcode) && copied_whole(length) && inbox->copies) {
		inbox->sources[route->sent % RING] = source_of(qp, wr, length);
		stamp |= HAS_SOURCE;
	}
	inbox->messages[route->sent % RING] = (struct message){ stamp, length, wr->imm_data };
	atomic_store_explicit(&inbox->sent, qp->last_ticket = ++route->sent, memory_order_release);
	if (many_senders)
		unlock(&inbox->senders_lock);
	if (!plain && route->srq)
		qp->last_ticket = ++route->srq->sent;
	qp->last_route = route;
	return 0;
}

/* A datagram with no such QP, or with the wrong Q_Key, is lost without a word. */
int send_datagram(struct qp *qp, uint32_t number, const struct ibv_send_wr *wr, uint32_t length, uint64_t due)
{
	uint32_t qkey = qp->steering || wr->wr.ud.remote_qkey >> 31 ? qp->attr.qkey : wr->wr.ud.remote_qkey;
	struct route *route = route_to(qp, number);
	return route && route->inbox->takes_datagrams && route->inbox->qkey == qkey ? deliver(qp, route, wr, length, due, false) : 0;
}

SPECIALISED int send_message(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length, uint64_t due, bool plain)
{
	if (!plain && qp->steering)
		return send_frame(qp, wr, length, due);
	if (plain || qp->verbs.qp_type != IBV_QPT_UD) {
		bool xrc = !plain && qp->verbs.qp_type == IBV_QPT_XRC_SEND;
		return deliver(qp, xrc ? route_to(qp, wr->qp_type.xrc.remote_srqn) : qp->peer, wr, length, due, plain);
	}
	if (wr->wr.ud.remote_qpn != MULTICAST_QPN)
		return send_datagram(qp, wr->wr.ud.remote_qpn, wr, length, due);
	/* Like a network's, a group's delivery passes over a member that has no room. */
	struct group *group = ((struct ah *)wr->wr.ud.ah)->group;
	for (int i = 0; group && i < MAX_MEMBERS; i++)
		if (group->members[i])
			send_datagram(qp, group->members[i], wr, length, due);
	return 0;
}

/* The last byte lands last, and already flipped, because that is the one a peer watches. */
SPECIALISED int write_remote(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length, uint64_t arrival, bool plain)
{
	if (!length || wr->wr.rdma.rkey == NULL_KEY)
		return 0;
	char *target = remote_memory(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, length);
	const char *source = !plain ? local_bytes(wr) : uses_null_mr(wr) ? NULL : (const char *)wr->sg_list->addr;
	char last = source ? source[length - 1] : 0;
	if (!target)
		return EACCES;
	if (!plain && copied_whole(length)) {
		uint32_t flip = flip_for(qp, length);
		source ? memcpy(target, source, length - 1) : memset(target, 0, length - 1);
		if (flip)
			*(flip == length ? &last : &target[flip - 1]) ^= 0xff;
	}
	if (arrival && qp->posted == qp->retired && wr->opcode == IBV_WR_RDMA_WRITE)
		land_at(qp, (_Atomic char *)target + length - 1, last, arrival);
	else
		atomic_store_explicit((_Atomic char *)target + length - 1, last, memory_order_release);
	return 0;
}

/* Carries out a read or an atomic operation on the peer's memory. */
static int fetch(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length)
{
	bool read = wr->opcode == IBV_WR_RDMA_READ;
	char *local = by_dma(wr->sg_list->addr);
	uint64_t old = wr->wr.atomic.compare_add, nothing = 0;
	void *remote = rkey_of(wr) == NULL_KEY ? (char *)&nothing : remote_memory(qp, rkey_of(wr), wr->wr.rdma.remote_addr, length);
	if (!remote)
		return EACCES;
	if (wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
		old = atomic_fetch_add((_Atomic uint64_t *)remote, old);
	else if (!read)
		atomic_compare_exchange_strong((_Atomic uint64_t *)remote, &old, wr->wr.atomic.swap);
	if (uses_null_mr(wr))
		return 0;
	remote == &nothing ? memset(local, 0, length) : memcpy(local, read ? remote : &old, length);
	uint32_t flip = read ? flip_for(qp, length) : 0;
	if (flip)
		local[flip - 1] ^= 0xff;
	return 0;
}

/* Both the target QP and the region must allow the operation, and they must be in one protection domain. */
static enum ibv_wc_status check_remote_access(struct qp *qp, const struct inbox *domain, const struct ibv_send_wr *wr, uint32_t length)
{
	unsigned needed = is_write(wr->opcode) ? IBV_ACCESS_REMOTE_WRITE : is_atomic(wr->opcode) ? IBV_ACCESS_REMOTE_ATOMIC : IBV_ACCESS_REMOTE_READ;
	if (is_atomic(wr->opcode) && length != 8)
		return IBV_WC_LOC_LEN_ERR;
	if (is_atomic(wr->opcode) && wr->wr.atomic.remote_addr % 8)
		return IBV_WC_REM_INV_REQ_ERR;
	if (!(qp->peer->inbox->access & needed))
		return IBV_WC_REM_ACCESS_ERR;
	/* The null MR has no rkey, but perftest gives its lkey to the peer as one. */
	if (!length || rkey_of(wr) == NULL_KEY)
		return IBV_WC_SUCCESS;
	if (!remote_memory(qp, rkey_of(wr), wr->wr.rdma.remote_addr, length))
		return IBV_WC_REM_ACCESS_ERR;
	const struct region *region = qp->window.region;
	return region->access & needed && region->owner == domain->owner && region->pd == domain->pd ? IBV_WC_SUCCESS : IBV_WC_REM_ACCESS_ERR;
}

/* What would become of the request if every failure were reported. */
static enum ibv_wc_status fate_of(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length, bool reliable)
{
	const struct route *target = qp->peer;
	if (qp->broken)
		return IBV_WC_WR_FLUSH_ERR;
	if (qp->verbs.qp_type == IBV_QPT_UD && length > 128u << qp->adapter->port[qp->attr.port_num - 1].mtu)
		return IBV_WC_LOC_LEN_ERR;
	if (!qp->port->active || qp->unreachable ||
	    (!reliable && model.drop_every && (qp->posted + 1) % model.drop_every == 0))
		return IBV_WC_RETRY_EXC_ERR;
	if (qp->verbs.qp_type == IBV_QPT_XRC_SEND && !((target = route_to(qp, wr->qp_type.xrc.remote_srqn)) && target->inbox->is_xrc_srq))
		return IBV_WC_REM_INV_REQ_ERR;
	return model.copy_up_to && !is_send(wr->opcode) ? check_remote_access(qp, target->inbox, wr, length) : IBV_WC_SUCCESS;
}

SPECIALISED int carry_out(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length, uint64_t arrival, bool plain)
{
	if (is_write(wr->opcode)) {
		int error = write_remote(qp, wr, length, arrival, plain);
		if (error || wr->opcode == IBV_WR_RDMA_WRITE)
			return error;
	} else if (!is_send(wr->opcode)) {
		return !plain && copied_whole(length) ? fetch(qp, wr, length) : 0;
	}
	return send_message(qp, wr, length, arrival, plain);
}

SPECIALISED int post_one(struct qp *qp, const struct ibv_send_wr *wr, bool plain)
{
	static const enum ibv_wc_opcode completes_as[] = { [IBV_WR_RDMA_WRITE] = IBV_WC_RDMA_WRITE,
		[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_WC_RDMA_WRITE, [IBV_WR_SEND] = IBV_WC_SEND, [IBV_WR_SEND_WITH_IMM] = IBV_WC_SEND,
		[IBV_WR_RDMA_READ] = IBV_WC_RDMA_READ, [IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_WC_COMP_SWAP,
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_WC_FETCH_ADD };
	uint32_t length = wr->num_sge ? wr->sg_list->length : 0;
	if (qp->posted - qp->retired >= qp->init.cap.max_send_wr)
		return ENOMEM;
	if (wr->num_sge > 1 || (wr->send_flags & IBV_SEND_INLINE && length > qp->init.cap.max_inline_data))
		return EINVAL;
	if (!plain && (!qp->can_send || (qp->verbs.qp_type == IBV_QPT_UD && !(is_send(wr->opcode) && wr->wr.ud.ah)) ||
		       (qp->steering && wr->opcode != IBV_WR_SEND)))
		return EINVAL;
	/* A provider copies inline data with the CPU, which faults on GPU memory. */
	if (!plain && length && wr->send_flags & IBV_SEND_INLINE)
		(void)*(volatile char *)wr->sg_list->addr;
	if (wr->opcode >= COUNT(completes_as) || (!plain && is_atomic(wr->opcode) && !qp->adapter->atomics))
		return EOPNOTSUPP;

	uint64_t arrival = model.paced || (wr->opcode == IBV_WR_RDMA_READ && qp->peer_port->paced) ? transmit(qp, wr, length, plain) : 0;
	if (!plain && qp->steering && qp->attr.rate_limit) {
		uint64_t allowed = pace_packet(qp, length) + model.latency_ns;
		arrival = allowed > arrival ? allowed : arrival;
	}
	bool reliable = qp->verbs.qp_type != IBV_QPT_UC && !is_connectionless(qp->verbs.qp_type);
	enum ibv_wc_status status = plain ? IBV_WC_SUCCESS : fate_of(qp, wr, length, reliable);
	if (!status) {
		int error = carry_out(qp, wr, length, arrival, plain);
		if (error)
			return error;
	} else if (reliable || status == IBV_WC_LOC_LEN_ERR || status == IBV_WC_WR_FLUSH_ERR) {
		qp->broken = true;
	} else {
		status = IBV_WC_SUCCESS; /* With no acknowledgement, the sender never learns of it. */
	}

	qp->posted++;
	qp->bytes += length;
	qp->inlined += !!(wr->send_flags & IBV_SEND_INLINE);
	if (wr->send_flags & IBV_SEND_SIGNALED || qp->init.sq_sig_all || status) {
		qp->signaled[qp->signaled_tail & qp->ring_mask] = (struct signaled){ wr->wr_id, arrival + model.latency_ns, qp->posted,
			qp->last_ticket, qp->last_route, completes_as[wr->opcode], status };
		__atomic_store_n(&qp->signaled_tail, qp->signaled_tail + 1, __ATOMIC_RELEASE);
	}
	return 0;
}

SPECIALISED int post_list(struct qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad, bool plain)
{
	for (int error; wr; wr = wr->next)
		if ((error = post_one(qp, wr, plain)))
			return *bad = wr, error;
	return 0;
}

static __attribute__((noinline)) int post_list_in_full(struct qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	return post_list(qp, wr, bad, false);
}

int post_send(struct ibv_qp *verbs, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	struct qp *qp = (struct qp *)verbs;
	qp->post_calls++;
	return qp->plain ? post_list(qp, wr, bad, true) : post_list_in_full(qp, wr, bad);
}
