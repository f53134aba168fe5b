/* Turns what has been sent and what has arrived into completions. */
#include "nic.h"

/* A send completes only once the peer has posted its receive, as with endless RNR retries. */
static bool is_accepted(const struct signaled *s)
{
	return !s->ticket || s->ticket <= s->route->gate_seen || s->ticket <= (s->route->gate_seen = *s->route->gate);
}

static int poll_sends(struct qp *qp, uint64_t *now, int room, struct ibv_wc *restrict wc)
{
	uint64_t head = qp->signaled_head, tail = __atomic_load_n(&qp->signaled_tail, __ATOMIC_ACQUIRE);
	int n = 0;
	if (qp->held.due && is_due(qp->held.due, now))
		land_held_byte(qp);
	for (; n < room && head != tail; n++, head++) {
		const struct signaled *s = &qp->signaled[head & qp->ring_mask];
		if (!is_due(s->due, now) || !is_accepted(s))
			break;
		qp->retired = s->through;
		wc[n] = (struct ibv_wc){ .wr_id = s->wr_id, .opcode = s->opcode, .qp_num = qp->verbs.qp_num,
			.status = s->through > model.fail_after ? IBV_WC_RETRY_EXC_ERR : s->status };
	}
	qp->signaled_head = head;
	return n;
}

static void copy_payload(char *to, const struct source *source, uint32_t length)
{
	struct iovec local = { to, length }, remote = { (void *)source->address, length };
	if (!source->address)
		memset(to, 0, length);
	else if (process_vm_readv(source->owner, &local, 1, &remote, 1, 0) < 0 && errno == EPERM)
		perror("ideal-nic: copying a send needs ptrace rights over the peer"), abort();
	if (source->flip)
		to[source->flip - 1] ^= 0xff;
}

/* What only UD, XRC and copying add to a receive. */
static void unpack(const struct receiver *r, const struct message *m, const struct ibv_sge *buffer, struct ibv_wc *wc)
{
	const struct envelope *envelope = &r->inbox->envelopes[r->received % RING];
	uint32_t header = r->datagram ? sizeof envelope->grh : 0;
	if (r->xrc)
		wc->qp_num = envelope->qp_num;
	if (r->datagram) {
		wc->byte_len += header;
		wc->src_qp = envelope->qp_num, wc->slid = envelope->lid, wc->sl = envelope->sl;
		wc->wc_flags |= envelope->global ? IBV_WC_GRH : 0;
	}
	if (m->stamp & IS_WRITE)
		return;
	if (wc->byte_len > buffer->length) {
		wc->status = IBV_WC_LOC_LEN_ERR;
	} else if (buffer->lkey != NULL_KEY) {
		if (wc->wc_flags & IBV_WC_GRH)
			memcpy(by_dma(buffer->addr), &envelope->grh, header);
		if (m->stamp & HAS_SOURCE)
			copy_payload((char *)by_dma(buffer->addr) + header, &r->inbox->sources[r->received % RING], m->length);
	}
}

SPECIALISED int poll_receives(struct receiver *r, uint64_t *now, int room, struct ibv_wc *restrict wc, bool plain)
{
	struct receive_queue *queue = r->queue;
	int n = 0;
	for (; n < room && queue->taken != queue->posted; n++, queue->taken++, r->received++) {
		if (r->received == r->arrived && r->received == (r->arrived = r->inbox->sent))
			break;
		const struct message *m = &r->inbox->messages[r->received % RING];
		if (!is_due(m->stamp >> STAMP_BITS, now))
			break;
		wc[n] = (struct ibv_wc){ .wr_id = queue->ids[queue->taken % RING],
			.opcode = m->stamp & IS_WRITE ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV,
			.wc_flags = m->stamp & HAS_IMMEDIATE ? IBV_WC_WITH_IMM : 0,
			.byte_len = m->length, .imm_data = m->immediate, .qp_num = r->qp_num };
		if (!plain) {
			unpack(r, m, &queue->buffers[queue->taken % RING], &wc[n]);
			atomic_store_explicit(&r->inbox->taken, r->received + 1, memory_order_release);
		}
	}
	return n;
}

/* An SRQ may feed CQs that different threads poll. */
static __attribute__((noinline)) int poll_receives_in_full(struct receiver *r, uint64_t *now, int room, struct ibv_wc *wc)
{
	lock(&r->queue->lock);
	int n = poll_receives(r, now, room, wc, false);
	unlock(&r->queue->lock);
	return n;
}

int take_completions(struct cq *cq, int room, struct ibv_wc *wc)
{
	uint64_t now = 0;
	int n = 0;
	for (int i = 0; i < cq->count && n < room; i++) {
		cq->next = cq->next + 1 < cq->count ? cq->next + 1 : 0;
		struct member m = cq->members[cq->next];
		if (m.sender)
			n += poll_sends(m.sender, &now, room - n, wc + n);
		if (m.receiver)
			n += m.receiver->plain ? poll_receives(m.receiver, &now, room - n, wc + n, true) :
						 poll_receives_in_full(m.receiver, &now, room - n, wc + n);
	}
	return n;
}

int poll_cq(struct ibv_cq *verbs, int room, struct ibv_wc *wc)
{
	return verbs->channel ? poll_watched_cq((struct cq *)verbs, room, wc) : take_completions((struct cq *)verbs, room, wc);
}

static uint64_t waiting_sends(const struct qp *qp, uint64_t *now)
{
	uint64_t at = qp->signaled_head, end = __atomic_load_n(&qp->signaled_tail, __ATOMIC_ACQUIRE);
	while (at != end && is_due(qp->signaled[at & qp->ring_mask].due, now) && is_accepted(&qp->signaled[at & qp->ring_mask]))
		at++;
	return at - qp->signaled_head;
}

static uint64_t waiting_receives(const struct receiver *r, uint64_t *now)
{
	uint64_t n = 0, arrived = r->inbox->sent - r->received, free = r->queue->inbox->receives_posted - r->queue->taken;
	while (n < arrived && n < free && is_due(r->inbox->messages[(r->received + n) % RING].stamp >> STAMP_BITS, now))
		n++;
	return n;
}

/* How many completions a poll would find. QPs that share an SRQ can make it an overestimate. */
uint64_t waiting_completions(const struct cq *cq)
{
	uint64_t now = 0, n = 0;
	for (const struct member *m = cq->members; m < cq->members + cq->count; m++)
		n += (m->sender ? waiting_sends(m->sender, &now) : 0) + (m->receiver ? waiting_receives(m->receiver, &now) : 0);
	return n;
}
