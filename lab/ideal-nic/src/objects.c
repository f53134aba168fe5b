/* The live objects. Their creation indexes stand for pointers in the record, and those left at exit are leaks. */
#include "nic.h"

static const char *const kind_names[KINDS] = { "context", "pd", "td", "xrcd", "mr", "channel", "cq", "srq", "qp", "ah", "flow" };
static struct entry { void *object; unsigned index; struct entry *next; } *live[KINDS];
static unsigned created[KINDS];
static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;

unsigned track(enum kind kind, void *object)
{
	struct entry *entry = malloc(sizeof *entry);
	pthread_mutex_lock(&live_lock);
	unsigned index = ++created[kind];
	*entry = (struct entry){ object, index, live[kind] };
	live[kind] = entry;
	pthread_mutex_unlock(&live_lock);
	return index;
}

static struct entry **link_to(enum kind kind, const void *object)
{
	struct entry **link = &live[kind];
	while (*link && (*link)->object != object)
		link = &(*link)->next;
	return link;
}

/* 0 stands for no object. */
unsigned index_of(enum kind kind, const void *object)
{
	pthread_mutex_lock(&live_lock);
	const struct entry *entry = *link_to(kind, object);
	unsigned index = entry ? entry->index : 0;
	pthread_mutex_unlock(&live_lock);
	return index;
}

/* The first step of every destroying verb. The caller goes on to free the object only if this gives 0. */
int release(const char *verb, enum kind kind, const void *object, int error)
{
	unsigned index = index_of(kind, object);
	if ((error = record(injected(verb) ?: index ? error : EINVAL, "%s %s=%u", verb, kind_names[kind], index)))
		return error;
	pthread_mutex_lock(&live_lock);
	struct entry **link = link_to(kind, object), *entry = *link;
	*link = entry->next;
	pthread_mutex_unlock(&live_lock);
	return free(entry), 0;
}

bool find_mr(const struct ibv_sge *sge, bool by_address, struct ibv_mr *out)
{
	bool found = false;
	pthread_mutex_lock(&live_lock);
	for (const struct entry *entry = live[MR]; entry && !found; entry = entry->next) {
		*out = *(const struct ibv_mr *)entry->object;
		found = by_address ? out->lkey != NULL_KEY && sge->addr - (uint64_t)out->addr < out->length : out->lkey == sge->lkey;
	}
	pthread_mutex_unlock(&live_lock);
	return found;
}

__attribute__((destructor)) static void report_leaks(void)
{
	if (!model.leaks)
		return;
	pthread_mutex_lock(&live_lock);
	for (int kind = 0; kind < KINDS; kind++)
		for (const struct entry *entry = live[kind]; entry; entry = entry->next)
			fprintf(stderr, "ideal-nic: leaked %s=%u\n", kind_names[kind], entry->index);
	pthread_mutex_unlock(&live_lock);
}
