/* Rates that ports share, in any process: a wire, a bond's member, a PCIe switch or a host's memory. */
#include "nic.h"

/* A limit's file holds a link for each direction. It stays mapped, since many QPs use it. */
static struct link *links_of(const char *name)
{
	static pthread_mutex_t mapped_lock = PTHREAD_MUTEX_INITIALIZER;
	static struct mapped { char *name; struct link *links; struct mapped *next; } *all;
	pthread_mutex_lock(&mapped_lock);
	struct mapped *m = all;
	while (m && strcmp(m->name, name))
		m = m->next;
	if (!m) {
		m = malloc(sizeof *m);
		*m = (struct mapped){ strdup(name), map_common(text("limit-%s", name), 2 * sizeof(struct link)), all };
		if (!m->links)
			perror("ideal-nic: cannot map a limit"), abort();
		for (int direction = OUT; direction <= IN; direction++)
			atomic_compare_exchange_strong(&m->links[direction].epoch_ns, &(uint64_t){ 0 }, now_ns());
		all = m;
	}
	pthread_mutex_unlock(&mapped_lock);
	return m->links;
}

static void add_limits(struct path *path, const struct cable *cable, uint32_t turn, enum direction direction)
{
	for (const struct limit *limit = cable->limits; limit < cable->limits + cable->limit_count; limit++)
		if (!limit->member || limit->member == 1 + turn % cable->members)
			path->steps[path->count++] = (struct step){ links_of(limit->name) + direction, limit->ns_per_byte[direction], limit->memories };
}

void find_paths(struct qp *qp)
{
	const struct cable *near = &qp->port->cable, *far = &qp->peer_port->cable;
	uint32_t near_turn = qp->queue.inbox->turn, far_turn = qp->peer->inbox->turn;
	qp->paths[OUT].count = qp->paths[IN].count = 0;
	add_limits(&qp->paths[OUT], near, near_turn, OUT);
	add_limits(&qp->paths[OUT], far, far_turn, IN);
	add_limits(&qp->paths[IN], far, far_turn, OUT);
	add_limits(&qp->paths[IN], near, near_turn, IN);
}

/* Each limit is a queue of its own, so a message that one holds up does not hold up others at the next. */
uint64_t cross_path(const struct path *path, uint64_t now, uint64_t length, enum memory memory)
{
	uint64_t last = 0;
	for (const struct step *step = path->steps; step < path->steps + path->count; step++) {
		uint64_t done = step->memories & memory ? occupy(step->link, now, length * step->ns_per_byte * 1000) : 0;
		last = done > last ? done : last;
	}
	return last;
}
