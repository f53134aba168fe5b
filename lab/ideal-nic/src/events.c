/*
 * Completion channels. Completions exist only when someone looks for them, so a thread must look on behalf of a
 * program that sleeps. It starts with the first armed CQ, and rests while none is armed.
 */
#include "nic.h"
#include <signal.h>
#include <sys/eventfd.h>

enum { LOOK_EVERY_US = 20 };

pthread_mutex_t events_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t newly_armed = PTHREAD_COND_INITIALIZER;
static struct cq *watched;

/* `again` also counts completions that an earlier event covered: a program that polls too few would sleep for ever. */
static void announce(struct cq *cq, bool again)
{
	if (!cq->events.armed)
		return;
	uint64_t waiting = waiting_completions(cq), total = cq->events.polled + waiting;
	if (total <= cq->events.announced && !(again && waiting))
		return;
	cq->events.announced = total;
	cq->events.armed = false;
	cq->events.pending++;
	eventfd_write(cq->verbs.channel->fd, 1);
}

static void *look_for_completions(UNUSED void *argument)
{
	for (;; usleep(LOOK_EVERY_US)) {
		bool armed = false;
		pthread_mutex_lock(&events_lock);
		for (struct cq *cq = watched; cq; cq = cq->events.next) {
			announce(cq, false);
			armed |= cq->events.armed;
		}
		if (!armed)
			pthread_cond_wait(&newly_armed, &events_lock);
		pthread_mutex_unlock(&events_lock);
	}
	return NULL;
}

/* Signals are for the program's own threads: perftest ends a timed run with one. */
void start_thread(void *(*run)(void *))
{
	pthread_t thread;
	sigset_t all, old;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	if ((errno = pthread_create(&thread, NULL, run, NULL)))
		perror("ideal-nic: cannot start a thread"), abort();
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void start_looking(void) { start_thread(look_for_completions); }

int req_notify_cq(struct ibv_cq *verbs, int solicited_only)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct cq *cq = (struct cq *)verbs;
	int error = record_call("req_notify_cq", solicited_only ? EOPNOTSUPP : 0, " cq=%u solicited_only=%d", verbs->handle, solicited_only);
	if (error || !verbs->channel)
		return error;
	pthread_once(&once, start_looking);
	pthread_mutex_lock(&events_lock);
	if (cq->events.announced < cq->events.polled && !cq->events.armed)
		cq->events.announced = cq->events.polled;
	cq->events.armed = true;
	pthread_cond_signal(&newly_armed);
	pthread_mutex_unlock(&events_lock);
	return 0;
}

int poll_watched_cq(struct cq *cq, int room, struct ibv_wc *wc)
{
	pthread_mutex_lock(&events_lock);
	int count = take_completions(cq, room, wc);
	cq->events.polled += count;
	announce(cq, true);
	pthread_mutex_unlock(&events_lock);
	return count;
}

void watch_cq(struct cq *cq)
{
	pthread_mutex_lock(&events_lock);
	cq->events.next = watched;
	watched = cq;
	cq->verbs.channel->refcnt++;
	pthread_mutex_unlock(&events_lock);
}

void unwatch_cq(struct cq *cq)
{
	pthread_mutex_lock(&events_lock);
	struct cq **link = &watched;
	while (*link != cq)
		link = &(*link)->events.next;
	*link = cq->events.next;
	cq->verbs.channel->refcnt--;
	pthread_mutex_unlock(&events_lock);
}

/* A wake-up may be left over from a CQ that has been destroyed, hence the loop. */
int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **out, void **user)
{
	struct cq *cq = NULL;
	int error = injected("get_cq_event");
	if (error)
		return record(error, "get_cq_event channel=%u", index_of(CHANNEL, channel)), -1;
	for (eventfd_t one; !cq;) {
		if (eventfd_read(channel->fd, &one))
			return -1;
		pthread_mutex_lock(&events_lock);
		for (cq = watched; cq && (cq->verbs.channel != channel || !cq->events.pending);)
			cq = cq->events.next;
		if (cq)
			cq->events.pending--;
		pthread_mutex_unlock(&events_lock);
	}
	*out = &cq->verbs;
	*user = cq->verbs.cq_context;
	return record(0, "get_cq_event channel=%u cq=%u", index_of(CHANNEL, channel), cq->verbs.handle);
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count) { record(0, "ack_cq_events cq=%u count=%u", cq->handle, count); }

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	struct ibv_comp_channel *channel = NULL;
	int fd = -1, error = injected("create_comp_channel") ?: (fd = eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC)) < 0 ? errno : 0;
	if (!error) {
		track(CHANNEL, channel = calloc(1, sizeof *channel));
		*channel = (struct ibv_comp_channel){ .context = context, .fd = fd };
	}
	record(error, "create_comp_channel channel=%u context=%u", index_of(CHANNEL, channel), index_of(CONTEXT, context));
	return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	return release("destroy_comp_channel", CHANNEL, channel, channel->refcnt ? EBUSY : 0) ?: (close(channel->fd), free(channel), 0);
}
