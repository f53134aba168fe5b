/* Creating completion queues. A CQ stores nothing: it is a list of the queues to ask. */
#include "nic.h"

#define READER(type, field) static type read_##field(struct ibv_cq_ex *cq) { return ((struct cq *)cq)->current.field; }
READER(enum ibv_wc_opcode, opcode)
READER(uint32_t, vendor_err)
READER(uint32_t, byte_len)
READER(__be32, imm_data)
READER(uint32_t, qp_num)
READER(uint32_t, src_qp)
READER(unsigned, wc_flags)
READER(uint32_t, slid)
READER(uint8_t, sl)
READER(uint8_t, dlid_path_bits)

static int next_poll(struct ibv_cq_ex *ex)
{
	struct cq *cq = (struct cq *)ex;
	int count = ibv_poll_cq(&cq->verbs, 1, &cq->current);
	if (count <= 0)
		return count ? -count : ENOENT;
	ex->status = cq->current.status;
	ex->wr_id = cq->current.wr_id;
	return 0;
}

static int start_poll(struct ibv_cq_ex *cq, UNUSED struct ibv_poll_cq_attr *attr) { return next_poll(cq); }
static void end_poll(UNUSED struct ibv_cq_ex *cq) {}

struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *init)
{
	struct cq *cq = NULL;
	int error = injected("create_cq") ?: init->comp_vector >= (unsigned)model.vectors ? EINVAL :
		init->wc_flags & ~(uint64_t)IBV_WC_STANDARD_FLAGS ? EOPNOTSUPP : pin(cq_bytes(init->cqe), queues_of(context));
	if (!error) {
		cq = calloc(1, sizeof *cq);
		cq->ex = (struct ibv_cq_ex){ .context = context, .channel = init->channel, .cq_context = init->cq_context,
			.handle = track(CQ, cq), .cqe = init->cqe, .start_poll = start_poll, .next_poll = next_poll, .end_poll = end_poll,
			.read_opcode = read_opcode, .read_vendor_err = read_vendor_err, .read_byte_len = read_byte_len,
			.read_imm_data = read_imm_data, .read_qp_num = read_qp_num, .read_src_qp = read_src_qp,
			.read_wc_flags = read_wc_flags, .read_slid = read_slid, .read_sl = read_sl, .read_dlid_path_bits = read_dlid_path_bits };
		if (init->channel)
			watch_cq(cq);
	}
	record(error, "create_cq cq=%u context=%u cqe=%u channel=%u comp_vector=%u pd=%u flags=%s%s", index_of(CQ, cq),
	       index_of(CONTEXT, context), init->cqe, index_of(CHANNEL, init->channel), init->comp_vector,
	       init->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD ? index_of(PD, init->parent_domain) : 0,
	       flags_of(cq_flag_names, init->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? init->flags : 0),
	       error == EOPNOTSUPP ? text(" wc_flags=%s", flags_of(wc_field_names, init->wc_flags)) : "");
	return (struct ibv_cq_ex *)cq;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *user, struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq_init_attr_ex init = { .cqe = entries, .cq_context = user, .channel = channel, .comp_vector = vector };
	return (struct ibv_cq *)create_cq_ex(context, &init);
}

int ibv_destroy_cq(struct ibv_cq *verbs)
{
	struct cq *cq = (struct cq *)verbs;
	int error = release("destroy_cq", CQ, cq, cq->count ? EBUSY : 0);
	if (error)
		return error;
	if (verbs->channel)
		unwatch_cq(cq);
	unpin(cq_bytes(verbs->cqe), queues_of(verbs->context));
	free(cq->recorded.sizes);
	return free(cq), 0;
}

/* The event thread reads the members, hence its lock. */
void join_cq(struct cq *cq, struct qp *sender, struct receiver *receiver)
{
	pthread_mutex_lock(&events_lock);
	cq->members[cq->count++] = (struct member){ sender, receiver };
	pthread_mutex_unlock(&events_lock);
}

void leave_cq(struct cq *cq, const struct qp *sender, const struct receiver *receiver)
{
	pthread_mutex_lock(&events_lock);
	for (int i = 0; cq && i < cq->count; i++)
		if ((sender && cq->members[i].sender == sender) || cq->members[i].receiver == receiver)
			cq->members[i] = cq->members[--cq->count];
	pthread_mutex_unlock(&events_lock);
}
