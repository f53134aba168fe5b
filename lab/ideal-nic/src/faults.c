/* Decides when a fault that was asked for strikes. */
#include "nic.h"

/* The errno with which this call of the verb must fail, or 0. */
int injected(const char *verb)
{
	static _Atomic uint64_t calls;
	if (!model.failing.name || strcmp(verb, model.failing.name))
		return 0;
	return !model.failing.call || ++calls == model.failing.call ? model.failing.error : 0;
}

/* For the copied request being posted: the offset to flip plus one, or 0. */
uint32_t flip_for(const struct qp *qp, uint32_t length)
{
	static atomic_flag done;
	if (!model.flip.request || qp->posted + 1 < model.flip.request || model.flip.offset >= length ||
	    (model.flip.qp && model.flip.qp != qp->verbs.handle) || atomic_flag_test_and_set(&done))
		return 0;
	record(0, "flip qp=%u request=%lu offset=%lu", qp->verbs.handle, qp->posted + 1, model.flip.offset);
	return model.flip.offset + 1;
}

/* How long a message due to start now is held up. The wait counts from the first message, so start-up time plays no part. */
uint64_t stall_for(struct port *port, uint64_t start_ps)
{
	uint64_t unset = 0;
	if (!port->stall_at_ps)
		atomic_compare_exchange_strong(&port->stall_at_ps, &unset, start_ps + port->stall_after_ps);
	return start_ps >= port->stall_at_ps ? atomic_exchange(&port->stall_ps, 0) : 0;
}
