/* Protection, thread, parent and XRC domains. Only the first has an effect: the others are there to be recorded. */
#include "nic.h"

static struct ibv_pd *new_pd(struct ibv_context *context, const struct ibv_pd *wrapped)
{
	struct pd *pd = malloc(sizeof *pd);
	pd->verbs = (struct ibv_pd){ context, track(PD, pd) };
	pd->protection = wrapped ? ((const struct pd *)wrapped)->protection : pd->verbs.handle;
	return &pd->verbs;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	int error = injected("alloc_pd");
	struct ibv_pd *pd = error ? NULL : new_pd(context, NULL);
	record(error, "alloc_pd pd=%u context=%u", index_of(PD, pd), index_of(CONTEXT, context));
	return pd;
}

struct ibv_pd *alloc_parent_domain(struct ibv_context *context, struct ibv_parent_domain_init_attr *init)
{
	int error = injected("alloc_parent_domain") ?: init->pd ? 0 : EINVAL;
	struct ibv_pd *pd = error ? NULL : new_pd(context, init->pd);
	record(error, "alloc_parent_domain pd=%u wraps=%u td=%u", index_of(PD, pd), index_of(PD, init->pd), index_of(TD, init->td));
	return pd;
}

struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *init)
{
	struct ibv_td *td = NULL;
	int error = injected("alloc_td") ?: init->comp_mask ? EINVAL : 0;
	if (!error) {
		track(TD, td = calloc(1, sizeof *td));
		td->context = context;
	}
	record(error, "alloc_td td=%u context=%u", index_of(TD, td), index_of(CONTEXT, context));
	return td;
}

struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *init)
{
	const uint32_t required = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS;
	struct ibv_xrcd *xrcd = NULL;
	int error = injected("open_xrcd") ?: init->comp_mask != required || (init->fd == -1 && !(init->oflags & O_CREAT)) ? EINVAL : 0;
	if (!error) {
		track(XRCD, xrcd = calloc(1, sizeof *xrcd));
		xrcd->context = context;
	}
	record(error, "open_xrcd xrcd=%u context=%u file=%s oflags=%s", index_of(XRCD, xrcd), index_of(CONTEXT, context),
	       init->fd == -1 ? "no" : "yes", flags_of(open_flag_names, init->oflags));
	return xrcd;
}

int ibv_dealloc_pd(struct ibv_pd *pd) { return release("dealloc_pd", PD, pd, 0) ?: (free(pd), 0); }
int dealloc_td(struct ibv_td *td) { return release("dealloc_td", TD, td, 0) ?: (free(td), 0); }
int close_xrcd(struct ibv_xrcd *xrcd) { return release("close_xrcd", XRCD, xrcd, 0) ?: (free(xrcd), 0); }
