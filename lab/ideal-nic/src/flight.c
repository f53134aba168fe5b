/*
 * A lone write may be a ping, whose last byte must not land before it has crossed the link. A short flight is waited out
 * in the post call. A long one would stop a stream, so its byte is held until the sender's next poll or post, or a thread, lands it.
 */
#include "nic.h"

enum { LONGEST_WAIT_NS = 100000 };

static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t newly_held = PTHREAD_COND_INITIALIZER;
static struct qp *holding;

static void land_locked(struct qp *qp)
{
	struct qp **link = &holding;
	while (*link && *link != qp)
		link = &(*link)->held.next;
	if (!*link)
		return;
	*link = qp->held.next;
	atomic_store_explicit(qp->held.target, qp->held.byte, memory_order_release);
	qp->held.due = 0;
}

void land_held_byte(struct qp *qp)
{
	pthread_mutex_lock(&held_lock);
	land_locked(qp);
	pthread_mutex_unlock(&held_lock);
}

static void *land_when_due(UNUSED void *argument)
{
	for (pthread_mutex_lock(&held_lock);;) {
		struct qp *first = holding;
		for (struct qp *qp = holding; qp; qp = qp->held.next)
			first = qp->held.due < first->held.due ? qp : first;
		if (!first)
			pthread_cond_wait(&newly_held, &held_lock);
		else if (first->held.due <= now_ns())
			land_locked(first);
		else
			pthread_cond_clockwait(&newly_held, &held_lock, CLOCK_MONOTONIC,
					       &(struct timespec){ first->held.due / 1000000000, first->held.due % 1000000000 });
	}
	return NULL;
}

static void start_landing(void) { start_thread(land_when_due); }

void land_at(struct qp *qp, _Atomic char *target, char byte, uint64_t arrival)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (arrival <= now_ns() + LONGEST_WAIT_NS) {
		while (now_ns() < arrival)
			;
		atomic_store_explicit(target, byte, memory_order_release);
		return;
	}
	pthread_once(&once, start_landing);
	pthread_mutex_lock(&held_lock);
	qp->held.target = target, qp->held.byte = byte, qp->held.next = holding;
	qp->held.due = arrival;
	holding = qp;
	pthread_mutex_unlock(&held_lock);
	pthread_cond_signal(&newly_held);
}
