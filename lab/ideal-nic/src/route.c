/* The inboxes that a QP sends to: its peer's, or any number of them for UD and XRC. They stay mapped until it is destroyed. */
#include "nic.h"

struct route *route_to(struct qp *qp, uint32_t number)
{
	for (struct route *route = qp->routes; route; route = route->next)
		if (route->number == number)
			return route;
	struct inbox *inbox = map_inbox(number);
	if (!inbox)
		return NULL;
	struct route *route = malloc(sizeof *route);
	*route = (struct route){ .inbox = inbox, .number = number, .sent = inbox->sent, .next = qp->routes };
	/* The receiver copies from the sender's buffer, so that send must not complete any sooner. */
	if (model.copy_up_to && inbox->copies)
		route->gate = &inbox->taken;
	else if ((route->srq = map_inbox(inbox->srq)))
		route->gate = &route->srq->receives_posted;
	else
		route->gate = &inbox->receives_posted;
	return qp->routes = route;
}

void close_routes(struct qp *qp)
{
	for (struct route *route; (route = qp->routes); free(route)) {
		qp->routes = route->next;
		munmap(route->inbox, sizeof *route->inbox);
		if (route->srq)
			munmap(route->srq, sizeof *route->srq);
	}
}
